"""Finding what a spec names: a file of the user's, or one that ships with rulesys."""

import re
from importlib import resources
from pathlib import Path
from typing import Any

from rulesys.errors import Place, RulesysError, suggest
from rulesys.spec.document import QUOTE_LABEL, Text, place_of, read_document

FOLDER = Path(str(resources.files("rulesys.specs")))


def shipped(extension: str) -> list[str]:
    return sorted(path.stem for path in FOLDER.glob(f"*.{extension}"))


def is_shipped(place: Place | None) -> bool:
    """Whether something was written in a file that ships with rulesys."""
    return place is not None and Path(place.file).parent == FOLDER


def path_in(text: str) -> Path:
    """A path as written in a spec: relative to that spec's folder, with either kind of slash."""
    path = Path(text.replace("\\", "/"))
    if "\0" in text or any(len(part.encode(errors="replace")) > 255 for part in path.parts):
        raise RulesysError("this cannot be a path", place_of(text), "Give a file or a folder.")
    return getattr(text, "folder", Path()) / (path.expanduser() if text.startswith("~/") else path)


def find(name: str, extension: str, what: str) -> Path:
    """A path that exists, or else the name of a shipped file."""
    if not isinstance(name, str):
        raise RulesysError(
            f"expected the name of one {what}", place_of(name), "Give a name or a path."
        )
    if path_in(name).is_file():
        return path_in(name)
    stem = name.removesuffix(f".{extension}")
    if stem in shipped(extension):
        return FOLDER / f"{stem}.{extension}"
    nearest = suggest(Path(name).stem, shipped(extension))
    remedy = f"Give the path of a file, or a shipped name. {nearest}"
    raise RulesysError(f'there is no {what} "{name}"', place_of(name), remedy)


def class_map(written: Any) -> Any:
    """`data.classes` as a mapping: from a list of labels, a file, or a shipped map (timit-4)."""
    if isinstance(written, str) and written != "vowels":
        written = _named_map(written)
    if isinstance(written, list):
        if not all(isinstance(label, str) for label in written):
            raise RulesysError(
                "YAML does not read a label here as text", place_of(written), QUOTE_LABEL
            )
        return {label: [label] for label in written}
    if isinstance(written, dict):
        return {name: _members(name, labels) for name, labels in written.items()}
    return written


def _named_map(name: str) -> Any:
    if len(name.split()) > 1 and not name.endswith((".classes", ".yaml", ".yml")):
        return [name.like(word) if isinstance(name, Text) else word for word in name.split()]
    sized = re.fullmatch(r"(\w+)-([46])", name)
    if sized and sized[1] in shipped("classes"):
        whole = read_document(FOLDER / f"{sized[1]}.classes")
        return dict(list(whole.items())[: int(sized[2])])
    return read_document(find(name, "classes", "class map"))


def _members(name: str, labels: Any) -> Any:
    """A class with nothing after it holds the label of its own name."""
    if labels is None:
        return [name]
    return [labels] if isinstance(labels, dict) else labels


def check_class_map(classes: Any) -> None:
    """No label may be in two classes, and every pattern must compile."""
    owners: dict[str, str] = {}
    for name, entries in classes.items() if isinstance(classes, dict) else ():
        for entry in entries.split() if isinstance(entries, str) else entries:
            if isinstance(entry, dict):
                check_pattern(entry.get("match"))
            elif isinstance(entry, str) and owners.setdefault(entry, name) != name:
                message = f'the label "{entry}" is in both "{owners[entry]}" and "{name}"'
                raise RulesysError(message, place_of([entry, name]), "Keep it in one class.")


def check_pattern(pattern: str | None) -> None:
    try:
        re.compile(pattern or "")
    except (re.error, OverflowError, RecursionError) as error:
        remedy = "Write a regular expression, in 'single quotes'."
        raise RulesysError(f"bad pattern: {error}", place_of(pattern), remedy) from None
