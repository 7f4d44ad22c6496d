"""Typing a sheet's cells: numbers in any locale's spelling, missing values, and text."""

import re
from collections.abc import Collection, Sequence

import numpy as np

from rulesys.corpus.tables.sheets import Sheet
from rulesys.errors import RulesysError
from rulesys.examples.columns import Column

MISSING_NUMBERS = {"", "?", "na", "nan", "n/a", "#n/a", "null", "--undefined--", "#div/0!", "."}
_GROUPED = re.compile(r"[-+]?[1-9][0-9]{0,2}([.,])[0-9]{3}")


def _pattern(decimal: str) -> re.Pattern[str]:
    group = "[" + {".": ",", ",": "."}[decimal] + " \u00a0\u202f'’]"
    whole = rf"(?:[0-9]+|[1-9][0-9]{{0,2}}(?:{group}[0-9]{{3}})+)"
    return re.compile(
        rf"[-+−]?(?:{whole}(?:\{decimal}[0-9]*)?|\{decimal}[0-9]+)(?:[eE][-+]?[0-9]+)?"
    )


_NUMBER = {decimal: _pattern(decimal) for decimal in ".,"}


def typed(
    sheet: Sheet,
    *,
    text: Collection[str] = (),
    numbers: Collection[str] = (),
    missing: Collection[str] = (),
    decimal: str | None = None,
) -> dict[str, Column]:
    """Each column as numbers or as text, by its cells unless `text` or `numbers` names it."""
    distinct = {name: set(cells) for name, cells in sheet.cells.items()}
    open_columns = [
        name for name in distinct if name in numbers or name not in {*text, *sheet.text}
    ]
    decimal = decimal or _decimal_sign(sheet, {name: distinct[name] for name in open_columns})
    markers = [float(m) for m in missing if re.fullmatch(r"-?[0-9]+\.?[0-9]*", m)]
    columns = {}
    for name, cells in sheet.cells.items():
        blank = {"", *missing} if name in text else {"", "?", *missing}
        values = None
        if name in open_columns:
            values = _numbers(sheet, name, distinct[name] - blank, decimal, name in numbers)
        if values is None:
            columns[name] = Column.of_texts([None if cell in blank else cell for cell in cells])
        else:
            column = np.array([values.get(cell, np.nan) for cell in cells])
            columns[name] = Column(np.where(np.isin(column, markers), np.nan, column))
    return columns


def _decimal_sign(sheet: Sheet, distinct: dict[str, set[str]]) -> str:
    """The sign that more cells can only be read with. `1,234` alone leaves it open."""
    votes, doubtful = {".": 0, ",": 0}, None
    for name, cells in distinct.items():
        for cell in cells if any("," in cell for cell in cells) else sorted(cells)[:200]:
            signs = [sign for sign in ".," if _NUMBER[sign].fullmatch(cell)]
            votes[signs[0] if signs else "."] += len(signs) == 1
            if (grouped := _GROUPED.fullmatch(cell)) and grouped[1] == ",":
                doubtful = min(doubtful or (name, cell), (name, cell))
    if votes["."] or votes[","] or not doubtful:
        return "," if votes[","] > votes["."] else "."
    if sheet.decimal is None:
        place = sheet.place(list(sheet.cells[doubtful[0]]).index(doubtful[1]))
        remedy = 'Set data.decimal to "," for a decimal comma, or to "." if it separates thousands.'
        raise RulesysError(f'"{doubtful[1]}" can be read in two ways', place, remedy)
    return sheet.decimal


def _numbers(
    sheet: Sheet, name: str, cells: set[str], decimal: str, required: bool
) -> dict[str, float] | None:
    """Each cell's value, or None for a column of text."""
    known = {cell for cell in cells if cell.lower() not in MISSING_NUMBERS}
    values = {cell: _value(cell, decimal) for cell in known if _NUMBER[decimal].fullmatch(cell)}
    stray = (known - set(values)) | {
        cell for cell, value in values.items() if not abs(value) < 1e38
    }
    other_sign = stray and all(
        any(pattern.fullmatch(cell) for pattern in _NUMBER.values()) for cell in stray
    )
    if stray and (required or other_sign or len(values) > max(5, 3 * len(stray))):
        row = _first(sheet.cells[name], stray)
        message = f'"{sheet.cells[name][row]}" is not a number, unlike the rest of column "{name}"'
        remedy = "Correct it, add it to data.missing, or list the column under data.text."
        raise RulesysError(message, sheet.place(row), remedy)
    # Leading zeros mark an id: 01 is not 1.
    is_id = all(cell.isdigit() for cell in values) and any(
        re.match("0[0-9]", cell) for cell in values
    )
    return values if required or not (stray or is_id) else None


def _value(cell: str, decimal: str) -> float:
    try:
        return float(cell) if decimal == "." else float(cell.replace(".", "").replace(",", "."))
    except ValueError:
        return float(re.sub(rf"[^-+0-9eE\{decimal}]", "", cell.replace("−", "-")).replace(",", "."))


def _first(cells: Sequence[str], among: set[str]) -> int:
    return next(row for row, cell in enumerate(cells) if cell in among)
