"""The comparative report in a terminal."""

from collections.abc import Iterator

import numpy as np
from rich.console import RenderableType

from rulesys.errors import listing
from rulesys.evaluation.metrics import worst_confusions
from rulesys.evaluation.results import Report, Result, Subset
from rulesys.report.console import counted, heading, percent, table, text

MOST_CLASSES = 14
NOT_CROSS_VALIDATED = (
    "Written rules are not cross-validated: their author may have seen these data."
)


def summary(examples: int, unit: str, classes: int, speakers: int, rule: str) -> str:
    who = f", {counted(speakers, 'speaker')} ({rule})" if speakers else ", no speakers named"
    return f"{counted(examples, unit)}, {counted(classes, 'class')}{who}"


def left_out(counts: dict[str, int]) -> str:
    return "Left out: " + "; ".join(f"{count:,} {reason}" for reason, count in counts.items()) + "."


def report_view(report: Report, with_labels: bool = False) -> Iterator[RenderableType]:
    yield text(report.name, "bold")
    yield text(
        summary(
            report.examples, report.unit, len(report.classes), report.speakers, report.speaker_rule
        )
    )
    for note in ([left_out(report.left_out)] if report.left_out else []) + report.notes:
        yield text(note, "dim")
    if with_labels:
        yield heading("Labels in each class")
        yield table(
            ["", ""], [(name, listing(own, 40)) for name, own in report.labels.items()], "ll"
        )
    for name, subset in report.subsets.items():
        ranked = report.ranked(name)
        yield heading(name, f"{subset.split}; {subset.tested:,} tested")
        yield table(*ranking(ranked, subset))
        ranked_by = (
            "Ranked by balanced accuracy, as the classes are skewed. " if subset.balanced else ""
        )
        yield text(
            f"{ranked_by}Figures in %; intervals by {subset.resampled}; p against the best.", "dim"
        )
        if not ranked[-1].cross_validated:
            yield text(f"* {NOT_CROSS_VALIDATED}", "dim")
        yield text(subset.verdict)
        yield from _details(report, ranked[0], subset, full=len(report.subsets) == 1)
        yield from _questions(ranked, subset)
    yield from _grids(report)


def ranking(ranked: list[Result], subset: Subset) -> tuple[list[str], list[list[str]]]:
    """Headers and rows. The interval stands beside the figure that it belongs to."""

    def cells(result: Result) -> dict[str, str]:
        low, high = result.balanced_interval if subset.balanced else result.interval
        scores = [
            ("accuracy", percent(result.accuracy)),
            ("balanced", percent(result.balanced_accuracy)),
        ]
        scores.insert(1 + subset.balanced, ("95% CI", f"{percent(low)}–{percent(high)}"))
        p, seconds = result.p_against_best, result.fit_seconds + result.predict_seconds
        return {
            "learner": result.learner + ("" if result.cross_validated else " *"),
            **dict(scores),
            "p": "" if p is None else "<.001" if p < 0.001 else f"{p:.3f}".removeprefix("0")[:4],
            "wrong": percent(result.substitution) if any(r.rejection for r in ranked) else "",
            "reject": percent(result.rejection) if any(r.rejection for r in ranked) else "",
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


def _details(report: Report, best: Result, subset: Subset, full: bool) -> Iterator[RenderableType]:
    names, totals = list(report.classes), best.confusion.sum(axis=1)
    if full:
        weakest = sorted(best.recall, key=lambda name: best.recall[name])[:MOST_CLASSES]
        shown = [k for k, name in enumerate(names) if name in weakest]
        yield heading(
            f"{best.learner} by class", "the weakest" if len(weakest) < len(best.recall) else ""
        )

        def taken_for(k: int) -> str:
            others = [
                j
                for j in np.argsort(-best.confusion[k, :-1], kind="stable")
                if j != k and best.confusion[k, j]
            ]
            return ", ".join(f"{names[j]} {best.confusion[k, j]:,}" for j in others[:3])

        rows = [
            (
                names[k],
                f"{totals[k]:,}",
                percent(best.recall[names[k]]),
                percent(best.precision.get(names[k], 0)),
                taken_for(k),
            )
            for k in shown
        ]
        yield table(["class", "tested", "recall", "precision", "taken for"], rows, "lrrrl")
    if worst := worst_confusions(best.confusion, 4):
        pairs = (f"{names[true]} as {names[chosen]} ({count:,})" for true, chosen, count in worst)
        yield text(f"Worst confusions of {best.learner}: {', '.join(pairs)}.")
    if len(speakers := best.within.get("speaker", {})) > 1:
        lowest = (
            f"{name} ({speakers[name]:.0%})"
            for name in sorted(speakers, key=lambda name: speakers[name])[:3]
        )
        yield text(
            f"By speaker: median {np.median(list(speakers.values())):.0%}; lowest {', '.join(lowest)}."
        )
    for field, baseline in subset.baselines.items():
        yield heading(
            f"Within {field}",
            f"{best.learner} {best.accuracy:.1%}; {field} alone {baseline.accuracy:.1%}",
        )
        commonest = sorted(baseline.values.items(), key=lambda item: -item[1][0])[:MOST_CLASSES]
        rows = [
            (value, f"{count:,}", percent(best.within[field][value]), percent(alone), "")
            for value, (count, alone) in commonest
        ]
        yield table([field, "tested", best.learner, f"{field} alone", ""], rows)


def _questions(ranked: list[Result], subset: Subset) -> Iterator[RenderableType]:
    chooser = next((result for result in ranked if result.rules and result.chosen), None)
    if chooser and subset.folds > 1:
        cues = (
            f"{name} ({folds}, {share:.0%})"
            for name, (folds, share) in list(chooser.chosen.items())[:6]
        )
        yield text(
            f"Cues of {chooser.learner} (folds of {subset.folds}, share of the weight): {', '.join(cues)}."
        )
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
            "Is the contrast there?", f"against {tests[0][1].shuffles} shuffles of the classes"
        )
        yield table(
            ["learner", "balanced", "shuffled", "p"],
            [
                (r.learner, percent(r.balanced_accuracy), percent(t.chance), f"{t.p:.3f}")
                for r, t in tests
            ],
        )


def grids(report: Report) -> Iterator[tuple[list[str], list[list[str]]]]:
    """Each grid of two or more keys: subsets and its first key down, its other keys across."""
    for keys in dict.fromkeys(
        tuple(result.grid) for result in report.results if len(result.grid) > 1
    ):
        cells: dict[tuple[str, str], dict[str, str]] = {}
        for result in (result for result in report.results if tuple(result.grid) == keys):
            first, *rest = result.grid.values()
            cells.setdefault((result.subset, first), {})["-".join(rest)] = percent(result.accuracy)
        across = list(dict.fromkeys(name for row in cells.values() for name in row))
        yield (
            ["subset", keys[0], *across],
            [[*down, *(row.get(name, "") for name in across)] for down, row in cells.items()],
        )


def _grids(report: Report) -> Iterator[RenderableType]:
    for headers, rows in grids(report):
        yield heading("Accuracy over the grid")
        yield table(headers, rows, "ll")
