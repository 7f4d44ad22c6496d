import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from rulesys.descriptors.builtins import BUILTINS
from rulesys.errors import RulesysError
from rulesys.examples.rules import Condition, Implication, Rule
from rulesys.language import printer
from rulesys.language.checker import Checker
from rulesys.language.conditions import read_rules
from rulesys.language.graph import TRUTH, Descriptor, Node, Type
from rulesys.language.parser import Source
from rulesys.language.signatures import Scope

KINDS = {
    "F1": Type("number", "Hz"),
    "F2": Type("number", "Hz"),
    "band[3]": Type("symbol", symbols=("mass", "valley")),
    "long": TRUTH,
}


def read(text, kinds=KINDS, classes=("a", "iy")):
    nodes = {name: Node("field", kind, options={"name": name}) for name, kind in kinds.items()}
    descriptors = {name: Descriptor(node) for name, node in nodes.items()}
    checker = Checker(Scope(BUILTINS, {}, 16_000), nodes)
    return read_rules(Source(text, "mine.rules"), checker, descriptors, classes), descriptors


def hertz(name, relation, value):
    return Condition(name, relation, value, "Hz")


@pytest.mark.parametrize(
    ("premise", "conditions"),
    [
        ("F1 > 0.7 kHz", [hertz("F1", ">", 700)]),
        ("700 Hz >= F1", [hertz("F1", "<=", 700)]),
        ("not F1 > 700 Hz", [hertz("F1", "<=", 700)]),
        ("3 Hz < F1 <= 4 Hz", [hertz("F1", ">", 3), hertz("F1", "<=", 4)]),
        ('band[3] == "mass"', [Condition("band[3]", "=", "mass")]),
        ("long and (F2 < 0)", [Condition("long", "=", "yes"), hertz("F2", "<", 0)]),
        ("F2 - F1 > 500 Hz", [hertz("F2 - F1", ">", 500)]),
        (
            "missing(F1) and not missing(band[3])",
            [Condition("F1", "missing"), Condition("band[3]", "not missing")],
        ),
        ('band[3] not in ["mass", "hill"]', [Condition("band[3]", "not in", ("mass", "hill"))]),
        ("F1 > F2", [Condition("F1 > F2", "=", "yes")]),
        ("long or F1 > 0", [Condition("long or F1 > 0", "=", "yes")]),
        ("pitch() at 10 ms > 0", [hertz("pitch() at 10 ms", ">", 0)]),
        ("(F1 if long else F2) > 0", [hertz("F1 if long else F2", ">", 0)]),
    ],
)
def test_premises(premise, conditions):
    [rule], descriptors = read(f'if {premise} then "a"')
    assert rule == Rule(tuple(conditions), "a", 1)
    assert {condition.descriptor for condition in conditions} <= set(descriptors)


def test_a_printed_file():
    conditions = (hertz("F1", "<=", 400), hertz("F2", ">", 2100.5), hertz("F1", ">", 250))
    rules = [Rule(conditions, "iy", 3.2, 131, 133), Rule((), "a", -1.0)]
    implied = Implication(conditions[:1], (Condition("band[3]", "!=", "mass"),), 7)
    assert printer.rule_file(rules, [implied]).splitlines() == [
        'if 250 Hz < F1 <= 400 Hz and F2 > 2100.5 Hz then "iy" weight 3.2   # 131 of 133 examples',
        'always "a" weight -1',
        '# F1 <= 400 Hz => band[3] != "mass"   # 7 examples',
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("# nothing\n", "there are no rules"),
        ('if F1 > 700 then "a"', "mine.rules:1:7: cannot compare Hz and a plain number"),
        ('always "a"\nif f1 > 0 then "a"', 'mine.rules:2:4: unknown name "f1"'),
        ('if long then "iyy"', 'Did you mean "iy"?'),
        ('if band[3] = "mas" then "a"', 'Did you mean "mass"?'),
        ('if F1 then "a"', "expected a truth value"),
        ("if long then a", 'unexpected "a"'),
        ('always "a" weight 1e999', "too large"),
    ],
)
def test_faults(text, message):
    with pytest.raises(RulesysError) as raised:
        read(text)
    assert message in str(raised.value)


AWKWARD = ["if", "then", "weight", "true", "time", "event", "s", "Hz", "a", "a[1]", "a[01]", "a.b"]
AWKWARD += ["a[-1, 2]", "e\u0301", "\u212b", "\n\u0303", "\\u0041", "h#", "", "(", "\U000e0001"]
TEXTS = st.sampled_from(AWKWARD) | st.text(max_size=6) | st.text("\"'`\\n#[] \r\n", max_size=4)
UNITS = st.sampled_from(["", "Hz", "st", "ms", "%", "dB/ms", "/ms", "Hz*Hz"])
SINGLES = st.floats(width=32, allow_nan=False, allow_infinity=False)


@st.composite
def rule_sets(draw):
    numbers = UNITS.map(lambda unit: Type("number", unit))
    symbols = st.lists(TEXTS, min_size=1, max_size=3, unique=True)
    kind = numbers | symbols.map(lambda each: Type("symbol", symbols=tuple(each))) | st.just(TRUTH)
    kinds = draw(st.dictionaries(TEXTS, kind, min_size=1, max_size=3))

    def condition():
        name, kind = draw(st.sampled_from(list(kinds.items())))
        if not draw(st.integers(0, 5)):
            return Condition(name, draw(st.sampled_from(["missing", "not missing"])))
        if kind.kind == "symbol" and draw(st.booleans()):
            return Condition(name, draw(st.sampled_from(["in", "not in"])), kind.symbols)
        if kind.kind == "number":
            relation = draw(st.sampled_from(["<", "<=", ">", ">=", "=", "!="]))
            return Condition(name, relation, draw(SINGLES), kind.unit)
        symbol = draw(st.sampled_from(kind.symbols or ("no", "yes")))
        return Condition(name, draw(st.sampled_from(["=", "!="])), symbol)

    def rule():
        conditions = tuple(condition() for _ in range(draw(st.integers(0, 4))))
        first, *others = draw(st.lists(TEXTS, min_size=1, max_size=3, unique=True))
        return Rule(conditions, first, draw(st.floats(-1e20, 1e20)), others=tuple(others))

    return kinds, [rule() for _ in range(draw(st.integers(1, 3)))]


def meaning(rule):
    """Conditions are compared in single precision, in any order."""
    conditions = {
        (
            c.descriptor,
            c.relation,
            c.unit,
            c.value if c.threshold is None else np.float32(c.value),
        )
        for c in rule.conditions
    }
    return conditions, rule.classes, rule.weight


@settings(max_examples=300)
@given(rule_sets())
@example((dict.fromkeys(AWKWARD, TRUTH), [Rule((Condition(n, "=", "no"),), n) for n in AWKWARD]))
def test_printed_rules_parse_back_the_same(case):
    kinds, rules = case
    again, descriptors = read(
        printer.rule_file(rules), kinds, [c for r in rules for c in r.classes]
    )
    assert list(map(meaning, again)) == list(map(meaning, rules))
    assert list(descriptors)[: len(kinds)] == list(kinds)
    assert {c.descriptor for rule in again for c in rule.conditions} <= set(kinds)
