from dataclasses import replace

import pytest
from saved_runs import run, table_rows, table_spec, write_rows

from rulesys.learners.outline import Graph
from rulesys.prediction.explanation import Explanation, Term
from rulesys.report import models
from rulesys.report.comparison import report_view
from rulesys.report.console import show, text
from rulesys.report.explanations import explanation_view

WHY = Explanation(
    learner="rules",
    place="a.wav at 0.100 s",
    label=None,
    decision="a",
    rejection=None,
    winner="a",
    runner_up="b",
    overruled=None,
    overruled_by=None,
    scores={"a": 20, "b": 0},
    probabilities=None,
    frames=1,
    terms=[
        Term("rule", f"x > {k}", {"a": 1}, {"x": "30"}, conditions=[f"x > {k}"]) for k in range(20)
    ],
    nearest_miss=None,
    strips={},
    notes=[],
    meanings={},
)


@pytest.fixture
def printed(capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")

    def view(parts):
        show(parts)
        return capsys.readouterr().out

    return view


@pytest.fixture
def table(tmp_path):
    return write_rows(tmp_path / "table.csv", table_rows())


def test_text_is_never_markup_emoji_or_a_control_code(printed):
    assert printed([text("[red]:a:\x1b[2J")]) == "[red]:a:\\x1b[2J\n"


def test_rules_that_are_left_out_still_add_up(printed):
    lines = printed(explanation_view(WHY)).splitlines()
    assert sum(float(line.split()[0]) for line in lines if line.lstrip().startswith("+")) == 20
    assert "+14  14 more; --all shows them" in lines
    assert "x > 19" in printed(explanation_view(WHY, everything=True))


def test_strips(printed):
    bands = dict(zip("123456", ["mass", "mass", "valley", None, "valley", "mass"], strict=True))
    shown = printed(explanation_view(replace(WHY, strips={"band": bands, "gap": {"1, 2": "+++"}})))
    assert "  ████▁▁??▁▁██\n  1         6\n" in shown
    assert "gap  [1, 2] +++" in shown


def test_an_overruled_frame_is_said_to_be(printed):
    shown = printed(explanation_view(replace(WHY, decision="b", overruled="a")))
    assert "Viterbi smoothing overruled this frame: alone it scores highest as a" in shown


def test_a_tree_is_drawn_depth_first():
    parents = {"a": [], "b": ["a"], "c": ["a"], "d": ["b"]}
    assert Graph(parents, {}).in_tree_order() == [("a", 0), ("b", 1), ("d", 2), ("c", 1)]


def test_many_rules_are_summarised(printed, table, monkeypatch):
    monkeypatch.setattr(models, "MANY_RULES", 3)
    monkeypatch.setattr(models, "STRONGEST", 1)
    learners = {"count": {"type": "charade", "vote": "count", "confidence": 0.7}}
    model = run(table_spec(table, learners)).models["all"]["count"]
    summary = printed(models.model_view(model))
    assert (summary.count("    if "), "Most used" in summary) == (3, True)
    everything = printed(models.model_view(model, everything=True))
    assert everything.count("    if ") == len(model.fitted.models[0].rules) > 3


def test_a_grid_is_laid_out_as_one(printed, table):
    grid = {"set": ["cues", "idle"], "shape": ["naive", "tan-cmi"]}
    learner = {"grid": grid, "type": "bayes", "use": ["{set}"], "structure": "{shape}"}
    report = run(table_spec(table, {"{set}-{shape}": learner})).report
    header, _, cues, _ = (line.split() for line in printed(report_view(report)).splitlines()[-4:])
    assert header == ["subset", "set", "naive", "tan-cmi"]
    assert cues == ["all", "cues", *(f"{100 * r.accuracy:.1f}" for r in report.results[:2])]


def test_skewed_classes_and_few_speakers_are_said(printed, tmp_path):
    rows = [
        {**row, "kind": "rare" if at % 15 == 2 else "usual"} for at, row in enumerate(table_rows(6))
    ]
    spec = table_spec(
        write_rows(tmp_path / "t.csv", rows), {"nb": {"type": "bayes", "use": ["idle"]}}
    )
    shown = printed(report_view(run(spec).report))
    assert "Learners aim at balanced accuracy" in shown
    assert "intervals by row" in shown and "do not extend to new ones" in shown
    assert "No learner clearly beats guessing (50.0%)" in shown
