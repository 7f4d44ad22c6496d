"""Reading YAML with every scalar as text, so that `no`, `010` and `1:30` stay what was typed."""

import re
import unicodedata
from pathlib import Path
from typing import Any

import yaml

from rulesys.errors import Place, RulesysError
from rulesys.files import read_text
from rulesys.language.parser import Source

MAX_BYTES = 1_000_000
MAX_VALUES = 100_000
MAX_DEPTH = 30
QUOTE_LABEL = 'Quote this label, as in "a:" or "@", or write the whole list as one quoted string.'


class Text(str):
    """A scalar that knows where it was written, and the folder that paths in it start from."""

    place: Place
    source: Source
    folder: Path

    def like(self, text: str) -> "Text":
        other = Text(text)
        other.place, other.folder = self.place, self.folder
        other.source = Source(text, self.source.file, self.source.line, self.source.column)
        return other


def place_of(value: Any) -> Place | None:
    """Where a scalar was written, or the first one inside a list or mapping."""
    if isinstance(value, dict | list):
        return next(filter(None, map(place_of, value)), None)
    return getattr(value, "place", None)


def read_document(path: Path) -> Any:
    return parse_document(read_text(path, MAX_BYTES), str(path), path.parent)


def parse_document(text: str, file: str, folder: Path) -> Any:
    """Mappings, lists and Text; a key with nothing after it is None."""
    # French keyboards and web pages put no-break spaces in the indentation and around colons.
    text = re.sub(r"[\u00a0\u202f]", " ", text)
    lines = text.split("\n")
    budget = MAX_VALUES

    def place(mark: Any) -> Place:
        line = lines[mark.line] if mark.line < len(lines) else ""
        return Place(file, mark.line + 1, mark.column + 1, line, mark.column)

    def scalar(node: yaml.ScalarNode) -> Text:
        value = Text(unicodedata.normalize("NFC", node.value))
        value.place, value.folder = place(node.start_mark), folder
        line, column = node.start_mark.line + 1, node.start_mark.column + 1 + bool(node.style)
        if node.style in ("|", ">"):
            first = next((each for each in lines[line:] if each.strip()), "")
            line, column = line + 1, len(first) - len(first.lstrip()) + 1
        value.source = Source(str(value), file, line, column)
        return value

    def convert(node: yaml.Node, depth: int) -> Any:
        nonlocal budget
        budget -= 1
        if budget < 0 or depth > MAX_DEPTH:
            message = (
                f"this expands past the limit of {MAX_VALUES:,} values, {MAX_DEPTH} levels deep"
            )
            raise RulesysError(message, place(node.start_mark), "Use fewer aliases, or `extends`.")
        if not node.tag.startswith("tag:yaml.org,2002:") or "python" in node.tag:
            raise RulesysError("YAML reads this as a tag", place(node.start_mark), QUOTE_LABEL)
        if isinstance(node, yaml.ScalarNode):
            return scalar(node) if node.value or node.style else None
        if isinstance(node, yaml.SequenceNode):
            for item in node.value:
                bare = isinstance(item, yaml.MappingNode) and any(
                    v.value == "" for _, v in item.value
                )
                if bare or (item.value == "" and not item.style):
                    raise RulesysError(
                        "YAML does not read this as text", place(item.start_mark), QUOTE_LABEL
                    )
            return [convert(item, depth + 1) for item in node.value]
        mapping: dict[str, Any] = {}
        for key_node, value_node in node.value:
            if not isinstance(key_node, yaml.ScalarNode):
                raise RulesysError(
                    "YAML does not read this as text", place(key_node.start_mark), QUOTE_LABEL
                )
            key = scalar(key_node)
            if key in mapping:
                first = next(place_of(known) for known in mapping if known == key)
                raise RulesysError(
                    f'"{key}" is given twice', key.place, f"Keep this one or the one at {first}."
                )
            mapping[key] = convert(value_node, depth + 1)
        merged = mapping.pop("<<") if isinstance(mapping.get("<<"), dict) else {}
        return merged | mapping

    try:
        root = yaml.compose(text, yaml.BaseLoader)
    except yaml.MarkedYAMLError as error:
        where = place(
            error.context_mark
            if "flow" in (error.context or "") and error.context_mark
            else error.problem_mark
        )
        raise RulesysError(
            f"this is not valid YAML: {error.problem}", where, _remedy(where)
        ) from None
    except (yaml.YAMLError, RecursionError, ValueError, OverflowError) as error:
        raise RulesysError(
            f"this is not valid YAML: {str(error)[:80]}", file, "Save it as plain text."
        ) from None
    return convert(root, 0) if root else None


def _remedy(place: Place) -> str:
    line = place.text or ""
    if "\t" in line:
        return "Use spaces: this line has a tab."
    if line.startswith("```"):
        return "Delete the code fence."
    if "\\" in line and '"' in line:
        return "Put text with backslashes between 'single quotes'."
    if "[" in line:
        return f"If a label holds : @ {{ # ? or another sign, YAML trips on it. {QUOTE_LABEL}"
    return "Check the indentation, and quote text that holds a colon or starts with a sign."
