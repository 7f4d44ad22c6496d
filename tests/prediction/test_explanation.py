import re

import numpy as np
import pytest
from saved_runs import run, write_rows

from rulesys.dataset.options import InputOptions
from rulesys.errors import RulesysError
from rulesys.prediction.explanation import explain, explain_row, seconds
from rulesys.prediction.labels import bound_to
from rulesys.workers import Workers


def bound_model(saved, name):
    source = saved.source if saved.source.is_file() else saved.source / "f04" / "f04-1.wav"
    (bound,) = bound_to(saved.model(name), [source], InputOptions(), Workers())
    return bound


def test_terms_add_up_to_the_scores_and_give_the_decision(any_model):
    bound = bound_model(*any_model)
    classes, reject = bound.trained.classes, bound.trained.entry.shared.reject
    _, chosen = bound.classifier.label_all(bound.dataset, Workers())
    for row in np.random.default_rng(0).choice(bound.dataset.examples, 6, replace=False):
        why = explain_row(bound, int(row), Workers())
        sums = np.array([sum(t.scores.get(name, 0) for t in why.terms) for name in classes])
        assert sums == pytest.approx([why.scores[name] for name in classes], abs=1e-4)
        assert why.decision == (classes[chosen[row]] if chosen[row] >= 0 else None)
        second, first = np.sort(sums)[-2:]
        chance = 1 / np.exp(sums - first).sum()
        if why.overruled:
            assert why.overruled == classes[sums.argmax()] != why.decision
        elif first - second < 1e-9 or chance < (reject or 0):
            assert why.decision is None or bound.trained.fitted.smoother
        else:
            assert why.decision == classes[sums.argmax()]


def test_it_says_where_viterbi_overruled_a_frame(frame_run):
    bound = bound_model(frame_run, "nb")
    scores, chosen = bound.classifier.label_all(bound.dataset, Workers())
    row = int(np.flatnonzero(scores.argmax(axis=1) != chosen)[0])
    why, classes = explain_row(bound, row, Workers()), bound.trained.classes
    assert why.overruled == classes[scores[row].argmax()]
    assert why.decision == why.runner_up == classes[chosen[row]]


def test_matched_peaks_add_up_to_the_distance(segment_run):
    bound = bound_model(segment_run, "csp")
    why = explain_row(bound, 2, Workers())
    assert why.scores[why.winner] == pytest.approx(0, abs=1e-6), "the token is its own reference"
    for term in why.terms:
        (score,) = term.scores.values()
        assert sum(share for _, share in term.parts) == pytest.approx(-score, abs=1e-5)
        assert ".wav at " in term.text


def test_families_of_symbols_become_strips(segment_run):
    strips = explain_row(bound_model(segment_run, "count"), 2, Workers()).strips
    assert list(strips["band"]) == [str(k) for k in range(1, 31)]
    assert set(strips["band"].values()) == {"mass", "valley"}
    assert set("".join(strips["gap"].values())) == {"+"}


@pytest.fixture
def by_hand(tmp_path):
    rows = [(5, 100, "a"), (5, 900, "b"), (0, 100, "c"), (9, 100, "c"), (0, 0, "a"), (9, 9, "b")]
    table = write_rows(tmp_path / "t.csv", [dict(zip("xyk", row, strict=True)) for row in rows])
    (tmp_path / "mine.rules").write_text(
        'if 4 < x < 6 then "a" weight 2\n'
        'if y > 800 and x > 4 then "b" weight 2\n'
        'if x > 5.1 and y < 500 then "c" weight 3\n'
        'if x > 8 then "c" weight 0.5\n'
    )
    spec = {
        "data": {"table": str(table), "target": "k"},
        "learners": {"mine": {"type": "rules", "file": str(tmp_path / "mine.rules")}},
        "evaluation": {"split": {"folds": 2}},
    }
    return lambda row, against=None: explain(
        run(spec).models["all"]["mine"], table, None, row, InputOptions(), Workers(), against
    )


def test_fired_rules_and_the_nearest_miss(by_hand):
    why = by_hand(1)
    assert (why.decision, why.scores) == ("a", {"a": 2, "b": 0, "c": 0})
    assert [(t.text, t.values) for t in why.terms] == [("4 < x < 6", {"x": "5"})]
    assert (why.runner_up, why.nearest_miss.failed) == ("c", ["x > 5.1"])


def test_another_rival_can_be_asked_for(by_hand):
    miss = by_hand(1, against="b").nearest_miss
    assert (miss.conclusion, miss.failed, miss.values) == ("b", ["y > 800"], {"y": "100"})
    with pytest.raises(RulesysError, match='no class "z"'):
        by_hand(1, against="z")


def test_a_rejection_gives_its_reason(by_hand, tmp_path):
    assert by_hand(2).rejection is None, "weighted rules always answer"
    rules = tmp_path / "mine.rules"
    rules.write_text(re.sub(r" weight \S+", "", rules.read_text()))
    assert by_hand(2).rejection == "a tie between a, b"
    assert by_hand(3).rejection == "nothing tells the classes apart"
    assert by_hand(4).rejection is None


@pytest.mark.parametrize("written", ["1.25", "1.25s", "1250ms", "1250 ms", 1.25])
def test_times(written):
    assert seconds(written) == 1.25


@pytest.mark.parametrize(
    ("at", "row", "message"),
    [(99, None, "nothing"), (0.001, None, "nothing"), (None, 0, "no row 0"), (1, 1, "both")],
)
def test_a_place_without_a_row_is_refused(segment_run, at, row, message):
    audio = segment_run.source / "m01" / "m01-1.wav"
    with pytest.raises(RulesysError, match=message):
        explain(segment_run.model("csp"), audio, at, row, InputOptions(), Workers())
