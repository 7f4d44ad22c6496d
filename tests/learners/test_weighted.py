from dataclasses import replace

import numpy as np
import pytest

from rulesys.examples.arrays import softmax
from rulesys.learners import Charade


def uniform(seed, count, names="xyzw"):
    rng = np.random.default_rng(seed)
    return {name: rng.random(count) for name in names}


def planted(table, seed, count=1500):
    columns = uniform(seed, count)
    inside = (columns["x"] > 0.3) & (columns["x"] <= 0.7) & (columns["y"] > 0.5)
    return table(np.where(inside, "in", "out").tolist(), **columns)


def accuracy(model, examples):
    return (model.scores(examples).argmax(axis=1) == examples.classes).mean()


@pytest.mark.parametrize("seed", range(3))
def test_a_planted_rule_is_recovered(table, seed):
    model = Charade().fit(planted(table, seed))
    assert accuracy(model, planted(table, 99)) > 0.98
    rules = [rule for rule in model.conditional if rule.conclusion == "in"]
    best = max(rules, key=lambda rule: rule.weight * rule.correct)
    bounds = {(c.descriptor, c.relation): c.value for c in best.conditions}
    assert bounds == pytest.approx({("x", ">"): 0.3, ("x", "<="): 0.7, ("y", ">"): 0.5}, abs=0.025)
    assert best.length == 2


def test_a_planted_rule_on_symbols_is_recovered_exactly(table):
    p, q, r = np.random.default_rng(0).choice(list("abcd"), (3, 800))
    examples = table(np.where((p == "a") & (q != "b"), "in", "out").tolist(), p=p, q=q, r=r)
    model = Charade().fit(examples)
    premises = [{(c.descriptor, c.relation, c.value) for c in r.conditions} for r in model.rules]
    assert {("p", "=", "a"), ("q", "!=", "b")} in premises
    assert "r" not in model.reads()
    assert accuracy(model, examples) == 1


@pytest.mark.parametrize("seed", range(3))
def test_noise_gets_few_rules(table, seed):
    labels = np.random.default_rng(seed + 10).choice(["a", "b"], 600).tolist()
    assert len(Charade().fit(table(labels, **uniform(seed, 600))).conditional) <= 10


@pytest.mark.parametrize(("max_rules", "max_length"), [(1, 4), (5, 1), (12, 2)])
def test_limits_are_kept(table, max_rules, max_length):
    columns = uniform(0, 1500)
    labels = np.array(list("abc"))[np.digitize(sum(columns.values()), [1.7, 2.3])].tolist()
    model = Charade(max_rules=max_rules, max_length=max_length).fit(table(labels, **columns))
    assert 0 < len(model.conditional) <= max_rules
    assert max(rule.length for rule in model.rules) <= max_length


@pytest.mark.parametrize(("balance", "balanced"), [(False, False), (True, False), (False, True)])
def test_probabilities_follow_the_counts_whatever_is_balanced(table, balance, balanced):
    # "a" marks all 100 rare examples and 300 of the 1,800 others: odds of 1 to 3.
    examples = table(["rare"] * 100 + ["usual"] * 1800, p=["a"] * 400 + ["b"] * 1500)
    model = Charade(balance=balance).fit(replace(examples, balanced=balanced))
    assert softmax(model.scores(examples))[0, 0] == pytest.approx(0.25, abs=0.02)


def test_no_condition_holds_on_a_missing_value(table):
    model = Charade().fit(planted(table, 0))
    blank = table(["in"], ["in", "out"], **{name: [None] for name in "xyzw"})
    assert all(not term.source.conditions for term in model.evidence(blank))


def test_evidence_adds_up_to_the_scores(table):
    examples = planted(table, 0)
    model = Charade().fit(examples)
    for row in range(5):
        one = examples.take(np.array([row]))
        total = sum((term.scores for term in model.evidence(one)), np.zeros(2))
        assert total == pytest.approx(model.scores(one)[0])


def test_premises_and_conclusions_are_kept_to(table):
    model = Charade(premises=("x", "z"), conclusions=("in",)).fit(planted(table, 0))
    assert {rule.conclusion for rule in model.conditional} == {"in"}
    assert set(model.reads()) <= {"x", "z"}


def test_the_same_seed_gives_the_same_rules(table):
    assert Charade().fit(planted(table, 0)).rules == Charade().fit(planted(table, 0)).rules


@pytest.mark.parametrize("column", [[1.0] * 6, [None] * 6, list("aaaaaa")])
def test_a_useless_column_leaves_the_majority(table, column):
    examples = table("ABBBBB", x=column)
    assert Charade().fit(examples).scores(examples).argmax(axis=1).tolist() == [1] * 6


def test_a_class_absent_from_training_is_never_chosen(table):
    examples = table("BBBBCCCC", "ABC", x=[0, 1, 2, 3, 7, 8, 9, 10])
    tests = table("AAA", "ABC", x=[-5, 50, None])
    assert 0 not in Charade().fit(examples).scores(tests).argmax(axis=1)
