"""Each class's mean and covariance, from few examples and with values missing."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rulesys.examples.arrays import Array
from rulesys.examples.table import Examples

# A class's covariance leans on the pooled one as if that were this many examples a descriptor.
POOLING = 4.0


def numbers_of(examples: Examples, names: Sequence[str]) -> Array:
    return np.array([examples.values(name) for name in names]).T.astype(float, order="C")


@dataclass(frozen=True, eq=False)
class Moments:
    """For each class: its weight, its mean, and its sums of products about that mean."""

    counts: Array
    means: Array
    scatters: Array
    floor: Array

    @staticmethod
    def of(values: Array, classes: Array, class_count: int, weights: Array) -> "Moments":
        known = ~np.isnan(values)
        overall = np.nansum(values, axis=0) / np.maximum(known.sum(axis=0), 1)
        centred = np.where(known, values - overall, 0)
        # Scaling for the share that is missing keeps the matrix positive definite.
        scale, parts = 1 / np.sqrt(np.maximum(known.mean(axis=0), 1e-3)), []
        for rows in (np.flatnonzero(classes == k) for k in range(class_count)):
            own, present, weight = centred[rows], known[rows], weights[rows]
            mean = weight @ own / np.maximum(weight @ present, 1e-12)
            scaled = (own - mean) * present * scale * np.sqrt(weight)[:, None]
            parts.append((weight.sum(), mean, scaled.T @ scaled))
        counts, means, scatters = map(np.array, zip(*parts, strict=True))
        floor = 1e-4 * centred.var(axis=0) + 1e-12
        return Moments(counts, means + overall, scatters, floor)

    def pooled(self, shrinkage: float | None = None) -> Array:
        """The covariance within classes, a share `shrinkage` of the way to its diagonal."""
        size, total = len(self.floor), self.counts.sum()
        pooled = self.scatters.sum(axis=0) / max(1, total - len(self.counts))
        shrinkage = size / (size + total) if shrinkage is None else shrinkage
        return (1 - shrinkage) * pooled + np.diag(shrinkage * pooled.diagonal() + self.floor)

    def covariances(self, pooling: float = POOLING, shrinkage: float | None = None) -> Array:
        """Each class's, drawn toward the pooled one; all the way if `pooling` is infinite."""
        pooled, borrowed = self.pooled(shrinkage), pooling * len(self.floor)
        if pooling == np.inf:
            return np.tile(pooled, (len(self.counts), 1, 1))
        return (self.scatters + borrowed * pooled) / (self.counts[:, None, None] + borrowed)
