"""Nearest neighbour. A class scores minus the distance to its nearest reference."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from rulesys.examples.arrays import Array, Integers, Series, Singles, require
from rulesys.examples.rules import Origin
from rulesys.examples.table import Examples
from rulesys.learners.design import Axis, fit_axes, matrix
from rulesys.learners.protocol import IMPOSSIBLE, Count, Evidence, Model

OPERAND = "of"
"""The column that holds what is compared, when it is not the descriptors."""
# Among classes whose nearest references are equally near, the one with more of them wins.
_PER_TIE = 1e-7
_BLOCK_CELLS = 2_000_000


@dataclass(frozen=True, eq=False)
class References(Model):
    """The references in order of class. Without `axes`, they are values of the OPERAND column."""

    frames: Singles | None
    spans: Series | None
    classes: Integers
    origins: tuple[Origin, ...]
    axes: tuple[Axis, ...] = ()

    def __post_init__(self) -> None:
        stored = self.spans is not None or (self.frames is not None and self.frames.ndim > 0)
        require(stored and self.classes.ndim == 1, "references")
        require(0 < len(self.origins) == len(self._stored) == len(self.classes), "references")

    @property
    def _stored(self) -> Any:
        return self.frames if self.spans is None else self.spans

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
        for kind, score in enumerate(scores):
            own = score * (np.arange(len(scores)) == kind)
            if score == IMPOSSIBLE:
                terms.append(Evidence(None, own, "nothing to compare with"))
                continue
            nearest = np.array([np.where(self.classes == kind, distances, np.inf).argmin()])
            parts = example.distance.parts(self._stored[nearest], _compared(self.axes, example))
            terms.append(Evidence(self.origins[nearest[0]], own, example.class_names[kind], parts))
        return terms

    def check(self, classes: Sequence[str]) -> None:
        require((np.diff(self.classes, prepend=0, append=len(classes) - 1) >= 0).all(), "classes")

    def reads(self) -> Sequence[str]:
        return [axis.descriptor for axis in self.axes] or [OPERAND]


def _compared(axes: tuple[Axis, ...], examples: Examples) -> Any:
    return matrix(axes, examples) if axes else examples.values(OPERAND)


@dataclass(frozen=True)
class Neighbours:
    distance: Literal["euclidean", "csp", "lar", "lpcc", "llr"] = "euclidean"
    of: str | None = None
    weights: tuple[tuple[float, float, float, float], ...] = ()
    references: Count = 5000

    @property
    def reads_descriptors(self) -> bool:
        return self.distance == "euclidean" and self.of is None

    def fit(self, examples: Examples) -> References:
        axes = fit_axes(examples) if self.reads_descriptors else ()
        kept = examples.sample(self.references)
        kept = kept.take(np.argsort(kept.classes, kind="stable"))
        values = _compared(axes, kept)
        frames, spans = (None, values) if isinstance(values, Series) else (values, None)
        return References(
            frames, spans, kept.classes, tuple(map(kept.origin, range(len(kept)))), axes
        )
