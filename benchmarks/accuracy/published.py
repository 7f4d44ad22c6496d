"""The shipped specs as they are, on their own corpora, on others, and on tables."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import mean
from typing import Any

from benchmarks import corpora
from benchmarks.accuracy.commands import learn, percent
from benchmarks.runner import Row, Setting
from rulesys.evaluation.boundaries import Boundaries

TABLES = ("vehicle", "segment", "soybean", "kr.vs.kp", "tic-tac-toe", "vote", "car", "phoneme")
Runs = list[dict[str, Any]]


def _runs(setting: Setting, spec: object, data: Path, seeds: int) -> dict[str, dict[str, Runs]]:
    """Each seed's result, by learner and subset."""
    runs: dict[str, dict[str, Runs]] = defaultdict(lambda: defaultdict(list))
    for seed in range(1 if setting.quick else seeds):
        for result in learn(setting, spec, data, "--set", f"evaluation.seed={seed}")["results"]:
            runs[result["learner"]][result["subset"]].append(result)
    return runs


def _mean(runs: Runs, key: str = "accuracy") -> float:
    return percent(mean(run[key] for run in runs))


def _size(runs: Runs) -> Row:
    if runs[0]["rules"] is None:
        return {}
    return {key: max(run[key] for run in runs) for key in ("rules", "conditions")}


def _boundaries(runs: Runs) -> Row:
    if runs[0]["boundaries"] is None:
        return {}
    counts = [Boundaries(**run["boundaries"]) for run in runs]
    return {
        "boundaries found": percent(mean(each.found_share for each in counts)),
        "false": percent(mean(each.false_share for each in counts)),
    }


def paper_vowels(spec: str, setting: Setting) -> Iterator[Row]:
    """The first 16 of each vowel train, so no seed is involved."""
    for learner, subsets in _runs(setting, spec, corpora.hillenbrand(setting), 1).items():
        row: Row = {"learner": learner}
        for subset, runs in subsets.items():
            row[subset] = _mean(runs)
            row[f"{subset}, rejected"] = _mean(runs, "rejection")
            row[f"{subset}, rules"] = _size(runs).get("rules", "")
        yield row


def paper_frames(spec: str, setting: Setting) -> Iterator[Row]:
    for learner, subsets in _runs(setting, spec, corpora.timit(setting), setting.seeds).items():
        yield {"learner": learner} | {subset: _mean(runs) for subset, runs in subsets.items()}


def _over_seeds(setting: Setting, spec: object, data: Path, seeds: int) -> Iterator[Row]:
    for learner, subsets in _runs(setting, spec, data, seeds).items():
        runs = subsets["all"]
        yield {
            "learner": learner,
            "mean": _mean(runs),
            "min": percent(min(run["accuracy"] for run in runs)),
            "balanced": _mean(runs, "balanced_accuracy"),
            "majority": _mean(runs, "majority"),
            **_size(runs),
            **_boundaries(runs),
        }


def own(spec: str, setting: Setting) -> Iterator[Row]:
    corpus = corpora.hillenbrand if spec == "vowels" else corpora.timit
    return _over_seeds(setting, spec, corpus(setting), setting.seeds)


def tables(setting: Setting) -> Iterator[Row]:
    spec, means = setting.written({"learners": {"rules": {"type": "charade"}}}), []
    for name in TABLES[::5] if setting.quick else TABLES:
        path = next((setting.data / "tables").glob(f"{name}.*"))
        (row,) = _over_seeds(setting, spec, path, setting.seeds)
        means.append(row["mean"])
        yield {"table": name} | {key: row[key] for key in ("mean", "min", "rules", "conditions")}
    yield {"table": "all", "mean": round(mean(means), 2)}


def other_corpora(setting: Setting) -> Iterator[Row]:
    """Only the `data` section changes. Each of VoxAngeles's languages has its own vowels."""
    labels = {"extension": "TextGrid", "tier": ["phones", "phone"], "digits": "drop"}
    trials = [
        ("vowels", "librispeech", "vowels"),
        ("vowels", "voxangeles/aeb", "vowels"),
        ("vowels", "voxangeles/ces", "vowels"),
        ("frames-4", "librispeech", "arpabet-4"),
        ("frames-4", "voxangeles", "ipa-4"),
    ]
    for spec, corpus, classes in trials:
        data = {"root": setting.data / corpus, "labels": labels, "classes": classes}
        if setting.quick:
            data["audio"] = "**/*0.[wf]*"
        for row in _over_seeds(setting, spec, setting.written({"data": data}), 1):
            del row["min"]
            yield {"spec": spec, "corpus": corpus} | row
