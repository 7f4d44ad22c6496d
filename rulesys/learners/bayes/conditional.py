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
# So many rows are taken through all the tables at a time, while they are in the processor's cache.
_BLOCK = 2048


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
        self.tables = tables
        self.weights = (np.ones(len(classes)) if weights is None else weights).astype(np.float32)
        self.start = np.vstack([tables.entries, log_prior])
        lengths = np.repeat(tables.sizes, np.diff(tables.offsets) // tables.sizes)
        self.firsts, self.lengths = np.cumsum(lengths) - lengths, lengths
        # A row reads the prior and a cell of each table, or a spare cell of zeros for a gap.
        spare = len(self.start)
        self.cells = np.full((len(codes) + 1, codes.shape[1]), spare - 1, np.uint32)
        for node, parent in enumerate(tables.parents.tolist()):
            cells, gaps = self.cells[node], codes[node] == MISSING
            np.add(codes[node], np.uint32(tables.offsets[node]), out=cells)
            if parent >= 0:
                cells += codes[parent] * np.uint32(tables.sizes[node])
                gaps |= codes[parent] == MISSING
            cells[gaps] = spare
        # What is summed out below a missing value keeps its ML evidence while the rest is fitted.
        self.fixed = np.zeros((len(log_prior), codes.shape[1]), np.float32)
        gaps = np.flatnonzero(self.cells.max(axis=0) == spare)
        read = _summed(self.start, self.cells.take(gaps, axis=1))
        self.fixed[:, gaps] = (tables.likelihood(codes[:, gaps]) + log_prior).T - read
        self._by_row = np.ascontiguousarray(self.cells.T)
        once = np.ones((1, len(classes)), np.float32)
        self.uses = _spread(once, self._by_row, spare + 1, once[0])[0, :-1]
        self._right = classes * np.int64(len(classes)) + np.arange(len(classes))

    def _sums(self, cells: Array) -> Array:
        """Each cell's sum over its distribution: over x in a table, over classes in the prior."""
        within = np.repeat(np.add.reduceat(cells[:-1], self.firsts), self.lengths, axis=0)
        return np.vstack([within, np.full(cells.shape[1], cells[-1].sum())])

    def normalised(self, beta: Array) -> Array:
        return beta - np.log(self._sums(np.exp(beta)))

    def __call__(self, beta: Array) -> tuple[float, Array]:
        """The loss, and its gradient in β."""
        logs = self.normalised(beta)
        loss, errors = self._errors(logs)
        slopes = _spread(errors, self._by_row, len(logs) + 1, self.weights).T[:-1]
        return loss, slopes - np.exp(logs) * self._sums(slopes)

    def _errors(self, logs: Array) -> tuple[float, Array]:
        """The loss, and its gradient in each class's score for each row."""
        scores = _summed(logs, self.cells)
        scores += self.fixed
        scores -= scores.max(axis=0)
        right = scores.take(self._right)
        # Odds too small for a float32 would slow every product that they enter.
        errors = np.exp(np.maximum(scores, -30, out=scores), out=scores)
        totals = errors.sum(axis=0)
        errors *= self.weights / totals
        errors.reshape(-1)[self._right] -= self.weights
        return float((self.weights * (np.log(totals) - right)).sum(dtype=float)), errors

    def scores(self, beta: Array) -> Array:
        """The rows' log probabilities, up to a constant for each."""
        scores = _summed(self.normalised(beta), self.cells) + self.fixed
        return scores.T.astype(float)

    @cached_property
    def centre(self) -> Array:
        """The ML β, with the differences between classes scaled down as far as that helps.

        Descriptors that repeat each other make ML overconfident. Left in the prior's centre,
        that could only be undone by a prior too weak to guard against noise.
        """
        common = np.log(np.exp(self.start) @ np.exp(self.start[-1]))[:, None]
        best, centre = self._errors(self.normalised(self.start))[0], self.start
        for share in TEMPERINGS:
            tried = np.vstack([(common + share * (self.start - common))[:-1], self.start[-1]])
            if (loss := self._errors(self.normalised(tried))[0]) >= best:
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


@kernel("f4[:, ::1](f8[:, ::1], u4[:, ::1])")
def _summed(entries: Array, cells: Array) -> Array:
    """[classes, rows]: the sum of the `entries` that each row reads. The spare cell has none.

    `cells` are [nodes, rows]. Two classes ride in the halves of one whole number.
    """
    count, largest = entries.shape[1], 1e-9
    for entry in entries.reshape(-1):
        largest = max(largest, abs(entry))
    unit, pairs = (
        largest * len(cells) / 2**30,
        np.zeros(((count + 1) // 2, len(entries) + 1), np.int64),
    )
    for cell in range(len(entries)):
        for k in range(count):
            pairs[k // 2, cell] += int(np.rint(entries[cell, k] / unit)) << 32 * (k % 2)
    sums, totals = np.empty((count, cells.shape[1]), np.float32), np.empty(_BLOCK, np.int64)
    for first in range(0, cells.shape[1], _BLOCK):
        size = min(_BLOCK, cells.shape[1] - first)
        for k in range(0, count, 2):
            totals[:], own = 0, pairs[k // 2]
            for node in range(len(cells)):
                read = cells[node, first:]
                for n in range(size):
                    totals[n] += own[read[n]]
            for half in range(min(2, count - k)):
                out = sums[k + half, first:]
                for n in range(size):
                    out[n] = unit * ((totals[n] + (1 << 31)) >> 32 if half else np.int32(totals[n]))
    return sums


@kernel("f8[:, ::1](f4[:, ::1], u4[:, ::1], i8, f4[::1])")
def _spread(errors: Array, cells: Array, count: int, weights: Array) -> Array:
    """[classes, cells]: the sum of the weighted errors of the rows that read each cell.

    `cells` are [rows, nodes]. Whole numbers are added to a cell sooner than others.
    """
    sums, scale = np.zeros((len(errors), count), np.int64), 2.0**61 / weights.sum()
    rows = np.empty(_BLOCK, np.uint64)
    for first in range(0, len(cells), _BLOCK):
        for k in range(len(errors)):
            own, out, size = errors[k, first : first + _BLOCK], sums[k], np.uint64(0)
            # Most classes are out of the question for most rows, which need no pass for them.
            for n in range(len(own)):
                rows[size] = n
                size += np.uint64(abs(own[n]) > 1e-3 * weights[first + n])
            for n in rows[:size]:
                units, row = int(own[n] * scale), np.uint64(first) + n
                for node in range(cells.shape[1]):
                    out[cells[row, node]] += units
    return sums / scale
