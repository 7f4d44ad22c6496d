"""Glottal pulses, found by matching each cycle's waveform with the next, as Praat does."""

from itertools import pairwise

import numpy as np

from rulesys.examples.arrays import Array
from rulesys.kernels import kernel

# A cycle is sought within this factor of the tracked period. Wider follows rougher voices, but may
# match a formant's ripple in place of the next pulse.
CYCLE_SEARCH = 1.25
# A worse match than this is no cycle. Higher drops the rough cycles that jitter is meant to count.
LEAST_MATCH = 0.3
# Cycles that match this well are followed for so many frames past the ends of voicing. A lower
# match or more frames keep more of a vowel's edges, and take in more of the formants' ringing.
EDGE_MATCH, EDGE_FRAMES = 0.7, 1
# A pulse's amplitude is read this share of a period to either side of it, as in Praat.
PULSE_REACH = 0.2
# Long voicing is cut at multiples of this time, which bounds how far a pulse depends on others.
# Each cut loses a cycle or two.
PIECE_MS = 2000
REACH_MS = 2 * PIECE_MS + 500
LOWEST_PITCH = 20


def margin(rate: int) -> int:
    """The samples that `pulses` needs before the first frame and after the last."""
    return 4 * rate // LOWEST_PITCH


def pulses(samples: Array, grid: Array, periods: Array, rate: int, step: int, first: int) -> Array:
    """[pulses, 4], in order: the place, the cycles' lengths before and after, and the amplitude.

    `periods` are at the places of `grid`, `step` apart, and NaN where unvoiced. All are in samples
    of the recording, of which samples[0] is number `first`. A cycle that is not found is NaN.
    """
    voiced = (periods >= 4) & (periods <= rate / LOWEST_PITCH)
    piece, spare = round(PIECE_MS * rate / 1000 / step), margin(rate)
    found = [np.empty((0, 4))]
    for start, stop in np.flatnonzero(np.diff(voiced, prepend=False, append=False)).reshape(-1, 2):
        inner = np.arange(start + piece // 2, stop - piece // 2)
        for a, b in pairwise([start, *inner[grid[inner] // step % piece == 0], stop]):
            own = samples[grid[a] - first - spare : grid[b - 1] - first + spare]
            marks = _marks(own - own[spare : 1 - spare].mean(), periods[a:b], spare, step)
            marks[:, 0] += grid[a] - spare
            found.append(marks)
    joined = np.concatenate(found)
    return joined[np.argsort(joined[:, 0], kind="stable")]


def nearest_pulses(found: Array, places: Array) -> Array:
    """The row of the pulse nearest each place, with its offset from there in place of its own.

    NaN where that pulse is more than a cycle away.
    """
    if not len(found):
        return np.full((len(places), 4), np.nan)
    rows = found[np.searchsorted((found[1:, 0] + found[:-1, 0]) / 2, places)]
    rows[:, 0] -= places
    rows[~(np.abs(rows[:, 0]) <= np.fmax(rows[:, 1], rows[:, 2]))] = np.nan
    return rows


@kernel("f8[:, ::1](f4[::1], f8[::1], i8, i8)")
def _marks(x: Array, periods: Array, start: int, step: int) -> Array:
    """The pulses of one voiced stretch whose first frame is at `start`, from its middle outward."""

    def next_cycle(pulse: int, period: float, direction: int) -> tuple[float, float]:
        """The lag at which one period around the pulse matches best, and that correlation."""
        half = int(period / 2)
        low, high = int(period / CYCLE_SEARCH), int(period * CYCLE_SEARCH) + 1
        own, matches = x[pulse - half : pulse + half + 1], np.empty(high - low + 3)
        for at in range(len(matches)):
            other = x[pulse - half + direction * (low - 1 + at) :]
            product, squares = np.float32(0), np.float32(1e-30)
            for n in range(len(own)):
                product += own[n] * other[n]
                squares += other[n] * other[n]
            matches[at] = product / np.sqrt(squares)
        best, lag = 0.0, period
        for at in range(1, len(matches) - 1):
            before, match, after = matches[at - 1], matches[at], matches[at + 1]
            if before < match >= after and match > best:
                best = match
                lag = low - 1 + at + (after - before) / (2 * (2 * match - before - after))
        return lag, best / np.sqrt((own * own).sum() + 1e-30)

    def amplitude(pulse: float, before: float, after: float) -> float:
        """The root mean square under a Hann window."""
        squares, weights = 0.0, 0.0
        for n in range(int(pulse - before) + 1, int(pulse + after) + 1):
            weight = 0.5 + 0.5 * np.cos(np.pi * (n - pulse) / (before if n < pulse else after))
            squares, weights = squares + (weight * x[n]) ** 2, weights + weight**2
        return float(np.sqrt(squares / weights))

    # A cycle is at least half the shortest period long, which bounds the count on each side.
    most = int(2 * (len(periods) + 2 * EDGE_FRAMES) * step / periods.min()) + 2
    found, ends = np.full((2 * most + 1, 4), np.nan), np.full(2, most)
    middle = (len(periods) - 1) // 2
    half, centre = int(periods[middle] / 2), start + middle * step
    found[most, 0] = centre - half + np.abs(x[centre - half : centre + half + 1]).argmax()
    for side in range(2):
        direction, at, going = 2 * side - 1, most, True
        while going and 0 < at < 2 * most:
            frame = min(len(periods) - 1, max(0, int((found[at, 0] - start) / step + 0.5)))
            lag, match = next_cycle(int(found[at, 0] + 0.5), periods[frame], direction)
            at += direction
            found[at, 0] = found[at - direction, 0] + direction * lag
            beyond = abs((found[at, 0] - start) / step - (len(periods) - 1) / 2) - len(periods) / 2
            matched = match > (LEAST_MATCH if beyond <= 0 else EDGE_MATCH)
            if matched:
                found[at - direction, 1 + side] = found[at, 2 - side] = lag
                ends[side] = at
            going = beyond <= (EDGE_FRAMES if matched else 0)
    for at in range(ends[0], ends[1] + 1):
        pulse, before, after = found[at, 0], found[at, 1], found[at, 2]
        if before + after > 0:
            found[at, 3] = amplitude(pulse, PULSE_REACH * before, PULSE_REACH * after)
    return found[ends[0] : ends[1] + 1].copy()
