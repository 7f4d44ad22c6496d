"""Columns that give the class away, rows that belong together, and values that match nothing."""

import numpy as np
import pytest
from saved_runs import run, write_rows

from rulesys.errors import RulesysError
from rulesys.experiment.folds import divide
from rulesys.experiment.preparation import prepare
from rulesys.spec.loader import load_spec


def rows_in_units(units=24, each=8, **columns):
    """Units have random classes and their own formants. A column depends on unit and class."""
    rng, rows = np.random.default_rng(0), []
    for unit, k in enumerate(rng.permutation(units) % 2):
        centre = rng.normal([500, 1500], 60)
        for _ in range(each):
            f1, f2 = (centre + rng.normal(0, 4, 2)).round(1)
            own = {name: value(unit, k) for name, value in columns.items()}
            rows.append(own | {"F1": f1, "F2": f2, "class": "ab"[k]})
    return rows


def prepared(tmp_path, rows, data=(), **sections):
    table = {"table": write_rows(tmp_path / "t.csv", rows)} | dict(data)
    spec = load_spec({"data": table, **sections})
    experiment = prepare(spec)
    (division,) = divide(experiment.dataset, experiment.targets, spec.evaluation)
    return list(experiment.plans[0].testing), division.description, experiment.dataset.notes


@pytest.mark.parametrize(
    "name_of",
    [
        lambda unit, k: f"tok-{unit}",
        lambda unit, k: unit,
        lambda unit, k: 1000 * (k + 1) + 7 * unit,
        lambda unit, k: 100 * k + unit if unit else "",
    ],
)
def test_a_column_that_names_the_units_groups_the_folds(tmp_path, name_of):
    descriptors, split, _ = prepared(tmp_path, rows_in_units(wer=name_of))
    assert (descriptors, split) == (["F1", "F2"], "5 folds by wer")


def test_and_the_intervals_and_the_shuffles(tmp_path):
    rows = rows_in_units(speaker=lambda unit, k: f"s{unit % 2}", token=lambda unit, k: unit)
    spec = {
        "data": {"table": write_rows(tmp_path / "t.csv", rows)},
        "evaluation": {"permutations": 19},
    }
    report = run(spec | {"learners": {"nn": {"type": "neighbours"}}}).report
    assert (report.subsets["all"].split, report.subsets["all"].resampled) == (
        "2 folds by speaker",
        "token",
    )
    assert report.results[0].permutation.p > 0.05


def test_without_any_name_like_neighbours_stay_together(tmp_path):
    assert prepared(tmp_path, rows_in_units())[1] == "5 folds by stretch"
    assert prepared(tmp_path, rows_in_units(each=1, units=90))[1] == "5 folds by example"
    assert prepared(tmp_path, rows_in_units(), {"group": "row"})[1] == "5 folds by example"


@pytest.mark.parametrize(
    "respelling", [lambda unit, k: "ɑi"[k], lambda unit, k: k, lambda unit, k: "x" * k]
)
def test_a_respelling_is_left_out_and_groups_nothing(tmp_path, respelling):
    descriptors, split, notes = prepared(tmp_path, rows_in_units(90, 1, ipa=respelling))
    assert (descriptors, split) == (["F1", "F2"], "5 folds by example")
    assert "Left out, as each value goes with one class: column ipa." in notes


def test_the_user_can_still_name_it(tmp_path):
    rows = rows_in_units(90, 1, word=lambda unit, k: f"w{k}{'xy'[unit % 2]}")
    descriptors, split, notes = prepared(tmp_path, rows, descriptors={"mine": "word = word"})
    assert (descriptors, split) == (["word"], "5 folds by example")
    assert "gives the class away" in notes[-1]


def test_a_measure_that_separates_the_classes_is_kept(tmp_path):
    rng = np.random.default_rng(0)
    rows = [
        {"VOT": int(rng.normal(15 + 60 * (n % 2), 6)), "class": "bp"[n % 2]} for n in range(600)
    ]
    assert prepared(tmp_path, rows)[:2] == (["VOT"], "5 folds by example")


def test_serial_numbers_given_out_class_by_class(tmp_path):
    rows = rows_in_units(90, 1, account=lambda unit, k: 400_000 * (k + 1) + 7919 * unit % 90_001)
    descriptors, _, notes = prepared(tmp_path, rows)
    assert descriptors == ["F1", "F2"]
    assert "likely serial numbers" in notes[-1]


@pytest.mark.parametrize(
    ("name", "message"), [("", r"t\.csv:10: .* no speaker"), ("S0", "only in case")]
)
def test_a_blank_or_respelt_speaker_is_an_error(tmp_path, name, message):
    rows = rows_in_units(speaker=lambda unit, k: name if unit == 1 else f"s{unit}")
    with pytest.raises(RulesysError, match=message):
        prepared(tmp_path, rows)


@pytest.mark.parametrize(
    ("data", "sections", "message"),
    [
        ({}, {"examples": {"where": 'speaker != "S1"'}}, r'no speaker is "S1"[\s\S]*"s1"'),
        ({}, {"examples": {"where": 'not speaker in ["s1", "t9"]'}}, 'no speaker is "t9"'),
        ({}, {"examples": {"where": 'not matches(speaker, "S.*")'}}, "no speaker matches"),
        ({}, {"evaluation": {"subsets": {"x": 'speaker != "s99"'}}}, '"s99"'),
        ({"classes": {"one": ["a", "B"], "two": ["b"]}}, {}, r'no class is "B"[\s\S]*"b"'),
        ({"classes": {"one": ["a", {"match": "z+"}], "two": ["b"]}}, {}, 'no class matches "z'),
    ],
)
def test_a_value_that_matches_nothing(tmp_path, data, sections, message):
    rows = rows_in_units(speaker=lambda unit, k: f"s{unit}")
    with pytest.raises(RulesysError, match=message):
        prepared(tmp_path, rows, data, **sections)
    assert prepared(tmp_path, rows, data | {"allow_absent": True}, **sections)[0] == ["F1", "F2"]


def test_describe_works_with_one_class(cli, tmp_path):
    write_rows(tmp_path / "t.csv", [{"x": x / 2, "class": "a"} for x in range(3)])
    (tmp_path / "s.yaml").write_text("data: {table: t.csv}")
    assert cli("describe", "s.yaml", "--out", "d.csv").status == 0
    assert (tmp_path / "d.csv").read_text() == "row,class,x\n1,a,0\n2,a,0.5\n3,a,1\n"
    assert "only one class" in cli("learn", "s.yaml").err
