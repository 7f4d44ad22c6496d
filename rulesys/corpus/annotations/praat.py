"""The text files that Praat saves its objects in, long or short."""

import math
import re
from pathlib import Path

from rulesys.corpus.annotations import trigraphs
from rulesys.errors import Place, RulesysError

# As for Praat, only quoted strings and free-standing numbers count; the rest is commentary.
_COMMENTARY = r'(?:[^-+.0-9"!\[]++|![^\n]*+|\[[^\]\n"]{0,20}\])*+'
_STRING = r'"([^"]*(?:""[^"]*)*)"'
_NUMBER = r"(?<![^\s=])([-+]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]{1,2})?)(?![^\s!])"
_TOKEN = re.compile(rf"{_COMMENTARY}(?:{_STRING}|{_NUMBER}|.|$)")


class Tokens:
    """A file's strings and numbers, in order. `object_class` is what it should hold."""

    def __init__(self, path: Path, source: str, object_class: str) -> None:
        self.path, self.source, self.object_class = path, source, object_class
        self.left = [match for match in _TOKEN.finditer(source) if match.lastindex][::-1]
        self._position, self._counted, self._line = 0, 0, 1

    @property
    def line(self) -> int:
        """That of the last token."""
        self._line += self.source.count("\n", self._counted, self._position)
        self._counted = self._position
        return self._line

    def fault(self, message: str) -> RulesysError:
        remedy = "Open it in Praat and save it as a text file."
        return RulesysError(message, Place(str(self.path), self.line), remedy)

    def _next(self, group: int, wanted: str) -> str:
        if not self.left:
            raise self.fault(f"the {self.object_class} is cut off: {wanted} should follow")
        match = self.left.pop()
        self._position = match.start(found := match.lastindex or 0)
        if found != group:
            shown = f'"{match[1]}"' if found == 1 else match[2]
            raise self.fault(f"expected {wanted} in this {self.object_class}, not {shown[:30]}")
        return match[group]

    def text(self) -> str:
        text = self._next(1, "text in quotes").replace('""', '"')
        return trigraphs.decoded(text)

    def number(self) -> float:
        number = float(self._next(2, "a number"))
        return number if abs(number) < 1e15 else math.copysign(1e15, number)

    def end(self) -> None:
        if self.left:
            raise self.fault(f"the {self.object_class} goes on past the size that it states")
