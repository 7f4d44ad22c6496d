"""What recordings' voices show about who speaks: their pitch, and their spectrum's fine shape.

Pitch tells most, since it hardly depends on the vowel. The spectrum also tells speakers of one
pitch apart, but in short recordings it follows the word as much as the voice.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from rulesys.corpus.audio import Audio
from rulesys.corpus.segments import Recording
from rulesys.descriptors.builtins import BUILTINS
from rulesys.descriptors.measuring import measure
from rulesys.examples.arrays import Array
from rulesys.examples.table import Rows
from rulesys.language.checker import Checker
from rulesys.language.graph import Node
from rulesys.language.parser import Source, parse
from rulesys.language.signatures import Scope
from rulesys.workers import Workers

RATE, STEP_MS = 16_000, 20.0
# A long recording is heard in this many stretches, of this many seconds.
STRETCHES, SECONDS = 3, 2
# Frames this far below a recording's loud speech are pauses and weak consonants.
LOUD_DB = 20
# Between two neutral recordings, one person's pitch differs by 0.5 to 1.6 semitones in the median,
# and that of a mixed group by 4 or more.
ONE_VOICE = 2.5
# The first coefficients follow the vowel. The rest are scaled to differ as much as semitones do.
_FINE, _SCALE = slice(6, None), 1 / (2 * np.sqrt(18))
_CUES = ("energy()", "semitones(pitch())", "mfcc(count: 24, filters: 40)")


@dataclass(frozen=True, eq=False)
class Voices:
    """For each recording, [the whole, its first half, its second half] by [pitch, spectrum...].

    Pitch is in semitones. What a recording does not show is NaN.
    """

    prints: Array

    @property
    def pitch(self) -> Array:
        return self.prints[:, 0, 0]

    @cached_property
    def spectral_distances(self) -> Array:
        return _distances(self.prints[:, 0, 1:])

    def repetition(self) -> tuple[float, float, float]:
        """The usual distance to the nearest other recording, between a recording's halves, and
        between any two recordings. A voice that is heard twice makes the first one small.
        """
        known = self.prints[~np.isnan(self.prints).any(axis=(1, 2))]
        if len(known) < 2:
            return 0.0, 1.0, 1.0
        distances = _distances(known[:, 0])
        nearest = (distances + np.diag(np.full(len(known), np.inf))).min(axis=1)
        halves = np.linalg.norm(known[:, 1] - known[:, 2], axis=1)
        pairs = distances[np.triu_indices(len(known), 1)]
        return float(np.median(nearest)), float(np.median(halves)), float(np.median(pairs))


def _distances(points: Array) -> Array:
    return np.linalg.norm(points[:, None] - points, axis=-1)


@cache
def _cues() -> list[Node]:
    checker = Checker(Scope(BUILTINS, {}, RATE))
    return [checker.check(parse(Source(text), "expression")) for text in _CUES]


def hear(audios: Sequence[Audio], workers: Workers) -> Voices:
    recordings = [Recording("", _excerpt(audio), {}) for audio in audios]
    times = [np.arange(0.0, each.audio.duration, STEP_MS) for each in recordings]
    owner = np.repeat(np.arange(len(times), dtype=np.int32), [len(own) for own in times])
    rows = Rows(owner, {}, owner, np.concatenate(times))
    values = measure(_cues(), recordings, rows, RATE, workers)
    level, pitch, cepstra = (np.asarray(values[node.key]) for node in _cues())
    frames = np.column_stack([level, pitch, cepstra[:, _FINE] * _SCALE])
    return Voices(
        np.array([_print(own) for own in np.split(frames, np.flatnonzero(np.diff(owner)) + 1)])
    )


def _excerpt(audio: Audio) -> Audio:
    length, size = audio.length_at(RATE), SECONDS * RATE
    if length <= STRETCHES * size:
        return audio
    starts = ((np.arange(STRETCHES) + 0.5) * length / STRETCHES - size / 2).astype(int).tolist()
    samples = np.concatenate([audio.read(RATE, start, start + size) for start in starts])
    return Audio(samples, RATE, len(samples))


def _print(frames: Array) -> Array:
    """From a level, a pitch and a spectrum for each frame."""
    loud = frames[frames[:, 0] > np.percentile(frames[:, 0], 95) - LOUD_DB]
    voiced = loud[~np.isnan(loud[:, 1])]
    used = voiced if len(voiced) > 1 else loud
    parts = (used, used[: (len(used) + 1) // 2], used[len(used) // 2 :])
    return np.array([[np.median(part[:, 1]), *part[:, 2:].mean(axis=0)] for part in parts])


def spread_sample(groups: Array, most_groups: int, each: int) -> Array:
    """Positions of a few members of each of some groups, spread evenly over both."""

    def spread(items: Array, most: int) -> Array:
        return items[np.linspace(0, len(items) - 1, min(most, len(items))).astype(int)]

    chosen = spread(np.unique(groups), most_groups)
    return np.concatenate([spread(np.flatnonzero(groups == group), each) for group in chosen])


def less_medians(pitch: Array, groups: Array) -> Array:
    """Pitch without what each group, such as a tone or an emotion, adds to it."""
    rest = pitch.copy()
    for group in np.unique(groups[~np.isnan(pitch)]):
        rest[groups == group] -= np.nanmedian(pitch[groups == group])
    return rest


def pitch_gap(pitch: Array, groups: Array | None = None, quantile: float = 0.5) -> float:
    """How many semitones two recordings of one group usually differ by; 0 if none can tell."""
    first, second = np.triu_indices(len(pitch), 1)
    gaps = np.abs(pitch[first] - pitch[second])
    gaps = gaps[~np.isnan(gaps) & (True if groups is None else groups[first] == groups[second])]
    return float(np.quantile(gaps, quantile)) if len(gaps) else 0.0


def likeness(distances: Array, groups: Array, within: Array | None = None) -> float:
    """The chance that two recordings of one group are more alike than two of different groups.

    With `within`, only pairs that share that value count. It is 0.5 where luck could explain it.
    """
    first, second = np.triu_indices(len(groups), 1)
    counted = ~np.isnan(distances[first, second])
    if within is not None:
        counted &= within[first] == within[second]
    first, second = first[counted], second[counted]
    pairs, same = distances[first, second], groups[first] == groups[second]
    if same.all() or not same.any():
        return 0.5
    apart = np.sort(pairs[~same])
    nearer = (
        np.searchsorted(apart, pairs[same]) + np.searchsorted(apart, pairs[same], "right")
    ) / 2
    chance = 1 - float(nearer.mean()) / len(apart)
    # Pairs share their recordings, so only as many count as there are repeats within groups.
    repeats = len(np.unique(second[same]))
    return chance if (chance - 0.5) * np.sqrt(12 * repeats) > 2.3 else 0.5
