"""Which classes were taken for which, and the held-out examples behind each count."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from rulesys.errors import counted
from rulesys.evaluation.metrics import worst_confusions
from rulesys.evaluation.results import Report, Result
from rulesys.examples.arrays import Array
from rulesys.report.console import percent
from rulesys.report.page.blocks import (
    Basis,
    Block,
    Cards,
    Cell,
    Details,
    Header,
    Paragraph,
    Section,
    Table,
)
from rulesys.report.page.gallery import Gallery, Group, Listed
from rulesys.report.page.refits import Refit

# From this many classes, the eye no longer finds the worst cells of a matrix.
MANY_CLASSES = 7
# A matrix of more classes cannot be read at all, and more cells than these crowd out the examples.
MOST_CLASSES = 64
MOST_CELLS = 20_000
WORST = 12
# Past this many counts in a matrix, the rules and the worst confusions have first call on room.
_MANY_CELLS = 200
# The examples that a cell opens. Errors are what one listens to.
RIGHT_A_CELL, WRONG_A_CELL = 4, 12
CUES_AN_EXAMPLE = 4

_CONFIDENCE = " Here p is the probability that it gave to the class that it chose."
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


@dataclass(eq=False)
class Answers:
    """One learner's held-out answers. Each cell's examples go into the gallery once."""

    gallery: Gallery
    subset: str
    learner: str
    lead: Refit | None
    _groups: dict[tuple[int, int], int] = field(default_factory=dict)

    def __post_init__(self) -> None:
        outcome = self.gallery.outcome
        trials, self.scorer = (
            outcome.trials[self.subset][self.learner],
            outcome.scorers[self.subset],
        )
        self.chosen: Array = np.concatenate([trial.chosen for trial in trials])
        self.confidence: Array = np.concatenate([trial.confidence for trial in trials])

    @cached_property
    def surest_first(self) -> Array:
        return np.argsort(-self.confidence, kind="stable")

    @cached_property
    def _by_truth(self) -> list[Array]:
        truth = self.scorer.truth[self.surest_first]
        return [self.surest_first[truth == k] for k in range(self.scorer.class_count)]

    def _fate(self, true: int, chosen: int) -> str:
        names = self.scorer.targets.names
        if chosen == true:
            return f"{names[true]}, rightly found"
        return (
            f"{names[true]} taken for {names[chosen]}"
            if chosen >= 0
            else f"{names[true]}, rejected"
        )

    def listed(self, at: int) -> Listed:
        row, sure = int(self.scorer.tested[at]), self.confidence[at]
        verdict = self._fate(self.scorer.truth[at], self.chosen[at])
        if self.chosen[at] >= 0 and sure >= 0:
            verdict += " (p > 0.99)" if sure > 0.99 else f" (p = {sure:.2f})"
        lead = self.lead
        return Listed(
            row, verdict, lead.values(row, lead.main_cues[:CUES_AN_EXAMPLE]) if lead else ""
        )

    def group(self, true: int, chosen: int, delay: int = 0) -> int:
        """`chosen` is -1 for a rejection."""
        if (true, chosen) not in self._groups:
            among = self._by_truth[true][self.chosen[self._by_truth[true]] == chosen]
            right = true == chosen
            most = RIGHT_A_CELL if right else WRONG_A_CELL
            picks = self.gallery.pick(self.scorer.tested[among], most, right, not right)
            note = f"{counted(len(among), 'held-out example')}, as judged by “{self.learner}”."
            note += _CONFIDENCE * bool(chosen >= 0 and self.confidence[among[0]] >= 0)
            note += " The run's predictions.csv lists them all." * (len(picks) < len(among))
            members = [self.listed(at) for at in among[picks]]
            self._groups[true, chosen] = self.gallery.add(
                Group(self._fate(true, chosen), note, members, delay)
            )
        return self._groups[true, chosen]


def matrices(report: Report, subset: str, gallery: Gallery | None, lead: Refit | None) -> Section:
    classes = list(report.classes)
    drawn = max(1, MOST_CELLS // (len(classes) ** 2 * len(report.subsets)))
    choose = " Choose a count to open its examples." if gallery else ""
    blocks: list[Block] = [Paragraph(f"Which classes each learner took for which.{choose}")]
    for rank, result in enumerate(report.ranked(subset)):
        answers = Answers(gallery, subset, result.learner, lead) if gallery else None
        whole = len(classes) <= MOST_CLASSES and rank < drawn
        tables = [
            *(
                _worst(classes, result, answers)
                if len(classes) >= MANY_CLASSES or not whole
                else ()
            ),
            _matrix(classes, result, answers) if whole else _by_class(classes, result),
        ]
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

    delay = RIGHT_A_CELL * (np.count_nonzero(result.confusion) > _MANY_CELLS)

    def cell(true: int, chosen: int) -> str | Cell:
        count, total = result.confusion[true, chosen], result.confusion[true].sum()
        if not count:
            return "0" if total else ""
        tint = np.sqrt(count / total) * (1 if true == chosen else -1)
        return Cell(
            [str(count)], answers.group(true, chosen, int(delay)) if answers else None, tint
        )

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


def confident_errors(
    gallery: Gallery, subset: str, refits: Sequence[Refit], lead: Refit | None
) -> list[Section]:
    """The errors that a learner was surest of, one a recording."""
    report, rows = gallery.outcome.report, gallery.outcome.experiment.dataset.rows
    erring = [result.learner for result in report.ranked(subset) if result.substitution]
    if not erring:
        return []
    sure = [r.name for r in refits if r.name in erring and r.trained.fitted.probabilistic]
    answers = Answers(gallery, subset, (sure or erring)[0], lead)
    order, scorer = answers.surest_first, answers.scorer
    wrong = order[(answers.chosen[order] >= 0) & (answers.chosen[order] != scorer.truth[order])]
    sources = rows.segment if rows.recording is None else rows.recording
    _, firsts = np.unique(sources[scorer.tested[wrong]], return_index=True)
    shown = wrong[np.sort(firsts)[: 6 if len(report.subsets) == 1 else 2]]
    title = f"{'Confident' if sure else 'Some'} errors"
    group = gallery.add(Group(title, "", [answers.listed(at) for at in shown], delay=-len(shown)))
    advice = f"These are by the learner “{answers.learner}”."
    if sure:
        advice += " An error of which it is sure may be a slip in the labels, or in a measurement."
        advice += _CONFIDENCE
    return [Section(title, Basis.HELD_OUT, [Paragraph(advice), Cards(group)])]
