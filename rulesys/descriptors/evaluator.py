"""Computing a graph of nodes for a batch of rows.

A *track* is a part of the graph that depends on nothing but the moment, such as `formants()[1]`.
Tracks that read the same frames are computed together, once for each moment that is asked for.
Everything above the tracks is gathering and arithmetic on whole batches.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from rulesys.descriptors import operations
from rulesys.descriptors.buffer import AudioBuffer
from rulesys.descriptors.tracks import TrackReader
from rulesys.errors import RulesysError
from rulesys.examples.arrays import Array, Measured, Series, compact, offsets_of, ranges
from rulesys.examples.table import Rows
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
    groups: Mapping[str, tuple[Node, ...]] = field(default_factory=dict)
    whole: dict[str, Array] = field(default_factory=dict)
    _tracks: dict[str, _Tracks] = field(default_factory=dict)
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

    def result(self, node: Node) -> Measured:
        """A node's value for each row: float32, with NaN for anything that is not finite.

        Large numbers that are not measured from audio stay in double precision.
        """
        with np.errstate(all="ignore"):
            value = operations.filled(self._value(node, self._rows), len(self.times))
            if isinstance(value, Series):
                return Series(value.values.astype(np.float32), value.offsets, value.times)
            single = self.reader is not None
            return operations.finite(
                value.astype(np.float32, copy=False) if single else compact(value)
            )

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
        """The multiples of `every` within each span; the span's middle, if there is none.

        A span that ends before it starts has one frame, at no time, as has one with a missing end.
        """
        every, limit = node.options["every"], self._buffer.durations[moments.recording]
        bounds = [self._value(bound, moments) for bound in node.args[1:]] or [limit * 0, limit]
        low, high = (np.clip(bound, 0, limit) for bound in bounds)
        low = np.where(np.round(bounds[1] - bounds[0], 3) < 0, np.nan, low)
        first = np.ceil(low / every - 1e-6)
        counts = np.nan_to_num(np.floor(high / every + 1e-6) - first + 1).astype(np.int64)
        lengths = np.maximum(counts, 1)
        self._admit(node, lengths.sum())
        times = ranges(np.nan_to_num(first).astype(np.int64), lengths) * every
        offsets = offsets_of(lengths)
        times[offsets[:-1][counts < 1]] = ((low + high) / 2)[counts < 1]
        frames = _Moments(
            np.repeat(moments.rows, lengths), np.repeat(moments.recording, lengths), times
        )
        return frames, offsets

    def _track(self, node: Node, moments: _Moments) -> Array:
        group = self.groups[node.key]
        name = ("slots", group[0].key)
        if name not in moments.values:
            moments.values[name] = self._slots(
                group, self._buffer.positions(moments.recording, moments.times)
            )
        values = self._tracks[group[0].key].values[node.key][moments.values[name]]
        if moments.unknown is not None:
            values[moments.unknown] = np.nan
        return values

    def _slots(self, group: tuple[Node, ...], positions: Array) -> Array:
        """Where a group's values for these positions are kept, computing those not yet known."""
        known = self._tracks.setdefault(
            group[0].key, _Tracks(np.array([1 << 62]), np.array([-1]), {})
        )
        at = np.searchsorted(known.positions, positions)
        new = np.sort(positions[known.positions[at] != positions])
        if len(new):
            new = new[np.append(True, new[1:] != new[:-1])]
            blocks = list(self._reader.blocks(group, new))
            for node, parts in zip(group, zip(*blocks, strict=True), strict=True):
                earlier = [known.values[node.key]] if node.key in known.values else []
                known.values[node.key] = np.concatenate([*earlier, *parts])
            places = np.searchsorted(known.positions, new)
            known.slots = np.insert(known.slots, places, len(known.slots) - 1 + np.arange(len(new)))
            known.positions = np.insert(known.positions, places, new)
            at = np.searchsorted(known.positions, positions)
        return known.slots[at]


def over_fields(rows: Rows) -> Evaluator:
    """An evaluator for nodes that read no audio."""
    nowhere = np.zeros(len(rows))
    return Evaluator(
        lambda name: rows.field(name).values, nowhere, nowhere if rows.time is None else rows.time
    )
