"""Praat's Table objects, saved as long or short text files."""

from pathlib import Path

from rulesys.corpus.annotations.praat import Tokens
from rulesys.corpus.tables.sheets import Sheet, sheet_under, tidied
from rulesys.errors import RulesysError


def parse(path: Path, text: str) -> Sheet:
    tokens = Tokens(path, text, "Table")
    _, object_class = tokens.text(), tokens.text()
    if object_class != "Table":
        remedy = "In Praat, turn it into a Table and save that."
        raise RulesysError(f"this is a Praat {object_class}, not a Table", path, remedy)

    def row() -> tuple[int, list[str]]:
        width = int(tokens.number())
        return tokens.line, [tokens.text() for _ in range(width)]

    lines = tidied([row(), *(row() for _ in range(int(tokens.number())))], path)
    tokens.end()
    return sheet_under(path, lines[0], lines[1:], ".")
