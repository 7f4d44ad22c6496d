"""Formants from selective linear prediction, with the ceiling chosen frame by frame."""

from functools import cache

import numpy as np

from rulesys.acoustics.lpc import levinson
from rulesys.acoustics.spectra import band_weights, frequencies
from rulesys.examples.arrays import Array
from rulesys.kernels import kernel

POLES = 5
# From a long vocal tract to a young child's. Five resonances should lie below the right one.
CEILINGS = (4800.0, 5400.0, 6000.0, 6700.0)
_SHARPNESS_WEIGHTS = np.array([1, 1, 0.5])


def formants(power: Array, rate: int, ceilings: tuple[float, ...] = CEILINGS) -> Array:
    """[frames, 5, 2] of frequency and bandwidth in Hz, from pre-emphasised power spectra.

    Too low a ceiling spends a pole on a broad false formant, and too high a one merges two into
    a broad one. So each frame keeps the ceiling that makes its first three formants sharpest.
    """
    correlations = power.astype(np.float64) @ np.hstack(
        [_correlator(power.shape[1], rate, c) for c in ceilings]
    )
    models = levinson(correlations.reshape(-1, 2 * POLES + 1))
    tops = np.tile(np.minimum(ceilings, rate / 2), len(power))
    tried = _poles(models, tops).reshape(len(power), len(ceilings), POLES, 2)
    breadth = np.nan_to_num(np.log(tried[:, :, :3, 1] + 100), nan=8) @ _SHARPNESS_WEIGHTS
    return tried[np.arange(len(power)), breadth.argmin(axis=1)]


@cache
def _correlator(bins: int, rate: int, ceiling: float) -> Array:
    """Takes a power spectrum to the autocorrelation of its part below a ceiling."""
    ceiling = min(ceiling, rate / 2)
    angles = np.outer(np.pi * frequencies(bins, rate) / ceiling, np.arange(2 * POLES + 1))
    return np.cos(angles) * band_weights(bins, rate, 0, ceiling)[:, None]


@kernel("f8[:, :, ::1](f8[:, ::1], f8[::1])")
def _poles(models: Array, ceilings: Array) -> Array:
    """Frequency and bandwidth of each complex pole, rising; by Laguerre's method with deflation."""
    order = models.shape[1]
    found = np.full((len(models), order // 2, 2), np.nan)
    a = np.ones(order + 1)
    for row in range(len(models)):
        ceiling = ceilings[row]
        for k in range(order):
            a[k + 1] = models[row, k]
        degree, count = (0 if np.isnan(a[order]) else order), 0
        while degree >= 2:
            # Start near where a uniform tube has its highest resonance that is left.
            angle = np.pi * (degree - 1) / order
            z = 0.9 * complex(np.cos(angle), np.sin(angle))
            for turn in range(1, 40):
                p, slope, bend = 1.0 + 0j, 0j, 0j
                for k in range(1, degree + 1):
                    bend, slope, p = bend * z + slope, slope * z + p, p * z + a[k]
                square = (degree - 1) * ((degree - 1) * slope * slope - 2 * degree * p * bend)
                size = np.sqrt(square.real**2 + square.imag**2)
                real, imaginary = (
                    np.sqrt(abs(size + square.real) / 2),
                    np.sqrt(abs(size - square.real) / 2),
                )
                root = complex(real, imaginary if square.imag >= 0 else -imaginary)
                below = slope + root if (slope * root.conjugate()).real >= 0 else slope - root
                step = (
                    degree * p * below.conjugate() * (1 / (below.real**2 + below.imag**2 + 1e-300))
                )
                z -= step * (1.0 if turn % 8 else 0.5)
                if step.real**2 + step.imag**2 < 1e-8:
                    break
            if abs(z.imag) < 1e-6:
                for k in range(1, degree):
                    a[k] += z.real * a[k - 1]
                degree -= 1
                continue
            twice, radius = 2 * z.real, z.real**2 + z.imag**2
            a[1] += twice
            for k in range(2, degree - 1):
                a[k] += twice * a[k - 1] - radius * a[k - 2]
            degree -= 2
            hertz = np.arctan2(abs(z.imag), z.real) * ceiling / np.pi
            if 50 < hertz < ceiling - 50:
                at = count
                while at and found[row, at - 1, 0] > hertz:
                    found[row, at, 0], found[row, at, 1] = (
                        found[row, at - 1, 0],
                        found[row, at - 1, 1],
                    )
                    at -= 1
                found[row, at, 0], found[row, at, 1] = hertz, abs(np.log(radius)) * ceiling / np.pi
                count += 1
    return found
