"""What a frame's own numbers say of its state, in two ways that err differently."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rulesys.examples.arrays import Array, require
from rulesys.kernels import kernel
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
        from scipy.linalg.blas import strmm

        scores = _standardised(values, self.centres, self.deviations)
        by_descriptor, (pulls, lengths) = np.asfortranarray(scores), self._pulls
        squares = [_squares(strmm(1, factor.T, by_descriptor, side=1)) for factor in self._factors]
        distances = np.tile(np.transpose(squares), len(STATES)) - 2 * scores @ pulls + lengths
        heights = np.log(self._factors.diagonal(axis1=1, axis2=2)).sum(axis=1)
        densities = np.tile(heights, len(STATES)) - distances / 2
        nearest, usual = distances[np.arange(len(scores)), densities.argmax(axis=1)], len(pulls)
        trust = (usual / np.maximum(nearest, max(1, usual)))[:, None] ** 2
        return trust * densities, trust * (_terms(scores, self.bends) @ self.slopes)

    @cached_property
    def _pulls(self) -> tuple[Array, Array]:
        """Each state's mean times its precision, [descriptors, states]; and times itself too."""
        factors = np.tile(self._factors, (len(STATES), 1, 1))
        white = np.einsum("sij,sj->si", factors, self.means.astype(np.float32))
        return np.einsum("sij,si->js", factors, white), _squares(white)


def fit_emissions(values: Array, states: Array, hidden: HiddenLabels, seed: int) -> Emissions:
    """From frames' values, [frames, descriptors], and the number of each frame's state."""
    centres, deviations = np.reshape([_centre_and_deviation(own) for own in values.T], (-1, 2)).T
    scores = _standardised(values, centres, deviations)
    bends = np.quantile(scores[:: 1 + len(scores) // 10_000], _BENDS, axis=0).astype(np.float32)
    terms, size = _terms(scores, bends), values.shape[1]
    groups = np.tile(hidden.classes - NO_CLASS, len(STATES))
    means = _means(terms[:, :-1], states, groups)
    pooled = np.zeros((means.shape[1],) * 2)
    for part in _parts(len(terms)):
        residuals = terms[part, :-1] - means[states[part]]
        pooled += residuals.T @ residuals / len(terms)
    pooled += np.diag(_RIDGE * pooled.diagonal() + 1e-4)
    of_labels = (np.flatnonzero(states % len(hidden) == label) for label in range(len(hidden)))
    whiteners = [
        _whitener(scores[own] - means[states[own], :size], pooled[:size, :size])
        for own in of_labels
    ]
    slopes = _slopes(terms, states, means, pooled, seed)
    kept = (means[:, :size], np.array(whiteners), slopes)
    means, triangles, slopes = (each.round(_DECIMALS).astype(np.float32) for each in kept)
    return Emissions(centres, deviations, means, triangles, bends, slopes)


def _parts(count: int) -> list[slice]:
    """A few frames at a time, so that none of the large tables is copied whole."""
    return [slice(first, first + 2000) for first in range(0, count, 2000)]


def _centre_and_deviation(values: Array) -> tuple[float, float]:
    known = values[np.isfinite(values)].astype(float)
    return (known.mean(), known.std() or 1.0) if len(known) else (0.0, 1.0)


def _standardised(values: Array, centres: Array, deviations: Array) -> Array:
    """A missing value stands at the centre."""
    scores = np.empty(values.shape, np.float32)
    for part in _parts(len(values)):
        scores[part] = np.clip((values[part] - centres) / deviations, -_FURTHEST, _FURTHEST)
    scores[np.isnan(scores)] = 0
    return scores


def _terms(scores: Array, bends: Array) -> Array:
    """Each score, how far it lies past each bend, and 1."""
    size = scores.shape[1]
    terms = np.ones((len(scores), (len(bends) + 1) * size + 1), np.float32)
    for part in _parts(len(scores)):
        past = (np.maximum(scores[part] - bend, 0) for bend in bends)
        np.concatenate([scores[part], *past], axis=1, out=terms[part, :-1])
    return terms


def _squares(rows: Array) -> Array:
    return np.einsum("ij,ij->i", rows, rows)


def _means(terms: Array, states: Array, groups: Array) -> Array:
    """Each state's mean, drawn toward that of its group of states."""
    sums = np.array([terms[states == state].sum(axis=0) for state in range(len(groups))], float)
    counts, alike = np.bincount(states, minlength=len(groups))[:, None], groups[:, None] == groups
    usual = (alike @ sums + sums.sum(axis=0) / len(terms)) / (alike @ counts + 1)
    return ((sums + _BORROWED_MEAN * usual) / (counts + _BORROWED_MEAN)).astype(np.float32)


def _whitener(residuals: Array, pooled: Array) -> Array:
    scatter = residuals.T @ residuals + _BORROWED_COVARIANCE * pooled
    factor = np.linalg.cholesky(scatter / (len(residuals) + _BORROWED_COVARIANCE))
    return np.linalg.inv(factor)[np.tri(len(pooled), dtype=bool)]


def _slopes(terms: Array, states: Array, means: Array, pooled: Array, seed: int) -> Array:
    """The linear discriminant of the states, moved toward their greatest conditional likelihood.

    The states' log shares are left out of the result, as the chain holds them. `terms` are spent.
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
    for part in _parts(len(terms)):
        terms[part] = terms[part] @ whitening
    moved = _descended(weights, terms, states, seed) - weights
    slopes = whitening @ (weights + _KEPT * moved)
    slopes[-1] -= log_shares
    return slopes


def _descended(weights: Array, inputs: Array, states: Array, seed: int) -> Array:
    """Kingma and Ba's Adam on the softmax's log loss, at a rate that falls to 0."""
    rng, count = np.random.default_rng(seed), max(1, len(inputs) // _BATCH)
    orders = (rng.permutation(len(inputs)) for _ in range(_PASSES))
    weights, (mean, square) = weights.copy(), np.zeros((2, weights.size), np.float32)
    for step, rows in enumerate((b for o in orders for b in np.array_split(o, count)), 1):
        batch = inputs[rows]
        errors = batch @ weights
        errors -= errors.max(axis=1, keepdims=True)
        # Chances too small for a float32 would slow every product that they enter.
        np.exp(np.maximum(errors, -30, out=errors), out=errors)
        errors /= errors.sum(axis=1, keepdims=True)
        errors[np.arange(len(rows)), states[rows]] -= 1
        rate = _RATE * (1 - step / (_PASSES * count)) * (1 - 0.99**step) ** 0.5 / (1 - 0.9**step)
        _adam_step(weights.reshape(-1), (batch.T @ errors).reshape(-1), mean, square, rate)
    return weights


@kernel("void(f4[::1], f4[::1], f4[::1], f4[::1], f4)")
def _adam_step(weights: Array, slope: Array, mean: Array, square: Array, rate: float) -> None:
    for n in range(len(weights)):
        mean[n] += np.float32(0.1) * (slope[n] - mean[n])
        square[n] += np.float32(0.01) * (slope[n] * slope[n] - square[n])
        weights[n] -= rate * mean[n] / (np.sqrt(square[n]) + np.float32(1e-3))
