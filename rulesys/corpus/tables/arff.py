"""Weka's ARFF files, through liac-arff."""

import re
from pathlib import Path

import arff

from rulesys.corpus.annotations.tiers import tidy
from rulesys.corpus.tables.sheets import Sheet
from rulesys.errors import Place, RulesysError
from rulesys.files import read_text

_ATTRIBUTE = r"""(?im)^([ \t]*@attribute)[ \t]+('[^'\n]*'|"[^"\n]*"|[^\s{]+)[ \t]*"""


def read(path: Path, sheet: str | None) -> Sheet:
    # The library truncates 1.7 in an integer column, and refuses stated ranges and dates.
    text = re.sub(
        _ATTRIBUTE + r"(?<=[ \t])(integer|real|numeric)\b.*", r"\1 \2 numeric", read_text(path)
    )
    text = re.sub(_ATTRIBUTE + r"(?<=[ \t])date\b.*", r"\1 \2 string", text)
    text = re.sub(_ATTRIBUTE, r"\1 \2 ", text)
    try:
        table = arff.loads(text)
    except (arff.ArffException, ValueError, IndexError) as error:
        reason = (
            getattr(error, "message", str(error)).replace(", at line %d", "").replace("%d", "?")
        )
        place = Place(str(path), max(0, getattr(error, "line", 0)))
        raise RulesysError(
            f"cannot read this ARFF file: {reason}", place, "Correct the line."
        ) from None
    if not table["data"]:
        raise RulesysError("the table has no rows", path, "Add them below @data.")
    lines = [at for at, line in enumerate(text.split("\n"), 1) if line.strip()[:1] not in ("", "%")]
    columns = zip(table["attributes"], zip(*table["data"], strict=True), strict=True)
    cells = {
        tidy(name): ["" if v is None else tidy(str(v)) for v in values]
        for (name, _), values in columns
    }
    words = frozenset(tidy(name) for name, kind in table["attributes"] if kind != "NUMERIC")
    return Sheet(path, dict(cells), lines[-len(table["data"]) :], words)
