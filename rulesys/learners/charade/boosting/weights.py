"""Rule weights under the multinomial loss, fitted one at a time by Newton's method."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from rulesys.examples.arrays import Array
from rulesys.kernels import kernel

_START_RIDGE = 0.01
# A rule's classes are chosen on about so many of its rows. More would settle the doubtful ones.
_ROWS_FOR_CLASSES = 2000


@dataclass(eq=False)
class Term:
    """A rule being fitted. It fires on `rows`; without a premise it is its class's head start.

    A rule counts for its classes and never against them, so its weight stays at or above 0.
    `observed` is how much of those rows is of its `classes`. It stands for `twins` rules too alike
    to list, which share its weight, and so are held back less by the ridge.
    Its `length` counts conditions as they are read: one for each descriptor.
    """

    premise: tuple[Any, ...]
    classes: Array
    rows: Array
    observed: float
    weight: float = 0.0
    twins: int = 1

    def __post_init__(self) -> None:
        # Each part of a premise begins with its descriptor.
        self.tested = [part[0] for part in self.premise]
        self.length, self.named = len(set(self.tested)), set(self.classes.tolist())

    @cached_property
    def fired(self) -> int:
        """A bit for each row."""
        fired = np.zeros(self.rows.max(initial=0) + 1, bool)
        fired[self.rows] = True
        return int.from_bytes(np.packbits(fired, bitorder="little").tobytes(), "little")


class Fit:
    """Keeps exp(score) for every class and row, and each row's total, as weights change.

    `targets` [classes, rows] are the rows' classes, as probabilities.
    """

    def __init__(self, targets: Array, importance: Array, ridge: float) -> None:
        self.targets, self.importance, self.ridge = targets, importance, ridge
        count, size = targets.shape
        self.odds, self.total = np.ones((count, size)), np.full(size, float(count))
        everyone = np.arange(size, dtype=np.uint32)
        self.starts = [self.term((), np.array([k]), everyone) for k in range(count)]
        for start in self.starts:
            share = (start.observed + 0.01) / (importance.sum() + 0.01)
            self.move(start, float(np.log(share * count)))

    def term(self, premise: tuple[Any, ...], classes: Array, rows: Array) -> Term:
        return Term(premise, classes, rows, _observed(self.targets, self.importance, classes, rows))

    def gain(self, term: Term) -> float:
        """How far a first step of a new term's weight would lower the loss."""
        expected, curve = _expected(self.odds, self.total, self.importance, term.classes, term.rows)
        slope, whole = self._overall(term.classes)
        share = min(1.0, curve / whole)
        own = max(0.0, term.observed - expected - share * slope)
        return own**2 / (2 * (curve * (1 - share) + self.ridge))

    def _overall(self, classes: Array) -> tuple[float, float]:
        """Σg and Σh over all the rows, for a common change of these classes' head starts."""
        expected, curve = _expected(
            self.odds, self.total, self.importance, classes, self.starts[0].rows
        )
        return sum(self.starts[k].observed for k in classes.tolist()) - expected, curve + 1e-9

    def loss(self, terms: Sequence[Term]) -> float:
        """The loss with its ridge. `terms` are all that have a weight."""
        right = sum(term.weight * term.observed for term in (*terms, *self.starts))
        ridge = self.ridge * sum(term.weight**2 / term.twins for term in terms) / 2
        return float(self.importance @ np.log(self.total)) - right + ridge

    def best_classes(self, rows: Array, allowed: Array, price: float) -> Array:
        """The classes that gain most from one weight on these rows, at `price` for each more."""
        stride = 1 + len(rows) // _ROWS_FOR_CLASSES
        return _best_classes(
            self.odds,
            self.total,
            self.targets,
            self.importance,
            allowed,
            np.ascontiguousarray(rows[::stride]),
            self.ridge / stride,
            price / stride,
        )

    def move(self, term: Term, weight: float) -> None:
        _scale(self.odds, self.total, term.classes, term.rows, weight - term.weight)
        term.weight = weight

    def step(self, terms: Sequence[Term], sweeps: int = 1) -> None:
        """One Newton step for each of these in turn, `sweeps` times over."""
        states = np.array(
            [
                (
                    term.weight,
                    term.observed,
                    self.ridge / term.twins if term.premise else _START_RIDGE,
                    0.0 if term.premise else -np.inf,
                    len(term.classes),
                    len(term.rows),
                )
                for term in terms
            ]
        )
        classes = np.concatenate([term.classes for term in terms])
        rows = np.concatenate([term.rows for term in terms])
        for _ in range(sweeps):
            _newton_steps(self.odds, self.total, self.importance, classes, rows, states)
        for term, weight in zip(terms, states[:, 0].tolist(), strict=True):
            term.weight = weight

    def settle(self, terms: Sequence[Term], sweeps: int = 1) -> None:
        self.step([*terms, *self.starts], sweeps)
        self.total = self.odds.sum(axis=0)

    def curvature(self, terms: Sequence[Term]) -> Array:
        """The loss's second derivatives in the weights of `terms`, then of the head starts."""
        every, stride = [*terms, *self.starts], 1 + len(self.total) // _ROWS_FOR_CLASSES
        fired = np.zeros((len(every), len(self.total)), bool)
        named = np.zeros((len(every), len(self.odds)), bool)
        for at, term in enumerate(every):
            fired[at, term.rows] = named[at, term.classes] = True
        roots = fired[:, ::stride] * np.sqrt(stride * self.importance[::stride])
        chances = self.odds[:, ::stride] / self.total[::stride]
        expected = roots * (named @ chances)
        curvature = -expected @ expected.T
        for own, theirs in zip(named.T, chances, strict=True):
            part = roots[own] * np.sqrt(theirs)
            curvature[np.ix_(own, own)] += part @ part.T
        ridges = [self.ridge / term.twins if term.premise else _START_RIDGE for term in every]
        return curvature + np.diag(ridges)

    def is_flawless(self) -> bool:
        """Whether every row's own class is more likely than not."""
        return bool(((self.odds * self.targets).sum(axis=0) > self.total / 2).all())

    def scores(self, rows: Array) -> Array:
        return np.log(self.odds[:, rows].T)

    def worth(self, term: Term, widening: bool = True) -> float:
        """How much the loss would rise without the term, were nothing else to change.

        With `widening`, a term that fires on most rows may go by becoming a head start instead.
        """

        def rise(rows: Array, change: float, observed: float) -> float:
            own = sum(self.odds[k][rows] for k in term.classes) / self.total[rows]
            scaled = np.log(np.maximum(1 + own * np.expm1(change), 1e-12))
            return float(self.importance[rows] @ scaled) - change * observed

        least = rise(term.rows, -term.weight, term.observed)
        if widening and 2 * len(term.rows) > len(self.total):
            rest = np.delete(self.starts[0].rows, term.rows)
            observed = sum(self.starts[k].observed for k in term.classes) - term.observed
            least = min(least, rise(rest, term.weight, observed))
        return least - self.ridge / term.twins * term.weight**2 / 2


@kernel("f8(f4[:, ::1], f8[::1], i8[::1], u4[::1])")
def _observed(targets: Array, importance: Array, classes: Array, rows: Array) -> float:
    observed = 0.0
    for class_index in classes:
        for row in rows:
            observed += importance[row] * targets[class_index, row]
    return observed


@kernel("UniTuple(f8, 2)(f8[:, ::1], f8[::1], f8[::1], i8[::1], u4[::1])")
def _expected(
    odds: Array, total: Array, importance: Array, classes: Array, rows: Array
) -> tuple[float, float]:
    """Σp and Σp(1 - p) over some rows, where p is the probability of any of the classes."""
    own = np.zeros(len(rows))
    for class_index in classes:
        theirs = odds[class_index]
        for k in range(len(rows)):
            own[k] += theirs[rows[k]]
    expected, curve = 0.0, 0.0
    for k in range(len(rows)):
        p = min(1.0, own[k] / total[rows[k]])
        expected += importance[rows[k]] * p
        curve += importance[rows[k]] * p * (1 - p)
    return expected, curve


@kernel("void(f8[:, ::1], f8[::1], f8[::1], i8[::1], u4[::1], f8[:, ::1])")
def _newton_steps(
    odds: Array, total: Array, importance: Array, classes: Array, rows: Array, states: Array
) -> None:
    """A state is a term's weight, Σy, ridge and least weight, and its share of the flat lists."""
    own = np.empty(len(total))
    for state in states:
        weight, observed, ridge, least = state[0], state[1], state[2], state[3]
        named, fired = classes[: int(state[4])], rows[: int(state[5])]
        classes, rows = classes[len(named) :], rows[len(fired) :]
        own[: len(fired)] = 0
        for class_index in named:
            theirs = odds[class_index]
            for k in range(len(fired)):
                own[k] += theirs[fired[k]]
        slope, curve = observed - ridge * weight, ridge
        for k in range(len(fired)):
            p = min(1.0, own[k] / total[fired[k]])
            slope -= importance[fired[k]] * p
            curve += importance[fired[k]] * p * (1 - p)
        state[0] = max(least, weight + max(-2.0, min(2.0, slope / curve)))
        factor = np.exp(state[0] - weight)
        for class_index in named:
            theirs = odds[class_index]
            for k in range(len(fired)):
                theirs[fired[k]] *= factor
        for k in range(len(fired)):
            total[fired[k]] = max(total[fired[k]] - own[k], 0.0) + own[k] * factor


@kernel("void(f8[:, ::1], f8[::1], i8[::1], u4[::1], f8)")
def _scale(odds: Array, total: Array, classes: Array, rows: Array, change: float) -> None:
    factor = np.exp(change)
    for class_index in classes:
        own = odds[class_index]
        for k in range(len(rows)):
            row = rows[k]
            scaled = own[row] * factor
            total[row] = max(total[row] + (scaled - own[row]), scaled)
            own[row] = scaled


@kernel("i8[::1](f8[:, ::1], f8[::1], f4[:, ::1], f8[::1], i8[::1], u4[::1], f8, f8)")
def _best_classes(
    odds: Array,
    total: Array,
    targets: Array,
    importance: Array,
    allowed: Array,
    rows: Array,
    ridge: float,
    price: float,
) -> Array:
    """Classes join in the order of the weights that each would take alone."""
    slopes, alone = np.zeros(len(allowed)), np.zeros(len(allowed))
    for at, class_index in enumerate(allowed):
        curve = 0.0
        for row in rows:
            p = min(1.0, odds[class_index, row] / total[row])
            slopes[at] += importance[row] * (targets[class_index, row] - p)
            curve += importance[row] * p * (1 - p)
        alone[at] = slopes[at] / (curve + ridge)
    order, joint = np.argsort(-alone), np.zeros(len(rows))
    slope, top, count = 0.0, -np.inf, 1
    for place, at in enumerate(order):
        if place and slopes[at] <= 0:
            break
        slope, curve = slope + slopes[at], 0.0
        for k, row in enumerate(rows):
            joint[k] = min(1.0, joint[k] + odds[allowed[at], row] / total[row])
            curve += importance[row] * joint[k] * (1 - joint[k])
        gain = slope**2 / (2 * (curve + ridge)) - price * place
        if gain > top:
            top, count = gain, place + 1
    return np.sort(allowed[order[:count]])
