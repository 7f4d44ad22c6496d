"""What the pieces of a long recording must know of all of it, such as its median pitch.

It is found before they are measured, in passes over the recording that are shared out too.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby

import numpy as np

from rulesys.corpus.audio import Audio
from rulesys.descriptors import operations, tasks
from rulesys.descriptors.evaluator import frames_within
from rulesys.descriptors.tasks import Task, graph_of, reader_for, runs, values_of
from rulesys.examples.arrays import Array, Series
from rulesys.language.graph import Node
from rulesys.workers import Workers


@dataclass(eq=False)
class _Survey:
    """One recording's nodes that are still `wanted`, and the values that have been `found`."""

    audio: Audio
    rate: int
    wanted: dict[str, Node] = field(default_factory=dict)
    wants_loudest: bool = False
    found: dict[str, Array] = field(default_factory=dict)
    loudest: float | None = None

    def next_pass(self) -> "_Pass | None":
        """For the nodes that build on nothing unknown."""
        ready = [node for key, node in self.wanted.items() if self._is_ready(key, node)]
        return _Pass(self, ready) if ready or self.wants_loudest else None

    def _is_ready(self, key: str, node: Node) -> bool:
        graph = graph_of(node)
        lacking = {each.key for each in graph.wholes} - self.found.keys()
        return lacking == {key} and not (graph.has_contours and self.wants_loudest)


@dataclass(frozen=True, eq=False)
class _Pass:
    survey: _Survey
    nodes: list[Node]

    def _spans(self) -> dict[str, Node]:
        return {(span := node.args[0].args[0]).key: span for node in self.nodes}

    def _times(self, span: Node) -> Array:
        ends = np.zeros(1), np.array([self.survey.audio.duration])
        return frames_within(*ends, span.options["every"])[0]

    def pieces(self) -> Iterator["_Piece"]:
        survey, spans = self.survey, self._spans()
        last = int(tasks.piece_of(np.array(survey.audio.duration)))
        edges = np.arange(1, last + 1) * 1000 * tasks.TASK_SECONDS
        grids = [self._times(span) for span in spans.values()]
        parts = [np.split(times, np.searchsorted(times, edges)) for times in grids]
        for piece in range(last + 1):
            ends = np.array([piece, piece + 1.0]) * 1000 * tasks.TASK_SECONDS
            task = Task(
                (survey.audio,), survey.rate, slice(0, 2), np.zeros(2, np.int32), ends, {}, (0,),
                piece, whole=dict(survey.found), loudest=survey.loudest,
            )  # fmt: skip
            nodes = tuple(span.args[0] for span in spans.values())
            yield _Piece(task, nodes, [own[piece] for own in parts], survey.wants_loudest)

    def finish(self, pieces: list[tuple[float, list[Array]]]) -> None:
        survey, series = self.survey, {}
        for at, (key, span) in enumerate(self._spans().items()):
            values = np.concatenate([own[at] for _, own in pieces if len(own[at])])
            series[key] = Series(values, np.array([0, len(values)]), self._times(span))
        for node in self.nodes:
            summary = survey.wanted.pop(node.key).args[0]
            with np.errstate(all="ignore"):
                survey.found[node.key] = operations.apply(summary, [series[summary.args[0].key]], 1)
        if survey.wants_loudest:
            survey.wants_loudest, survey.loudest = False, max(level for level, _ in pieces)


@dataclass(frozen=True, eq=False)
class _Piece:
    """Each of `nodes` is to be read at its own `times`, within the two that `task` has."""

    task: Task
    nodes: tuple[Node, ...]
    times: list[Array]
    wants_loudest: bool


def _read(_: None, piece: _Piece) -> tuple[float, list[Array]]:
    task, found = piece.task, []
    reader = reader_for(graph_of(*piece.nodes), task)
    for node, times in zip(piece.nodes, piece.times, strict=True):
        rows = replace(task, recording=np.zeros(len(times), np.int32), times=times)
        found.append(np.asarray(values_of([node], rows, reader)[node.key]) if len(times) else times)
    first, stop = (round(time * task.rate / 1000) for time in task.times)
    return reader.buffer.loudest_in(0, first, stop) if piece.wants_loudest else 0.0, found


def with_wholes(nodes: Sequence[Node], given: Sequence[Task], workers: Workers) -> list[Task]:
    """The tasks, ready to be measured in any order."""
    surveys: dict[int, _Survey] = {}
    for task in (task for task in given if task.piece is not None):
        survey = surveys.setdefault(id(task.audios[0]), _Survey(task.audios[0], task.rate))
        for _, _, fixed in runs([nodes[at] for at in task.wanted], task):
            graph = graph_of(*fixed)
            survey.wanted |= {node.key: node for node in graph.wholes}
            survey.wants_loudest |= graph.has_contours
    while passes := [each for survey in surveys.values() if (each := survey.next_pass())]:
        owners, pieces = zip(
            *((own, piece) for own in passes for piece in own.pieces()), strict=True
        )
        results = zip(owners, workers.map(_read, None, pieces, "Listening"), strict=True)
        for own, found in groupby(results, key=lambda pair: pair[0]):
            own.finish([result for _, result in found])

    def informed(task: Task) -> Task:
        survey = surveys[id(task.audios[0])]
        return replace(task, whole=survey.found, loudest=survey.loudest)

    return [task if task.piece is None else informed(task) for task in given]
