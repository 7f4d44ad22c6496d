"""Excel workbooks, through openpyxl."""

import warnings
from pathlib import Path

import openpyxl

from rulesys.corpus.tables.sheets import Sheet, sheet_of
from rulesys.errors import RulesysError, listing


def read(path: Path, sheet: str | None) -> Sheet:
    try:
        with warnings.catch_warnings(action="ignore"), path.open("rb") as file:
            book = openpyxl.load_workbook(file, data_only=True)
    except Exception as error:  # A damaged workbook fails in zip, XML or openpyxl code alike.
        raise RulesysError(
            f"cannot read this workbook ({error})", path, "Save it as .xlsx."
        ) from None
    filled = [page for page in book.worksheets if page.max_row > 1 and page.max_column > 1]
    chosen = [
        page
        for page in filled
        if page.title == sheet or (not sheet and page.sheet_state == "visible")
    ]
    if len(chosen) != 1:
        remedy = f"Set data.sheet to one of: {listing(page.title for page in filled)}."
        raise RulesysError("which sheet holds the table?", path, remedy)
    rows = enumerate(chosen[0].iter_rows(values_only=True), 1)
    return sheet_of(
        path, [(at, ["" if v is None else str(v) for v in row]) for at, row in rows], "."
    )
