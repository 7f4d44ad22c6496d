"""From a spec's `data` and `examples` sections to rows and their classes."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from rulesys.corpus import phones, synthetic
from rulesys.corpus.classes import classify
from rulesys.corpus.paths import find_audio
from rulesys.corpus.reader import File, read_recordings
from rulesys.corpus.segments import Corpus
from rulesys.corpus.settings import Data
from rulesys.corpus.tables import read_sheet
from rulesys.corpus.tabular import key_columns, table_corpus
from rulesys.descriptors.builtins import BUILTINS
from rulesys.descriptors.evaluator import over_fields
from rulesys.errors import RulesysError, listing, suggest
from rulesys.examples.arrays import Array
from rulesys.examples.columns import Column
from rulesys.examples.table import Rows
from rulesys.language.checker import check_filter
from rulesys.language.graph import INSTANT, Type
from rulesys.language.parser import Source
from rulesys.language.signatures import Scope
from rulesys.spec.settings import Selection

MAX_CLASSES = 1000


@dataclass(frozen=True, eq=False)
class Dataset:
    """`classes` is -1 for a row that is no example. `labels` lists the values in each class.

    `pooled` rows show what their speaker is like, whether or not they are examples.
    """

    data: Data
    selection: Selection
    corpus: Corpus
    rows: Rows
    classes: Array
    class_names: tuple[str, ...]
    pooled: Array
    vowels_only: bool
    labels: dict[str, list[str]]
    left_out: Counter[str]
    notes: list[str]

    @cached_property
    def examples(self) -> Array:
        return np.flatnonzero(self.classes >= 0).astype(np.int32)

    @property
    def unit(self) -> str:
        return "row" if self.data.table else self.selection.unit

    @property
    def class_counts(self) -> dict[str, int]:
        counts = np.bincount(self.classes[self.examples], minlength=len(self.class_names))
        return dict(zip(self.class_names, counts.tolist(), strict=True))

    @property
    def speakers(self) -> int:
        return (
            len(np.unique(self.groups("speaker")[self.examples]))
            if "speaker" in self.rows.fields
            else 0
        )

    def field(self, name: str, setting: str) -> Column:
        """A field of each segment, as symbols."""
        if name not in self.rows.fields:
            raise RulesysError(
                f'there is no field "{name}" ({setting})', remedy=suggest(name, self.rows.fields)
            )
        return self.rows.fields[name].as_symbols()

    def groups(self, name: str, setting: str = "") -> Array:
        """Each row's value of a field as a number from 1; 0 where it is missing."""
        return (
            (self.field(name, setting).codes() + 1)[self.rows.segment]
            if name != "example"
            else self.rows.segment
        )

    def holds(self, source: Source) -> Array:
        return holds(source, self.rows)

    def only(self, kept: Array) -> "Dataset":
        """Without the other segments. Frames all stay: they are context, and are smoothed over."""
        if self.unit == "frame":
            return self
        return replace(
            self, rows=self.rows.take(kept), classes=self.classes[kept], pooled=self.pooled[kept]
        )


def field_types(fields: Mapping[str, Column]) -> dict[str, Type]:
    def kind(name: str, column: Column) -> Type:
        if column.symbols is not None:
            return Type("symbol", symbols=column.symbols)
        return (
            INSTANT if column.unit == "ms" and name != "duration" else Type("number", column.unit)
        )

    return {name: kind(name, column) for name, column in fields.items()}


def holds(source: Source, rows: Rows) -> Array:
    fields = field_types(rows.fields) | ({} if rows.time is None else {"time": INSTANT})
    return over_fields(rows).result(check_filter(source, Scope(BUILTINS, fields))) == 1


def read_corpus(
    data: Data, selection: Selection, kinds: Mapping[str, str] | None = None
) -> tuple[Corpus, Data]:
    """The corpus, and its settings with the target filled in. `kinds` are a model's columns."""
    if data.table:
        sheet = read_sheet(Path(data.table), data.sheet)
        target, speaker = key_columns(sheet, data)
        guess = f'The target is column "{target}"; data.target chooses another.'
        notes = [] if data.target else [guess]
        data = replace(data, target=target, speaker=speaker)
        corpus = table_corpus(sheet, data, kinds or {})
        return replace(corpus, notes=notes + corpus.notes), data
    root = synthetic.demo_folder(data.synthetic) if data.synthetic else Path(data.root or "")
    files = [File(name, path, root) for name, path in find_audio(root, data.audio).items()]
    corpus = read_recordings(data, files, selection.unit == "frame")
    if data.synthetic:
        corpus.notes.append(
            f"The speech is synthetic, and easier than real speech. It is in {root}"
        )
    return corpus, replace(data, target=data.target or "label")


def rows_of(corpus: Corpus, selection: Selection) -> Rows:
    """A row for each segment at its point, or for each frame at the multiples of `every`."""
    segments = np.arange(len(corpus), dtype=np.int32)
    if not corpus.recordings:
        return Rows(segments, corpus.fields)
    if selection.unit == "segment":
        return Rows(segments, corpus.fields, corpus.owner, corpus.fields["point"].values)
    starts, edges = (
        corpus.fields["start"].values,
        np.searchsorted(corpus.owner, np.arange(len(corpus.recordings) + 1)),
    )
    times, under = [], []
    for at, recording in enumerate(corpus.recordings):
        count = int(recording.audio.duration / selection.every + 1e-6) - 1
        times.append(
            np.arange(1.0, count + 1) * selection.every
            if count > 0
            else np.array([recording.audio.duration / 2])
        )
        within = np.searchsorted(starts[edges[at] : edges[at + 1]], times[-1] + 1e-4, "right") - 1
        under.append((edges[at] + np.maximum(within, 0)).astype(np.int32))
    segment = np.concatenate(under)
    return Rows(segment, corpus.fields, corpus.owner[segment], np.concatenate(times))


def vowel_rows(rows: Rows) -> Array:
    labels = rows.fields["label"]
    return labels.codes(sorted(phones.vowels(labels.symbols or ())))[rows.segment] >= 0


def pool_of(rows: Rows, chosen: Array, vowels_only: bool) -> Array:
    """All the vowels if the examples are vowels, else all that is labelled, filtered or not."""
    if rows.time is None:
        return np.ones(len(rows), bool)
    return chosen | (
        vowel_rows(rows) if vowels_only else rows.fields["label"].codes([""])[rows.segment] < 0
    )


def dataset_of(
    corpus: Corpus, data: Data, selection: Selection, known: tuple[str, ...] | None = None
) -> Dataset:
    """`known` are a saved model's classes; without them, the classes are those that occur."""
    rows, target = rows_of(corpus, selection), data.target or "label"
    if target not in corpus.fields:
        raise RulesysError(
            f'there is no field "{target}" (data.target)', remedy=suggest(target, corpus.fields)
        )
    column = corpus.fields[target].as_symbols()
    values, value = column.symbols or (), column.codes()[rows.segment]
    mapped = classify(values, None if data.classes == "vowels" else data.classes)
    names = known or tuple(data.classes if isinstance(data.classes, dict) else values)
    position = {name: at for at, name in enumerate(names)}
    of_value = [position.get(mapped[v], -1) if v in mapped else -1 for v in values]
    classes = np.array([*of_value, -1], np.int32)[value]
    if data.classes == "vowels":
        labelled = rows if corpus.recordings else Rows(rows.segment, {"label": column})
        classes[~vowel_rows(labelled)] = -1
    unit = "row" if data.table else selection.unit
    left_out = corpus.left_out + _unclassed(values, value[classes < 0], unit, target)
    if not (classes >= 0).any():
        remedy = f"The values seen are: {listing(values, 60)}. Change data.classes."
        raise RulesysError(f"no {target} is in any of the classes", remedy=remedy)
    if selection.where:
        refused = (classes >= 0) & ~holds(selection.where, rows)
        left_out[f"{unit}s that fail examples.where"] += int(refused.sum())
        classes[refused] = -1
        if not (classes >= 0).any():
            raise RulesysError(
                "no example passes examples.where",
                selection.where.place,
                "Loosen it; `rulesys describe` without it shows the fields' values.",
            )
    chosen, notes = classes >= 0, list(corpus.notes)
    counts = np.bincount(classes[chosen], minlength=len(names))
    if known is None:
        notes += _class_notes(names, counts, isinstance(data.classes, dict))
        classes[chosen] = (np.cumsum(counts > 0) - 1)[classes[chosen]]
        names = tuple(name for name, count in zip(names, counts, strict=True) if count)
    labels: dict[str, list[str]] = {name: [] for name in names}
    for code in np.flatnonzero(np.bincount(value[chosen])):
        labels[mapped[values[code]]].append(values[code])
    vowels_only = bool(corpus.recordings and vowel_rows(rows)[chosen].all())
    pooled = pool_of(rows, chosen, vowels_only)
    return Dataset(
        data, selection, corpus, rows, classes, names, pooled, vowels_only, labels, +left_out, notes
    )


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
    if len(present) < 2:
        raise RulesysError(
            f'there is only one class, "{present[0]}"',
            remedy="Check data.target, data.classes and examples.where.",
        )
    if len(present) > MAX_CLASSES or (len(present) > 30 and len(present) > counts.sum() / 2):
        message = f"there are {len(present):,} classes for {counts.sum():,} examples"
        remedy = (
            f"The limit is {MAX_CLASSES:,}, with two examples each on average. "
            "Check data.target, or group the values with data.classes."
        )
        raise RulesysError(message, remedy=remedy)
    empty = [name for name in names if mapped and name not in present]
    single = [name for name, count in zip(names, counts, strict=True) if count == 1]
    notes = [f"Classes without examples: {listing(empty)}."] if empty else []
    if single:
        notes.append(f"Classes with one example, too few to learn and test: {listing(single)}.")
    return notes
