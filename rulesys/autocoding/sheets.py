"""The user's sheet of tokens: their own table, one made from tiers, or one that they corrected."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from rulesys.corpus.annotations.choice import ROUNDING
from rulesys.corpus.batches import beside
from rulesys.corpus.segments import Corpus, is_timing
from rulesys.corpus.settings import Data
from rulesys.corpus.tables import read_sheet
from rulesys.corpus.tables.added import PREDICTED, REVIEW, added_columns, probability_column
from rulesys.corpus.tables.cells import is_numeral, numerals, typed
from rulesys.corpus.tables.sheets import Sheet
from rulesys.errors import RulesysError, counted, raise_all
from rulesys.examples.arrays import Array
from rulesys.examples.columns import Column


@dataclass(frozen=True, eq=False)
class TokenSheet:
    """`row_of_segment` has each of the corpus's segments' row in `table`, or -1.

    `numbers` gives the value of each numeral in the columns that hold numbers. `page` is the
    name of its worksheet, if the spec gives one.
    """

    table: Sheet
    row_of_segment: Array
    code_column: str
    decimal: str
    numbers: dict[str, dict[str, float]]
    page: str | None = None
    notes: list[str] = field(default_factory=list)

    @property
    def path(self) -> Path:
        return self.table.path

    @property
    def cells(self) -> dict[str, Sequence[str]]:
        """The user's columns, without those that an earlier run added."""
        added = added_columns(self.table.cells)
        return {name: cells for name, cells in self.table.cells.items() if name not in added}

    def check_room(self, classes: Sequence[str]) -> None:
        for name in (PREDICTED, *map(probability_column, classes), REVIEW):
            if name in self.cells:
                message = f'the sheet gets a column "{name}", and the table has one of its own'
                raise RulesysError(message, self.path, "Rename it or, if it is no use, delete it.")

    def edited_predictions(self) -> list[int]:
        """The rows where an earlier run's `predicted` is not the class that it found likeliest."""
        added, cells = added_columns(self.table.cells), self.table.cells

        def likeliest(row: int) -> list[str]:
            found = {n: self.numbers.get(n, {}).get(cells[n][row], 0.0) for n in added[1:-1]}
            return [name for name in found if found[name] == max(found.values())]

        guesses = enumerate(cells[PREDICTED] if added else ())
        return [
            r for r, guess in guesses if guess and probability_column(guess) not in likeliest(r)
        ]


def table_path(data: Data) -> Path | None:
    if data.labels and data.labels.table:
        return beside(data.labels.table, Path(data.root or ""))
    return Path(data.table) if data.table else None


def sheet_of_table(corpus: Corpus, data: Data) -> TokenSheet:
    """The plain table or the label table that the corpus was read from."""
    table, labels = read_sheet(table_path(data) or Path(), data.sheet), data.labels
    rows = np.searchsorted(table.lines, corpus.lines)
    target = data.target or "label"
    column = labels.label if labels and target == "label" else target
    if column.lower() not in map(str.lower, table.cells):
        message = "the codes are not in this table, so they could not be corrected in it"
        remedy = f'Give it a column "{column}", with the codes that you have.'
        raise RulesysError(message, table.path, remedy)
    keys = [labels.file, labels.label, "speaker"] if labels else []
    return _token_sheet(table, rows, replace(data, target=column), keys)


def sheet_of_tiers(corpus: Corpus, data: Data, segments: Array) -> TokenSheet:
    """A row for each of these segments: where it is, its fields, and last its code."""
    fields, target = corpus.fields, data.target or "label"
    columns = {"file": fields["recording"]}
    columns |= {edge: Column(fields[edge].values / 1000) for edge in ("start", "end")}
    for name in ("speaker", *fields):
        column = fields[name]
        hidden = name in (target, "recording") or column.unit == "ms" or is_timing(name)
        if not (
            hidden or _is_alias(name, target, corpus) or np.isnan(column.values[segments]).all()
        ):
            columns.setdefault(name, column)
    columns[target] = fields[target]
    cells: dict[str, Sequence[str]] = {
        name: [cell or "" for cell in column.take(segments).as_symbols().texts()]
        for name, column in columns.items()
    }
    text = frozenset(name for name, column in columns.items() if column.symbols is not None)
    table = Sheet(Path(data.root or ""), cells, range(2, len(segments) + 2), text)
    rows = np.full(len(corpus), -1)
    rows[segments] = np.arange(len(segments))
    return _token_sheet(table, rows, replace(data, decimal="."), [])


def _is_alias(name: str, target: str, corpus: Corpus) -> bool:
    """A tier "Words" is also the fields `words` and `word`. The target or the last is kept."""
    shortest = name.lower().removesuffix("s")
    kept = target if target.lower().removesuffix("s") == shortest else shortest
    return name != kept and {f"{name}.start", f"{kept}.start"} <= set(corpus.fields)


def corrected_sheet(path: Path, corpus: Corpus, data: Data) -> tuple[TokenSheet, Corpus]:
    """A sheet that was made from tiers, and the corpus with its codes in place of the tiers'."""
    table, target = read_sheet(path, data.sheet), data.target or "label"
    segments = _segments_listed(table, corpus)
    codes = corpus.fields[target].as_symbols().texts()
    given = np.array(table.cells[table.name(target, "the codes")], object)
    changed = (given != "") & (given != codes[segments])
    codes[segments[changed]] = given[changed]
    rows = np.full(len(corpus), -1)
    rows[segments] = np.arange(len(segments))
    note = f"{path.name} gives {counted(int(changed.sum()), 'code')} that the annotations lack."
    sheet = _token_sheet(table, rows, data, ["file", "speaker", "label"])
    fields = corpus.fields | {target: Column.of_texts(codes.tolist())}
    return replace(sheet, notes=[note]), replace(corpus, fields=fields)


def _segments_listed(table: Sheet, corpus: Corpus) -> Array:
    """Each row's segment, by its file and times. Speakers tell apart two with the same times."""
    file, *edges = (table.name(name, "--corrected") for name in ("file", "start", "end"))
    times = typed(table, text=set(table.cells), numbers=edges)
    listed = 1000 * np.column_stack([times[edge].values for edge in edges])
    own = np.column_stack([corpus.fields[edge].values for edge in ("start", "end")])
    recording, speakers = corpus.fields["recording"], corpus.fields["speaker"].texts()
    owners = recording.codes()
    in_file = {
        name: np.flatnonzero(owners == at) for at, name in enumerate(recording.symbols or ())
    }
    named = table.cells.get("speaker", [""] * len(table.lines))
    rows: dict[int, int] = {}
    problems = []
    for row, name in enumerate(table.cells[file]):
        near = in_file.get(name, np.empty(0, int))
        near = near[np.abs(own[near] - listed[row]).max(axis=1) < 1000 * ROUNDING]
        found = min(near.tolist(), key=lambda at: speakers[at] != named[row], default=None)
        if found is None:
            message = "the annotations have no segment with this file, start and end"
            remedy = "If its boundaries were moved since, correct its times, or delete the row."
            problems.append(RulesysError(message, table.place(row), remedy))
        elif rows.setdefault(found, row) != row:
            message = f"this token is also on line {table.lines[rows[found]]}"
            problems.append(RulesysError(message, table.place(row), "Keep one row for it."))
    raise_all(problems, most=5)
    return np.array(list(rows))


def _token_sheet(table: Sheet, rows: Array, data: Data, keys: Sequence[str]) -> TokenSheet:
    """`keys` name columns that stay text, besides the target and the speaker."""
    words = {name.lower() for name in (*keys, data.target, data.speaker, *data.text) if name}
    text = [
        name
        for name, cells in table.cells.items()
        if name.lower() in words or not any(map(is_numeral, set(cells)))
    ]
    decimal, numbers = numerals(table, text, data.decimal)
    return TokenSheet(table, rows, data.target or "label", decimal, numbers, data.sheet)
