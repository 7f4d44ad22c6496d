"""Options that come from fields, such as a speaker's formant ceiling.

Rows that agree on them are measured together, by a graph in which those options are fixed.
"""

import math
from collections.abc import Mapping, Sequence

from rulesys.descriptors.builtins import BUILTINS
from rulesys.errors import RulesysError
from rulesys.examples.units import quantity
from rulesys.language import calls
from rulesys.language.graph import Node, walk
from rulesys.language.signatures import Option, Takes


def settings_in(nodes: Sequence[Node]) -> list[Node]:
    return [node for node in walk(nodes) if node.op == "setting"]


def with_settings(nodes: Sequence[Node], values: Mapping[str, float]) -> list[Node]:
    """The nodes with each setting's value, by its key, as an option. NaN keeps the default."""
    done: dict[str, Node] = {}

    def fixed(node: Node) -> Node:
        if "setting" in node.uses and node.key not in done:
            args = tuple(fixed(arg) for arg in node.args if arg.op != "setting")
            done[node.key] = Node(node.op, node.type, args, dict(node.options), node.place)
            if own := [arg for arg in node.args if arg.op == "setting"]:
                done[node.key] = _with_options(done[node.key], own, values)
        return done.get(node.key, node)

    return [fixed(node) for node in nodes]


def _with_options(call: Node, settings: list[Node], values: Mapping[str, float]) -> Node:
    builtin, options = BUILTINS[call.op], dict(call.options)
    known = [setting for setting in settings if not math.isnan(values[setting.key])]
    takes = [name for name, each in builtin.parameters.items() if isinstance(each, Takes)]
    place = settings[0].place
    assert place is not None
    try:
        for setting in known:
            name, end, value = setting.options["name"], setting.options["end"], values[setting.key]
            option = builtin.parameters[name]
            assert isinstance(option, Option)
            calls.check_limits(name, option, value, setting.type.unit, place)
            old = options[name]
            options[name] = value if end is None else (*old[:end], value, *old[end + 1 :])
        given = {name: [arg] for name, arg in zip(takes, call.args, strict=True)}
        return calls.build(builtin, given, options, place)
    except RulesysError as error:
        found = " and ".join(
            f"`{each.fields[0]}` gives {quantity(values[each.key], each.type.unit)}"
            for each in known
        )
        raise RulesysError(f"{error.message}, where {found}", place, error.remedy) from None
