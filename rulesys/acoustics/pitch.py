"""Tracking pitch: candidate periods for each frame, and the best path through them.

A path scores each voiced frame's correlation above a threshold, and pays for changes of pitch and
of voicing. The costs are for frames `STEP_MS` apart.
"""

from functools import cache

import numpy as np

from rulesys.acoustics.neighbourhoods import running_max, running_sum
from rulesys.acoustics.scales import decibels
from rulesys.examples.arrays import Array
from rulesys.kernels import kernel

STEP_MS = 5
# The band that is correlated ends here, or at this many times the top of the range if that is
# more. A wider band lets in frication and costs time; a narrower one loses telephone speech.
BAND_HZ, BAND_HARMONICS = 1000.0, 1.4
# The share of the window that is correlated with its like one period later. More resists noise;
# less follows quick changes and places the edges of voicing better.
CORRELATED_SHARE = 0.3
# Candidates kept for each frame. More cost time, and are seldom on the path.
CANDIDATES = 5
# A peak lower than this is no candidate. It saves time, and bars a path from crossing it.
LEAST_CORRELATION = 0.1
# Every multiple of a period correlates as well as the period does. This cost for each octave
# favours the shortest; too much of it takes a strong second harmonic for the pitch.
OCTAVE_COST = 0.04
# The correlation that makes a frame voiced, by its level in dB against the loudest nearby. Lower
# thresholds find more weak voicing, and more pitch in hum, echo and noise.
LEVELS_DB, THRESHOLDS = (-65.0, -25.0, -5.0), (3.05, 0.65, 0.5)
# "Nearby" is this far to either side. Less follows a quiet speaker sooner after a loud one, but
# takes the noise of shorter pauses for the loudest sound.
LOUDNESS_REACH_MS = 1500
# The loudest nearby counts as no less than this far below the loudest of the recording, which
# keeps hum in a long pause unvoiced. More suits a quiet second speaker, and lets in louder hum.
QUIETEST_SPEECH_DB = 20.0
# The costs of a jump of an octave and of a change of voicing. Higher ones give smoother paths,
# and lose real leaps and short stretches of voicing.
JUMP_COST, SWITCH_COST = 1.0, 0.4
# The voice's range is this many octaves around its mean pitch nearby, and a frame pays so much
# for each octave beyond. A tighter range mends more octave errors, and loses creak and falsetto.
RANGE_OCTAVES, RANGE_COST = 0.6, 0.4
# Half of a true pitch correlates as well as it does, so that cost would halve a voice's high peaks.
# Above the range it fades out between these correlations. Lower ones let in more doubling.
UNSURE, SURE = 0.9, 1.0
# The mean reaches this far to either side. More is steadier; less follows a change of speaker.
RANGE_REACH_MS = 2000
# A first pulse outweighs the quiet before it, so voicing would start a frame early. Its first frame
# is dropped if the level rises this much across it. Less also delays gentle onsets.
ONSET_RISE_DB = 4.0
# How far a frame's pitch can depend on others. Rival paths merge well within the extra time.
REACH_MS = LOUDNESS_REACH_MS + RANGE_REACH_MS + 1500
_FILTER_REACH = 6


def margin(rate: int, window: int) -> int:
    """The samples that `track` needs before the first centre and after the last."""
    return 2 * window + round((_FILTER_REACH + 4) * rate / (2 * BAND_HZ))


def track(
    samples: Array,
    centres: Array,
    rate: int,
    *,
    low: float,
    high: float,
    window: int,
    loudest: float,
    first: int = 0,
) -> Array:
    """The pitch in Hz at each of `centres`, which are `STEP_MS` apart; NaN where unvoiced.

    `window` (samples) holds two periods of `low`. `loudest` is the recording's level in dB, and
    `first` the place of samples[0] in it: all its excerpts are then decimated in one phase.
    """
    band = max(BAND_HZ, BAND_HARMONICS * high)
    factor = max(1, int(rate / (4 * band)))
    phase, slow = -first % factor, rate / factor
    smooth = _decimated(samples[phase:], _low_pass(min(0.5, band / rate), factor), factor)
    filtered = _without_rumble(smooth, _hann(int(slow / low / 2)))
    places = (centres - phase + factor // 2) // factor
    width = max(2, round(CORRELATED_SHARE * window / factor))
    octaves, merits = _candidates(filtered, places, width, slow, low, high)
    levels = decibels(_powers(filtered, places, _hann(round(0.4 * window / factor))))
    nearby = running_max(levels, LOUDNESS_REACH_MS // STEP_MS)
    levels = levels - np.maximum(nearby, loudest - QUIETEST_SPEECH_DB)
    scores = merits - np.interp(levels, LEVELS_DB, THRESHOLDS).astype(np.float32)[:, None]
    usual = _usual_pitch(_best_path(octaves, scores), levels)
    found = np.exp2(_best_path(octaves, scores - _range_costs(octaves, merits, usual)))
    found[1:-1][np.isnan(found[:-2]) & (levels[2:] - levels[:-2] > ONSET_RISE_DB)] = np.nan
    return np.clip(found, low, high).astype(np.float32)


def _usual_pitch(octaves: Array, levels: Array) -> Array:
    """The mean of the voiced frames nearby, in which loud ones count more; NaN if there is none."""
    # Whole numbers add up exactly, wherever the excerpt starts.
    weights = np.where(np.isnan(octaves), 0, np.ceil(1000 * 10 ** (levels / 40)))
    weighted = np.where(weights > 0, np.rint(weights * octaves * 1000), 0)
    reach = RANGE_REACH_MS // STEP_MS
    total = running_sum(weights, reach)
    return running_sum(weighted, reach) / np.where(total > 0, 1000 * total, np.nan)


def _range_costs(octaves: Array, merits: Array, usual: Array) -> Array:
    above = octaves - usual.astype(np.float32)[:, None]
    doubt = np.where(above > 0, np.clip((SURE - merits) / (SURE - UNSURE), 0, 1), 1)
    return RANGE_COST * doubt * np.fmax(np.abs(above) - RANGE_OCTAVES, 0)


@cache
def _hann(reach: int) -> Array:
    shape = np.hanning(2 * reach + 3)[1:-1]
    return (shape / shape.sum()).astype(np.float32)


@cache
def _low_pass(cutoff: float, factor: int) -> Array:
    """A windowed sinc; `cutoff` is in cycles a sample."""
    reach = _FILTER_REACH * factor
    taps = np.sinc(2 * cutoff * np.arange(-reach, reach + 1)) * _hann(reach)
    return (taps / taps.sum()).astype(np.float32)


@kernel("f4[::1](f4[::1], f4[::1], i8)")
def _decimated(samples: Array, taps: Array, factor: int) -> Array:
    """Every `factor`th sample, filtered without delay; zero where the taps pass either end."""
    out = np.zeros(len(samples) // factor, np.float32)
    reach = len(taps) // 2
    for at in range(reach // factor, len(out) - reach // factor):
        near, total = samples[at * factor - reach :], np.float32(0)
        for k in range(len(taps)):
            total += taps[k] * near[k]
        out[at] = total
    return out


@kernel("f4[::1](f4[::1], f4[::1])")
def _without_rumble(samples: Array, taps: Array) -> Array:
    """Less the weighted mean around each sample. A constant signal gives exact zeros."""
    out = np.zeros(len(samples), np.float32)
    reach = len(taps) // 2
    for at in range(reach, len(samples) - reach):
        near, total = samples[at - reach :], np.float32(0)
        for k in range(len(taps)):
            total += taps[k] * (samples[at] - near[k])
        out[at] = total
    return out


@kernel("f4[::1](f4[::1], i8[::1], f4[::1])")
def _powers(samples: Array, centres: Array, weights: Array) -> Array:
    out = np.empty(len(centres), np.float32)
    for row in range(len(centres)):
        near, total = samples[centres[row] - len(weights) // 2 :], np.float32(0)
        for k in range(len(weights)):
            total += weights[k] * near[k] * near[k]
        out[row] = total
    return out


@kernel("UniTuple(f4[:, ::1], 2)(f4[::1], i8[::1], i8, f8, f8, f8)")
def _candidates(
    samples: Array, centres: Array, width: int, rate: float, low: float, high: float
) -> tuple[Array, Array]:
    """Peaks of the normalised cross-correlation: log₂ of their pitch, and their merit.

    The two stretches that are compared lie evenly about the centre, whatever the lag.
    Places that no peak fills have a merit of -inf.
    """
    shortest, longest = max(2, int(rate / high)), int(rate / low) + 1
    octaves = np.zeros((len(centres), CANDIDATES), np.float32)
    merits = np.full((len(centres), CANDIDATES), -np.inf, np.float32)
    reach = (width + longest + 3) // 2
    r, squares = np.zeros(longest + 2, np.float32), np.zeros(2 * reach + 2)
    for row in range(len(centres)):
        x = samples[centres[row] - reach :]
        for n in range(2 * reach + 1):
            squares[n + 1] = squares[n] + x[n] * x[n]
        for lag in range(shortest - 1, longest + 2):
            at = reach - (width + lag) // 2
            early, late, product = x[at:], x[at + lag :], np.float32(0)
            for n in range(width):
                product += early[n] * late[n]
            power = (squares[at + width] - squares[at]) * (
                squares[at + lag + width] - squares[at + lag]
            )
            r[lag] = product / np.sqrt(power + 1e-30)
        for lag in range(shortest, longest + 1):
            if r[lag] > LEAST_CORRELATION and r[lag - 1] < r[lag] >= r[lag + 1]:
                # A peak of a narrow band is nearer a cosine than a parabola.
                turn = np.arccos(max(-0.9, min(0.9999, (r[lag - 1] + r[lag + 1]) / (2 * r[lag]))))
                lean = (r[lag + 1] - r[lag - 1]) / (2 * r[lag] * np.sin(turn))
                hertz = rate / (lag + np.arctan(lean) / turn)
                octave = np.log2(hertz)
                merit = min(1.0, r[lag] * np.sqrt(1 + lean * lean)) + OCTAVE_COST * octave
                weakest = merits[row].argmin()
                if merit > merits[row, weakest] and 0.99 * low < hertz < 1.01 * high:
                    octaves[row, weakest], merits[row, weakest] = octave, merit
        # The best keeps its whole correlation, so that low voices are as voiced as high ones.
        merits[row] -= OCTAVE_COST * octaves[row, merits[row].argmax()]
    return octaves, merits


@kernel("f8[::1](f4[:, ::1], f4[:, ::1])")
def _best_path(octaves: Array, scores: Array) -> Array:
    """Viterbi's search. The state after the candidates is "unvoiced", which scores 0."""
    frames, unvoiced = octaves.shape
    came_from = np.empty((frames, unvoiced + 1), np.int8)
    totals, following = np.zeros(unvoiced + 1), np.zeros(unvoiced + 1)
    for row in range(frames):
        before = octaves[max(0, row - 1)]
        for k in range(unvoiced):
            best, source = totals[unvoiced] - SWITCH_COST, unvoiced
            for j in range(unvoiced):
                total = totals[j] - JUMP_COST * abs(octaves[row, k] - before[j])
                if total > best:
                    best, source = total, j
            following[k], came_from[row, k] = best + scores[row, k], source
        best, source = totals[unvoiced], unvoiced
        for j in range(unvoiced):
            if totals[j] - SWITCH_COST > best:
                best, source = totals[j] - SWITCH_COST, j
        following[unvoiced], came_from[row, unvoiced] = best, source
        for k in range(unvoiced + 1):
            totals[k] = following[k] - best
    path, state = np.full(frames, np.nan), totals.argmax()
    for row in range(frames - 1, -1, -1):
        if state < unvoiced:
            path[row] = octaves[row, state]
        state = came_from[row, state]
    return path
