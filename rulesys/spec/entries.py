"""The `learners` section: grids written out, and each learner checked against its own settings."""

import itertools
import math
import re
from dataclasses import replace
from typing import Any

from rulesys.descriptors.distances import OPERANDS, NamedDistance
from rulesys.errors import RulesysError, suggest
from rulesys.files import read_text
from rulesys.language.parser import Source
from rulesys.learners import LEARNERS
from rulesys.learners.protocol import Needs, needs_of
from rulesys.spec.document import Text, place_of
from rulesys.spec.settings import Entry, SharedSettings
from rulesys.spec.shipped import path_in
from rulesys.spec.validation import adapter, keys_at, validated

MAX_LEARNERS = 1000
MAX_RULE_BYTES = 50_000_000
Grids = dict[str, dict[str, str]]


def written_out(learners: dict[str, Any]) -> tuple[dict[str, Any], Grids]:
    """One learner for each cell of each grid, and the cell that each came from."""
    result: dict[str, Any] = {}
    cells: Grids = {}
    for pattern, settings in learners.items():
        if not isinstance(settings, dict):
            raise RulesysError(
                f'learner "{pattern}" has no settings', place_of(pattern), "Write {type: charade}."
            )
        axes = _axes(settings.get("grid") or {}, pattern)
        if len(result) + math.prod(map(len, axes.values())) > MAX_LEARNERS:
            raise RulesysError(
                f"there are more than the limit of {MAX_LEARNERS} learners",
                place_of(pattern),
                "Shrink the grid.",
            )
        for names in itertools.product(*axes.values()):
            cell = dict(zip(map(str, axes), map(str, names), strict=True))
            name = _filled(pattern, cell)
            if name in result:
                remedy = "Put every key of a grid in the learner's name, as {key}."
                raise RulesysError(f'two learners are named "{name}"', place_of(pattern), remedy)
            values = {key: axes[key][choice] for key, choice in cell.items()}
            result[name] = {
                key: _filled(value, values) for key, value in settings.items() if key != "grid"
            }
            cells[str(name)] = cell
    return result, cells


def _axes(grid: Any, name: str) -> dict[str, dict[str, Any]]:
    """For each key of a grid, its values by the short names that they go by."""
    if isinstance(grid, dict) and all(
        isinstance(axis, dict | list) and axis for axis in grid.values()
    ):
        return {
            k: axis if isinstance(axis, dict) else {str(v): v for v in axis}
            for k, axis in grid.items()
        }
    raise RulesysError(
        "this grid is not valid", place_of(name), "Write grid: {key: [a, b], other: [c, d]}"
    )


def _filled(value: Any, choices: dict[str, Any]) -> Any:
    if isinstance(value, list):
        return [_filled(item, choices) for item in value]
    if isinstance(value, dict):
        return {key: _filled(item, choices) for key, item in value.items()}
    if not isinstance(value, str) or not choices:
        return value
    if value[:1] + value[-1:] == "{}" and value[1:-1] in choices:
        return choices[value[1:-1]]
    text = re.sub(r"\{(\w+)\}", lambda match: str(choices.get(match[1], match[0])), value)
    return value.like(text) if isinstance(value, Text) else text


def check_name(name: str, what: str) -> None:
    """Learners and subsets give their names to files."""
    if not re.fullmatch(r"\w[\w.+ -]{0,80}", name) or name.lower() == "report":
        remedy = 'Use letters, digits, "-" and "_"; "report" is taken.'
        raise RulesysError(f'a {what} cannot be named "{name}"', place_of(name), remedy)


def entry(name: str, written: dict[str, Any], grid: dict[str, str], sets: list[str]) -> Entry:
    check_name(name, "learner")
    shared, place, key = tuple(keys_at(SharedSettings, ())), place_of(name), f"learners.{name}"
    common = validated(
        SharedSettings, {k: v for k, v in written.items() if k in shared}, key, place
    )
    if common.type not in LEARNERS:
        message = f'there is no type of learner "{common.type}"'
        raise RulesysError(message, place_of(written["type"]), suggest(common.type, LEARNERS))
    for used in common.use or ():
        if used not in sets:
            raise RulesysError(
                f'there is no descriptor set "{used}"',
                place_of(written["use"]),
                suggest(used, sets),
            )
    own = {k: v for k, v in written.items() if k not in shared}
    if isinstance(own.get("options"), dict):
        own["options"] = _as_python(own["options"])
    learner = validated(LEARNERS[common.type], own, key, place, (*shared, "grid"))
    settings = adapter(LEARNERS[common.type]).dump_python([learner], mode="json")[0]
    return _supplied(Entry(str(name), common, settings, grid), needs_of(learner), own)


def _supplied(entry: Entry, needs: Needs, written: dict[str, Any]) -> Entry:
    entry = replace(entry, saved=needs.saved)
    if needs.distance:
        entry = replace(entry, distance=NamedDistance(needs.distance, needs.distance_weights))
    if needs.distance and needs.operand:
        text = written.get(needs.operand) or OPERANDS[needs.distance][1]
        unplaced = Source(text, f"learners.{entry.name}.{needs.operand}")
        entry = replace(entry, operand=getattr(text, "source", unplaced))
    if needs.rule_file:
        path = path_in(written[needs.rule_file])
        settings = entry.settings | {needs.rule_file: path.name}
        rules = Source(read_text(path, MAX_RULE_BYTES), str(path))
        entry = replace(entry, settings=settings, rule_file=rules)
    return entry


def _as_python(value: Any) -> Any:
    """Options for another library have no schema here to type them, so their spelling does."""
    if isinstance(value, dict):
        return {str(key): _as_python(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_as_python(item) for item in value]
    if not isinstance(value, Text):
        return value
    if re.fullmatch(r"[-+]?[0-9]*\.?[0-9]+(e[-+]?[0-9]+)?", value):
        return int(value) if value.lstrip("-+").isdigit() else float(value)
    return {"true": True, "false": False, "null": None, "none": None}.get(value.lower(), str(value))
