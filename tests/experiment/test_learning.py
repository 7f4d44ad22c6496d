import json
from collections import Counter

import numpy as np
import pytest
from saved_runs import COUNT, RULES, read_rows, run, table_rows, table_spec, write_rows

from rulesys.errors import RulesysError
from rulesys.experiment.comparison import compare
from rulesys.experiment.reports import report_json

NB = {"nb": {"type": "bayes", "structure": "naive"}}
LEARNERS = {
    "rules": RULES,
    "count": {**COUNT, "confidence": 0.6},
    "tan": {"type": "bayes", "bins": 4},
    "omi": {"type": "bayes", "structure": "tan-omi", "parameters": "cl", "bins": 4},
    "gauss": {"type": "bayes", "nodes": "gaussian"},
    "euclid": {"type": "neighbours"},
}


def test_figures_are_those_of_the_saved_predictions(table_run):
    rows = read_rows(table_run.folder / "predictions.csv")
    assert sorted(int(row["row"]) for row in rows) == list(range(1, 181))
    assert len({(row["speaker"], row["fold"]) for row in rows}) == 12
    for result in table_run.outcome.report.results:
        chosen = [(row["class"], row[result.learner]) for row in rows]
        assert result.accuracy == pytest.approx(np.mean([a == b for a, b in chosen]))
        assert result.rejection == pytest.approx(np.mean([not b for _, b in chosen]))


def test_predictions_have_the_probabilities_that_decided(table_run, frame_run):
    rows, classes = read_rows(table_run.folder / "predictions.csv"), table_run.model("nb").classes
    for row in rows:
        shares = {name: float(row[f"nb p({name})"]) for name in classes}
        assert sum(shares.values()) == pytest.approx(1, abs=1e-5)
        assert max(shares, key=shares.get) == row["nb"]
    assert not [name for name in rows[0] if name.startswith(("count p", "euclid p"))]
    frames = read_rows(frame_run.folder / "predictions.csv")
    sure = np.array([float(row["nb p"]) for row in frames])
    right = np.array([row["nb"] == row["class"] for row in frames])
    assert sure[right].mean() > sure[~right].mean()


def test_held_out_errors_can_be_found_and_heard(segment_run):
    row = read_rows(segment_run.folder / "predictions.csv")[0]
    assert (segment_run.source / row["file"]).is_file()
    assert float(row["start"]) < float(row["time"]) < float(row["end"])


def test_with_shuffled_classes_every_learner_is_near_chance(tmp_path):
    rows = table_rows(each=50)
    for row, kind in zip(rows, np.random.default_rng(0).permutation(600) % 3, strict=True):
        row["kind"] = "abc"[kind]
    report = run(table_spec(write_rows(tmp_path / "t.csv", rows), LEARNERS)).report
    for result in report.results:
        # Three and a half standard errors, with a rejection taken as a guess.
        assert result.accuracy + result.rejection / 3 == pytest.approx(1 / 3, abs=0.067)


def test_shuffled_speech_is_near_chance_too(speech, tmp_path):
    rng, rows = np.random.default_rng(0), []
    for audio in sorted(speech.rglob("*.wav")):
        for at, kind in enumerate(rng.permutation(20) % 2):
            rows.append(
                {"file": audio.stem, "start": at / 10, "end": (at + 1) / 10, "label": "ab"[kind]}
            )
    spec = {
        "data": {
            "root": str(speech),
            "labels": {"table": str(write_rows(tmp_path / "t.csv", rows))},
        },
        "descriptors": {"cues": "window 25 ms\nloud = relative(energy())"},
        "learners": {"rules": RULES, "csp": {"type": "neighbours", "distance": "csp"}},
    }
    for result in run(spec).report.results:
        assert result.accuracy + result.rejection / 2 == pytest.approx(0.5, abs=0.11)


def test_results_do_not_depend_on_the_number_of_jobs(table_file, tmp_path):
    reports = []
    for jobs in (1, 3):
        outcome = run(table_spec(table_file, LEARNERS), tmp_path / str(jobs), jobs)
        reports.append(json.loads(report_json(outcome.report, whole=True)))
        for result in reports[-1]["results"]:
            del result["fit_seconds"], result["predict_seconds"]
    assert reports[0] == reports[1]
    for name in ["predictions.csv", *(f"{learner}.json" for learner in LEARNERS)]:
        assert (tmp_path / "1" / name).read_bytes() == (tmp_path / "3" / name).read_bytes()


@pytest.fixture
def dialects(speech, tmp_path):
    """An invented trait, which nothing in the speech carries but the speaker's voice."""
    speakers = sorted(path.name for path in speech.iterdir() if path.is_dir())
    rows = [{"speaker": name, "dialect": "ab"[at % 2]} for at, name in enumerate(speakers)]
    data = {"speakers": str(write_rows(tmp_path / "speakers.csv", rows)), "target": "dialect"}
    return {
        "data": {"root": str(speech), **data},
        "descriptors": {"cues": "window 25 ms\nloud = energy()"},
        "learners": NB,
    }


def test_a_speakers_trait_is_split_and_resampled_by_speaker(dialects):
    subset = run(dialects).report.subsets["all"]
    assert subset.split.endswith("by speaker")
    assert (subset.resampled, len(subset.totals)) == ("speaker", 6)


@pytest.mark.parametrize("split", [{"by": "recording"}, {"by": "example"}, {"first": 5}])
def test_a_speakers_trait_is_never_split_otherwise(dialects, split):
    with pytest.raises(RulesysError, match="reward knowing voices"):
        run({**dialects, "evaluation": {"split": split}})


def test_speakers_to_be_recognised_are_split_by_recording(dialects):
    dialects["data"]["target"] = "speaker"
    assert run(dialects).report.subsets["all"].split.endswith("by recording")


def test_one_speaker_is_split_by_recording_and_it_is_said(dialects, speech):
    subset = run({**dialects, "data": {"root": str(speech / "m01")}}).report.subsets["all"]
    assert subset.split == "2 folds by recording, as there is one speaker"


def test_a_broken_axiom_shows_an_example(tmp_path):
    rows = [
        {"x": x, "y": y, "k": k} for x, y, k in [(1, 1, "a"), (7, 9, "b"), (8, 2, "a"), (0, 0, "b")]
    ]
    spec = {
        "data": {"table": str(write_rows(tmp_path / "t.csv", rows)), "target": "k"},
        "descriptors": {"all": "x = x\ny = y\naxiom x > 5 => y > 5"},
        "learners": {"count": COUNT},
        "evaluation": {"split": {"folds": 2}},
    }
    with pytest.raises(RulesysError, match="1 of 4 examples, such as row 3, where x = 8, y = 2"):
        run(spec)


def test_subsets_are_learned_and_saved_apart(table_file, tmp_path):
    subsets = {"all": True, "north": 'dialect = "north"'}
    report = run(table_spec(table_file, NB, subsets=subsets), tmp_path).report
    assert {name: subset.tested for name, subset in report.subsets.items()} == {
        "all": 180,
        "north": 90,
    }
    assert (tmp_path / "north" / "nb.json").is_file()
    assert Counter(r["subset"] for r in read_rows(tmp_path / "predictions.csv"))["north"] == 90


def test_the_cues_that_carry_a_contrast_are_found(table_file):
    (result,) = run(table_spec(table_file, {"rules": RULES}, ablate=True)).report.results
    assert next(iter(result.chosen)) == "x"
    assert result.chosen["x"][0] == 3
    assert result.ablation["cues"].alone == result.ablation["idle"].without > 0.8
    assert result.ablation["idle"].alone == result.ablation["cues"].without < 0.45


def test_the_permutation_test_tells_a_contrast_from_none(table_file):
    learners = {**NB, "idle": {**NB["nb"], "use": ["idle"]}}
    real, idle = run(table_spec(table_file, learners, permutations=39)).report.results
    assert real.permutation.p == 1 / 40
    assert idle.permutation.p > 0.05
    assert real.permutation.chance == pytest.approx(1 / 3, abs=0.03)


def test_accuracy_within_a_field_stands_beside_the_field_alone(tmp_path):
    rows = table_rows()
    for at, row in enumerate(rows):
        row["hint"] = "first" if at % 3 == 0 else "other"
    report = run(table_spec(write_rows(tmp_path / "t.csv", rows), NB, within=["hint"])).report
    baseline = report.subsets["all"].baselines["hint"]
    assert baseline.values == {"first": (60, 1.0), "other": (120, 0.5)}
    assert baseline.accuracy == pytest.approx(2 / 3)
    (result,) = report.results
    assert result.within["hint"]["first"] == result.recall['<b>"x"']


def test_runs_are_paired_only_on_the_same_examples_and_folds(table_file, tmp_path):
    run(table_spec(table_file, NB), tmp_path / "a")
    run(table_spec(table_file, {"idle": {**NB["nb"], "use": ["idle"]}}), tmp_path / "b")
    run(table_spec(table_file, NB, seed=1), tmp_path / "c")
    paired, apart = compare([tmp_path / "a", tmp_path / "b" / "report.json", tmp_path / "c"])
    tests = {result.learner: result.p_against_best for result in paired.results}
    assert tests["a/nb"] is None
    assert tests["b/idle"] < 0.01
    assert [(r.learner, r.p_against_best) for r in apart.results] == [("c/nb", None)]
    assert "not paired" in apart.notes[0]


def test_stress_is_set_against_the_vowel_without_its_digit(data):
    spec = {
        "data": {"root": str(data / "librispeech"), "target": "stress"},
        "examples": {"where": 'label in ["AH0", "AH1", "EH1", "ER0"]'},
        "descriptors": {"length": "length = duration"},
        "learners": NB,
    }
    subset = run(spec).report.subsets["all"]
    values = subset.baselines["label"].values
    assert values == {"AH": (1192, pytest.approx(936 / 1192)), "EH": (286, 1), "ER": (230, 1)}
    assert "Guessing from label alone is more accurate" in subset.verdict
