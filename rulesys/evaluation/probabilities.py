"""How good probabilities are. They are [examples, classes], and `truth` has each one's class."""

import numpy as np

from rulesys.examples.arrays import Array


def brier(probabilities: Array, truth: Array) -> float:
    """The mean squared distance from certainty of the right class: 0 is best, and 2 worst."""
    certain = np.arange(probabilities.shape[1]) == truth[:, None]
    return float(((probabilities - certain) ** 2).sum(axis=1).mean())


def auc(scores: Array, inside: Array) -> float:
    """The chance that an example inside a class outscores one outside it. A tie counts half."""
    others = np.sort(scores[~inside])
    below = np.searchsorted(others, scores[inside]) + np.searchsorted(
        others, scores[inside], "right"
    )
    return float(np.mean(below) / (2 * len(others)))
