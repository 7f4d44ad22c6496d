"""The exhaustive search, against enumerating every conjunction of a small table."""

import operator
from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rulesys.errors import RulesysError
from rulesys.examples.columns import Column, Cutting
from rulesys.examples.rules import Condition, Implication
from rulesys.learners import Charade
from rulesys.learners.decision import REJECTED, decide
from rulesys.learners.protocol import IMPOSSIBLE

RELATIONS = {
    "=": operator.eq,
    "!=": operator.ne,
    ">": operator.gt,
    "<=": operator.le,
    ">=": operator.ge,
    "<": operator.lt,
}
DOMAINS = {"p": "abc", "q": "ab", "r": "abcd", "x": (0, 1, 2, 3), "s": (0, 1, 2)}
CUTTINGS = {"x": Cutting("cuts", (0.5, 1.5, 2.5)), "s": Cutting("steps", (1.0,))}
AXIOM = Implication((Condition("x", ">", 1.5),), (Condition("q", "=", "a"),))


def holds(condition, value):
    return value is not None and RELATIONS[condition.relation](value, condition.value)


def random_rows(seed, count, gaps, axiom):
    rng = np.random.default_rng(seed)
    rows = [
        {n: None if rng.random() < gaps else d[rng.integers(len(d))] for n, d in DOMAINS.items()}
        for _ in range(count)
    ]
    for row in rows:
        if axiom and holds(AXIOM.conditions[0], row["x"]) and row["q"] is not None:
            row["q"] = "a"
        row["class"] = "A" if row["p"] == "a" and rng.random() < 0.8 else "ABC"[rng.integers(3)]
    return rows


def examples_of(table, rows, axiom):
    columns = {name: Column.of_texts([row[name] for row in rows]) for name in "pqr"}
    for name, by in CUTTINGS.items():
        columns[name] = Column(np.array([row[name] for row in rows], np.float32), by=by)
    examples = table([row["class"] for row in rows], "ABC", **columns)
    return replace(examples, axioms=(AXIOM,) if axiom else ())


def extents_of(rows, negations):
    """Every condition that a rule may use, with the rows that meet it."""
    seen = {name: sorted({row[name] for row in rows} - {None}) for name in DOMAINS}
    conditions = [Condition("x", r, cut) for cut in (0.5, 1.5, 2.5) for r in (">", "<=")]
    for step in range(min(seen["s"], default=0) + 1, max(seen["s"], default=0) + 1):
        conditions += [Condition("s", r, step) for r in (">=", "<")[: 1 + ("s" in negations)]]
    for name in "pqr":
        relations = ("=", "!=") if name in negations and len(seen[name]) > 2 else ("=",)
        conditions += [Condition(name, r, symbol) for symbol in seen[name] for r in relations]
    return {
        c: frozenset(at for at, row in enumerate(rows) if holds(c, row[c.descriptor]))
        for c in conditions
    }


def frequent(extents, count, min_support, max_length):
    """Each conjunction within the limits, the empty one included, with the rows that it covers."""
    everything = frozenset(range(count))
    return {
        frozenset(premise): covered
        for length in range(max_length + 1)
        for premise in combinations(extents, length)
        if len(covered := everything.intersection(*map(extents.get, premise))) >= min_support
    }


def most_general_rules(rows, cover, confidence, wanted):
    def conclusion(premise):
        labels = [rows[at]["class"] for at in cover[premise]]
        return next((k for k in wanted if labels.count(k) / len(labels) >= confidence), None)

    concluded = {premise: conclusion(premise) for premise in cover if premise}
    rules = set()
    for premise, kind in concluded.items():
        parts = [frozenset(p) for n in range(len(premise)) for p in combinations(premise, n)]
        if kind and not any(concluded.get(p) or cover[p] == cover[premise] for p in parts):
            right = sum(rows[at]["class"] == kind for at in cover[premise])
            rules.add((premise, kind, right, len(cover[premise])))
    return rules


def some(names, least=0):
    return st.just(tuple(names)) | st.sets(st.sampled_from(names), min_size=least).map(tuple)


TABLES = {
    "seed": st.integers(0, 10**6),
    "count": st.sampled_from([3, 8, 20, 40, 70, 230]),
    "gaps": st.sampled_from([0, 0.15]),
    "axiom": st.booleans(),
}
LIMITS = {
    "min_support": st.integers(1, 4),
    "max_length": st.sampled_from([3, 2, 1]),
    "negations": some("pqrs"),
}


@settings(max_examples=120)
@given(
    **TABLES,
    options=st.fixed_dictionaries(
        {
            **LIMITS,
            "confidence": st.sampled_from([1, 0.9, 0.75, 0.6]),
            "premises": some("pqrxs", 1),
            "conclusions": some("ABC", 1),
        }
    ),
)
def test_counted_rules_equal_enumeration(table, seed, count, gaps, axiom, options):
    rows = random_rows(seed, count, gaps, axiom)
    examples = examples_of(table, rows, axiom)
    extents = extents_of(rows, options["negations"])
    usable = {c: extent for c, extent in extents.items() if c.descriptor in options["premises"]}
    cover = frequent(usable, count, options["min_support"], options["max_length"])
    expected = most_general_rules(rows, cover, options["confidence"], options["conclusions"])

    model = Charade(vote="count", **options).fit(examples)

    found = [
        (frozenset(r.conditions), r.conclusion, r.correct, r.covered) for r in model.conditional
    ]
    assert set(found) == expected
    assert len(found) == len(expected)
    votes = np.tile(np.where(examples.class_counts() > 0, 0, IMPOSSIBLE), (count, 1))
    for premise, kind, *_ in expected:
        votes[list(cover[premise]), "ABC".index(kind)] += 1
    assert np.array_equal(model.scores(examples), votes)


def chained(premise, links):
    reached = set(premise)
    while more := {c for ifs, thens in links if ifs <= reached for c in thens} - reached:
        reached |= more
    return reached


@settings(max_examples=40)
@given(
    **{**TABLES, "count": st.sampled_from([3, 8, 20, 70])}, options=st.fixed_dictionaries(LIMITS)
)
def test_chaining_gives_exactly_the_closure(table, seed, count, gaps, axiom, options):
    rows = random_rows(seed, count, gaps, axiom)
    extents = extents_of(rows, options["negations"])
    model = Charade(vote="count", conclude="any", **options).fit(examples_of(table, rows, axiom))
    learned = [(set(rule.conditions), rule.consequences) for rule in model.implications]
    links = [
        ({a}, [b])
        for a in extents
        for b in extents
        if a.descriptor == b.descriptor
        and all(holds(b, value) for value in DOMAINS[a.descriptor] if holds(a, value))
    ]
    (given_that,), (follows,) = AXIOM.conditions, AXIOM.consequences
    # An axiom says nothing about a row whose conclusion is missing.
    if axiom and follows in extents and extents[given_that] <= extents[follows]:
        links.append(({given_that}, [follows]))

    cover = frequent(extents, count, options["min_support"], options["max_length"])
    for premise, covered in cover.items():
        closure = {c for c, extent in extents.items() if covered <= extent}
        assert chained(premise, links + learned) == closure
    for at, rule in enumerate(model.implications):
        assert rule.covered == len(cover[frozenset(rule.conditions)])
        assert not chained(rule.conditions, links + learned[:at]) & set(rule.consequences)


def test_implications_keep_to_the_named_sides(table):
    examples = examples_of(table, random_rows(1, 12, 0, False), False)
    learner = Charade(vote="count", conclude="any", premises=("p", "x"), conclusions=("q", "r"))
    rules = learner.fit(examples).implications
    assert {c.descriptor for rule in rules for c in rule.conditions} == {"p", "x"}
    assert {c.descriptor for rule in rules for c in rule.consequences} == {"q", "r"}


@pytest.mark.parametrize("setting", ["max_vertices", "max_rules"])
def test_a_search_past_its_limit_is_refused(table, setting):
    examples = examples_of(table, random_rows(0, 70, 0, False), False)
    with pytest.raises(RulesysError, match="more than 5 ") as refused:
        Charade(vote="count", **{setting: 5}).fit(examples)
    assert all(name in refused.value.remedy for name in (setting, "min_support", "max_length"))


def test_a_search_at_its_limit_is_complete(table):
    examples = table("AABB", p=list("aabb"))
    assert len(Charade(vote="count", max_rules=2).fit(examples).rules) == 2


def test_an_unknown_premise_is_named(table):
    with pytest.raises(RulesysError, match='premises names "colur"') as refused:
        Charade(premises=("colur",)).fit(table("AB", colour=list("ab")))
    assert "colour" in refused.value.remedy


def test_tied_or_absent_votes_reject(table):
    model = Charade(vote="count").fit(table("AABB", p=list("aabb"), q=list("aabb")))
    tests = table("AAAB", p=["a", "a", None, "new"], q=["a", "b", None, "b"])
    assert model.scores(tests).tolist() == [[2, 0], [1, 1], [0, 0], [0, 1]]
    assert decide(model.scores(tests)).tolist() == [0, REJECTED, REJECTED, 1]
