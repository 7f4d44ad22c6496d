"""The prior on CL's changes to the tables: neighbouring intervals of a number change together."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from rulesys.examples.arrays import Array
from rulesys.learners.bayes.inference import Tables

# The share of a change's variance that belongs to one interval alone, and how far the rest reaches
# as a share of all the intervals.
ROUGHNESS = 0.02
REACH = 0.2


@cache
def _basis(size: int, ordered: bool, shared: float) -> Array:
    """Columns whose sum, with independent standard weights, has the prior's covariance.

    `shared` is the variance of a change common to all the values.
    """
    gaps = np.subtract.outer(np.arange(size), np.arange(size)) / (REACH * size)
    own = np.exp(-(gaps**2) / 2) + ROUGHNESS * np.eye(size) if ordered else np.eye(size)
    variances, directions = np.linalg.eigh((own + shared) / (1 + shared))
    return directions * np.sqrt(variances)


class Prior:
    """Maps independent numbers, one for each entry of β, to changes of β."""

    def __init__(self, tables: Tables, ordered: Sequence[bool]) -> None:
        self.tables = tables
        self.bases = [
            (
                _basis(int(tables.sizes[parent]), ordered[parent], 1.0)
                if parent >= 0
                else np.ones((1, 1)),
                _basis(int(size), own, 0.0),
            )
            for parent, size, own in zip(tables.parents, tables.sizes, ordered, strict=True)
        ]
        self.transposed = [(across.T, within.T) for across, within in self.bases]

    def changes(self, free: Array) -> Array:
        return self._through(self.bases, free)

    def slopes(self, of_changes: Array) -> Array:
        return self._through(self.transposed, of_changes)

    def uses(self, of_cells: Array) -> Array:
        """How much of the data bears on each free number, given how often each cell is read."""
        return self._through([(a**2, b**2) for a, b in self.transposed], of_cells[:, None] * 1.0)

    def _through(self, bases: list[tuple[Array, Array]], cells: Array) -> Array:
        """The last row, the class prior's, passes as it is."""
        parts = [
            (across @ (within @ table).reshape(len(table), -1)).reshape(-1, cells.shape[1])
            for (across, within), table in zip(bases, self.tables.split(cells[:-1]), strict=True)
        ]
        return np.vstack([*parts, cells[-1:]])
