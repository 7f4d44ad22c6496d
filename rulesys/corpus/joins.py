"""Tables that describe recordings: one of labels, and one of speakers."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath

import numpy as np

from rulesys.corpus import audio, phones
from rulesys.corpus.segments import LABELS, TIMES, Segment, link_neighbours, segment
from rulesys.corpus.sequences import Joiner
from rulesys.corpus.settings import Data, Labels
from rulesys.corpus.tables import read_sheet
from rulesys.corpus.tables.cells import typed
from rulesys.corpus.tables.sheets import Sheet
from rulesys.errors import RulesysError, listing, suggest
from rulesys.examples.columns import Column


class LabelTable:
    """A table with a row for each segment. Its other columns become fields."""

    def __init__(self, path: Path, data: Data, labels: Labels) -> None:
        self.labels, self.sheet = labels, read_sheet(path, data.sheet)
        settings = {"start": labels.start, "end": labels.end, "point": labels.point}
        names = {k: self.sheet.name(v, f"data.labels.{k}") for k, v in settings.items() if v}
        # Only a column that descriptors read has to be told to be numbers or text.
        read = set(data.context) & set(self.sheet.cells) - {*data.text, *LABELS, *names.values()}
        text = set(self.sheet.cells) - read
        columns = typed(self.sheet, text=text, numbers=names.values(), decimal=data.decimal)
        self.numbers = {
            name: columns[name].values for name in sorted(read) if columns[name].symbols is None
        }
        self.times = {key: columns[name].values.tolist() for key, name in names.items()}
        file = self.sheet.name(labels.file, "data.labels.file")
        self.extra = [name for name in self.sheet.cells if name not in (file, *names.values())]
        self.rows: dict[str, list[int]] = {}
        for row, cell in enumerate(self.sheet.cells[file]):
            self.rows.setdefault(_without_extension(cell.replace("\\", "/")), []).append(row)
        self.claimed: dict[str, str] = {}

    def key_of(self, name: str) -> str | None:
        """How the rows name a recording, if any do: by its stem or by more of its path."""
        parts = _without_extension(name).split("/")
        return next(
            (k for at in range(len(parts)) if (k := "/".join(parts[at:])) in self.rows), None
        )

    def segments(
        self, name: str, rate: int, fields: Mapping[str, str | None], joiner: Joiner
    ) -> list[Segment]:
        if (key := self.key_of(name)) is None:
            return []
        if self.claimed.setdefault(key, name) != name:
            message = f'"{key}" could be {self.claimed[key]} or {name}'
            raise RulesysError(
                message, self.sheet.place(self.rows[key][0]), "Write its folder too."
            )
        found = sorted(
            (self._segment(row, rate, fields) for row in self.rows[key]), key=lambda s: s.start
        )
        found = joiner.rows(found)
        link_neighbours(found)
        return found

    def _segment(self, row: int, rate: int, fields: Mapping[str, str | None]) -> Segment:
        scale = {"s": 1, "ms": 1000, "samples": rate}[self.labels.unit]
        shift = (self.labels.shift or 0) / 1000
        start, end, *point = (values[row] / scale + shift for values in self.times.values())
        if not start <= end or np.isnan(point).any():
            message = "this segment lacks a time, or ends before it starts"
            raise RulesysError(message, self.sheet.place(row), "Correct the row, or delete it.")
        extra = {name: self.sheet.cells[name][row] or None for name in self.extra}
        known = {name.lower(): value for name, value in {**fields, **extra}.items()}
        if self.labels.label.lower() not in known:
            message = f'"{self.labels.label}" (data.labels.label) is neither a column nor a field'
            raise RulesysError(
                message, self.sheet.path, suggest(self.labels.label, [*extra, *fields])
            )
        label = known[self.labels.label.lower()] or ""
        shown = phones.without_digits(label) if self.labels.digits == "drop" else label
        texts = {name: text for name, text in extra.items() if name not in self.numbers}
        numbers = {name: float(values[row]) for name, values in self.numbers.items()}
        own = replace(segment(start, end, shown, *point), line=self.sheet.lines[row])
        return replace(own, texts={"stress": phones.stress(label), **texts}, numbers=numbers)

    def unclaimed(self) -> int:
        return sum(len(rows) for key, rows in self.rows.items() if key not in self.claimed)


def _without_extension(name: str) -> str:
    suffix = PurePosixPath(name).suffix
    return (name.removesuffix(suffix) if suffix[1:].lower() in audio.EXTENSIONS else name).lower()


def join_speakers(
    fields: dict[str, Column], path: Path, data: Data, notes: list[str]
) -> dict[str, Column]:
    """The other columns of a speakers table, as fields."""
    sheet = read_sheet(path)
    key = sheet.name("speaker", "data.speakers")
    found = _speakers_rows(sheet, key, fields["speaker"].symbols or (), notes)
    for name in sheet.cells:
        if name in (*TIMES, *LABELS, "recording"):
            raise RulesysError(f'"{name}" is a built-in field', path, "Rename the column.")
    text = {key, data.target or key, *data.text}
    columns = typed(sheet, text=text, missing=data.missing, decimal=data.decimal)
    # Row -1 is the missing value added at the end.
    chosen = np.array([*found, -1])[fields["speaker"].codes()]
    return {
        name: replace(column, values=np.pad(column.values, (0, 1), constant_values=np.nan)[chosen])
        for name, column in columns.items()
        if name != key
    }


def _speakers_rows(sheet: Sheet, key: str, speakers: Sequence[str], notes: list[str]) -> list[int]:
    """Each speaker's row, or -1, with notes on those that do not pair off."""
    rows, name = _first_rows(sheet, key), sheet.path.name
    found = [_row_of(speaker, rows) for speaker in speakers]
    absent = [speaker for speaker, row in zip(speakers, found, strict=True) if row < 0]
    unused = [speaker for speaker, row in rows.items() if row not in found]
    if len(absent) == len(speakers):
        remedy = f"The corpus has {listing(speakers, 5)}; the table has {listing(rows, 5)}."
        raise RulesysError("no row matches a speaker of the corpus", sheet.path, remedy)
    notes += [f"{name} has no row for {listing(absent, 5)}."] if absent else []
    notes += [f"{name} lists {listing(unused, 5)}, with no data."] if unused else []
    notes += [f"{name} repeats rows."] if len(rows) < len(sheet.lines) else []
    return found


def _first_rows(sheet: Sheet, key: str) -> dict[str, int]:
    rows: dict[str, int] = {}
    for row, speaker in enumerate(sheet.cells[key]):
        first = rows.setdefault(speaker, row)
        if any(cells[row] != cells[first] for cells in sheet.cells.values()):
            message = f'speaker "{speaker}" is also on line {sheet.lines[first]}, with other values'
            raise RulesysError(message, sheet.place(row), "Keep one row for each speaker.")
    return rows


def _row_of(speaker: str, rows: Mapping[str, int]) -> int:
    """A speaker named by a folder, such as train/anna/wav, may be listed by one part of it."""
    names = (speaker, *reversed(speaker.split("/")))
    return next((rows[name] for name in names if name in rows), -1)
