"""What a frame's own numbers say of its state, in two ways that err differently."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rulesys.examples.arrays import Array, require, softmax
from rulesys.learners.hidden.chain import STATES
from rulesys.learners.hidden.labels import NO_CLASS, HiddenLabels

# In deviations. Values beyond it count as at it, so that one strange cue cannot decide alone.
_FURTHEST = 6.0
# The quantiles at which a descriptor's curve may bend.
_BENDS = (1 / 3, 2 / 3)
# The frames' worth that a state's mean borrows from its class, and a label's covariance from all
# labels. More steadies rare labels, and blurs what is peculiar to each.
_BORROWED_MEAN = 3.0
_BORROWED_COVARIANCE = 1000.0
# The share of each variance that is added to it, since descriptors may repeat each other.
_RIDGE = 0.01
# The curves start from this share of the linear discriminant, which alone is far too sure.
_START = 0.15
# The share of the way from there to Adam's result that they go. Stopping short suits new speakers.
_KEPT = 0.6
# Adam's passes, batch and first rate, and the ridge under which its inputs are whitened. More
# passes or a higher rate fit the training speakers better, and others worse.
_PASSES, _BATCH, _RATE, _WHITENING_RIDGE = 3, 256, 0.003, 0.05
# Decimals that are stored. More only lengthen the file.
_DECIMALS = 3


@dataclass(frozen=True, eq=False)
class Emissions:
    """Everything is in standard scores, by `centres` and `deviations`.

    A state is normal about its one of `means`. A label's states share a covariance, whose inverse
    Cholesky factor has its lower triangle in `whiteners`. Apart from that, a state scores the sum
    of a curve for each descriptor, straight but for its `bends`: `slopes` [terms, states].
    """

    centres: Array
    deviations: Array
    means: Array
    whiteners: Array
    bends: Array
    slopes: Array

    def __post_init__(self) -> None:
        size, states = self.centres.size, len(self.means)
        shapes = (self.deviations.shape, self.means.shape, self.bends.shape[1:])
        require(shapes == ((size,), (states, size), (size,)), "the states' means")
        triangles = (states / len(STATES), size * (size + 1) / 2)
        require(self.whiteners.shape == triangles, "the labels' covariances")
        require(self.slopes.shape == ((len(self.bends) + 1) * size + 1, states), "the curves")
        finite = all(np.isfinite(each).all() for each in vars(self).values())
        require(finite and (self.deviations > 0).all(), "a state's number is missing")
        require((self._factors.diagonal(axis1=1, axis2=2) > 0).all(), "the labels' covariances")

    @cached_property
    def _factors(self) -> Array:
        size = len(self.centres)
        factors = np.zeros((len(self.whiteners), size, size), np.float32)
        factors[:, np.tri(size, dtype=bool)] = self.whiteners
        return factors

    def log_likelihoods(self, values: Array) -> tuple[Array, Array]:
        """By the Gaussians and by the curves: [frames, states], up to a constant for each frame.

        Both fade for a frame that lies further from its likeliest state than frames do on average,
        as those of another microphone or room do. The learner and the chain then decide.
        """
        scores = _standardised(values, self.centres, self.deviations)
        distances = np.empty((len(self.means), len(scores)), np.float32)
        for label, factor in enumerate(self._factors):
            own = slice(label, None, len(self._factors))
            white, means = scores @ factor.T, self.means[own] @ factor.T
            distances[own] = _squares(white) - 2 * means @ white.T + _squares(means)[:, None]
        heights = np.log(self._factors.diagonal(axis1=1, axis2=2)).sum(axis=1)
        densities = np.tile(heights, len(STATES)) - np.ascontiguousarray(distances.T) / 2
        nearest, usual = (
            distances[densities.argmax(axis=1), np.arange(len(scores))],
            scores.shape[1],
        )
        trust = (usual / np.maximum(nearest, max(1, usual)))[:, None] ** 2
        return trust * densities, trust * (_terms(scores, self.bends) @ self.slopes)


def fit_emissions(values: Array, states: Array, hidden: HiddenLabels, seed: int) -> Emissions:
    """From frames' values, [frames, descriptors], and the number of each frame's state."""
    known = np.maximum(np.isfinite(values).sum(axis=0), 1)
    values = np.where(np.isfinite(values), values, np.nan)
    centres = np.nansum(values, axis=0, dtype=float) / known
    deviations = np.sqrt(np.nansum((values - centres) ** 2, axis=0) / known)
    deviations[deviations == 0] = 1
    scores = _standardised(values, centres, deviations)
    bends = np.quantile(scores[:: 1 + len(scores) // 10_000], _BENDS, axis=0).astype(np.float32)
    terms, size = _terms(scores, bends), values.shape[1]
    groups = np.tile(hidden.classes - NO_CLASS, len(STATES))
    means = _means(terms[:, :-1], states, groups)
    residuals = terms[:, :-1] - means[states]
    pooled = (residuals.T @ residuals).astype(float) / len(residuals)
    pooled += np.diag(_RIDGE * pooled.diagonal() + 1e-4)
    whiteners = [
        _whitener(residuals[states % len(hidden) == label, :size], pooled[:size, :size])
        for label in range(len(hidden))
    ]
    slopes = _slopes(terms, states, means, pooled, seed)
    kept = (means[:, :size], np.array(whiteners), slopes)
    means, triangles, slopes = (each.round(_DECIMALS).astype(np.float32) for each in kept)
    return Emissions(centres, deviations, means, triangles, bends, slopes)


def _standardised(values: Array, centres: Array, deviations: Array) -> Array:
    """A missing value stands at the centre."""
    scores = np.clip((values - centres) / deviations, -_FURTHEST, _FURTHEST)
    return np.where(np.isnan(scores), 0, scores).astype(np.float32)


def _terms(scores: Array, bends: Array) -> Array:
    """Each score, how far it lies past each bend, and 1."""
    past = (np.maximum(scores - bend, 0) for bend in bends)
    return np.hstack([scores, *past, np.ones((len(scores), 1))], dtype=np.float32)


def _squares(rows: Array) -> Array:
    return np.einsum("ij,ij->i", rows, rows)


def _means(terms: Array, states: Array, groups: Array) -> Array:
    """Each state's mean, drawn toward that of its group of states."""
    sums = np.array([terms[states == state].sum(axis=0) for state in range(len(groups))], float)
    counts, alike = np.bincount(states, minlength=len(groups))[:, None], groups[:, None] == groups
    usual = (alike @ sums + terms.mean(axis=0)) / (alike @ counts + 1)
    return ((sums + _BORROWED_MEAN * usual) / (counts + _BORROWED_MEAN)).astype(np.float32)


def _whitener(residuals: Array, pooled: Array) -> Array:
    scatter = residuals.T @ residuals + _BORROWED_COVARIANCE * pooled
    factor = np.linalg.cholesky(scatter / (len(residuals) + _BORROWED_COVARIANCE))
    return np.linalg.inv(factor)[np.tri(len(pooled), dtype=bool)]


def _slopes(terms: Array, states: Array, means: Array, pooled: Array, seed: int) -> Array:
    """The linear discriminant of the states, moved toward their greatest conditional likelihood.

    The states' log shares are left out of the result, as the chain holds them.
    """
    centre, spread = terms[:, :-1].mean(axis=0), np.sqrt(pooled.diagonal())
    directions = np.linalg.solve(pooled, (means - centre).T)
    start = _START * np.vstack([directions, -((means + centre).T * directions).sum(axis=0) / 2])
    sizes, axes = np.linalg.eigh(pooled / spread / spread[:, None])
    whitening = np.eye(terms.shape[1], dtype=np.float32)
    whitening[:-1, :-1] = (axes / np.sqrt(sizes + _WHITENING_RIDGE)) @ axes.T / spread[:, None]
    whitening[-1, :-1] = -centre @ whitening[:-1, :-1]
    log_shares = np.log(np.bincount(states, minlength=len(means)) + 0.5)
    weights = np.linalg.solve(whitening, start).astype(np.float32)
    weights[-1] += log_shares
    moved = _descended(weights, terms @ whitening, states, seed) - weights
    slopes = whitening @ (weights + _KEPT * moved)
    slopes[-1] -= log_shares
    return slopes


def _descended(weights: Array, inputs: Array, states: Array, seed: int) -> Array:
    """Kingma and Ba's Adam on the softmax's log loss, at a rate that falls to 0."""
    rng, count = np.random.default_rng(seed), max(1, len(inputs) // _BATCH)
    orders = (rng.permutation(len(inputs)) for _ in range(_PASSES))
    mean, square = np.zeros_like(weights), np.zeros_like(weights)
    for step, rows in enumerate((b for o in orders for b in np.array_split(o, count)), 1):
        batch = inputs[rows]
        scores = batch @ weights
        # Chances too small for a float32 would slow every product that they enter.
        errors = softmax(np.maximum(scores, scores.max(axis=1, keepdims=True) - 30))
        errors[np.arange(len(rows)), states[rows]] -= 1
        slope = batch.T @ errors
        mean += 0.1 * (slope - mean)
        square += 0.01 * (slope * slope - square)
        rate = _RATE * (1 - step / (_PASSES * count)) * (1 - 0.99**step) ** 0.5 / (1 - 0.9**step)
        weights = weights - rate * mean / (np.sqrt(square) + 1e-3)
    return weights
