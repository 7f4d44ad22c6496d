"""Writing names, conditions and rules in the language, so that they parse back the same."""

import re
import unicodedata
from collections.abc import Iterable

from rulesys.examples.rules import MIRROR, Condition, Implication, Rule, merge_ranges
from rulesys.examples.units import quantity

_KEYWORDS = (
    "window every let by for axiom else if in or and not at over then weight always true false"
)
_PLAIN = re.compile(r"([^\W\d]\w*)(\[(0|-?[1-9][0-9]{0,8})(, (0|-?[1-9][0-9]{0,8}))*\])?")


def quoted(text: str, quote: str = '"') -> str:
    escaped = text.replace("\\", "\\\\").replace(quote, f"\\{quote}").replace("\n", "\\n")
    written = "".join(c if c.isprintable() else _escape(c) for c in escaped)
    # The parser composes accents, unless they are escaped.
    if not unicodedata.is_normalized("NFC", written):
        written = "".join(c if c.isascii() else _escape(c) for c in written)
    return quote + written + quote


def _escape(character: str) -> str:
    code = ord(character)
    return f"\\u{code:04x}" if code <= 0xFFFF else f"\\U{code:08x}"


def name(text: str) -> str:
    plain = unicodedata.is_normalized("NFC", text) and _PLAIN.fullmatch(text)
    return text if plain and plain[1] not in _KEYWORDS.split() else quoted(text, "`")


def column_set(names: Iterable[str]) -> str:
    """A descriptor set that takes each of a table's columns as it is."""
    return "\n".join(f"{name(column)} = {name(column)}" for column in names)


def value(condition: Condition) -> str:
    if isinstance(condition.value, str):
        return quoted(condition.value)
    if isinstance(condition.value, tuple):
        return f"[{', '.join(map(quoted, condition.value))}]"
    return "" if condition.value is None else quantity(condition.value, condition.unit)


def _term(condition: Condition) -> str:
    if condition.value is None:
        return f"{condition.relation}({name(condition.descriptor)})"
    return f"{name(condition.descriptor)} {condition.relation} {value(condition)}"


def terms(conditions: tuple[Condition, ...]) -> list[str]:
    """Each condition as text, with two bounds on one descriptor as a range."""
    written = []
    for *lower, last in merge_ranges(conditions):
        floor = f"{value(lower[0])} {MIRROR[lower[0].relation]} " if lower else ""
        written.append(floor + _term(last))
    return written


def premise(conditions: tuple[Condition, ...]) -> str:
    return " and ".join(terms(conditions)) or "true"


def rule(written: Rule) -> str:
    start = f"if {premise(written.conditions)} then" if written.conditions else "always"
    weight = repr(written.weight).removesuffix(".0")
    return f"{start} {' '.join(map(quoted, written.classes))} weight {weight}"


def implication(written: Implication) -> str:
    return f"{premise(written.conditions)} => {premise(written.consequences)}"


def rule_file(rules: Iterable[Rule], implications: Iterable[Implication] = ()) -> str:
    """A rule file. Implications cast no vote, so they are written as comments."""
    lines = [
        rule(each) + (f"   # {each.correct} of {each.covered} examples" if each.conditions else "")
        for each in rules
    ]
    lines += [f"# {implication(each)}   # {each.covered} examples" for each in implications]
    return "\n".join(lines) + "\n"
