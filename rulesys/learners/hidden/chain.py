"""How states follow each other. State p of label l is number p * labels + l."""

from dataclasses import dataclass

import numpy as np

from rulesys.examples.arrays import Array, require
from rulesys.kernels import kernel
from rulesys.learners.hidden.labels import NO_CLASS, HiddenLabels

# A segment's first frame, its last, and all between. Edges of one frame place a boundary more
# exactly than thirds do.
STATES = ("first frame", "middle", "last frame")
FIRST, MIDDLE, LAST, LEAVE = range(4)
_ALLOWED = np.array([[0, 1, 1, 1], [0, 1, 1, 0], [0, 0, 0, 1]])
# The segments' worth that a label borrows from all labels for its length, and from its class for
# what follows it. More steadies rare labels, and blurs what is peculiar to each.
_BORROWED_MOVES = 2.0
_BORROWED_SUCCESSORS = 30.0


def follows(recording: Array, time: Array, step: float) -> Array:
    """Whether each frame comes straight after the one before it, `step` ms later."""
    return np.append(False, (np.abs(np.diff(time) - step) < step / 2) & (np.diff(recording) == 0))


def positions(segment: Array, joined: Array) -> Array:
    """Each frame's place in its segment. `joined` is what `follows` gives."""
    starts = ~joined | (np.diff(segment, prepend=-1) != 0)
    return np.where(starts, FIRST, np.where(np.append(starts[1:], True), LAST, MIDDLE))


@dataclass(frozen=True, eq=False)
class Chain:
    """`moves` [from, to or LEAVE, labels] lead through a label, and `successors` [labels, labels]
    to the first state of the next. After a gap, each state is as probable as its share.
    """

    moves: Array
    successors: Array
    shares: Array

    def __post_init__(self) -> None:
        size = self.shares.size // len(STATES)
        shapes = (self.moves.shape, self.successors.shape, self.shares.shape)
        require(shapes == ((3, 4, size), (size, size), (3 * size,)), "transitions")
        require((self.successors > 0).all() and (self.shares > 0).all(), "transitions")
        require(np.allclose(self.moves.sum(axis=1), 1) and (self.moves >= 0).all(), "transitions")

    def messages(
        self, likelihoods: Array, joined: Array, start: Array | None = None
    ) -> tuple[Array, Array]:
        """For each frame and state: its probability given the frames before, and the likelihood
        of the frames after, up to a factor. `start` is the former for the first frame.
        """
        require(likelihoods.shape == (len(joined), len(self.shares)), "states")
        given = (likelihoods, self.moves, self.successors, self.shares)
        own, moves, successors, shares = (np.ascontiguousarray(each, np.float64) for each in given)
        first = np.array(self.shares if start is None else start, np.float64)
        joined = np.ascontiguousarray(joined)
        before, after = _forward_backward(own, moves, successors, shares, first, joined)
        return before, after


def fit_chain(hidden: HiddenLabels, labels: Array, places: Array, joined: Array) -> Chain:
    """Count the transitions between adjacent frames, from their labels and `positions`."""
    size, later = len(hidden), np.flatnonzero(joined)
    leaves = places[later] == FIRST
    moves = np.zeros((*_ALLOWED.shape, size))
    targets = np.where(leaves, LEAVE, places[later])
    np.add.at(moves, (places[later - 1], targets, labels[later - 1]), 1)
    usual = _normalised(moves.sum(axis=2) + _ALLOWED)
    pairs = np.zeros((size, size))
    np.add.at(pairs, (labels[later[leaves] - 1], labels[later[leaves]]), 1)
    entered = pairs.sum(axis=0) + 0.5
    group = hidden.classes - NO_CLASS
    members = (group[:, None] == np.arange(group.max() + 1)).astype(float)
    by_class = _normalised(members.T @ pairs + _BORROWED_SUCCESSORS * entered / entered.sum())
    counts = np.bincount(places * size + labels, minlength=len(STATES) * size) + 0.5
    return Chain(
        _normalised(moves + _BORROWED_MOVES * usual[:, :, None]),
        _normalised(pairs + _BORROWED_SUCCESSORS * by_class[group]),
        counts / counts.sum(),
    )


def _normalised(counts: Array) -> Array:
    return counts / counts.sum(axis=1, keepdims=True)


@kernel("f8[:, :, ::1](f8[:, ::1], f8[:, :, ::1], f8[:, ::1], f8[::1], f8[::1], b1[::1])")
def _forward_backward(
    likelihoods: Array, moves: Array, successors: Array, shares: Array, start: Array, joined: Array
) -> Array:
    frames, size = len(likelihoods), len(successors)
    messages = np.zeros((2, frames, 3 * size))
    before, after = messages[0], messages[1]
    seen, leaving = np.empty(3 * size), np.empty(size)

    def observe(message: Array, likelihood: Array) -> None:
        total = 0.0
        for state in range(3 * size):
            seen[state] = message[state] * likelihood[state]
            total += seen[state]
        for state in range(3 * size):
            seen[state] /= total

    for t in range(frames):
        now = before[t]
        if t == 0 or not joined[t]:
            now[:] = start if t == 0 else shares
            continue
        observe(before[t - 1], likelihoods[t - 1])
        for label in range(size):
            left = 0.0
            for origin in range(3):
                mass = seen[origin * size + label]
                left += mass * moves[origin, 3, label]
                for to in range(3):
                    now[to * size + label] += mass * moves[origin, to, label]
            for following in range(size):
                now[following] += left * successors[label, following]
    for t in range(frames - 1, -1, -1):
        now = after[t]
        if t == frames - 1 or not joined[t + 1]:
            now[:] = 1.0
            continue
        observe(after[t + 1], likelihoods[t + 1])
        for label in range(size):
            left = 0.0
            for following in range(size):
                left += successors[label, following] * seen[following]
            leaving[label] = left
        for origin in range(3):
            for label in range(size):
                total = moves[origin, 3, label] * leaving[label]
                for to in range(3):
                    total += moves[origin, to, label] * seen[to * size + label]
                now[origin * size + label] = total
    return messages
