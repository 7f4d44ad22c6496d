"""Measuring: the first stage of descriptors. It is pure, so it is shared out and cached."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np

from rulesys.corpus.audio import Audio
from rulesys.corpus.segments import Recording
from rulesys.descriptors.cache import Cache, fingerprint, stamps
from rulesys.descriptors.evaluator import Evaluator, over_fields, track_groups
from rulesys.descriptors.tape import REEL_SECONDS, Tape
from rulesys.examples.arrays import Array, Series
from rulesys.examples.table import Rows
from rulesys.language.graph import Node, walk
from rulesys.workers import Workers

Values = dict[str, Any]
"""Arrays or series with an entry a row, by node key."""

BATCH_ROWS = 8192


@dataclass(frozen=True, eq=False)
class Task:
    """The rows of one long recording, or of short ones that fill a reel. `wanted` indexes nodes."""

    audios: tuple[Audio, ...]
    rate: int
    rows: slice
    recording: Array
    times: Array
    fields: dict[str, Array]
    wanted: tuple[int, ...]


def tasks_for(
    nodes: Sequence[Node], recordings: Sequence[Recording], rows: Rows, rate: int
) -> list[Task]:
    assert rows.recording is not None and rows.time is not None
    fields = {name: rows.field(name).values for node in nodes for name in node.fields}
    firsts = np.flatnonzero(np.diff(rows.recording, prepend=-1))
    bounds, filled = [], np.inf
    for first in firsts.tolist():
        seconds = recordings[rows.recording[first]].audio.duration / 1000
        filled += seconds
        if filled > REEL_SECONDS:
            bounds.append(first)
            filled = seconds
    tasks = []
    for part in (slice(*pair) for pair in pairwise([*bounds, len(rows)])):
        members, local = np.unique(rows.recording[part], return_inverse=True)
        audios = tuple(recordings[member].audio for member in members)
        own = {name: values[part] for name, values in fields.items()}
        tasks.append(
            Task(
                audios,
                rate,
                part,
                local.astype(np.int32),
                rows.time[part],
                own,
                tuple(range(len(nodes))),
            )
        )
    return tasks


def batches(nodes: Sequence[Node], task: Task) -> Iterator[tuple[slice, Values]]:
    """A task's values, a reel at a time, so that a recording of any length needs little memory."""
    nodes = [nodes[at] for at in task.wanted]
    widest = max((node.options["window"] for node in walk(nodes) if node.op == "signal"), default=1)
    tape, groups = Tape(task.audios, task.rate, widest), track_groups(nodes)
    whole: dict[str, Array] = {}
    reels = np.flatnonzero(np.diff(task.times // (1000 * REEL_SECONDS))) + 1
    ends = [0, *reels.tolist(), len(task.times)]
    # Spans multiply the values held for each row.
    size = BATCH_ROWS // (1 + any("over" in node.uses for node in nodes))
    edges = [*(row for reel in pairwise(ends) for row in range(*reel, size)), ends[-1]]
    for part in (slice(*pair) for pair in pairwise(edges)):
        fields = {name: values[part] for name, values in task.fields.items()}
        evaluator = Evaluator(
            fields.__getitem__, task.recording[part], task.times[part], tape, groups, whole
        )
        place = slice(task.rows.start + part.start, task.rows.start + part.stop)
        yield place, {node.key: evaluator.result(node) for node in nodes}


def _run(nodes: Sequence[Node], task: Task) -> Values:
    parts = [values for _, values in batches(nodes, task)] if task.wanted else [{}]
    return {key: _joined([part.pop(key) for part in parts]) for key in list(parts[0])}


def _joined(parts: list[Any]) -> Any:
    if len(parts) == 1:
        return parts[0]
    return Series.join(parts) if isinstance(parts[0], Series) else np.concatenate(parts)


def _fingerprint(_: None, task: Task) -> str:
    return fingerprint(task.audios, task.rate, task.recording, task.times)


def measure(
    nodes: Sequence[Node],
    recordings: Sequence[Recording],
    rows: Rows,
    rate: int,
    workers: Workers,
    cache: Cache | None = None,
) -> Values:
    """Every node's value for every row. Rows are in order of recording, then time."""
    nodes = list({node.key: node for node in nodes}.values())
    if rows.recording is None:
        evaluator = over_fields(rows)
        return {node.key: evaluator.result(node) for node in nodes}
    tasks = tasks_for(nodes, recordings, rows, rate)
    store = _Store(len(rows))
    names: list[list[str | None]] = [[None] * len(nodes)] * len(tasks)
    before = [stamps(task.audios) for task in tasks] if cache else []
    if cache:
        for at, stem in enumerate(workers.map(_fingerprint, None, tasks)):
            names[at] = [cache.name(stem, node, tasks[at].fields) for node in nodes]
            found = cache.read(names[at]) if cache else {}
            for position, values in found.items():
                store.put(nodes[position].key, tasks[at].rows, values)
            tasks[at] = replace(
                tasks[at], wanted=tuple(k for k in tasks[at].wanted if k not in found)
            )
    left = [at for at, task in enumerate(tasks) if task.wanted]
    results = workers.map(_run, nodes, [tasks[at] for at in left], "Measuring")
    for result, at in zip(results, left, strict=True):
        for key, values in result.items():
            store.put(key, tasks[at].rows, values)
        if cache and stamps(tasks[at].audios) == before[at]:
            cache.write({names[at][k]: result[nodes[k].key] for k in tasks[at].wanted})
    return store.finish()


class _Store:
    """Collects parts straight into whole columns, so that nothing is held twice."""

    def __init__(self, rows: int) -> None:
        self.rows = rows
        self.columns: Values = {}
        self.series: dict[str, dict[int, Series]] = {}

    def put(self, key: str, rows: slice, values: Any) -> None:
        if isinstance(values, Series):
            self.series.setdefault(key, {})[rows.start] = values
            return
        if key not in self.columns:
            self.columns[key] = np.empty((self.rows, *values.shape[1:]), np.float32)
        self.columns[key][rows] = values

    def finish(self) -> Values:
        joined = {
            key: Series.join([parts[at] for at in sorted(parts)])
            for key, parts in self.series.items()
        }
        return self.columns | joined
