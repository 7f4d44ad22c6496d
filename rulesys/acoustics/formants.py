"""Formants from selective linear prediction, along the best path through several ceilings."""

from functools import cache

import numpy as np

from rulesys.acoustics.lpc import levinson
from rulesys.acoustics.neighbourhoods import median_of_three, running_max
from rulesys.acoustics.roots import complex_roots
from rulesys.acoustics.spectra import band_weights, frequencies
from rulesys.examples.arrays import Array
from rulesys.kernels import kernel

POLES = 5
# From a long vocal tract to a young child's. Five resonances should lie below the right one.
CEILINGS = (4800.0, 5400.0, 6000.0, 6700.0)
# Frames lie this share of a window apart. Closer ones cost time; farther ones miss short bursts.
STEP_SHARE = 0.2
# A path pays for the change in each log formant, and for each step between ceilings. Higher costs
# mend more single frames, and hold a wrong ceiling for longer after a change of speaker.
JUMP_COST, SWITCH_COST = 10.0, 2.0
# A frame counts by its strength against the strongest within this many frames, so that vowels
# choose the ceiling for the glides beside them. More lets loud vowels choose for weak ones.
STRENGTH_REACH = 100
# Frication and silence have no formants to continue, so each of their frames stands alone. A frame
# is sonorant if its power in F1's band exceeds this against the rest. Higher also cuts high vowels.
FIRST_FORMANT_HZ, SONORANT_DB = 1000.0, -15.0
# How far a frame's formants can depend on others. Rival paths merge well within this time.
REACH_MS = 5000
_SHARPNESS_WEIGHTS = np.array([1, 1, 0.5])


def candidates(
    power: Array, rate: int, ceilings: tuple[float, ...] = CEILINGS, highest: float = np.inf
) -> Array:
    """[frames, ceilings, 5, 2] of frequency and bandwidth in Hz, from pre-emphasised spectra.

    Where the signal ends below a ceiling, it holds fewer resonances, and gets fewer poles.
    """
    tops = np.minimum(ceilings, min(highest, rate / 2))
    counts = np.maximum(np.round(POLES * tops / ceilings), 3).astype(int)
    settings = sorted(
        set(zip(tops.tolist(), counts.tolist(), strict=True)), key=lambda s: (-s[1], s[0])
    )
    found = np.full((len(power), len(settings), POLES, 2), np.nan, np.float32)
    for count in set(counts.tolist()):
        own = {at: top for at, (top, poles) in enumerate(settings) if poles == count}
        lags = 2 * count + 1
        correlators = [_correlator(power.shape[1], rate, top)[:, :lags] for top in own.values()]
        models = levinson((power.astype(np.float64) @ np.hstack(correlators)).reshape(-1, lags))
        poles = _resonances(models, np.tile(np.array(list(own.values()), float), len(power)))
        found[:, list(own), :count] = poles.reshape(len(power), len(own), count, 2)
    return found


def band_powers(power: Array, rate: int) -> Array:
    """[frames, 2]: the power below `FIRST_FORMANT_HZ`, and above."""
    low = band_weights(power.shape[1], rate, 0, FIRST_FORMANT_HZ)
    return np.column_stack([np.einsum("fk,k->f", power, share) for share in (low, 1 - low)])


def track(tried: Array, bands: Array) -> Array:
    """[frames, 5, 2] from the `candidates` and `band_powers` of consecutive frames.

    Too low a ceiling spends a pole on a broad false formant, and too high a one merges two into
    a broad one. So the path keeps the first three formants sharp, as well as continuous.
    """
    breadth = np.nan_to_num(np.log(tried[:, :, :3, 1] + 100), nan=8) @ _SHARPNESS_WEIGHTS
    logs = np.nan_to_num(np.log(tried[:, :, :3, 0]), nan=8.5)
    strength = bands.sum(axis=1) ** 0.25
    weights = strength / np.maximum(running_max(strength, STRENGTH_REACH), np.float32(1e-20))
    sonorant = bands[:, 0] > 10 ** (SONORANT_DB / 10) * bands[:, 1]
    found = tried[np.arange(len(tried)), _best_path(logs, breadth, weights, sonorant)]
    return np.where(sonorant[:, None, None], median_of_three(found), found)


@kernel("i8[::1](f4[:, :, ::1], f8[:, ::1], f4[::1], b1[::1])")
def _best_path(logs: Array, costs: Array, weights: Array, sonorant: Array) -> Array:
    """Viterbi's search. A change is free unless both frames are sonorant."""
    frames, count = costs.shape
    came_from, totals = np.zeros((frames, count), np.int8), np.zeros((frames + 1, count))
    for row in range(frames):
        before = max(0, row - 1)
        shared, linked = min(weights[row], weights[before]), sonorant[row] and sonorant[before]
        for k in range(count):
            best = np.inf
            for j in range(count):
                jump = 0.0
                for n in range(logs.shape[2]):
                    jump += min(1.0, abs(logs[row, k, n] - logs[before, j, n]))
                change = shared * JUMP_COST * jump + SWITCH_COST * abs(j - k)
                total = totals[row, j] + (change if linked else 0.0)
                if total < best:
                    best, came_from[row, k] = total, j
            totals[row + 1, k] = best + weights[row] * costs[row, k]
    path, state = np.empty(frames, np.int64), totals[frames].argmin()
    for row in range(frames - 1, -1, -1):
        path[row], state = state, came_from[row, state]
    return path


@cache
def _correlator(bins: int, rate: int, ceiling: float) -> Array:
    """Takes a power spectrum to the autocorrelation of its part below a ceiling."""
    angles = np.outer(np.pi * frequencies(bins, rate) / ceiling, np.arange(2 * POLES + 1))
    return np.cos(angles) * band_weights(bins, rate, 0, ceiling)[:, None]


def _resonances(models: Array, ceilings: Array) -> Array:
    """[models, poles, 2]: the frequency and bandwidth of each complex pole, rising."""
    real, imaginary = complex_roots(models)
    scale = (ceilings / np.pi).astype(np.float32)
    hertz = np.arctan2(imaginary, real) * scale
    widths = np.abs(np.log(real * real + imaginary * imaginary)) * scale
    return _rising(hertz, widths, ceilings)[:, : models.shape[1] // 2]


@kernel("f4[:, :, ::1](f4[:, ::1], f4[:, ::1], f8[::1])")
def _rising(hertz: Array, widths: Array, ceilings: Array) -> Array:
    """From [poles, models], without the poles within 50 Hz of either end."""
    found = np.full((len(ceilings), len(hertz), 2), np.nan, np.float32)
    for row in range(len(ceilings)):
        for k in range(len(hertz)):
            if 50 < hertz[k, row] < ceilings[row] - 50:
                at = 0
                for j in range(len(hertz)):
                    at += (hertz[j, row] > 50) & (hertz[j, row] < hertz[k, row])
                found[row, at, 0], found[row, at, 1] = hertz[k, row], widths[k, row]
    return found
