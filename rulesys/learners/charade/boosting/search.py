"""Beam search of the lattice for the conjunction with the best gain, (Σg)² / 2(Σh + λ)."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from rulesys.examples.arrays import Array, offsets_of
from rulesys.examples.coding import MISSING, Coding
from rulesys.learners.charade.boosting import literals
from rulesys.learners.charade.boosting.histograms import (
    best_conditions,
    drawn_gradients,
    rows_meeting,
    summed,
)
from rulesys.learners.charade.boosting.literals import Literal, Premise
from rulesys.learners.charade.boosting.weights import Fit

SAMPLE = 3000
# What each further class of a rule must gain, in units of noise. More gives shorter lists.
CLASS_PRICE = 0.3


class CodedRows:
    """The examples as the search reads them. Each descriptor's last code is for a missing value."""

    def __init__(self, codings: Sequence[Coding], codes: Array, negatable: Array) -> None:
        self.sizes = [coding.size for coding in codings]
        self.offsets = offsets_of([size + 1 for size in self.sizes])
        self.by_descriptor = np.minimum(codes, np.array(self.sizes, codes.dtype)[:, None])
        self.by_row = np.ascontiguousarray(self.by_descriptor.T)
        ordered, gaps = [c.ordered for c in codings], (codes == MISSING).any(axis=1)
        self.traits = np.column_stack([ordered, negatable, gaps]).astype(bool)
        self._meeting: dict[Literal, Array] = {}
        self._tests: dict[Premise, tuple[Array, Array]] = {}

    def meeting(self, literal: Literal) -> Array:
        if literal not in self._meeting:
            self._meeting[literal] = literals.codes_meeting(literal, self.sizes[literal[0]])
        return self._meeting[literal]

    def tests(self, premise: Premise) -> tuple[Array, Array]:
        """The descriptors that it tests, and which of their codes pass, end to end."""
        if premise not in self._tests:
            meets = np.concatenate([np.empty(0, bool), *map(self.meeting, premise)])
            self._tests[premise] = np.array([literal[0] for literal in premise], np.int64), meets
        return self._tests[premise]

    def rows(self, premise: Premise) -> Array:
        return rows_meeting(self.by_descriptor, self.offsets, *self.tests(premise))


@dataclass(frozen=True, eq=False)
class Gradients:
    """Some rows' codes, with g and h scaled so that their sums stand for those of all rows.

    By chance alone, a given premise gains `noise` / 2. `seen` keeps each premise's best conditions.
    """

    codes: Array
    pairs: Array
    unit: float
    whole: complex
    noise: float
    ridge: float
    seen: dict[Premise, tuple[float, Array, Array]] = field(default_factory=dict)


@dataclass(frozen=True)
class Caution:
    """How far a fit distrusts large weights and long rules.

    Each condition after a rule's first costs `toll` units of noise, and divides what is left of the
    gain by `discount` more: at 1, rules are compared by their gain for each condition.
    """

    ridge: float
    discount: float
    toll: float


@dataclass(frozen=True, eq=False)
class Search:
    """`price` is the gain that each condition has to earn. Each example is `copies` rows."""

    coded: CodedRows
    max_length: int
    beam: int
    price: float
    caution: Caution
    copies: int = 1

    def gradients(self, fit: Fit, classes: Array, rng: np.random.Generator) -> Gradients:
        """Rows that the model already gets right matter little, and are drawn less often."""
        rows, pairs, unit, whole, noise = drawn_gradients(
            fit.odds, fit.total, fit.targets, fit.importance, classes, SAMPLE, rng.random()
        )
        codes = self.coded.by_row.take(rows, axis=0)
        return Gradients(codes, pairs, unit, whole, noise * self.copies, fit.ridge)

    def listing_cost(self, premise: Premise) -> float:
        """What picking the symbols of its lists could gain by chance."""
        cost = 0.0
        for literal in premise:
            if len(literal[2]) > 1:
                cost += literals.listing_cost(literal, self.coded.sizes[literal[0]])
        return cost

    def merit(self, gain: float, premise: Premise, noise: float) -> float:
        """What is left of a gain once the premise has paid for its length."""
        further = len(premise) - 1
        tolls = self.caution.toll * further + self.listing_cost(premise)
        kept = (gain - noise * tolls) / (1 + self.caution.discount * further)
        return kept - self.price * len(premise)

    def extensions(self, premise: Premise, gradients: Gradients, most: int) -> dict[Premise, float]:
        """The premise itself and its best extensions by one condition, each with its merit."""
        coded, noise = self.coded, gradients.noise
        full = len(premise) >= self.max_length <= literals.length(premise)
        if premise not in gradients.seen:
            gradients.seen[premise] = self._best_conditions(premise, gradients, full)
        own, best, orders = gradients.seen[premise]
        found = {premise: self.merit(own, premise, noise)} if premise else {}
        for at in (
            [each[0] for each in premise] if full else (-best[:, 0]).argsort()[:most].tolist()
        ):
            gain, relation, first, end = best[at].tolist()
            if gain > (own if premise else 0):
                named: tuple[int, ...] = (int(first),)
                if relation > literals.BELOW:
                    named = tuple(
                        sorted(orders[coded.offsets[at] :][int(first) : int(end)].tolist())
                    )
                new = (at, int(relation), named)
                longer = literals.joined(premise, new)
                if len(named) > 1:
                    gain += noise * literals.listing_cost(new, coded.sizes[at])
                found[longer] = self.merit(gain, longer, noise)
        return found

    def _best_conditions(
        self, premise: Premise, gradients: Gradients, only_tested: bool
    ) -> tuple[float, Array, Array]:
        coded, (tested, meets) = self.coded, self.coded.tests(premise)
        drawn = gradients.pairs, gradients.unit
        sums = summed(gradients.codes, coded.offsets, *drawn, tested, meets, only_tested)
        return best_conditions(
            sums, coded.offsets, coded.traits, gradients.whole, gradients.ridge, gradients.noise
        )

    def grow(self, gradients: Gradients) -> Premise:
        seen: dict[Premise, float] = {}
        beam: list[Premise] = [()]
        for _ in range(2 * self.max_length):
            level: dict[Premise, float] = {}
            for premise in beam:
                level |= self.extensions(premise, gradients, self.beam)
            bar = max(seen.values(), default=-np.inf) - self.price
            beam = sorted(
                (p for p in level if p not in seen and level[p] > bar), key=lambda p: -level[p]
            )[: self.beam]
            seen |= level
            if not beam:
                break
        return max(seen, key=seen.__getitem__, default=())

    def polish(self, premise: Premise, gradients: Gradients) -> Premise:
        """Try each condition dropped, moved or exchanged, given the others; then one more."""
        for dropped in (*premise, None):
            if dropped is None or dropped in premise:
                rest = tuple(literal for literal in premise if literal != dropped)
                tried = self.extensions(rest, gradients, 1)
                premise = max(tried, key=tried.__getitem__, default=premise)
        return premise
