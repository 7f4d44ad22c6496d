"""Who speaks, from the paths and the voices."""

import json
import shutil

import numpy as np
import pytest
import soundfile

from rulesys.corpus.annotations import textgrid
from rulesys.corpus.annotations.tiers import Tier
from rulesys.corpus.synthetic import RATE, VOWELS, vowel

PITCHES = {"anna": 215, "ben": 105, "cai": 135, "dee": 175}


def say(path, who, labels, annotated=True):
    rng = np.random.default_rng(list(str(path)[-20:].encode()))
    pitch = PITCHES[who] * np.exp(rng.normal(0, 0.015))
    samples = np.concatenate([0.1 * vowel(np.array(VOWELS[label]), pitch, 0.2) for label in labels])
    path.parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(f"{path}.wav", samples + rng.normal(0, 1e-3, len(samples)), RATE)
    if annotated:
        tier = Tier.of("phones", [(k / 5, (k + 1) / 5, label) for k, label in enumerate(labels)])
        path.with_name(f"{path.name}.TextGrid").write_text(textgrid.written([tier], 0))


def seen(cli):
    ran = cli("check", "spec.yaml", "--json")
    assert ran.status == 0, ran.err
    report = json.loads(ran.out)
    return report["speakers"], report["examples"]


@pytest.mark.parametrize(
    "layout",
    [
        "{split}/list{t}/ex_{n}_{t}",
        "day{t}/{who}",
        "{who}_day{t}/a",
        "{who}/day{t}/a",
        "07-{t}-{n}",
        "{split}/{who}/{t}",
    ],
)
def test_folders_and_parts_that_are_no_speakers(cli, tmp_path, layout):
    for n, who in enumerate(PITCHES, 101):
        for t in range(4):
            name = layout.format(who=who, n=n, t=t, split=("train", "test")[t % 2])
            say(tmp_path / "c" / name, who, ["iy", "aa"])
    assert cli("init", "c").status == 0
    assert seen(cli) == (4, 32)


@pytest.mark.parametrize(
    "names", [("VP01_read", "VP02_read", "VP03_read", "VP04_read"), ("f01", "m02", "m03", "f04")]
)
def test_one_recording_a_speaker(cli, tmp_path, names):
    for name, who in zip(names, PITCHES, strict=True):
        say(tmp_path / "c" / name, who, ["iy", "aa", "iy", "aa"])
    assert f"(4: {min(names).removesuffix('_read')}," in cli("init", "c").out
    assert seen(cli) == (4, 16)


def test_one_voice_in_numbered_recordings(cli, tmp_path):
    for take in range(6):
        say(tmp_path / "c" / f"{take:03}", "ben", ["iy", "aa"])
    cli("init", "c")
    assert seen(cli) == (1, 12)


def test_copies_are_no_more_speakers(cli, tmp_path):
    for who in PITCHES:
        say(tmp_path / "c" / who / "a", who, ["iy", "aa"])
        shutil.copytree(tmp_path / "c" / who, tmp_path / "c" / "backup" / who)
    samples, _ = soundfile.read(tmp_path / "c/backup/ben/a.wav", dtype="int16")
    soundfile.write(tmp_path / "c/backup/ben/a.flac", samples, RATE)
    (tmp_path / "c/backup/ben/a.wav").unlink()
    cli("init", "c")
    assert seen(cli) == (4, 8)
    assert "4 recordings that are copies" in cli("check", "spec.yaml").out


def test_an_interview_copied_for_each_speakers_labels_is_kept(cli, tmp_path):
    say(tmp_path / "c/anna/a", "anna", ["iy", "aa", "iy", "aa"])
    shutil.copytree(tmp_path / "c/anna", tmp_path / "c/ben")
    for who, start in (("anna", 0.0), ("ben", 0.4)):
        tier = Tier.of("phones", [(start, start + 0.2, "iy"), (start + 0.2, start + 0.4, "aa")])
        (tmp_path / "c" / who / "a.TextGrid").write_text(textgrid.written([tier], 0.8))
    (tmp_path / "spec.yaml").write_text("extends: phones\ndata: {root: c}")
    assert seen(cli) == (2, 4)


@pytest.fixture
def numbered(tmp_path):
    for n, who in enumerate(PITCHES):
        for take in range(4):
            say(
                tmp_path / "c" / ("patient", "control")[n % 2] / f"{4 * n + take}",
                who,
                ["aa"],
                False,
            )


@pytest.mark.usefixtures("numbered")
def test_unnamed_speakers_are_asked_for_and_one_line_answers(cli, tmp_path):
    asked = cli("init", "c")
    assert asked.status == 2
    assert "speaker: recording   # each recording is a different person" in asked.err
    assert "still to be chosen" in cli("learn", "spec.yaml").err
    spec = tmp_path / "spec.yaml"
    spec.write_text(spec.read_text().replace("speaker: '?'", "speaker: recording"))
    assert seen(cli) == (16, 16)


def test_a_written_spec_cannot_take_several_voices_for_one(cli, tmp_path):
    for n, who in enumerate(PITCHES):
        for take in range(4):
            say(tmp_path / "c" / f"{'ab'[n // 2]}_{4 * n + take}", who, ["aa"], False)
    (tmp_path / "spec.yaml").write_text("extends: phones\ndata: {root: c, fields: '(?P<label>.)_'}")
    ran = cli("learn", "spec.yaml")
    assert (ran.status, "who speaks?" in ran.err) == (2, True)
    assert cli("check", "spec.yaml", "--set", "data.speaker=folder").status == 0


@pytest.mark.parametrize("layout", ["{k}_{who}_{t}", "Actor_{n}/03-{k}-{t}-{n}"])
def test_a_class_among_numbers_is_asked_for(cli, tmp_path, layout):
    for n, who in enumerate(PITCHES):
        for k, label in enumerate(["iy", "aa", "uw"]):
            for t in range(2):
                say(tmp_path / "c" / layout.format(k=k, who=who, t=t, n=n), who, [label], False)
    asked = cli("init", "c")
    assert (asked.status, "target: part1   # 3 values: 0, 1, 2" in asked.err) == (2, True)
    report = json.loads(cli("check", "spec.yaml", "--set", "data.target=part1", "--json").out)
    assert (report["speakers"], report["classes"]) == (4, {"0": 8, "1": 8, "2": 8})


def test_the_speaker_last_in_the_name(cli, tmp_path):
    for n, who in enumerate(PITCHES):
        for k, label in enumerate(["iy", "aa"]):
            for t in range(2):
                say(tmp_path / "c" / label / f"03-0{k}-0{t}-0{n}", who, [label], False)
    assert "(4: 00, 01, 02, 03)" in cli("init", "c").out


def test_real_corpora(data, cli):
    assert "(139: b01," in cli("init", data / "hillenbrand", "--out", "h.yaml").out
    emotions = cli("init", data / "emodb", "--out", "e.yaml")
    assert "(10: 03, 08," in emotions.out
    assert "7 values: A, E, F, L" in emotions.err
