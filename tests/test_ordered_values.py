"""Dates, large numbers and ordered categories, from a table to a printed rule and back."""

import numpy as np
import pandas as pd
import pytest

import rulesys
from rulesys.errors import RulesysError
from rulesys.examples.dates import date_text, on_calendar, read_date
from rulesys.sklearn import BayesNetClassifier, CharadeClassifier

RULES = {"learners": {"rules": {"type": "charade"}}}
STEPS = np.random.default_rng(0).permutation(np.tile(np.arange(120), 3))
SIZES = ["tiny", "small", "medium", "large", "huge", "vast"]
CASES = {
    "date": (pd.Timestamp("2021-04-02") + pd.to_timedelta(STEPS, "D"), "2021-05-31"),
    "time": (pd.Timestamp("2021-04-02") + pd.to_timedelta(STEPS, "min"), "2021-04-02T00:59"),
    "seconds": (1_600_000_001 + STEPS, "1600000060"),
    "ranked": (pd.Categorical.from_codes(STEPS // 20, SIZES, ordered=True), "["),
}


def frame_of(values):
    return pd.DataFrame({"x": values, "class": np.where(STEPS < 60, "early", "late")})


@pytest.mark.parametrize(("values", "printed"), CASES.values(), ids=CASES)
def test_one_rule_is_printed_exactly_and_runs_the_same(values, printed, tmp_path):
    frame, spec = frame_of(values), RULES | {"descriptors": {"own": "y = x"}}
    rulesys.learn(spec, frame, jobs=1).save(tmp_path / "run")
    model = rulesys.load(tmp_path / "run/rules.json")
    text = model.export("text")
    (rule,) = (line for line in text.splitlines() if line.startswith("if"))
    assert f" {printed}" in rule
    assert list(model.predict(frame[["x"]])["predicted"]) == list(frame["class"])

    (tmp_path / "mine.rules").write_text(text)
    written = {"learners": {"mine": {"type": "rules", "file": str(tmp_path / "mine.rules")}}}
    assert rulesys.learn(spec | written, frame, jobs=1).report.results[0].accuracy == 1


@pytest.mark.parametrize(("values", "printed"), CASES.values(), ids=CASES)
def test_the_estimators_read_them_too(values, printed):
    frame = frame_of(values)
    fitted = CharadeClassifier().fit(frame[["x"]], frame["class"])
    assert f" {printed}" in fitted.rules_
    assert fitted.score(frame[["x"]], frame["class"]) == 1
    network = BayesNetClassifier(structure="naive").fit(frame[["x"]], frame["class"])
    assert network.score(frame[["x"]], frame["class"]) == 1


def test_ordered_categories_are_only_cut_between_neighbours():
    codes = np.tile(np.arange(6), 40)
    frame = pd.DataFrame({"x": pd.Categorical.from_codes(codes, SIZES, ordered=True)})
    rules = CharadeClassifier().fit(frame, codes % 2).model_.conditional
    for value in (rule.conditions[0].value for rule in rules):
        ranks = [SIZES.index(name) for name in ([value] if isinstance(value, str) else value)]
        assert ranks == list(range(ranks[0], ranks[-1] + 1))
    assert len(rules) > 1


def test_a_model_of_dates_refuses_numbers():
    model = rulesys.learn(RULES, frame_of(CASES["date"][0]), jobs=1).model("rules")
    with pytest.raises(RulesysError, match='"20210601" is not a date'):
        model.predict(pd.DataFrame({"x": [20210601]}))


def test_dates_subtract_to_a_length_of_time():
    spec = {"descriptors": {"own": "days = (x - 2021-04-02) / 86400 s"}}
    assert np.array_equal(rulesys.describe(spec, frame_of(CASES["date"][0]))["days"], STEPS)
    with pytest.raises(RulesysError, match="cannot be done with a date"):
        rulesys.describe({"descriptors": {"own": "y = 2 * x"}}, frame_of(CASES["date"][0]))


@pytest.mark.parametrize(
    ("text", "again"),
    [
        ("1969-12-31", "1969-12-31"),
        ("2021-06-01 00:00:00", "2021-06-01"),
        ("2021-06-01T12:30:00+02:00", "2021-06-01T10:30"),
        ("2021-06-01T12:30:05.25", "2021-06-01T12:30:05.250"),
    ],
)
def test_dates_are_written_as_briefly_as_they_can_be(text, again):
    assert date_text(read_date(text)) == again


def test_a_cut_between_dates_is_as_round_as_it_can_be():
    values = np.array(
        [read_date(t) for t in ("2021-06-01T20:10", "2021-06-02T03:00", "2021-06-02T03:00:02")]
    )
    cuts = on_calendar(values[:2] + 5, values)
    assert list(map(date_text, cuts)) == ["2021-06-02", "2021-06-02T03:00"]
