"""From scores to classes, for every learner: the measure, ties, rejection and smoothing."""

from dataclasses import dataclass

import numpy as np

from rulesys.examples.arrays import Array, require, softmax
from rulesys.kernels import kernel
from rulesys.learners.protocol import IMPOSSIBLE

REJECTED = -1
_SCALES = (4.0, 2.0, 1.0, 0.5, 0.25, 0.125)


@dataclass(frozen=True, eq=False)
class Aim:
    """The measure that decisions aim at, and each class's share of the training examples."""

    balanced: bool
    shares: Array

    def __post_init__(self) -> None:
        require(self.shares.ndim == 1 and (self.shares >= 0).all() and self.shares.any(), "shares")

    def merits(self, scores: Array, priors: int) -> Array:
        """What a decision maximises. The scores hold the log shares `priors` times over.

        Balanced accuracy is highest for the class whose probability most exceeds its share.
        """
        seen = self.shares > 0
        rarity = -priors * np.log(np.where(seen, self.shares, 1)) * self.balanced
        return scores + np.where(seen, rarity, -np.inf)

    @property
    def class_weights(self) -> Array:
        """What a right answer in each class adds to the measure."""
        return 1 / np.maximum(self.shares, 1e-12) if self.balanced else np.ones(len(self.shares))


def decide(scores: Array, shares: Array | None = None) -> Array:
    """The class that scores highest. A tie goes to the commonest; without `shares`, it rejects."""
    best = scores.argmax(axis=1)
    highest = scores == scores[np.arange(len(scores)), best][:, None]
    if shares is not None:
        return np.where(highest, shares, -1).argmax(axis=1)
    return np.where(highest.sum(axis=1) == 1, best, REJECTED)


def confident(chosen: Array, scores: Array, reject: float | None) -> Array:
    """The chosen classes, rejected where their probability is below `reject`."""
    if not reject:
        return chosen
    return np.where(softmax(scores)[np.arange(len(scores)), chosen] >= reject, chosen, REJECTED)


@dataclass(frozen=True, eq=False)
class Smoother:
    """The best path through `scale` times the frames' scores, paying for each transition."""

    log_transitions: Array
    scale: float

    def __post_init__(self) -> None:
        require(
            self.log_transitions.ndim == 2 and len(set(self.log_transitions.shape)) == 1,
            "transitions",
        )

    def path(self, scores: Array, recording: Array) -> Array:
        require(scores.shape[1] == len(self.log_transitions), "transitions do not fit the classes")
        fresh = np.diff(recording, prepend=-1) != 0
        return _viterbi(
            np.ascontiguousarray(scores, np.float64),
            self.scale,
            np.ascontiguousarray(self.log_transitions),
            fresh,
        )


def score_unit(scores: Array) -> float:
    """For scores that are no log probabilities: the factor that makes a usual lead 3 nats."""
    ranked = np.sort(np.maximum(scores, IMPOSSIBLE), axis=1)
    return 3 / max(float(np.median(ranked[:, -1] - ranked[:, -2])), 1e-9)


def fit_smoother(
    scores: Array, classes: Array, recording: Array, probabilistic: bool, class_weights: Array
) -> Smoother:
    """Count transitions between training frames, and take the scale that labels them best."""
    size = scores.shape[1]
    follows = recording[1:] == recording[:-1]
    pairs = np.bincount((classes[:-1] * size + classes[1:])[follows], minlength=size * size)
    counts = pairs.reshape(size, size) + 0.5
    # Each class's cost of staying is removed: the scores already hold how common it is.
    leaving = np.log(counts / counts.sum(axis=1, keepdims=True))
    transitions = leaving - (leaving.diagonal()[:, None] + leaving.diagonal()) / 2
    unit = 1.0 if probabilistic else score_unit(scores)
    # A model that recalls its training frames would ask for no smoothing at all.
    recalled = (scores.argmax(axis=1) == classes).mean() > 0.99
    tried = [
        Smoother(transitions, unit * scale) for scale in ((1.0,) if recalled else _SCALES[::-1])
    ]
    return max(
        tried, key=lambda each: class_weights[classes] @ (each.path(scores, recording) == classes)
    )


@kernel("i8[::1](f8[:, ::1], f8, f8[:, ::1], b1[::1])")
def _viterbi(scores: Array, scale: float, transitions: Array, fresh: Array) -> Array:
    frames, size = scores.shape
    came_from = np.zeros((frames, size), np.int16)
    best, following = np.zeros(size), np.zeros(size)
    for t in range(frames):
        for to in range(size):
            top = -np.inf
            for origin in range(size):
                value = best[origin] + (0.0 if fresh[t] else transitions[origin, to])
                if value > top:
                    top, came_from[t, to] = value, origin
            following[to] = top + scale * scores[t, to]
        top = -np.inf
        for to in range(size):
            top = max(top, following[to])
        for to in range(size):
            best[to] = following[to] - top
    path, state = np.empty(frames, np.int64), 0
    for to in range(size):
        state = to if best[to] > best[state] else state
    for t in range(frames - 1, -1, -1):
        path[t] = state
        state = came_from[t, state]
    return path
