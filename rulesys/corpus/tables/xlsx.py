"""Excel workbooks, through openpyxl."""

import warnings
from pathlib import Path
from typing import Any

import openpyxl

from rulesys.corpus.tables.sheets import Sheet, sheet_of
from rulesys.errors import Place, RulesysError, listing


def read(path: Path, sheet: str | None) -> Sheet:
    page = page_of(path, sheet)
    _refuse_unsaved_formulas(page, path)
    rows = [["" if v is None else str(v) for v in row] for row in page.iter_rows(values_only=True)]
    filled = [any(row) for row in rows]
    # A merged cell belongs to each of its rows, but makes no example of a row that is empty.
    for merged in page.merged_cells.ranges:
        top, column = merged.min_row - 1, merged.min_col - 1
        for row in range(top + 1, min(merged.max_row, len(rows))):
            if filled[row]:
                rows[row][column] = rows[top][column]
    return sheet_of(path, list(enumerate(rows, 1)), ".")


def page_of(path: Path, sheet: str | None) -> Any:
    """The worksheet that holds the table, with the saved values of its formulas."""
    return _chosen_page(_workbook(path, values=True), sheet, path)


def _workbook(path: Path, values: bool) -> Any:
    """With the values that formulas had when it was saved, or with the formulas."""
    try:
        with warnings.catch_warnings(action="ignore"), path.open("rb") as file:
            return openpyxl.load_workbook(file, data_only=values)
    except Exception as error:  # A damaged workbook fails in zip, XML or openpyxl code alike.
        raise RulesysError(
            f"cannot read this workbook ({error})", path, "Save it as .xlsx."
        ) from None


def _chosen_page(book: Any, sheet: str | None, path: Path) -> Any:
    filled = [page for page in book.worksheets if page.max_row > 1 and page.max_column > 1]
    if not filled:
        raise RulesysError("the table has no rows", path, "It needs a header and a row an example.")
    chosen = [
        page
        for page in filled
        if page.title == sheet or (not sheet and page.sheet_state == "visible")
    ]
    if len(chosen) != 1:
        remedy = f"Set data.sheet to one of: {listing(page.title for page in filled)}."
        raise RulesysError("which sheet holds the table?", path, remedy)
    return chosen[0]


def _refuse_unsaved_formulas(page: Any, path: Path) -> None:
    """Scripts write formulas without values. One that gave "" is saved with the type of text."""
    cells = (cell for row in page.iter_rows() for cell in row)
    empty = [cell for cell in cells if cell.value is None and cell.data_type == "n"]
    formulas = _workbook(path, values=False)[page.title] if empty else page
    for cell in empty:
        if formulas[cell.coordinate].data_type == "f":
            message = f"its formulas have no saved values, beginning with cell {cell.coordinate}"
            remedy = "Open the workbook in Excel or LibreOffice, and save it."
            raise RulesysError(message, Place(str(path), cell.row), remedy)
