import json
import subprocess
import sys
import tomllib
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import soundfile

import rulesys
from rulesys import RulesysError
from rulesys.corpus.synthetic import RATE, vowel

ROOT = Path(__file__).parents[1]
CUES = """
window 25 ms every 10 ms
let F = formants(count: 3)
F1 = median(F[1] over 20%..80%)
F2 = median(F[2] over 20%..80%)
"""
RULES = {"rules": {"type": "charade"}}


@pytest.fixture(scope="module")
def spec(speech):
    return {
        "data": {"root": speech, "classes": ["iy", "aa", "uw"]},
        "descriptors": {"cues": CUES},
        "learners": RULES | {"network": {"type": "bayes", "nodes": "discrete"}},
        "evaluation": {"split": {"by": "speaker", "folds": 2}},
    }


@pytest.fixture(scope="module")
def run(spec):
    return rulesys.learn(spec)


@pytest.fixture(scope="module")
def tokens():
    """Tone 2 is long; the others are short."""
    tone = np.arange(60) % 3 + 1
    return pd.DataFrame(
        {
            "length": np.where(tone == 2, 200, 100) + np.arange(60) % 7 + 0.5,
            "tone": pd.Categorical(tone),
            "note": [None, "x", 3, "y", "x"] * 12,
            "class": np.where(tone == 2, "<b>long</b>", "[red]short"),
        }
    )


@pytest.fixture(scope="module")
def tabular(tokens):
    return rulesys.learn({"learners": RULES}, tokens)


def test_the_command_line_starts_without_numpy():
    code = "import sys, rulesys, rulesys.cli; sys.exit('numpy' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_every_package_is_shipped():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    folders = {path.parent.relative_to(ROOT) for path in (ROOT / "rulesys").rglob("*.py")}
    assert {".".join(folder.parts) for folder in folders} <= set(listed)


def test_learn_gives_what_the_command_gives(run, spec, cli, tmp_path):
    (tmp_path / "spec.yaml").write_text(json.dumps(spec, default=str))
    printed = json.loads(cli("learn", "spec.yaml", "--json").out)["results"]
    frame = run.to_frame()
    assert frame.learner.tolist() == ["rules", "network"]
    assert frame.accuracy.tolist() == [result["accuracy"] for result in printed]
    assert frame[["low", "high"]].values.tolist() == [result["interval"] for result in printed]
    assert rulesys.load("runs/spec/rules.json").export() == run.model("rules").export()
    assert rulesys.learn("spec.yaml", only="network").to_frame().learner.tolist() == ["network"]


def test_a_run_is_saved_only_when_asked(tokens, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run = rulesys.learn({}, tokens, only=["rules"], overrides={"evaluation.split.folds": 2})
    assert not list(tmp_path.iterdir())
    assert run.report.subsets["all"].folds == 2
    assert len(run.predictions()) == 60
    run.save("out")
    run.save_html("out/report.html")
    names = {path.name for path in Path("out").iterdir()}
    assert names == {"report.json", "report.html", "predictions.csv", "rules.json"}


def test_describe_has_a_row_for_each_example(spec):
    frame = rulesys.describe(spec).to_frame()
    assert frame["class"].value_counts().to_dict() == {"iy": 12, "aa": 12, "uw": 12}
    medians = frame.groupby("class").F2.median()
    assert medians["iy"] > 2000 > 1400 > medians["uw"]


def test_files_are_labelled_as_by_the_command(run, speech, cli):
    model, files = run.model("rules"), [speech / "m01/m01-1.wav", speech / "f02/f02-1.wav"]
    model.save("model.json")
    cli("predict", "model.json", *files, "--out", "theirs")
    labelled = model.predict(files)
    labelled.save("ours")
    assert labelled.labels == labelled["label"].tolist()
    assert labelled["file"].tolist() == ["m01-1.wav"] * 3 + ["f02-1.wav"] * 3
    assert Path("ours/f02-1.TextGrid").read_text() == Path("theirs/f02-1.TextGrid").read_text()
    with pytest.raises(RulesysError, match="exists"):
        labelled.save("ours")


@pytest.mark.parametrize(
    ("name", "formants"), [("iy", (300, 2300, 3000)), ("aa", (750, 1250, 2500))]
)
def test_an_array_is_one_segment(name, formants, run):
    samples = 0.1 * vowel(np.array(formants, float), 120, 0.2, 1.0)
    assert run.model("network").predict(samples, RATE).labels == [name]
    assert run.model("network").explain(samples, RATE).decision == name


@pytest.mark.parametrize("dtype", ["float64", "int16", "int32"])
def test_an_array_is_labelled_as_its_file_is(dtype, speech):
    frames = {
        "data": {"root": speech, "classes": {"pause": [""], "vowel": ["aa", "iy"]}},
        "examples": {"unit": "frame", "every": "20 ms"},
        "descriptors": {"level": "window 20 ms\nloud = energy()"},
        "learners": {"network": {"type": "bayes"}},
        "evaluation": {"split": {"folds": 2}},
    }
    model, path = rulesys.learn(frames).model("network"), speech / "m01/m01-1.wav"
    pd.testing.assert_frame_equal(
        model.predict(*soundfile.read(path, dtype=dtype)).to_frame().drop(columns="file"),
        model.predict(path).to_frame().drop(columns="file"),
    )


def test_an_array_can_be_given_its_annotation(run, speech):
    samples, rate = soundfile.read(speech / "m01/m01-1.wav")
    labelled = run.model("rules").predict(samples, rate, labels=f"{speech}/m01/m01-1.TextGrid")
    assert sorted(labelled.labels) == ["aa", "iy", "uw"]


def test_data_frames(tabular, tokens):
    model = tabular.model("rules")
    new = pd.DataFrame({"tone": [2, 1, np.nan], "length": [203, 101, 99], "note": None})
    assert model.predict(new).labels == ["<b>long</b>", "[red]short", "[red]short"]
    assert model.explain(new, row=1).decision == "<b>long</b>"
    wrong = tokens.assign(**{"class": "[red]short"})
    wrong.loc[1, "class"] = "<b>long</b>"
    assert model.evaluate(wrong).to_frame().accuracy.item() == pytest.approx(41 / 60)


@pytest.mark.parametrize("learner", ["rules", "network"])
def test_the_terms_of_an_explanation_add_up(learner, run, speech):
    path, model = speech / "m01/m01-1.wav", run.model(learner)
    first = model.predict(path).to_frame().iloc[0]
    why = model.explain(path, at=(first.start + first.end) / 2)
    scores = why.to_frame().filter(like="score(").sum().to_numpy()
    shares = np.exp(scores) / np.exp(scores).sum()
    assert why.decision == first.predicted
    assert shares == pytest.approx(first.filter(like="p(").to_numpy(float), abs=1e-4)


def test_results_show_labels_as_text(tabular, tokens):
    model = tabular.model("rules")
    results = [tabular, model, model.rules(), model.predict(tokens), model.explain(tokens, row=1)]
    for result in results:
        assert "<b>long</b>" in repr(result)
        assert "&lt;b&gt;long" in result._repr_html_()
        assert "<b>" not in result._repr_html_()
    assert "[red]short" in repr(tabular)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda run: run.model("rule"), 'Did you mean "rules"'),
        (lambda run: run.model("rules", "men"), "Give one of: all"),
        (lambda run: run.model("network").rules(), "has no rules"),
        (lambda run: run.model("rules").predict([]), "nothing to label"),
        (lambda run: run.model("rules").predict([0.1, 0.2]), "from a float"),
        (lambda run: run.model("rules").predict(np.zeros(800)), "needs its rate"),
        (lambda run: run.model("rules").predict("a.wav", 8000), "only a NumPy array"),
        (lambda run: run.model("rules").predict(np.zeros((800, 2)), 8000), "one channel"),
        (lambda run: run.model("rules").predict(np.zeros(800, int), 8000), "full scale"),
        (lambda run: run.model("rules").predict(np.full(800, np.nan), 8000), "not numbers"),
        (lambda run: run.model("rules").predict(np.zeros(800), 8000).save("x"), "no file"),
        (lambda run: run.model("rules").predict(pd.DataFrame({"F1": [1]})), "from recordings"),
        (lambda run: run.model("rules").explain(np.zeros(800), 8000, against="i"), "no class"),
        (lambda run: run.model("rules").explain("."), "this is a folder"),
        (lambda run: rulesys.learn({"date": {}}), 'Did you mean "data"'),
        (lambda run: rulesys.learn({}, pd.DataFrame([[1, 2]], columns=["a", "a"])), 'named "a"'),
    ],
)
def test_bad_input_is_named(call, message, run):
    with pytest.raises(RulesysError, match=message):
        call(run)
