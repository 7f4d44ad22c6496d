"""Opening a stored file of any format, and saying what is wrong with one that cannot be opened."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from pydantic import ValidationError

from rulesys.errors import RulesysError, listing
from rulesys.files import read_bytes
from rulesys.records.base import FORMAT, Document
from rulesys.records.upgrades import Upgrades

MAX_BYTES = 2_000_000_000
_REMEDY = "Undo any edit, or run `rulesys learn` again."


@cache
def this_version() -> str:
    from importlib.metadata import version

    return version("rulesys")


@contextmanager
def opened(path: Path, what: str, key: str, upgrades: Upgrades) -> Iterator[Document]:
    """The file in today's format. A fault in checking it within the block is the file's too.

    `key` is one that only this kind of file has.
    """
    try:
        document = json.loads(read_bytes(path, MAX_BYTES), parse_constant=lambda _: None)
        if not isinstance(document, dict) or key not in document:
            remedy = f"Give a {what} that `rulesys learn` wrote."
            raise RulesysError(f"this is not a rulesys {what}", path, remedy)
        if document["format"] > FORMAT:
            message = f"this {what} is in format {document['format']}, from a later rulesys"
            raise RulesysError(message, path, "Upgrade rulesys.")
        if document["format"] not in (*upgrades, FORMAT):
            raise ValueError(f"there is no format {document['format']}")
        while (format := document["format"]) < FORMAT:
            document = upgrades[format](document) | {"format": format + 1}
        yield document
    except (ValueError, TypeError, LookupError, AttributeError, RecursionError) as error:
        raise RulesysError(f"this {what} is damaged: {_reason(error)}", path, _REMEDY) from None


def _reason(error: Exception) -> str:
    if isinstance(error, KeyError):
        return f'the key "{error.args[0]}" is missing'
    if not isinstance(error, ValidationError):
        return str(error)[:120]
    # A key that is wrong in every item of a list is named once.
    reasons: dict[tuple[object, ...], str] = {}
    for fault in error.errors():
        key = ".".join(map(str, fault["loc"]))
        if fault["type"] == "missing":
            reason = f'the key "{key}" is missing'
        elif fault["type"] in ("extra_forbidden", "unexpected_keyword_argument"):
            reason = f'the key "{key}" is unknown'
        else:
            reason = f"{key}: {fault['msg']}"
        reasons.setdefault(tuple(step for step in fault["loc"] if isinstance(step, str)), reason)
    return listing(reasons.values(), 4)
