import json
from pathlib import Path

import numpy as np
import pytest
from partly_coded import NETWORK, saved, table_spec, tokens
from saved_runs import write_rows

import rulesys
from rulesys.autocoding.choosing import Guesses
from rulesys.autocoding.review import review_order


def coded(rows, tmp_path, **sections):
    return rulesys.code(table_spec(write_rows(tmp_path / "t.csv", rows), **sections), jobs=1)


def test_flagrant_slips_come_first_and_agreed_codes_last():
    first = np.array([0.9, 0.55, 0.999, 0.6, 0.51])
    guesses = Guesses(np.zeros(5, int), np.column_stack([first, 1 - first]))
    assert review_order(guesses, np.array([-1, -1, 1, 1, 0])).tolist() == [3, 2, 1, 4, 5]


def test_a_slip_of_the_ear_is_shown_and_kept(tmp_path):
    rows, _ = tokens(apart=8)
    rows[0]["variant"] = "r"
    sheet = coded(rows, tmp_path)
    assert [sheet[name][0] for name in ("variant", "predicted", "review")] == ["r", "0", 1]
    assert sheet.trust.disputed == 1


def test_what_is_expected_is_what_the_uncoded_tokens_get(tmp_path):
    """Classes two deviations apart can be told 84.1% of the time, with an AUC of 0.921."""
    rows, truth = tokens(speakers=20, each=200, apart=2)
    sheet = coded(rows, tmp_path)
    uncoded = np.flatnonzero([not row["variant"] for row in rows])
    right = (sheet["predicted"] == truth)[uncoded[np.argsort(sheet["review"][uncoded])]]
    for step, tokens_checked in zip(sheet.trust.checking, (0, 200, 400), strict=True):
        assert step.tokens == (sheet["review"][uncoded] <= (step.review or 0)).sum()
        assert step.tokens == tokens_checked
        got = 1 - (~right[step.tokens :]).sum() / len(right)
        assert step.accuracy == pytest.approx(got, abs=0.03)
    assert sheet.trust.accuracy == pytest.approx(0.841, abs=0.025)
    assert sheet.trust.auc == pytest.approx(0.921, abs=0.02)
    assert sheet.trust.calibration_error < 0.03
    assert not sheet.trust.more_coding.helps


def noise(speakers, each, columns, shift=0.0):
    rows, truth = tokens(speakers, each)
    values = np.random.default_rng(1).normal(size=(len(rows), columns))
    values += shift * (truth == "r")[:, None]
    names = [f"x{at}" for at in range(columns)]
    pairs = zip(rows, values.round(2), strict=True)
    return [row | dict(zip(names, own, strict=True)) for row, own in pairs], names


def test_choosing_among_many_learners_does_not_flatter(tmp_path):
    rows, names = noise(10, 20, 40)
    sheet = coded(
        rows,
        tmp_path,
        descriptors={name: f"{name} = {name}" for name in names},
        learners={name: NETWORK | {"use": [name]} for name in names},
    )
    assert sheet.trust.accuracy < sheet.report.ranked("all")[0].accuracy
    assert "not clearly better than always giving one class" in repr(sheet)


def test_a_speakers_codes_have_no_part_in_their_predictions(tmp_path):
    rows, names = noise(10, 20, 4, shift=0.7)
    sections = {
        "descriptors": {name: f"{name} = relative({name})" for name in names},
        "learners": {name: NETWORK | {"use": [name]} for name in names},
    }
    swapped = [row | {"variant": {"0": "r", "r": "0", "": ""}[row["variant"]]} for row in rows[:20]]
    own = [at for at in range(20) if rows[at]["variant"]]
    before, after = (coded(each, tmp_path, **sections) for each in (rows, swapped + rows[20:]))
    assert before["p(r)"][own].tolist() == after["p(r)"][own].tolist()
    assert before["p(r)"][20:].tolist() != after["p(r)"][20:].tolist()


def test_more_coding_helps_where_the_cues_are_many_and_weak(tmp_path):
    rows, names = noise(20, 60, 300, shift=0.16)
    cues = "\n".join(f"{name} = {name}" for name in names)
    more = coded(rows, tmp_path, descriptors={"cues": cues}).trust.more_coding
    assert [step.tokens for step in more.curve] == [120, 240, 480]
    assert more.helps


@pytest.mark.parametrize("women", [0, 1.5])
def test_coding_that_is_biased_by_sex_is_reported(cli, women):
    rows, _ = tokens(speakers=16, each=40, apart=2, women=women)
    rows += [rows[2] | {"speaker": "new", "sex": "x"}]
    write_rows(Path("tokens.csv"), rows)
    spec = saved(table_spec(evaluation={"within": ["sex"]}))
    groups = json.loads(cli("code", spec, "--out=o.csv", "--json").out)["coding"]["within"]["sex"]
    men, females = (groups[sex]["classes"]["r"] for sex in "mf")
    assert (men["true"], females["true"], groups["x"]["accuracy"]) == (0.5, 0.5, None)
    assert (females["predicted"] - men["predicted"] > 0.25) == females["biased"] == bool(women)
    printed = " ".join(cli("code", spec, "--out=o.csv").out.split())
    assert ("The coding is biased by sex" in printed) == bool(women)
    assert "You coded no token whose sex is x" in printed


def test_a_model_that_reads_the_group_is_pointed_out(tmp_path):
    sections = {"descriptors": {"cues": "x = x\nsex = sex"}, "evaluation": {"within": "sex"}}
    notes = coded(tokens()[0], tmp_path, **sections).report.notes
    assert any(note.startswith("A descriptor reads sex") for note in notes)


@pytest.mark.parametrize("own", [False, True])
def test_a_rare_class_is_favoured_only_at_the_users_word(tmp_path, own):
    rows, truth = tokens(speakers=20, each=80, apart=1.5)
    rows = [row for at, row in enumerate(rows) if truth[at] == "0" or at % 20 < 4]
    sections = {"evaluation": {"measure": "balanced"}} if own else {"extends": "discover"}
    share = coded(rows, tmp_path, **sections).trust.overall.classes["r"]
    assert (share.predicted > share.true) == own
