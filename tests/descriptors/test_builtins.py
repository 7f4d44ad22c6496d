"""The acoustic functions, called through the language on signals with a known truth."""

import numpy as np
import pytest
import pywt
from descriptors.studio import (
    RATE,
    audio_of,
    described,
    measured,
    noise,
    rows_of,
    seconds,
    shipped,
    tone,
    value_of,
    vowel,
)

from rulesys.descriptors.builtins.statistics import percentile
from rulesys.examples.arrays import Series, offsets_of

FORMANTS = [600, 1200, 2500, 3500, 4400]


def time_scale_features(x):
    """Equations 6 to 13 of Pernkopf and Pham, for a frame of 256 samples."""
    w = np.concatenate(pywt.wavedec(x, "db4", "periodization", 4))
    nf, n1, n2, n3, n4 = 256, 128, 64, 32, 16
    r = np.correlate(x, x, "full")[nf - 1 :] / (x @ x)
    return {
        "D": sum(w[:n3] ** 2) / n3 - sum(w[n1:] ** 2) / n1,
        "PR1": (n1 - n4) / n4 * sum(w[:n4] ** 2) / sum(w[n4:n1] ** 2),
        "PR2": n3 / (nf - n2) * sum(w[n2:] ** 2) / sum(w[:n3] ** 2),
        "PA": sum(w[:n4] ** 2) / n4,
        "SD": np.sqrt(sum((w[n1:] - w[n1:].mean()) ** 2) / n1),
        "PD": r[0] - r[np.flatnonzero(r <= 0)[0] :].max(),
        "LgSE": 0.5 + 16 / np.log(2) * np.log(1 + sum((32768 * x) ** 2) / 32),
        "ZCR": sum(abs(np.diff(np.sign(x)))),
    }


@pytest.mark.parametrize("sound", [noise(), vowel(FORMANTS, 160) + noise() / 30])
def test_the_time_scale_features_equal_their_equations(sound):
    expected = time_scale_features(sound[4000 - 128 : 4000 + 128] * np.hamming(256))
    assert described(shipped("timescale.desc"), sound) == pytest.approx(expected, rel=1e-4)


# librosa 0.11.0: feature.mfcc(sr=16000, n_mfcc=13, n_fft=512, win_length=400, hop_length=1600,
# window=np.hamming(400), n_mels=26, htk=True, mel_norm=None)[1:, 1:4].T
LIBROSA = """
     -5.570  -8.130 -25.974 -24.168  -9.410   9.439   9.606  2.667 -4.753 -11.918 -10.642 -5.280
    -17.184 -17.671 -12.211  21.041  23.398   5.140 -10.694 -0.931 11.592   0.817 -11.523 -7.005
    -20.078 -15.994   1.779  12.242 -15.628 -23.640   2.954  7.072 -7.106   0.333  10.420 -2.965
"""


def test_mfcc_equals_librosa():
    n, t = np.arange(8000), seconds(0.5)
    sound = 0.3 * np.sin(2 * np.pi * (200 * t + 3000 * t**2)) + 0.05 * np.sin(0.37 * n * n)
    rows = rows_of([(100, 100), (200, 200), (300, 300)])
    found = measured("c = mfcc(of: spectrum(signal(centred: false)))", [audio_of(sound)], rows)
    expected = np.array(LIBROSA.split(), float).reshape(3, 12)
    np.testing.assert_allclose(np.column_stack(list(found.values())), expected, atol=0.005)


@pytest.mark.parametrize(
    ("formants", "pitch"),
    [
        (FORMANTS, 100),
        ([300, 2200, 2900, 3600, 4500], 125),
        ([850, 1400, 2900, 4100, 5200], 200),
        ([450, 2700, 3500, 4800, 5900], 222),
    ],
)
def test_formants_of_long_and_short_vocal_tracts(formants, pitch):
    text = "F[k in 1..3] = median(formants()[k] over segment)"
    found = list(described(text, vowel(formants, pitch)).values())
    # Harmonics pull a resonance toward themselves, so only an exact spectrum gives it exactly.
    np.testing.assert_allclose(found, formants[:3], rtol=0.05)


@pytest.mark.parametrize("pitch", [80, 125, 200, 400])
def test_pitch(pitch):
    found = described("f = pitch()\nstrength = periodicity()", vowel(FORMANTS, pitch))
    assert found["f"] == pytest.approx(pitch, rel=0.01) and found["strength"] > 0.9


def test_noise_has_no_pitch():
    found = described("f = pitch()\nstrength = periodicity()", noise())
    assert np.isnan(found["f"]) and found["strength"] < 0.4


def test_harmonic_levels():
    sound = tone(130, amplitude=0.4) + tone(260, amplitude=0.2) + tone(390, amplitude=0.04)
    text = """
        H1_H2 = level(near: pitch()) - level(near: 2 * pitch())
        H2_H3 = level(near: 280 Hz) - level(near: 370 Hz)
    """
    assert described(text, sound) == pytest.approx({"H1_H2": 6.02, "H2_H3": 13.98}, abs=0.2)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("energy(signal(taper: none))", 10 * np.log10(0.3**2 / 2 + 0.1**2 / 2)),
        ("band(500 Hz..2 kHz) - band(2 kHz..8 kHz)", 20 * np.log10(3)),
        ("band(0..8 kHz, window: 32 ms) - energy(window: 32 ms)", 0),
        # Nine tenths of the power are at 1 kHz, and a tenth at 3 kHz.
        ("moments().centre / 1 kHz", 1.2),
        ("moments().spread / 1 kHz", 0.6),
        ("moments().skewness", 0.8 / 0.3),
        ("moments().kurtosis", (1 - 6 * 0.09) / 0.09),
        ("moments(2 kHz..4 kHz).centre / 1 kHz", 3),
    ],
)
def test_two_tones(text, value):
    sound = tone(1000, amplitude=0.3) + tone(3000, amplitude=0.1)
    assert value_of(text, sound) == pytest.approx(value, rel=0.01, abs=0.01)


def test_an_offset_changes_nothing():
    text = "e = energy()\nz = crossings()\nF = formants()\nf = pitch()"
    sound = vowel(FORMANTS)
    assert described(text, sound + 0.3) == pytest.approx(described(text, sound), rel=1e-3)


EVERYTHING = """
    F = formants()
    peak = peaks()[1].freq
    mass = overlaps(peaks(), mel_band(10))
    c = mfcc(count: 1)
    cepstral = cepstrum()[1]
    area = log_area_ratios()[1]
    f = median(pitch() over segment)
    H1 = level(near: 1 kHz, within: 100 Hz)
    centre = moments().centre
    lobe = second_lobe()
    ratio = power(dwt().a4) / power(dwt().d1)
    onset = event.start
    glide = slope(peaks()[1].freq over segment)
"""


@pytest.mark.parametrize("level", [0, 0.25])
def test_silence_is_missing_but_its_level_is_the_floor(level):
    silence = np.full(RATE // 2, level)
    assert np.isnan(list(described(EVERYTHING, silence).values())).all()
    floor = described("a = energy()\nb = band(0..1 kHz)", silence)
    assert floor == pytest.approx({"a": -140, "b": -140})


@pytest.mark.parametrize("sound", [tone(200), np.clip(tone(200, amplitude=9), -1, 1)])
def test_a_pure_tone_and_a_clipped_one(sound):
    found = described(EVERYTHING, sound)
    assert found["f"] == pytest.approx(200, rel=0.01)
    assert not np.isinf(list(found.values())).any()


def test_a_segment_shorter_than_a_step_has_one_frame():
    found = described(EVERYTHING, vowel(FORMANTS), (251, 252))
    assert [name for name, value in found.items() if np.isnan(value)] == ["glide"]


@pytest.mark.parametrize("samples", [1, 2, 30])
@pytest.mark.parametrize("rate", [8000, RATE, 44_100])
def test_a_recording_shorter_than_a_window(samples, rate):
    audio = audio_of(noise()[:samples], rate)
    found = measured(EVERYTHING, [audio], rows_of([(0, audio.duration)]))
    assert np.isnan(found["glide"]).all() and not np.isinf(list(found.values())).any()


@pytest.mark.parametrize("share", [0, 20, 50, 100])
def test_percentiles_are_numpys_without_the_missing_frames(share):
    rng = np.random.default_rng(0)
    lengths = rng.integers(1, 30, 200)
    values = rng.normal(0, 10.0 ** rng.integers(-5, 5, lengths.sum())).astype(np.float32)
    values[rng.random(len(values)) < 0.3] = -np.nan
    values[: lengths[0]] = np.nan
    found = percentile(Series(values, offsets_of(lengths), values), share=share)
    spans = [span[~np.isnan(span)] for span in np.split(values, np.cumsum(lengths)[:-1])]
    expected = [np.percentile(span, share) if len(span) else np.nan for span in spans]
    np.testing.assert_allclose(found, expected, rtol=1e-4)
