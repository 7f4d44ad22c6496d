"""Recordings laid end to end, so that one array operation serves many short files.

They are read in chunks of about a minute, and only a few chunks are in memory at a time.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from rulesys.acoustics.scales import decibels
from rulesys.corpus.audio import Audio
from rulesys.examples.arrays import Array, offsets_of

CHUNK_SECONDS = 60
BLOCK_SAMPLES = 500_000


class AudioBuffer:
    """Several short recordings or one long one. No window may be wider than `widest` samples."""

    def __init__(self, audios: Sequence[Audio], rate: int, widest: int) -> None:
        self.audios, self.rate, self.widest = audios, rate, widest
        self.margin = widest // 2 + 2
        self.lengths = np.array([audio.length_at(rate) for audio in audios])
        self.durations = np.array([audio.duration for audio in audios])
        self.starts = offsets_of(self.lengths + 2 * self.margin)[:-1]
        self.chunk_length = CHUNK_SECONDS * rate if len(audios) == 1 else 1 << 62
        self._loaded: dict[int, Array] = {}
        self._loudest: dict[int, float] = {}
        # Once it has freed a block this large, glibc stops handing each block of frames back to
        # the system, only to fault it in again: a fifth of the time for simple descriptors.
        np.empty(12_000_000, np.uint8)

    def positions(self, recording: Array, times: Array) -> Array:
        """The sample nearest each time (ms), held within its recording. Halves round up."""
        samples = np.floor(np.nan_to_num(times) * (self.rate / 1000) + 0.5 + 1e-6)
        held = np.clip(samples, 0, self.lengths[recording] - 1).astype(np.int64)
        return self.starts[recording] + held

    def blocks(self, positions: Array) -> Iterator[Array]:
        """Sorted positions, a few at a time, and never of two chunks together."""
        size = max(16, BLOCK_SAMPLES // self.widest)
        chunks = positions // self.chunk_length
        for within in np.split(positions, np.flatnonzero(np.diff(chunks)) + 1):
            for first in range(0, len(within), size):
                yield within[first : first + size]

    def around(self, block: Array) -> tuple[Array, Array]:
        """Samples, and a block's positions among them."""
        chunk = int(block[0] // self.chunk_length)
        return self._chunk(chunk), block - chunk * self.chunk_length + self.margin

    def samples(self, recording: int, first: int, stop: int) -> Array:
        """A stretch that overlaps a recording, mirrored past the recording's ends."""
        start, size = int(self.starts[recording]), self.chunk_length
        low, high = max(0, first), min(stop, int(self.lengths[recording]))
        pieces = []
        for chunk in range((start + low) // size, (start + high - 1) // size + 1):
            shift = start - chunk * size
            pieces.append(
                self._chunk(chunk)[self.margin :][max(0, shift + low) : min(size, shift + high)]
            )
        inside, beyond = np.concatenate(pieces), (low - first, stop - high)
        return np.pad(inside, beyond, mode="reflect") if any(beyond) else inside

    def loudest(self, recording: int) -> float:
        """The level in dB of a recording's loudest quarter of a second. It reads all of it."""
        if recording not in self._loudest:
            length = int(self.lengths[recording])
            width = min(length, self.rate // 4)
            stop, stride, powers = length // width * width, width * 4 * CHUNK_SECONDS, []
            for first in range(0, stop, stride):
                pieces = self.samples(recording, first, min(first + stride, stop))
                powers.append(pieces.reshape(-1, width).var(axis=1).max())
            self._loudest[recording] = float(decibels(np.array(powers)).max())
        return self._loudest[recording]

    def _chunk(self, chunk: int) -> Array:
        """Its neighbours are kept, since context reaches across a chunk's ends."""
        if chunk not in self._loaded:
            near = {k: samples for k, samples in self._loaded.items() if abs(k - chunk) < 3}
            self._loaded = near | {chunk: self._load(chunk)}
        return self._loaded[chunk]

    def _load(self, chunk: int) -> Array:
        first = chunk * self.chunk_length
        pieces = [
            audio.read(
                self.rate, first - self.margin, min(first + self.chunk_length, length) + self.margin
            )
            for audio, length in zip(self.audios, self.lengths.tolist(), strict=True)
        ]
        return pieces[0] if len(pieces) == 1 else np.concatenate(pieces)
