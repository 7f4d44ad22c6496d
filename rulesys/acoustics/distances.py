"""Measures between frames, each as `measure(references, tests) -> [tests, references]`.

A frame that could not be measured is at distance NaN from every other.
"""

from collections.abc import Callable

import numpy as np

from rulesys.acoustics import lpc
from rulesys.acoustics.csp import csp
from rulesys.examples.arrays import Array, Series
from rulesys.kernels import kernel

Measure = Callable[[Array, Array], Array]


def euclidean(references: Array, tests: Array) -> Array:
    """Coordinates missing on either side are left out, and the others scaled up to make good."""
    r, t = (array.reshape(len(array), -1).astype(np.float64) for array in (references, tests))
    known_r, known_t = np.isfinite(r).astype(float), np.isfinite(t).astype(float)
    r, t = np.nan_to_num(r), np.nan_to_num(t)
    squares = np.hstack([t**2, known_t, -2 * t]) @ np.hstack([known_r, r**2, r]).T
    shared = r.shape[1] if known_r.all() and known_t.all() else known_t @ known_r.T
    with np.errstate(invalid="ignore", divide="ignore"):
        return np.sqrt(np.maximum(squares, 0) * r.shape[1] / shared)


def lar(references: Array, tests: Array) -> Array:
    return euclidean(lpc.log_area_ratios(references), lpc.log_area_ratios(tests))


def lpcc(references: Array, tests: Array) -> Array:
    return euclidean(lpc.cepstrum(references), lpc.cepstrum(tests))


def llr(references: Array, tests: Array) -> Array:
    """Itakura's ratio: the test frame's residual through the reference's filter and its own."""
    signal = lpc.signal_correlations(tests)
    own = (signal * lpc.filter_correlations(tests)).sum(axis=1, keepdims=True)
    return np.log(np.maximum(signal @ lpc.filter_correlations(references).T / own, 1))


MEASURES: dict[str, Measure] = {
    "lar": lar,
    "lpcc": lpcc,
    "llr": llr,
    "csp": csp,
    "euclidean": euclidean,
}


def dtw(measure: Measure, references: Series, tests: Series) -> Array:
    """The mean of `measure` along the best time warp between each pair of spans."""
    distances = np.empty((len(tests), len(references)))
    per_block = max(1, 4_000_000 // (len(references.values) * int(tests.lengths.max())))
    for first in range(0, len(tests), per_block):
        block = tests[np.arange(first, min(first + per_block, len(tests)))]
        local = np.ascontiguousarray(measure(references.values, block.values))
        distances[first : first + per_block] = _warps(local, references.offsets, block.offsets)
    return distances


@kernel("f8[:, ::1](f8[:, ::1], i8[::1], i8[::1])")
def _warps(local: Array, references: Array, tests: Array) -> Array:
    """Sakoe and Chiba's symmetric steps: a diagonal counts twice, so every path weighs n + m.

    A pair with an unmeasured frame costs the mean of the other pairs.
    """
    out = np.empty((len(tests) - 1, len(references) - 1))
    for t in range(len(tests) - 1):
        for r in range(len(references) - 1):
            cost = local[tests[t] : tests[t + 1], references[r] : references[r + 1]]
            n, m = cost.shape
            total, known = 0.0, 0
            for i in range(n):
                for j in range(m):
                    total += 0 if np.isnan(cost[i, j]) else cost[i, j]
                    known += not np.isnan(cost[i, j])
            best = np.full(m, np.inf)
            for i in range(n):
                diagonal, left = (np.inf if i else 0.0), np.inf
                for j in range(m):
                    d = total / known if np.isnan(cost[i, j]) else cost[i, j]
                    left = min(diagonal + 2 * d, min(left, best[j]) + d)
                    diagonal, best[j] = best[j], left
            out[t, r] = best[m - 1] / (n + m) if known else np.nan
    return out
