"""Which classes were taken for which: the matrices, and the worst confusions."""

from collections.abc import Iterator, Sequence

import numpy as np

from rulesys.evaluation.metrics import worst_confusions
from rulesys.evaluation.results import Report, Result
from rulesys.examples.arrays import Array
from rulesys.report.console import percent
from rulesys.report.page.answers import RIGHT_A_CELL, Answers
from rulesys.report.page.blocks import (
    Basis,
    Block,
    Cell,
    Details,
    Header,
    Paragraph,
    Section,
    Table,
)
from rulesys.report.page.gallery import Gallery
from rulesys.report.page.refits import Refit

# With this many classes, a matrix's worst cells are hard to find by eye.
MANY_CLASSES = 7
# A matrix of more classes cannot be read at all, and more cells than these crowd out the examples.
MOST_CLASSES = 64
MOST_CELLS = 20_000
WORST = 12
# Past this many counts in a matrix, the rules and the worst confusions have first call on room.
_MANY_CELLS = 200

_TOTALS = [
    Header("tested", "The held-out examples of this class."),
    Header("recall", "The per cent of them that were found; blank if none was tested."),
    Header(
        "precision",
        "Of the examples given this class, the per cent that belong to it; blank if it was never "
        "chosen or never tested.",
    ),
]
_WORST = [
    Header("true class", words=True),
    Header("taken for", "The class that the learner chose instead.", words=True),
    Header("examples", "How often that happened."),
    Header("% of class", "The same, in per cent of the true class."),
]


def matrices(report: Report, subset: str, gallery: Gallery | None, lead: Refit | None) -> Section:
    classes = list(report.classes)
    drawn = max(1, MOST_CELLS // (len(classes) ** 2 * len(report.subsets)))
    choose = " Choose a count to open its examples." if gallery else ""
    blocks: list[Block] = [Paragraph(f"Which classes each learner took for which.{choose}")]
    for rank, result in enumerate(report.ranked(subset)):
        answers = Answers(gallery, subset, result.learner, lead) if gallery else None
        whole = len(classes) <= MOST_CLASSES and rank < drawn
        listed = len(classes) >= MANY_CLASSES or not whole
        tables = list(_worst(classes, result, answers)) if listed else []
        tables.append(_matrix(classes, result, answers) if whole else _by_class(classes, result))
        title = result.learner + " (not cross-validated)" * (not result.cross_validated)
        blocks.append(Details(title, tables, open=rank == 0))
    return Section("Confusions", Basis.HELD_OUT, blocks)


def _totals(name: str, counts: Array, result: Result) -> list[str]:
    shares = (result.recall, result.precision)
    if not counts.sum():
        return ["", "", ""]
    return [str(counts.sum()), *(percent(own[name]) if name in own else "" for own in shares)]


def _matrix(classes: Sequence[str], result: Result, answers: Answers | None) -> Table:
    rejecting = bool(result.confusion[:, -1].any())
    columns = [*range(len(classes)), *([-1] * rejecting)]
    delay = RIGHT_A_CELL if np.count_nonzero(result.confusion) > _MANY_CELLS else 0

    def cell(true: int, chosen: int) -> str | Cell:
        count, total = result.confusion[true, chosen], result.confusion[true].sum()
        if not count:
            return "0" if total else ""
        tint = np.sqrt(count / total) * (1 if true == chosen else -1)
        return Cell([str(count)], answers.group(true, chosen, delay) if answers else None, tint)

    rows = [
        [name, *(cell(true, chosen) for chosen in columns), *_totals(name, counts, result)]
        for true, (name, counts) in enumerate(zip(classes, result.confusion, strict=True))
    ]
    headers = [
        Header("true class", words=True),
        *map(Header, classes),
        *[Header("rejected", "Those given no class, from a tie or from doubt.")] * rejecting,
        *_TOTALS,
    ]
    note = (
        "True classes run down and chosen ones across. Blue counts are right, and red ones wrong."
    )
    return Table(f"confusions of {result.learner}", headers, rows, note, matrix=True)


def _by_class(classes: Sequence[str], result: Result) -> Table:
    pairs = zip(classes, result.confusion, strict=True)
    rows = [[name, *_totals(name, counts, result)] for name, counts in pairs]
    note = "The whole matrix is too large for the page. It is in report.json."
    return Table(
        f"classes of {result.learner}", [Header("true class", words=True), *_TOTALS], rows, note
    )


def _worst(classes: Sequence[str], result: Result, answers: Answers | None) -> Iterator[Table]:
    rows: list[list[str | Cell]] = [
        [
            classes[true],
            classes[chosen],
            Cell([f"{count:,}"], answers.group(true, chosen) if answers else None),
            percent(count / result.confusion[true].sum()),
        ]
        for true, chosen, count in worst_confusions(result.confusion, WORST)
    ]
    if rows:
        name = f"worst confusions of {result.learner}"
        yield Table(name, _WORST, rows, "The worst confusions, commonest first.")
