"""Checking a descriptor set: its statements, families and loops."""

import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from rulesys.errors import Place, RulesysError, raise_all
from rulesys.examples.rules import Implication
from rulesys.language import calls, operators
from rulesys.language.checker import EVERY, WINDOW, Checker, UnknownName, indexed
from rulesys.language.conditions import conjunction
from rulesys.language.cuttings import cutting
from rulesys.language.definitions import Definition
from rulesys.language.graph import NUMBER, Descriptor, Node, Type, constant
from rulesys.language.naming import Member, Naming, named
from rulesys.language.parser import Source, Syntax, parse
from rulesys.language.signatures import Scope

MAX_DESCRIPTORS = 10_000
MAX_STEPS = 40_000
_GROUPS = ("group", "hidden_group")


@dataclass
class DescriptorSet:
    """`checker` knows the set's names and window, for expressions written elsewhere.

    `definitions` say how each descriptor was written.
    """

    checker: Checker
    descriptors: dict[str, Descriptor] = field(default_factory=dict)
    axioms: list[tuple[Implication, Place]] = field(default_factory=list)
    definitions: dict[str, Definition] = field(default_factory=dict)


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
            unknown = re.split(r"[.[]", error.name)[0] if isinstance(error, UnknownName) else ""
            if not any(re.fullmatch(pattern, unknown) for pattern in failed):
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
    """Patterns for the names that a statement defines."""
    inner = statement.parts[-1].parts if statement.kind in ("loop", *_GROUPS) else ()
    own = [statement.parts[0]] if statement.kind in ("let", "define", *_GROUPS) else []
    patterns = [re.sub(r"\\{\w+\\}", ".+", re.escape(name.text)) for name in own]
    return patterns + [pattern for each in inner for pattern in _defined(each)]


@dataclass
class _Reader:
    """`gathered` are the members so far of the group being read, if one is.

    Those of a `hidden` group are no descriptors.
    """

    result: DescriptorSet
    steps: int = 0
    naming: Naming = field(default_factory=Naming)
    gathered: list[Member] | None = None
    hidden: bool = False

    @property
    def checker(self) -> Checker:
        return self.result.checker

    def run(self, statement: Syntax) -> None:
        if statement.kind in ("let", "define"):
            self._define(self.naming.filled(statement))
        else:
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

    def _define(self, statement: Syntax) -> None:
        name, indices, value = statement.parts[:3]
        by = statement.parts[3] if statement.kind == "define" else None
        for member in self._members(name, indices):
            node = self.checker.check(value)
            definition = self.naming.definition(member, value, by, statement.comment, self.checker)
            if node.type.kind == "list":
                self.naming.groups[member] = self.naming.members(value, self.checker)
            self._name(member, node, name.place)
            self.naming.definitions[member] = definition
            if statement.kind == "define" and self.gathered is not None:
                self.gathered.append(named(definition, node))
            if statement.kind == "define" and not self.hidden:
                self._describe(definition, node, name.place, value.place)

    def _describe(self, definition: Definition, node: Node, place: Place, of_value: Place) -> None:
        items = {definition.name: (node, definition.meaning)}
        if node.type.item and node.type.item.kind == "number" and not node.type.series:
            items = {
                indexed(definition.name, [k]): (
                    operators.item(node, k, place),
                    definition.meaning and f"{definition.meaning}, number {k}",
                )
                for k in range(1, node.type.size + 1)
            }
        for name, (item, meaning) in items.items():
            by = cutting(definition.by, item, self.checker) if definition.by else None
            self.result.descriptors[name] = Descriptor(describable(item, of_value), by, meaning)
            self.result.definitions[name] = definition
        self._count(len(items), place)

    def _hidden_group(self, name: Syntax, block: Syntax) -> None:
        outer, self.hidden = self.hidden, True
        try:
            self._group(name, block)
        finally:
            self.hidden = outer

    def _group(self, name: Syntax, block: Syntax) -> None:
        outer, self.gathered = self.gathered, []
        try:
            for statement in block.parts:
                self.run(statement)
        finally:
            members, self.gathered = self.gathered, outer
        if outer is not None:
            outer += members
        nodes = tuple(member.node for member in members)
        self._name(name.text, Node("list", Type("list"), nodes, place=name.place), name.place)
        self.naming.groups[name.text] = members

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
        domain = self._domain(self.naming.filled(over.parts[1] if paired else over))
        values = itertools.combinations(domain, 1 + paired)
        before = set(self.checker.names)
        for _ in self._binding(list(variables.parts), values, word.place):
            for statement in block.parts:
                self.run(statement)
            # A plain `let` in a loop lasts for one turn.
            for statement in block.parts:
                if statement.kind == "let" and statement.parts[0].text not in before:
                    self.checker.names.pop(statement.parts[0].text, None)
                    self.naming.definitions.pop(statement.parts[0].text, None)

    def _binding(
        self, variables: list[Syntax], values: Iterator[tuple[Member, ...]], place: Place
    ) -> Iterator[None]:
        for turn in values:
            self._count(1, place)
            try:
                for variable, value in zip(variables, turn, strict=True):
                    self._name(variable.text, value.node, variable.place)
                    self.naming.bound[variable.text] = value
                yield
            finally:
                for variable in variables:
                    self.checker.names.pop(variable.text, None)
                    self.naming.bound.pop(variable.text, None)

    def _domain(self, syntax: Syntax) -> list[Member]:
        node = None if syntax.kind == "keyword" else self.checker.check(syntax)
        if node and node.type.kind == "list":
            return self.naming.members(syntax, self.checker)
        if not node or node.type.kind != "range" or node.type.unit:
            raise RulesysError("cannot loop over this", syntax.place, "Write 1..30 or [1, 3, 6].")
        low, high = (operators.whole_number(constant(v, NUMBER), syntax.place) for v in node.value)
        self._count(max(0, high - low), syntax.place)
        return [
            Member(
                constant(float(value), NUMBER), str(value) * (value >= 0), str(value), str(value)
            )
            for value in range(low, high + 1)
        ]

    def _axiom(self, premise: Syntax, arrow: Syntax, conclusion: Syntax) -> None:
        sides = (
            conjunction(self.naming.filled(side), self.checker, self.result.descriptors)
            for side in (premise, conclusion)
        )
        self.result.axioms.append((Implication(next(sides), next(sides)), arrow.place))


def describable(node: Node, place: Place) -> Node:
    """A descriptor is one number, symbol or truth value a row."""
    if node.type.series:
        remedy = "Reduce it with mean(), median(), min(), max(), deviation() or slope()."
        raise RulesysError("a descriptor cannot be a span of frames", place, remedy)
    if node.type.kind not in ("number", "symbol", "truth"):
        remedy = "Name it with `let`, and describe its parts."
        raise RulesysError(f"a descriptor cannot be {node.type}", place, remedy)
    return operators.recode(node, node.type.symbols) if isinstance(node.value, str) else node
