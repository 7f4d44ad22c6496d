"""A contour's values depend on its recording alone, and on options that may come from fields."""

import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
import soundfile
import soxr
from descriptors.studio import RATE, SCOPE, audio_of, checked, measured, rows_of, value_of, vowel

import rulesys
from rulesys.corpus.audio import inspect
from rulesys.corpus.synthetic import utterance
from rulesys.descriptors import tasks
from rulesys.descriptors.contours import between_frames
from rulesys.errors import RulesysError
from rulesys.language.graph import NUMBER

TEXT = """
    f = pitch()
    F = formants(count: 2)
    cycle = pulse().after
    wide = extended(pitch(), by: 20 ms)
    H1 = level(near: pitch())
    far = max(pitch() over -900 ms..0 ms)
"""
FORMANTS = [600, 1200, 2500, 3500, 4400]


def speech(sentences, seed=0):
    rng = np.random.default_rng(seed)
    return np.concatenate([utterance(rng, 1, 110 + 30 * (k % 4))[0] for k in range(sentences)])


def moments(audio, every=37.3):
    return [(at, at) for at in np.arange(0, audio.duration, every)]


def assert_same(found, expected, rows=slice(None)):
    """To within single precision, in which resampling rounds otherwise for other chunks."""
    for name, values in expected.items():
        assert np.isfinite(values).any()
        np.testing.assert_allclose(found[name], values[rows], rtol=1e-4, err_msg=name)


@pytest.mark.parametrize("rate", [RATE, 22_050])
def test_blocks_change_nothing(rate, monkeypatch):
    held = vowel(FORMANTS, 125, 7) / 5
    audio = audio_of(np.concatenate([speech(4), held, speech(3, seed=1)]), rate)
    rows = rows_of(moments(audio))
    whole = measured(TEXT, [audio], rows)
    monkeypatch.setattr(tasks, "SLACK_SECONDS", 1)
    monkeypatch.setattr(tasks, "TASK_SECONDS", 2)
    assert_same(measured(TEXT, [audio], rows), whole)


def test_the_rows_that_are_asked_for_change_nothing(monkeypatch):
    monkeypatch.setattr(tasks, "TASK_SECONDS", 2)
    audio = audio_of(speech(3))
    every = moments(audio)
    whole = measured(TEXT, [audio], rows_of(every))
    for rows in (slice(3, None, 40), slice(100, 101)):
        assert_same(measured(TEXT, [audio], rows_of(every[rows])), whole, rows)


def test_other_files_change_nothing():
    """Not even much louder ones, beside which the quiet file would be silence."""
    audios = [audio_of(gain * speech(1, seed)) for seed, gain in enumerate([1, 0.001, 2])]
    alone = [measured(TEXT, [audio], rows_of(moments(audio))) for audio in audios]
    owner = [at for at, audio in enumerate(audios) for _ in moments(audio)]
    together = measured(TEXT, audios, rows_of([m for a in audios for m in moments(a)], owner))
    assert np.isfinite(alone[1]["f"]).mean() > 0.4
    assert_same(together, {name: np.concatenate([a[name] for a in alone]) for name in together})


def test_a_longer_recording_needs_no_more_memory(tmp_path, monkeypatch):
    monkeypatch.setattr(tasks, "TASK_SECONDS", 20)

    def peak(sentences):
        soundfile.write(tmp_path / "long.wav", np.tile(speech(1), sentences), RATE)
        audio = inspect(tmp_path / "long.wav")
        tracemalloc.start()
        measured("f = pitch()", [audio], rows_of(moments(audio, 1000)))
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    short = peak(80)
    assert peak(240) < 1.2 * short


def test_frames_are_joined_by_lines_but_not_across_gaps_or_jumps():
    read = between_frames(np.array([100, 110, np.nan, 100, 200]), np.arange(50, 100, 10))
    found = read(np.array([50, 55, 64, 66, 76, 84, 86, 99]))
    np.testing.assert_allclose(found, [100, 105, 110, np.nan, 100, 100, 200, 200])


@pytest.mark.parametrize(
    ("inside", "outside"),
    [
        ("pitch(voicing() at 10%)", "pitch() at 10%"),
        ("(voicing() at 90%).pitch", "pitch() at 90%"),
        ("formants(of: spectrum(signal() at 10%))[1]", "formants(of: spectrum())[1] at 10%"),
    ],
)
def test_a_moved_argument_moves_the_contour(inside, outside):
    sound = np.append(vowel(FORMANTS, 100, 0.25), vowel([400, *FORMANTS[1:]], 160, 0.25))
    assert value_of(inside, sound) == value_of(outside, sound)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("pulse(of: 100 Hz).after", "needs a value measured at every moment"),
        ("pulse(of: median(pitch() over segment)).after", "needs a value measured at every"),
        ("formants(ceiling: duration * 50 Hz / 1 ms)", "cannot be measured or change with time"),
        ("formants(ceiling: top * pitch())", "cannot be measured or change with time"),
        ("formants(ceiling: top * 1 dB)", '"ceiling" takes Hz, not dB'),
        ("formants(count: top)", "must be a fixed whole number"),
        ("pitch(voicing(top..400))", "must be a fixed number in Hz"),
        ("band(top..4 kHz)", "the same unit|cannot span"),
    ],
)
def test_what_cannot_be_followed_or_set_is_refused(text, message):
    with pytest.raises(RulesysError, match=message):
        checked(f"it = {text}", replace(SCOPE, fields={**SCOPE.fields, "top": NUMBER}))


def describe(folder, text, table):
    """Three speakers, a to c, who all say the same at 200 Hz."""
    for speaker in "abc":
        (folder / speaker).mkdir(exist_ok=True)
        soundfile.write(folder / speaker / "1.wav", vowel(FORMANTS, 200), RATE)
        (folder / speaker / "1.lab").write_text("0.1 0.2 x\n0.2 0.4 y\n")
    (folder / "speakers.csv").write_text(table)
    data = {"root": folder, "speakers": str(folder / "speakers.csv")}
    return rulesys.describe({"data": data, "descriptors": {"d": text}})


def test_a_ceiling_from_the_speakers_table(tmp_path):
    text = """
        own = formants(ceiling: top)[2]
        by_sex = formants(ceiling: 3 kHz if sex = "m" else 5 kHz)[2]
        low = formants(ceiling: 3 kHz)[2]
        high = formants(ceiling: 5 kHz)[2]
        unset = formants()[2]
    """
    # The same text and audio a second time: the cache must notice the table.
    for first, second in (("3000,m", "5000,f"), ("5000,f", "3000,m")):
        found = describe(tmp_path, text, f"speaker,top,sex\nc,,\na,{first}\nb,{second}\n")
        low, high, unset = (found[name][0] for name in ("low", "high", "unset"))
        assert len({low, high, unset}) == 3
        expected = [low, high, unset] if first == "3000,m" else [high, low, unset]
        assert list(found["own"][::2]) == list(found["by_sex"][::2]) == expected


def test_a_pitch_range_from_the_speakers_table(tmp_path):
    """Below 150 Hz only two periods together are found. Speaker c has no row."""
    text = "f = median(pitch(voicing(lowest..highest)) over recording)"
    found = describe(tmp_path, text, "speaker,lowest,highest\na,80,150\nb,120,\n")
    np.testing.assert_allclose(found["f"][::2], [100, 200, 200], rtol=0.01)


@pytest.mark.parametrize(
    ("text", "value", "message"),
    [
        ("formants(ceiling: x)", 5.5, "below this ceiling, where `x` gives 5.5 Hz"),
        ("formants(ceiling: x)", -1, "out of range, where `x` gives -1 Hz"),
        ("pitch(voicing(x..300 Hz))", 30, "too short for this pitch range, where `x` gives 30 Hz"),
    ],
)
def test_a_value_that_cannot_be_used_is_named(text, value, message, tmp_path):
    with pytest.raises(RulesysError, match=message):
        describe(tmp_path, f"it = {text}", f"speaker,x\na,{value}\n")


@pytest.mark.parametrize("truth", [(500, 1500), (350, 2100), (700, 1150)])
def test_formants_of_a_telephone_recording(truth):
    sound = soxr.resample(vowel([*truth, 2700, 3500, 4500]), RATE, 8000)
    found = measured("F[k in 1..2] = formants()[k]", [audio_of(sound, 8000)], rows_of([(100, 400)]))
    assert [found["F[1]"][0], found["F[2]"][0]] == pytest.approx(truth, rel=0.06)
