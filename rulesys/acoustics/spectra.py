"""Power spectra, and what is read from them: bands, harmonics, moments, cepstra."""

from functools import cache

import numpy as np
from scipy import fft

from rulesys.acoustics.scales import decibels, hertz_of_mel, mel
from rulesys.examples.arrays import Array
from rulesys.kernels import kernel


def fft_size(width: int) -> int:
    return 1 << max(2, (width - 1).bit_length())


def power_spectrum(frames: Array, size: int) -> Array:
    """|FFT|², [frames, size / 2 + 1]."""
    return _squared_magnitude(fft.rfft(frames, size))


@kernel("f4[:, ::1](c8[:, ::1])")
def _squared_magnitude(spectrum: Array) -> Array:
    power = np.empty(spectrum.shape, np.float32)
    for row in range(spectrum.shape[0]):
        for k in range(spectrum.shape[1]):
            power[row, k] = spectrum[row, k].real ** 2 + spectrum[row, k].imag ** 2
    return power


def frequencies(bins: int, rate: int) -> Array:
    return np.linspace(0, rate / 2, bins)


def band_weights(bins: int, rate: int, low: float, high: float) -> Array:
    """The share of each bin that lies in a band."""
    centres, half = frequencies(bins, rate), rate / 4 / (bins - 1)
    inside = np.minimum(centres + half, high) - np.maximum(centres - half, low)
    return (np.maximum(inside, 0) / (2 * half)).astype(np.float32)


def _per_sample(bins: int) -> float:
    """By Parseval's theorem, scales a sum of bins to the mean square of the padded frame."""
    return 2 / (2 * (bins - 1)) ** 2


@cache
def _band(bins: int, rate: int, low: float, high: float) -> tuple[slice, Array]:
    weights = band_weights(bins, rate, low, high)
    first, last = np.flatnonzero(weights)[[0, -1]]
    return slice(first, last + 1), weights[first : last + 1]


def band_level(power: Array, rate: int, low: float, high: float) -> Array:
    inside, weights = _band(power.shape[1], rate, low, high)
    return decibels(np.einsum("fk,k->f", power[:, inside], weights) * _per_sample(power.shape[1]))


def peak_level(power: Array, rate: int, near: Array, reach: Array) -> Array:
    """The level of the strongest bin within `reach` Hz of `near`, refined by a parabola."""
    bins = power.shape[1]
    spacing = rate / 2 / (bins - 1)
    near, reach = (
        near.astype(np.float64) / spacing,
        np.maximum(reach.astype(np.float64) / spacing, 0.5),
    )
    around = _strongest(np.ascontiguousarray(power, np.float32), near - reach, near + reach)
    a, b, c = decibels(around * np.float32(_per_sample(bins)))
    rise = np.where((b > a) & (b > c), (a - c) ** 2 / np.maximum(8 * (2 * b - a - c), 1e-9), 0)
    return np.where(around[1] > 0, b + rise, np.nan)


@kernel("f4[:, ::1](f4[:, ::1], f8[::1], f8[::1])")
def _strongest(power: Array, low: Array, high: Array) -> Array:
    """[3, frames]: the greatest inner bin between two positions and its neighbours, or zeros."""
    around = np.zeros((3, len(power)), np.float32)
    for row in range(len(power)):
        if low[row] <= high[row] and high[row] >= 1 and low[row] < power.shape[1]:
            last = int(min(high[row], power.shape[1] - 2))
            for k in range(int(np.ceil(max(low[row], 1))), last + 1):
                if power[row, k] > around[1, row]:
                    for side in range(3):
                        around[side, row] = power[row, k - 1 + side]
    return around


def moments(power: Array, rate: int, low: float, high: float) -> Array:
    """Centre (Hz), spread (Hz), skewness and excess kurtosis of a band, [frames, 4]."""
    inside, weights = _band(power.shape[1], rate, low, high)
    spacing = rate / 2 / (power.shape[1] - 1)
    return _moments(np.ascontiguousarray(power, np.float32), inside.start, weights, spacing)


@kernel("f4[:, ::1](f4[:, ::1], i8, f4[::1], f8)")
def _moments(power: Array, first: int, weights: Array, spacing: float) -> Array:
    out, places = np.empty((len(power), 4), np.float32), np.arange(len(weights)).astype(np.float32)
    for row in range(len(power)):
        own = power[row, first:]
        total = lever = second = third = fourth = np.float32(0)
        for k in range(len(weights)):
            total += own[k] * weights[k]
            lever += own[k] * weights[k] * places[k]
        centre = lever / total
        for k in range(len(weights)):
            gap = places[k] - centre
            term = own[k] * weights[k] * gap * gap
            second, third, fourth = second + term, third + term * gap, fourth + term * gap * gap
        variance = second / total
        spread = np.sqrt(variance)
        out[row, 0], out[row, 1] = (first + centre) * spacing, spread * spacing
        out[row, 2], out[row, 3] = third / (second * spread), fourth / (second * variance) - 3
    return out


@cache
def _mel_filters(bins: int, rate: int, count: int, low: float, high: float) -> Array:
    """Triangles of height one, evenly spaced in mel, [bins, count]."""
    bottom, top = mel(np.array([low, high]))
    edges = hertz_of_mel(np.linspace(bottom, top, count + 2))
    hertz = frequencies(bins, rate)
    triangles = [np.interp(hertz, edges[k : k + 3], [0, 1, 0]) for k in range(count)]
    return np.column_stack(triangles).astype(np.float32)


@cache
def _cosines(filters: int, count: int) -> Array:
    """The orthonormal DCT-II without its constant term, [filters, count]."""
    return np.ascontiguousarray(
        fft.dct(np.eye(filters), norm="ortho")[:, 1 : count + 1], np.float32
    )


def mfcc(power: Array, rate: int, *, count: int, filters: int, low: float, high: float) -> Array:
    """Coefficients 1 to `count` of the mel cepstrum, in dB. Digital silence has none."""
    energies = power @ _mel_filters(power.shape[1], rate, filters, low, high)
    cepstra = decibels(energies) @ _cosines(filters, count)
    cepstra[np.einsum("fk->f", energies) == 0] = np.nan
    return cepstra
