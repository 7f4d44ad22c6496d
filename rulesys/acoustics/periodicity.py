"""Autocorrelation, and how periodic it shows a frame to be."""

from functools import cache

import numpy as np
from scipy import fft

from rulesys.acoustics.framing import taper
from rulesys.acoustics.spectra import power_spectrum
from rulesys.examples.arrays import Array
from rulesys.kernels import kernel

# Every multiple of a period correlates as well as the period does; this favours the shortest.
OCTAVE_COST = 0.04
# The share of the given period by which harmonicity's lag may differ from it. More costs time.
LAG_SEARCH = 0.1
# Samples to either side for a delay by part of a sample. Fewer lowers the highest HNR measurable.
SINC_REACH = 12
# An HNR of 60 dB: single precision cannot tell a higher one from a perfect repetition.
MOST_HARMONIC = 1 - 1e-6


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


def periodicity(frames: Array, rate: int, low: float, high: float) -> Array:
    """The height of Boersma's (1993) autocorrelation at its best period, for Hann frames."""
    lags = min(int(rate / low) + 2, frames.shape[1] // 2)
    corrected = autocorrelation(frames, lags) / _taper_correlation(frames.shape[1], lags)
    return _best_peak(corrected, max(2, int(rate / high)))


@kernel("f4[::1](f4[:, ::1], i8)")
def _best_peak(correlations: Array, shortest: int) -> Array:
    found, lags = np.zeros(len(correlations), np.float32), correlations.shape[1]
    places = np.maximum(np.arange(lags), 1)
    costs = (OCTAVE_COST * np.log2(places)).astype(np.float32)
    slopes = (OCTAVE_COST / np.log(2) / places).astype(np.float32)
    heights, merits = np.empty(lags, np.float32), np.empty(lags, np.float32)
    one, quarter, none = np.float32(1), np.float32(0.25), np.float32(-np.inf)
    for row in range(len(correlations)):
        r, dip = correlations[row], 1
        # Ripples on the slow fall of rumble's correlation are no periods.
        while dip < lags and not r[dip] < 0.2:
            dip += 1
        # Every lag is weighed, since a loop without branches is quicker than finding the peaks.
        for lag in range(1, lags - 1):
            rise, fall = r[lag] - r[lag - 1], r[lag] - r[lag + 1]
            shift = (rise - fall) / (rise + fall + rise + fall)
            heights[lag] = min(one, r[lag] + (rise - fall) * shift * quarter)
            merit = heights[lag] - costs[lag] - slopes[lag] * shift
            merits[lag] = merit if (rise > 0) & (fall >= 0) & (r[lag] > 0) else none
        best = none
        for lag in range(max(dip, shortest), lags - 1):
            if merits[lag] > best:
                best, found[row] = merits[lag], heights[lag]
    return found


@kernel("f4[::1](f4[:, ::1], f8[::1], i8)")
def harmonicity(frames: Array, periods: Array, width: int) -> Array:
    """The correlation of `width` samples with those one period later: the periodic share of power.

    Frames are untapered, and periods are in samples. NaN where a frame is too short to hold both.
    """

    def best_lag(early: Array, x: Array, low: int, high: int) -> float:
        matches = np.empty(high - low + 3)
        for at in range(len(matches)):
            late = x[low - 1 + at :]
            product, total, squares = np.float32(0), np.float32(0), np.float32(0)
            for n in range(width):
                product += early[n] * late[n]
                total += late[n]
                squares += late[n] * late[n]
            matches[at] = product / np.sqrt(abs(squares - total * total / width) + 1e-30)
        top = 1 + matches[1:-1].argmax()
        before, best, after = matches[top - 1], matches[top], matches[top + 1]
        shift = (after - before) / (2 * (2 * best - before - after)) if before < best > after else 0
        return float(low - 1 + top + shift) if best > 0 else np.nan

    def delayed(x: Array, by: float) -> Array:
        """With one more sample at each end, by a windowed sinc."""
        out = np.zeros(width + 2, np.float32)
        for k in range(2 * SINC_REACH):
            distance = k + 1 - SINC_REACH - by % 1
            tap = np.float32(np.sinc(distance) * np.cos(np.pi * distance / (2 * SINC_REACH)) ** 2)
            source = x[int(by) + k - SINC_REACH :]
            for n in range(width + 2):
                out[n] += tap * source[n]
        out -= out[1:-1].mean()
        return out

    found = np.full(len(frames), np.nan, np.float32)
    for row in range(len(frames)):
        x, period = frames[row], periods[row]
        if not 2 <= period < len(x):
            continue
        low, high = int(period * (1 - LAG_SEARCH)), int(period * (1 + LAG_SEARCH)) + 1
        first, spare = (len(x) - width - int(period)) // 2, SINC_REACH + 2
        if first < spare or first + high + width + spare > len(x):
            continue
        early = x[first : first + width] - x[first : first + width].mean()
        lag = best_lag(early, x[first:], low, high)
        if np.isnan(lag):
            continue
        late = delayed(x, first + lag)
        # Regressing on the slope as well takes up what the parabola left of the lag's error.
        ee = ll = ss = el = es = ls = 0.0
        for n in range(width):
            e, level, slope = (
                np.float64(early[n]),
                np.float64(late[n + 1]),
                np.float64(late[n + 2] - late[n]),
            )
            ee, ll, ss = ee + e * e, ll + level * level, ss + slope * slope
            el, es, ls = el + e * level, es + e * slope, ls + level * slope
        explained = el * el / ll + (es - el * ls / ll) ** 2 / (ss - ls * ls / ll)
        found[row] = np.minimum(np.sqrt(explained / ee), MOST_HARMONIC)
    return found
