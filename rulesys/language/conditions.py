"""Reading conditions and rule files: comparisons of a descriptor with a fixed value."""

from collections.abc import Callable
from typing import Any

from rulesys.errors import RulesysError, for_each, suggest
from rulesys.examples.rules import MIRROR, Condition, Rule
from rulesys.language import operators
from rulesys.language.checker import Checker, indexed
from rulesys.language.graph import NUMBER, Descriptor
from rulesys.language.parser import Source, Syntax, parse


def conjunction(
    syntax: Syntax, checker: Checker, descriptors: dict[str, Descriptor], extend: bool = False
) -> tuple[Condition, ...]:
    """The conditions of `a and b and c`.

    With `extend`, anything that is not a descriptor compared with a value (`F2 - F1 > 500 Hz`,
    `a or b`) is added to `descriptors`, under its own text as its name.
    """
    if syntax.kind == "logic" and syntax.parts[1].text == "and":
        left, right = (
            conjunction(side, checker, descriptors, extend) for side in syntax.parts[::2]
        )
        return left + right
    if syntax.kind == "negate":
        inner = conjunction(syntax.parts[1], checker, descriptors, extend)
        if len(inner) == 1:
            return (inner[0].negated(),)
    operators.as_truth(checker.check(syntax), syntax.place)

    def name_of(part: Syntax) -> str:
        name = part.parts[0].text if part.kind == "name" else part.text
        if part.kind == "index" and part.parts[0].kind == "name":
            name = indexed(part.parts[0].parts[0].text, checker.indices(part.parts[1:]))
        if name not in descriptors:
            if not extend:
                remedy = "Compare descriptors with fixed values, joined by `and`."
                raise RulesysError("this is not a descriptor", part.place, remedy)
            descriptors[name] = Descriptor(checker.check(part))
        return name

    if extend and (test := _test(syntax, checker, name_of)):
        # Models of format 1 read such a test as a descriptor of its own.
        name_of(syntax)
        return (test,)
    return _comparisons(syntax, checker, name_of) or (Condition(name_of(syntax), "=", "yes"),)


def _test(syntax: Syntax, checker: Checker, name_of: Callable[[Syntax], str]) -> Condition | None:
    """`missing(x)`, or `x in [...]` over symbols."""
    if syntax.kind == "call" and syntax.parts[0].text == "missing":
        subject = syntax.parts[1]
        return None if subject.kind == "keyword" else Condition(name_of(subject), "missing")
    if syntax.kind == "member":
        subject, negated, _, among = syntax.parts
        if among.kind == "list" and all(item.kind == "text" for item in among.parts):
            listed = tuple(checker.check(item).value for item in among.parts)
            return Condition(name_of(subject), "not in" if negated else "in", listed)
    return None


def _comparisons(
    syntax: Syntax, checker: Checker, name_of: Callable[[Syntax], str]
) -> tuple[Condition, ...]:
    """Those of `low < x <= high`; none unless each link compares with a fixed value."""
    links = list(zip(syntax.parts[::2], syntax.parts[1::2], syntax.parts[2::2], strict=False))
    conditions = []
    for left, sign, right in links if syntax.kind == "compare" else ():
        relation: Any = sign.text.replace("==", "=")
        if checker.check(right).value is None:
            left, right, relation = right, left, MIRROR[relation]
        value, subject = checker.check(right).value, checker.check(left)
        if value is None or isinstance(value, str) == (subject.type.kind == "number"):
            return ()
        if isinstance(value, str) and value not in operators.symbols_of(subject):
            remedy = suggest(value, operators.symbols_of(subject))
            raise RulesysError(f'{left.text} is never "{value}"', right.place, remedy)
        conditions.append(Condition(name_of(left), relation, value, subject.type.unit))
    return tuple(conditions)


def read_rules(
    source: Source, checker: Checker, descriptors: dict[str, Descriptor], classes: tuple[str, ...]
) -> tuple[Rule, ...]:
    """The rules of a rule file. Expressions in them are added to `descriptors`."""

    def read(line: Syntax) -> Rule:
        *premise, labels, written = line.parts
        for label in labels.parts:
            if label.text not in classes:
                raise RulesysError(
                    f'there is no class "{label.text}"', label.place, suggest(label.text, classes)
                )
        first, *others = dict.fromkeys(label.text for label in labels.parts)
        conditions = conjunction(premise[1], checker, descriptors, True) if premise else ()
        weight = float("".join(part.text for part in written.parts if part)) if written else 1.0
        weight = operators.number(weight, NUMBER, line.place).value
        return Rule(conditions, first, weight, others=tuple(others))

    rules = for_each(read, parse(source, "rules").parts)
    if not rules:
        remedy = 'Write one a line: if F1 > 700 Hz then "a" weight 2'
        raise RulesysError("there are no rules in this file", source.file, remedy)
    return tuple(rules)
