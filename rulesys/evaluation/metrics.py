"""Counts, and the shares that derive from them. A rejection is class -1."""

import numpy as np

from rulesys.examples.arrays import Array
from rulesys.examples.splits import Fold


def counts_by(groups: Array, classes: Array, shape: tuple[int, int]) -> Array:
    """How many rows each group has of each class."""
    return np.bincount(
        groups.astype(np.int64) * shape[1] + classes, minlength=shape[0] * shape[1]
    ).reshape(shape)


def confusion(truth: Array, chosen: Array, class_count: int) -> Array:
    """True classes down, chosen ones across; the last column is rejection."""
    return counts_by(truth, chosen % (class_count + 1), (class_count, class_count + 1))


def accuracy(correct: Array, totals: Array, balanced: bool = False) -> Array:
    """From counts by class on the last axis. Balanced, it is the mean over classes that occur."""
    if not balanced:
        return correct.sum(axis=-1) / totals.sum(axis=-1)
    return (correct / np.maximum(totals, 1)).sum(axis=-1) / (totals > 0).sum(axis=-1)


def with_guesses(matrix: Array, balanced: bool) -> float:
    """The score from a confusion matrix, if each rejection were a guess at random."""
    totals = matrix.sum(axis=1)
    guessed = matrix[:, -1] / np.count_nonzero(totals)
    return float(accuracy(matrix.diagonal() + guessed, totals, balanced))


def is_skewed(totals: Array) -> bool:
    """Whether the commonest class is over three times the rarest, so that accuracy flatters."""
    return bool(totals.max() > 3 * totals[totals > 0].min())


def worst_confusions(matrix: Array, most: int) -> list[tuple[int, int, int]]:
    """(true class, chosen class, count), commonest first."""
    errors = matrix[:, :-1] * (1 - np.eye(len(matrix), dtype=int))
    order = np.argsort(-errors, axis=None, kind="stable")[:most]
    return [
        (int(at // len(errors)), int(at % len(errors)), int(errors.flat[at]))
        for at in order
        if errors.flat[at]
    ]


def guessed_from(values: Array, classes: Array, fold: Fold, balanced: bool) -> Array:
    """A baseline: for each test row, the best guess from the training rows of the same value."""
    counts = counts_by(
        values[fold.train], classes[fold.train], (values.max() + 1, classes.max() + 1)
    )
    totals = counts.sum(axis=0)
    merits = (counts + totals / (len(fold.train) + 1)) / (np.maximum(totals, 1) if balanced else 1)
    return merits.argmax(axis=1)[values[fold.test]]
