"""Values relative to a speaker: the stage of descriptors that is fitted inside the fold."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from rulesys.acoustics.scales import semitones
from rulesys.descriptors.evaluator import over_fields
from rulesys.descriptors.offsets import OffsetModel, fit_offsets, sums_by
from rulesys.descriptors.tasks import Values
from rulesys.errors import RulesysError
from rulesys.examples.arrays import Array, Series, offsets_of, ranges
from rulesys.examples.table import Rows
from rulesys.language.graph import Node, walk

MOST_TOKENS = 2000
# Offsets are learned from about so many tokens, and found for about so many at a time.
_LEARNED_TOKENS, _BATCH_TOKENS = 100_000, 4000
# Values are estimated together in blocks of at most so many. More share more of what they show of
# a speaker, but need more training tokens, and time that grows with their square.
MOST_JOINT = 64
# For a rough offset, a speaker's mean is drawn to everyone's as if by so many more tokens.
ROUGH_TOKENS = 3
Offsets = Mapping[str, OffsetModel]
"""A model for "speaker", "recording" or both; with many values, also "speaker 2" and so on."""


@dataclass(frozen=True)
class SpeakerNormalisation:
    """The relative values in some descriptors. `cue`, log pitch, helps to place a speaker."""

    relatives: tuple[Node, ...]
    cue: Node | None

    @staticmethod
    def of(nodes: Iterable[Node], cue: Node | None) -> "SpeakerNormalisation":
        return SpeakerNormalisation(
            tuple(node for node in walk(nodes) if node.op == "relative"), cue
        )

    @property
    def key(self) -> tuple[str, ...]:
        return tuple(node.key for node in self.relatives)

    def inputs(self, nodes: Iterable[Node]) -> list[Node]:
        """What must be measured before these nodes can be normalised."""
        roots = [*nodes, *self.relatives, *([self.cue] if self.cue and self._by_offset() else [])]
        return [node for node in walk(roots, stop=_is_measured) if _is_measured(node)]

    def _by_offset(self, models: Offsets | None = None) -> dict[str, list[Node]]:
        """Blocks by the name of their model, as many as `models` has or as are needed."""
        groups: dict[str, list[Node]] = {}
        for node in self.relatives:
            if node.options["method"] == "offset":
                groups.setdefault(node.options["to"], []).append(node)
        blocks: dict[str, list[Node]] = {}
        for to, nodes in groups.items():
            count = sum(name.startswith(to) for name in models or ()) or -(
                -len(nodes) // MOST_JOINT
            )
            blocks |= {f"{to} {at + 1}" if at else to: nodes[at::count] for at in range(count)}
        return blocks

    def fits(self, models: Offsets) -> bool:
        """Whether these models were fitted for as many values as there are here."""
        sizes = {n: len(nodes) + bool(self.cue) for n, nodes in self._by_offset(models).items()}
        return sizes == {name: model.centre.size for name, model in models.items()}

    def heard(self, rows: Rows, pool: Array, row: int) -> Array:
        """Those of the `pool` from which one row's speaker or recording is judged."""
        ways = {(node.options["to"], node.options["method"]): node for node in self.relatives}
        if len(ways) != 1:
            return pool if ways else pool[:0]
        group = _groups(rows, self.relatives[0])
        own = pool[group[pool] == group[row]]
        return _thinned(own, group) if self._by_offset() else own

    def _joint(self, nodes: list[Node], measured: Values, rows: Array) -> Array:
        columns = [_scaled(node, measured, rows) for node in nodes]
        return np.column_stack(
            columns + ([_numbers(measured, self.cue)[rows]] if self.cue else [])
        ).astype(float)

    def _offsets(
        self,
        nodes: list[Node],
        measured: Values,
        group: Array,
        pool: Array,
        model: OffsetModel | None,
    ) -> Array:
        """[groups, values]. Groups do not bear on each other, so a few are taken at a time."""
        used, count = _thinned(pool, group), group.max() + 1
        starts = np.searchsorted(group[used], np.arange(count + 1))
        firsts = np.flatnonzero(np.diff(starts[:-1] // _BATCH_TOKENS, prepend=-1))
        parts = [
            (model.offsets if model else _sums_and_counts)(
                self._joint(nodes, measured, rows := used[starts[first] : starts[stop]]),
                group[rows] - first,
                stop - first,
            )
            for first, stop in pairwise([*firsts, count])
        ]
        return np.vstack(parts) if model else _rough_offsets(*np.hstack(parts))

    def fit(self, measured: Values, rows: Rows, training: Array, labels: Array) -> Offsets:
        """`training` are the rows to learn from, in order, and `labels` has one for each."""
        models = {}
        for name, nodes in self._by_offset().items():
            group = _groups(rows, nodes[0])
            speakers = len(np.unique(group[training]))
            used = _thinned(training, group, min(MOST_TOKENS, 20 + _LEARNED_TOKENS // speakers))
            own = labels[np.searchsorted(training, used)]
            models[name] = fit_offsets(self._joint(nodes, measured, used), own, group[used])
        return models

    def apply(
        self,
        nodes: Iterable[Node],
        measured: Values,
        rows: Rows,
        pool: Array,
        models: Offsets | None,
    ) -> Values:
        """Every node's values. `pool` are the rows that show each speaker; no label is read.

        Without `models`, an offset is taken to be about the speaker's mean.
        """
        if not self.relatives:
            return {node.key: measured[node.key] for node in nodes}
        evaluator = over_fields(rows)
        for key, values in measured.items():
            evaluator.give(key, values)
        for name, members in self._by_offset(models).items():
            group = _groups(rows, members[0])
            offsets = self._offsets(
                members, measured, group, pool, models[name] if models else None
            )
            # One large block goes back to the system when it is freed; many columns may not.
            block = offsets.T[: len(members)].astype(np.float32).take(group, axis=1)
            for node, own in zip(members, block, strict=True):
                values = _scaled(node, measured)
                same = values.dtype == own.dtype
                evaluator.give(node.key, np.subtract(values, own, out=own if same else None))
        for node in self.relatives:
            if node.options["method"] != "offset":
                evaluator.give(node.key, _plain(node, measured, _groups(rows, node), pool))
        return {
            node.key: measured[node.key] if _is_measured(node) else evaluator.result(node)
            for node in nodes
        }


def _is_measured(node: Node) -> bool:
    return "relative" not in node.uses


def _numbers(measured: Values, node: Node) -> Array:
    values = measured[node.key]
    assert not isinstance(values, Series)
    return values


def _scaled(relative: Node, measured: Values, rows: Array | slice = slice(None)) -> Array:
    """Frequencies differ between speakers by a factor, which in semitones is an offset."""
    values = _numbers(measured, relative.args[0])[rows]
    if relative.type.unit == relative.args[0].type.unit or relative.options["method"] == "lobanov":
        return values
    return semitones(np.where(values > 0, values, np.float32(np.nan)))


def _groups(rows: Rows, node: Node) -> Array:
    """Each row's speaker or recording, from 0. Rows that have none form one group."""
    if (to := node.options["to"]) not in rows.fields:
        raise RulesysError(
            f"these data have no {to}", node.place, "Name its column with data.speaker."
        )
    return rows.field(to).as_symbols().codes() + 1


def _thinned(rows: Array, group: Array, most: int | None = None) -> Array:
    """Group by group, at most MOST_TOKENS of its rows, evenly spread: more would add nothing."""
    strides = -(-np.bincount(group[rows]) // (most or MOST_TOKENS))
    order, counts = rows[np.argsort(group[rows], kind="stable")], np.bincount(group[rows])
    kept = -(-counts // np.maximum(strides, 1))
    steps = ranges(0 * kept, kept) * np.repeat(strides, kept)
    return order[np.repeat(offsets_of(counts)[:-1], kept) + steps]


def _sums_and_counts(values: Array, speaker: Array, count: int) -> Array:
    known = ~np.isnan(values)
    return np.array([sums_by(speaker, of, count) for of in (np.where(known, values, 0), known)])


def _rough_offsets(sums: Array, counts: Array) -> Array:
    overall = sums.sum(axis=0) / np.maximum(counts.sum(axis=0), 1)
    return (sums + ROUGH_TOKENS * overall) / (counts + ROUGH_TOKENS)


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
