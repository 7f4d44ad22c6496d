"""The names in force while a set is read: what each stands for, is called and means."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from rulesys.errors import RulesysError
from rulesys.language import printer
from rulesys.language.checker import Checker, indexed
from rulesys.language.definitions import Definition
from rulesys.language.graph import Node
from rulesys.language.parser import Syntax

_SLOT = re.compile(r"\{(\w+)\}")
_SCALES = {"st": "in semitones from", "": "against"}


@dataclass(frozen=True)
class Member:
    """One value of a loop's variable. `word` and `meaning` fill `{x}` in names and comments."""

    node: Node
    word: str
    meaning: str
    source: Definition | str
    members: tuple["Member", ...] = ()


@dataclass
class Naming:
    """`bound` are the variables of the loops and the family being read."""

    definitions: dict[str, Definition] = field(default_factory=dict)
    groups: dict[str, list[Member]] = field(default_factory=dict)
    bound: dict[str, Member] = field(default_factory=dict)

    def filled(self, syntax: Syntax) -> Syntax:
        """With each `{x}` in a name replaced by what x is called on this turn of its loop."""
        if syntax.kind == "template":
            for variable in _SLOT.findall(syntax.text):
                if variable not in self.bound or not self.bound[variable].word:
                    remedy = "It must be the variable of a loop over names or whole numbers."
                    raise RulesysError(f"{{{variable}}} cannot fill a name", syntax.place, remedy)
            return replace(syntax, text=_SLOT.sub(lambda at: self.bound[at[1]].word, syntax.text))
        if "{" not in syntax.text:
            return syntax
        return replace(syntax, parts=tuple(part and self.filled(part) for part in syntax.parts))

    def definition(
        self, name: str, value: Syntax, by: Syntax | None, comment: str, checker: Checker
    ) -> Definition:
        uses = tuple(use for part in (value, by) if part for use in self._uses(part, checker))
        meaning = self._composed(comment) or self._inherited(value, checker)
        return Definition(name, value, by, checker.window, checker.every, meaning, uses)

    def members(self, among: Syntax, checker: Checker) -> list[Member]:
        """Those of a group or a list, written out or named."""
        if among.kind == "list":
            return [self._member(item, checker) for item in among.parts]
        name = _name_of(among, checker)
        return list(self.bound[name].members) if name in self.bound else self.groups[name]

    def _member(self, item: Syntax, checker: Checker) -> Member:
        node, name = checker.check(item), _name_of(item, checker)
        if node.type.kind == "list":
            source = self.definition("each", item, None, "", checker)
            return Member(node, name, item.text, source, tuple(self.members(item, checker)))
        if name in self.bound:
            return self.bound[name]
        if name in self.definitions:
            return named(self.definitions[name], node)
        if name or item.kind == "number":
            word = name or (item.text if item.text.isdigit() else "")
            return Member(node, word, name or item.text, printer.name(name) if name else item.text)
        return Member(node, "", item.text, self.definition("each", item, None, "", checker))

    def _composed(self, comment: str) -> str:
        """A comment without a word in it, such as an equation's number, is no meaning."""
        if not re.search(r"[^\W\d]", comment):
            return ""
        return _SLOT.sub(
            lambda at: self.bound[at[1]].meaning if at[1] in self.bound else at[0], comment
        )

    def _inherited(self, value: Syntax, checker: Checker) -> str:
        """Another name for something means what that does, and `relative` says what it adds."""
        if value.kind == "call" and value.parts[0].text == "relative":
            node, base = checker.check(value), self._inherited(value.parts[1], checker)
            scale = _SCALES.get(node.type.unit, f"in {node.type.unit} from")
            return base and f"{base}, {scale} the {node.options['to']}'s middle"
        name = _name_of(value, checker)
        known = self.bound.get(name) or self.definitions.get(name)
        return known.meaning if known else ""

    def _uses(self, syntax: Syntax, checker: Checker) -> Iterator[tuple[Syntax, Definition | str]]:
        name = _name_of(syntax, checker)
        if name in self.bound or name in self.definitions:
            yield syntax, self.bound[name].source if name in self.bound else self.definitions[name]
        elif syntax.kind == "template":
            yield syntax, printer.name(syntax.text)
        else:
            for part in filter(None, syntax.parts):
                yield from self._uses(part, checker)


def named(definition: Definition, node: Node) -> Member:
    return Member(node, definition.name, definition.meaning or definition.name, definition)


def _name_of(syntax: Syntax, checker: Checker) -> str:
    """The name that this is, whole or as a member of a family; empty if it is none."""
    if syntax.kind == "name":
        return str(syntax.parts[0].text)
    if syntax.kind == "index" and syntax.parts[0].kind == "name":
        name = indexed(syntax.parts[0].parts[0].text, checker.indices(syntax.parts[1:]))
        return name if name in checker.names else ""
    return ""
