"""Recordings that hold the same samples, whatever their names and formats."""

import hashlib
from collections.abc import Callable, Hashable, Mapping

import numpy as np

from rulesys.corpus.audio import Audio

_PROBE = 256
_BLOCK = 1 << 22


def originals(audios: Mapping[str, Audio]) -> dict[str, str]:
    """For each copy's name, that of its original: the first with the shortest path."""
    groups = [sorted(audios, key=lambda name: (name.count("/"), len(name), name))]
    # Each test is dearer than the one before, and is run only where that left a doubt.
    tests: tuple[Callable[[Audio], Hashable], ...] = (_shape, _middle, _digest)
    for test in tests:
        alike: dict[tuple[int, Hashable], list[str]] = {}
        for at, group in enumerate(groups):
            for name in group:
                alike.setdefault((at, test(audios[name])), []).append(name)
        groups = [names for (_, key), names in alike.items() if len(names) > 1 and key is not None]
    return {copy: names[0] for names in groups for copy in names[1:]}


def _shape(audio: Audio) -> Hashable:
    return audio.rate, audio.length


def _middle(audio: Audio) -> Hashable:
    return audio.read(audio.rate, audio.length // 2, audio.length // 2 + _PROBE).tobytes()


def _digest(audio: Audio) -> Hashable:
    """None for digital silence, which is no copy of anything."""
    digest, sounds = hashlib.sha256(), False
    for first in range(0, audio.length, _BLOCK):
        samples = audio.read(audio.rate, first, min(first + _BLOCK, audio.length))
        digest.update(samples.tobytes())
        sounds = sounds or bool(np.ptp(samples))
    return digest.digest() if sounds else None
