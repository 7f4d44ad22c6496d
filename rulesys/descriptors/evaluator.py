"""Computing a graph of nodes for a batch of rows.

A *track* is a part of the graph that depends on nothing but the moment, such as `formants()[1]`.
Tracks that read the same frames are computed together, once for each moment that is asked for.
Everything above the tracks is gathering and arithmetic on whole batches.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from rulesys.descriptors import operations
from rulesys.descriptors.buffer import AudioBuffer
from rulesys.descriptors.tracks import Group, Groups, TrackReader
from rulesys.errors import RulesysError
from rulesys.examples.arrays import Array, Measured, Series, compact, offsets_of, ranges
from rulesys.examples.table import Rows
from rulesys.kernels import kernel
from rulesys.language.graph import Node

MAX_READINGS = 10_000
MAX_MOMENTS = 30_000_000


@dataclass(eq=False)
class _Moments:
    """Moments at which values are wanted, each on behalf of a row of the batch."""

    rows: Array
    recording: Array
    times: Array
    values: dict[Any, Any] = field(default_factory=dict)

    @cached_property
    def unknown(self) -> Array | None:
        return np.isnan(self.times) if np.isnan(self.times).any() else None


@dataclass
class _Tracks:
    """A group's values so far. `slots` gives the row of `values` for each sorted position."""

    positions: Array
    slots: Array
    values: dict[str, Array]


@dataclass
class Evaluator:
    """`whole` keeps the values of whole recordings from one batch to the next."""

    fields: Callable[[str], Array]
    recording: Array
    times: Array
    reader: TrackReader | None = None
    groups: Groups = field(default_factory=dict)
    whole: dict[str, Array] = field(default_factory=dict)
    _tracks: dict[Group, _Tracks] = field(default_factory=dict)
    _readings: int = 0

    @cached_property
    def _rows(self) -> _Moments:
        return _Moments(np.arange(len(self.times)), self.recording, self.times)

    @cached_property
    def _recordings(self) -> _Moments:
        each = np.arange(len(self._buffer.audios))
        return _Moments(each * 0, each, each * 0.0)

    @property
    def _reader(self) -> TrackReader:
        assert self.reader is not None
        return self.reader

    @property
    def _buffer(self) -> AudioBuffer:
        return self._reader.buffer

    def give(self, key: str, values: Measured) -> None:
        self._rows.values[key] = values

    def results(self, nodes: Iterable[Node]) -> list[Measured]:
        """Each node's value for each row: float32, with NaN for anything that is not finite.

        Large numbers that are not measured from audio stay in double precision.
        """
        with np.errstate(all="ignore"):
            return [self._stored(self._value(node, self._rows)) for node in nodes]

    def result(self, node: Node) -> Measured:
        return self.results([node])[0]

    def _stored(self, value: Any) -> Measured:
        if isinstance(value, Series):
            return Series(value.values.astype(np.float32), value.offsets, value.times)
        value = operations.filled(value, len(self.times))
        single = value.astype(np.float32, copy=False) if self.reader else compact(value)
        return operations.finite(single)

    def _value(self, node: Node, moments: _Moments) -> Any:
        if node.key not in moments.values:
            moments.values[node.key] = self._compute(node, moments)
        return moments.values[node.key]

    def _compute(self, node: Node, moments: _Moments) -> Any:
        if node.key in self.groups:
            return self._track(node, moments)
        if node.op == "time":
            return moments.times
        if moments is not self._rows and node.anchored and node.fields and not node.type.series:
            # A landmark that is used inside a span is found once a row, not once a frame.
            return self._value(node, self._rows)[moments.rows]
        if node.op == "field":
            return self.fields(node.options["name"])
        if node.op == "per recording":
            if node.key not in self.whole:
                self.whole[node.key] = self._value(node.args[0], self._recordings)
            return self.whole[node.key][moments.recording]
        if node.op == "at":
            name: tuple[Any, ...] = ("at", node.args[1].key)
            if name not in moments.values:
                times = self._value(node.args[1], moments)
                self._admit(node, len(times))
                moments.values[name] = _Moments(moments.rows, moments.recording, times)
            return self._value(node.args[0], moments.values[name])
        if node.op in ("over", "over recording"):
            name = (*(bound.key for bound in node.args[1:]), "over", node.options["every"])
            if name not in moments.values:
                moments.values[name] = self._span(node, moments)
            frames, offsets = moments.values[name]
            values = operations.filled(self._value(node.args[0], frames), len(frames.times))
            if frames.unknown is not None:
                values = values.copy()
                values[frames.unknown] = np.nan
            return Series(values, offsets, frames.times)
        return operations.apply(
            node, [self._value(arg, moments) for arg in node.args], len(moments.times)
        )

    def _admit(self, node: Node, count: int) -> None:
        """Nested `at` and `over` multiply; refuse before they fill memory."""
        self._readings += 1
        if self._readings > MAX_READINGS or count > MAX_MOMENTS:
            remedy = "Nest fewer `at` and `over`, shorten the spans, or raise `every`."
            raise RulesysError("this reads too many moments for each row", node.place, remedy)

    def _span(self, node: Node, moments: _Moments) -> tuple[_Moments, Array]:
        """A span that ends before it starts has one frame, at no time, as has one with no end."""
        every, limit = node.options["every"], self._buffer.durations[moments.recording]
        bounds = [self._value(bound, moments) for bound in node.args[1:]] or [limit * 0, limit]
        low, high = (np.clip(bound, 0, limit) for bound in bounds)
        low = np.where(np.round(bounds[1] - bounds[0], 3) < 0, np.nan, low)
        self._admit(node, int(np.nansum(high - low) / every) + len(low))
        times, lengths = frames_within(low, high, every)
        frames = _Moments(
            np.repeat(moments.rows, lengths), np.repeat(moments.recording, lengths), times
        )
        return frames, offsets_of(lengths)

    def _track(self, node: Node, moments: _Moments) -> Array:
        group = self.groups[node.key]
        if group not in moments.values:
            if "positions" not in moments.values:
                positions = self._buffer.positions(moments.recording, moments.times)
                moments.values["positions"] = positions
            moments.values[group] = self._slots(group, moments.values["positions"])
        values = self._tracks[group].values[node.key].take(moments.values[group], axis=0)
        if moments.unknown is not None:
            values[moments.unknown] = np.nan
        return values

    def _slots(self, group: Group, positions: Array) -> Array:
        """Where a group's values for these positions are kept, computing those not yet known."""
        known = self._tracks.setdefault(group, _Tracks(np.array([1 << 62]), np.array([-1]), {}))
        slots = _found(known.positions, known.slots, positions)
        if len(lacking := np.flatnonzero(slots < 0)):
            new, slots[lacking] = _distinct(positions[lacking])
            slots[lacking] += (count := len(known.slots) - 1)
            for node, values in zip(group.nodes, self._reader.read(group, new), strict=True):
                known.values[node.key] = (
                    np.concatenate([known.values[node.key], values]) if count else values
                )
            every = np.concatenate([new, known.positions])
            order = np.argsort(every, kind="stable")
            known.positions = every[order]
            known.slots = np.concatenate([count + np.arange(len(new)), known.slots])[order]
        return slots


def frames_within(low: Array, high: Array, every: float) -> tuple[Array, Array]:
    """The multiples of `every` in each span, or its middle if there is none; and their counts."""
    first = np.ceil(low / every - 1e-6)
    counts = np.fmax(np.floor(high / every + 1e-6) - first + 1, 0).astype(np.int64)
    lengths = np.maximum(counts, 1)
    times = ranges(np.fmax(first, 0).astype(np.int64), lengths) * every
    times[offsets_of(lengths)[:-1][counts < 1]] = ((low + high) / 2)[counts < 1]
    return times, lengths


def _distinct(positions: Array) -> tuple[Array, Array]:
    """The positions in order, each once; and where each lies among those."""
    if (positions[1:] > positions[:-1]).all():
        return positions, np.arange(len(positions))
    ordered = np.sort(positions)
    distinct = ordered[np.append(True, ordered[1:] != ordered[:-1])]
    return distinct, _found(distinct, np.arange(len(distinct)), positions)


@kernel("i8[::1](i8[::1], i8[::1], i8[::1])")
def _found(known: Array, slots: Array, positions: Array) -> Array:
    """Each position's slot, or -1. Most lie just after the one before, so it searches from there.

    `known` is in order, and ends at or beyond every position.
    """
    found, at = np.empty(len(positions), np.int64), 0
    for n in range(len(positions)):
        low, high, step = at, at, 1
        while known[high] < positions[n]:
            low, high, step = high + 1, min(high + step, len(known) - 1), 2 * step
        while low > 0 and known[low - 1] >= positions[n]:
            low, high, step = max(low - step, 0), low - 1, 2 * step
        while low < high:
            middle = (low + high) // 2
            low, high = (middle + 1, high) if known[middle] < positions[n] else (low, middle)
        found[n], at = slots[low] if known[low] == positions[n] else -1, low
    return found


def over_fields(rows: Rows) -> Evaluator:
    """An evaluator for nodes that read no audio."""
    nowhere = np.zeros(len(rows))
    return Evaluator(
        lambda name: rows.field(name).values, nowhere, nowhere if rows.time is None else rows.time
    )
