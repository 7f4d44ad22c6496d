"""A linear discriminant that grows one column at a time: quick enough to judge many candidates."""

from dataclasses import dataclass

import numpy as np

from rulesys.examples.arrays import Array
from rulesys.examples.table import Examples, TrainingSet

# Added to the variances of standardised columns. More prefers cues that stand alone to those that
# correct each other, which suits rules and few examples.
RIDGE = 0.3
# This share of values at each end is drawn in, so that a few mismeasured ones decide nothing.
TAILS = 0.01
# A column this near to the best, in what it gains, is as good. The earlier is then taken.
AS_GOOD = 0.997
_MOST_SYMBOLS = 40
_MOST_PAIRS = 600


@dataclass(frozen=True, eq=False)
class Standardised:
    """Descriptors as columns of mean 0 and variance 1, with missing values at the mean.

    A symbolic descriptor has a column for each of its common `symbols`; a number has NaN there.
    """

    owners: tuple[str, ...]
    symbols: Array
    bounds: Array
    mean: Array
    deviation: Array

    @staticmethod
    def fitted(examples: Examples) -> tuple["Standardised", Array]:
        """Also the examples' own columns."""
        columns = [
            (name, symbol)
            for name, column in examples.columns.items()
            for symbol in ([np.nan] if column.symbols is None else _common(examples, name))
        ]
        owners, symbols = tuple(name for name, _ in columns), np.array([s for _, s in columns])
        values = _columns(examples, owners, symbols)
        ordered, known = np.sort(values), np.count_nonzero(values == values, axis=1)
        tail, each = (known * TAILS * np.isnan(symbols)).astype(int), np.arange(len(values))
        bounds = np.array([ordered[each, tail], ordered[each, known - 1 - tail]])[..., None]
        values = np.clip(values, *bounds)
        mean = (np.nansum(values, axis=1) / np.maximum(known, 1)).astype(np.float32)[:, None]
        values = np.where(values == values, values - mean, 0)
        deviation = np.sqrt(np.einsum("cr,cr->c", values, values) / len(examples))[:, None]
        deviation[deviation <= 1e-6 * np.abs(mean)] = np.inf
        return Standardised(owners, symbols, bounds, mean, deviation), (values / deviation).T

    def values(self, examples: Examples) -> Array:
        clipped = np.clip(_columns(examples, self.owners, self.symbols), *self.bounds)
        return np.nan_to_num((clipped - self.mean) / self.deviation).T


def _common(examples: Examples, name: str) -> list[float]:
    codes, counts = np.unique(examples.column(name).codes(), return_counts=True)
    return codes[np.argsort(-counts, kind="stable")[:_MOST_SYMBOLS]].tolist()


def _columns(examples: Examples, owners: tuple[str, ...], symbols: Array) -> Array:
    rows = [
        examples.values(name) if np.isnan(symbol) else examples.column(name).codes() == symbol
        for name, symbol in zip(owners, symbols, strict=True)
    ]
    return np.array(rows, np.float32)


def _means_and_residuals(values: Array, classes: Array, counts: Array) -> tuple[Array, Array]:
    """Residuals are scaled so that their products sum to the covariance within classes."""
    members = (classes == np.arange(len(counts))[:, None]).astype(np.float32)
    means = members @ values / np.maximum(counts, 1).astype(np.float32)[:, None]
    return means, (values.T - means.T @ members).T / np.float32(np.sqrt(len(values)))


def forward_order(values: Array, classes: Array, most: int) -> list[int]:
    """Columns in the order that best parts the classes that are still confused.

    Each step lowers the sum over pairs of classes of exp(-d²/8), Bhattacharyya's bound on their
    errors, where d is their Mahalanobis distance. It adds one column to a Cholesky factor.
    """
    _, classes, counts = np.unique(classes, return_inverse=True, return_counts=True)
    means, residuals = _means_and_residuals(values, classes, counts)
    first, second = _pairs(means)
    gaps, squares = means[first] - means[second], np.zeros(len(first), np.float32)
    left = np.einsum("rc,rc->c", residuals, residuals) + np.float32(RIDGE)
    factor = np.zeros((min(most, values.shape[1]), values.shape[1]), np.float32)
    order: list[int] = []
    for step in range(len(factor) if len(first) else 1):
        confusion = np.exp((squares.min(initial=np.inf) - squares) / 8)
        added = gaps**2 / left
        gains = -np.log1p(confusion @ np.expm1(added / -8) / (confusion.sum() + 1e-6))
        gains[order] = -1
        order.append(best := int(np.argmax(gains >= AS_GOOD * gains.max())))
        squares += added[:, best]
        products = residuals[:, best] @ residuals - factor[:step, best] @ factor[:step]
        factor[step] = products / np.sqrt(left[best])
        gaps -= np.outer(gaps[:, best] / np.sqrt(left[best]), factor[step])
        left = np.maximum(left - factor[step] ** 2, np.float32(RIDGE))
    return order


def _pairs(means: Array) -> tuple[Array, Array]:
    """Every pair of classes or, of many, each class with its nearest."""
    count = len(means)
    if count * (count - 1) // 2 <= _MOST_PAIRS:
        first, second = np.triu_indices(count, 1)
        return first, second
    products = means @ means.T
    nearest = np.argsort(products.diagonal() - 2 * products, axis=1, kind="stable")
    others = nearest[:, 1 : 1 + max(2, _MOST_PAIRS // count)]
    return np.repeat(np.arange(count), others.shape[1]), others.ravel()


def nested_scores(training: Array, classes: Array, class_count: int, tested: Array) -> Array:
    """[columns, rows, classes]: log likelihoods from the first column, the first two, and so on."""
    counts = np.bincount(classes, minlength=class_count)
    means, residuals = _means_and_residuals(training, classes, counts)
    covariance = residuals.T @ residuals + RIDGE * np.eye(training.shape[1])
    whiten = np.linalg.inv(np.linalg.cholesky(covariance)).astype(np.float32)
    centres, rows = (whiten @ means.T)[:, None], (whiten @ tested.T)[..., None]
    return np.cumsum(rows * centres - centres**2 / 2, axis=0) - np.float32(1e4) * (counts == 0)


def nested_choices(training: TrainingSet, tested: Examples, sizes: list[int]) -> Array:
    """[sizes, rows]: the class that so many of the descriptors, from the first, would choose."""
    scale, values = Standardised.fitted(training)
    ends = np.flatnonzero(np.append(np.not_equal(scale.owners[1:], scale.owners[:-1]), True))
    at = ends[np.minimum(sizes, len(ends)) - 1]
    prior = np.log(np.maximum(training.class_counts(), 1)) * (not training.balanced)
    step = max(1, 4_000_000 // (values.shape[1] * len(prior)))
    parts = (scale.values(tested.take(slice(n, n + step))) for n in range(0, len(tested), step))
    scores = (nested_scores(values, training.classes, len(prior), part)[at] for part in parts)
    return np.hstack([(part + prior).argmax(axis=2) for part in scores]).astype(np.int16)
