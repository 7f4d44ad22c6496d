"""Computing tracks: the parts of a graph that depend on nothing but the moment.

Most read one frame, in blocks small enough to stay in the processor's cache. A contour, such as
`pitch()`, also sees its neighbours; it is computed a minute at a time, and then looked up.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np

from rulesys.descriptors import operations
from rulesys.descriptors.buffer import AudioBuffer
from rulesys.descriptors.builtins import BUILTINS
from rulesys.descriptors.contours import Contour, Excerpt
from rulesys.examples.arrays import Array
from rulesys.language.graph import MOMENT_OPERATIONS, Node, walk

# Longer blocks repeat less work at their edges; shorter ones make a single moment cheaper.
CONTOUR_SECONDS = 60
Groups = dict[str, tuple[Node, ...]]


def is_track(node: Node) -> bool:
    return "signal" in node.uses and "field" not in node.uses and not node.uses & MOMENT_OPERATIONS


def _is_contour(node: Node) -> bool:
    return node.op in BUILTINS and BUILTINS[node.op].reach is not None


def track_groups(roots: Iterable[Node]) -> Groups:
    """For each largest track, those that read the same frames or, failing any, contours."""
    groups: dict[frozenset[str], list[Node]] = {}
    for node in filter(is_track, walk(roots, stop=is_track)):
        parts = list(walk([node], stop=_is_contour))
        read = [part for part in parts if part.op == "signal"] or filter(_is_contour, parts)
        groups.setdefault(frozenset(part.key for part in read), []).append(node)
    return {node.key: group for group in map(tuple, groups.values()) for node in group}


class TrackReader:
    """Reads tracks at sorted positions of a buffer. It keeps the contours near the latest."""

    def __init__(self, buffer: AudioBuffer) -> None:
        self.buffer = buffer
        self._block_length = CONTOUR_SECONDS * buffer.rate
        self._contours: dict[tuple[str, int, int], Contour] = {}

    def blocks(self, nodes: Sequence[Node], positions: Array) -> Iterator[list[Array]]:
        """Each node's values, for a few of the positions at a time."""
        for block in self.buffer.blocks(positions):
            values: dict[str, Any] = {}
            yield [np.array(self._value(node, block, values), np.float32) for node in nodes]

    def _value(self, node: Node, positions: Array, values: dict[str, Any]) -> Any:
        if node.key not in values:
            if node.op == "signal":
                audio = self.buffer.around(positions)
                values[node.key] = BUILTINS["signal"].function(*audio, **node.options)
            elif _is_contour(node):
                values[node.key] = self._looked_up(node, positions)
            else:
                args = [self._value(arg, positions, values) for arg in node.args]
                values[node.key] = operations.apply(node, args, len(positions))
        return values[node.key]

    def _looked_up(self, node: Node, positions: Array) -> Array:
        recording = np.searchsorted(self.buffer.starts, positions, "right") - 1
        within = positions - self.buffer.starts[recording]
        block = within // self._block_length
        firsts = np.flatnonzero(np.diff(recording, prepend=-1) | np.diff(block, prepend=-1))
        parts = [
            self._contour(node, int(recording[first]), int(block[first]))(part)
            for first, part in zip(firsts, np.split(within, firsts[1:]), strict=True)
        ]
        return np.concatenate(parts)

    def _contour(self, node: Node, recording: int, block: int) -> Contour:
        name = (node.key, recording, block)
        if name not in self._contours:
            builtin = BUILTINS[node.op]
            reach = round((builtin.reach or 0) * self.buffer.rate / 1000)
            excerpt = Excerpt(
                max(0, block * self._block_length - reach),
                min(int(self.buffer.lengths[recording]), (block + 1) * self._block_length + reach),
                partial(self.buffer.samples, recording),
                partial(self.buffer.loudest, recording),
                partial(self._argument, node.args[0], recording),
                {key: value for part in walk(node.args) for key, value in part.options.items()},
                self.buffer.audios[recording].rate / 2,
            )
            contour = builtin.function(excerpt, **node.options)
            if len(self.buffer.audios) == 1:
                self._contours = {k: c for k, c in self._contours.items() if abs(k[2] - block) < 4}
            self._contours[name] = contour
        return self._contours[name]

    def _argument(self, node: Node, recording: int, within: Array) -> Iterator[Array]:
        for (values,) in self.blocks([node], self.buffer.starts[recording] + within):
            yield values
