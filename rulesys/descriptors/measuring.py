"""Measuring: the first stage of descriptors. It is pure, so it is shared out and cached."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import cast

import numpy as np

from rulesys.corpus.audio import Audio
from rulesys.corpus.segments import Recording
from rulesys.descriptors.buffer import CHUNK_SECONDS, AudioBuffer
from rulesys.descriptors.cache import Cache, fingerprint, stamps
from rulesys.descriptors.evaluator import Evaluator, over_fields
from rulesys.descriptors.settings import settings_in, with_settings
from rulesys.descriptors.tracks import Groups, TrackReader, track_groups
from rulesys.examples.arrays import Array, Measured, Series
from rulesys.examples.table import Rows
from rulesys.language.graph import Node, walk
from rulesys.workers import Workers

Values = dict[str, Measured]
"""Arrays or series with an entry a row, by node key."""

BATCH_ROWS = 8192


@dataclass(frozen=True, eq=False)
class Sparing:
    """The nodes with these `keys` are wanted only in the `rows` marked, and missing elsewhere."""

    keys: frozenset[str]
    rows: Array


@dataclass(frozen=True, eq=False)
class Task:
    """The rows of one long recording, or of a minute of short ones. `wanted` indexes nodes."""

    audios: tuple[Audio, ...]
    rate: int
    rows: slice
    recording: Array
    times: Array
    fields: dict[str, Array]
    wanted: tuple[int, ...]
    sparing: Sparing | None = None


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
        if filled > CHUNK_SECONDS:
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
    """A task's values, a chunk at a time, so that a recording of any length needs little memory."""
    nodes = [nodes[at] for at in task.wanted]
    widest = max((node.options["window"] for node in walk(nodes) if node.op == "signal"), default=1)
    reader = TrackReader(AudioBuffer(task.audios, task.rate, widest))
    whole: dict[str, Array] = {}
    chunks = np.flatnonzero(np.diff(task.times // (1000 * CHUNK_SECONDS))) + 1
    # Spans multiply the values held for each row.
    size = BATCH_ROWS // (1 + any("over" in node.uses for node in nodes))
    spared = task.sparing.keys if task.sparing else ()

    def results(own: dict[str, Node], groups: Groups, rows: Array | slice) -> Values:
        fields = {name: values[rows] for name, values in task.fields.items()}
        evaluator = Evaluator(
            fields.__getitem__, task.recording[rows], task.times[rows], reader, groups, whole
        )
        return {key: evaluator.result(node) for key, node in own.items()}

    for first, stop, fixed in _runs(nodes, task):
        marked = {node.key: own for node, own in zip(nodes, fixed, strict=True)}
        full = {key: marked.pop(key) for key in list(marked) if key not in spared}
        of_full, of_marked = track_groups(full.values()), track_groups(marked.values())
        ends = [first, *chunks[(chunks > first) & (chunks < stop)].tolist(), stop]
        edges = [*(row for chunk in pairwise(ends) for row in range(*chunk, size)), stop]
        for part in (slice(*pair) for pair in pairwise(edges)):
            values = results(full, of_full, part)
            values |= {key: np.full(part.stop - part.start, np.nan, np.float32) for key in marked}
            if task.sparing and len(some := np.flatnonzero(task.sparing.rows[part])):
                for key, own in results(marked, of_marked, part.start + some).items():
                    cast(Array, values[key])[some] = own
            yield slice(task.rows.start + part.start, task.rows.start + part.stop), values


def _runs(nodes: Sequence[Node], task: Task) -> Iterator[tuple[int, int, list[Node]]]:
    """Each run of rows that agree on the options from fields, and the nodes with those fixed."""
    evaluator = Evaluator(task.fields.__getitem__, task.recording, task.times)
    columns = {each.key: cast(Array, evaluator.result(each.args[0])) for each in settings_in(nodes)}
    changes = {0, len(task.times)}
    for values in columns.values():
        known = np.nan_to_num(values, nan=np.inf)
        changes.update((np.flatnonzero(known[1:] != known[:-1]) + 1).tolist())
    for first, stop in pairwise(sorted(changes)):
        own = {key: float(values[first]) for key, values in columns.items()}
        yield first, stop, with_settings(nodes, own)


def _run(nodes: Sequence[Node], task: Task) -> Values:
    parts = [values for _, values in batches(nodes, task)] if task.wanted else [{}]
    return {key: _joined([part.pop(key) for part in parts]) for key in list(parts[0])}


def _joined(parts: list[Measured]) -> Measured:
    if len(parts) == 1:
        return parts[0]
    spans = [part for part in parts if isinstance(part, Series)]
    return Series.join(spans) if spans else np.concatenate(cast(list[Array], parts))


def _fingerprint(_: None, task: Task) -> str:
    return fingerprint(task.audios, task.rate, task.recording, task.times)


def measure(
    nodes: Sequence[Node],
    recordings: Sequence[Recording],
    rows: Rows,
    rate: int,
    workers: Workers,
    cache: Cache | None = None,
    sparing: Sparing | None = None,
) -> Values:
    """Every node's value for every row. Rows are in order of recording, then time."""
    nodes = list({node.key: node for node in nodes}.values())
    if rows.recording is None:
        evaluator = over_fields(rows)
        return {node.key: evaluator.result(node) for node in nodes}
    tasks, store = tasks_for(nodes, recordings, rows, rate), _Store(len(rows))
    if sparing:
        tasks = [replace(t, sparing=replace(sparing, rows=sparing.rows[t.rows])) for t in tasks]
    if cache:
        _measure_uncached(nodes, tasks, store, workers, cache)
    else:
        for result, task in zip(workers.map(_run, nodes, tasks, "Measuring"), tasks, strict=True):
            store.put(task.rows, result)
    return store.finish()


def _measure_uncached(
    nodes: Sequence[Node], tasks: list[Task], store: "_Store", workers: Workers, cache: Cache
) -> None:
    """Store what the cache has; measure, store and cache the rest."""
    before = [stamps(task.audios) for task in tasks]
    left = []
    for stem, task, stamp in zip(
        workers.map(_fingerprint, None, tasks), tasks, before, strict=True
    ):
        stems = {}
        if task.sparing:
            stems = dict.fromkeys(task.sparing.keys, stem + task.sparing.rows.tobytes().hex())
        names = [cache.name(stems.get(node.key, stem), node, task.fields) for node in nodes]
        found = cache.read(names) if cache else {}
        store.put(task.rows, {nodes[at].key: values for at, values in found.items()})
        if wanted := tuple(at for at in task.wanted if at not in found):
            left.append((replace(task, wanted=wanted), names, stamp))
    results = workers.map(_run, nodes, [task for task, _, _ in left], "Measuring")
    for result, (task, names, stamp) in zip(results, left, strict=True):
        store.put(task.rows, result)
        if cache and stamps(task.audios) == stamp:
            cache.write({names[at]: result[nodes[at].key] for at in task.wanted})


class _Store:
    """Collects parts straight into whole columns, so that nothing is held twice."""

    def __init__(self, rows: int) -> None:
        self.rows = rows
        self.columns: dict[str, Array] = {}
        self.series: dict[str, dict[int, Series]] = {}

    def put(self, rows: slice, part: Values) -> None:
        for key, values in part.items():
            if isinstance(values, Series):
                self.series.setdefault(key, {})[rows.start] = values
                continue
            if key not in self.columns:
                self.columns[key] = np.empty((self.rows, *values.shape[1:]), np.float32)
            self.columns[key][rows] = values

    def finish(self) -> Values:
        joined = {
            key: Series.join([parts[at] for at in sorted(parts)])
            for key, parts in self.series.items()
        }
        return {**self.columns, **joined}
