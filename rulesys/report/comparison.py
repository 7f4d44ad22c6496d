"""The comparative report in a terminal."""

from collections.abc import Iterator

import numpy as np
from rich.console import RenderableType

from rulesys.errors import counted, listing
from rulesys.evaluation.boundaries import TOLERANCE
from rulesys.evaluation.metrics import worst_confusions
from rulesys.evaluation.results import Report, Result, Subset
from rulesys.report.console import heading, percent, table, text
from rulesys.report.cues import cues_view
from rulesys.report.economy import economy_view

MOST_CLASSES = 14
MOST_CUES = 6


def summary(examples: int, unit: str, classes: int, speakers: int, rule: str) -> str:
    who = f", {counted(speakers, 'speaker')} ({rule})" if speakers else ", no speakers named"
    return f"{counted(examples, unit)}, {counted(classes, 'class')}{who}"


def left_out(counts: dict[str, int]) -> str:
    return "Left out: " + "; ".join(f"{count:,} {reason}" for reason, count in counts.items()) + "."


def preamble(report: Report) -> list[str]:
    """What the data are, then the notes on them."""
    counts = summary(
        report.examples, report.unit, len(report.classes), report.speakers, report.speaker_rule
    )
    return [counts, *([left_out(report.left_out)] if report.left_out else []), *report.notes]


def footnotes(report: Report, name: str) -> list[str]:
    """How to read a subset's ranking."""
    subset, ranked = report.subsets[name], report.ranked(name)
    tested = any(result.p_against_best is not None for result in ranked)
    against = "; p against the best" if tested else ""
    notes = [f"Figures in %; intervals by {subset.resampled}{against}."]
    if subset.balanced:
        notes.append(
            "Learners aim at balanced accuracy, and are ranked by it (evaluation.measure)."
        )
    if edges := ranked[0].boundaries:
        notes.append(
            f"Of {edges.true:,} boundaries between classes, those found within {TOLERANCE:g} ms; "
            "of the boundaries drawn, the false ones."
        )
    if report.speakers and subset.resampled != "speaker":
        notes.append("With so few speakers tested, the intervals do not extend to new ones.")
    if not ranked[-1].cross_validated:
        notes.append("* Not cross-validated: the rules' author may have seen these data.")
    return notes


def report_view(report: Report, with_labels: bool = False) -> Iterator[RenderableType]:
    counts, *notes = preamble(report)
    yield text(report.name, "bold")
    yield text(counts)
    yield from (text(note, "dim") for note in notes)
    mapped = [(name, listing(own, 40)) for name, own in report.labels.items() if own != [name]]
    if with_labels and mapped:
        yield heading("Labels in each class", "where they differ from its name")
        yield table(["", ""], mapped, "ll")
    for name, subset in report.subsets.items():
        ranked = report.ranked(name)
        yield heading(name, f"{subset.split}; {subset.tested:,} tested")
        yield table(*ranking(ranked, subset))
        yield from (text(note, "dim") for note in footnotes(report, name))
        yield text(f"\n{subset.verdict}", "bold")
        if len(report.subsets) == 1:
            yield from _by_class(list(report.classes), ranked[0])
        yield from _remarks(list(report.classes), ranked, subset)
        yield from _within(ranked[0], subset)
        if chooser := next((result for result in ranked if result.cues), None):
            yield from cues_view(chooser, subset)
        ruled = next(
            (result for result in ranked if result.recurrence or result.score_by_rules), None
        )
        if ruled and len(report.subsets) == 1:
            yield from economy_view(ruled, subset)
        yield from _questions(ranked, subset)
    for headers, rows in grids(report):
        yield heading("Scores over the grid")
        yield table(headers, rows, "ll")


def ranking(ranked: list[Result], subset: Subset) -> tuple[list[str], list[list[str]]]:
    """Headers and rows. The interval stands beside the figure that it belongs to."""
    rejecting = any(float(percent(result.rejection)) for result in ranked)

    def cells(result: Result) -> dict[str, str]:
        low, high = result.bounds(subset.balanced)
        scores = [
            ("accuracy", percent(result.accuracy)),
            ("balanced", percent(result.balanced_accuracy)),
        ]
        scores.insert(1 + subset.balanced, ("95% CI", f"{percent(low)}–{percent(high)}"))
        p, seconds = result.p_against_best, result.fit_seconds + result.predict_seconds
        edges = result.boundaries
        return {
            "learner": result.learner + ("" if result.cross_validated else " *"),
            **dict(scores),
            "p": "" if p is None else _p_value(p),
            "wrong": percent(result.substitution) if rejecting else "",
            "reject": percent(result.rejection) if rejecting else "",
            "found": percent(edges.found_share) if edges else "",
            "false": percent(edges.false_share) if edges else "",
            "rules": "" if result.rules is None else f"{result.rules:,}",
            "sec": f"{seconds:.2f}" if seconds < 10 else f"{seconds:.0f}",
        }

    kinds = np.count_nonzero(subset.totals.sum(axis=0))
    rows = [
        *map(cells, ranked),
        {
            "learner": "(majority)",
            "accuracy": percent(ranked[0].majority),
            "balanced": percent(1 / kinds),
        },
    ]
    headers = [header for header in rows[0] if any(row.get(header) for row in rows)]
    return headers, [[row.get(header, "") for header in headers] for row in rows]


def _p_value(p: float) -> str:
    return "<.001" if p < 0.001 else f"{p:.3f}".removeprefix("0")[:4]


def _by_class(names: list[str], best: Result) -> Iterator[RenderableType]:
    weakest = sorted(best.recall, key=lambda name: best.recall[name])[:MOST_CLASSES]
    cut = len(weakest) < len(best.recall)
    yield heading(f"{best.learner} by class", f"the weakest {len(weakest)}" if cut else "")
    rows = []
    for k, name in enumerate(names):
        if name in weakest:
            counts = best.confusion[k]
            others = [j for j in np.argsort(-counts, kind="stable") if j != k and counts[j]]
            taken = (f"{[*names, '(rejected)'][j]} {counts[j]:,}" for j in others[:3])
            precision = percent(best.precision[name]) if name in best.precision else ""
            recall = percent(best.recall[name])
            rows.append((name, f"{counts.sum():,}", recall, precision, ", ".join(taken)))
    yield table(["class", "tested", "recall", "precision", "taken for"], rows, "lrrrl")


def _remarks(names: list[str], ranked: list[Result], subset: Subset) -> Iterator[RenderableType]:
    best, rows = ranked[0], []
    if worst := worst_confusions(best.confusion, 4):
        pairs = (f"{names[true]} as {names[chosen]} ({count:,})" for true, chosen, count in worst)
        rows.append(("Worst confusions", ", ".join(pairs)))
    speakers = best.within.get("speaker", {})
    if len(set(speakers.values())) > 1:
        order = sorted(speakers, key=lambda name: speakers[name])
        lowest = ", ".join(f"{name} ({speakers[name]:.0%})" for name in order[:3])
        median = np.median(list(speakers.values()))
        rows.append(("By speaker", f"median {median:.0%}; lowest {lowest}"))
    chooser = next((result for result in ranked if result.rules and result.chosen), None)
    if chooser and subset.folds > 1 and not chooser.score_by_cues:
        cues = (
            f"{name} {share:.0%}" + (f" ({folds} of {subset.folds} folds)" * (folds < subset.folds))
            for name, (folds, share) in list(chooser.chosen.items())[:MOST_CUES]
        )
        rows.append((f"Cues of {chooser.learner}", ", ".join(cues)))
    if rows:
        yield text("")
        yield table(["", ""], [(text(title, "dim"), words) for title, words in rows], "Ll")


def _within(best: Result, subset: Subset) -> Iterator[RenderableType]:
    for field, baseline in subset.baselines.items():
        if field not in best.within:
            continue
        balanced = subset.balanced and baseline.balanced_accuracy is not None
        scores = f"{best.score(balanced):.1%}; {field} alone {baseline.score(balanced):.1%}"
        overall = f"{best.learner} {scores}{', balanced' * balanced}"
        yield heading(f"Within {field}", overall)
        commonest = sorted(baseline.values.items(), key=lambda item: -item[1][0])[:MOST_CLASSES]
        rows = [
            (value or '""', f"{count:,}", percent(best.within[field][value]), percent(alone))
            for value, (count, alone) in commonest
        ]
        yield table([field, "tested", best.learner, f"{field} alone"], rows)


def _questions(ranked: list[Result], subset: Subset) -> Iterator[RenderableType]:
    for result in (result for result in ranked if result.ablation):
        yield heading(
            f"Descriptor sets of {result.learner}",
            f"{percent(result.score(subset.balanced))} with all",
        )
        yield table(
            ["set", "alone", "left out"],
            [(n, percent(a.alone), percent(a.without)) for n, a in result.ablation.items()],
        )
    if tests := [(result, result.permutation) for result in ranked if result.permutation]:
        yield heading(
            "Is the contrast there?",
            f"{tests[0][1].shuffles} shuffles; a rejection counts as a guess",
        )
        yield table(
            ["learner", "balanced" if tests[0][1].balanced else "accuracy", "shuffled", "p"],
            [(r.learner, percent(t.observed), percent(t.chance), f"{t.p:.3f}") for r, t in tests],
        )


def grids(report: Report) -> Iterator[tuple[list[str], list[list[str]]]]:
    """Each grid of two or more keys: subsets and its first key down, its other keys across."""
    for keys in dict.fromkeys(
        tuple(result.grid) for result in report.results if len(result.grid) > 1
    ):
        cells: dict[tuple[str, str], dict[str, str]] = {}
        for result in (result for result in report.results if tuple(result.grid) == keys):
            first, *rest = result.grid.values()
            score = result.score(report.subsets[result.subset].balanced)
            cells.setdefault((result.subset, first), {})["-".join(rest)] = percent(score)
        across = list(dict.fromkeys(name for row in cells.values() for name in row))
        yield (
            ["subset", keys[0], *across],
            [[*down, *(row.get(name, "") for name in across)] for down, row in cells.items()],
        )
