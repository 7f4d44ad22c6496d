"""The spec `discover`, with nothing set by task, beside openSMILE on the same folds."""

import json
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import mean

from benchmarks import corpora
from benchmarks.accuracy.commands import learn, percent, rulesys
from benchmarks.contrasts import DEVELOPED_ON, KEPT_ASIDE, Contrast, data_spec
from benchmarks.runner import Row, Setting
from rulesys.spec.shipped import FOLDER


def _scores(setting: Setting, data: Path) -> dict[str, list[float]]:
    from benchmarks.peers import smile

    scores, features = defaultdict(list), None
    for seed in range(1 if setting.quick else setting.seeds):
        out, options = setting.folder(), ("--json", "--set", f"evaluation.seed={seed}")
        report = json.loads(rulesys("learn", "discover", "--data", data, "--out", out, *options))
        for result in report["results"]:
            scores[result["learner"]].append(result["balanced_accuracy"])
        scores["5 cues"].append(_with_at_most(5, report["results"][0]["score_by_cues"]))
        rows = smile.read_rows(out / "predictions.csv")
        if features is None:
            features = smile.features_of(Path(json.loads(data.read_text())["data"]["root"]), rows)
        scores["openSMILE"].append(smile.balanced_accuracy(features, rows))
    return scores


def _with_at_most(cues: int, scores: dict[str, float]) -> float:
    return [score for size, score in scores.items() if int(size) <= cues][-1]


def contrasts(tasks: dict[str, Contrast], setting: Setting) -> Iterator[Row]:
    means = defaultdict(list)
    for name in list(tasks)[1:2] if setting.quick else tasks:
        scores = {
            key: mean(own) for key, own in _scores(setting, data_spec(setting, tasks[name])).items()
        }
        for key, score in scores.items():
            means[key].append(score)
        yield {"contrast": name} | {key: percent(score) for key, score in scores.items()}
    yield {"contrast": "mean"} | {key: percent(mean(own)) for key, own in means.items()}


def shuffled(setting: Setting) -> Iterator[Row]:
    for name in ("timit-stop-place", "emodb-emotion"):
        data, shuffles = data_spec(setting, DEVELOPED_ON[name]), "evaluation.permutations=3"
        report = learn(setting, "discover", data, "--set", shuffles)
        scores = {r["learner"]: percent(r["permutation"]["chance"]) for r in report["results"]}
        yield {"contrast": name, "chance": percent(1 / len(report["classes"]))} | scores


def _raw_only(setting: Setting) -> Path:
    """`discover` without its relative cues."""
    sets = {name: {"file": name} for name in ("stops", "voice")}
    raw = (FOLDER / "candidates.desc").read_text("utf-8").partition("for x in cues")[0]
    return setting.written({"extends": "discover", "descriptors": {"candidates": raw} | sets})


def one_token(setting: Setting) -> Iterator[Row]:
    """Saved models on held-out speakers, each recording of whom is taken for a new person."""
    for name, letters in (("emodb-emotion", 2), ("hillenbrand-vowels", 3)):
        contrast, scores = (DEVELOPED_ON | KEPT_ASIDE)[name], defaultdict(list)
        source = setting.data / contrast[0]
        files = sorted(path for path in source.rglob("*") if path.suffix in (".wav", ".flac"))
        speakers = sorted({path.name[:letters] for path in files})
        for fold in range(1 if setting.quick else setting.folds):
            held = {path for path in files if path.name[:letters] in speakers[fold::5]}
            train, test = (
                data_spec(setting, contrast, root=corpora.linked(part, source, setting.folder()))
                for part in (set(files) - held, held)
            )
            for kind, spec in (("normalised", "discover"), ("raw", _raw_only(setting))):
                out, split = setting.folder(), "evaluation.split.test=50%"
                rulesys("learn", spec, "--data", train, "--out", out, "--set", split)
                for learner in ("rules", "network"):
                    alone = "--data", test, "--set", "data.speaker=recording", "--json"
                    (result,) = json.loads(rulesys("evaluate", out / f"{learner}.json", *alone))[
                        "results"
                    ]
                    scores[f"{learner}, {kind}"].append(result["balanced_accuracy"])
        yield {"contrast": name} | {key: percent(mean(own)) for key, own in sorted(scores.items())}
