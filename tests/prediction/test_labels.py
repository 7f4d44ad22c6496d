import shutil
from itertools import pairwise

import numpy as np
import pytest
import soundfile
from parselmouth import praat, read
from saved_runs import read_rows, write_rows

from rulesys.dataset.options import InputOptions
from rulesys.experiment.evaluating import evaluate
from rulesys.prediction.explanation import explain
from rulesys.prediction.labels import predict
from rulesys.workers import Workers


def intervals(path):
    """The first tier of a TextGrid, as Praat reads it."""
    grid = read(str(path))
    questions = ("Get start time of interval", "Get end time of interval", "Get label of interval")
    count = praat.call(grid, "Get number of intervals", 1)
    return [[praat.call(grid, q, 1, at + 1) for q in questions] for at in range(count)]


def scores(prediction):
    return prediction.scores[prediction.rows]


@pytest.fixture
def bare(speech, tmp_path):
    """A recording with no annotation, and no other of its speaker."""
    (tmp_path / "new").mkdir()
    return shutil.copy(speech / "m01" / "m01-1.wav", tmp_path / "new" / "take.wav")


def test_a_reloaded_model_predicts_the_same(any_model):
    saved, name = any_model
    source = saved.source if saved.source.is_file() else saved.source / "f02" / "f02-2.wav"
    before, after = (
        predict(model, [source], InputOptions(), Workers())[0]
        for model in (saved.outcome.models["all"][name], saved.model(name))
    )
    assert np.array_equal(before.chosen, after.chosen)
    assert before.scores == pytest.approx(after.scores, rel=1e-6, abs=1e-6)


@pytest.mark.parametrize("name", ["rules", "nb"])
def test_evaluate_agrees_with_predict_frame_for_frame(frame_run, cli, tmp_path, name):
    cli("predict", frame_run.folder / f"{name}.json", frame_run.source, "--out=o", "--format=csv")
    model, predicted = frame_run.model(name), {}
    for path in (tmp_path / "o").rglob("*.csv"):
        predicted |= {(row["file"], row["time"]): row["predicted"] for row in read_rows(path)}
    matrix = np.zeros((3, 4), int)
    for row in read_rows(frame_run.folder / "predictions.csv"):
        chosen = predicted[row["file"].split("/")[1], row["time"]]
        matrix[model.classes.index(row["class"]), [*model.classes, ""].index(chosen)] += 1
    (result,) = evaluate(model, frame_run.source, (), Workers()).results
    assert result.confusion.tolist() == matrix.tolist()
    assert 0.6 < result.accuracy < 1


def test_evaluate_agrees_with_predict_on_segments(segment_run):
    model, matrix = segment_run.model("rules"), np.zeros((10, 11), int)
    for path in sorted(segment_run.source.rglob("*.wav")):
        (prediction,) = predict(model, [path], InputOptions(), Workers())
        truth = prediction.columns()["label"].codes(model.classes)
        np.add.at(matrix, (truth, prediction.chosen[prediction.rows]), 1)
    (result,) = evaluate(model, segment_run.source, (), Workers()).results
    assert result.confusion.tolist() == matrix.tolist()


@pytest.mark.parametrize(("kind", "name"), [("segment", "gauss"), ("frame", "rules")])
def test_one_file_is_heard_with_its_speakers_others(request, kind, name):
    saved = request.getfixturevalue(f"{kind}_run")
    model, audio = saved.model(name), saved.source / "m03" / "m03-2.wav"
    whole = next(
        p for p in predict(model, [saved.source], InputOptions(), Workers()) if p.source == audio
    )
    (alone,) = predict(model, [audio], InputOptions(), Workers())
    assert scores(alone) == pytest.approx(scores(whole), abs=1e-3)
    time = float(whole.columns()["time"].values[5])
    why = explain(model, audio, time, None, InputOptions(), Workers())
    assert list(why.scores.values()) == pytest.approx(scores(whole)[5], abs=1e-3)
    (told,) = predict(model, [audio], InputOptions(speaker="someone"), Workers())
    assert "files heard: 1" in told.bound.dataset.notes[-1]
    assert "files heard: 2" in alone.bound.dataset.notes[-1]


def test_a_segment_model_labels_the_annotations_intervals(segment_run, cli, tmp_path):
    audio = segment_run.source / "m01" / "m01-1.wav"
    assert cli("predict", segment_run.folder / "csp.json", audio, "--out=o").status == 0
    # Every token is its own nearest reference.
    written, given = (
        intervals(tmp_path / "o/m01-1.TextGrid"),
        intervals(audio.with_suffix(".TextGrid")),
    )
    assert [label for *_, label in written] == [label for *_, label in given]
    assert [end for _, end, _ in written] == pytest.approx([end for _, end, _ in given], abs=1e-6)


def test_frames_become_runs_that_fill_the_recording(frame_run, cli, bare, tmp_path):
    for format in ("textgrid", "audacity"):
        cli("predict", frame_run.folder / "nb.json", bare, "--out=o", "--format", format)
    runs = intervals(tmp_path / "o/take.TextGrid")
    assert (runs[0][0], runs[-1][1]) == (0, pytest.approx(soundfile.info(bare).duration))
    assert all(one[1] == other[0] and one[2] != other[2] for one, other in pairwise(runs))
    lines = [line.split("\t") for line in (tmp_path / "o/take.txt").read_text().splitlines()]
    assert [[pytest.approx(float(a)), pytest.approx(float(b)), c] for a, b, c in lines] == runs


def test_a_file_is_replaced_only_by_force(frame_run, cli, bare):
    work = bare.with_suffix(".TextGrid")
    work.write_text("a week of labelling")
    command = ("predict", frame_run.folder / "nb.json", bare, "--out", bare.parent)
    refused = cli(*command)
    assert (refused.status, work.read_text()) == (2, "a week of labelling")
    assert "--force" in refused.err
    assert cli(*command, "--force").status == 0
    assert intervals(work)


def test_a_bad_file_stops_everything_unless_skipped(frame_run, cli, bare, tmp_path):
    bare.with_name("bad.wav").write_text("not audio")
    command = ("predict", frame_run.folder / "nb.json", bare.parent, "--out=o")
    assert cli(*command).status == 2
    assert not (tmp_path / "o").exists()
    skipped = cli(*command, "--skip-bad-files")
    assert "bad.wav" in skipped.err
    assert [path.name for path in (tmp_path / "o").iterdir()] == ["take.TextGrid"]


def test_events_stand_in_for_a_missing_annotation(segment_run, cli, bare, tmp_path):
    command = ("predict", segment_run.folder / "csp.json", bare, "--out=o")
    assert "--events" in cli(*command).err
    assert cli(*command, "--events").status == 0
    found = intervals(tmp_path / "o/take.TextGrid")
    given = intervals(segment_run.source / "m01" / "m01-1.TextGrid")
    right = [
        any(low <= (start + end) / 2 < high and chosen == label for low, high, chosen in found)
        for start, end, label in given
        if label
    ]
    assert np.mean(right) >= 0.7


def test_events_are_kept_within_chosen_intervals(segment_run, cli, tmp_path):
    audio = segment_run.source / "m01" / "m01-1.wav"
    model = segment_run.folder / "csp.json"
    cli("predict", model, audio, "--out=o", "--format=csv", "--within=iy", "--within=s")
    spans = [
        span for *span, label in intervals(audio.with_suffix(".TextGrid")) if label in ("iy", "s")
    ]
    found = [
        [float(row[k]) for k in ("start", "time", "end")]
        for row in read_rows(tmp_path / "o/m01-1.csv")
    ]
    assert len(found) >= len(spans) == 2
    for start, time, end in found:
        assert any(low - 1e-6 <= start <= time <= end <= high + 1e-6 for low, high in spans)
    assert (
        "no interval is labelled zz" in cli("predict", model, audio, "--out=p", "--within=zz").err
    )


def test_new_rows_need_only_the_columns_that_are_read(table_run, cli, tmp_path):
    rows = [{"noise": 0, "hue": "mauve", "top-left": "", "x": x} for x in (-1, 5)]
    ran = cli(
        "predict", table_run.folder / "nb.json", write_rows(tmp_path / "t.csv", rows), "--out=o"
    )
    assert "2 in hue" in ran.err
    assert [row["predicted"] for row in read_rows(tmp_path / "o/t.csv")] == ['<b>"x"', "a:b:c"]
    lacking = write_rows(tmp_path / "u.csv", [{"noise": 0, "hue": "red", "top-left": 1}])
    ran = cli("predict", table_run.folder / "nb.json", lacking, "--out=o")
    assert (ran.status, 'column or field "x"' in ran.err) == (2, True)


def test_labels_never_overwrite_their_table(table_run, cli):
    table = table_run.source
    before = table.read_bytes()
    ran = cli("predict", table_run.folder / "nb.json", table, "--out", table.parent, "--force")
    assert (ran.status, table.read_bytes()) == (2, before)


@pytest.mark.parametrize("flag", ["--events", "--within=iy", "--tier=words"])
def test_flags_for_segments_are_refused_for_frames(frame_run, cli, bare, flag):
    ran = cli("predict", frame_run.folder / "nb.json", bare, "--out=o", flag)
    assert (ran.status, "is for models of segments" in ran.err) == (2, True)
