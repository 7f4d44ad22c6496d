"""Whole processes: beside a user's own script, command by command, and on hours of speech."""

import json
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from benchmarks import corpora
from benchmarks.contrasts import DEVELOPED_ON, data_spec
from benchmarks.runner import Row, Setting
from benchmarks.timing import RULESYS, Timed, as_accurate, peer_script, process, race
from rulesys.spec.loader import load_spec

ONE_SPLIT = "--only", "rules,network", "--set", "evaluation.split.test=20%"


def _learn(setting: Setting, spec: object, *options: object, **environment: str) -> Timed:
    arguments = "learn", spec, "--out", setting.folder(), *options
    return process(*RULESYS, *arguments, environment=environment)


def pipeline(setting: Setting) -> Iterator[Row]:
    script = peer_script(setting.orange, "--orange", "tan_script.py")
    folder = corpora.timit(setting)
    spec = setting.written(
        {
            "extends": "frames-6",
            "descriptors": {"mfcc": {"file": "mfcc"}},
            "learners": {"tan": {"type": "bayes", "structure": "tan-cmi"}},
        }
    )
    classes = load_spec(spec, folder).data.classes
    class_of = {label: at for at, labels in enumerate(classes.values()) for label in labels}
    runs = [_learn(setting, spec, "--data", folder, "--jobs", 1, "--json") for _ in range(2)]
    # librosa compiles its own loops when they are first imported.
    process(script[0], "-c", "import librosa; librosa.feature.mfcc; librosa.effects.preemphasis")
    theirs = process(*script, folder, json.dumps(class_of))
    right = json.loads(runs[-1].answer)["results"][0]["accuracy"]
    check = as_accurate(right, float(theirs.answer), 0.01)
    yield race(
        "Recordings to a TAN report", runs[-1], "librosa, Orange, pyAgrum", theirs, 10, check
    )


@cache
def _frame_models(setting: Setting) -> Path:
    out, folder = setting.folder(), corpora.timit(setting)
    process(*RULESYS, "learn", "frames-6", "--data", folder, "--out", out, *ONE_SPLIT)
    return out


def _row(command: str, timed: Timed, goal: float) -> Row:
    seconds = round(timed.seconds, 2)
    return {
        "command": command,
        "s": seconds,
        "goal": goal,
        "met": seconds <= goal,
        "MB": timed.megabytes,
    }


def commands(setting: Setting) -> Iterator[Row]:
    model, short = (
        _frame_models(setting) / "rules.json",
        corpora.recordings(corpora.timit(setting))[0],
    )
    out = "--out", setting.folder()
    for name, goal, arguments in (
        ("--help", 0.2, ["--help"]),
        ("rules", 1.5, ["rules", model]),
        ("explain", 1.5, ["explain", model, short, "--at", "1"]),
        ("predict", 1.5, ["predict", model, short, *out, "--force"]),
        ("learn demo", 3, ["learn", "demo", *out]),
    ):
        runs = [process(*RULESYS, *arguments) for _ in range(3)]
        yield _row(name, min(runs, key=lambda timed: timed.seconds), goal)
    empty = {name: str(setting.folder()) for name in ("NUMBA_CACHE_DIR", "RULESYS_CACHE")}
    yield _row("learn demo, the first time", _learn(setting, "demo", **empty), 25)


def specs(setting: Setting) -> Iterator[Row]:
    """Each spec runs once, so any loop that is not yet compiled counts against it."""
    for spec, corpus, goal in (
        ("paper-vowels", corpora.hillenbrand, 10),
        ("paper-vowels-gtd", corpora.hillenbrand, 60),
        ("paper-frames-6", corpora.timit, 30),
        ("vowels", corpora.hillenbrand, 20),
        ("frames-6", corpora.timit, 20),
    ):
        yield _row(f"learn {spec}", _learn(setting, spec, "--data", corpus(setting)), goal)
    for name, goal in (("timit-stop-place", 6), ("emodb-emotion", 12)):
        data, kept = data_spec(setting, DEVELOPED_ON[name]), {"RULESYS_CACHE_MB": "2000"}
        for again in ("", ", again"):
            timed = _learn(setting, "discover", "--data", data, **kept)
            yield _row(f"learn discover, {name}{again}", timed, goal / (1 + bool(again)))


def _sized(job: str, hours: float, timed: Timed, goal: int) -> Row:
    return {
        "job": job,
        "hours": hours,
        "s": round(timed.seconds, 1),
        "s an hour": round(timed.seconds / hours, 1),
        "MB": timed.megabytes,
        "goal MB": goal,
    }


def scale(setting: Setting) -> Iterator[Row]:
    hours = 0.02 if setting.quick else 2
    recording = corpora.joined(setting, 3600 * hours)
    for model in ("rules", "network"):
        arguments = _frame_models(setting) / f"{model}.json", recording, "--out", setting.folder()
        yield _sized(f"predict, {model}", hours, process(*RULESYS, "predict", *arguments), 500)
    source = corpora.timit(setting)
    files = corpora.recordings(source)
    for hours in (0.02,) if setting.quick else setting.hours:
        folder, chosen = setting.folder(), list(corpora.repeated(files, 3600 * hours))
        for at, path in enumerate(chosen):
            turn = at // len(files)
            corpora.quieter(path, folder / str(turn) / path.relative_to(source), 0.99**turn)
        timed = _learn(setting, "frames-6", "--data", folder, *ONE_SPLIT)
        yield _sized("learn frames-6, one split", hours, timed, 4000)
