"""The spec `discover`, with nothing set by task, beside openSMILE on the same folds."""

import json
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import mean

from benchmarks.accuracy.commands import percent, rulesys
from benchmarks.contrasts import Contrast, data_spec
from benchmarks.runner import Row, Setting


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
