"""A learner's held-out answers as examples: those in each count, and its confident errors."""

from collections.abc import Sequence

import numpy as np

from rulesys.errors import counted
from rulesys.report.page.blocks import (
    Basis,
    Cards,
    Paragraph,
    Section,
)
from rulesys.report.page.gallery import Gallery, Group, Listed
from rulesys.report.page.refits import Refit

# The examples that a count opens. Errors are what one listens to.
RIGHT_A_CELL, WRONG_A_CELL = 4, 12
CUES_AN_EXAMPLE = 4
_CONFIDENCE = " Here p is the probability that it gave to the class that it chose."


class Answers:
    """Each cell's examples go into the gallery once. `lead` gives them their values."""

    def __init__(self, gallery: Gallery, subset: str, learner: str, lead: Refit | None) -> None:
        self.gallery, self.learner, self.lead = gallery, learner, lead
        self.scorer = gallery.outcome.scorers[subset]
        trials = gallery.outcome.trials[subset][learner]
        self.chosen = np.concatenate([trial.chosen for trial in trials])
        self.confidence = np.concatenate([trial.confidence for trial in trials])
        self.surest_first = np.argsort(-self.confidence, kind="stable")
        truth = self.scorer.truth[self.surest_first]
        self._by_truth = [self.surest_first[truth == k] for k in range(self.scorer.class_count)]
        self._groups: dict[tuple[int, int], int] = {}

    def _fate(self, true: int, chosen: int) -> str:
        names = self.scorer.targets.names
        if chosen < 0:
            return f"{names[true]}, rejected"
        return names[true] + (
            ", rightly found" if chosen == true else f" taken for {names[chosen]}"
        )

    def listed(self, at: int) -> Listed:
        row, sure, lead = int(self.scorer.tested[at]), self.confidence[at], self.lead
        verdict = self._fate(self.scorer.truth[at], self.chosen[at])
        if self.chosen[at] >= 0 and sure >= 0:
            verdict += " (p > 0.99)" if sure > 0.99 else f" (p = {sure:.2f})"
        values = lead.values(row, lead.main_cues[:CUES_AN_EXAMPLE]) if lead else ""
        return Listed(row, verdict, values)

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
