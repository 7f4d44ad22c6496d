"""Labels land on the right stretch of audio, under the right name."""

import numpy as np
import pytest
import soundfile

from rulesys.corpus import batches, reader
from rulesys.corpus.paths import files_under, find_audio, kaldi_labels
from rulesys.corpus.settings import Data, Labels, Variants
from rulesys.errors import RulesysError
from rulesys.spec.loader import load_spec, other_data


def recorded(root, *names):
    """A second of audio in each."""
    for name in names:
        soundfile.write(root / name, 0.1 * np.sin(np.arange(16000)), 16000)


def grid(root, *bounds):
    items = (f'{a} {b} "{c}"' for a, b, c in zip(bounds, bounds[1:], "abc", strict=False))
    extent = f"{bounds[0]} {bounds[-1]}"
    head = f'"ooTextFile" "TextGrid" {extent} <exists> 1 "IntervalTier" "phones" {extent}'
    (root / "one.TextGrid").write_text(f"{head} {len(bounds) - 1} {' '.join(items)}\n")


def read(root, data=None, frames=False):
    files = [reader.File(name, path, root) for name, path in find_audio(root, None).items()]
    return reader.read_recordings(data or Data(), files, frames)


def column(corpus, name):
    field = corpus.fields[name]
    return (field.values if field.symbols is None else field.texts()).tolist()


@pytest.mark.parametrize("bounds", [(0.01, 0.41, 1.01), (62.5, 62.9, 63.5), (-0.5, -0.1, 0.5)])
def test_preserved_times_start_at_zero(tmp_path, bounds):
    recorded(tmp_path, "one.wav")
    grid(tmp_path, *bounds)
    corpus = read(tmp_path)
    assert (column(corpus, "start"), column(corpus, "end")) == ([0, 400], [400, 1000])
    assert corpus.notes == [batches.PRESERVED_TIMES]


def test_a_textgrid_of_part_of_the_audio_stays_where_it_is(tmp_path):
    recorded(tmp_path, "one.wav")
    grid(tmp_path, 0.2, 0.5, 1)
    corpus = read(tmp_path)
    assert (column(corpus, "start"), corpus.notes) == ([200, 500], [])


def test_a_textgrid_that_fits_neither_way_needs_a_shift(tmp_path):
    recorded(tmp_path, "one.wav")
    grid(tmp_path, 0.5, 0.9, 1.3)
    with pytest.raises(RulesysError, match=r"(?s)0\.5 to 1\.3 s.*shifted.*data\.labels\.shift"):
        read(tmp_path)
    assert column(read(tmp_path, Data(labels=Labels(shift=-500))), "start") == [0, 400]


def test_textgrids_beside_mp3s_get_a_note_until_they_are_shifted(tmp_path):
    recorded(tmp_path, "one.mp3")
    grid(tmp_path, 0, 0.25, 0.65, 1.05)
    assert read(tmp_path).notes == [batches.MP3_DELAY]
    data = Data(labels=Labels(shift=-50))
    corpus = read(tmp_path, data)
    assert (column(corpus, "label"), column(corpus, "start")) == (["b", "c"], [200, 600])
    assert corpus.left_out == {"labels before the start of the audio": 1}
    assert corpus.notes == ["Labels were moved by -50 ms (data.labels.shift)."]
    assert column(read(tmp_path, data, frames=True), "label") == ["a", "b", "c"]


def test_a_label_table_is_shifted_too(tmp_path):
    recorded(tmp_path, "one.wav")
    (tmp_path / "t.csv").write_text("file,start,end,label\none,100,300,a\n")
    corpus = read(tmp_path, Data(labels=Labels(table="t.csv", unit="ms", shift=20)))
    assert [column(corpus, name) for name in ("start", "point", "end")] == [[120], [220], [320]]


@pytest.mark.parametrize(("written", "ms"), [("-57 ms", -57), ("−0.5 s", -500), ("+3ms", 3)])
def test_a_shift_has_a_sign_and_a_unit_and_survives_saving(tmp_path, written, ms):
    spec = load_spec({"data": {"root": tmp_path, "labels": {"shift": written}}})
    assert other_data(spec.data, spec.examples, tmp_path).data.labels.shift == ms


def test_a_shift_without_a_unit_is_refused(tmp_path):
    with pytest.raises(RulesysError, match="with its unit"):
        load_spec({"data": {"root": tmp_path, "labels": {"shift": "-0.05"}}})


def aligned(root, labels):
    recorded(root, "one.wav")
    lines = (f"one 1 {at / 10} 0.1 {label}\n" for at, label in enumerate(labels.split()))
    (root / "one.ctm").write_text("".join(lines))


def test_kaldis_suffixes_become_the_position(tmp_path):
    aligned(tmp_path, "SIL K_B AE1_I T_E AH0_S")
    corpus = read(tmp_path, Data(labels=Labels(digits="drop")))
    assert column(corpus, "label") == ["SIL", "K", "AE", "T", "AH"]
    assert column(corpus, "next") == ["K", "AE", "T", "AH", ""]
    assert column(corpus, "position") == [None, "B", "I", "E", "S"]
    assert column(corpus, "stress") == [None, None, "1", None, "0"]


@pytest.mark.parametrize(
    ("labels", "classes"),
    [
        ("V_B V_E stop", None),
        ("T_B T_E", {"first": ("T_B",), "last": ("T_E",)}),
        ("T_B T_E", {"first": (Variants(match=".*_B"),), "last": (Variants(match=".*"),)}),
    ],
)
def test_suffixes_stay_if_they_are_not_kaldis_or_the_classes_need_them(tmp_path, labels, classes):
    aligned(tmp_path, labels)
    assert column(read(tmp_path, Data(classes=classes)), "label") == labels.split()


@pytest.fixture
def kaldi(tmp_path):
    recorded(tmp_path, "tape one.wav", "two.flac")
    files = {
        "wav.scp": "r1 /elsewhere/tape one.wav\nr2 flac -c -d -s audio/two.flac |\n",
        "segments": "u1 r1 0.1 0.4\nu2 r1 0.5 0.9\nu3 r2 0 1\n",
        "text": "u1 yes\nu2 oh no\nu3 yes\n",
        "utt2spk": "u1 al\nu2 bo\nu3 al\n",
    }
    (tmp_path / "train").mkdir()
    for name, text in files.items():
        (tmp_path / "train" / name).write_text(text)
    return tmp_path


def test_a_kaldi_data_folder(kaldi):
    corpus = read(kaldi, Data(labels=kaldi_labels(kaldi, files_under(kaldi))))
    columns = (column(corpus, name) for name in ("recording", "speaker", "label", "start", "end"))
    assert list(zip(*columns, strict=True)) == [
        ("tape one.wav", "al", "yes", 100, 400),
        ("tape one.wav", "bo", "oh no", 500, 900),
        ("two.flac", "al", "yes", 0, 1000),
    ]


def test_an_incomplete_kaldi_folder_says_what_it_lacks(kaldi):
    data = Data(labels=kaldi_labels(kaldi, files_under(kaldi)))
    (kaldi / "train/utt2spk").write_text("u1 al\nu3 al\n")
    with pytest.raises(RulesysError, match='segments:2: `utt2spk` has no line for "u2"'):
        read(kaldi, data)
    (kaldi / "train/segments").unlink()
    with pytest.raises(RulesysError, match="no `segments`"):
        read(kaldi, data)
    (kaldi / "train/wav.scp").unlink()
    assert kaldi_labels(kaldi, files_under(kaldi)) is None


def test_a_stray_word_in_a_short_speakers_table(tmp_path):
    aligned(tmp_path, "a b")
    (tmp_path / "s.csv").write_text("speaker,age\nx,58\none,about 40\ny,19\n")
    with pytest.raises(RulesysError, match=r's\.csv:3: "about 40" is not a number'):
        read(tmp_path, Data(speakers="s.csv", fields=r"(?P<speaker>\w+)"))
