"""Counts, and maximum-likelihood tables of log P(x | parent, class), as [parent, x, class]."""

from dataclasses import dataclass

import numpy as np

from rulesys.errors import RulesysError
from rulesys.examples.arrays import Array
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

    def joint(self, node: int, parent: int = NO_PARENT) -> Array:
        """How often each (parent, x, class) occurs, among the rows where both are known."""
        size = int(self.sizes[node])
        if parent == NO_PARENT:
            return self.joint(node, node).diagonal().T[None]
        if size * int(self.sizes[parent]) * self.class_count > MAX_CELLS:
            message = f"a probability table would have more than the limit of {MAX_CELLS:,} cells"
            raise RulesysError(
                message, remedy="Use `structure: naive`, fewer classes, or `by quantiles(8)`."
            )
        return _tally(
            self.codes[parent],
            self.codes[node],
            self.classes,
            self.sizes[parent],
            size,
            self.class_count,
        )[:-1, :-1]

    def log_prior(self) -> Array:
        return np.log(
            np.maximum(
                np.bincount(self.classes, minlength=self.class_count) / len(self.classes), 1e-30
            )
        )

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


@kernel("i4[:, :, ::1](u1[::1], u1[::1], i4[::1], i8, i8, i8)")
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
                min(a[n], np.uint8(rows)) * np.int32(columns + 1) + min(b[n], np.uint8(columns))
            ) * np.int32(class_count) + c[n]
        for n in range(len(c)):
            counts[cells[n]] += 1
    return counts.reshape((rows + 1, columns + 1, class_count))
