"""Autocorrelation, and the pitch and periodicity that it shows."""

from functools import cache

import numpy as np
from scipy import fft

from rulesys.acoustics.framing import taper
from rulesys.acoustics.spectra import power_spectrum
from rulesys.examples.arrays import Array
from rulesys.kernels import kernel

VOICING_THRESHOLD = 0.45
# Every multiple of a period correlates as well as the period does; this favours the shortest.
OCTAVE_COST = 0.04


def autocorrelation(frames: Array, lags: int) -> Array:
    """At lags 0 to `lags` - 1, as a share of lag 0."""
    size = fft.next_fast_len(frames.shape[1] + lags, real=True)
    products = fft.irfft(power_spectrum(frames, size), size)[:, :lags]
    return products / products[:, :1]


def second_lobe(correlations: Array) -> Array:
    """The highest value after the first zero crossing; 0 if there is no crossing."""
    crossing = (correlations <= 0).argmax(axis=1)
    later = np.arange(correlations.shape[1]) >= crossing[:, None]
    highest = np.where(later, correlations, -1).max(axis=1)
    return np.where(crossing > 0, highest, correlations[:, 0] * 0)


@cache
def _taper_correlation(width: int, lags: int) -> Array:
    return autocorrelation(taper("hann", width)[None], lags)[0]


def pitch(frames: Array, rate: int, low: float, high: float) -> Array:
    """Boersma's (1993) method on Hann frames: [frames, 2] of Hz (NaN if unvoiced) and strength."""
    lags = min(int(rate / low) + 2, frames.shape[1] // 2)
    corrected = autocorrelation(frames, lags) / _taper_correlation(frames.shape[1], lags)
    return _best_period(corrected, max(2, int(rate / high)), rate)


@kernel("f4[:, ::1](f4[:, ::1], i8, f8)")
def _best_period(correlations: Array, shortest: int, rate: float) -> Array:
    found = np.full((len(correlations), 2), np.nan, np.float32)
    for row in range(len(correlations)):
        r = correlations[row]
        best, period, strength, dipped = -np.inf, 0.0, 0.0, False
        for lag in range(1, len(r) - 1):
            # Ripples on the slow fall of rumble's correlation are no periods.
            dipped = dipped or r[lag] < 0.2
            if dipped and lag >= shortest and r[lag - 1] < r[lag] >= r[lag + 1] and r[lag] > 0:
                shift = (r[lag + 1] - r[lag - 1]) / (2 * (2 * r[lag] - r[lag - 1] - r[lag + 1]))
                height = min(1.0, r[lag] + (r[lag + 1] - r[lag - 1]) * shift / 4)
                merit = height - OCTAVE_COST * np.log2(lag + shift)
                if merit > best:
                    best, period, strength = merit, lag + shift, height
        found[row, 0] = rate / period if strength >= VOICING_THRESHOLD else np.nan
        found[row, 1] = strength
    return found
