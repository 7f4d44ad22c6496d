"""What every table format is read into: a header, and cells that are still text."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from rulesys.corpus.annotations.tiers import tidy
from rulesys.errors import Place, RulesysError, suggest

Line = tuple[int, list[str]]
_NUMERAL = re.compile(r"[-+]?[0-9]*[.,]?[0-9]+([eE][-+]?[0-9]+)?")
_SUMMARY = re.compile(
    r"(grand )?(total|sum|mean|average|summe|gesamt|moyenne)s?\b.{0,12}", re.IGNORECASE
)


class FaultyRow(RulesysError):
    """A row does not belong under the header, which still shows what the table is for."""

    header: Sequence[str] = ()

    def under(self, header: Sequence[str]) -> "FaultyRow":
        self.header = header
        return self


@dataclass(frozen=True)
class Sheet:
    """`text` names the columns that the format itself declares to be text.

    `decimal` is the sign to assume when the cells leave it open, if the format suggests one.
    `target` is the column that the format itself marks as the class.
    `orders` lists, from low to high, the categories of each column that it declares to be ordered.
    """

    path: Path
    cells: dict[str, Sequence[str]]
    lines: Sequence[int]
    text: frozenset[str] = frozenset()
    decimal: str | None = "."
    target: str | None = None
    orders: Mapping[str, Sequence[str]] = field(default_factory=dict)

    def place(self, row: int) -> Place:
        return Place(str(self.path), self.lines[row])

    def name(self, wanted: str, setting: str) -> str:
        """The column that a setting names, whatever its case."""
        alike = [name for name in self.cells if name.lower() == wanted.lower()]
        if wanted not in self.cells and len(alike) != 1:
            message = f'there is no column "{wanted}" ({setting})'
            raise RulesysError(message, self.path, suggest(wanted, self.cells))
        return wanted if wanted in self.cells else alike[0]


def usual_width(lines: list[Line]) -> tuple[int, int]:
    """The commonest number of cells in a line, and how many lines have it."""
    widths = Counter(len(cells) for _, cells in lines)
    return max(widths.items(), key=lambda pair: pair[::-1], default=(0, 0))


def sheet_of(path: Path, lines: list[Line], decimal: str | None) -> Sheet:
    """Find the header below any title, and refuse rows that do not belong under it."""
    lines = tidied(lines, path)
    top = _above_short_rows(lines, _header_position(lines))
    (line, header), body = lines[top], lines[top + 1 :]
    width, _ = usual_width(body)
    if width == len(header) + 1 and all(cells[-1] for _, cells in body[:50]):
        header = ["", *header]  # R writes row names without a heading.
    columns = _columns(path, (line, header), body)
    _refuse_footer(path, body, header)
    _refuse_headless(header, columns, Place(str(path), line))
    return _named(path, (line, header), columns, body, decimal)


def tidied(lines: list[Line], path: Path) -> list[Line]:
    """The lines that are not empty, of which a table has at least two."""
    lines = [(number, [tidy(cell) for cell in cells]) for number, cells in lines]
    lines = [line for line in lines if any(line[1])]
    if len(lines) < 2:
        raise RulesysError("the table has no rows", path, "It needs a header and a row an example.")
    return lines


def sheet_under(path: Path, top: Line, body: list[Line], decimal: str | None) -> Sheet:
    """A sheet whose header is known."""
    return _named(path, top, _columns(path, top, body), body, decimal)


def _named(
    path: Path, top: Line, columns: list[tuple[str, ...]], body: list[Line], decimal: str | None
) -> Sheet:
    line, header = top
    named: dict[str, Sequence[str]] = {}
    for position, (name, column) in enumerate(zip(header, columns, strict=True), 1):
        if name in named:
            raise RulesysError(
                f'two columns are named "{name}"', Place(str(path), line), "Rename one."
            )
        if name or any(column):
            named[name or f"column {position}"] = column
    return Sheet(path, named, [number for number, _ in body], decimal=decimal)


def _columns(path: Path, top: Line, body: list[Line]) -> list[tuple[str, ...]]:
    line, header = top
    least, width = _filled(header), len(header)
    for number, cells in body:
        if len(cells) < least or _filled(cells) > width:
            message = f"this row has {len(cells)} cells, and the header on line {line} has {width}"
            remedy = "Complete the row, quote cells that hold the separator, or delete a footer."
            raise FaultyRow(message, Place(str(path), number), remedy).under(header)
    return list(zip(*((cells + [""] * width)[:width] for _, cells in body), strict=True))


def _filled(cells: list[str]) -> int:
    """The number of cells up to the last that is not empty."""
    return len(cells) if cells[-1] else max((at for at, c in enumerate(cells, 1) if c), default=0)


def _header_position(lines: list[Line]) -> int:
    """The first line as wide as the rows, nearly; or the last such before the numbers begin."""
    width, _ = usual_width(lines)
    sample = [cells for _, cells in lines[:200] if len(cells) == width]
    used = sum(map(any, zip(*sample, strict=True)))
    fitting = [
        at
        for at, (_, cells) in enumerate(lines[:-1][:200])
        if width - 1 <= len(cells)
        and _filled(cells) <= width
        and sum(map(bool, cells)) >= max(used - 1, min(used, 2))
    ]
    numeric = (at for at in fitting[1:] if any(map(_NUMERAL.fullmatch, lines[at][1])))
    first_data = next(numeric, None)
    # Only a line or two of words can be a title; more are rows whose numbers are missing.
    above = [at for at in fitting if first_data is not None and at < first_data]
    plain = [at for at in above if _names_only(lines[at][1], lines[first_data or 0 :][:200])]
    return plain[-1] if plain and len(above) <= 3 else next(iter(fitting), 0)


def _above_short_rows(lines: list[Line], top: int) -> int:
    """Where most rows stop short, the header is the wider line of words above the first."""
    first = lines[top][1]
    numerals = sum(bool(_NUMERAL.fullmatch(cell)) for cell in first)
    below = lines[top + 1][1][: len(first)]
    if not numerals or numerals < sum(bool(_NUMERAL.fullmatch(cell)) for cell in below):
        return top
    for at in reversed(range(top)):
        cells = lines[at][1]
        if _filled(cells) <= len(first):
            break
        if not any(map(_NUMERAL.fullmatch, cells)):
            return at
    return top


def _names_only(cells: list[str], body: list[Line]) -> bool:
    below = {cell for _, row in body for cell in row if cell}
    return (
        not below & set(cells)
        and not {"NA", "?", "NaN", "--undefined--"} & set(cells)
        and all(cells[1:])
    )


def _refuse_footer(path: Path, body: list[Line], header: list[str]) -> None:
    number, last = body[-1]
    first = next(cell for cell in last if cell)
    unique = not any(first in cells for _, cells in body[:-1])
    # A lone name is a row whose other cells are unknown, as in a table of speakers.
    remark = len(header) > 2 and sum(map(bool, last)) == 1 and not re.fullmatch(r"[\w.-]+", first)
    if unique and len(body) > 2 and (_SUMMARY.fullmatch(first) or remark):
        message = f'"{first}" looks like a footer, not an example'
        raise FaultyRow(message, Place(str(path), number), "Delete the line.").under(header)


def _refuse_headless(header: list[str], columns: list[tuple[str, ...]], place: Place) -> None:
    pairs = list(zip(header, columns, strict=True))
    if all(name in column or _NUMERAL.fullmatch(name) for name, column in pairs if name):
        remedy = "Put a line of column names above the rows."
        raise RulesysError("this line holds values, where the header should be", place, remedy)
