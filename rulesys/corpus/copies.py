"""Recordings that hold the same samples, whatever their names and formats."""

import hashlib
from collections.abc import Callable, Hashable, Mapping
from itertools import pairwise

import numpy as np

from rulesys.corpus import phones
from rulesys.corpus.audio import Audio
from rulesys.corpus.segments import SegmentTable
from rulesys.examples.arrays import Array, offsets_of

_BLOCK = 1 << 22


def originals(audios: Mapping[str, Audio]) -> dict[str, str]:
    """For each copy's name, that of its original: the first with the shortest path."""
    groups = [sorted(audios, key=lambda name: (name.count("/"), len(name), name))]
    # The second test reads everything, and is run only where the first left a doubt.
    tests: tuple[Callable[[Audio], Hashable], ...] = (_outline, _digest)
    for test in tests:
        alike: dict[tuple[int, Hashable], list[str]] = {}
        for at, group in enumerate(groups):
            for name in group:
                alike.setdefault((at, test(audios[name])), []).append(name)
        groups = [names for (_, key), names in alike.items() if len(names) > 1 and key is not None]
    return {copy: names[0] for names in groups for copy in names[1:]}


def copies_in(table: SegmentTable) -> dict[str, str]:
    """Those that repeat its labels too: an interview may be copied for each speaker's."""
    found = originals({recording.name: recording.audio for recording in table.recordings})
    if not found:
        return {}
    labels, edges = table.columns["label"], offsets_of(table.counts)
    pauses = [label for label in labels.symbols or () if label.lower() in phones.PAUSES]
    spoken = (labels.codes(pauses) < 0) & (labels.codes() >= 0)
    rows: dict[str, list[Array]] = {}
    for recording, (first, stop) in zip(table.recordings, pairwise(edges), strict=True):
        rows.setdefault(recording.name, []).append(first + np.flatnonzero(spoken[first:stop]))

    def spans(name: str) -> Array:
        own = np.concatenate(rows[name])
        return np.array([table.columns[edge].values[own] for edge in ("start", "end")])

    return {c: o for c, o in found.items() if _share_inside(spans(c), spans(o)) > 0.5}


def _share_inside(spans: Array, others: Array) -> float:
    """The share of the spans whose middle lies in one of the others."""
    (starts, ends), middles = np.sort(others), spans.mean(axis=0)
    inside = np.searchsorted(starts, middles, "right") > np.searchsorted(ends, middles)
    return float(inside.mean()) if len(middles) else 0.0


def _outline(audio: Audio) -> Hashable:
    return audio.rate, audio.length, audio.middle


def _digest(audio: Audio) -> Hashable:
    """None for digital silence, which is no copy of anything."""
    digest, sounds = hashlib.sha256(), False
    for first in range(0, audio.length, _BLOCK):
        samples = audio.read(audio.rate, first, min(first + _BLOCK, audio.length))
        digest.update(samples.tobytes())
        sounds = sounds or bool(np.ptp(samples))
    return digest.digest() if sounds else None
