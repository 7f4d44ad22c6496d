"""Nearest neighbour. A class scores minus the distance to its nearest reference."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Self

import numpy as np

from rulesys.examples.arrays import Array, Measured, Series, require
from rulesys.examples.rules import Origin
from rulesys.examples.table import Examples, TrainingSet
from rulesys.learners.design import Axis, fit_axes, matrix
from rulesys.learners.outline import Outline
from rulesys.learners.protocol import IMPOSSIBLE, OPERAND, Count, Evidence, Model, Needs
from rulesys.records.base import Document
from rulesys.records.learned import ReferencesRecord

# Among classes whose nearest references are equally near, the one with more of them wins.
_PER_TIE = 1e-7
_BLOCK_CELLS = 2_000_000


@dataclass(frozen=True, eq=False)
class References(Model):
    """The references in order of class. Without `axes`, they are values of the OPERAND column."""

    frames: Array | None
    spans: Series | None
    classes: Array
    origins: tuple[Origin, ...]
    axes: tuple[Axis, ...] = ()

    def __post_init__(self) -> None:
        stored = self.spans is not None or (self.frames is not None and self.frames.ndim > 0)
        require(stored and self.classes.ndim == 1, "references")
        require(0 < len(self.origins) == len(self._stored) == len(self.classes), "references")

    @property
    def _stored(self) -> Measured:
        return np.asarray(self.frames) if self.spans is None else self.spans

    def _distances(self, examples: Examples) -> Array:
        assert examples.distance is not None
        found = examples.distance(self._stored, _compared(self.axes, examples))
        return np.where(np.isnan(found), -IMPOSSIBLE, found)

    def scores(self, examples: Examples) -> Array:
        scores = np.full((len(examples), len(examples.class_names)), IMPOSSIBLE)
        present, starts, counts = np.unique(self.classes, return_index=True, return_counts=True)
        size = max(1, _BLOCK_CELLS // len(self.classes))
        for part in (slice(first, first + size) for first in range(0, len(examples), size)):
            distances = np.round(self._distances(examples.take(part)), 6)
            nearest = np.minimum.reduceat(distances, starts, axis=1)
            ties = np.add.reduceat(distances == np.repeat(nearest, counts, axis=1), starts, axis=1)
            scores[part, present] = -nearest + (nearest < -IMPOSSIBLE) * _PER_TIE * np.log(ties)
        return scores

    def evidence(self, example: Examples) -> list[Evidence]:
        assert example.distance is not None
        distances, scores = self._distances(example)[0], self.scores(example)[0]
        terms = []
        for class_index, score in enumerate(scores):
            own = score * (np.arange(len(scores)) == class_index)
            if score == IMPOSSIBLE:
                terms.append(Evidence(None, own, "nothing to compare with"))
                continue
            nearest = np.array([np.where(self.classes == class_index, distances, np.inf).argmin()])
            parts = example.distance.parts(self._stored[nearest], _compared(self.axes, example))
            terms.append(
                Evidence(self.origins[nearest[0]], own, example.class_names[class_index], parts)
            )
        return terms

    def check(self, classes: Sequence[str]) -> None:
        require((np.diff(self.classes, prepend=0, append=len(classes) - 1) >= 0).all(), "classes")

    def reads(self) -> Sequence[str]:
        return [axis.descriptor for axis in self.axes] or [OPERAND]

    def can_score(self, examples: Examples) -> bool:
        stored, given = self._stored, _compared(self.axes, examples.take(slice(1)))
        alike = isinstance(stored, Series) == isinstance(given, Series)
        return (
            bool(examples.distance)
            and alike
            and _items(stored)[:0].shape == _items(given)[:0].shape
        )

    def as_outline(self, classes: Sequence[str], only: str | None, whole: bool) -> Outline:
        counts = np.bincount(self.classes, minlength=len(classes))
        remark = "It keeps examples, not rules; `rulesys explain` names the nearest."
        rows = list(zip(classes, map(str, counts), strict=True))
        return Outline("nearest neighbour", [remark], ["class", "references"], rows, "lr")

    def count_parameters(self) -> int:
        return int(np.isfinite(_items(self._stored)).sum())

    def to_record(self) -> Document:
        return ReferencesRecord.of(self).model_dump(mode="json")

    @classmethod
    def from_record(cls, stored: Document) -> Self:
        record = ReferencesRecord.model_validate(stored)
        spans = record.spans.into(Series).checked() if record.spans else None
        origins = tuple(origin.into(Origin) for origin in record.origins)
        axes = tuple(axis.into(Axis) for axis in record.axes)
        return cls(record.frames, spans, record.classes, origins, axes)


def _items(values: Measured) -> Array:
    return values.values if isinstance(values, Series) else values


def _compared(axes: tuple[Axis, ...], examples: Examples) -> Measured:
    if axes:
        return matrix(axes, examples)
    return examples.spans[OPERAND][examples.index] if examples.spans else examples.values(OPERAND)


@dataclass(frozen=True)
class Neighbours:
    distance: Literal["euclidean", "csp", "lar", "lpcc", "llr"] = "euclidean"
    of: str | None = None
    weights: tuple[tuple[float, float, float, float], ...] = ()
    references: Count = 5000

    @property
    def reads_descriptors(self) -> bool:
        return self.distance == "euclidean" and self.of is None

    @property
    def needs(self) -> Needs:
        return Needs(self.distance, self.weights, None if self.reads_descriptors else "of")

    def fit(self, examples: TrainingSet) -> References:
        axes = fit_axes(examples) if self.reads_descriptors else ()
        kept = examples.sample(self.references)
        kept = kept.take(np.argsort(kept.classes, kind="stable"))
        values = _compared(axes, kept)
        frames, spans = (None, values) if isinstance(values, Series) else (values, None)
        return References(
            frames, spans, kept.classes, tuple(map(kept.origin, range(len(kept)))), axes
        )
