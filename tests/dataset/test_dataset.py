import json

import numpy as np
import pytest
import soundfile

from rulesys.corpus.annotations import textgrid
from rulesys.corpus.annotations.tiers import Tier
from rulesys.dataset.reading import read_corpus
from rulesys.dataset.targets import labelled_dataset
from rulesys.errors import RulesysError
from rulesys.experiment.folds import divide
from rulesys.spec.loader import load_spec

PHONES = [
    (0.1, 0.3, "S"),
    (0.3, 0.35, "IY1"),
    (0.35, 0.39, "AH0"),
    (0.39, 0.6, "AE1"),
    (0.6, 0.7, "SH"),
    (0.7, 0.8, "SH"),
    (0.8, 0.9, "IY2"),
]
WORDS = [(0.1, 0.35, "see"), (0.35, 0.39, "a"), (0.39, 0.7, "ash"), (0.7, 0.9, "she")]


def record(path, rate=16000, **tiers):
    path.parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(path, np.zeros(rate), rate)
    if tiers:
        grid = textgrid.written([Tier.of(*tier) for tier in tiers.items()], 1.0)
        path.with_suffix(".TextGrid").write_text(grid, encoding="utf-8")


@pytest.fixture
def corpus(tmp_path):
    for name in ("north/anna/slow", "south/bo/fast"):
        record(tmp_path / f"{name}.wav", words=WORDS, phones=PHONES)
    (tmp_path / "speakers.csv").write_text("speaker;sex;age\nanna;f;31,5\nbo;m;9\n")
    return tmp_path


def spec_of(root, examples=None, evaluation=None, **data):
    source = {} if "table" in data else {"root": root}
    return load_spec({"data": source | data, "examples": examples, "evaluation": evaluation})


def labelled(root, examples=None, **data):
    spec = spec_of(root, examples, **data)
    return labelled_dataset(*read_corpus(spec.data, spec.examples), spec.examples)


def read(root, examples=None, **data):
    return labelled(root, examples, **data)[0]


def chosen(dataset, field="label"):
    return dataset.rows.field(field).take(dataset.examples).texts().tolist()


@pytest.mark.parametrize(
    ("where", "labels"),
    [
        ("duration <= 50 ms", "IY1 AH0"),
        ("duration >= 50 ms and duration < 0.2 s", "IY1 SH SH IY2"),
        ('previous in ["S", "SH"]', "IY1 SH IY2"),
        ('next = "SH"', "AE1 SH"),
        ('previous = "" or next = ""', "S IY2"),
        ("start = word.start", "S AH0 AE1 SH"),
        ("end = word.end", "IY1 AH0 SH IY2"),
        ('word = "ash"', "AE1 SH"),
        ('stress = "1"', "IY1 AE1"),
    ],
)
def test_filters(corpus, where, labels):
    assert chosen(read(corpus, {"where": where})) == 2 * labels.split()


@pytest.mark.parametrize("where", ['sex = "f"', "age > 10", 'style = "slow"'])
def test_filters_on_speaker_and_path_fields(corpus, where):
    dataset = read(corpus, {"where": where}, speakers="speakers.csv", fields=r"(?P<style>\w+)\.wav")
    assert chosen(dataset, "speaker") == 7 * ["north/anna"]


def test_a_filter_that_nothing_passes_is_refused(corpus):
    with pytest.raises(RulesysError, match="no example passes"):
        read(corpus, {"where": 'next = "sh"'})


@pytest.mark.parametrize(
    ("target", "counts"),
    [
        ("stress", {"0": 2, "1": 4, "2": 2}),
        ("word", {"a": 2, "ash": 4, "see": 4, "she": 4}),
        ("sex", {"f": 7, "m": 7}),
        ("age", {"31,5": 7, "9": 7}),
    ],
)
def test_any_field_can_be_the_target(corpus, target, counts):
    where = {"where": 'label != ""'}
    assert labelled(corpus, where, target=target, speakers="speakers.csv")[1].counts == counts


@pytest.mark.parametrize("by", ["word", "previous", "age"])
def test_any_field_can_group_the_folds(corpus, by):
    dataset, targets = labelled(corpus, speakers="speakers.csv")
    (division,) = divide(
        dataset, targets, spec_of(corpus, evaluation={"split": {"by": by}}).evaluation
    )
    values = dataset.rows.field(by).values
    assert len(division.folds) > 1
    assert not any(set(values[fold.train]) & set(values[fold.test]) for fold in division.folds)


def test_digits_are_dropped_only_when_asked(corpus):
    _, targets = labelled(corpus, {"where": 'stress != "0"'}, labels={"digits": "drop"})
    assert targets.counts == {"AE": 2, "IY": 4}


def test_frames_take_the_label_under_them(corpus):
    classes = {"pause": [""], "s": ["S"]}
    dataset, targets = labelled(corpus, {"unit": "frame", "every": "50 ms"}, classes=classes)
    times = dataset.rows.time[dataset.examples]
    assert times[:7].tolist() == [50, 100, 150, 200, 250, 900, 950]
    assert targets.counts == {"pause": 6, "s": 8}


def test_an_interview_keeps_its_speakers_apart(tmp_path):
    record(tmp_path / "talk.wav", **{"Al - phones": PHONES[:2], "Bo - phones": PHONES[1:3]})
    dataset = read(tmp_path, labels={"tier": "{speaker} - phones"})
    assert chosen(dataset, "speaker") == ["Al", "Al", "Bo", "Bo"]
    assert chosen(dataset, "previous") == ["", "S", "", "IY1"]


def test_frames_of_another_speakers_turn_are_no_silence(tmp_path):
    record(tmp_path / "talk.wav", Al=[(0.2, 0.4, "a")], Bo=[(0.6, 0.8, "b")])
    frames, classes = {"unit": "frame", "every": "100 ms"}, {"pause": [""], "speech": "a b"}
    dataset, targets = labelled(tmp_path, frames, labels={"tier": "{speaker}"}, classes=classes)
    assert dataset.rows.time[targets.classes == 0].tolist() == [100, 800, 900]


def test_neighbours_in_a_table_of_labels_must_touch(corpus):
    rows = "file,start,end,label\nslow,0.1,0.2,b\nslow,0,0.1,a\nslow,0.5,0.6,c\n"
    (corpus / "labels.csv").write_text(rows)
    dataset = read(corpus, labels={"table": "labels.csv"})
    assert (chosen(dataset, "previous"), chosen(dataset, "next")) == (["", "a", ""], ["b", "", ""])


def test_everything_left_out_is_counted(corpus):
    record(corpus / "bare.wav")
    record(corpus / "long.wav", phones=[(0, 0.5, "S"), (0.5, 2, "SH")])
    _, targets = labelled(corpus, {"where": "duration < 300 ms"}, classes="S SH IY1 IY2 AE1")
    assert targets.left_out == {
        "recordings without labels": 1,
        "labels past the end of the audio": 1,
        "segments with no label": 4,
        "segments in no class (AH0)": 2,
        "segments that fail examples.where": 1,
    }


def test_a_pattern_chooses_the_audio(corpus):
    assert set(chosen(read(corpus, audio="[s-t]*/**/*.WAV"), "recording")) == {"south/bo/fast.wav"}
    with pytest.raises(RulesysError, match=r"data\.audio is not valid"):
        read(corpus, audio="[z-a].wav")


def test_no_match_lists_the_labels_seen(corpus):
    with pytest.raises(RulesysError, match="AE1, AH0, IY1"):
        read(corpus, classes="iy ae")


def test_one_class_is_an_error_and_one_example_a_note(corpus):
    with pytest.raises(RulesysError, match='only one class, "S"'):
        labelled(corpus, classes="S Z")[1].check_learnable()
    (note,) = read(corpus, {"where": 'speaker = "south/bo"'}, classes="S SH").notes
    assert "one example" in note


def test_bad_files_are_all_named_or_skipped_and_counted(corpus):
    (corpus / "empty.wav").touch()
    record(corpus / "odd.wav")
    (corpus / "odd.TextGrid").write_text("hello")
    with pytest.raises(RulesysError, match=r"(?s)empty\.wav.*odd\.TextGrid.*skip_bad_files"):
        read(corpus)
    dataset, targets = labelled(corpus, skip_bad_files=True)
    assert (len(dataset.examples), targets.left_out["bad files skipped"]) == (14, 2)


def test_other_rates_are_reported_once(corpus):
    for name in "ab":
        record(corpus / f"{name}.wav", 8000, phones=PHONES)
    resampled, narrow = read(corpus).notes
    assert "2 from 8000 Hz" in resampled
    assert "nothing above 4000 Hz" in narrow


def test_a_speakers_table_reports_its_unmatched_and_repeated_rows(corpus):
    (corpus / "speakers.csv").write_text("speaker,sex\nanna,f\nanna,f\ncy,m\n")
    dataset = read(corpus, speakers="speakers.csv")
    assert chosen(dataset, "sex") == 7 * ["f"] + 7 * [None]
    assert dataset.notes == [
        "speakers.csv has no row for south/bo.",
        "speakers.csv lists cy, with no data.",
        "speakers.csv repeats rows.",
    ]
    (corpus / "speakers.csv").write_text("speaker,sex\nanna,f\nbo,m\nanna,m\n")
    with pytest.raises(RulesysError, match=':4: speaker "anna" is also on line 2'):
        read(corpus, speakers="speakers.csv")


@pytest.mark.parametrize(("unit", "end"), [("s", "0,5"), ("ms", "500"), ("samples", "8000")])
def test_a_table_of_labels(corpus, unit, end):
    rows = f"File;Start;End;Label;take\nslow.WAV;0;{end};a;01\nbo/fast;0;{end};i;2\nlost;0;1;u;3\n"
    (corpus / "labels.csv").write_text(rows)
    dataset, targets = labelled(corpus, labels={"table": "labels.csv", "unit": unit})
    assert (chosen(dataset), chosen(dataset, "take")) == (["a", "i"], ["01", "2"])
    assert dataset.rows.field("end").values.tolist() == [500, 500]
    assert targets.left_out == {"label rows without audio": 1}


def test_a_table_keeps_its_classes_and_speakers_as_text(tmp_path):
    (tmp_path / "t.csv").write_text("Talker,Class,x\n1,01,5\n01,1,6\n1,NA,7\n01,,8\n")
    dataset, targets = labelled(None, table=tmp_path / "t.csv")
    assert (targets.names, dataset.speakers) == (("01", "1", "NA"), 2)
    assert targets.left_out == {"rows with no Class": 1}


def test_word_initial_sibilants_in_a_short_spec(data, cli, tmp_path):
    (tmp_path / "s.yaml").write_text(
        "extends: phones\ndata: {classes: [S, SH]}\nexamples: {where: start = word.start}\n"
    )
    report = json.loads(cli("learn", "s.yaml", "--data", data / "librispeech", "--json").out)
    assert report["classes"] == {"S": 135, "SH": 23}  # Counted with Praat.
    assert max(result["balanced_accuracy"] for result in report["results"]) > 0.8
