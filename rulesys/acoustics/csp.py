"""The Clustering of Spectral Peaks measure (Caraty et al., §2.2)."""

from functools import cache

import numpy as np

from rulesys.acoustics.peaks import FREQUENCY, INTENSITY, WIDTH
from rulesys.examples.arrays import Array
from rulesys.kernels import kernel

# Each formant's distribution over frequency, as log-normal: median Hz, and deviation of the log.
# F1 to F3 summarise Peterson and Barney's (1952) adults; F4 is 7/5 of F3, as in a uniform tube.
_FORMANTS = np.array([[505, 0.35], [1440, 0.39], [2530, 0.17], [3540, 0.17]])
# Peaks above F4 have a distribution too, and count for little.
_HIGHER = np.array([[5500, 0.20]])
# Type weights Ω of frequency, width and intensity, for F1 to F4 and for higher peaks.
_TYPE_WEIGHTS = np.outer([1, 1, 0.7, 0.2, 0.1], [1, 0.03, 0.002])


@cache
def standard_weights() -> Array:
    """Rows of (Hz, ω_F, ω_B, ω_I): ω(f) = Σ Ωᵢ P(formant i | f). Higher peaks are ignored."""
    hertz = np.arange(100, 5001, 50.0)
    median, deviation = np.vstack([_FORMANTS, _HIGHER]).T
    density = np.exp(-0.5 * (np.log(hertz[:, None] / median) / deviation) ** 2) / deviation
    return np.column_stack([hertz, density / density.sum(axis=1, keepdims=True) @ _TYPE_WEIGHTS])


def csp(references: Array, tests: Array, table: Array | None = None) -> Array:
    """The measure from each reference to each test, [tests, references]. It is not symmetric."""
    return _compare(references, tests, table)[0]


def matches(
    reference: Array, test: Array, table: Array | None = None
) -> list[tuple[int, int, float]]:
    """Which peak of a reference was paired with which of a test, and the pair's share."""
    _, cells = _compare(reference[None], test[None], table)
    paired = np.argwhere(cells >= 0)
    return [(int(i), int(j), float(cells[i, j]) / len(paired)) for i, j in paired]


def _compare(references: Array, tests: Array, table: Array | None) -> tuple[Array, Array]:
    table = standard_weights() if table is None else table
    hertz = references[..., FREQUENCY]
    weights: Array = np.stack(
        [np.interp(hertz, table[:, 0], table[:, k]) for k in (1, 2, 3)], axis=-1
    )
    cells = np.empty((references.shape[1], tests.shape[1]), np.float32)
    references, weights, tests = (
        np.ascontiguousarray(array, np.float32) for array in (references, weights, tests)
    )
    return _clusterings(references, weights, tests, table[-1, 0], cells), cells


@kernel("f8[:, ::1](f4[:, :, ::1], f4[:, :, ::1], f4[:, :, ::1], f8, f4[:, ::1])")
def _clusterings(
    references: Array, weights: Array, tests: Array, top: float, cells: Array
) -> Array:
    """The mean of the distinct cells of Δ that are the least of a row or of a column.

    Every reference is handled side by side. `cells` is left with the last pair's chosen cells.
    """
    count, most = references.shape[0], references.shape[1]
    peaks, weight = np.empty((most, 3, count), np.float32), np.empty((most, 3, count), np.float32)
    far, rows = np.float32(1e30), 0
    for r in range(count):
        for i in range(most):
            present = references[r, i, FREQUENCY] <= top
            rows = max(rows, i + 1) if present else rows
            for k in range(3):
                peaks[i, k, r] = references[r, i, k] if present else -1
                weight[i, k, r] = weights[r, i, k] if present else 0
    distances = np.empty((len(tests), count))
    delta = np.empty((rows, tests.shape[1], count), np.float32)
    row_least = np.empty((rows, count), np.float32)
    column_least = np.empty((tests.shape[1], count), np.float32)
    total, chosen = np.empty(count, np.float32), np.empty(count, np.float32)

    def add_least_cells(rows: int, columns: int) -> None:
        for i in range(rows):
            for j in range(columns):
                cell, across, down = delta[i, j], row_least[i], column_least[j]
                for r in range(count):
                    least = (cell[r] < far) & ((cell[r] == across[r]) | (cell[r] == down[r]))
                    total[r] += cell[r] if least else np.float32(0)
                    chosen[r] += least
                if cell[-1] < far and cell[-1] in (across[-1], down[-1]):
                    cells[i, j] = cell[-1]

    for t in range(len(tests)):
        columns = 0
        while columns < tests.shape[1] and tests[t, columns, FREQUENCY] <= top:
            columns += 1
        row_least[:], column_least[:], total[:], chosen[:], cells[:] = far, far, 0, 0, -1
        for i in range(rows):
            f, b, level, w = peaks[i, FREQUENCY], peaks[i, WIDTH], peaks[i, INTENSITY], weight[i]
            for j in range(columns):
                fj, bj, lj = tests[t, j, FREQUENCY], tests[t, j, WIDTH], tests[t, j, INTENSITY]
                cell, across, down = delta[i, j], row_least[i], column_least[j]
                for r in range(count):
                    d = w[0, r] * abs(f[r] - fj) / (f[r] + fj) + w[1, r] * abs(b[r] - bj) / (
                        b[r] + bj
                    )
                    cell[r] = d + w[2, r] * abs(level[r] - lj) if f[r] > 0 else far
                for r in range(count):
                    across[r], down[r] = min(across[r], cell[r]), min(down[r], cell[r])
        add_least_cells(rows, columns)
        for r in range(count):
            distances[t, r] = total[r] / chosen[r]
    return distances
