"""Tables in text files, told apart by their contents: ARFF, Praat's, or delimited."""

import re
from pathlib import Path

from rulesys.corpus.tables import arff, delimited, praat
from rulesys.corpus.tables.sheets import Sheet
from rulesys.errors import RulesysError
from rulesys.files import read_bytes, read_text

_ARFF = re.compile(r"(?:\s|%.*)*+@relation\s", re.IGNORECASE)
_PRAAT = re.compile(r'\s*(File type = )?"ooTextFile')


def read(path: Path, sheet: str | None) -> Sheet:
    if path.suffix.lower() == ".table" and read_bytes(path).startswith(b"ooBinaryFile"):
        raise RulesysError("this Table is binary", path, "Save it from Praat as a text file.")
    text = read_text(path).rstrip("\x1a")
    if path.suffix.lower() == ".arff" or _ARFF.match(text):
        return arff.parse(path, text)
    return praat.parse(path, text) if _PRAAT.match(text) else delimited.parse(path, text)
