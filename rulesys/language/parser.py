"""From text to syntax trees that remember where each part was written."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from importlib import resources
from typing import Any

from lark import Lark, Token, Tree, UnexpectedInput, UnexpectedToken
from lark.lark import PostLex

from rulesys.errors import Place, RulesysError
from rulesys.files import cache_folder

MAX_DEPTH = 80
_COMMENT = re.compile(r"[^\S\n]*#(.*)")
_ESCAPE = re.compile(
    r"""\\([\\"'`n]|u(?![dD][89a-fA-F])[0-9a-fA-F]{4}|U00(?:0[1-9a-fA-F]|10)[0-9a-fA-F]{4})"""
)


@dataclass(frozen=True)
class Source:
    """Text in the language, and the line and column of its file at which it begins."""

    text: str
    file: str = "expression"
    line: int = 1
    column: int = 1

    @property
    def place(self) -> Place:
        return Place(self.file, self.line, self.column, self.text.partition("\n")[0])


@dataclass(frozen=True)
class Syntax:
    """A rule of the grammar with its parts, or (kind "token") a word; each with its text.

    A name with `{x}` in it is of kind "template". `span` is where it lies in its source, and
    `comment` is the one that follows it on its last line.
    """

    kind: str
    parts: tuple[Any, ...]
    place: Place
    text: str = ""
    span: tuple[int, int] = (0, 0)
    comment: str = ""


class _JoinBracketedLines(PostLex):
    always_accept = ("_NL",)

    def process(self, stream: Iterator[Token]) -> Iterator[Token]:
        depth = 0
        for token in stream:
            depth += (token in ("(", "[")) - (token in (")", "]"))
            if token.type != "_NL" or depth <= 0:
                yield token


@cache
def _parser(grammar: str) -> Lark:
    home = resources.files("rulesys.grammars")
    return Lark(
        home.joinpath(f"{grammar}.lark").read_text("utf-8"),
        parser="lalr",
        start=["rules"]
        if grammar == "rules"
        else ["descriptors", "expression", "placement", "instant"],
        postlex=_JoinBracketedLines(),
        propagate_positions=True,
        cache=str(cache_folder() / f"{grammar}.grammar"),
        import_paths=[str(home)],
    )


def parse(source: Source, start: str) -> Syntax:
    """Parse `descriptors`, an `expression`, a `placement`, an `instant` or `rules`."""
    lines = source.text.split("\n")

    def place(line: int, column: int) -> Place:
        shifted = (source.line + line - 1, source.column + column - 1)
        return Place(source.file, *shifted, lines[line - 1], column - 1)

    def convert(part: Any, depth: int) -> Syntax | None:
        if isinstance(part, Token):
            kind = "template" if part.type.endswith("TEMPLATE") else "token"
            span = (part.start_pos or 0, part.end_pos or 0)
            return Syntax(kind, (), place(part.line or 1, part.column or 1), _text(part), span)
        if not isinstance(part, Tree):
            return None
        meta = part.meta
        where = place(1, 1) if meta.empty else place(meta.line, meta.column)
        if depth > MAX_DEPTH:
            remedy = "Name its parts with `let`."
            raise RulesysError(f"this is nested deeper than {MAX_DEPTH} levels", where, remedy)
        parts = tuple(convert(child, depth + 1) for child in part.children)
        span = (0, 0) if meta.empty else (meta.start_pos, meta.end_pos)
        comment = _COMMENT.match(source.text, span[1])
        kind, written = part.data.rpartition("__")[2], source.text[slice(*span)]
        return Syntax(kind, parts, where, written, span, comment[1].strip() if comment else "")

    try:
        tree = _parser("rules" if start == "rules" else "descriptors").parse(source.text, start)
    except UnexpectedInput as error:
        raise _syntax_error(source, place(*_position(error, lines))) from None
    converted = convert(tree, 0)
    assert converted is not None
    return converted.parts[0] if start == "expression" else converted


def _text(token: Token) -> str:
    """Accents are composed as in labels; an escaped character stands for exactly itself."""
    composed = unicodedata.normalize("NFC", token.value)
    if token[0] not in "\"'`":
        return "-" if token == "−" else composed

    def unescape(match: re.Match[str]) -> str:
        code = match[1]
        return chr(int(code[1:], 16)) if len(code) > 1 else "\n" if code == "n" else code

    return _ESCAPE.sub(unescape, composed[1:-1])


def _position(error: UnexpectedInput, lines: list[str]) -> tuple[int, int]:
    if isinstance(error, UnexpectedToken) and error.token.type == "$END":
        return error.token.end_line or 1, error.token.end_column or 1
    return min(max(error.line, 1), len(lines)), max(error.column, 1)


def _syntax_error(source: Source, place: Place) -> RulesysError:
    rest = (place.text or "")[place.caret :]
    before = (place.text or "")[: place.caret].rstrip()
    word = re.match(r"\w+|\S", rest)
    found = f'unexpected "{word[0]}"' if word else "the line ends too soon"
    if sum(map(source.text.count, "([")) > sum(map(source.text.count, ")]")):
        remedy = "A bracket opened here or above is never closed."
    elif word and word[0] in "\"'`“”‘’":
        remedy = 'Put text between straight quotes, on one line: "like this".'
    elif word and word[0][0].isalpha() and before[-1:].isdigit():
        remedy = "The units are Hz, kHz, mel, Bark, ERB, st, dB, ms, s and %."
    elif word and word[0] == "," and before[-1:].isdigit():
        remedy = "Write decimals with a point: 0.5"
    else:
        remedy = "Check this line against docs/language.md. Put unusual names in `backticks`."
    return RulesysError(found, place, remedy)
