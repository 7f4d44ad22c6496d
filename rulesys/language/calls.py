"""Matching a call's arguments to a built-in's parameters."""

from collections.abc import Sequence
from functools import reduce
from typing import Any

import numpy as np

from rulesys.errors import Place, RulesysError, suggest
from rulesys.examples.units import quantity
from rulesys.language import operators
from rulesys.language.graph import MOMENT_OPERATIONS, NUMBER, Node, Type, constant, walk
from rulesys.language.parser import Syntax
from rulesys.language.signatures import Builtin, Option, Takes


def split_arguments(call: Syntax) -> tuple[list[Syntax], dict[str, Syntax]]:
    """Positional arguments, and named ones."""
    positional = [part for part in call.parts[1:] if part.kind != "keyword"]
    named: dict[str, Syntax] = {}
    for part in call.parts[1:]:
        if part.kind == "keyword":
            if part.parts[0].text in named:
                raise RulesysError(
                    f'"{part.parts[0].text}" is given twice', part.place, "Keep one."
                )
            named[part.parts[0].text] = part
    return positional, named


def bind(
    builtin: Builtin, positional: list[Syntax], named: dict[str, Syntax], place: Place
) -> dict[str, list[Syntax]]:
    """The arguments written for each parameter; none where its default applies."""
    bound: dict[str, list[Syntax]] = {}
    for name, keyword in named.items():
        if name not in builtin.parameters:
            message = f'{builtin.name}() has no parameter "{name}"'
            raise RulesysError(
                message, keyword.place, suggest(name, [*builtin.parameters, "window"])
            )
    rest = list(positional)
    for name, parameter in builtin.parameters.items():
        count = len(rest) if isinstance(parameter, Takes) and parameter.many else 1
        if name in named:
            bound[name] = [named[name].parts[1]]
        else:
            bound[name], rest = rest[:count], rest[count:]
        if not bound[name] and parameter.default is None:
            raise RulesysError(f'{builtin.name}() needs "{name}"', place, _usage(builtin))
    if rest:
        raise RulesysError(
            f"too many arguments for {builtin.name}()", rest[0].place, _usage(builtin)
        )
    return bound


def _usage(builtin: Builtin) -> str:
    shown = [
        f"{name}: {parameter.default}" if isinstance(parameter.default, str) else name
        for name, parameter in builtin.parameters.items()
    ]
    return f"Call it as {builtin.name}({', '.join(shown)})."


def measured(builtin: Builtin, takes: Takes, node: Node, place: Place) -> Node:
    kinds = takes.kinds.split()
    if kinds == ["number"]:
        node = operators.as_number(node, place, f"give {builtin.name}()")
    kind = node.type.kind
    if node.type.series:
        fits = "series" in kinds and (kind == "number" or f"series:{kind}" in kinds)
    else:
        fits = kind in kinds
    if not fits:
        wanted = " or ".join(
            k.replace("series", "span (x over 20%..80%)") for k in kinds if ":" not in k
        )
        remedy = (
            operators.SPAN_REMEDY if node.type.series and "series" not in kinds else _usage(builtin)
        )
        raise RulesysError(f"{builtin.name}() takes a {wanted}, not {node.type}", place, remedy)
    if takes.unit is not None and node.type.unit not in takes.unit.split("|"):
        wanted = takes.unit.replace("|", " or ") or "a plain number"
        message = f"{builtin.name}() takes {wanted}, not {node.type.unit or 'a plain number'}"
        raise RulesysError(message, place, "Write the unit, or convert the value.")
    return node


def fixed(name: str, option: Option, node: Node, place: Place) -> Any:
    """An option's value, checked."""
    kind = {"whole": "number", "text": "symbol"}.get(option.kind, option.kind)
    if node.value is None or node.type.kind != kind or option.unit not in (None, node.type.unit):
        wanted = {"whole": "whole number", "truth": "true or false"}.get(option.kind, option.kind)
        unit = f" in {option.unit}" if option.unit else ""
        remedy = f"For example {name}: {option.default}" if option.default else "Write it out."
        if node.value is not None and node.type.kind == kind and option.unit:
            example = "0..400" if kind == "range" else "25"
            remedy = f"Give it its unit, as in {example} {option.unit}."
        raise RulesysError(f'"{name}" must be a fixed {wanted}{unit}', place, remedy)
    value: Any = operators.whole_number(node, place) if option.kind == "whole" else node.value
    if option.choices and value not in option.choices:
        raise RulesysError(f'"{name}" cannot be "{value}"', place, suggest(value, option.choices))
    check_limits(name, option, value, node.type.unit, place)
    return bool(value) if kind == "truth" else value


def check_limits(name: str, option: Option, value: Any, unit: str, place: Place) -> None:
    if option.within and not option.within[0] <= value <= option.within[1]:
        low, high = (quantity(limit, unit) for limit in option.within)
        raise RulesysError(f'"{name}" is out of range', place, f"Its limits are {low} and {high}.")


def from_fields(
    name: str, option: Option, parts: list[tuple[Node, Place]], default: Any
) -> tuple[Any, list[Node]]:
    """For a number, or a range's two ends, of which some read fields: the option's value where
    those are missing, and a "setting" node for each. A plain number is in the option's unit.
    """
    ranged, unit = option.kind == "range", option.unit or ""
    value, settings = list(default) if ranged else [default], []
    for at, (node, place) in enumerate(parts):
        if not node.fields:
            value[at] = (
                0.0 if operators.is_bare_zero(node) else fixed(name, Option(unit=unit), node, place)
            )
            continue
        node = operators.as_number(node, place, f'take "{name}" from')
        timed = any(part.op == "field" and part.type.unit == "ms" for part in walk([node]))
        if timed or node.uses & {"signal", "relative", *MOMENT_OPERATIONS}:
            remedy = "Write a number, or a column of the speakers table."
            raise RulesysError(f'"{name}" cannot be measured or change with time', place, remedy)
        if node.type.unit not in ("", unit):
            raise RulesysError(f'"{name}" takes {unit}, not {node.type}', place, "Convert it.")
        which = {"name": name, "end": at if ranged else None}
        settings.append(Node("setting", Type("number", unit), (node,), which, place))
    return tuple(value) if ranged else value[0], settings


def _unmoved(node: Node) -> tuple[Node, list[Node]]:
    """A chain of calls without the `at`s within it, and their moments from the innermost."""
    if node.op == "at":
        inner, moments = _unmoved(node.args[0])
        return inner, [*moments, node.args[1]]
    if "at" in node.uses and all(arg.op in ("setting", "constant") for arg in node.args[1:]):
        inner, moments = _unmoved(node.args[0])
        return Node(node.op, node.type, (inner, *node.args[1:]), node.options, node.place), moments
    return node, []


def _contour(call: Node, place: Place) -> Node:
    """A contour follows its argument along the recording, so any `at` goes outside it."""
    inner, moments = _unmoved(call.args[0])
    parts = {part.op for part in walk([inner], stop=lambda part: part.op == "setting")}
    if "signal" not in parts or parts & {"field", "relative", *MOMENT_OPERATIONS}:
        message = f"{call.op}() follows the recording, and needs a value measured at every moment"
        raise RulesysError(message, place, "Put `at`, `over` and fields outside the call.")
    node = Node(call.op, call.type, (inner, *call.args[1:]), call.options, place)
    for moment in moments:
        node = Node("at", node.type, (node, moment), place=place)
    return node


def _folded(
    builtin: Builtin, kind: Type, args: tuple[Node, ...], options: dict[str, Any], place: Place
) -> Node | None:
    """The constant that a call on constants gives."""
    if builtin.context or kind.kind not in ("number", "range") or builtin.name == "relative":
        return None
    if builtin.reach is not None or not all(isinstance(arg.value, float) for arg in args):
        return None
    with np.errstate(all="ignore"):
        value = builtin.function(*(np.array([arg.value]) for arg in args), **options)
    if kind.kind == "range":
        return constant(value, kind, place)
    return operators.number(float(value[0]), kind, place)


def _pooled(calls: list[Node], place: Place) -> Node:
    """Written out, so that an array that several descriptors read is passed over once."""
    sizes = [call.args[0].type.size for call in calls]
    shares = (constant(size / sum(sizes), NUMBER, place) for size in sizes)
    terms = (operators.arithmetic("*", *pair, place) for pair in zip(calls, shares, strict=True))
    return reduce(lambda left, right: operators.arithmetic("+", left, right, place), terms)


def build(
    builtin: Builtin,
    given: dict[str, list[Node]],
    options: dict[str, Any],
    place: Place,
    settings: Sequence[Node] = (),
) -> Node:
    """The call's node; a constant where every argument is one."""
    args = tuple(node for nodes in given.values() for node in nodes)
    types: dict[str, Any] = {name: [n.type for n in nodes] for name, nodes in given.items()}
    try:
        kind = builtin.returns
        kind = kind if isinstance(kind, Type) else kind({**types, **options})
    except RulesysError as error:
        raise RulesysError(error.message, place, error.remedy) from None
    if builtin.name == "relative" and "relative" in args[0].uses:
        raise RulesysError("this value is relative already", place, "Remove one relative().")
    if folded := _folded(builtin, kind, args, options, place):
        return folded
    if builtin.pooled and len(args) > 1:
        return _pooled([Node(builtin.name, kind, (arg,), options, place) for arg in args], place)
    node = Node(builtin.name, kind, (*args, *settings), options, place)
    if builtin.reach is not None:
        return _contour(node, place)
    if any(arg.op == "over recording" for arg in args):
        if len(args) > 1:
            raise RulesysError(
                "a whole recording's span must stand alone", place, "Nest two calls."
            )
        return Node("per recording", kind, (node,), place=place)
    return node
