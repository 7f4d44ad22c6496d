"""A descriptor's `by` clause."""

from rulesys.errors import RulesysError, suggest
from rulesys.examples.coding import MOST_INTERVALS
from rulesys.examples.columns import Cutting
from rulesys.language import calls
from rulesys.language.checker import Checker
from rulesys.language.graph import Node
from rulesys.language.parser import Syntax
from rulesys.language.signatures import Option


def cutting(by: Syntax, node: Node, checker: Checker) -> Cutting:
    method = by.parts[0].text if by.kind in ("name", "call") else ""
    positional, named = calls.split_arguments(by) if by.kind == "call" else ([], {})
    if node.type.kind != "number":
        raise RulesysError(f"`by` cuts numbers, not {node.type}", by.place, "Remove it.")

    def numbers(option: Option) -> tuple[float, ...]:
        return tuple(calls.fixed(method, option, checker.check(p), p.place) for p in positional)

    if method == "mdl" and not positional and not named:
        return Cutting("mdl")
    if method == "quantiles" and len(positional) == 1 and not named:
        return Cutting("quantiles", numbers(Option("whole", within=(2, MOST_INTERVALS))))
    if method == "cuts" and 0 < len(positional) < MOST_INTERVALS and not named:
        return Cutting("cuts", tuple(sorted(set(numbers(Option(unit=node.type.unit))))))
    if method == "steps" and len(positional) == 1 and set(named) <= {"mark"}:
        marks = [checker.check(keyword.parts[1]) for keyword in named.values()]
        mark = "".join(calls.fixed("mark", Option("text"), m, by.place) for m in marks)
        return Cutting("steps", numbers(Option(unit=node.type.unit, within=(1e-12, 1e12))), mark)
    forms = ["mdl", "quantiles(4)", "cuts(0.2, 0.5)", 'steps(0.1, mark: "+")']
    raise RulesysError("this is no way to cut a number", by.place, suggest(method, forms))
