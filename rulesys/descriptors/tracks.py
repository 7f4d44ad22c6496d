"""Computing tracks: the parts of a graph that depend on nothing but the moment.

Frames are read in blocks small enough to stay in the processor's cache. A contour, such as
`pitch()`, also sees its neighbours; it is computed for a stretch at a time, and then looked up.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import pairwise
from typing import Any

import numpy as np

from rulesys.descriptors import operations
from rulesys.descriptors.buffer import AudioBuffer
from rulesys.descriptors.builtins import BUILTINS
from rulesys.descriptors.contours import Contour, Excerpt
from rulesys.examples.arrays import Array
from rulesys.language.graph import MOMENT_OPERATIONS, Node, walk

_SINGLE = ("number", "truth", "symbol")


def is_track(node: Node) -> bool:
    return "signal" in node.uses and "field" not in node.uses and not node.uses & MOMENT_OPERATIONS


def is_contour(node: Node) -> bool:
    return node.op in BUILTINS and BUILTINS[node.op].reach is not None


@dataclass(frozen=True, eq=False)
class Group:
    """Tracks that are computed together. Only their `readings` take frames, of `window` samples.

    All else is computed for every moment at once: the `lookups` that readings take, before them.
    """

    nodes: tuple[Node, ...]
    readings: tuple[Node, ...]
    lookups: tuple[Node, ...]
    window: int


Groups = dict[str, Group]


@lru_cache(maxsize=256)
def _group(*nodes: Node) -> Group:
    parts = list(walk(nodes, stop=is_contour))
    framed: set[str] = set()
    for part in sorted(parts, key=lambda part: part.depth):
        if part.op == "signal" or (not is_contour(part) and framed & {a.key for a in part.args}):
            framed.add(part.key)

    def is_plain(node: Node) -> bool:
        return node.key not in framed

    def is_reading(node: Node) -> bool:
        arrays = (each for each in (node, *node.args) if each.type.kind not in _SINGLE)
        return not is_plain(node) and not all(map(is_plain, arrays))

    readings = tuple(filter(is_reading, walk(nodes, lambda n: is_plain(n) or is_reading(n))))
    lookups = tuple(n for n in walk(readings, stop=is_plain) if is_plain(n) and is_track(n))
    window = max((part.options["window"] for part in parts if part.op == "signal"), default=1)
    return Group(nodes, readings, lookups, window)


def _sources(track: Node) -> frozenset[str]:
    """The transforms of frames that it reads, such as spectra; or else frames; or else contours."""
    parts = list(walk([track], stop=is_contour))
    transforms = [
        part
        for part in parts
        if part.type.size and not is_contour(part) and any(a.op == "signal" for a in part.args)
    ]
    read = transforms or [p for p in parts if p.op == "signal"] or filter(is_contour, parts)
    return frozenset(part.key for part in read)


def track_groups(roots: Iterable[Node]) -> Groups:
    """For each largest track, those with the same sources."""
    members: dict[frozenset[str], list[Node]] = {}
    for node in filter(is_track, walk(roots, stop=is_track)):
        members.setdefault(_sources(node), []).append(node)
    groups = (_group(*nodes) for nodes in members.values())
    return {node.key: group for group in groups for node in group.nodes}


class TrackReader:
    """Reads tracks at sorted positions of a buffer. It keeps the contours near the latest.

    Contours are computed in stretches of `length` samples, one of which starts at `origin`.
    """

    def __init__(self, buffer: AudioBuffer, origin: int, length: int) -> None:
        self.buffer, self._origin, self._length = buffer, origin, length
        self._contours: dict[tuple[str, int, int], Contour] = {}

    def read(self, group: Group, positions: Array) -> list[Array]:
        """The values of each of the group's nodes."""
        known: dict[str, Any] = {}
        lookups = {node.key: self._value(node, positions, known) for node in group.lookups}
        for block in self.buffer.blocks(positions, group.window) if group.readings else ():
            own = {key: values[block] for key, values in lookups.items()}
            for node in group.readings:
                values = self._value(node, positions[block], own)
                if not block.start:
                    known[node.key] = np.empty((len(positions), *values.shape[1:]), values.dtype)
                known[node.key][block] = values
        return [np.asarray(self._value(n, positions, known), np.float32) for n in group.nodes]

    def _value(self, node: Node, positions: Array, values: dict[str, Any]) -> Any:
        if node.key not in values:
            if node.op == "signal":
                audio = self.buffer.around(positions)
                values[node.key] = BUILTINS["signal"].function(*audio, **node.options)
            elif is_contour(node):
                values[node.key] = self._looked_up(node, positions)
            else:
                args = [self._value(arg, positions, values) for arg in node.args]
                values[node.key] = operations.apply(node, args, len(positions))
        return values[node.key]

    def _looked_up(self, node: Node, positions: Array) -> Array:
        recording = np.searchsorted(self.buffer.starts, positions, "right") - 1
        within = positions - self.buffer.starts[recording]
        stretch = (within - self._origin) // self._length
        changes = np.flatnonzero((recording[1:] != recording[:-1]) | (stretch[1:] != stretch[:-1]))
        parts = [
            self._contour(node, int(recording[first]), int(stretch[first]))(within[first:stop])
            for first, stop in pairwise([0, *(changes + 1).tolist(), len(positions)])
        ]
        return np.concatenate(parts)

    def _contour(self, node: Node, recording: int, stretch: int) -> Contour:
        name = (node.key, recording, stretch)
        if name not in self._contours:
            builtin, first = BUILTINS[node.op], self._origin + stretch * self._length
            reach = round((builtin.reach or 0) * self.buffer.rate / 1000)
            excerpt = Excerpt(
                max(0, first - reach),
                min(int(self.buffer.lengths[recording]), first + self._length + reach),
                partial(self.buffer.samples, recording),
                partial(self.buffer.loudest, recording),
                partial(self._argument, node.args[0], recording),
                {key: value for part in walk(node.args) for key, value in part.options.items()},
                self.buffer.audios[recording].rate / 2,
            )
            contour = builtin.function(excerpt, **node.options)
            if len(self.buffer.audios) == 1:
                near = (each for each in self._contours.items() if abs(each[0][2] - stretch) < 3)
                self._contours = dict(near)
            self._contours[name] = contour
        return self._contours[name]

    def _argument(self, node: Node, recording: int, within: Array) -> Iterator[Array]:
        positions, window = self.buffer.starts[recording] + within, _group(node).window
        for block in self.buffer.blocks(positions, window):
            yield np.asarray(self._value(node, positions[block], {}), np.float32)
