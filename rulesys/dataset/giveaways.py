"""A table's columns that name things, not measure them, and the rows that belong together.

A learner that reads a participant, a token's number or a respelling of the class, or that is
tested on another row of a token that it was trained on, scores well without finding anything.
"""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from rulesys.corpus.tables.added import added_columns
from rulesys.corpus.tabular import names_an_id
from rulesys.dataset.rows import Dataset
from rulesys.dataset.targets import Targets
from rulesys.errors import RulesysError, listing
from rulesys.examples.agreement import agreement
from rulesys.examples.arrays import Array
from rulesys.examples.columns import Column
from rulesys.language import printer
from rulesys.language.parser import Source

ROW, STRETCH = "row", "stretch"
"""Values of `data.group` that name no column: rows stand alone, or alike neighbours go together."""
# Agreement that counts as determining the class. It allows a slip in about one row in a hundred.
DETERMINES = 0.96
# Less is enough where the rows come in this many blocks, as participants' do.
LEANS, MANY_BLOCKS = 0.5, 8
# No frequency in Hz or length in ms is this large, and dates in seconds or ms are larger still.
_SERIALS = (30_000, 10**9)
# Neighbouring rows that correlate this much are readings of one thing, until a step this many
# times the usual one.
_ALIKE, _JUMP = 0.7, 4.0
_REASONS = {
    "added": "Left out, as `rulesys code` wrote them: column {}.",
    "id": "Left out as ids: column {}.",
    "serial": "Left out as likely serial numbers, which follow the class: column {}.",
    "class": "Left out, as each value goes with one class: column {}.",
    "series": "Left out, as its values number the sources of the rows: column {}.",
}


@dataclass(frozen=True, eq=False)
class _Values:
    """One column over the examples. Missing is a value like any other."""

    name: str
    column: Column
    classes: Array

    @cached_property
    def codes(self) -> Array:
        return np.unique(np.nan_to_num(self.column.values, nan=-np.inf), return_inverse=True)[1]

    @cached_property
    def count(self) -> int:
        return int(self.codes.max()) + 1

    @cached_property
    def known(self) -> Array:
        return self.column.values[~np.isnan(self.column.values)]

    @property
    def is_text(self) -> bool:
        return self.column.symbols is not None

    @cached_property
    def is_whole(self) -> bool:
        return not self.is_text and bool(len(self.known) and (self.known % 1 == 0).all())

    @cached_property
    def agreement(self) -> float:
        return agreement(self.codes, self.classes)

    @property
    def in_blocks(self) -> bool:
        return int(np.count_nonzero(np.diff(self.codes))) + 1 <= 1.1 * self.count

    @cached_property
    def class_changes(self) -> int:
        """How often the class changes from one value to the next higher."""
        class_of_value = np.zeros(self.count, np.int32)
        class_of_value[self.codes] = self.classes
        return int(np.count_nonzero(np.diff(class_of_value)))

    @property
    def is_unordered(self) -> bool:
        """Whether the classes come and go along its values, as they would along no measure."""
        return self.class_changes > max(2 * (self.classes.max() + 1), self.count / 5)

    @property
    def splits_classes(self) -> bool:
        """Whether folds can keep its values apart and still train on each class."""
        pairs = np.unique(self.codes * (self.classes.max() + 1) + self.classes)
        return bool(np.median(np.bincount(pairs % (self.classes.max() + 1))) >= 2)


@dataclass(frozen=True)
class ColumnRoles:
    """`left_out` gives each column's key in `_REASONS`; `groups` are columns, the widest first."""

    descriptors: list[str]
    left_out: dict[str, str]
    groups: list[str]

    def notes(self) -> list[str]:
        names = {why: [n for n in self.left_out if self.left_out[n] == why] for why in _REASONS}
        return [_REASONS[why].format(listing(own)) for why, own in names.items() if own]


def column_roles(dataset: Dataset, targets: Targets) -> ColumnRoles:
    data, rows = dataset.data, dataset.rows.take(dataset.examples)
    taken = {data.target, data.speaker, data.group, "speaker", *dataset.corpus.joined}
    classes = targets.classes[dataset.examples]
    added = [name for name in added_columns(rows.fields) if name not in taken]
    taken.update(added)
    columns = [
        _Values(name, rows.field(name), classes) for name in rows.fields if name not in taken
    ]
    measures = _residuals([each for each in columns if not each.is_text], classes)
    reasons = {each.name: _reason(each, measures) for each in columns}
    repeated = [
        each
        for each in columns
        if reasons[each.name] in ("class", "series")
        or (not each.is_text and each.agreement >= DETERMINES and each.is_unordered)
    ]
    groups = sorted((each for each in repeated if each.splits_classes), key=lambda each: each.count)
    left_out = {name: reason for name, reason in reasons.items() if reason}
    left_out |= dict.fromkeys(added, "added")
    return ColumnRoles(
        [n for n in reasons if n not in left_out], left_out, [g.name for g in groups]
    )


def default_set(roles: ColumnRoles, table: str) -> Source:
    """The descriptors of a table whose spec names none."""
    if not roles.descriptors:
        remedy = " ".join([*roles.notes(), "Add measurements, or name columns under descriptors."])
        raise RulesysError("the table has no column to learn from", table, remedy)
    return Source(printer.column_set(roles.descriptors), table)


def _reason(values: _Values, measures: dict[str, Array]) -> str | None:
    if _is_id(values):
        return "id"
    if _is_serial(values):
        return "serial"
    blocks = values.count >= MANY_BLOCKS and values.in_blocks
    if values.agreement >= (LEANS if blocks else DETERMINES) and _names_things(values, measures):
        return "class"
    return "series" if _is_series(values) and _sets_rows_apart(values, measures) else None


def _is_id(values: _Values) -> bool:
    """Whether it names or counts the rows. In a sorted table, that gives the class away."""
    known, distinct = values.known, len(np.unique(values.known))
    if values.is_text:
        return len(known) > 5 and distinct > 0.9 * len(known)
    counts = len(known) > 5 and (np.diff(known) > 0).all() and np.ptp(known) < 2 * len(known)
    return bool(values.is_whole and distinct == len(known) and (names_an_id(values.name) or counts))


def _is_serial(values: _Values) -> bool:
    """Whole numbers, none repeated, that were handed out class by class."""
    if not values.is_whole or not 30 <= values.count == len(values.known):
        return False
    large = _SERIALS[0] <= np.median(values.known) < _SERIALS[1]
    # A measure with this many values in so narrow a range would have repeated some.
    crowded = values.count**2 / (2 * (np.ptp(values.known) + 1)) > 10
    by_chance = values.count * (1 - ((np.bincount(values.classes) / values.count) ** 2).sum())
    return bool((large or crowded) and values.class_changes < by_chance / 10)


def _names_things(values: _Values, measures: dict[str, Array]) -> bool:
    """Whether its values are names or codes, though they may be written as numbers."""
    if values.is_text or values.count <= values.classes.max() + 1:
        return True
    counted = values.is_whole and np.ptp(values.known) < values.count
    return values.is_whole and bool(
        values.is_unordered
        or values.in_blocks
        or names_an_id(values.name)
        or (counted and _sets_rows_apart(values, measures))
    )


def _is_series(values: _Values) -> bool:
    """Whether it reads like P01, P02, P03."""
    stems = {re.sub(r"\d+$", "#", symbol) for symbol in values.column.symbols or ()}
    return values.count >= 5 and len(stems) == 1 and stems != {"#"}


def _residuals(columns: Iterable[_Values], classes: Array) -> dict[str, Array]:
    """Each graded column less its class's mean, with a deviation of 1."""
    found = {}
    for each in (each for each in columns if each.count >= 10 and not _is_id(each)):
        values = np.nan_to_num(each.column.values, nan=each.known.mean())
        residuals = (
            values - (np.bincount(classes, values) / np.maximum(np.bincount(classes), 1))[classes]
        )
        if residuals.std() > 0:
            found[each.name] = residuals / residuals.std()
    return found


def _sets_rows_apart(values: _Values, measures: dict[str, Array]) -> bool:
    """Whether the other columns differ between its values three times as much as by chance."""
    sizes = np.bincount(values.codes)
    ratios = [
        (np.bincount(values.codes, residuals) ** 2 / sizes).sum() / max(1, values.count - 1)
        for name, residuals in measures.items()
        if name != values.name
    ]
    return bool(ratios) and bool(np.median(ratios) > min(3, 0.7 * sizes.mean()) > 1.3)


def _stretches(dataset: Dataset, classes: Array, names: Collection[str]) -> Column | None:
    """A number for each run of rows that are readings of one thing, if the rows come in such."""
    rows = dataset.rows.take(dataset.examples)
    columns = (_Values(name, rows.field(name), classes) for name in names)
    measures = _residuals((each for each in columns if not each.is_text), classes)
    same = np.diff(classes) == 0
    # A column that the table is sorted by changes slowly too, so one alone shows nothing.
    if len(measures) < 2 or same.sum() < max(20, len(classes) / 2):
        return None
    steps = np.diff(np.column_stack(list(measures.values())), axis=0) ** 2
    if np.quantile(1 - steps[same].mean(axis=0) / 2, 0.4, method="lower") < _ALIKE:
        return None
    sizes = np.sqrt(steps.sum(axis=1))
    numbers = np.full(len(dataset.corpus), np.nan)
    numbers[rows.segment] = np.cumsum(
        np.append(1, ~same | (sizes > _JUMP * np.median(sizes[same])))
    )
    stretches = _Values(STRETCH, Column(numbers[rows.segment]), classes)
    return Column(numbers) if stretches.splits_classes else None


def grouped(
    dataset: Dataset, targets: Targets, roles: ColumnRoles, read: Collection[str]
) -> Dataset:
    """With the field whose rows stay together, if there is one. `read` are descriptors' columns.

    A left-out column that a descriptor names is a cue in the user's eyes, so it groups nothing.
    """
    fields, chosen = dataset.rows.fields, dataset.data.group
    offered = [name for name in roles.groups if name not in read or name not in roles.left_out]
    named = [name for name in read if roles.left_out.get(name) in ("class", "serial", "added")]
    warning = f"Column {listing(sorted(named))} gives the class away, and a descriptor reads it."
    notes = dataset.notes + [warning] * bool(named)
    dataset = replace(dataset, notes=list(notes))
    name = chosen or next(iter(offered), STRETCH)
    if name == ROW and name not in fields:
        return dataset
    if name == STRETCH and name not in fields:
        stretches = _stretches(dataset, targets.classes[dataset.examples], roles.descriptors)
        if stretches is None:
            return dataset
        fields = {**fields, name: stretches}
    else:
        dataset.field(name, "data.group")
    what = (
        f"Rows with one value of {name}"
        if name in dataset.rows.fields
        else "Stretches of like rows"
    )
    note = f"{what} are taken as one unit in folds and intervals; data.group changes this."
    notes += [note] * (not chosen)
    rows = replace(dataset.rows, fields=fields, groupings=("speaker", name))
    return replace(dataset, rows=rows, notes=notes)
