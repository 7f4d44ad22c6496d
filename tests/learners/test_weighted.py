from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest

from rulesys.examples.arrays import softmax
from rulesys.language import printer
from rulesys.learners import Bayes, Charade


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


def premises(model):
    return [printer.premise(rule.conditions) for rule in model.conditional]


def test_a_threshold_in_the_outer_tail_is_found_exactly(table):
    x = np.random.default_rng(0).permutation(3000)
    examples = table(np.where(x >= 2985, "long", "plain").tolist(), x=x)
    assert premises(Charade().fit(examples)) == ["x > 2984"]


def test_a_gap_is_a_cue(table):
    columns = uniform(0, 300)
    columns["x"][:60] = np.nan
    examples = table("A" * 60 + "B" * 240, **columns)
    model = Charade().fit(examples)
    assert accuracy(model, examples) == 1
    assert premises(model) in (["missing(x)"], ["not missing(x)"])


def test_a_list_of_rare_categories_is_one_condition(table):
    words = np.tile(np.arange(600), 8)
    examples = table(["AB"[int(w % 20 == 19)] for w in words], word=[f"w{w:03}" for w in words])
    (rule,) = Charade().fit(examples).conditional
    assert rule.conditions[0].value == tuple(f"w{w:03}" for w in range(19, 600, 20))


def test_one_rule_weighs_a_natural_class(table):
    rng = np.random.default_rng(0)
    high, front = rng.random((2, 400))
    labels = np.array(["aa", "ae", "uw", "iy"])[2 * (high > 0.5) + (front > 0.5)]
    examples = table(labels.tolist(), high=high, front=front)
    model = Charade(max_rules=2, max_length=1).fit(examples)
    assert [len(rule.classes) for rule in model.conditional] == [2, 2]
    assert accuracy(model, examples) == 1
    assert all(rule.correct == rule.covered for rule in model.conditional)


def additive(table, seed, count):
    values = np.random.default_rng(seed).normal(size=(5, count))
    labels = np.where(values[:4].sum(axis=0) + 1.5 * values[4] > 0, "a", "b").tolist()
    return table(labels, **dict(zip("wxyz", values, strict=False)))


def test_weak_cues_that_add_up_get_short_rules_and_no_twins(table):
    examples = additive(table, 0, 800)
    rules = Charade().fit(examples).conditional
    assert np.mean([rule.length for rule in rules]) < 1.3
    short = [rule.conditions[0] for rule in rules if len(rule.conditions) == 1]
    for name in "wxyz":
        shares = sorted(
            (examples.values(name) <= c.value).mean() for c in short if c.descriptor == name
        )
        assert len(shares) > 1
        assert all(b - a > 0.09 * min(a, 1 - b) for a, b in pairwise(shares))


@pytest.mark.parametrize("most", [1, 7])
def test_the_conditions_in_all_are_capped(table, most):
    rules = Charade(max_conditions=most, stop_early=False).fit(additive(table, 0, 300)).conditional
    assert most - 3 <= sum(rule.length for rule in rules) <= most
    assert rules


def test_noise_in_a_few_rows_gets_no_confident_rules(table):
    confidence = []
    for seed in range(8):
        model = Charade().fit(table("AB" * 15, **uniform(seed, 30)))
        confidence.append(softmax(model.scores(table("AB" * 50, **uniform(99, 100)))).max(axis=1))
    assert np.mean(confidence) < 0.58


def test_cues_are_found_among_far_more_columns_than_rows(table):
    values = np.random.default_rng(0).normal(size=(1500, 150))
    labels = np.where(values[:3].sum(axis=0) > 0, "a", "b").tolist()
    model = Charade().fit(table(labels, **{f"x{at}": x for at, x in enumerate(values)}))
    assert {"x0", "x1", "x2"} <= set(model.reads())
    assert len(model.reads()) <= 4


def test_blurred_rules_keep_the_shares_in_a_balanced_run(table):
    rng = np.random.default_rng(0)
    rare = rng.random(1500) < 0.1
    examples = table(np.where(rare, "A", "B").tolist(), x=rare + rng.normal(size=1500))
    model = Charade(blur=0.7).fit(replace(examples, balanced=True))
    assert softmax(model.scores(examples))[:, 0].mean() == pytest.approx(rare.mean(), abs=0.01)


@pytest.mark.parametrize("learner", [Charade(), Charade(blur=0.5), Bayes()])
@pytest.mark.parametrize("labels", ["A", "AB", "AAB", "AABB"])
@pytest.mark.parametrize("columns", [1, 120])
def test_a_few_rows_give_probabilities(table, learner, labels, columns):
    values = np.random.default_rng(0).normal(size=(columns, len(labels)))
    examples = table(labels, "AB", **{f"x{at}": x for at, x in enumerate(values)})
    assert softmax(learner.fit(examples).scores(examples)).sum(axis=1) == pytest.approx(1)
