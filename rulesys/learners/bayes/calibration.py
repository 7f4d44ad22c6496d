"""Scaling a network's log likelihoods, so that its probabilities hold for unseen examples."""

import numpy as np

from rulesys.examples.arrays import Array
from rulesys.learners.holdout import log_chances

# The precision of a prior that holds each class's offset near 0, and each scale near 1. Stronger
# ones steady a fit on few examples, and correct less.
OFFSET_PRECISION = 4.0
SCALE_PRECISION = 1.0
_STEPS = 20


def calibrated(
    parts: Array, log_prior: Array, classes: Array, weights: Array
) -> tuple[Array, Array]:
    """A scale for each of `parts` [parts, rows, classes], and a log prior, of least log loss.

    The loss is convex, and Newton's steps are halved until it falls.
    """
    count, truth = len(parts), classes[:, None] == np.arange(len(log_prior))
    centre = np.concatenate([np.ones(count), log_prior])
    precision = np.repeat([SCALE_PRECISION, OFFSET_PRECISION], [count, len(log_prior)])

    def judged(point: Array) -> tuple[float, Array]:
        logs = log_chances(np.tensordot(point[:count], parts, 1) + point[count:])
        return precision @ (point - centre) ** 2 / 2 - weights @ logs[truth], np.exp(logs)

    point = np.concatenate([np.zeros(count), log_prior])
    loss, chances = judged(point)
    for _ in range(_STEPS):
        weighted = weights[:, None] * chances
        centred = parts - (parts * chances).sum(axis=2, keepdims=True)
        across = (centred * weighted).sum(axis=1)
        curve = np.block(
            [
                [np.tensordot(centred * weighted, centred, ((1, 2), (1, 2))), across],
                [across.T, np.diag(weighted.sum(axis=0)) - weighted.T @ chances],
            ]
        )
        slope = np.concatenate([centred[:, truth] @ weights, weights @ (truth - chances)])
        step = np.linalg.solve(curve + np.diag(precision), slope - precision * (point - centre))
        before = loss
        for share in 0.5 ** np.arange(8):
            tried = point + share * step
            tried[:count] = np.maximum(tried[:count], 0)
            if (found := judged(tried))[0] < loss:
                point, (loss, chances) = tried, found
                break
        if before - loss < 1e-4 * before:
            break
    return point[:count], log_chances(point[None, count:])[0]
