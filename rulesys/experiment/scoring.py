"""From trials to results: every figure of a report derives from counts made here."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import numpy as np

from rulesys.dataset.rows import Dataset
from rulesys.dataset.targets import Targets
from rulesys.evaluation import metrics, uncertainty
from rulesys.evaluation.boundaries import Boundaries, boundaries
from rulesys.evaluation.results import FieldBaseline, Report, Result, Subset
from rulesys.examples.agreement import agreement
from rulesys.examples.arrays import Array
from rulesys.examples.columns import Column
from rulesys.experiment.folds import SubsetFolds, groupings, is_speaker_trait
from rulesys.experiment.trials import Trial
from rulesys.learners.hidden.chain import follows
from rulesys.records.base import FORMAT
from rulesys.records.reading import this_version
from rulesys.spec.settings import Entry

# The agreement in class within a group past which its examples count as one outcome.
LEANING = 0.2


class Scorer:
    """Scores learners on one subset's test rows, which run fold after fold."""

    def __init__(
        self, dataset: Dataset, targets: Targets, division: SubsetFolds, within: Sequence[str] = ()
    ) -> None:
        self.dataset, self.targets, self.division = dataset, targets, division
        self.tested = np.concatenate([fold.test for fold in division.folds])
        self.truth, self.class_count = targets.classes[self.tested], len(targets.names)
        level, self.groups = uncertainty.resampling_groups(
            {
                name: dataset.groups(name)[self.tested]
                for name in _levels(dataset, targets, division)
            }
        )
        self.resampled = {"example": "row" if dataset.data.table else "segment"}.get(level, level)
        self.shape = (int(self.groups.max()) + 1, self.class_count)
        self.totals = metrics.counts_by(self.groups, self.truth, self.shape)
        self.balanced = division.balanced
        self.within = list(within)

    def _field(self, name: str) -> Column:
        """A field of each segment. A label loses its digit where that is the answer: AH1 is AH."""
        column = self.dataset.field(name, "evaluation.within")
        if name == "label" and self.dataset.data.target == "stress":
            return Column.of_texts([label and label.rstrip("012") for label in column.texts()])
        return column

    def _by_value(self, name: str, right: Array) -> dict[str, tuple[int, float]]:
        field = self._field(name)
        values = field.codes()[self.dataset.rows.segment[self.tested]] + 1
        names = ["(missing)", *(field.symbols or ())]
        counts, hits = np.bincount(values), np.bincount(values, right)
        return {
            names[at]: (int(counts[at]), round(float(hits[at] / counts[at]), 6))
            for at in np.flatnonzero(counts)
        }

    def _baseline(self, name: str) -> FieldBaseline:
        values = self._field(name).codes()[self.dataset.rows.segment] + 1
        classes = self.targets.classes
        guesses = [
            metrics.guessed_from(values, classes, fold, self.balanced)
            for fold in self.division.folds
        ]
        right = np.concatenate(guesses) == self.truth
        return FieldBaseline(
            self._score(right, False), self._score(right, True), self._by_value(name, right)
        )

    def _fingerprint(self) -> str:
        """A digest of the tested examples, their classes and their folds."""
        rows, folds = self.dataset.rows.take(self.tested), self.division.folds
        sizes = [(len(fold.train), len(fold.test)) for fold in folds]
        files, places = None, [rows.segment]
        if rows.time is not None:
            recording = rows.field("recording")
            files, places = recording.symbols, [rows.time, recording.values]
        digest = hashlib.sha256(repr((self.targets.names, sizes, files)).encode())
        for array in (self.truth, self.groups, *places):
            digest.update(array.astype(np.float64).tobytes())
        return digest.hexdigest()[:16]

    @cached_property
    def subset(self) -> Subset:
        return Subset(
            split=self.division.description,
            folds=len(self.division.folds),
            tested=len(self.tested),
            resampled=self.resampled,
            balanced=self.balanced,
            fingerprint=self._fingerprint(),
            totals=self.totals,
            baselines={name: self._baseline(name) for name in self.within},
        )

    def score(self, trials: Sequence[Trial], balanced: bool) -> float:
        return self._score(
            np.concatenate([trial.chosen for trial in trials]) == self.truth, balanced
        )

    def _score(self, right: Array, balanced: bool) -> float:
        return float(
            metrics.accuracy(
                np.bincount(self.truth[right], minlength=self.class_count),
                self.totals.sum(axis=0),
                balanced,
            )
        )

    def _boundaries(self, chosen: Array) -> Boundaries | None:
        """Of the intervals that `predict` would write, where tested frames lie side by side."""
        if self.dataset.unit != "frame":
            return None
        order, step = np.argsort(self.tested), self.dataset.selection.every
        rows = self.dataset.rows.take(self.tested[order])
        assert rows.recording is not None and rows.time is not None
        joined, starts = follows(rows.recording, rows.time, step), rows.field("start").values
        judged = boundaries(
            self.truth[order], chosen[order], joined, rows.recording, starts, rows.time - step / 2
        )
        return judged if judged.true else None

    def result(self, entry: Entry, trials: Sequence[Trial]) -> Result:
        chosen, names = np.concatenate([trial.chosen for trial in trials]), self.targets.names
        right, matrix = (
            chosen == self.truth,
            metrics.confusion(self.truth, chosen, self.class_count),
        )
        correct = metrics.counts_by(self.groups[right], self.truth[right], self.shape)
        fields = dict.fromkeys(
            [*(["speaker"] if "speaker" in self.dataset.rows.fields else []), *self.within]
        )

        def shares(of: Array) -> dict[str, float]:
            return {
                names[k]: round(float(matrix[k, k] / of[k]), 6)
                for k in range(self.class_count)
                if of[k]
            }

        return Result(
            learner=entry.name,
            type=entry.shared.type,
            subset=self.division.name,
            accuracy=float(right.mean()),
            substitution=float(((chosen >= 0) & ~right).mean()),
            rejection=float((chosen < 0).mean()),
            balanced_accuracy=self.score(trials, balanced=True),
            majority=float(self.totals.sum(axis=0).max() / len(right)),
            interval=uncertainty.interval(correct, self.totals),
            rules=max((t.rules for t in trials if t.rules is not None), default=None),
            conditions=max(
                (t.conditions for t in trials if t.conditions is not None), default=None
            ),
            fit_seconds=round(sum(trial.fit_seconds for trial in trials) / len(trials), 4),
            predict_seconds=round(sum(trial.predict_seconds for trial in trials) / len(trials), 4),
            balanced_interval=uncertainty.interval(correct, self.totals, balanced=True),
            confusion=matrix,
            correct=correct,
            cross_validated=entry.rule_file is None,
            grid=entry.grid,
            recall=shares(matrix.sum(axis=1)),
            precision=shares(matrix.sum(axis=0)),
            within={
                name: {v: share for v, (_, share) in self._by_value(name, right).items()}
                for name in fields
            },
            chosen=_chosen(trials),
            boundaries=self._boundaries(chosen),
            descriptors=max(trial.descriptors for trial in trials),
            score_by_cues=self._by_cues(trials),
            score_by_rules=self._by_rules(trials),
        )

    def _by_rules(self, trials: Sequence[Trial]) -> dict[int, float]:
        """At each size below the largest fold's."""
        most = max(trial.rules or 0 for trial in trials)
        right = {
            size: np.concatenate([trial.by_rules[size] for trial in trials]) == self.truth
            for size in trials[0].by_rules
            if size < most and all(trial.by_rules for trial in trials)
        }
        return {size: round(self._score(own, self.balanced), 6) for size, own in right.items()}

    def _by_cues(self, trials: Sequence[Trial]) -> dict[int, float]:
        """Up to the most that any fold selected. A fold with fewer uses all that it has."""
        most = max(len(trial.selected) for trial in trials)
        right = {
            min(size, most): np.concatenate([t.by_cues[size] for t in trials]) == self.truth
            for size in trials[0].by_cues
        }
        return {size: round(self._score(own, self.balanced), 6) for size, own in right.items()}

    def predictions(self, trials: dict[str, Sequence[Trial]]) -> dict[str, Column]:
        """The held-out predictions, a row for each example tested."""
        names, folds = self.targets.names, self.division.folds
        columns = self.dataset.places(self.tested)
        columns["fold"] = Column(
            np.repeat(np.arange(1, len(folds) + 1, dtype=np.float32), [len(f.test) for f in folds])
        )
        columns["class"] = Column(self.truth.astype(np.float32), symbols=names)
        for name, own in trials.items():
            chosen = np.concatenate([trial.chosen for trial in own]).astype(np.float32)
            columns[f"{name} (learner)" if name in (*columns, "subset") else name] = Column(
                np.where(chosen < 0, np.float32(np.nan), chosen), symbols=names
            )
        for name, own in trials.items():
            columns |= _probabilities(name, own, names)
        return columns


def _probabilities(
    learner: str, trials: Sequence[Trial], names: Sequence[str]
) -> dict[str, Column]:
    """Each class's probability or, for frames, that of the chosen class."""
    kept = [trial.probabilities for trial in trials if trial.probabilities is not None]
    if kept:
        each = (np.concatenate([own[:, k] for own in kept], dtype=float) for k in range(len(names)))
        return {f"{learner} p({n})": Column(p.round(6)) for n, p in zip(names, each, strict=True)}
    confidence = np.concatenate([trial.confidence for trial in trials]).astype(float)
    if np.isnan(confidence).all():
        return {}
    rejected = np.concatenate([trial.chosen for trial in trials]) < 0
    return {f"{learner} p": Column(np.where(rejected, np.nan, confidence.round(4)))}


def _levels(dataset: Dataset, targets: Targets, division: SubsetFolds) -> list[str]:
    """What may be resampled, best first.

    Where a speaker or a recording leans to one class, its examples succeed or fail together. So
    no smaller unit is resampled, however few of these there are.
    """
    rows, levels = division.rows, groupings(dataset)
    classes = targets.classes[rows]
    if is_speaker_trait(dataset, rows, classes):
        return ["speaker"]
    for at, name in enumerate(levels):
        if agreement(dataset.groups(name)[rows], classes) > LEANING:
            return levels[: at + 1]
    return [*levels, "example"]


def _chosen(trials: Sequence[Trial]) -> dict[str, tuple[int, float]]:
    """For each descriptor, the folds whose model chose it, and its mean share of the model."""
    folds: Counter[str] = Counter()
    shares: dict[str, float] = {}
    for importance in (trial.importance or {} for trial in trials):
        total = sum(importance.values())
        for name in (name for name, value in importance.items() if value > 0):
            folds[name] += 1
            shares[name] = shares.get(name, 0) + importance[name] / total / len(trials)
    return {
        name: (folds[name], round(shares[name], 4))
        for name in sorted(shares, key=lambda n: -shares[n])
    }


def report_of(
    name: str, dataset: Dataset, targets: Targets, results: list[Result], subsets: dict[str, Subset]
) -> Report:
    return Report(
        format=FORMAT,
        version=this_version(),
        examples=len(dataset.examples),
        speakers=dataset.speakers,
        classes=targets.counts,
        results=results,
        name=name,
        unit=dataset.unit,
        speaker_rule=dataset.corpus.speaker_rule,
        subsets=subsets,
        left_out=dict(targets.left_out),
        labels=targets.labels,
        notes=list(dataset.notes),
        corpus=_corpus_name(dataset),
    )


def _corpus_name(dataset: Dataset) -> str:
    """The name of its folder or table, without the path, as a report is passed on."""
    source = dataset.data.table or dataset.data.root
    return Path(source).resolve().name if source else "synthetic speech"
