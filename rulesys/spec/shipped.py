"""Finding what a spec names: a file of the user's, or one that ships with rulesys."""

import re
from importlib import resources
from pathlib import Path
from typing import Any

from rulesys.errors import RulesysError, suggest
from rulesys.spec.document import QUOTE_LABEL, Text, place_of, read_document

FOLDER = Path(str(resources.files("rulesys.specs")))


def shipped(extension: str) -> list[str]:
    return sorted(path.stem for path in FOLDER.glob(f"*.{extension}"))


def path_in(text: str) -> Path:
    """A path as written in a spec: relative to that spec's folder, with either kind of slash."""
    path = Path(text.replace("\\", "/"))
    return getattr(text, "folder", Path()) / (path.expanduser() if text.startswith("~/") else path)


def find(name: str, extension: str, what: str) -> Path:
    """A path that exists, or else the name of a shipped file."""
    if not isinstance(name, str):
        raise RulesysError(
            f"expected the name of one {what}", place_of(name), "Give a name or a path."
        )
    if path_in(name).is_file():
        return path_in(name)
    if name.removesuffix(f".{extension}") in shipped(extension):
        return FOLDER / f"{name.removesuffix(f'.{extension}')}.{extension}"
    remedy = f"Give the path of a file, or a shipped name. {suggest(Path(name).stem, shipped(extension))}"
    raise RulesysError(f'there is no {what} "{name}"', place_of(name), remedy)


def class_map(written: Any) -> Any:
    """`data.classes` as a mapping: from a list of labels, a file, or a shipped map such as timit-4."""
    if isinstance(written, str) and written != "vowels":
        if len(written.split()) > 1 and not path_in(written).is_file():
            return {label: [label] for label in written.split()}
        sized = re.fullmatch(r"(\w+)-([46])", written)
        if sized and sized[1] in shipped("classes"):
            return dict(
                list(read_document(FOLDER / f"{sized[1]}.classes").items())[: int(sized[2])]
            )
        return read_document(find(written, "classes", "class map"))
    if isinstance(written, list):
        if not all(isinstance(label, str) for label in written):
            raise RulesysError(
                "YAML does not read a label here as text", place_of(written), QUOTE_LABEL
            )
        return {label: [label] for label in written}
    if isinstance(written, dict):
        return {
            name: [name] if labels is None else [labels] if isinstance(labels, dict) else labels
            for name, labels in written.items()
        }
    return written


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


def check_pattern(pattern: Text | None) -> None:
    try:
        re.compile(pattern or "")
    except (re.error, OverflowError) as error:
        remedy = "Write a regular expression, in 'single quotes'."
        raise RulesysError(f"bad pattern: {error}", place_of(pattern), remedy) from None
