"""Saved runs side by side. Learners are paired only where examples and folds are the same."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from rulesys.evaluation.results import Report, judged
from rulesys.experiment.reports import load_report

UNPAIRED = "The other runs have other examples or folds, so they are not paired with these."


def compare(runs: Sequence[Path]) -> list[Report]:
    """A report for each group of results that were tested alike. Learners are run/learner."""
    groups: dict[str, list[tuple[str, Report, str]]] = {}
    for name, report in zip(_names(runs), map(load_report, runs), strict=True):
        for key, subset in report.subsets.items():
            groups.setdefault(subset.fingerprint, []).append((name, report, key))
    return [_paired(members, len(runs)) for members in groups.values()]


def _names(runs: Sequence[Path]) -> list[str]:
    """Each run's folder, or its report's own name; numbered if two are alike."""
    paths = [run.resolve() for run in runs]
    homes = [path.parent if path.name == "report.json" else path for path in paths]
    names = [home.stem if home.is_file() else home.name for home in homes]
    if len(set(names)) == len(names):
        return names
    return [f"{at}:{name}" for at, name in enumerate(names, 1)]


def _paired(members: list[tuple[str, Report, str]], runs: int) -> Report:
    """One report from (run's name, its report, the subset) of each member."""
    _, first, key = members[0]
    names = dict.fromkeys(name for name, _, _ in members)
    # Two subsets of one run may hold the same examples; each run is entered once.
    results = {
        (name, r.learner): replace(r, learner=f"{name}/{r.learner}", subset=key, grid={})
        for name, report, own in members
        for r in report.ranked(own)
    }
    tested, subset = judged(list(results.values()), first.subsets[key])
    notes = [UNPAIRED] if len(names) < runs else []
    title = " + ".join(names)
    return replace(first, name=title, results=tested, subsets={key: subset}, notes=notes)
