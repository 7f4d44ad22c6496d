"""Writing the user's sheet with more columns, as delimited text or as a workbook."""

import csv
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from rulesys.autocoding.sheets import TokenSheet
from rulesys.corpus.tables import read_sheet
from rulesys.corpus.tables.added import added_columns
from rulesys.corpus.tables.cells import is_numeral
from rulesys.corpus.tables.output import encoding_for, guarded
from rulesys.errors import RulesysError
from rulesys.examples.columns import Column

Cell = str | float | None
# A spreadsheet keeps this many digits of a number, so a longer id stays text.
_LARGEST = 1e15


def write_delimited(path: Path, sheet: TokenSheet, added: Mapping[str, Column], tabs: bool) -> None:
    """Numbers keep their spelling, so decimal commas bring semicolons, as in a spreadsheet."""

    def spelt(cell: Cell) -> str:
        if isinstance(cell, float):
            return np.format_float_positional(cell, trim="-").replace(".", sheet.decimal)
        return cell or ""

    columns = sheet.cells | {name: list(map(spelt, _cells(own))) for name, own in added.items()}
    rows = [tuple(columns), *zip(*columns.values(), strict=True)]
    separator = "\t" if tabs else ";" if "," in (sheet.decimal, sheet.table.decimal) else ","
    with path.open("w", encoding=encoding_for(map("".join, rows)), newline="") as file:
        csv.writer(file, delimiter=separator, lineterminator="\n").writerows(
            [cell if is_numeral(cell) else guarded(cell) for cell in row] for row in rows
        )


def write_workbook(path: Path, sheet: TokenSheet, added: Mapping[str, Column]) -> None:
    """The user's own workbook, if the sheet is one, with its formats and other worksheets."""
    from openpyxl.utils import get_column_letter

    if sheet.path.suffix.lower() in (".xlsx", ".xlsm"):
        page, lines = _users_page(sheet)
    else:
        page, lines = _new_page(sheet)
    filled = (cell.column for row in page.iter_rows() for cell in row if cell.value is not None)
    merged = (each.max_col for each in page.merged_cells.ranges if each.max_row >= lines[0])
    last = max([*filled, *merged])
    for at, (name, column) in enumerate(added.items(), last + 1):
        _fill(page, at, lines, [name, *_cells(column)], sheet)
    # A filter or a table over the user's columns alone would sort them away from the new ones.
    page.tables.clear()
    page.auto_filter.ref = f"A{lines[0]}:{get_column_letter(last + len(added))}{lines[-1]}"
    page.parent.save(path)


def _users_page(sheet: TokenSheet) -> tuple[Any, list[int]]:
    """The worksheet less an earlier run's columns, and the lines of its header and its rows."""
    from rulesys.corpus.tables.xlsx import page_of

    if read_sheet(sheet.path, sheet.page) != sheet.table:
        raise RulesysError("the table has changed since it was read", sheet.path, "Run again.")
    page, lines = page_of(sheet.path, sheet.page), sheet.table.lines
    above = reversed(range(1, lines[0]))
    top = next(line for line in above if any(str(c.value or "").strip() for c in page[line]))
    for cell in reversed(page[top]):
        if cell.value in added_columns(sheet.table.cells):
            page.delete_cols(cell.column)
    return page, [top, *lines]


def _new_page(sheet: TokenSheet) -> tuple[Any, list[int]]:
    import openpyxl

    page, lines = openpyxl.Workbook().active, list(range(1, len(sheet.table.lines) + 2))
    page.title, page.freeze_panes = sheet.page or "tokens", "A2"
    for at, (name, cells) in enumerate(sheet.cells.items(), 1):
        known = sheet.numbers.get(name, {})
        numbers = known if all(abs(value) < _LARGEST for value in known.values()) else {}
        _fill(page, at, lines, [name, *(numbers.get(cell, cell or None) for cell in cells)], sheet)
    return page, lines


def _fill(page: Any, column: int, lines: list[int], values: list[Cell], sheet: TokenSheet) -> None:
    from openpyxl.utils.exceptions import IllegalCharacterError

    for row, (line, value) in enumerate(zip(lines, values, strict=True), -1):
        try:
            cell = page.cell(line, column, value)
        except IllegalCharacterError:
            message = f'a workbook cannot hold the control character in "{value}"'
            place = sheet.table.place(row) if row >= 0 else sheet.path
            raise RulesysError(message, place, "Remove it, or write a .csv file.") from None
        if isinstance(value, str):
            # Neither now nor after an edit is text such as =x or 007 taken for anything else.
            cell.data_type, cell.number_format = "s", "@"


def _cells(column: Column) -> list[Cell]:
    if column.symbols is not None:
        return column.texts().tolist()
    return [None if np.isnan(value) else value for value in column.values.tolist()]
