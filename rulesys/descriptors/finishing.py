"""Finishing: the second stage of descriptors, which is fitted inside the fold and saved."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from rulesys.acoustics.scales import semitones
from rulesys.descriptors.evaluator import over_fields
from rulesys.descriptors.measuring import Values
from rulesys.descriptors.offsets import OffsetModel, fit_offsets
from rulesys.errors import RulesysError
from rulesys.examples.arrays import Array, require
from rulesys.examples.table import Rows
from rulesys.language.graph import Node, walk

MOST_TOKENS = 2000
Offsets = Mapping[str, OffsetModel]
"""A model for "speaker", "recording" or both."""


@dataclass(frozen=True)
class Finishing:
    """The relative values in some descriptors. `cue`, log pitch, helps to place a speaker."""

    relatives: tuple[Node, ...]
    cue: Node | None

    @staticmethod
    def of(nodes: Iterable[Node], cue: Node | None) -> "Finishing":
        return Finishing(tuple(node for node in walk(nodes) if node.op == "relative"), cue)

    @property
    def key(self) -> tuple[str, ...]:
        return tuple(node.key for node in self.relatives)

    def inputs(self, nodes: Iterable[Node]) -> list[Node]:
        """What must be measured before these nodes can be finished."""
        roots = [*nodes, *self.relatives, *([self.cue] if self.cue and self._hidden() else [])]
        return [node for node in walk(roots, stop=_is_measured) if _is_measured(node)]

    def _hidden(self) -> dict[str, list[Node]]:
        groups: dict[str, list[Node]] = {}
        for node in self.relatives:
            if node.options["method"] == "offset":
                groups.setdefault(node.options["to"], []).append(node)
        return groups

    def _joint(self, nodes: list[Node], measured: Values, rows: Array) -> Array:
        columns = [_scaled(node, measured)[rows] for node in nodes]
        return np.column_stack(
            columns + ([measured[self.cue.key][rows]] if self.cue else [])
        ).astype(float)

    def fit(self, measured: Values, rows: Rows, labels: Array, training: Array) -> Offsets:
        """`training` are the pooled rows whose labels may be seen."""
        models = {}
        for to, nodes in self._hidden().items():
            group = _groups(rows, to, nodes[0])
            used = _thinned(training, group)
            models[to] = fit_offsets(self._joint(nodes, measured, used), labels[used], group[used])
        return models

    def finish(
        self, nodes: Iterable[Node], measured: Values, rows: Rows, pool: Array, models: Offsets
    ) -> Values:
        """Every node's values. `pool` are the rows that show each speaker; no label is read."""
        if not self.relatives:
            return {node.key: measured[node.key] for node in nodes}
        evaluator = over_fields(rows)
        for key, values in measured.items():
            evaluator.give(key, values)
        for to, members in self._hidden().items():
            group = _groups(rows, to, members[0])
            used = _thinned(pool, group)
            joint = self._joint(members, measured, used)
            require(to in models and models[to].centre.size == joint.shape[1], "offsets do not fit")
            offsets = models[to].offsets(joint, group[used], group.max() + 1).astype(np.float32)
            for at, node in enumerate(members):
                evaluator.give(node.key, _scaled(node, measured) - offsets[group, at])
        for node in self.relatives:
            if node.options["method"] != "offset":
                evaluator.give(
                    node.key, _plain(node, measured, _groups(rows, node.options["to"], node), pool)
                )
        return {
            node.key: measured[node.key] if _is_measured(node) else evaluator.result(node)
            for node in nodes
        }


def _is_measured(node: Node) -> bool:
    return "relative" not in node.uses


def _scaled(relative: Node, measured: Values) -> Array:
    """Frequencies differ between speakers by a factor, which in semitones is an offset."""
    values = measured[relative.args[0].key]
    if relative.type.unit == relative.args[0].type.unit or relative.options["method"] == "lobanov":
        return values
    return semitones(np.where(values > 0, values, np.float32(np.nan)))


def _groups(rows: Rows, to: str, node: Node) -> Array:
    """Each row's speaker or recording, from 0. Rows that have none form one group."""
    if to not in rows.fields:
        raise RulesysError(
            f"these data have no {to}", node.place, "Name its column with data.speaker."
        )
    return rows.field(to).as_symbols().codes() + 1


def _thinned(rows: Array, group: Array) -> Array:
    """At most about MOST_TOKENS of each group's rows, evenly spread: more would add nothing."""
    strides = -(-np.bincount(group[rows]) // MOST_TOKENS)
    order = rows[np.argsort(group[rows], kind="stable")]
    rank = np.arange(len(order)) - np.searchsorted(group[order], group[order])
    return order[rank % strides[group[order]] == 0]


def _plain(node: Node, measured: Values, group: Array, pool: Array) -> Array:
    """Less the group's mean and, for Lobanov, over its deviation."""
    values = _scaled(node, measured).astype(float)
    known = pool[~np.isnan(values[pool])]
    counts = np.bincount(group[known], minlength=group.max() + 1)

    def mean(of: Array) -> Array:
        sums = np.bincount(group[known], of[known], len(counts))
        return (sums / np.where(counts > 0, counts, np.nan))[group]

    centred = values - mean(values)
    if node.options["method"] == "centre":
        return centred
    deviation = np.sqrt(mean(centred**2))
    return centred / np.where(deviation > 0, deviation, np.nan)
