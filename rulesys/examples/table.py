"""The table of examples that learners see."""

import threading
from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Protocol, Self, TypeVar, cast

import numpy as np

from rulesys.examples.arrays import Array, Measured, Series
from rulesys.examples.columns import Column
from rulesys.examples.rules import Implication, Origin, Rule

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Rows:
    """Where each row comes from. Fields are kept once a segment; a table's row is its segment.

    `time` is in ms, and `recording` indexes the corpus's recordings. A table has neither.
    `groupings` name the fields whose rows are too alike to be independent, the widest first.
    """

    segment: Array
    fields: Mapping[str, Column]
    recording: Array | None = None
    time: Array | None = None
    groupings: tuple[str, ...] = ("speaker", "recording")

    def __len__(self) -> int:
        return len(self.segment)

    def field(self, name: str) -> Column:
        if name == "time" and self.time is not None:
            return Column(self.time, "ms")
        return self.fields[name].take(self.segment)

    def take(self, rows: Array | slice) -> "Rows":
        if self.recording is None or self.time is None:
            return replace(self, segment=self.segment[rows])
        return replace(
            self, segment=self.segment[rows], recording=self.recording[rows], time=self.time[rows]
        )

    def places(self, rows: Array) -> "Rows":
        """Who speaks in some rows and where they are, with no other field and no other row."""
        taken = self.take(rows)
        segments = np.flatnonzero(np.bincount(taken.segment))
        names = (name for name in self.groupings if name in self.fields)
        return replace(taken, fields={name: self.fields[name].only(segments) for name in names})

    def origin(self, row: int) -> Origin:
        segment = int(self.segment[row])
        if self.time is None:
            return Origin(row=segment + 1)
        files = self.fields["recording"]
        name = (files.symbols or ())[int(files.values[segment])]
        return Origin(name, round(float(self.time[row]) / 1000, 4))


class Distance(Protocol):
    """How unlike two rows are. It is handed to learners that compare examples."""

    def __call__(self, references: Measured, tests: Measured) -> Array:
        """[tests, references]; NaN where either could not be measured."""

    def parts(self, reference: Measured, test: Measured) -> list[tuple[str, float]]:
        """Named shares that add up to the distance between one-row arguments, if it has any."""


@dataclass(frozen=True, eq=False)
class Examples:
    """What a model scores: rows `index` of shared columns, and nothing else about those rows.

    `spans` holds any descriptor that has several frames a row, for `distance` to compare.
    """

    columns: Mapping[str, Column]
    class_names: tuple[str, ...]
    index: Array
    spans: Mapping[str, Series] = field(default_factory=dict)
    distance: Distance | None = None

    def __len__(self) -> int:
        return len(self.index)

    def values(self, name: str) -> Array:
        return self.columns[name].values[self.index]

    def column(self, name: str) -> Column:
        return self.columns[name].take(self.index)

    def take(self, positions: Array | slice) -> Self:
        return replace(self, index=self.index[positions])


@dataclass(frozen=True, eq=False, kw_only=True)
class TrainingSet(Examples):
    """What a learner fits: examples with their own classes, and those of no other row.

    `classes` are positions in `class_names`. `written` are the rules of the learner's rule file.
    `balanced` says that the run is judged by balanced accuracy. A learner may spend more on rare
    classes then, but its probabilities stay true to these rows' shares.
    `weights` say how much each row counts, if they do not all count once.
    `selected` descriptors were chosen on these rows, so folds within them flatter a close fit.
    `labels`, if known, are positions in `label_names`: each row's own, finer than its class.
    Where labels are learned as classes, `summed_into` gives each the class that will be judged.
    """

    classes: Array
    rows: Rows
    seed: int = 0
    balanced: bool = False
    weights: Array | None = None
    selected: bool = False
    labels: Array | None = None
    label_names: tuple[str, ...] = ()
    summed_into: Array | None = None
    axioms: tuple[Implication, ...] = ()
    written: tuple[Rule, ...] = ()
    _memo: dict[Hashable, Any] = field(default_factory=dict, repr=False)

    @staticmethod
    def of(
        columns: Mapping[str, Column], classes: Array, class_names: Sequence[str], seed: int = 0
    ) -> "TrainingSet":
        """From bare columns, with no corpus behind them."""
        index, own = np.arange(len(classes)), np.asarray(classes, np.int32)
        return TrainingSet(
            columns, tuple(class_names), index, classes=own, rows=Rows(index, {}), seed=seed
        )

    def class_counts(self) -> Array:
        return np.bincount(self.classes, minlength=len(self.class_names))

    def row_weights(self) -> Array:
        return np.ones(len(self)) if self.weights is None else self.weights

    def class_weights(self) -> Array:
        return np.bincount(self.classes, self.row_weights(), len(self.class_names))

    def origin(self, position: int) -> Origin:
        return self.rows.origin(position)

    def take(self, positions: Array | slice) -> Self:
        return replace(
            self,
            index=self.index[positions],
            classes=np.ascontiguousarray(self.classes[positions]),
            rows=self.rows.take(positions),
            weights=None if self.weights is None else self.weights[positions],
            labels=None if self.labels is None else self.labels[positions],
            _memo={},
        )

    def reading(self, names: Collection[str]) -> Self:
        """The same rows with only these descriptors."""
        return replace(self, columns={n: c for n, c in self.columns.items() if n in names})

    def sample(self, most: int) -> Self:
        """At most so many rows, drawn by the seed, in their order. Rare classes are kept."""
        if len(self) <= most:
            return self
        order = np.random.default_rng(self.seed).permutation(len(self))
        _, first_of_class = np.unique(self.classes[order], return_index=True)
        rest = np.delete(order, first_of_class)[: max(0, most - len(first_of_class))]
        return self.take(np.sort(np.concatenate([order[first_of_class], rest])))

    def independent_groups(self) -> Array:
        """A number for each row, shared by rows too alike to fit on one and judge on another."""
        for name in self.rows.groupings:
            if name in self.rows.fields:
                groups = self.rows.field(name).values
                if len(np.unique(groups)) >= 4:
                    return np.nan_to_num(groups, nan=-1)
        return self.rows.segment if len(np.unique(self.rows.segment)) >= 4 else self.index

    def remember(self, key: Hashable, compute: Callable[[], T]) -> T:
        """Compute something once for these rows, whichever learners ask for it."""
        lock, found = self._memo.setdefault(key, (threading.Lock(), []))
        with lock:
            if not found:
                found.append(compute())
        return cast(T, found[0])
