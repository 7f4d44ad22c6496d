"""Rule weights under the multinomial loss, fitted one at a time by Newton's method."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from rulesys.examples.arrays import Array
from rulesys.kernels import kernel


@dataclass(eq=False)
class Term:
    """A rule being fitted. It fires on `rows`; without a premise it is its class's head start."""

    premise: tuple[Any, ...]
    class_index: int
    rows: Array
    weight: float = 0.0


class Fit:
    """Keeps exp(score) for every class and row, and each row's total, as weights change."""

    def __init__(self, classes: Array, count: int, importance: Array, ridge: float) -> None:
        self.classes, self.importance, self.ridge = classes, importance.astype(np.float64), ridge
        self.odds = np.ones((count, len(classes)))
        self.total = np.full(len(classes), float(count))
        everyone = np.arange(len(classes), dtype=np.uint32)
        self.starts = [Term((), class_index, everyone) for class_index in range(count)]
        for start, share in zip(
            self.starts, np.bincount(classes, importance, count) + 0.01, strict=True
        ):
            self.move(start, float(np.log(share * count / importance.sum())))

    def measure(self, term: Term) -> tuple[float, float]:
        """Minus the loss's slope in the term's weight, and its curvature; without the ridge."""
        return _slope_and_curve(
            self.odds[term.class_index],
            self.total,
            self.classes,
            term.class_index,
            self.importance,
            term.rows,
        )

    def move(self, term: Term, weight: float) -> None:
        _scale(self.odds[term.class_index], self.total, term.rows, np.exp(weight - term.weight))
        term.weight = weight

    def step(self, term: Term) -> None:
        """A rule counts for its class and never against it, so its weight stays at or above 0."""
        slope, curve = self.measure(term)
        ridge = self.ridge if term.premise else 0.01
        change = (slope - ridge * term.weight) / (curve + ridge)
        weight = term.weight + max(-2.0, min(2.0, change))
        self.move(term, max(0.0, weight) if term.premise else weight)

    def settle(self, terms: Sequence[Term], sweeps: int = 1) -> None:
        for _ in range(sweeps):
            for term in (*terms, *self.starts):
                self.step(term)
            self.total = self.odds.sum(axis=0)

    def brier(self, rows: Array, weights: Array) -> float:
        """The squared error of some rows' class probabilities, summed."""
        truth = self.classes[rows] == np.arange(len(self.odds))[:, None]
        return float(
            ((self.odds[:, rows] / self.total[rows] - truth) ** 2).sum(axis=0) @ weights[rows]
        )

    def worth(self, term: Term) -> float:
        """How much the loss would rise without the term, were nothing else to change."""
        rows = term.rows
        kept = 1 + self.odds[term.class_index][rows] / self.total[rows] * np.expm1(-term.weight)
        rises = np.log(np.maximum(kept, 1e-12)) + term.weight * (
            self.classes[rows] == term.class_index
        )
        return float(self.importance[rows] @ rises) - self.ridge * term.weight**2 / 2


@kernel("UniTuple(f8, 2)(f8[::1], f8[::1], i4[::1], i8, f8[::1], u4[::1])")
def _slope_and_curve(
    odds: Array, total: Array, classes: Array, class_index: int, importance: Array, rows: Array
) -> tuple[float, float]:
    slope, curve = 0.0, 0.0
    for k in range(len(rows)):
        row = rows[k]
        p = min(1.0, odds[row] / total[row])
        slope += importance[row] * ((classes[row] == class_index) - p)
        curve += importance[row] * p * (1 - p)
    return slope, curve


@kernel("void(f8[::1], f8[::1], u4[::1], f8)")
def _scale(odds: Array, total: Array, rows: Array, factor: float) -> None:
    for k in range(len(rows)):
        row = rows[k]
        scaled = odds[row] * factor
        total[row] = max(total[row] + (scaled - odds[row]), scaled)
        odds[row] = scaled
