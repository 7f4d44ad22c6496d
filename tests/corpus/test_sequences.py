"""`data.join`."""

import json

import numpy as np
import pytest
import soundfile

import rulesys
from rulesys.corpus.annotations import textgrid
from rulesys.corpus.annotations.tiers import Tier
from rulesys.errors import RulesysError

# A tenth of a second each; "-" is a gap.
PHONES = "s tcl t iy1 kcl dcl d - pcl - p"


def write_take(folder, labels=PHONES, seed=0):
    folder.mkdir(parents=True)
    parts = [(at / 10, (at + 1) / 10, x) for at, x in enumerate(labels.split()) if x != "-"]
    soundfile.write(folder / "a.wav", np.random.default_rng(seed).normal(0, 0.1, 32000), 16000)
    (folder / "a.txt").write_text("".join(f"{a}\t{b}\t{x}\n" for a, b, x in parts))
    (folder / "a.csv").write_text(
        "file,start,end,label\n" + "".join(f"a,{a},{b},{x}\n" for a, b, x in parts)
    )
    return parts


def segments(root, join, **labels):
    data = {"root": str(root), "join": join, "labels": labels}
    table = rulesys.describe({"data": data, "descriptors": {"d": "length = duration"}}, jobs=1)
    names = ("previous", "label", "next", "length")
    return [(a or "", b, c or "", d) for a, b, c, d in zip(*(table[n] for n in names), strict=True)]


@pytest.mark.parametrize("labels", [{"extension": "txt", "format": "audacity"}, {"table": "a.csv"}])
def test_only_a_closure_that_touches_its_own_release_is_joined(tmp_path, labels):
    write_take(tmp_path / "anna")
    assert segments(tmp_path / "anna", "timit", **labels) == [
        ("", "s", "t", 100),
        ("s", "t", "iy1", 200),
        ("t", "iy1", "kcl", 100),
        ("iy1", "kcl", "d", 100),
        ("kcl", "d", "", 200),
        ("", "pcl", "", 100),
        ("", "p", "", 100),
    ]


def test_the_longest_sequence_wins_and_may_be_named(tmp_path):
    write_take(tmp_path / "anna", "s tcl t iy1 r")
    join = ["s tcl", "st = s tcl t", "ir = iy r"]
    found = segments(tmp_path, join, extension="txt", format="audacity", digits="drop")
    assert found == [("", "st", "ir", 300), ("st", "ir", "", 200)]


@pytest.mark.parametrize("join", ["timmit", ["tcl", "t"], ["t = tcl"]])
def test_one_label_is_no_sequence(tmp_path, join):
    with pytest.raises(RulesysError, match=r"data\.join") as refused:
        segments(tmp_path, join)
    assert "two or more labels" in refused.value.remedy


def test_joining_nothing_is_reported(cli, tmp_path):
    write_take(tmp_path / "corpus/anna")
    data = {"root": "corpus", "labels": {"table": "anna/a.csv"}, "join": "TCL T"}
    (tmp_path / "spec.yaml").write_text(json.dumps({"extends": "phones", "data": data}))
    ran = cli("check", "spec.yaml")
    assert "Nothing was joined" in ran.out + ran.err


def test_a_saved_model_joins_new_annotations(cli, tmp_path):
    for seed, name in enumerate(["corpus/anna", "corpus/bo", "new/cy"]):
        parts = write_take(tmp_path / name, "s tcl t " * 6, seed)
        grid = textgrid.written([Tier.of("phones", parts)], 2.0)
        (tmp_path / name / "a.TextGrid").write_text(grid)
    spec = {
        "data": {"root": "corpus", "labels": {"extension": "TextGrid"}, "join": "timit"},
        "descriptors": {"d": "length = duration"},
        "learners": {"rules": {"type": "charade"}},
    }
    rulesys.learn(spec, jobs=1).model("rules").save("rules.json")
    found = rulesys.load("rules.json").predict("new/cy/a.wav")
    assert found["predicted"].tolist() == ["s", "t"] * 6
    assert found["end"] - found["start"] == pytest.approx([0.1, 0.2] * 6)
