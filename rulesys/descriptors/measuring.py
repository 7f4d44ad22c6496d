"""Measuring: the first stage of descriptors. It is pure, so it is shared out and cached."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from rulesys.corpus.audio import Audio
from rulesys.corpus.segments import Recording
from rulesys.descriptors.cache import Cache, digest_of, fingerprint, stamps
from rulesys.descriptors.evaluator import over_fields
from rulesys.descriptors.tasks import Sparing, Task, Values, tasks_for, values_of
from rulesys.descriptors.wholes import with_wholes
from rulesys.examples.arrays import Array, Series
from rulesys.examples.table import Rows
from rulesys.language.graph import Node
from rulesys.workers import Workers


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
        for result, task in zip(_results(nodes, tasks, workers), tasks, strict=True):
            store.put(task.rows, result)
    return store.finish()


def _results(nodes: Sequence[Node], tasks: list[Task], workers: Workers) -> Iterator[Values]:
    return workers.map(values_of, nodes, with_wholes(nodes, tasks, workers), "Measuring")


def _digest(_: None, audios: Sequence[Audio]) -> bytes:
    return digest_of(audios)


def _measure_uncached(
    nodes: Sequence[Node], tasks: list[Task], store: "_Store", workers: Workers, cache: Cache
) -> None:
    """Store what the cache has; measure, store and cache the rest."""
    before = [stamps(task.audios) for task in tasks]
    # A long recording's pieces share one digest.
    sounds = {tuple(map(id, task.audios)): task.audios for task in tasks}
    digests = dict(zip(sounds, workers.map(_digest, None, list(sounds.values())), strict=True))
    left = []
    for task, stamp in zip(tasks, before, strict=True):
        stem = fingerprint(
            digests[tuple(map(id, task.audios))], task.rate, task.recording, task.times
        )
        stems = {}
        if task.sparing:
            stems = dict.fromkeys(
                task.sparing.keys, stem + np.packbits(task.sparing.rows).tobytes().hex()
            )
        names = cache.names((stems.get(node.key, stem) for node in nodes), nodes, task.fields)
        found = cache.read(names) if cache else {}
        store.put(task.rows, {nodes[at].key: values for at, values in found.items()})
        if wanted := tuple(at for at in task.wanted if at not in found):
            left.append((replace(task, wanted=wanted), names, stamp))
    results = _results(nodes, [task for task, _, _ in left], workers)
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
