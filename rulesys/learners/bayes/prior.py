"""The prior on CL's changes to the tables: neighbouring intervals of a number change together."""

from collections.abc import Sequence
from functools import cache
from itertools import pairwise

import numpy as np

from rulesys.examples.arrays import Array, offsets_of

# The share of a change's variance that belongs to one interval alone, and how far the rest reaches
# as a share of all the intervals.
ROUGHNESS = 0.02
REACH = 0.2
# Past this many symbols, each changes alone, which needs no dense matrix.
_LARGEST_DENSE = 255
_ALONE = np.ones((1, 1))


@cache
def _basis(size: int, ordered: bool, shared: float) -> Array:
    """Columns whose sum, with independent standard weights, has the prior's covariance.

    `shared` is the variance of a change common to all the values.
    """
    if size > _LARGEST_DENSE:
        return _ALONE
    gaps = np.subtract.outer(np.arange(size), np.arange(size)) / (REACH * size)
    own = np.exp(-(gaps**2) / 2) + ROUGHNESS * np.eye(size) if ordered else np.eye(size)
    variances, directions = np.linalg.eigh((own + shared) / (1 + shared))
    return directions * np.sqrt(variances)


class Prior:
    """Maps independent numbers, one for each entry of β, to changes of β."""

    def __init__(
        self, sizes: Sequence[int], parents: Sequence[int], ordered: Sequence[bool]
    ) -> None:
        self.bases = [
            (
                _basis(sizes[parent], ordered[parent], 1.0) if parent >= 0 else np.ones((1, 1)),
                _basis(size, own, 0.0),
            )
            for parent, size, own in zip(parents, sizes, ordered, strict=True)
        ]
        given = [sizes[parent] if parent >= 0 else 1 for parent in parents]
        self.shapes = list(zip(given, sizes, strict=True))
        self.spans = list(pairwise(offsets_of(np.multiply(given, sizes)).tolist()))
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
        changed = cells.copy()
        for (across, within), shape, (first, end) in zip(
            bases, self.shapes, self.spans, strict=True
        ):
            table = cells[first:end].reshape(*shape, -1)
            table = within @ table if len(within) > 1 else table
            table = across @ table.reshape(len(table), -1) if len(across) > 1 else table
            changed[first:end] = table.reshape(end - first, -1)
        return changed
