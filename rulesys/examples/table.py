"""The table of examples that learners see."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Protocol, TypeVar

import numpy as np

from rulesys.examples.arrays import Array
from rulesys.examples.columns import Column
from rulesys.examples.rules import Implication, Origin

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Rows:
    """Where each row comes from. Fields are kept once a segment; a table's row is its segment.

    `time` is in ms, and `recording` indexes the corpus's recordings. A table has neither.
    """

    segment: Array
    fields: Mapping[str, Column]
    recording: Array | None = None
    time: Array | None = None

    def __len__(self) -> int:
        return len(self.segment)

    def field(self, name: str) -> Column:
        if name == "time" and self.time is not None:
            return Column(self.time, "ms")
        return self.fields[name].take(self.segment)

    def take(self, rows: Array | slice) -> "Rows":
        if self.recording is None or self.time is None:
            return Rows(self.segment[rows], self.fields)
        return Rows(self.segment[rows], self.fields, self.recording[rows], self.time[rows])

    def origin(self, row: int) -> Origin:
        segment = int(self.segment[row])
        if self.time is None:
            return Origin(row=segment + 1)
        files = self.fields["recording"]
        name = (files.symbols or ())[int(files.values[segment])]
        return Origin(name, round(float(self.time[row]) / 1000, 4))


class Distance(Protocol):
    """How unlike two rows are. It is handed to learners that compare examples."""

    def __call__(self, references: Any, tests: Any) -> Array:
        """[tests, references]; NaN where either could not be measured."""

    def parts(self, reference: Any, test: Any) -> list[tuple[str, float]]:
        """Named shares that add up to the distance between one-row arguments, if it has any."""


@dataclass(frozen=True, eq=False)
class Examples:
    """A view of some rows of shared columns. A fold is `index`; the columns are never copied.

    `all_classes` holds positions in `class_names`, with -1 for a row that has no class.
    """

    columns: Mapping[str, Column]
    rows: Rows
    all_classes: Array
    class_names: tuple[str, ...]
    index: Array
    seed: int = 0
    axioms: tuple[Implication, ...] = ()
    distance: Distance | None = None
    _memo: dict[Hashable, Any] = field(default_factory=dict, repr=False)

    @staticmethod
    def of(
        columns: Mapping[str, Column], classes: Array, class_names: Sequence[str], seed: int = 0
    ) -> "Examples":
        """Examples from bare columns, with no corpus behind them."""
        index = np.arange(len(classes))
        return Examples(columns, Rows(index, {}), classes, tuple(class_names), index, seed)

    def __len__(self) -> int:
        return len(self.index)

    @cached_property
    def classes(self) -> Array:
        return self.all_classes[self.index].astype(np.int32)

    def class_counts(self) -> Array:
        return np.bincount(self.classes, minlength=len(self.class_names))

    def values(self, name: str) -> Any:
        return self.columns[name].values[self.index]

    def column(self, name: str) -> Column:
        return self.columns[name].take(self.index)

    def origin(self, position: int) -> Origin:
        return self.rows.origin(self.index[position])

    def take(self, positions: Array | slice) -> "Examples":
        return replace(self, index=self.index[positions], _memo={})

    def sample(self, most: int) -> "Examples":
        """At most so many rows, drawn by the seed, in their order. Rare classes are kept."""
        if len(self) <= most:
            return self
        order = np.random.default_rng(self.seed).permutation(len(self))
        _, first_of_class = np.unique(self.classes[order], return_index=True)
        rest = np.delete(order, first_of_class)[: max(0, most - len(first_of_class))]
        return self.take(np.sort(np.concatenate([order[first_of_class], rest])))

    def independent_groups(self) -> Array:
        """A number for each row, shared by rows too alike to fit on one and judge on another."""
        for name in ("speaker", "recording"):
            if name in self.rows.fields:
                groups = self.rows.fields[name].values[self.rows.segment[self.index]]
                if len(np.unique(groups)) >= 4:
                    return np.nan_to_num(groups, nan=-1)
        segments = self.rows.segment[self.index]
        return segments if len(np.unique(segments)) >= 4 else self.index

    def remember(self, key: Hashable, compute: Callable[[], T]) -> T:
        """Compute something once for these rows, whichever learners ask for it."""
        if key not in self._memo:
            self._memo[key] = compute()
        return self._memo[key]
