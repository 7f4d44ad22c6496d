"""Reading conditions and rule files: comparisons of a descriptor with a fixed value."""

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

    links = list(zip(syntax.parts[::2], syntax.parts[1::2], syntax.parts[2::2], strict=False))
    conditions = []
    for left, sign, right in links if syntax.kind == "compare" else ():
        relation: Any = sign.text.replace("==", "=")
        if checker.check(right).value is None:
            left, right, relation = right, left, MIRROR[relation]
        value, subject = checker.check(right).value, checker.check(left)
        if value is None or isinstance(value, str) == (subject.type.kind == "number"):
            break
        if isinstance(value, str) and value not in operators.symbols_of(subject):
            remedy = suggest(value, operators.symbols_of(subject))
            raise RulesysError(f'{left.text} is never "{value}"', right.place, remedy)
        conditions.append(Condition(name_of(left), relation, value, subject.type.unit))
    else:
        if conditions:
            return tuple(conditions)
    return (Condition(name_of(syntax), "=", "yes"),)


def read_rules(
    source: Source, checker: Checker, descriptors: dict[str, Descriptor], classes: tuple[str, ...]
) -> tuple[Rule, ...]:
    """The rules of a rule file. Expressions in them are added to `descriptors`."""

    def read(line: Syntax) -> Rule:
        *premise, label, written = line.parts
        if label.text not in classes:
            raise RulesysError(
                f'there is no class "{label.text}"', label.place, suggest(label.text, classes)
            )
        conditions = conjunction(premise[1], checker, descriptors, True) if premise else ()
        weight = float("".join(part.text for part in written.parts if part)) if written else 1.0
        return Rule(conditions, label.text, operators.number(weight, NUMBER, line.place).value)

    rules = for_each(read, parse(source, "rules").parts)
    if not rules:
        remedy = 'Write one a line: if F1 > 700 Hz then "a" weight 2'
        raise RulesysError("there are no rules in this file", source.file, remedy)
    return tuple(rules)
