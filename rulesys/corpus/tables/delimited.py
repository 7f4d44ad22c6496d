"""CSV, TSV and space-aligned text."""

import csv
import io
import re
from pathlib import Path

from rulesys.corpus.tables import orange
from rulesys.corpus.tables.output import unguarded
from rulesys.corpus.tables.sheets import Line, Sheet, sheet_of, usual_width
from rulesys.errors import Place, RulesysError

# In order of preference: semicolons go with decimal commas, so they are tried before commas.
_SEPARATORS = "\t;,| "
_ALIGNED = re.compile(r'"((?:[^"]|"")*+)"(?!\S)|(\S+)')
_QUOTED = re.compile(r'"((?:[^"]|"")*+)"')


def parse(path: Path, text: str) -> Sheet:
    text = re.sub(r"\Asep=.(?=\n)", "", text)
    sample = "\n".join(text.split("\n", 300)[:300])

    def regularity(separator: str) -> float:
        lines = _split(sample, separator, path, strict=False)
        width, count = usual_width(lines)
        # Spaces also fall inside cells, so they are the separator only when nothing else fits.
        return (width > 1) * count / max(1, len(lines)) * (0.6 if separator == " " else 1)

    separator = max(_SEPARATORS, key=regularity)
    lines = _split(text, separator, path, strict=True)
    if orange.fits(path, lines):
        return orange.sheet_of(path, lines)
    return sheet_of(path, lines, "," if separator == ";" else None)


def _aligned(text: str) -> list[Line]:
    """A line at a time, since prose above the columns may use quotes freely."""
    rows = (
        [unguarded(bare or quoted.replace('""', '"')) for quoted, bare in _ALIGNED.findall(line)]
        for line in text.split("\n")
    )
    return [(number, cells) for number, cells in enumerate(rows, 1) if cells]


def _with_plain_quotes(text: str) -> list[Line] | None:
    """Tab-separated lines, if a quote that opens a cell is only a sign, as for stress in X-SAMPA.

    A quoted cell that did go on past a tab or a line's end would leave rows of uneven width.
    """
    if '"' not in text:
        return None
    lines = [(at, line.split("\t")) for at, line in enumerate(text.split("\n"), 1) if line.strip()]
    unclosed = (
        at
        for at, (_, cells) in enumerate(lines)
        if any(cell.startswith('"') and not _QUOTED.fullmatch(cell.strip()) for cell in cells)
    )
    first, (width, _) = next(unclosed, None), usual_width(lines)
    if first is None or any(len(cells) != width for _, cells in lines[max(0, first - 1) :]):
        return None

    def plain(cell: str) -> str:
        quoted = _QUOTED.fullmatch(cell.strip())
        return unguarded(quoted[1].replace('""', '"') if quoted else cell)

    return [(number, [plain(cell) for cell in cells]) for number, cells in lines]


def _split(text: str, separator: str, path: Path, strict: bool) -> list[Line]:
    if separator == " ":
        return _aligned(text)
    if separator == "\t" and (plain := _with_plain_quotes(text)):
        return plain
    reader = csv.reader(
        io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=strict
    )
    lines: list[Line] = []
    start, guards = 1, "'" in text
    try:
        for cells in reader:
            if any(cells):
                lines.append((start, [unguarded(cell) for cell in cells] if guards else cells))
            start = reader.line_num + 1
    except csv.Error as error:
        if strict:
            remedy = 'Close the quote. A " inside a quoted cell is written twice.'
            raise RulesysError(
                f"cannot read this row ({error})", Place(str(path), start), remedy
            ) from None
    return lines
