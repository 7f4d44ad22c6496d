"""Counts, and maximum-likelihood tables of log P(x | parent, class), as [parent, x, class]."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rulesys.errors import RulesysError
from rulesys.examples.arrays import Array
from rulesys.examples.coding import Coding, encode
from rulesys.examples.table import TrainingSet
from rulesys.kernels import kernel

NO_PARENT = -1
MAX_CELLS = 20_000_000
# How many examples' worth of belief a table puts in its form without the parent (Friedman et al.).
BACK_OFF = 5.0


@dataclass(frozen=True, eq=False)
class Counts:
    """Coded training examples. With `epsilon`, zero probabilities become it, as in the paper."""

    codes: Array
    sizes: Array
    classes: Array
    class_count: int
    epsilon: float | None = None
    weights: Array | None = None

    @staticmethod
    def of(
        codings: Sequence[Coding], examples: TrainingSet, epsilon: float | None = None
    ) -> "Counts":
        sizes, class_count = np.array([c.size for c in codings]), len(examples.class_names)
        codes = encode(codings, examples)
        return Counts(codes, sizes, examples.classes, class_count, epsilon, examples.weights)

    def joint(self, node: int, parent: int = NO_PARENT) -> Array:
        """How often each (parent, x, class) occurs, among the rows where both are known."""
        size, given = int(self.sizes[node]), 1 if parent == NO_PARENT else int(self.sizes[parent])
        if size * given * self.class_count > MAX_CELLS:
            message = f"a probability table would have more than the limit of {MAX_CELLS:,} cells"
            raise RulesysError(
                message, remedy="Use `structure: naive`, fewer classes, or `by quantiles(8)`."
            )
        second = self.codes[node]
        first = np.zeros_like(second) if parent == NO_PARENT else self.codes[parent]
        if self.weights is None:
            return _tally(first, second, self.classes, given, size, self.class_count)[:-1, :-1]
        counts = np.zeros((given + 1, size + 1, self.class_count))
        cells = np.minimum(first, given), np.minimum(second, size), self.classes
        np.add.at(counts, cells, self.weights)
        return counts[:-1, :-1]

    def log_prior(self) -> Array:
        totals = np.bincount(self.classes, self.weights, self.class_count)
        return np.log(np.maximum(totals / totals.sum(), 1e-30))

    def table(self, node: int, parent: int = NO_PARENT, alone: Array | None = None) -> Array:
        """`alone` is the node's table without a parent, if the caller has it."""
        counts = self.joint(node, parent).astype(np.float64)
        totals = counts.sum(axis=1, keepdims=True)
        if self.epsilon is not None:
            shares = np.where(counts > 0, counts / np.maximum(totals, 1), self.epsilon)
        elif parent == NO_PARENT:
            overall = counts.sum(axis=2, keepdims=True) + 1
            shares = counts + overall / overall.sum()
        else:
            shares = counts + BACK_OFF * np.exp(self.table(node) if alone is None else alone)
        return np.log(shares / shares.sum(axis=1, keepdims=True))


@kernel("i4[:, :, ::1](u2[::1], u2[::1], i4[::1], i8, i8, i8)")
def _tally(
    first: Array, second: Array, classes: Array, rows: int, columns: int, class_count: int
) -> Array:
    """The last row and column collect the missing values."""
    counts = np.zeros((rows + 1) * (columns + 1) * class_count, np.int32)
    cells = np.empty(1024, np.uint32)
    for start in range(0, len(classes), 1024):
        a, b, c = (
            first[start : start + 1024],
            second[start : start + 1024],
            classes[start : start + 1024],
        )
        for n in range(len(c)):
            cells[n] = (
                min(a[n], np.uint16(rows)) * np.int32(columns + 1) + min(b[n], np.uint16(columns))
            ) * np.int32(class_count) + c[n]
        for n in range(len(c)):
            counts[cells[n]] += 1
    return counts.reshape((rows + 1, columns + 1, class_count))
