"""Typing a sheet's cells: numbers in any locale's spelling, missing values, and text."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress

import numpy as np

from rulesys.corpus.tables.sheets import Sheet
from rulesys.errors import RulesysError
from rulesys.examples.arrays import Array
from rulesys.examples.columns import Column
from rulesys.examples.dates import DATE, read_dates

MISSING_NUMBERS = {"", "?", "na", "nan", "n/a", "#n/a", "null", "--undefined--", "#div/0!", "."}
# How many of a column's values first vote on the decimal sign, unless it has commas.
_SAMPLE = 200
_HUNDREDS = re.compile("[-+]?[1-9][0-9]{2}")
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
    dates: Collection[str] = (),
    missing: Collection[str] = (),
    decimal: str | None = None,
) -> dict[str, Column]:
    """Each column as numbers, dates or text: by its cells, unless one of the lists names it."""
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
        if (
            name not in text
            and name not in numbers
            and (column := _dates(sheet, name, distinct[name] - blank, name in dates)) is not None
        ):
            columns[name] = Column(column, DATE)
            continue
        if name in open_columns:
            values = _numbers(sheet, name, distinct[name] - blank, decimal, name in numbers)
        if values is None:
            columns[name] = Column.of_texts([None if cell in blank else cell for cell in cells])
            if name in sheet.orders:
                columns[name] = columns[name].in_order(sheet.orders[name])
        else:
            column = np.array([values.get(cell, np.nan) for cell in cells])
            columns[name] = Column(np.where(np.isin(column, markers), np.nan, column))
    return columns


def numerals(
    sheet: Sheet, text: Collection[str], decimal: str | None
) -> tuple[str, dict[str, dict[str, float]]]:
    """A sheet's decimal sign and, for each column of numbers, the value of each numeral in it."""
    distinct = {n: set(cells) for n, cells in sheet.cells.items() if n not in {*text, *sheet.text}}
    decimal = decimal or _decimal_sign(sheet, distinct)
    found = {}
    for name, cells in distinct.items():
        with suppress(RulesysError):
            found[name] = _numbers(sheet, name, cells, decimal, required=False) or {}
    return decimal, found


def is_numeral(cell: str) -> bool:
    return any(pattern.fullmatch(cell) for pattern in _NUMBER.values())


def _dates(sheet: Sheet, name: str, cells: set[str], required: bool) -> Array | None:
    """None for a column that is not of dates."""
    values = read_dates(cells)
    stray = {cell for cell in cells - set(values) if cell.lower() not in MISSING_NUMBERS}
    if not required and len(values) <= (max(5, 3 * len(stray)) if stray else 0):
        return None
    if stray:
        row = _first(sheet.cells[name], stray)
        message = f'"{sheet.cells[name][row]}" is not a date, unlike the rest of column "{name}"'
        remedy = (
            "Write it as 2021-06-30, add it to data.missing, or list the column under data.text."
        )
        raise RulesysError(message, sheet.place(row), remedy)
    return np.array([values.get(cell, np.nan) for cell in sheet.cells[name]])


def _decimal_sign(sheet: Sheet, distinct: dict[str, set[str]]) -> str:
    """The sign that more cells can only be read with. `1,234` alone leaves it open."""
    votes = _votes(
        cell
        for cells in distinct.values()
        for cell in (cells if any("," in cell for cell in cells) else sorted(cells)[:_SAMPLE])
    ) or _votes(cell for cells in distinct.values() for cell in cells if "." in cell)
    if votes:
        return "," if votes[","] > votes["."] else "."
    if sheet.decimal == "," and any(len(_thousands(cells)) > 2 for cells in distinct.values()):
        return ","
    for name, cells in distinct.items():
        if doubtful := _doubtful(cells, sheet.decimal):
            row = _first(sheet.cells[name], doubtful)
            remedy = 'Set data.decimal to "," for a decimal comma, or to "." for a decimal point.'
            message = f'"{sheet.cells[name][row]}" can be read in two ways'
            raise RulesysError(message, sheet.place(row), remedy)
    return sheet.decimal or "."


def _votes(cells: Iterable[str]) -> Counter[str]:
    readings = ([sign for sign in ".," if _NUMBER[sign].fullmatch(cell)] for cell in cells)
    return Counter(signs[0] for signs in readings if len(signs) == 1)


def _doubtful(cells: set[str], usual: str | None) -> set[str]:
    """The cells of a column whose one sign may be decimal or may separate thousands."""
    grouped = {cell for cell in cells if _GROUPED.fullmatch(cell)}
    commas = {cell for cell in grouped if "," in cell}
    points = grouped - commas if usual == "," else _thousands(cells)
    return points | commas if usual is None else points


def _thousands(cells: set[str]) -> set[str]:
    """Cells like 1.850 in a column that also has ones like 947, where they are hardly fractions."""
    points = {cell for cell in cells if "." in cell and _GROUPED.fullmatch(cell)}
    small = points and all(abs(float(cell)) < 100 for cell in points)
    return points if small and any(map(_HUNDREDS.fullmatch, cells)) else set()


def _numbers(
    sheet: Sheet, name: str, cells: set[str], decimal: str, required: bool
) -> dict[str, float] | None:
    """Each cell's value, or None for a column of text."""
    known = {cell for cell in cells if cell.lower() not in MISSING_NUMBERS}
    values = {cell: _value(cell, decimal) for cell in known if _NUMBER[decimal].fullmatch(cell)}
    stray = {cell for cell in known if not abs(values.get(cell, np.inf)) < 1e38}
    if stray and (required or _meant_as_numbers(sheet.cells[name], set(values), stray)):
        row = _first(sheet.cells[name], stray)
        message = f'"{sheet.cells[name][row]}" is not a number, unlike the rest of column "{name}"'
        remedy = "Correct it, add it to data.missing, or list the column under data.text."
        raise RulesysError(message, sheet.place(row), remedy)
    return values if required or not (stray or _are_ids(values)) else None


def _meant_as_numbers(column: Sequence[str], numerals: set[str], stray: set[str]) -> bool:
    """Whether the stray cells are slips, rather than categories like `5more` beside 2, 3 and 4."""
    if all(map(is_numeral, stray)):
        return True
    if len(numerals) > max(5, 3 * len(stray)):
        return True
    # A short table has few values, but measurements seldom repeat as categories do.
    rows = sum(cell in numerals for cell in column)
    slips = sum(cell in stray for cell in column)
    return len(numerals) > max(1, rows / 2) and rows >= 2 * slips


def _are_ids(numerals: Collection[str]) -> bool:
    """Leading zeros mark an id: 01 is not 1."""
    return all(map(str.isdigit, numerals)) and any(re.match("0[0-9]", cell) for cell in numerals)


def _value(cell: str, decimal: str) -> float:
    try:
        return float(cell) if decimal == "." else float(cell.replace(".", "").replace(",", "."))
    except ValueError:
        return float(re.sub(rf"[^-+0-9eE\{decimal}]", "", cell.replace("−", "-")).replace(",", "."))


def _first(cells: Sequence[str], among: set[str]) -> int:
    return next(row for row, cell in enumerate(cells) if cell in among)
