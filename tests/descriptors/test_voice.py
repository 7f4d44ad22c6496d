"""Pitch, formant tracks and the shipped set `voice`, on voices with a known truth and real ones."""

from dataclasses import replace

import numpy as np
import parselmouth
import pytest
from descriptors.studio import (
    RATE,
    SCOPE,
    audio_of,
    checked,
    described,
    measured,
    noise,
    rows_of,
    seconds,
    shipped,
    tone,
    value_of,
)
from descriptors.voices import TRACTS, source_level, voice
from parselmouth.praat import call

from rulesys.corpus.audio import inspect
from rulesys.corpus.segments import Recording
from rulesys.descriptors.measuring import measure
from rulesys.workers import Workers

VOICE = shipped("voice.desc")


def track(sound, times, expression="pitch()"):
    audio = audio_of(sound) if isinstance(sound, np.ndarray) else sound
    return measured(f"it = {expression}", [audio], rows_of([(at, at) for at in times]))["it"]


@pytest.mark.parametrize("pitch", [68, 110, 230, 420, 650])
def test_no_voice_needs_a_setting(pitch):
    found = track(voice(pitch, hnr=20).samples, range(50, 450, 7))
    np.testing.assert_allclose(found, pitch, rtol=0.02)


def test_a_glide_of_two_octaves_is_followed():
    phase = 2 * np.pi * 90 * (4 ** seconds(1) - 1) / np.log(4)
    times = np.arange(50, 950, 13)
    found = track(sum(np.sin(k * phase) / k for k in range(1, 12)) / 5, times)
    np.testing.assert_allclose(found, 90 * 4 ** (times / 1000), rtol=0.01)


def test_a_moment_of_alternating_cycles_keeps_the_pitch_around_it():
    sound = sum(tone(200 * k, amplitude=0.2 / k) for k in (1, 2, 3))
    sound[3800:4300] += tone(100, amplitude=0.1)[:500]
    np.testing.assert_allclose(track(sound, range(200, 300, 5)), 200, rtol=0.05)


@pytest.mark.parametrize("pause", [0.5, 8])
def test_hum_in_a_pause_has_no_pitch(pause):
    sound = np.append(voice().samples, tone(100, pause, amplitude=0.0003))
    found = track(sound, [250, *np.linspace(550, 500 + 1000 * pause, 30)])
    assert found[0] == pytest.approx(120, rel=0.01) and np.isnan(found[1:]).all()


def test_a_second_speaker_may_be_quieter_and_an_octave_higher():
    sound = np.concatenate([np.tile(voice(100).samples, 4), np.tile(voice(220).samples, 4) / 10])
    np.testing.assert_allclose(track(sound, [1750, 2250, 3750]), [100, 220, 220], rtol=0.01)


def test_voicing_starts_and_ends_on_time():
    sound = np.pad(voice(150).samples[:4800], 3200) + noise(0.7) / 300
    voiced = np.flatnonzero(track(sound, range(700)) > 0)
    np.testing.assert_allclose(voiced[[0, -1]], [200, 500], atol=8)


@pytest.mark.parametrize(
    "text",
    [
        "voicing(40 Hz..300 Hz, window: 60 ms).pitch",
        "pitch(of: voicing())",
        "pitch(window: 32 ms)",
        "pitch(voicing(100 Hz..3 kHz, of: signal(taper: hann, window: 20 ms)))",
        "1000 Hz * 1 ms / pulse().after",
    ],
)
def test_each_way_to_ask_for_pitch(text):
    assert value_of(text, voice(130).samples) == pytest.approx(130, rel=0.005)


def test_pulses_of_a_train_that_can_be_checked_by_hand():
    """Pulses at 240, 250 and 260.5 ms; the rest are 10 ms apart."""
    sound, places = np.zeros(8000), np.arange(160, 7900, 160)
    sound[places + 8 * (places > 4000)] = 1
    sound = np.convolve(sound, np.hanning(41), "same")
    text = "let P = pulse() at 2 ms\noffset = P.offset\nbefore = P.before\nafter = P.after"
    expected = {"offset": -2, "before": 10, "after": 10.5}
    assert described(text, sound) == pytest.approx(expected, abs=0.02)


@pytest.mark.parametrize("hnr", [5, 15, 25, 35])
@pytest.mark.parametrize("pitch", [107, 233])
def test_hnr_is_the_ratio_of_the_voice_to_its_noise(pitch, hnr):
    assert described(VOICE, voice(pitch, hnr=hnr).samples)["HNR"] == pytest.approx(hnr, abs=2)


@pytest.mark.parametrize("quality", ["jitter", "shimmer"])
@pytest.mark.parametrize("amount", [0, 1, 2])
def test_jitter_and_shimmer_are_those_of_the_pulses(quality, amount):
    made = voice(107, **{quality: amount * (3 if quality == "shimmer" else 1)})
    found = described(VOICE, made.samples, (20, 480))[quality]
    assert found == pytest.approx(getattr(made, quality), rel=0.15, abs=0.1)


def test_cpps_falls_with_noise():
    found = [described(VOICE, voice(hnr=hnr).samples)["CPPS"] for hnr in (30, 15, 0, -30)]
    assert (np.diff(found) < -2).all()


@pytest.mark.parametrize("tract", TRACTS)
@pytest.mark.parametrize("corner", [60, 500])
def test_the_correction_leaves_the_source_whatever_the_vowel(tract, corner):
    found = described(VOICE, voice(110, corner=corner, tract=tract).samples)
    h1, h2, a1 = source_level(110 * np.array([1, 2, round(tract[0] / 110)]), corner)
    assert found["H1_H2"] == pytest.approx(h1 - h2, abs=0.5)
    assert found["H1_A1"] == pytest.approx(h1 - a1, abs=2.5)


def test_a_nasal_peak_lowers_a1_p0_and_a_high_vowel_has_none():
    oral = voice(125).samples
    spectrum = np.fft.rfft(oral)
    spectrum[: len(spectrum) * 310 // 8000] *= 2
    levels = [described(VOICE, sound)["A1_P0"] for sound in (oral, np.fft.irfft(spectrum))]
    assert levels[0] - levels[1] == pytest.approx(6, abs=0.3)
    high = voice(230, tract=(290, 2700, 3300, 4200, 5200)).samples
    assert np.isnan(described(VOICE, high)["A1_P0"])


@pytest.mark.parametrize(("sound", "left"), [(noise(), ["CPPS"]), (np.full(8000, 0.1), [])])
def test_what_has_no_voice_is_missing(sound, left):
    assert [name for name, value in described(VOICE, sound).items() if not np.isnan(value)] == left


def test_two_cycles_have_no_jitter():
    assert np.isnan(described(VOICE, voice().samples, (200, 225))["jitter"])


@pytest.mark.parametrize("samples", [1, 2, 30, 700])
def test_a_tiny_recording_has_no_jitter(samples):
    assert np.isnan(described(VOICE, voice().samples[:samples], (0, samples / 16))["jitter"])


@pytest.mark.parametrize("rate", [8000, 44_100])
def test_other_analysis_rates_give_much_the_same(rate):
    def at(rate):
        made = voice(130, jitter=1, shimmer=4, hnr=25, rate=rate)
        nodes = {
            n: d.node for n, d in checked(VOICE, replace(SCOPE, rate=rate)).descriptors.items()
        }
        recordings = [Recording("a", audio_of(made.samples, rate), {})]
        values = measure(list(nodes.values()), recordings, rows_of([(50, 450)]), rate, Workers())
        return {name: values[node.key][0] for name, node in nodes.items()}

    found, expected = at(rate), at(RATE)
    assert np.isfinite(list(found.values())).all()
    for name in ("HNR", "jitter", "shimmer", "H1_H2", "A1_P0"):
        assert found[name] == pytest.approx(expected[name], rel=0.1), name


def test_a_whole_recording_with_pauses_measures_as_its_vowel():
    made = voice(130, jitter=1, shimmer=4, hnr=25).samples
    whole = described(VOICE, np.pad(made, RATE) + noise(2.5) / 1000, (0, 2500))
    vowel = described(VOICE, made, (0, 500))
    for name in set(vowel) - {"CPPS"}:
        assert whole[name] == pytest.approx(vowel[name], rel=0.15), name


def test_formants_pass_over_a_click():
    sound = voice(200, tract=(850, 1400, 2900, 4100, 5200)).samples
    sound[4000] += 0.3
    np.testing.assert_allclose(track(sound, range(200, 300, 5), "formants()[2]"), 1400, rtol=0.05)


def test_pitch_has_fewer_errors_than_praats_against_a_laryngograph(data):
    errors = np.zeros(2)
    for path in sorted(data.glob("fda/*02?.flac")):
        truth = np.loadtxt(path.with_suffix(".f0ref"))
        times = 15.0 * np.arange(len(truth))
        praat = parselmouth.Sound(str(path)).to_pitch_ac(0.005, 65, pitch_ceiling=500)
        found = [track(inspect(path), times), [praat.get_value_at_time(t / 1000) for t in times]]
        errors += (np.abs(np.nan_to_num(found) - truth) > 0.2 * truth).sum(axis=1)
    assert 0 < errors[0] < errors[1]


def test_voice_quality_agrees_with_praat_on_real_vowels(data):
    lines = map(str.split, (data / "hillenbrand" / "timedata.dat").read_text().splitlines())
    spans = {line[0]: line[1:3] for line in lines if line}
    paths = sorted(data.glob("hillenbrand/*/*.wav"))[::11]
    rows = rows_of([spans[path.stem] for path in paths], range(len(paths)))
    found, expected = measured(VOICE, list(map(inspect, paths)), rows), []
    for path in paths:
        sound, span = parselmouth.Sound(str(path)), [float(t) / 1000 for t in spans[path.stem]]
        pulses = call(sound, "To PointProcess (periodic, cc)", 65, 500)
        expected.append(
            [
                call(sound.to_harmonicity_cc(), "Get mean", *span),
                call(pulses, "Get jitter (local)", *span, 0.0001, 0.02, 1.3),
                call([sound, pulses], "Get shimmer (local)", *span, 0.0001, 0.02, 1.3, 1.6),
            ]
        )
    floors = {"HNR": 0.95, "jitter": 0.85, "shimmer": 0.85}
    for (name, floor), praat in zip(floors.items(), np.transpose(expected), strict=True):
        assert np.corrcoef(found[name], praat)[0, 1] > floor, name
