"""Checking expressions: names, types and units, before any audio is read."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any

from rulesys.errors import Place, RulesysError, nearest, suggest
from rulesys.examples import units
from rulesys.examples.dates import DATE, read_date
from rulesys.language import calls, operators, placing
from rulesys.language.graph import NUMBER, TRUTH, Node, Type, constant, walk
from rulesys.language.parser import Source, Syntax, parse
from rulesys.language.signatures import Builtin, Option, Scope, Takes

WINDOW = Option(unit="ms", default="25 ms", within=(1, 1000))
EVERY = Option(unit="ms", default="5 ms", within=(1, 1000))


class UnknownName(RulesysError):
    def __init__(self, name: str, place: Place, remedy: str) -> None:
        super().__init__(f'unknown name "{name}"', place, remedy)
        self.name = name


@cache
def _default(text: str) -> Syntax:
    return parse(Source(text, "a default"), "expression")


def indexed(name: str, indices: list[int]) -> str:
    """The name of one member of a family."""
    return f"{name}[{', '.join(map(str, indices))}]"


@dataclass(frozen=True)
class Checker:
    """Turns syntax into nodes. `names` holds what has been defined; `window` and `every` are ms.

    `window_given` is set inside a call that gives a window, which then holds for all its parts.
    """

    scope: Scope
    names: dict[str, Node] = field(default_factory=dict)
    window: float = 25.0
    every: float = 5.0
    window_given: bool = False

    def check(self, syntax: Syntax) -> Node:
        method: Callable[..., Node] = getattr(self, f"_{syntax.kind}")
        return method(syntax, *syntax.parts)

    def indices(self, parts: tuple[Syntax, ...]) -> list[int]:
        return [operators.whole_number(self.check(part), part.place) for part in parts]

    def field(self, name: str, place: Place) -> Node:
        if name in self.scope.barred:
            raise RulesysError(f"`{name}` cannot be used here", place, self.scope.barred[name])
        if name not in self.scope.fields:
            family = [known for known in self.names if known.startswith(f"{name}[")]
            known = [*self.names, *self.scope.fields, *self.scope.builtins]
            remedy = suggest(name, known)
            if name in self.scope.builtins:
                remedy = f"It is a function: write {name}()."
            elif family:
                remedy = f"It is a family: write {family[0]}."
            elif nearest(name, known) is None:
                remedy = f'Text needs quotes: "{name}". ' + suggest(
                    name, [*self.names, *self.scope.fields]
                )
            raise UnknownName(name, place, remedy)
        return Node("field", self.scope.fields[name], options={"name": name}, place=place)

    def _number(self, syntax: Syntax, digits: Syntax, unit: Syntax | None) -> Node:
        value, standard = units.standard(float(digits.text), unit.text if unit else "")
        return operators.number(value, Type("number", standard), syntax.place)

    def _date(self, syntax: Syntax, token: Syntax) -> Node:
        if (value := read_date(token.text)) is None:
            raise RulesysError("there is no such date", syntax.place, "Write it as 2021-06-30.")
        return operators.number(value, Type("number", DATE), syntax.place)

    def _text(self, syntax: Syntax, token: Syntax) -> Node:
        return operators.text(token.text, syntax.place)

    def _name(self, syntax: Syntax, token: Syntax) -> Node:
        name = token.text
        if name in self.names:
            return self.names[name]
        if name in ("true", "false") and name not in self.scope.fields:
            return constant(float(name == "true"), TRUTH, syntax.place)
        if self.scope.rate and name == "time":
            return placing.NOW
        if self.scope.rate and name == "event":
            return self._call(syntax, token)
        return self.field(name, syntax.place)

    def _list(self, syntax: Syntax, *items: Syntax) -> Node:
        return Node("list", Type("list"), tuple(map(self.check, items)), place=syntax.place)

    def _range(self, syntax: Syntax, low: Syntax, high: Syntax) -> Node:
        first, last = operators.same_unit(self.check(low), self.check(high), syntax.place, "span")
        if first.value is None or last.value is None:
            remedy = "To test a measured value, chain comparisons: a <= x <= b."
            raise RulesysError("the ends of a range must be fixed numbers", syntax.place, remedy)
        kind = Type("range", first.type.unit or last.type.unit)
        return constant((first.value, last.value), kind, syntax.place)

    def _sign(self, syntax: Syntax, sign: Syntax, operand: Syntax) -> Node:
        return operators.arithmetic(
            sign.text, constant(0.0, NUMBER), self.check(operand), sign.place
        )

    def _arithmetic(self, syntax: Syntax, left: Syntax, sign: Syntax, right: Syntax) -> Node:
        return operators.arithmetic(sign.text, self.check(left), self.check(right), sign.place)

    def _compare(self, syntax: Syntax, *parts: Syntax) -> Node:
        operands = [self.check(part) for part in parts[::2]]
        links = [
            operators.compare(sign.text.replace("==", "="), left, right, sign.place)
            for sign, left, right in zip(parts[1::2], operands, operands[1:], strict=False)
        ]
        return operators.logic("and", links, syntax.place)

    def _member(
        self, syntax: Syntax, item: Syntax, negated: Syntax | None, word: Syntax, among: Syntax
    ) -> Node:
        inside = operators.member(self.check(item), self.check(among), word.place)
        return Node("not", TRUTH, (inside,), place=word.place) if negated else inside

    def _logic(self, syntax: Syntax, left: Syntax, word: Syntax, right: Syntax) -> Node:
        return operators.logic(word.text, [self.check(left), self.check(right)], word.place)

    def _negate(self, syntax: Syntax, word: Syntax, operand: Syntax) -> Node:
        checked = operators.as_truth(self.check(operand), word.place)
        return Node("not", TRUTH, (checked,), place=word.place)

    def _choice(
        self, syntax: Syntax, then: Syntax, word: Syntax, condition: Syntax, otherwise: Syntax
    ) -> Node:
        parts = (self.check(then), self.check(condition), self.check(otherwise))
        return operators.choice(*parts, word.place)

    def _index(self, syntax: Syntax, base: Syntax, *parts: Syntax) -> Node:
        indices = self.indices(parts)
        if base.kind == "name":
            name = indexed(base.parts[0].text, indices)
            if name in self.names:
                return self.names[name]
            if name in self.scope.fields or base.parts[0].text not in self.names:
                return self.field(name, syntax.place)
        node = self.check(base)
        for position, part in zip(indices, parts, strict=True):
            node = operators.item(node, position, part.place)
        return node

    def _attribute(self, syntax: Syntax, base: Syntax, name: Syntax) -> Node:
        if base.kind == "name":
            owner, whole = base.parts[0].text, f"{base.parts[0].text}.{name.text}"
            # A descriptor may share a tier's name, as in `next = next`, and has no parts.
            plain = owner not in self.names or not self.names[owner].type.members
            if owner != "event" and (
                owner not in self.names or (plain and whole in self.scope.fields)
            ):
                return self.field(whole, syntax.place)
        value = self.check(base)
        for member, _, how in () if value.type.series else value.type.members:
            if member == name.text and isinstance(how, str):
                builtin = self.scope.builtins[how]
                return calls.build(builtin, {"of": [value]}, {"rate": self.scope.rate}, name.place)
        return operators.attribute(value, name.text, name.place)

    def _at(self, syntax: Syntax, value: Syntax, word: Syntax, moment: Syntax) -> Node:
        self._need_audio("at", word.place)
        return self._at_moment(self.check(value), word, moment)

    def _over(
        self, syntax: Syntax, value: Syntax, word: Syntax, first: Syntax, last: Syntax | None
    ) -> Node:
        self._need_audio("over", word.place)
        return self._over_span(self.check(value), word, first, last)

    def placed(self, value: Node, where: Syntax) -> Node:
        """A value read where a `placement` or a bare `instant` of the grammar says."""
        self._need_audio(where.text.strip(), where.place)
        if where.kind == "instant":
            return self._at_moment(value, where, *where.parts)
        method: Callable[..., Node] = getattr(self, f"_{where.kind}")
        return method(value, *where.parts)

    def _at_moment(self, value: Node, word: Syntax, moment: Syntax) -> Node:
        when = placing.instant(self.check(moment), self.field, moment.place)
        return placing.at(value, when, word.place)

    def _over_span(self, value: Node, word: Syntax, first: Syntax, last: Syntax | None) -> Node:
        return placing.over(value, self.span(first, last), self.every, word.place)

    def span(self, first: Syntax, last: Syntax | None) -> tuple[Node, Node] | None:
        """The two times that bound a span, or None for the whole recording."""
        place = first.place
        if last:
            start, end = self.check(first), self.check(last)
            since = placing.instant(start, self.field, place)
            until = placing.instant(end, self.field, last.place)
            placing.check_span(start, end, self.every, place)
            return since, until
        name = first.parts[0].text if first.kind == "name" else None
        if name == "recording":
            return None
        if name == "segment":
            return self.field("start", place), self.field("end", place)
        is_event = name == "event" or (name in self.names and self.names[name].type.kind == "event")
        if f"{name}.start" in self.scope.fields and not is_event:
            return self.field(f"{name}.start", place), self.field(f"{name}.end", place)
        event = self.check(first)
        if event.type.kind != "event" or "relative" in event.uses:
            remedy = "Give two ends (20%..80%, -30 ms..30 ms), or segment, next, a tier or event."
            raise RulesysError(f"{event.type} is not a span", place, remedy)
        return operators.attribute(event, "start", place), operators.attribute(event, "end", place)

    def _call(self, syntax: Syntax, name: Syntax, *_: Syntax) -> Node:
        builtin = self.scope.builtins.get(name.text)
        if builtin is None:
            remedy = suggest(name.text, sorted(self.scope.builtins), most=100)
            raise RulesysError(f'unknown function "{name.text}"', name.place, remedy)
        if "rate" in builtin.context:
            self._need_audio(f"{name.text}()", name.place)
        positional, named = calls.split_arguments(syntax)
        own = named.pop("window", None)
        bound = calls.bind(builtin, positional, named, name.place)
        if own is None:
            window = self.window if self.window_given else builtin.window or self.window
            return replace(self, window=window)._apply(builtin, bound, name.place)
        window = calls.fixed("window", WINDOW, self.check(own.parts[1]), own.place)
        inside = replace(self, window=window, window_given=True)
        node = inside._apply(builtin, bound, name.place)
        if all(part.options.get("window") != inside._samples for part in walk([node])):
            remedy = "Give it to the function that reads the audio, as in signal(window: 10 ms)."
            raise RulesysError("this window would change nothing", own.place, remedy)
        return node

    @property
    def _samples(self) -> int:
        return max(2, round(self.window * (self.scope.rate or 0) / 1000))

    def _apply(self, builtin: Builtin, bound: dict[str, list[Syntax]], place: Place) -> Node:
        given: dict[str, list[Node]] = {}
        options: dict[str, Any] = {}
        # Options come first, because a default may depend on them.
        ordered = sorted(builtin.parameters.items(), key=lambda item: isinstance(item[1], Takes))
        settings: list[Node] = []
        for name, parameter in ordered:
            if isinstance(parameter, Option) and (
                parts := self._varying(builtin, parameter, bound[name])
            ):
                default = self._fallback(parameter, options, place).value
                options[name], own = calls.from_fields(name, parameter, parts, default)
                settings += own
                continue
            written = [(self._argument(parameter, part), part.place) for part in bound[name]]
            written = written or [(self._fallback(parameter, options, place), place)]
            if isinstance(parameter, Takes):
                given[name] = [calls.measured(builtin, parameter, *pair) for pair in written]
            else:
                options[name] = calls.fixed(name, parameter, *written[0])
        context: dict[str, Any] = {"rate": self.scope.rate, "window": self._samples}
        for key in {"symbols", "unit"}.intersection(builtin.context):
            context[key] = getattr(next(iter(given.values()))[0].type, key)
        options |= {key: context[key] for key in builtin.context}
        return calls.build(builtin, given, options, place, settings)

    def _varying(
        self, builtin: Builtin, option: Option, written: list[Syntax]
    ) -> list[tuple[Node, Place]]:
        """An option's number or its range's two ends, if it may read fields and does."""
        if not (written and option.unit == "Hz" and option.default and "rate" in builtin.context):
            return []
        if (written[0].kind == "range") != (option.kind == "range"):
            return []
        ends = written[0].parts if option.kind == "range" else written
        parts = [(self.check(end), end.place) for end in ends]
        return parts if any(node.fields for node, _ in parts) else []

    def _argument(self, parameter: Takes | Option, syntax: Syntax) -> Node:
        """An option's choices need no quotes: `to: speaker`."""
        if isinstance(parameter, Option) and parameter.choices and syntax.kind == "name":
            word = syntax.parts[0].text
            if word in parameter.choices or word not in self.names:
                return operators.text(word, syntax.place)
        return self.check(syntax)

    def _fallback(self, parameter: Takes | Option, options: dict[str, Any], place: Place) -> Node:
        """A default, which the user's own names do not affect. Its faults are the call's."""
        text = parameter.default(options) if callable(parameter.default) else parameter.default
        try:
            return replace(self, names={})._argument(parameter, _default(text or ""))
        except RulesysError as error:
            raise RulesysError(error.message, place, error.remedy) from None

    def _need_audio(self, what: str, place: Place) -> None:
        if not self.scope.rate:
            remedy = "Only descriptors over recordings read audio; tables and filters use fields."
            raise RulesysError(f"there is no audio here for {what}", place, remedy)


def check_filter(source: Source, scope: Scope) -> Node:
    """A `where` filter or a subset: an expression over fields that is true or false."""
    syntax = parse(source, "expression")
    node = operators.as_truth(Checker(scope).check(syntax), syntax.place)
    if "relative" in node.uses:
        remedy = "Relative values are fitted after the examples are chosen. Filter on the field."
        raise RulesysError("a filter cannot use relative()", syntax.place, remedy)
    return node
