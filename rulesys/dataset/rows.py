"""The rows of a corpus: one a segment, a frame or a line of a table. They carry no class."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from rulesys.corpus import phones
from rulesys.corpus.segments import Corpus
from rulesys.corpus.settings import Data
from rulesys.errors import Place, RulesysError, suggest
from rulesys.examples.arrays import Array
from rulesys.examples.columns import Column
from rulesys.examples.table import Rows
from rulesys.spec.settings import Selection


@dataclass(frozen=True, eq=False)
class Dataset:
    """`wanted` marks the examples: the rows to learn from, or to label.

    `pooled` marks the rows that show what their speaker is like, examples or not. `only_pooled`
    marks those among them that serve nothing else, if any do.
    """

    data: Data
    selection: Selection
    corpus: Corpus
    rows: Rows
    wanted: Array
    pooled: Array
    notes: list[str]
    only_pooled: Array | None = None

    @cached_property
    def examples(self) -> Array:
        return np.flatnonzero(self.wanted).astype(np.int32)

    @property
    def unit(self) -> str:
        return "row" if self.data.table else self.selection.unit

    @property
    def group(self) -> str | None:
        """The field within a speaker whose rows stay together: a recording, or a table's token."""
        return next((name for name in self.rows.groupings[1:] if name in self.rows.fields), None)

    @property
    def vowels_only(self) -> bool:
        return bool(self.corpus.recordings and vowel_rows(self.rows)[self.wanted].all())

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

    def narrowed(self, relative: bool, vowels_only: bool, more: Array | bool = False) -> "Dataset":
        """The rows to measure: the examples and, for `relative` values, the rest of their pool.

        The pool is every vowel, or else all that is labelled, filtered or not. Frames all stay:
        they are context, and new audio has no labels to choose them by. `more` marks rows that
        are no examples, but are measured and pooled like them.
        """
        kept = self.wanted | more
        if self.unit != "segment":
            pooled = np.ones(len(self.rows), bool)
            if relative or self.unit == "frame":
                return replace(self, pooled=pooled)
        else:
            pooled = kept | (vowel_rows if vowels_only else labelled_rows)(self.rows)
        narrowed = replace(self, pooled=pooled).only(pooled if relative else kept)
        return replace(narrowed, only_pooled=~kept[pooled]) if relative else narrowed

    def only(self, rows: Array) -> "Dataset":
        wanted, pooled = self.wanted[rows], self.pooled[rows]
        return replace(
            self, rows=self.rows.take(rows), wanted=wanted, pooled=pooled, only_pooled=None
        )

    def places(self, index: Array) -> dict[str, Column]:
        """Columns that say where rows are: file and times in seconds, or the table's row."""
        rows = self.rows.take(index)
        speaker = {"speaker": rows.field("speaker")} if "speaker" in rows.fields else {}
        if rows.time is None:
            return {"row": Column(rows.segment + 1.0), **speaker}
        times = ("time",) if self.unit == "frame" else ("time", "start", "end")
        seconds = {name: Column(np.round(rows.field(name).values / 1000, 7)) for name in times}
        return {"file": rows.field("recording"), **seconds, **speaker, "label": rows.field("label")}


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


def refuse_unnamed_speakers(corpus: Corpus, data: Data, examples: Rows) -> None:
    """A blank is often a merged cell, or stands for the name above it. It is no one's name."""
    if "speaker" in examples.fields and len(
        blank := np.flatnonzero(examples.field("speaker").codes() < 0)
    ):
        line = corpus.lines[examples.segment[blank[0]]] if corpus.lines else None
        place = Place(data.table, line) if data.table else str(examples.origin(blank[0]))
        message = f"this example has no speaker, like {len(blank) - 1:,} more"
        raise RulesysError(message, place, "Write the speaker's name for every example.")
    spellings: dict[str, str] = {}
    for name in (
        (examples.fields["speaker"].symbols or ())
        if data.table and "speaker" in examples.fields
        else ()
    ):
        if len(name) > 1 and (other := spellings.setdefault(name.casefold(), name)) != name:
            remedy = "Spell one person's name one way, or give two people unlike names."
            raise RulesysError(
                f'the speakers "{other}" and "{name}" differ only in case', data.table, remedy
            )


def vowel_rows(rows: Rows) -> Array:
    labels = rows.fields["label"]
    return labels.codes(sorted(phones.vowels(labels.symbols or ())))[rows.segment] >= 0


def labelled_rows(rows: Rows) -> Array:
    return rows.fields["label"].codes([""])[rows.segment] < 0
