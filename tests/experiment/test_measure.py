"""One measure for a run: learners decide for it, and nobody scores less by not answering."""

import json

import numpy as np
import pytest
from saved_runs import COUNT, run, write_rows

import rulesys

GAUSS = {"type": "bayes", "structure": "naive", "nodes": "gaussian"}


@pytest.fixture(scope="module")
def skewed(tmp_path_factory):
    """One row in twelve is rare, and 1.3 deviations higher: at best 74% balanced."""
    rng = np.random.default_rng(0)
    rare = rng.random(2400) < 1 / 12
    rows = [
        {
            "speaker": n % 20,
            "x": round(rng.normal(1.3 * r), 3),
            "hint": "uv"[int(rng.random() < 0.3 + 0.4 * r)],
            "class": ("modal", "rare")[int(r)],
        }
        for n, r in enumerate(rare)
    ]
    table = write_rows(tmp_path_factory.mktemp("skewed") / "t.csv", rows)
    return {"data": {"table": table}, "descriptors": {"cues": "x = x"}}


@pytest.mark.parametrize(
    "learner", [GAUSS, {"type": "charade"}, {"type": "charade", "balance": True}]
)
def test_skewed_classes_are_decided_for_balanced_accuracy(skewed, learner):
    done = rulesys.learn(skewed | {"learners": {"it": learner}})
    assert done.report.results[0].balanced_accuracy > 0.7
    assert "clearly better than guessing (50.0%)" in done.report.subsets["all"].verdict
    share = done.report.classes["rare"] / 2400
    assert done.model("it").predict(skewed["data"]["table"])["p(rare)"].mean() == pytest.approx(
        share, abs=0.02
    )


def test_the_spec_can_ask_for_accuracy(skewed):
    report = run(skewed | {"learners": {"it": GAUSS}, "evaluation": {"measure": "accuracy"}}).report
    assert not report.subsets["all"].balanced
    assert report.results[0].accuracy > 0.9 > 0.6 > report.results[0].balanced_accuracy


def test_a_fields_baseline_is_in_the_same_measure(skewed):
    report = run(skewed | {"learners": {"it": GAUSS}, "evaluation": {"within": ["hint"]}}).report
    assert report.subsets["all"].baselines["hint"].balanced_accuracy == pytest.approx(0.7, abs=0.04)


def test_explain_says_when_balance_chose_the_less_probable_class(skewed, cli, tmp_path):
    rulesys.learn(skewed | {"learners": {"it": GAUSS}}).save(tmp_path / "run")
    (tmp_path / "new.csv").write_text("x,hint\n1.2,u\n")
    why = json.loads(cli("explain", "run/it.json", "new.csv", "--json").out)
    assert (why["decision"], why["winner"], why["overruled_by"]) == ("rare", "modal", "balance")


def test_only_the_counted_vote_rejects_a_tie(tmp_path):
    rows = [{"x": 1.5, "class": "aab"[n % 3]} for n in range(30)]
    learners = {
        "rules": {"type": "charade"},
        "net": {"type": "bayes"},
        "nn": {"type": "neighbours"},
        "count": COUNT,
    }
    report = run(
        {"data": {"table": write_rows(tmp_path / "t.csv", rows)}, "learners": learners}
    ).report
    assert [result.rejection for result in report.results] == [0, 0, 0, 1]
    assert [result.accuracy for result in report.results[:3]] == pytest.approx([2 / 3] * 3)


def test_a_class_that_a_fold_never_saw_is_never_predicted(tmp_path):
    rows = [{"x": 0.1, "class": "a"}, {"x": 0.8, "class": "b"}]
    spec = {"data": {"table": write_rows(tmp_path / "t.csv", rows)}, "learners": {"it": GAUSS}}
    for measure in ("accuracy", "balanced"):
        assert run(spec | {"evaluation": {"measure": measure}}).report.results[0].accuracy == 0
