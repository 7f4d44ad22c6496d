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
    for hours in (0.02,) if setting.quick else setting.hours:
        timed = _learn(setting, _on_hours(setting, "frames-6", hours, "timit-6"), *ONE_SPLIT)
        yield _sized("learn frames-6, one split", hours, timed, 4000)


def _on_hours(setting: Setting, spec: str, hours: float, classes: object) -> Path:
    data = {"root": corpora.hours_of(setting, hours), "labels": {"extension": "phn"}}
    return setting.written({"extends": spec, "data": data | {"classes": classes}})


def discover_scale(setting: Setting) -> Iterator[Row]:
    """With a ninth of the segments for examples, and with them all."""
    for hours in (0.1,) if setting.quick else setting.hours:
        for name, classes in (("stops", DEVELOPED_ON["timit-stop-place"][1]), ("all", "timit-6")):
            timed = _learn(setting, _on_hours(setting, "discover", hours, classes))
            yield _sized(f"learn discover, {name}", hours, timed, 4000)


def cores(setting: Setting) -> Iterator[Row]:
    hours, stops = 0.1 if setting.quick else 1, DEVELOPED_ON["timit-stop-place"][1]
    model, recording = _frame_models(setting) / "rules.json", corpora.joined(setting, 3600 * hours)
    for name, arguments in (
        ("predict, an hour's recording", ["predict", model, recording]),
        (
            "learn discover, three hours",
            ["learn", _on_hours(setting, "discover", 3 * hours, stops)],
        ),
        ("learn frames-6", ["learn", "frames-6", "--data", corpora.timit(setting)]),
    ):
        one, two = (
            process(*RULESYS, *arguments, "--out", setting.folder(), "--jobs", jobs).seconds
            for jobs in (1, 2)
        )
        times = {"one core s": round(one, 1), "two s": round(two, 1)}
        yield {"command": name, **times, "ratio": round(one / two, 2), "met": one >= 1.8 * two}


def corners(setting: Setting) -> Iterator[Row]:
    """Inputs of unusual shape: very many files, a very long one, and very many columns."""
    count, seconds = (400, 60) if setting.quick else (20_000, 3600)
    flat, spec, out = (
        corpora.snippets(setting, count),
        setting.folder() / "s.yaml",
        setting.folder(),
    )
    yield _row(f"init, {count:,} files", process(*RULESYS, "init", flat, "--out", spec), 5)
    some = "--set", "data.allow_absent=true", "--set", f"data.audio='*{'0' * (count > 400)}.wav'"
    process(*RULESYS, "learn", spec, "--out", out, *some)
    one = out / "rules.json", corpora.recordings(flat)[7], "--row", 1, "--every-interval"
    yield _row("explain, one of those files", process(*RULESYS, "explain", *one), 2)
    moment = _frame_models(setting) / "rules.json", corpora.joined(setting, seconds), "--at", 30
    yield _row(f"explain, a moment of {seconds} s", process(*RULESYS, "explain", *moment), 2)
    for columns in (10, 100) if setting.quick else (50, 100, 500, 1000):
        data = {"table": corpora.wide_table(setting, columns), "target": "class"}
        for name, learner, page in (
            ("network", "bayes", ()),
            ("rules, --html", "charade", ["--html"]),
        ):
            spec = setting.written({"data": data, "learners": {"own": {"type": learner}}})
            timed = _learn(setting, spec, *page, *(setting.folder() / "page.html" for _ in page))
            yield {"command": f"learn {name}, {columns} columns", "s": round(timed.seconds, 2)}
