"""CSV, TSV and space-aligned text."""

import csv
import io
import re
from pathlib import Path

from rulesys.corpus.tables.output import unguarded
from rulesys.corpus.tables.sheets import Line, Sheet, sheet_of, usual_width
from rulesys.errors import Place, RulesysError
from rulesys.files import read_text

# In order of preference: semicolons go with decimal commas, so they are tried before commas.
_SEPARATORS = "\t;,| "


def read(path: Path, sheet: str | None) -> Sheet:
    text = re.sub(r"\Asep=.(?=\n)", "", read_text(path)).rstrip("\x1a")
    sample = "\n".join(text.split("\n", 300)[:300])

    def regularity(separator: str) -> float:
        lines = _split(sample, separator, path, strict=False)
        width, count = usual_width(lines)
        # Spaces also fall inside cells, so they are the separator only when nothing else fits.
        return (width > 1) * count / max(1, len(lines)) * (0.6 if separator == " " else 1)

    separator = max(_SEPARATORS, key=regularity)
    return sheet_of(
        path, _split(text, separator, path, strict=True), "," if separator == ";" else None
    )


def _split(text: str, separator: str, path: Path, strict: bool) -> list[Line]:
    if separator == " ":
        text = "\n".join(line.strip() for line in text.replace("\t", " ").split("\n"))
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
