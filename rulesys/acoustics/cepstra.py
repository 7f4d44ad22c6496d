"""Cepstral peak prominence (Hillenbrand and Houde 1996), with the settings usual in Praat."""

import numpy as np
from scipy import fft

from rulesys.acoustics.spectra import power_spectrum
from rulesys.examples.arrays import Array
from rulesys.kernels import kernel

# The cepstrum is averaged over this much quefrency, and its trend is fitted from here on.
SMOOTHING_MS = 1.0
HIGHEST_PITCH = 1000 / SMOOTHING_MS


def peak_prominence(frames: Array, rate: int, low: float, high: float, *, ceiling: float) -> Array:
    """How far the smoothed power cepstrum's peak between two pitches lies above its trend, in dB.

    Only the spectrum below `ceiling` Hz counts. Digital silence has no peak.
    """
    size = 2 * fft.next_fast_len((frames.shape[1] + 1) // 2, real=True)
    last = max(4, round(size * min(0.5, ceiling / rate)))
    power = power_spectrum(frames, size)[:, : last + 1]
    cepstrum = fft.irfft(np.log(power + np.float32(1e-30)))[:, : last + 1]
    per_second = 2 * last * rate / size
    width = max(1, round(SMOOTHING_MS * per_second / 1000))
    levels = 10 * np.log10(_smoothed_squares(np.ascontiguousarray(cepstrum), width) + 1e-30)
    shortest = min(int(per_second / high), last)
    peak = shortest + levels[:, shortest : int(per_second / low) + 2].argmax(axis=1)
    found = levels[np.arange(len(levels)), peak] - _trend(levels[:, width:], peak - width)
    return np.where(power.any(axis=1), found, np.float32(np.nan))


def _trend(levels: Array, at: Array) -> Array:
    """Each row's straight line at one place, by Theil's method: the rahmonics do not pull it."""
    half = levels.shape[1] // 2
    slope = _medians(levels[:, half : 2 * half] - levels[:, :half]) / half
    places = np.arange(levels.shape[1], dtype=np.float32)
    return _medians(levels - slope[:, None] * places) + slope * at.astype(np.float32)


def _medians(rows: Array) -> Array:
    """The upper one of an even count. Sorting short rows is quicker than `np.median`."""
    return np.sort(rows, axis=1)[:, rows.shape[1] // 2]


@kernel("f4[:, ::1](f4[:, ::1], i8)")
def _smoothed_squares(cepstra: Array, width: int) -> Array:
    """The mean square of `width` neighbours, or of as many as there are."""
    count = cepstra.shape[1]
    out, totals = np.empty_like(cepstra), np.zeros(count + 1)
    for row in range(len(cepstra)):
        for n in range(count):
            totals[n + 1] = totals[n] + cepstra[row, n] ** 2
        for n in range(count):
            first, stop = max(0, n - width // 2), min(count, n + (width + 1) // 2)
            out[row, n] = (totals[stop] - totals[first]) / (stop - first)
    return out
