"""From measured values to the columns that models read."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field, replace

import numpy as np

from rulesys.dataset.rows import Dataset
from rulesys.descriptors.cache import Cache
from rulesys.descriptors.measuring import measure
from rulesys.descriptors.normalisation import Offsets
from rulesys.descriptors.tasks import Sparing, Values
from rulesys.examples.arrays import Array, Measured, Series
from rulesys.examples.columns import Column
from rulesys.examples.table import Rows
from rulesys.language.graph import Descriptor, Node
from rulesys.language.operators import symbols_of
from rulesys.model.plans import Plan, View
from rulesys.workers import Workers


@dataclass(frozen=True, eq=False)
class Measurements:
    """Values for some rows. `pool` lists the rows that show what their speakers are like.

    Columns are made once, so that the learners of a fold share them and their cuts.
    """

    values: Values
    rows: Rows
    pool: Array
    _made: dict[Hashable, Column | Series] = field(default_factory=dict, repr=False)

    @staticmethod
    def of(
        nodes: Iterable[Node],
        dataset: Dataset,
        workers: Workers,
        cache: Cache | None = None,
        sparing: Sparing | None = None,
    ) -> "Measurements":
        rows, recordings = dataset.rows, dataset.corpus.recordings
        values = measure(list(nodes), recordings, rows, dataset.data.rate, workers, cache, sparing)
        kept = (*rows.groupings, "recording")
        groupings = {name: rows.fields[name] for name in kept if name in rows.fields}
        pool = np.flatnonzero(dataset.pooled).astype(np.int32)
        return Measurements(values, replace(rows, fields=groupings), pool)

    def afresh(self) -> "Measurements":
        """The same values without the columns made so far, which belong to one fold."""
        return Measurements(self.values, self.rows, self.pool)

    def columns(
        self, plan: Plan, view: View, offsets: Offsets | None
    ) -> tuple[dict[str, Column], dict[str, Series]]:
        """A view's descriptors for every row: those with one value a row, and those of spans."""
        fitted = (plan.normalisation.key, *(offsets or {}).values())
        keys = {
            name: (d.node.key, d.by, fitted if "relative" in d.node.uses else ())
            for name, d in view.items()
        }
        if new := {key: view[name] for name, key in keys.items() if key not in self._made}:
            nodes = [descriptor.node for descriptor in new.values()]
            values = plan.normalisation.apply(nodes, self.values, self.rows, self.pool, offsets)
            for key, descriptor in new.items():
                self._made.setdefault(key, _column_or_span(descriptor, values[descriptor.node.key]))
        made = {name: self._made[key] for name, key in keys.items()}
        columns = {name: each for name, each in made.items() if isinstance(each, Column)}
        return columns, {name: each for name, each in made.items() if isinstance(each, Series)}


def _column_or_span(descriptor: Descriptor, values: Measured) -> Column | Series:
    return values if isinstance(values, Series) else column_of(descriptor, values)


def column_of(descriptor: Descriptor, values: Array) -> Column:
    node = descriptor.node
    symbols = symbols_of(node) if node.type.kind in ("symbol", "truth") else None
    return Column(values, node.type.unit, symbols, descriptor.by, node.type.ranked)
