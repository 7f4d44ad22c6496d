import json
import shutil

import numpy as np
import pytest
import soundfile

from rulesys.corpus.annotations import read_tiers, textgrid
from rulesys.corpus.annotations.tiers import AnnotatedAudio, Tier

ARPABET = ["iy", "ih", "eh", "ae", "aa", "ao", "uw", "er", "s", "sh"]
SAMPA = dict(zip(ARPABET, ["i:", "I", "E", "{", "A:", "O:", "u:", "@", "s", "S"], strict=True))
IPA = dict(zip(ARPABET, ["iː", "ɪ", "ɛ", "æ", "ɑ", "ɔ", "uː", "ɝ", "s", "ʃ"], strict=True))


def as_grid(intervals, who):
    return textgrid.written([Tier.of("words", intervals[:1]), Tier.of("MAU", intervals)], 0)


def as_lines(ticks):
    def written(intervals, who):
        return "".join(f"{a * ticks:.0f} {b * ticks:.0f} {x or 'h#'}\n" for a, b, x in intervals)

    return written


def in_alphabet(names):
    return lambda intervals, who: as_grid([(a, b, names.get(x, "")) for a, b, x in intervals], who)


def with_tier(name):
    def written(intervals, who):
        tiers = [Tier.of("notes", intervals[:1]), Tier.of(name.format(who), intervals)]
        return textgrid.written(tiers, 0)

    return written


def takes(speech):
    for path in sorted(speech.glob("*/*.wav")):
        (tier,) = read_tiers(path.with_suffix(".TextGrid"), AnnotatedAudio("", 16000))
        yield *path.stem.split("-"), soundfile.read(path)[0], tier.intervals


def lay_out(speech, root, sound, labels=None, written=as_grid):
    for number, (who, take, samples, intervals) in enumerate(takes(speech)):
        names = {"who": who, "take": take, "n": number, "timit": f"{who[0].upper()}ABC{who[2]}"}
        path = root / sound.format(**names)
        path.parent.mkdir(parents=True, exist_ok=True)
        soundfile.write(path, samples, 16000, format="NIST" if path.suffix == ".WAV" else None)
        if labels:
            path = root / labels.format(**names)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(written(intervals, who), encoding="utf-8")


def found(cli, path, *options):
    """What `check` sees through the spec that `init` wrote."""
    drafted = cli("init", path, "--out", "specs/my.yaml", *options)
    assert drafted.status == 0, drafted.err
    checked = cli("check", "specs/my.yaml", "--json")
    assert checked.status == 0, checked.err
    report = json.loads(checked.out)
    return report["speakers"], report["classes"]


VOWELS = dict.fromkeys(ARPABET[:8], 12)


@pytest.mark.parametrize(
    ("sound", "labels", "written"),
    [
        ("{who}/{take}.wav", "{who}/{take}.TextGrid", as_grid),
        ("wav/{who}/{take}.flac", "grids/{who}/{take}.TextGrid", as_grid),
        ("{who}/wav/{take}.wav", "{who}/lab/{take}.lab", as_lines(1e7)),
        ("wav/{who}_{take}.wav", "lab/{who}_{take}.lab", as_lines(1e7)),
        ("{who}t{take}.wav", "{who}t{take}.TextGrid", as_grid),
        ("rec {who} {take}.wav", "rec {who} {take}.textgrid", as_grid),
        ("{who}/{take}/{who}-{n}.wav", "{who}/{take}/{who}-{n}.TextGrid", as_grid),
        ("TRAIN/DR1/{timit}/SA{take}.WAV", "TRAIN/DR1/{timit}/SA{take}.PHN", as_lines(16000)),
        ("{who}/{take}.wav", "{who}/{take}-palign.TextGrid", as_grid),
        ("{n}.wav", "{n}.TextGrid", with_tier("{} - phones")),
        ("{who}/{take}.wav", "{who}/{take}.TextGrid", with_tier("auto_phones")),
    ],
)
def test_layouts(speech, cli, tmp_path, sound, labels, written):
    lay_out(speech, tmp_path / "my corpus", sound, labels, written)
    assert found(cli, "my corpus") == (6, VOWELS)


def test_an_aligners_folder_beside_a_corpus_of_transcripts(speech, cli, tmp_path):
    lay_out(speech, tmp_path, "c/{who}/{take}.wav", "c/{who}/{take}.lab", lambda *_: "a word")
    assert "only a transcript" in cli("init", "c").err
    lay_out(speech, tmp_path, "c/{who}/{take}.wav", "aligned/{who}/{take}.TextGrid")
    assert found(cli, "c") == (6, VOWELS)


@pytest.mark.parametrize(
    ("name", "header", "row"),
    [
        ("all.csv", "File;Talker;Onset;Offset;Phone\n", "{n}.wav;{who};{a:.4f};{b:.4f};{x}\n"),
        ("all.ctm", "", "{who}_{n} 1 {a:.4f} {length:.4f} {x}\n"),
    ],
)
def test_one_file_of_labels(speech, cli, tmp_path, name, header, row):
    lay_out(speech, tmp_path / "c", "{n}.wav" if header else "{who}_{n}.wav")
    rows = [
        row.format(n=n, who=who, a=a, b=b, length=b - a, x=x)
        for n, (who, _, _, intervals) in enumerate(takes(speech))
        for a, b, x in intervals
        if x
    ]
    (tmp_path / "c" / name).write_text(header + "".join(rows))
    assert found(cli, "c") == (6, VOWELS)


def test_a_stray_recording_does_not_hide_the_speakers(speech, cli, tmp_path):
    lay_out(speech, tmp_path / "c", "{who}_{n}.wav", "{who}_{n}.TextGrid")
    shutil.copy(tmp_path / "c/f02_0.wav", tmp_path / "c/test.wav")
    assert found(cli, "c") == (6, VOWELS)


def test_frames_whose_labels_are_no_phones(speech, cli, tmp_path):
    names = dict.fromkeys(ARPABET[:8], "V") | dict.fromkeys(ARPABET[8:], "U")
    lay_out(speech, tmp_path / "c", "{who}/{n}.wav", "{who}/{n}.TextGrid", in_alphabet(names))
    assert list(found(cli, "c", "--task", "frames")[1]) == ["(blank)", "U", "V"]


def test_a_folder_for_each_class(speech, cli, tmp_path):
    lay_out(speech, tmp_path / "c", "take{take}/{who}_{n}.wav")
    assert found(cli, "c") == (6, {"take1": 6, "take2": 6})


@pytest.mark.parametrize("names", [SAMPA, IPA])
def test_each_task_in_other_alphabets(speech, cli, tmp_path, names):
    lay_out(speech, tmp_path / "c", "{who}/{n}.wav", "{who}/{n}.TextGrid", in_alphabet(names))
    labels = list(names.values())
    assert found(cli, "c") == (6, dict.fromkeys(labels[:8], 12))
    assert found(cli, "c", "--task", "phones", "--force") == (6, dict.fromkeys(labels, 12))
    _, frames = found(cli, "c", "--task", "frames", "--force")
    assert list(frames) == ["silence", "voiced", "unvoiced"]


@pytest.mark.parametrize("task", ["vowels", "phones", "frames"])
def test_learning_from_telephone_speech(speech, cli, tmp_path, task):
    shutil.copytree(speech, tmp_path / "c")
    for path in (tmp_path / "c").glob("*/*.wav"):
        samples = soundfile.read(path)[0]
        soundfile.write(path, np.fft.irfft(np.fft.rfft(samples), len(samples) // 2) / 2, 8000)
    cli("init", "c", "--task", task)
    ran = cli("learn", "spec.yaml", "--only", "network", "--json")
    (result,) = json.loads(ran.out)["results"]
    assert result["accuracy"] > result["majority"]


def test_a_field_as_the_target(speech, cli, tmp_path):
    shutil.copytree(speech, tmp_path / "c")
    rows = (f"{path.name},{path.name[0]}\n" for path in speech.iterdir())
    (tmp_path / "c/speakers.csv").write_text("speaker,sex\n" + "".join(rows))
    assert found(cli, "c", "--target", "sex") == (6, {"f": 48, "m": 48})


def test_a_french_spreadsheet(cli, tmp_path):
    rows = (f"{n};s{n % 3};{'éu'[n % 2]};{300 + n % 2 * 99},{n};{n % 5}\r\n" for n in range(30))
    text = "Mesures\r\nid;locuteur;voyelle;F1 (Hz);durée.ms\r\n" + "".join(rows)
    (tmp_path / "t.csv").write_bytes(text.encode("cp1252"))
    assert "Left out as ids: column id" in cli("init", "t.csv", "--target", "voyelle").out
    report = json.loads(cli("learn", "spec.yaml", "--json").out)
    assert (report["speakers"], report["classes"]) == (3, {"u": 15, "é": 15})
    assert report["results"][0]["accuracy"] == 1
    assert "`F1 (Hz)`" in cli("rules", "runs/spec/rules.json", "--text").out


def test_another_table_is_matched_by_column_name(cli, tmp_path):
    rows = (f"{n % 2 * 50 + n % 7},{'xy'[n % 2]},{'ab'[n % 2]}\n" for n in range(40))
    (tmp_path / "t.csv").write_text("F1,context,vowel\n" + "".join(rows))
    (tmp_path / "other.csv").write_text("vowel,context,F1\na,x,2\nb,unseen,53\n")
    cli("init", "t.csv")
    cli("learn", "spec.yaml", "--only", "network")
    ran = cli("evaluate", "runs/spec/network.json", "--data", "other.csv", "--json")
    assert json.loads(ran.out)["results"][0]["accuracy"] == 1


def test_no_file_is_replaced_without_force(speech, cli, tmp_path):
    (tmp_path / "spec.yaml").write_text("mine")
    ran = cli("init", speech)
    assert (ran.status, (tmp_path / "spec.yaml").read_text()) == (2, "mine")
    assert "--force" in ran.err


@pytest.mark.parametrize(
    ("name", "speakers", "classes"),
    [("timit-sample", 16, 20), ("librispeech", 4, 15), ("voxangeles", 2, 9)],
)
def test_real_corpora(data, cli, name, speakers, classes):
    count, counts = found(cli, data / name)
    assert (count, len(counts)) == (speakers, classes)


def test_the_aligners_output_is_preferred_to_its_input(speech, cli, tmp_path):
    def utterances(intervals, who):
        return textgrid.written([Tier.of(who, [(0, 2, f"{who} says these words")])], 0)

    lay_out(speech, tmp_path / "c", "in/{who}/{n}.wav", "in/{who}/{n}.TextGrid", utterances)
    assert "the labels are sentences" in cli("init", "c").err
    lay_out(speech, tmp_path / "c", "in/{who}/{n}.wav", "out/{who}/{n}.TextGrid")
    assert found(cli, "c") == (6, VOWELS)


def test_a_tier_of_phone_strings_is_not_the_aligned_one(speech, cli, tmp_path):
    def as_sppas(intervals, who):
        string = "-".join(label for _, _, label in intervals if label)
        tiers = [Tier.of("Phones", [(0, 2, string)]), Tier.of("PhonAlign", intervals)]
        return textgrid.written(tiers, 0)

    lay_out(speech, tmp_path / "c", "{who}/{n}.wav", "{who}/{n}.TextGrid", as_sppas)
    assert found(cli, "c") == (6, VOWELS)


def test_one_annotation_may_name_its_tier_otherwise(speech, cli, tmp_path, monkeypatch):
    monkeypatch.setattr("rulesys.scaffold.layout._SAMPLE", 2)
    lay_out(speech, tmp_path / "c", "{who}/{n}.wav", "{who}/{n}.TextGrid", with_tier("phones"))
    odd = sorted((tmp_path / "c").rglob("*.TextGrid"))[-1]
    odd.write_text(odd.read_text().replace('"phones"', '"phone"'))
    assert found(cli, "c") == (6, VOWELS)


def test_a_label_table_with_a_footer_is_not_passed_over(speech, cli, tmp_path):
    lay_out(speech, tmp_path / "c", "{who}/{n}.wav")
    rows = "".join(f"{n},0.1,0.2,{'ai'[n % 2]}\n" for n in range(12))
    (tmp_path / "c/labels.csv").write_text(f"file,start,end,label\n{rows}12 rows\n")
    assert "labels.csv:14" in cli("init", "c").err


def test_what_a_tables_error_asks_for_can_be_given_to_init(cli, tmp_path):
    rows = (f'"{n % 3 + 1},{n:03}",{"ab"[n % 2]}\n' for n in range(30))
    (tmp_path / "t.csv").write_text("x,class\n" + "".join(rows))
    assert "data.decimal" in cli("init", "t.csv").err
    assert found(cli, "t.csv", "--set", "data.decimal=','") == (0, {"a": 15, "b": 15})


def test_an_empty_column_is_never_the_target(cli, tmp_path):
    rows = (f"s{n % 3}\t{'aiu'[n // 9]}\t{300 + 7 * n % 90}.5\t\n" for n in range(27))
    (tmp_path / "t.txt").write_text("speaker\tvowel/frame\tF1\tgl F1\n" + "".join(rows))
    assert found(cli, "t.txt") == (3, {"a": 9, "i": 9, "u": 9})
