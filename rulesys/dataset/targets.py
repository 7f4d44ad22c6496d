"""Which rows are examples, and the class of each. Only experiments and fitting see these."""

from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from rulesys.corpus.classes import classify
from rulesys.corpus.segments import Corpus
from rulesys.corpus.settings import Data
from rulesys.dataset.filters import holds
from rulesys.dataset.rows import Dataset, refuse_unnamed_speakers, rows_of, vowel_rows
from rulesys.errors import RulesysError, listing, suggest
from rulesys.examples.arrays import Array
from rulesys.examples.columns import Column
from rulesys.examples.splits import Fold
from rulesys.examples.table import Rows
from rulesys.spec.settings import Selection

MAX_CLASSES = 1000


@dataclass(frozen=True, eq=False)
class Targets:
    """`classes` has a position in `names` for each row of a dataset, or -1 if it is no example.

    `labels` lists the values in each class, and `left_out` counts what gave no example.
    """

    classes: Array
    names: tuple[str, ...]
    labels: dict[str, list[str]]
    left_out: Counter[str]

    @property
    def counts(self) -> dict[str, int]:
        counts = np.bincount(self.classes[self.classes >= 0], minlength=len(self.names))
        return dict(zip(self.names, counts.tolist(), strict=True))

    def check_learnable(self) -> None:
        classes, examples = len(self.names), np.count_nonzero(self.classes >= 0)
        if classes < 2:
            remedy = "Check data.target, data.classes and examples.where."
            raise RulesysError(f'there is only one class, "{self.names[0]}"', remedy=remedy)
        if classes > MAX_CLASSES or classes > max(30, examples / 2):
            remedy = (
                f"The limit is {MAX_CLASSES:,}, with two examples each on average. "
                "Check data.target, or group the values with data.classes."
            )
            message = f"there are {classes:,} classes for {examples:,} examples"
            raise RulesysError(message, remedy=remedy)

    def on(self, dataset: Dataset) -> "Targets":
        """For the same examples, once their dataset has been narrowed."""
        classes = np.full(len(dataset.rows), -1, np.int32)
        classes[dataset.examples] = self.classes[self.classes >= 0]
        return replace(self, classes=classes)


@dataclass(frozen=True, eq=False)
class TrainingLabels:
    """All that fitting is told of the answers: the class of each training row, and the label of
    each `pooled` row, which are the training speakers' rows that are not tested.
    """

    rows: Array
    classes: Array
    names: tuple[str, ...]
    pooled: Array
    labels: Array
    label_names: dict[int, str]

    def labels_of(self, rows: Array) -> tuple[Array, tuple[str, ...]]:
        """Some pooled rows' labels, as positions in the sorted names of just those."""
        of_row = np.zeros(self.pooled.max(initial=0) + 1, np.int32)
        of_row[self.pooled] = self.labels
        codes = np.flatnonzero(np.bincount(own := of_row[rows])).tolist()
        names, order = np.unique(
            np.array([self.label_names[c] for c in codes]), return_inverse=True
        )
        places = np.zeros(max(codes, default=0) + 1, np.int32)
        places[codes] = order
        return places[own], tuple(names.tolist())


def training_labels(dataset: Dataset, targets: Targets, fold: Fold) -> TrainingLabels:
    seen = dataset.pooled.copy()
    if "speaker" in dataset.rows.fields:
        speaker = dataset.groups("speaker")
        seen &= np.bincount(speaker[fold.train], minlength=speaker.max() + 1)[speaker] > 0
    seen[fold.test] = False
    field = dataset.data.target or "" if dataset.data.table else "label"
    labels, texts = dataset.groups(field)[seen], ("", *(dataset.field(field, "").symbols or ()))
    names = {code: texts[code] for code in np.flatnonzero(np.bincount(labels)).tolist()}
    pooled = np.flatnonzero(seen).astype(np.int32)
    return TrainingLabels(
        fold.train, targets.classes[fold.train], targets.names, pooled, labels, names
    )


def labelled_dataset(
    corpus: Corpus, data: Data, selection: Selection, known: tuple[str, ...] | None = None
) -> tuple[Dataset, Targets]:
    """`known` are a saved model's classes; without them, the classes are those that occur."""
    rows, target = rows_of(corpus, selection), data.target or "label"
    if target not in corpus.fields:
        raise RulesysError(
            f'there is no field "{target}" (data.target)', remedy=suggest(target, corpus.fields)
        )
    column, unit = corpus.fields[target].as_symbols(), "row" if data.table else selection.unit
    values, value = column.symbols or (), column.codes()[rows.segment]
    names = known or tuple(data.classes if isinstance(data.classes, dict) else values)
    classes = _classes(column, rows, data, names)
    left_out = corpus.left_out + _unclassed(values, value[classes < 0], unit, target)
    left_out[f"{unit}s that fail examples.where"] += _filter(classes, rows, selection)
    chosen, notes = classes >= 0, list(corpus.notes)
    if known is None:
        counts = np.bincount(classes[chosen], minlength=len(names))
        notes += _class_notes(names, counts, isinstance(data.classes, dict))
        classes[chosen] = (np.cumsum(counts > 0) - 1)[classes[chosen]]
        names = tuple(name for name, count in zip(names, counts, strict=True) if count)
    refuse_unnamed_speakers(corpus, data, rows.take(chosen))
    labels = _labels_by_class(values, value[chosen], classes[chosen], names)
    dataset = Dataset(data, selection, corpus, rows, chosen, chosen, notes)
    return dataset, Targets(classes, names, labels, +left_out)


def _classes(column: Column, rows: Rows, data: Data, names: tuple[str, ...]) -> Array:
    values = column.symbols or ()
    mapped = classify(values, None if data.classes == "vowels" else data.classes)
    position = {name: at for at, name in enumerate(names)}
    of_value = [position.get(mapped[v], -1) if v in mapped else -1 for v in values]
    classes = np.array([*of_value, -1], np.int32)[column.codes()[rows.segment]]
    if data.classes == "vowels":
        classes[~vowel_rows(Rows(rows.segment, {"label": column}) if data.table else rows)] = -1
    if not (classes >= 0).any():
        remedy = f"The values seen are: {listing(values, 60)}. Change data.classes."
        raise RulesysError(f"no {data.target or 'label'} is in any of the classes", remedy=remedy)
    return classes


def _filter(classes: Array, rows: Rows, selection: Selection) -> int:
    """Take the class from each example that fails `where`, and count them."""
    if not selection.where:
        return 0
    refused = (classes >= 0) & ~holds(selection.where, rows)
    classes[refused] = -1
    if not (classes >= 0).any():
        remedy = "Loosen it; `rulesys describe` without it shows the fields' values."
        raise RulesysError("no example passes examples.where", selection.where.place, remedy)
    return int(refused.sum())


def _labels_by_class(
    values: tuple[str, ...], value: Array, classes: Array, names: tuple[str, ...]
) -> dict[str, list[str]]:
    class_of_value = np.full(len(values), -1)
    class_of_value[value] = classes
    labels: dict[str, list[str]] = {name: [] for name in names}
    for code in np.flatnonzero(class_of_value >= 0):
        labels[names[class_of_value[code]]].append(values[code])
    return labels


def _unclassed(values: tuple[str, ...], value: Array, unit: str, target: str) -> Counter[str]:
    counts = np.bincount(value + 1, minlength=len(values) + 1)
    named = Counter(
        {v: int(count) for v, count in zip(values, counts[1:], strict=True) if count and v}
    )
    others = f"{unit}s in no class ({listing((v for v, _ in named.most_common()), 8)})"
    return Counter(
        {f"{unit}s with no {target}": int(counts.sum()) - named.total(), others: named.total()}
    )


def _class_notes(names: tuple[str, ...], counts: Array, mapped: bool) -> list[str]:
    present = [name for name, count in zip(names, counts, strict=True) if count]
    empty = [name for name in names if mapped and name not in present]
    single = [name for name, count in zip(names, counts, strict=True) if count == 1]
    notes = [f"Classes without examples: {listing(empty)}."] if empty else []
    if single:
        notes.append(f"Classes with one example, too few to learn and test: {listing(single)}.")
    return notes
