"""Checking a descriptor set: its statements, families and loops."""

import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from rulesys.errors import Place, RulesysError, raise_all, suggest
from rulesys.examples.coding import MOST_INTERVALS
from rulesys.examples.columns import Cutting
from rulesys.examples.rules import Implication
from rulesys.language import calls, operators
from rulesys.language.checker import EVERY, WINDOW, Checker, UnknownName, indexed
from rulesys.language.conditions import conjunction
from rulesys.language.graph import NUMBER, Descriptor, Node, constant
from rulesys.language.parser import Source, Syntax, parse
from rulesys.language.signatures import Option, Scope

MAX_DESCRIPTORS = 10_000
MAX_STEPS = 40_000


@dataclass
class DescriptorSet:
    """`checker` knows the set's names and window, for expressions written elsewhere."""

    checker: Checker
    descriptors: dict[str, Descriptor] = field(default_factory=dict)
    axioms: list[tuple[Implication, Place]] = field(default_factory=list)


def check_set(source: Source, scope: Scope) -> DescriptorSet:
    """Check every statement, and report all their faults together."""
    reader = _Reader(DescriptorSet(Checker(scope)))
    problems: list[RulesysError] = []
    failed: set[str] = set()
    for statement in parse(source, "descriptors").parts:
        try:
            reader.run(statement)
        except RulesysError as error:
            # A name whose definition failed is unknown afterwards, which is no new fault.
            if not (isinstance(error, UnknownName) and re.split(r"[.[]", error.name)[0] in failed):
                problems.append(error)
            failed.update(_defined(statement))
            if reader.steps > MAX_STEPS:
                break
    raise_all(problems)
    if not reader.result.descriptors:
        place = Place(source.file, source.line)
        raise RulesysError("this set has no descriptor", place, "Add one: loudness = energy()")
    return reader.result


def _defined(statement: Syntax) -> list[str]:
    if statement.kind == "loop":
        return [name for inner in statement.parts[-1].parts for name in _defined(inner)]
    return [statement.parts[0].text] if statement.kind in ("let", "define") else []


@dataclass
class _Reader:
    result: DescriptorSet
    steps: int = 0

    @property
    def checker(self) -> Checker:
        return self.result.checker

    def run(self, statement: Syntax) -> None:
        getattr(self, f"_{statement.kind}")(*statement.parts)

    def _count(self, steps: int, place: Place) -> None:
        self.steps += steps
        if self.steps > MAX_STEPS or len(self.result.descriptors) > MAX_DESCRIPTORS:
            self.steps = MAX_STEPS + 1
            message = f"this set expands past the limit of {MAX_DESCRIPTORS:,} descriptors"
            raise RulesysError(message, place, "Shorten the ranges of its families and loops.")

    def _framing(self, window: Syntax, every: Syntax | None) -> None:
        length = calls.fixed("window", WINDOW, self.checker.check(window), window.place)
        self.result.checker = replace(self.checker, window=length)
        if every:
            self._stepping(every)

    def _stepping(self, every: Syntax) -> None:
        step = calls.fixed("every", EVERY, self.checker.check(every), every.place)
        self.result.checker = replace(self.checker, every=step)

    def _let(self, name: Syntax, indices: Syntax | None, value: Syntax) -> None:
        for member in self._members(name, indices):
            self._name(member, self.checker.check(value), name.place)

    def _define(
        self, name: Syntax, indices: Syntax | None, value: Syntax, by: Syntax | None
    ) -> None:
        for member in self._members(name, indices):
            node = self.checker.check(value)
            self._name(member, node, name.place)
            items = {member: node}
            if node.type.item and node.type.item.kind == "number" and not node.type.series:
                numbered = range(1, node.type.size + 1)
                items = {
                    indexed(member, [k]): operators.item(node, k, name.place) for k in numbered
                }
            for full_name, item in items.items():
                cutting = self._cutting(by, item) if by else None
                self.result.descriptors[full_name] = Descriptor(
                    describable(item, value.place), cutting
                )
            self._count(len(items), name.place)

    def _name(self, name: str, node: Node, place: Place) -> None:
        if name in self.checker.names:
            remedy = "Give one another name or, in a loop, an index: name[k] = ..."
            raise RulesysError(f'"{name}" is defined twice', place, remedy)
        self.checker.names[name] = node

    def _members(self, name: Syntax, indices: Syntax | None) -> Iterator[str]:
        """Each name that `band[k in 1..30]` or `gap[i, j]` defines, with its variables bound."""
        parts = indices.parts if indices else ()
        members = [part for part in parts if part.kind == "member" and not part.parts[1]]
        ranging = [part for part in members if part.parts[0].kind == "name"]
        variables = [part.parts[0].parts[0] for part in ranging]
        domains = [self._domain(part.parts[3]) for part in ranging]
        plain = tuple(part.parts[0] if part in ranging else part for part in parts)
        for _ in self._binding(variables, itertools.product(*domains), name.place):
            yield indexed(name.text, self.checker.indices(plain)) if parts else name.text

    def _loop(self, variables: Syntax, word: Syntax, over: Syntax, block: Syntax) -> None:
        paired = over.kind == "call" and over.parts[0].text == "pairs" and len(over.parts) == 2
        if len(variables.parts) != 1 + paired:
            remedy = "Write `for k in 1..3` or `for i, j in pairs(1..3)`."
            raise RulesysError("the variables do not match the values", variables.place, remedy)
        values = itertools.combinations(self._domain(over.parts[1] if paired else over), 1 + paired)
        before = set(self.checker.names)
        for _ in self._binding(list(variables.parts), values, word.place):
            for statement in block.parts:
                self.run(statement)
            # A plain `let` in a loop lasts for one turn.
            for statement in block.parts:
                if statement.kind == "let" and statement.parts[0].text not in before:
                    self.checker.names.pop(statement.parts[0].text, None)

    def _binding(
        self, variables: list[Syntax], values: Iterator[tuple[Node, ...]], place: Place
    ) -> Iterator[None]:
        for turn in values:
            self._count(1, place)
            try:
                for variable, value in zip(variables, turn, strict=True):
                    self._name(variable.text, value, variable.place)
                yield
            finally:
                for variable in variables:
                    self.checker.names.pop(variable.text, None)

    def _domain(self, syntax: Syntax) -> list[Node]:
        node = None if syntax.kind == "keyword" else self.checker.check(syntax)
        if node and node.type.kind == "list":
            return list(node.args)
        if not node or node.type.kind != "range" or node.type.unit:
            raise RulesysError("cannot loop over this", syntax.place, "Write 1..30 or [1, 3, 6].")
        low, high = (operators.whole_number(constant(v, NUMBER), syntax.place) for v in node.value)
        self._count(max(0, high - low), syntax.place)
        return [constant(float(value), NUMBER) for value in range(low, high + 1)]

    def _axiom(self, premise: Syntax, arrow: Syntax, conclusion: Syntax) -> None:
        sides = (
            conjunction(side, self.checker, self.result.descriptors)
            for side in (premise, conclusion)
        )
        self.result.axioms.append((Implication(next(sides), next(sides)), arrow.place))

    def _cutting(self, by: Syntax, node: Node) -> Cutting:
        method = by.parts[0].text if by.kind in ("name", "call") else ""
        positional, named = calls.split_arguments(by) if by.kind == "call" else ([], {})
        if node.type.kind != "number":
            raise RulesysError(f"`by` cuts numbers, not {node.type}", by.place, "Remove it.")

        def numbers(option: Option) -> tuple[float, ...]:
            return tuple(
                calls.fixed(method, option, self.checker.check(p), p.place) for p in positional
            )

        if method == "mdl" and not positional and not named:
            return Cutting("mdl")
        if method == "quantiles" and len(positional) == 1 and not named:
            return Cutting("quantiles", numbers(Option("whole", within=(2, MOST_INTERVALS))))
        if method == "cuts" and 0 < len(positional) < MOST_INTERVALS and not named:
            return Cutting("cuts", tuple(sorted(set(numbers(Option(unit=node.type.unit))))))
        if method == "steps" and len(positional) == 1 and set(named) <= {"mark"}:
            marks = [self.checker.check(keyword.parts[1]) for keyword in named.values()]
            mark = "".join(calls.fixed("mark", Option("text"), m, by.place) for m in marks)
            return Cutting(
                "steps", numbers(Option(unit=node.type.unit, within=(1e-12, 1e12))), mark
            )
        forms = ["mdl", "quantiles(4)", "cuts(0.2, 0.5)", 'steps(0.1, mark: "+")']
        raise RulesysError("this is no way to cut a number", by.place, suggest(method, forms))


def describable(node: Node, place: Place) -> Node:
    """A descriptor is one number, symbol or truth value a row."""
    if node.type.series:
        remedy = "Reduce it with mean(), median(), min(), max(), deviation() or slope()."
        raise RulesysError("a descriptor cannot be a span of frames", place, remedy)
    if node.type.kind not in ("number", "symbol", "truth"):
        remedy = "Name it with `let`, and describe its parts."
        raise RulesysError(f"a descriptor cannot be {node.type}", place, remedy)
    return operators.recode(node, node.type.symbols) if isinstance(node.value, str) else node
