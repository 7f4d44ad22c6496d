"""Nothing of the user's is lost, and new speakers are not guessed in silence."""

import shutil
from pathlib import Path

import parselmouth
import pytest
from parselmouth.praat import call
from saved_runs import read_rows, table_rows, write_rows

from rulesys.corpus.annotations import read_tiers, textgrid
from rulesys.corpus.annotations.tiers import AnnotatedAudio, Tier

SPEC = """
data: {table: %s, target: kind, speaker: talker}
learners: {a: {type: bayes}, b: {type: neighbours}}
"""


@pytest.fixture
def project(cli, tmp_path):
    write_rows(tmp_path / "t.csv", table_rows(4, 9, "xyz"))
    (tmp_path / "s.yaml").write_text(SPEC % "t.csv")


def contents(folder):
    return {
        p.relative_to(folder).as_posix(): p.read_bytes() for p in folder.rglob("*") if p.is_file()
    }


@pytest.mark.usefixtures("project")
@pytest.mark.parametrize(
    "command",
    [
        "learn s.yaml --html t.csv",
        "learn s.yaml --html s.yaml",
        "learn s.yaml --html link.csv",
        "learn p.yaml --out .",
        "describe s.yaml --out t.csv",
        "init t.csv --out t.csv",
    ],
)
def test_no_command_replaces_what_it_reads(cli, tmp_path, command):
    shutil.copy("t.csv", "predictions.csv")
    (tmp_path / "p.yaml").write_text(SPEC % "predictions.csv")
    (tmp_path / "link.csv").hardlink_to("t.csv")
    before, ran = contents(tmp_path), cli(*command.split(), "--force")
    assert (ran.status, "this run reads" in ran.err, contents(tmp_path)) == (2, True, before)


@pytest.mark.usefixtures("project")
@pytest.mark.parametrize(
    "command", ["describe s.yaml --out mine.csv", "learn s.yaml --html mine.csv"]
)
def test_another_file_needs_force_unless_rulesys_wrote_it(cli, tmp_path, command):
    (tmp_path / "mine.csv").write_text("a,b\n1,2\n")
    assert "--force" in cli(*command.split()).err
    assert [cli(*command.split(), *force).status for force in (["--force"], [])] == [0, 0]


@pytest.mark.usefixtures("project")
def test_a_folder_holds_one_run_and_the_earlier_one_is_kept(cli, tmp_path):
    cli("learn", "s.yaml", "--out", "run")
    first = contents(tmp_path / "run")
    (tmp_path / "run/notes.txt").write_text("mine")
    assert "previous" not in cli("learn", "s.yaml", "--out", "run").err
    ran = cli("learn", "s.yaml", "--out", "run", "--only", "a", "--set", "data.classes=[x, y]")
    assert "run.previous" in ran.err
    assert set(contents(tmp_path / "run")) == {
        "a.json",
        "report.json",
        "predictions.csv",
        "notes.txt",
    }
    assert contents(tmp_path / "run.previous") | {"report.json": b""} == first | {
        "report.json": b""
    }


@pytest.mark.usefixtures("project")
def test_one_locked_file_leaves_the_whole_earlier_run(cli, tmp_path, monkeypatch):
    cli("learn", "s.yaml", "--out", "run")
    before, replace = contents(tmp_path), Path.replace

    def locked(source, target):
        if target.name == "predictions.csv":
            raise PermissionError(13, "Access is denied")
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", locked)
    ran = cli("learn", "s.yaml", "--out", "run", "--set", "learners.a.structure=naive")
    assert (ran.status, "predictions.csv: cannot write" in ran.err, contents(tmp_path)) == (
        2,
        True,
        before,
    )


@pytest.mark.usefixtures("project")
def test_names_that_other_systems_confuse_get_files_of_their_own(cli, tmp_path):
    changes = ("evaluation.subsets={e: true, E: x > -9}", "learners={con: {type: bayes}}")
    cli("learn", "s.yaml", "--out", "run", *(word for each in changes for word in ("--set", each)))
    assert {"e/con_.json", "E_/con_.json"} < set(contents(tmp_path / "run"))


@pytest.mark.parametrize("start", [0, 7])
def test_predict_adds_a_tier_to_the_users(segment_run, cli, tmp_path, start):
    """With `start`, the TextGrid keeps the times of a longer recording."""
    shutil.copytree(segment_run.source / "m01", tmp_path / "d")
    path = tmp_path / "d/m01-1.TextGrid"
    grid = parselmouth.read(str(path))
    call(grid, "Insert point tier", 2, "tones")
    call(grid, "Insert point", 2, 0.5, " H* ")
    call(grid, "Shift times by", start)
    grid.save(str(path))
    for out in ("elsewhere", "d", "d"):
        assert (
            cli("predict", segment_run.folder / "rules.json", "d", "--out", out, "--force").status
            == 0
        )
        tiers = {
            t.name: t for t in read_tiers(tmp_path / out / path.name, AnnotatedAudio("", 16000))
        }
        phones, ours = tiers["phones"], tiers["rules"]
        assert " ".join(tiers) == ("phones tones rules" if out == "d" else "rules phones tones")
        assert [i.start for i in ours.intervals] == pytest.approx(
            [i.start for i in phones.intervals]
        )
    assert call(parselmouth.read(str(path)), "Get label of point", 2, 1) == " H* "


def test_a_corrected_prediction_is_not_lost_to_the_next(frame_run, cli, tmp_path):
    (tmp_path / "out").mkdir()
    path = tmp_path / "out/m01-1.TextGrid"
    path.write_text(textgrid.written([Tier.of("nb", [(0, 1, "corrected")])], 1))
    cli(
        "predict",
        frame_run.folder / "nb.json",
        frame_run.source / "m01/m01-1.wav",
        "--out",
        "out",
        "--force",
    )
    new, earlier = read_tiers(path, AnnotatedAudio("", 16000))
    assert (earlier.name, earlier.intervals[0].label, new.name) == ("nb 2", "corrected", "nb")


def test_a_folder_of_several_voices_is_not_taken_for_one(segment_run, cli, tmp_path):
    (tmp_path / "d").mkdir()
    for path in segment_run.source.glob("*/*"):
        shutil.copy(path, tmp_path / "d")
    predict = ("predict", segment_run.folder / "gauss.json", "--format", "csv", "--out")
    refused = cli(*predict, "mixed", "d")
    assert (refused.status, "--fields" in refused.err) == (2, True)
    cli(*predict, "named", "d", "--fields", "(?P<speaker>[^/-]+)-[^/]*$")
    cli(*predict, "apart", segment_run.source)
    assert read_rows(tmp_path / "named/f02-1.csv") == read_rows(tmp_path / "apart/f02/f02-1.csv")


@pytest.mark.usefixtures("project")
@pytest.mark.parametrize(
    ("method", "status", "words"), [("centre", 2, "several tokens"), ("offset", 0, "each row")]
)
def test_rows_without_speakers_are_not_normalised_in_silence(cli, tmp_path, method, status, words):
    cli(
        "learn",
        "s.yaml",
        "--out",
        "run",
        "--set",
        f"descriptors.own='v = relative(x, method: {method})'",
    )
    (tmp_path / "new.csv").write_text("x,y\n0,1\n2,1\n4,1\n")
    ran = cli("predict", "run/b.json", "new.csv", "--out", "out")
    assert (ran.status, words in ran.err) == (status, True)
    assert cli("predict", "run/b.json", "new.csv", "--out", "one", "--speaker", "me").status == 0
