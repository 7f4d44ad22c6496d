"""The text files that Praat saves its objects in, long or short."""

import re
from pathlib import Path

from rulesys.corpus.annotations import trigraphs
from rulesys.errors import Place, RulesysError

# As for Praat, only quoted strings and free-standing numbers count; the rest is commentary.
_TOKEN = re.compile(
    r'"([^"]*(?:""[^"]*)*)"|![^\n]*|\[[^\]\n"]{0,20}\]'
    r"|(?<![^\s=])([-+]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]{1,2})?)(?![^\s!])"
)


class Tokens:
    """A file's strings and numbers, in order. `object_class` is what it should hold."""

    def __init__(self, path: Path, source: str, object_class: str) -> None:
        self.path, self.source, self.object_class = path, source, object_class
        self.left = [match for match in _TOKEN.finditer(source) if match.lastindex][::-1]
        self.position, self.line = 0, 1

    def fault(self, message: str) -> RulesysError:
        remedy = "Open it in Praat and save it as a text file."
        return RulesysError(message, Place(str(self.path), self.line), remedy)

    def _next(self, group: int, wanted: str) -> str:
        if not self.left:
            raise self.fault(f"the {self.object_class} is cut off: {wanted} should follow")
        match = self.left.pop()
        self.line += self.source.count("\n", self.position, match.start())
        self.position = match.start()
        if match.lastindex != group:
            raise self.fault(f"expected {wanted} in this {self.object_class}, not {match[0][:30]}")
        return match[group]

    def text(self) -> str:
        text = self._next(1, "text in quotes").replace('""', '"')
        return trigraphs.decoded(text)

    def number(self) -> float:
        return max(-1e15, min(float(self._next(2, "a number")), 1e15))

    def end(self) -> None:
        if self.left:
            raise self.fault(f"the {self.object_class} goes on past the size that it states")
