"""Tasks: the shares into which measuring is divided, and how one of them is measured."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import pairwise
from typing import cast

import numpy as np

from rulesys.corpus.audio import Audio
from rulesys.corpus.segments import Recording
from rulesys.descriptors.buffer import AudioBuffer
from rulesys.descriptors.evaluator import Evaluator
from rulesys.descriptors.settings import settings_in, with_settings
from rulesys.descriptors.tracks import Groups, TrackReader, is_contour, track_groups
from rulesys.examples.arrays import Array, Measured, Series
from rulesys.examples.table import Rows
from rulesys.language.graph import Node, walk

Values = dict[str, Measured]
"""Arrays or series with an entry a row, by node key."""

# The audio of one task. More makes fewer calls and repeats less at the edges; less shares better.
TASK_SECONDS = 120
# A task's contours pass its own time by this much, so that its rows' context needs no others.
SLACK_SECONDS = 6
BATCH_ROWS = 8192


@dataclass(frozen=True, eq=False)
class Sparing:
    """The nodes with these `keys` are wanted only in the `rows` marked, and missing elsewhere."""

    keys: frozenset[str]
    rows: Array


@dataclass(frozen=True, eq=False)
class Task:
    """The rows of a few short recordings, or of one `piece` of a long one. `wanted` indexes nodes.

    For a piece, `whole` and `loudest` are what was found over all of the recording, and `own` are
    the `rows` less those that it shares with its neighbours.
    """

    audios: tuple[Audio, ...]
    rate: int
    rows: slice
    recording: Array
    times: Array
    fields: dict[str, Array]
    wanted: tuple[int, ...]
    piece: int | None = None
    own: slice = field(default_factory=lambda: slice(None))
    whole: Mapping[str, Array] = field(default_factory=dict)
    loudest: float | None = None
    sparing: Sparing | None = None


def piece_of(times: Array) -> Array:
    return np.maximum(times / (1000 * TASK_SECONDS), 0).astype(np.int32)


def tasks_for(
    nodes: Sequence[Node],
    recordings: Sequence[Recording],
    rows: Rows,
    rate: int,
    overlap: float = 0,
) -> list[Task]:
    """A piece also gets the rows within `overlap` ms of its own."""
    assert rows.recording is not None and rows.time is not None
    owner, times, wanted = rows.recording, rows.time, tuple(range(len(nodes)))
    names = {name for node in nodes for name in node.fields}
    fields = {name: rows.field(name).values for name in names}

    def task(first: int, stop: int, piece: int | None = None, own: slice = slice(None)) -> Task:
        part = slice(first, stop)
        firsts = np.diff(owner[part], prepend=-1) != 0
        audios = tuple(recordings[member].audio for member in owner[part][firsts])
        theirs = {name: values[part] for name, values in fields.items()}
        local = np.cumsum(firsts, dtype=np.int32) - 1
        return Task(audios, rate, part, local, times[part], theirs, wanted, piece, own)

    def pieces(first: int, stop: int) -> Iterator[Task]:
        own = times[first:stop]
        numbers = piece_of(own)
        for low, high in pairwise([*np.flatnonzero(np.diff(numbers, prepend=-1)), len(own)]):
            before, after = low, high
            if overlap:
                before, after = np.searchsorted(own, [own[low] - overlap, own[high - 1] + overlap])
            kept = slice(low - before, high - before)
            yield task(first + before, first + after, int(numbers[low]), kept)

    tasks: list[Task] = []
    for first, stop in _bundles(recordings, owner):
        long = recordings[owner[first]].audio.duration > 1000 * TASK_SECONDS
        tasks += pieces(first, stop) if long else [task(first, stop)]
    return tasks


def _bundles(recordings: Sequence[Recording], owner: Array) -> Iterator[tuple[int, int]]:
    """The rows of each long recording, and of as many short ones as fill a task."""
    bounds, filled = [], np.inf
    for first in np.flatnonzero(np.diff(owner, prepend=-1)).tolist():
        seconds = recordings[owner[first]].audio.duration / 1000
        filled += seconds
        if filled > TASK_SECONDS:
            bounds.append(first)
            filled = seconds
    return pairwise([*bounds, len(owner)])


@dataclass(frozen=True, eq=False)
class Graph:
    """What every task needs to know of some nodes. `wholes` are their values for a recording."""

    groups: Groups
    settings: list[Node]
    wholes: list[Node]
    widest: int
    has_contours: bool
    has_spans: bool


@lru_cache(maxsize=32)
def graph_of(*nodes: Node) -> Graph:
    parts = list(walk(nodes))
    return Graph(
        groups=track_groups(nodes),
        settings=settings_in(nodes),
        wholes=[part for part in parts if part.op == "per recording"],
        widest=max((part.options["window"] for part in parts if part.op == "signal"), default=1),
        has_contours=any(map(is_contour, parts)),
        has_spans=any(part.op == "over" for part in parts),
    )


def reader_for(graph: Graph, task: Task) -> TrackReader:
    """A piece's contours lie at a fixed place, so that no value depends on the other rows."""
    second, slack = task.rate, SLACK_SECONDS * task.rate
    origin, length = (task.piece or 0) * TASK_SECONDS * second - slack, TASK_SECONDS * second
    home = None
    if task.piece is not None and graph.has_contours:
        home = range(origin - slack, origin + length + 3 * slack)
    elif task.piece is not None:
        first, last = (int(time * second / 1000) for time in (task.times.min(), task.times.max()))
        home = range(first - second, last + second)
    buffer = AudioBuffer(task.audios, task.rate, graph.widest, home, task.loudest)
    return TrackReader(buffer, origin, length + 2 * slack)


def batches(
    nodes: Sequence[Node], task: Task, reader: TrackReader | None = None
) -> Iterator[tuple[slice, Values]]:
    """A task's values, for a few of its rows at a time."""
    nodes = [nodes[at] for at in task.wanted]
    graph, whole = graph_of(*nodes), dict(task.whole)
    reader = reader or reader_for(graph, task)
    # Spans multiply the values held for each row.
    size = BATCH_ROWS // (1 + 3 * graph.has_spans)
    spared = task.sparing.keys if task.sparing else ()

    def results(own: dict[str, Node], rows: Array | slice) -> Values:
        fields = {name: values[rows] for name, values in task.fields.items()}
        groups = graph_of(*own.values()).groups
        evaluator = Evaluator(
            fields.__getitem__, task.recording[rows], task.times[rows], reader, groups, whole
        )
        return dict(zip(own, evaluator.results(own.values()), strict=True))

    for first, stop, fixed in runs(nodes, task):
        marked = {node.key: own for node, own in zip(nodes, fixed, strict=True)}
        full = {key: marked.pop(key) for key in list(marked) if key not in spared}
        for part in (slice(at, min(at + size, stop)) for at in range(first, stop, size)):
            values = results(full, part)
            values |= {key: np.full(part.stop - part.start, np.nan, np.float32) for key in marked}
            if task.sparing and len(some := np.flatnonzero(task.sparing.rows[part])):
                for key, own in results(marked, part.start + some).items():
                    cast(Array, values[key])[some] = own
            yield slice(task.rows.start + part.start, task.rows.start + part.stop), values


def runs(nodes: Sequence[Node], task: Task) -> Iterator[tuple[int, int, list[Node]]]:
    """Each run of rows that agree on the options from fields, and the nodes with those fixed."""
    evaluator = Evaluator(task.fields.__getitem__, task.recording, task.times)
    settings = graph_of(*nodes).settings
    columns = {each.key: cast(Array, evaluator.result(each.args[0])) for each in settings}
    changes = {0, len(task.times)}
    for values in columns.values():
        known = np.nan_to_num(values, nan=np.inf)
        changes.update((np.flatnonzero(known[1:] != known[:-1]) + 1).tolist())
    for first, stop in pairwise(sorted(changes)):
        own = {key: float(values[first]) for key, values in columns.items()}
        yield first, stop, with_settings(nodes, own)


def values_of(nodes: Sequence[Node], task: Task, reader: TrackReader | None = None) -> Values:
    parts = [values for _, values in batches(nodes, task, reader)] if task.wanted else [{}]
    return {key: _joined([part.pop(key) for part in parts]) for key in list(parts[0])}


def _joined(parts: list[Measured]) -> Measured:
    if len(parts) == 1:
        return parts[0]
    spans = [part for part in parts if isinstance(part, Series)]
    return Series.join(spans) if spans else np.concatenate(cast(list[Array], parts))
