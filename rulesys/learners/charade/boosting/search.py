"""Beam search of the lattice for the conjunction with the best gain, (Σg)² / 2(Σh + λ)."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from rulesys.examples.arrays import Array
from rulesys.examples.coding import MISSING, Coding
from rulesys.kernels import kernel
from rulesys.learners.charade.boosting.weights import Fit, Term

Literal = tuple[int, int, bool]
"""A descriptor's position, a code, and whether the condition is negated."""
Premise = tuple[Literal, ...]
SAMPLE = 3000


@dataclass(frozen=True, eq=False)
class Gradients:
    """Some rows, with g and h scaled so that their sums stand for those of all rows."""

    rows: Array
    slopes: Array


class Search:
    """`price` is the gain that each condition has to earn."""

    def __init__(
        self,
        codings: Sequence[Coding],
        codes: Array,
        negatable: Array,
        max_length: int,
        beam: int,
        price: float,
    ) -> None:
        self.by_descriptor, self.by_row = codes, np.ascontiguousarray(codes.T)
        self.ordered = [coding.symbols is None for coding in codings]
        self.shapes = np.column_stack([[c.size for c in codings], self.ordered, negatable]).astype(
            np.int64
        )
        self.max_length, self.beam, self.price = max_length, beam, price

    def rows(self, premise: Premise) -> Array:
        holds = np.ones(self.by_row.shape[0], bool)
        for literal in premise:
            low, high, skipped = self._interval(literal)
            codes = self.by_descriptor[literal[0]]
            holds &= (
                (codes - np.uint16(low) <= high - low)
                if skipped < 0
                else (codes <= high) & (codes != skipped)
            )
        return np.flatnonzero(holds).astype(np.uint32)

    def _interval(self, literal: Literal) -> tuple[int, int, int]:
        """The lowest and highest code that meet a condition, and one between them that does not."""
        at, code, negated = literal
        if self.ordered[at]:
            return (0, code, -1) if negated else (code + 1, MISSING - 1, -1)
        return (0, MISSING - 1, code) if negated else (code, code, -1)

    def length(self, premise: Premise) -> int:
        return len({literal[0] if self.ordered[literal[0]] else literal for literal in premise})

    def cost(self, premise: Premise) -> float:
        return self.price * len(premise)

    def gradients(self, fit: Fit, class_index: int, rng: np.random.Generator) -> Gradients:
        """Rows that the model already gets right matter little, and are drawn less often."""
        return Gradients(
            *_draw(
                fit.odds[class_index],
                fit.total,
                fit.classes,
                class_index,
                fit.importance,
                SAMPLE,
                rng.random(),
            )
        )

    def extensions(
        self, premise: Premise, gradients: Gradients, ridge: float, most: int
    ) -> dict[Premise, float]:
        """The premise itself and its best extensions by one condition, each with its net gain."""
        limits = np.array(
            [(literal[0], *self._interval(literal)) for literal in premise], np.int64
        ).reshape(-1, 4)
        own, best = _best_conditions(
            self.by_row, gradients.rows, gradients.slopes, limits, self.shapes, ridge
        )
        found = {premise: own - self.cost(premise)} if premise else {}
        gains = best[:, 0]
        full = self.length(premise) >= self.max_length
        choices = (
            [at for at, _, _ in premise if self.ordered[at]]
            if full
            else np.argsort(-gains)[:most].tolist()
        )
        for at in choices:
            gain, code, negated = best[at].tolist()
            if gain > own or (gain > 0 and not premise):
                longer = self._joined(premise, (at, int(code), bool(negated)))
                found[longer] = gain - self.cost(longer)
        return found

    def _joined(self, premise: Premise, new: Literal) -> Premise:
        """A tighter bound replaces the looser one, and `=` makes `!=` needless."""
        at, _, negated = new
        if self.ordered[at]:
            kept = [old for old in premise if old[0] != at or old[2] != negated]
        else:
            kept = [old for old in premise if old[0] != at or negated]
        return tuple(sorted([*kept, new]))

    def grow(self, gradients: Gradients, ridge: float) -> Premise:
        seen: dict[Premise, float] = {}
        beam: list[Premise] = [()]
        for _ in range(2 * self.max_length):
            level: dict[Premise, float] = {}
            for premise in beam:
                level |= self.extensions(premise, gradients, ridge, self.beam)
            bar = max(seen.values(), default=-np.inf) - self.price
            beam = sorted(
                (p for p in level if p not in seen and level[p] > bar), key=lambda p: -level[p]
            )[: self.beam]
            seen |= level
        return max(seen, key=lambda premise: seen[premise], default=())

    def polish(self, premise: Premise, gradients: Gradients, ridge: float) -> Premise:
        """Try each condition dropped, moved or exchanged, given the others; then one more."""
        for dropped in (*premise, None):
            if dropped is None or dropped in premise:
                rest = tuple(literal for literal in premise if literal != dropped)
                tried = self.extensions(rest, gradients, ridge, 1)
                premise = max(tried, key=lambda p: tried[p], default=premise)
        return premise

    def judged(self, premise: Premise, class_index: int, fit: Fit) -> tuple[Term, float]:
        """A premise as a term, with its net gain over all the rows."""
        term = Term(premise, class_index, self.rows(premise))
        slope, curve = fit.measure(term)
        return term, max(0.0, slope) ** 2 / (2 * (curve + fit.ridge)) - self.cost(
            premise
        ) if premise else 0.0


@kernel("Tuple((u4[::1], f4[:, ::1]))(f8[::1], f8[::1], i4[::1], i8, f8[::1], i8, f8)")
def _draw(
    odds: Array,
    total: Array,
    classes: Array,
    class_index: int,
    importance: Array,
    budget: int,
    phase: float,
) -> tuple[Array, Array]:
    """Systematic sampling with chances in proportion to |g|, which is never less than h."""
    count = len(odds)
    p, g = np.empty(count, np.float32), np.empty(count, np.float32)
    mass, weight = 0.0, 0.0
    for row in range(count):
        p[row] = min(1.0, odds[row] / total[row])
        g[row] = importance[row] * ((classes[row] == class_index) - p[row])
        mass += abs(g[row])
        weight += importance[row]
    scale = 1 / max(mass / budget, 0.02 * weight / count)
    rows, slopes, drawn = np.empty(count, np.uint32), np.empty((count, 2), np.float32), 0
    for row in range(count):
        chance = min(1.0, abs(g[row]) * scale)
        phase += chance
        if phase >= drawn + 1:
            rows[drawn] = row
            slopes[drawn, 0] = g[row] / chance
            slopes[drawn, 1] = importance[row] * p[row] * (1 - p[row]) / chance
            drawn += 1
    return rows[:drawn], slopes[:drawn]


@kernel("Tuple((f8, f8[:, ::1]))(u2[:, ::1], u4[::1], f4[:, ::1], i8[:, ::1], i8[:, ::1], f8)")
def _best_conditions(
    codes: Array, rows: Array, slopes: Array, limits: Array, shapes: Array, ridge: float
) -> tuple[float, Array]:
    """The premise's gain, and each descriptor's best further condition as (gain, code, negated)."""
    count, widest = codes.shape[1], 0
    for at in range(count):
        widest = max(widest, shapes[at, 0])
    # g and h ride in one complex number, so that a cell is updated by one addition.
    sums = np.zeros((count, widest + 1), np.complex64)
    whole, last = np.complex64(0), np.uint16(widest)
    for k in range(len(rows)):
        row, holds = rows[k], True
        for j in range(len(limits)):
            code = codes[row, limits[j, 0]]
            holds &= (limits[j, 1] <= code) & (code <= limits[j, 2]) & (code != limits[j, 3])
        if holds:
            pair = np.complex64(complex(slopes[k, 0], slopes[k, 1]))
            whole += pair
            for at in range(count):
                sums[at, min(codes[row, at], last)] += pair

    def gain(pair: Any) -> float:
        return max(0.0, pair.real) ** 2 / (2 * (max(0.0, pair.imag) + ridge))

    best = np.zeros((count, 3))
    for at in range(count):
        size, ordered, negatable = shapes[at, 0], shapes[at, 1], shapes[at, 2]
        known, below = whole - sums[at, widest], np.complex64(0)
        top, first, final, side = 0.0, 0, 0, 0
        for code in range(size - ordered):
            below += sums[at, code]
            plain = known - below if ordered else sums[at, code]
            straight, negated = gain(plain), gain(known - plain) * negatable
            if max(straight, negated) > top:
                top, first, final, side = max(straight, negated), code, code, negated > straight
            elif ordered and final == code - 1 and sums[at, code] == 0:
                final = code
        # Where several cuts part the rows alike, the middle one leaves the widest margin.
        best[at, 0], best[at, 1], best[at, 2] = top * (1 - 1e-5), (first + final) // 2, side
    return gain(whole), best
