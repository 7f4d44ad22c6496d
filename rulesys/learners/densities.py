"""Normal densities at points of which some values are missing."""

from collections.abc import Iterator

import numpy as np

from rulesys.examples.arrays import Array


class Points:
    """Rows of numbers, [rows, descriptors]."""

    def __init__(self, values: Array) -> None:
        missing = np.isnan(values)
        self._values, self._gaps = values, list(_gaps(missing))
        self._constants = np.count_nonzero(~missing, axis=1) * np.log(2 * np.pi)

    def log_densities(self, means: Array, covariances: Array) -> Array:
        """[rows, classes]. Missing values are integrated out."""
        centre = means.mean(axis=0)
        values, means = np.nan_to_num(self._values - centre), means - centre
        if (covariances == covariances[0]).all():
            terms = self._terms(values, means, covariances[0])
        else:
            pairs = zip(means[:, None], covariances, strict=True)
            terms = np.vstack([self._terms(values, *pair) for pair in pairs])
        return (terms + self._constants).T / -2

    def _terms(self, values: Array, means: Array, covariance: Array) -> Array:
        """[means, rows]: the squared Mahalanobis distance and the log determinant."""
        precision = np.linalg.inv(covariance)
        pulls, own = values @ precision, means @ precision
        lengths = np.einsum("kd,kd->k", own, means) + np.linalg.slogdet(covariance)[1]
        terms = np.einsum("rd,rd->r", pulls, values) - 2 * own @ values.T + lengths[:, None]
        # The Schur complement of the missing block turns the joint density into the marginal.
        for rows, patterns, pattern in self._gaps:
            blocks, columns = precision[patterns[:, :, None], patterns[:, None]], patterns[pattern]
            pull = pulls[rows[:, None], columns][..., None] - own.T[columns]
            explained = (pull * (np.linalg.inv(blocks)[pattern] @ pull)).sum(axis=1)
            terms[:, rows] += np.linalg.slogdet(blocks)[1][pattern] - explained.T
        return terms


def _gaps(missing: Array) -> Iterator[tuple[Array, Array, Array]]:
    """For each number of missing values: its rows, the columns that go missing, and each row's."""
    counts = missing.sum(axis=1)
    for count in np.unique(counts[counts > 0]):
        rows = np.flatnonzero(counts == count)
        columns = np.nonzero(missing[rows])[1].reshape(-1, count).copy()
        keys = columns.view(f"V{count * columns.itemsize}").ravel()
        _, firsts, pattern = np.unique(keys, return_index=True, return_inverse=True)
        yield rows, columns[firsts], pattern
