"""Recordings laid end to end, so that one array operation serves many short files.

A long one is read in chunks, and only a few chunks are in memory at a time.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from rulesys.acoustics.scales import decibels
from rulesys.corpus.audio import Audio
from rulesys.examples.arrays import Array, offsets_of
from rulesys.kernels import kernel

# The samples in a block of frames. Fewer stay in the processor's cache, and cost more calls.
BLOCK_SAMPLES = 300_000
# A recording's loudest is that of its loudest part of a second.
LOUD_PARTS = 4


class AudioBuffer:
    """Several short recordings or one long one. No window may be wider than `widest` samples.

    A long one's chunks are as long as `home`, the samples that are likely to be wanted.
    Its `loudest` level is given, since only a part of it is read.
    """

    def __init__(
        self,
        audios: Sequence[Audio],
        rate: int,
        widest: int,
        home: range | None = None,
        loudest: float | None = None,
    ) -> None:
        self.audios, self.rate, self.margin = audios, rate, widest // 2 + 2
        self.lengths = np.array([audio.length_at(rate) for audio in audios], np.int64)
        self.durations = np.array([audio.duration for audio in audios])
        self.starts = offsets_of(self.lengths + 2 * self.margin)[:-1]
        self._origin, self._chunk_length = (home.start, len(home)) if home else (0, 1 << 62)
        self._loaded: dict[int, Array] = {}
        self._loudest = {} if loudest is None else {0: loudest}

    def positions(self, recording: Array, times: Array) -> Array:
        """The sample nearest each time (ms), held within its recording. Halves round up."""
        samples, owners = times * np.float64(self.rate / 1000), np.asarray(recording, np.int32)
        return _nearest(samples, np.ascontiguousarray(owners), self.starts, self.lengths)

    def blocks(self, positions: Array, window: int) -> Iterator[slice]:
        """Sorted positions, a few at a time, and never of two chunks together."""
        size = max(16, BLOCK_SAMPLES // window)
        chunks = range(self._chunk_of(positions[0]), self._chunk_of(positions[-1]) + 1)
        edges = np.searchsorted(positions, [self._first(chunk) for chunk in chunks]).tolist()
        for first, stop in pairwise([*edges, len(positions)]):
            yield from (slice(at, min(at + size, stop)) for at in range(first, stop, size))

    def around(self, block: Array) -> tuple[Array, Array]:
        """Samples, and a block's positions among them."""
        chunk = self._chunk_of(block[0])
        return self._chunk(chunk), block + (self.margin - self._first(chunk))

    def samples(self, recording: int, first: int, stop: int) -> Array:
        """A stretch that overlaps a recording, mirrored past the recording's ends."""
        start = int(self.starts[recording])
        low, high = start + max(0, first), start + min(stop, int(self.lengths[recording]))
        pieces = []
        for chunk in range(self._chunk_of(low), self._chunk_of(high - 1) + 1):
            own, end = self._first(chunk), min(high, self._first(chunk + 1))
            pieces.append(self._chunk(chunk)[self.margin :][max(0, low - own) : end - own])
        inside = pieces[0] if len(pieces) == 1 else np.concatenate(pieces)
        beyond = (low - start - first, start + stop - high)
        return np.pad(inside, beyond, mode="reflect") if any(beyond) else inside

    def loudest(self, recording: int) -> float:
        if recording not in self._loudest:
            self._loudest[recording] = self.loudest_in(recording, 0, int(self.lengths[recording]))
        return self._loudest[recording]

    def loudest_in(self, recording: int, first: int, stop: int) -> float:
        """The level in dB of the loudest of the recording's parts that start among some samples."""
        length = int(self.lengths[recording])
        width = min(length, self.rate // LOUD_PARTS)
        low, high = -(-first // width), min(-(-stop // width), length // width)
        if low >= high:
            return -np.inf
        parts = self.samples(recording, low * width, high * width).reshape(-1, width)
        return float(decibels(parts.var(axis=1).max()))

    def _chunk_of(self, position: int) -> int:
        return (int(position) - self._origin) // self._chunk_length

    def _first(self, chunk: int) -> int:
        return max(0, self._origin + chunk * self._chunk_length)

    def _chunk(self, chunk: int) -> Array:
        """Its neighbours are kept, since context reaches across a chunk's ends."""
        if chunk not in self._loaded:
            near = {k: samples for k, samples in self._loaded.items() if abs(k - chunk) < 3}
            self._loaded = near | {chunk: self._load(chunk)}
        return self._loaded[chunk]

    def _load(self, chunk: int) -> Array:
        first, stop = self._first(chunk), self._first(chunk + 1)
        pieces = [
            audio.read(self.rate, first - self.margin, min(stop, length) + self.margin)
            for audio, length in zip(self.audios, self.lengths.tolist(), strict=True)
        ]
        return pieces[0] if len(pieces) == 1 else np.concatenate(pieces)


@kernel("i8[::1](f8[::1], i4[::1], i8[::1], i8[::1])")
def _nearest(samples: Array, recording: Array, starts: Array, lengths: Array) -> Array:
    positions = np.empty(len(samples), np.int64)
    for n, own in enumerate(recording):
        within = min(samples[n] + (0.5 + 1e-6), lengths[own] - 1) if samples[n] > 0 else 0
        positions[n] = starts[own] + int(within)
    return positions
