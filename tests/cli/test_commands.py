import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import typer.main
import yaml
from saved_runs import AWKWARD, RULES, table_rows, table_spec, write_rows

from rulesys.cli import app

LEARNERS = {"rules": RULES, "tan": {"type": "bayes"}, "near": {"type": "neighbours"}}


@pytest.fixture
def spec(tmp_path):
    table = write_rows(tmp_path / "table.csv", table_rows())
    (tmp_path / "mine.yaml").write_text(
        yaml.safe_dump(table_spec(table, LEARNERS), sort_keys=False)
    )
    return "mine.yaml"


def check_contract(printed):
    report = json.loads(printed)
    assert list(report)[:5] == ["format", "examples", "speakers", "classes", "results"]
    assert (report["format"], report["examples"], report["speakers"]) == (1, 180, 12)
    assert report["classes"] == dict.fromkeys(AWKWARD, 60)
    for result in report["results"]:
        assert (result["type"], result["subset"]) == (LEARNERS[result["learner"]]["type"], "all")
        assert result["accuracy"] + result["substitution"] + result["rejection"] == pytest.approx(1)
        assert result["balanced_accuracy"] == pytest.approx(result["accuracy"])
        assert result["majority"] == pytest.approx(1 / 3)
        assert result["interval"][0] < result["accuracy"] <= result["interval"][1]
        assert min(result["fit_seconds"], result["predict_seconds"]) >= 0
        if result["type"] == "charade":
            assert 0 < result["rules"] <= result["conditions"]
        else:
            assert result["rules"] is result["conditions"] is None
    return [result["learner"] for result in report["results"]]


def test_learn_and_evaluate_keep_the_json_contract(cli, spec, tmp_path):
    assert check_contract(cli("learn", spec, "--json").out) == list(LEARNERS)
    written = {path.name for path in (tmp_path / "runs" / "mine").iterdir()}
    assert written == {"report.json", "predictions.csv", "rules.json", "tan.json", "near.json"}
    evaluated = cli("evaluate", "runs/mine/rules.json", "--data", "table.csv", "--json")
    assert check_contract(evaluated.out) == ["rules"]
    assert check_contract(cli("learn", spec, "--json", "--only", "tan, near").out) == [
        "tan",
        "near",
    ]


@pytest.mark.parametrize("columns", [80, 120])
def test_every_view_fits_and_shows_labels_as_typed(cli, spec, monkeypatch, columns):
    monkeypatch.setenv("COLUMNS", str(columns))
    commands = [
        ("learn", spec),
        ("compare", "runs/mine", "runs/mine"),
        ("evaluate", "runs/mine/tan.json", "--data=table.csv"),
        ("rules", "runs/mine/rules.json"),
        ("rules", "runs/mine/near.json"),
        ("explain", "runs/mine/near.json", "table.csv", "--row=2"),
    ]
    for command in commands:
        ran = cli(*command)
        assert all(label in ran.out for label in AWKWARD), command
        assert all(len(line) <= columns and line == line.rstrip() for line in ran.out.splitlines())
    assert "[dim]" in cli("rules", "runs/mine/tan.json").out


def test_rules_of_one_class(cli, spec):
    cli("learn", spec, "--only=rules")
    shown = cli("rules", "runs/mine/rules.json", "--class", "[i]").out
    assert re.search(r"\+ row \d+", shown)
    assert "a:b:c" not in shown
    lines = cli("rules", "runs/mine/rules.json", "--class", "[i]", "--text").out.splitlines()
    assert lines and all('"[i]"' in line for line in lines)


def test_explain_as_json(cli, spec):
    cli("learn", spec, "--only=tan")
    why = json.loads(cli("explain", "runs/mine/tan.json", "table.csv", "--row=3", "--json").out)
    assert (why["place"], why["decision"]) == ("row 3", "a:b:c")
    assert sum(why["probabilities"].values()) == pytest.approx(1)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["learn", "absent.yaml"], "absent.yaml"),
        (["learn", "broken.yaml"], "broken.yaml:"),
        (["learn", "mine.yaml", "--set", "learners.tan.structur=naive"], "structure"),
        (["learn", "mine.yaml", "--only", "tna"], "tan"),
        (["learn", "mine.yaml", "--html", "table.csv/page.html"], "cannot write"),
        (["learn", "demo", "--data", "absent"], "absent"),
        (["learn", "demo", "--data", "corpus"], "m01-1.wav"),
        (["rules", "table.csv"], "table.csv"),
        (["explain", "absent.json", "table.csv", "--row=1"], "absent.json"),
        (["predict", "mine.yaml", "table.csv", "--out=runs"], "mine.yaml"),
        (["compare", "corpus"], "report.json"),
    ],
)
def test_bad_input_exits_with_2_and_writes_nothing(cli, spec, speech, tmp_path, arguments, message):
    (tmp_path / "broken.yaml").write_text("learners: [\n")
    shutil.copytree(speech / "m01", tmp_path / "corpus")
    (tmp_path / "corpus" / "m01-1.wav").write_text("not audio")
    ran = cli(*arguments)
    assert (ran.status, ran.out) == (2, "")
    assert message in ran.err
    assert not (tmp_path / "runs").exists()


def test_help_loads_no_numerical_library():
    code = "import sys, rulesys.cli; print(sorted({'numpy', 'numba', 'scipy'} & set(sys.modules)))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"


def test_the_manual_names_every_command_and_flag():
    manual = (Path(__file__).parents[2] / "docs" / "commands.md").read_text(encoding="utf-8")
    for name, command in typer.main.get_command(app).commands.items():
        flags = [flag for each in command.params for flag in each.opts if flag.startswith("--")]
        assert [word for word in (f"rulesys {name}", *flags) if word not in manual] == []
