"""Weka's ARFF files. As in Weka, commas and white space both separate, and % opens a comment."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from rulesys.corpus.annotations.tiers import tidy
from rulesys.corpus.tables.sheets import Sheet, sheet_under
from rulesys.errors import Place, RulesysError, listing

_TOKEN = re.compile(r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+"|%.*|[{},]|[^\s{},%]+""")
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}
_NUMBERS = ("numeric", "real", "integer")
# openSMILE gives its class the type "unknown" unless it is told another.
_TEXTS = ("string", "date", "unknown")


class _Attribute(NamedTuple):
    """`values` are those of a nominal attribute, by their spelling in the file."""

    name: str
    is_number: bool
    values: dict[str, str]

    def cell(self, token: str, place: Place) -> str:
        if token in ("?", ""):
            return ""
        if token in self.values:
            return self.values[token]
        value = _value(token, place)
        if self.is_number:
            try:
                return str(float(value))
            except ValueError:
                message = f'"{value}" is not a number, as attribute "{self.name}" must be'
                raise RulesysError(message, place, "Write a number, or ? for none.") from None
        if self.values and value not in self.values.values():
            remedy = f"Add it to the attribute's values: {listing(self.values.values())}."
            raise RulesysError(f'"{value}" is no value of attribute "{self.name}"', place, remedy)
        return value


def parse(path: Path, text: str) -> Sheet:
    lines = _lines(path, text)
    attributes, line = _header(lines, path)
    body = []
    for tokens, place in lines:
        pairs = zip(attributes, _row(tokens, attributes, place), strict=True)
        body.append((place.line or 0, [each.cell(token, place) for each, token in pairs]))
    if not body:
        raise RulesysError("the table has no rows", path, "Add them below @data.")
    sheet = sheet_under(path, (line, [each.name for each in attributes]), body, ".")
    return replace(sheet, text=frozenset(each.name for each in attributes if not each.is_number))


def _lines(path: Path, text: str) -> Iterator[tuple[list[str], Place]]:
    for number, line in enumerate(text.split("\n"), 1):
        tokens = _TOKEN.findall(line)
        if tokens and tokens[-1][0] == "%":
            tokens.pop()
        if any(token != "," for token in tokens):
            yield tokens, Place(str(path), number)


def _header(lines: Iterator[tuple[list[str], Place]], path: Path) -> tuple[list[_Attribute], int]:
    """The attributes, and the line of @data."""
    attributes = []
    for tokens, place in lines:
        keyword = tokens[0].lower()
        if keyword == "@attribute" and len(tokens) > 2:
            attributes.append(_attribute(tokens[1:], place))
        elif keyword == "@data" and attributes:
            return attributes, place.line or 0
        elif keyword != "@relation":
            remedy = "ARFF begins with @relation, a line @attribute NAME TYPE a column, and @data."
            raise RulesysError("this line does not belong in an ARFF header", place, remedy)
    raise RulesysError("the table has no rows", path, "Add them below @data.")


def _attribute(tokens: list[str], place: Place) -> _Attribute:
    name, kind = _value(tokens[0], place), tokens[1].lower()
    if kind == "{" and tokens[-1] == "}":
        values = {token: _value(token, place) for token in tokens[2:-1] if token != ","}
        return _Attribute(name, False, values)
    # A range may follow a number's type, with or without a space.
    is_number = re.split(r"[\[(]", kind)[0] in _NUMBERS
    if not is_number and kind not in _TEXTS:
        remedy = "Write numeric, string, date or the values in {braces}. Quote a name with spaces."
        raise RulesysError(f'attribute "{name}" cannot have the type "{kind}"', place, remedy)
    return _Attribute(name, is_number, {})


def _row(tokens: list[str], attributes: list[_Attribute], place: Place) -> list[str]:
    """A token for each attribute."""
    if len(tokens) > 3 and (tokens[-3], tokens[-1]) == ("{", "}"):
        if not re.fullmatch(r"1(\.0*)?", tokens[-2]):
            message = f"this row has the weight {{{tokens[-2]}}}, and row weights are not supported"
            raise RulesysError(message, place, "Delete the weights, or repeat rows in their place.")
        tokens = tokens[:-4] if tokens[-4] == "," and len(tokens) > 4 else tokens[:-3]
    values = [token for token in tokens if token != ","]
    if values[:1] == ["{"] and values[-1] == "}":
        return _sparse_row(values[1:-1], attributes, place)
    if len(values) < len(attributes):
        # Other programs leave a missing value empty between its commas.
        edges = zip([",", *tokens], [*tokens, ","], strict=True)
        values = ["" if b == "," else b for a, b in edges if b != "," or a == ","]
    if len(values) != len(attributes):
        message = f"this row has {len(values)} values, for {len(attributes)} attributes"
        raise RulesysError(message, place, "Complete the row, and quote values that hold spaces.")
    return values


def _sparse_row(tokens: list[str], attributes: list[_Attribute], place: Place) -> list[str]:
    """Pairs of a position and a value. The rest are 0, or an attribute's first value."""
    row = {
        str(at): "0" if each.is_number else next(iter(each.values), "")
        for at, each in enumerate(attributes)
    }
    if len(tokens) % 2 or not row.keys() >= set(tokens[::2]):
        remedy = "Write {POSITION VALUE, POSITION VALUE}, with positions from 0."
        raise RulesysError("cannot read this sparse row", place, remedy)
    return list((row | dict(zip(tokens[::2], tokens[1::2], strict=True))).values())


def _value(token: str, place: Place) -> str:
    if token[0] not in "'\"":
        return tidy(token)
    if len(token) < 2 or token[-1] != token[0]:
        raise RulesysError(f"the quote in {token} is not closed", place, "Close the quote.")
    return tidy(re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), token[1:-1]))
