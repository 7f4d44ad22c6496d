"""Saved runs side by side. Learners are paired only where examples and folds are the same."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from rulesys.evaluation.results import Report, Result, judged
from rulesys.experiment.storage import load_report


def compare(runs: Sequence[Path]) -> list[Report]:
    """A report for each group of results that were tested alike, with learners named run/learner."""
    folders = [
        path if path.is_dir() or path.name != "report.json" else path.parent for path in runs
    ]
    short = [
        folder.resolve().stem if folder.is_file() else folder.resolve().name for folder in folders
    ]
    names = (
        short
        if len(set(short)) == len(short)
        else [f"{at}:{name}" for at, name in enumerate(short, 1)]
    )
    groups: dict[str, tuple[Report, str, list[str], list[Result]]] = {}
    for name, report in zip(names, map(load_report, runs), strict=True):
        for key, subset in report.subsets.items():
            _, first, members, results = groups.setdefault(
                subset.fingerprint, (report, key, [], [])
            )
            members.append(name)
            results += [
                replace(r, learner=f"{name}/{r.learner}", subset=first, grid={})
                for r in report.ranked(key)
            ]
    compared = []
    for report, key, members, results in groups.values():
        results, subset = judged(results, report.subsets[key])
        alone = len(members) < len(runs)
        notes = (
            ["The other runs have other examples or folds, so they are not paired with these."]
            if alone
            else []
        )
        compared.append(
            replace(
                report,
                name=" + ".join(members),
                results=results,
                subsets={key: subset},
                notes=notes,
                left_out={},
            )
        )
    return compared
