import csv
import json
import shutil

import numpy as np
import pyarrow.parquet
import pytest
import soundfile

from rulesys.corpus.annotations import textgrid
from rulesys.corpus.annotations.tiers import Tier

SPEC = """\
data: {root: c, speakers: speakers.csv}
descriptors:
  mine: |
    length = duration by cuts(150 ms)
    f0 = pitch()
    one = duration * 0
learners:
  rules: {type: charade}
"""


@pytest.fixture
def project(tmp_path):
    """Two speakers, each with a tone of 200 Hz labelled [i] and digital silence labelled =a:b:."""
    tier = Tier.of("phones", [(0.1, 0.3, "[i]"), (0.7, 0.8, "=a:b:")])
    tone = np.sin(2 * np.pi * 200 * np.arange(8000) / 16000) / 2
    for who, gain in (("al", 1), ("bo", 0.5)):
        (tmp_path / "c" / who).mkdir(parents=True)
        soundfile.write(tmp_path / "c" / who / "1.wav", np.pad(gain * tone, (0, 8000)), 16000)
        (tmp_path / "c" / who / "1.TextGrid").write_text(textgrid.written([tier], 1.0))
    (tmp_path / "c/speakers.csv").write_text("speaker,sex\nal,m\nbo,f\n")
    (tmp_path / "s.yaml").write_text(SPEC)
    return tmp_path


def test_csv_says_where_each_example_is(project, cli):
    assert cli("describe", "s.yaml", "--out", "d.csv").status == 0
    rows = list(csv.DictReader((project / "d.csv").read_text().splitlines()))
    keys = ("file", "time", "speaker", "sex", "class", "length")
    assert [[row[key] for key in keys] for row in rows[1:3]] == [
        ["al/1.wav", "0.75", "al", "m", "'=a:b:", "100"],
        ["bo/1.wav", "0.2", "bo", "f", "[i]", "200"],
    ]
    assert (float(rows[0]["f0"]), rows[1]["f0"]) == (pytest.approx(200, abs=1), "")


def test_parquet_with_symbols(project, cli):
    assert cli("describe", "s.yaml", "--out", "d.parquet", "--symbols").status == 0
    table = pyarrow.parquet.read_table(project / "d.parquet").to_pydict()
    assert table["class"] == 2 * ["[i]", "=a:b:"]
    assert table["length"][:2] == ["(150, inf]", "(-inf, 150]"]
    assert table["f0"][1] is None


@pytest.mark.parametrize("out", ["d.xlsx", "c/speakers.csv"])
def test_describe_refuses_other_formats_and_its_own_inputs(project, cli, out):
    assert cli("describe", "s.yaml", "--out", out).status == 2
    assert (project / "c/speakers.csv").read_text() == "speaker,sex\nal,m\nbo,f\n"


def test_check_reports_counts_and_weak_descriptors(project, cli):
    ran = cli("check", "s.yaml")
    assert ran.status == 0
    for part in ("[i]", "=a:b:", "al 2, bo 2", "16000 Hz (2 files)", "f0 (50%)", "so of no use: "):
        assert part in ran.out
    assert ran.out.partition("so of no use: ")[2].startswith(("one.", "f0, one."))
    assert json.loads(cli("check", "s.yaml", "--json").out) == {
        "format": 1,
        "examples": 4,
        "speakers": 2,
        "classes": {"=a:b:": 2, "[i]": 2},
    }


def test_check_reports_every_problem_at_once(project, cli):
    (project / "c/al/empty.wav").touch()
    text = SPEC.replace("pitch", "pich").replace("charade", "charade, maxrules: 3")
    text += "examples: {where: duraton > 1 ms}\nevaluation: {split: {by: sexe}}\n"
    (project / "s.yaml").write_text(text)
    ran = cli("check", "s.yaml")
    assert ran.status == 2
    assert "empty.wav" in ran.err
    for name in ("pitch", "max_rules", "duration", "sex"):
        assert f'Did you mean "{name}"' in ran.err


def test_a_bad_file_stops_learning_unless_it_is_skipped(speech, cli, tmp_path):
    shutil.copytree(speech, tmp_path / "c")
    path = tmp_path / "c/f06/f06-2.wav"
    path.write_bytes(path.read_bytes()[:9000])
    command = ("learn", "demo", "--data", "c", "--only", "tan")
    ran = cli(*command)
    assert (ran.status, "f06-2.wav" in ran.err, (tmp_path / "runs").exists()) == (2, True, False)
    assert "1 bad files skipped" in cli(*command, "--set", "data.skip_bad_files=true").out
