"""Checking a document against settings classes, with each fault at its line."""

import dataclasses
import typing
from functools import cache
from typing import Any, TypeVar

from pydantic import ConfigDict, TypeAdapter, ValidationError

from rulesys.errors import Place, RulesysError, raise_all, suggest
from rulesys.spec.document import place_of

T = TypeVar("T")


@cache
def adapter(kind: Any) -> TypeAdapter[Any]:
    """For a list of one value: only a wrapper can hand a dataclass this configuration."""
    return TypeAdapter(list[kind], config=ConfigDict(extra="forbid", allow_inf_nan=False))


def validated(
    kind: type[T], value: Any, name: str, place: Place | None, also: tuple[str, ...] = ()
) -> T:
    """`name` and `place` are those of the value's key. `also` are valid keys handled elsewhere."""
    key: Any = kind
    try:
        return adapter(key).validate_python([_without_blanks(value)])[0]
    except ValidationError as failure:
        faults: dict[tuple[str, ...], RulesysError] = {}
        for error in failure.errors():
            path, where = _located(value, error["loc"][1:], place)
            faults.setdefault(
                path, _fault(kind, error, ".".join([name, *path]).strip("."), path, where, also)
            )
        # Each branch of a union complains; the one that got furthest says most.
        deepest = [
            f for path, f in faults.items() if not any(o[: len(path)] == path != o for o in faults)
        ]
        raise_all(deepest)
        raise


def _without_blanks(value: Any) -> Any:
    """A key with nothing after it is as if it were not there."""
    if isinstance(value, dict):
        return {key: _without_blanks(item) for key, item in value.items() if item is not None}
    return value


def _located(
    value: Any, loc: tuple[int | str, ...], place: Place | None
) -> tuple[tuple[str, ...], Place | None]:
    path = []
    for step in loc:
        if isinstance(value, dict) and step in value:
            place = place_of([key for key in value if key == step]) or place
        elif isinstance(value, list) and isinstance(step, int) and step < len(value):
            place = place_of(value[step]) or place
        else:
            continue
        path.append(str(step))
        value = value[step]
    return tuple(path), place


def _fault(
    kind: Any,
    error: Any,
    name: str,
    path: tuple[str, ...],
    place: Place | None,
    also: tuple[str, ...],
) -> RulesysError:
    if error["type"] == "unexpected_keyword_argument":
        valid = [*keys_at(kind, path[:-1]), *(also if len(path) == 1 else ())]
        return RulesysError(f'unknown key "{name}"', place, suggest(path[-1], valid))
    if error["type"] == "missing":
        return RulesysError(f'{name} needs the key "{error["loc"][-1]}"', place, "Add it.")
    if error["type"] == "literal_error" and isinstance(error["input"], str):
        options = [
            word.strip("' ") for word in error["ctx"]["expected"].replace(" or ", ", ").split(", ")
        ]
        return RulesysError(
            f'{name} cannot be "{error["input"]}"', place, suggest(error["input"], options)
        )
    reason = error["msg"].removeprefix("Value error, ").replace("Input should", "It should")
    reason = {
        "dataclass_type": "It should hold keys and values, indented below it",
        "tuple_type": "It should be a list: [a, b]",
    }.get(error["type"], reason)
    shown = f' ("{error["input"][:40]}")' if isinstance(error["input"], str) else ""
    return RulesysError(
        f"{name or 'the spec'} is not valid{shown}", place, reason[:1].upper() + reason[1:] + "."
    )


def keys_at(kind: Any, path: tuple[str, ...]) -> list[str]:
    """The keys of the settings class that a path leads to."""
    if dataclasses.is_dataclass(kind):
        hints = typing.get_type_hints(kind)
        if not path:
            return [field.name for field in dataclasses.fields(kind)]
        return keys_at(hints.get(path[0]), path[1:])
    consumed = typing.get_origin(kind) in (dict, tuple)
    return [key for part in typing.get_args(kind) for key in keys_at(part, path[consumed:])]
