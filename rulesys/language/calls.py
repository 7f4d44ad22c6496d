"""Matching a call's arguments to a built-in's parameters."""

from typing import Any

import numpy as np

from rulesys.errors import Place, RulesysError, suggest
from rulesys.examples.units import quantity
from rulesys.language import operators
from rulesys.language.graph import Node, Type, constant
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
    if option.within and not option.within[0] <= value <= option.within[1]:
        low, high = (quantity(limit, node.type.unit) for limit in option.within)
        raise RulesysError(f'"{name}" is out of range', place, f"Its limits are {low} and {high}.")
    return bool(value) if kind == "truth" else value


def build(
    builtin: Builtin, given: dict[str, list[Node]], options: dict[str, Any], place: Place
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
    foldable = (
        not builtin.context and kind.kind in ("number", "range") and builtin.name != "relative"
    )
    if foldable and all(isinstance(arg.value, float) for arg in args):
        with np.errstate(all="ignore"):
            value = builtin.function(*(np.array([arg.value]) for arg in args), **options)
        if kind.kind == "range":
            return constant(value, kind, place)
        return operators.number(float(value[0]), kind, place)
    node = Node(builtin.name, kind, args, options, place)
    if any(arg.op == "over recording" for arg in args):
        if len(args) > 1:
            raise RulesysError(
                "a whole recording's span must stand alone", place, "Nest two calls."
            )
        return Node("per recording", kind, (node,), place=place)
    return node
