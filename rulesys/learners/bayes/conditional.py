"""Conditional likelihood (CL) parameters, in Greiner and Zhou's softmax form.

Each table is the softmax of free numbers β, which start at the ML tables' logarithms and are
pulled back toward them by a Gaussian prior. So the tables stay proper, and can be summed over.
"""

from dataclasses import replace
from functools import cached_property

import numpy as np

from rulesys.examples.arrays import Array
from rulesys.examples.coding import MISSING
from rulesys.kernels import kernel
from rulesys.learners.bayes.inference import Tables
from rulesys.learners.bayes.prior import Prior

TEMPERINGS = 0.65 ** np.arange(1, 10)


class Objective:
    """Minus the log CL of some rows. β has the tables' cells, then one row for the class prior."""

    def __init__(
        self,
        tables: Tables,
        log_prior: Array,
        codes: Array,
        classes: Array,
        weights: Array | None = None,
    ) -> None:
        self.tables, self.classes = tables, classes
        self.weights = np.ones(len(classes)) if weights is None else weights
        self.start = np.vstack([tables.entries, log_prior])
        lengths = np.repeat(tables.sizes, np.diff(tables.offsets) // tables.sizes)
        self.firsts, self.lengths = np.cumsum(lengths) - lengths, lengths
        # A row reads the prior and a cell of each table, or a spare cell of zeros for a gap.
        spare = len(self.start)
        self.cells = np.full((codes.shape[1], len(codes) + 1), spare - 1, np.uint32)
        for node, parent in enumerate(tables.parents):
            given = codes[parent].astype(np.int64) if parent >= 0 else 0
            cell = tables.offsets[node] + given * tables.sizes[node] + codes[node]
            self.cells[:, node] = np.where(
                (codes[node] == MISSING) | (given == MISSING), spare, cell
            )
        # What is summed out below a missing value keeps its ML evidence while the rest is fitted.
        self.fixed = np.zeros((codes.shape[1], len(log_prior)))
        gaps = np.flatnonzero((self.cells == spare).any(axis=1))
        self.fixed[gaps] = tables.likelihood(codes[:, gaps]) + log_prior
        entries = self._padded(self.start)
        for cells in self.cells[gaps].T:
            self.fixed[gaps] -= entries[cells]
        self.uses = np.bincount(self.cells.ravel(), minlength=spare + 1)[:-1]

    @staticmethod
    def _padded(entries: Array) -> Array:
        return np.vstack([entries, np.zeros(entries.shape[1])])

    def _sums(self, cells: Array) -> Array:
        """Each cell's sum over its distribution: over x in a table, over classes in the prior."""
        within = np.repeat(np.add.reduceat(cells[:-1], self.firsts), self.lengths, axis=0)
        return np.vstack([within, np.full(cells.shape[1], cells[-1].sum())])

    def normalised(self, beta: Array) -> Array:
        return beta - np.log(self._sums(np.exp(beta)))

    def __call__(self, beta: Array) -> tuple[float, Array]:
        """The loss, and its gradient in β."""
        logs = self.normalised(beta)
        loss, slopes = _loss_and_slopes(
            self._padded(logs), self.cells, self.fixed, self.classes, self.weights
        )
        return loss, slopes[:-1] - np.exp(logs) * self._sums(slopes[:-1])

    def scores(self, beta: Array) -> Array:
        """The rows' log probabilities, up to a constant for each."""
        logs, scores = self._padded(self.normalised(beta)), self.fixed.copy()
        for cells in self.cells.T:
            scores += logs[cells]
        return scores

    @cached_property
    def centre(self) -> Array:
        """The ML β, with the differences between classes scaled down as far as that helps.

        Descriptors that repeat each other make ML overconfident. Left in the prior's centre,
        that could only be undone by a prior too weak to guard against noise.
        """
        common = np.log(np.exp(self.start) @ np.exp(self.start[-1]))[:, None]
        best, centre = self(self.start)[0], self.start
        for share in TEMPERINGS:
            tried = np.vstack([(common + share * (self.start - common))[:-1], self.start[-1]])
            if (loss := self(tried)[0]) >= best:
                break
            best, centre = loss, tried
        return centre

    def minimise(
        self, prior: Prior, strength: float, iterations: int, free: Array | None = None
    ) -> Array:
        """The prior's free numbers, by L-BFGS with each scaled by the data that bear on it."""
        from scipy.optimize import minimize

        scale = 1 / np.sqrt(0.05 * prior.uses(self.uses) + strength)

        def penalised(flat: Array) -> tuple[float, Array]:
            tried = flat.reshape(self.start.shape) * scale
            loss, slopes = self(self.beta(prior, tried))
            slopes = (prior.slopes(slopes) + strength * tried) * scale
            return loss + strength / 2 * (tried**2).sum(), slopes.ravel()

        first = np.zeros(self.start.size) if free is None else (free / scale).ravel()
        options = {"maxiter": iterations, "ftol": 1e-4, "maxcor": 6}
        found = minimize(penalised, first, jac=True, method="L-BFGS-B", options=options)
        return found.x.reshape(self.start.shape) * scale

    def beta(self, prior: Prior, free: Array) -> Array:
        return self.centre + np.clip(prior.changes(free), -50, 50)

    def result(self, beta: Array) -> tuple[Tables, Array]:
        logs = self.normalised(beta)
        return replace(self.tables, entries=logs[:-1]), logs[-1]


@kernel("Tuple((f8, f8[:, ::1]))(f8[:, ::1], u4[:, ::1], f8[:, ::1], i4[::1], f8[::1])")
def _loss_and_slopes(
    logs: Array, cells: Array, fixed: Array, classes: Array, weights: Array
) -> tuple[float, Array]:
    class_count = np.uint64(logs.shape[1])
    slopes, p, loss = np.zeros(logs.shape), np.empty(logs.shape[1]), 0.0
    for row in range(len(cells)):
        top, total = -np.inf, 0.0
        for k in range(class_count):
            score = fixed[row, k]
            for j in range(cells.shape[1]):
                score += logs[cells[row, j], k]
            p[k], top = score, max(top, score)
        loss += weights[row] * (top - p[classes[row]])
        for k in range(class_count):
            p[k] = np.exp(p[k] - top) if p[k] > top - 25 else 0.0
            total += p[k]
        loss += weights[row] * np.log(total)
        for k in range(class_count):
            error = weights[row] * (p[k] / total - (k == classes[row]))
            # Most classes are out of the question for most rows, and need no pass of their own.
            for j in range(cells.shape[1] if abs(error) > 1e-4 else 0):
                slopes[cells[row, j], k] += error
    return loss, slopes
