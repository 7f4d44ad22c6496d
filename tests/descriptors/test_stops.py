"""The shipped set `stops`, on synthetic stops with a known VOT and on hand-labelled ones."""

import numpy as np
import pytest
import soundfile
from descriptors.studio import RATE, described, noise, shipped, tone, vowel
from scipy.signal import butter, sosfilt

import rulesys

STOPS = shipped("stops.desc")
FORMANTS = [600, 1200, 2500, 3500, 4400]
CLOSURE, BURST, LENGTH = 200, 320, 700
SPEC = {"descriptors": {"stops": {"file": "stops"}}}


def placed(sound, start, end):
    """A sound from `start` to `end` ms, in silence."""
    whole, first, last = np.zeros(LENGTH * RATE // 1000), start * RATE // 1000, end * RATE // 1000
    whole[first:last] = sound[: last - first]
    return whole


def filtered(sound, edges, kind):
    return sosfilt(butter(4, edges, kind, fs=RATE, output="sos"), sound)


def stop(lag, lead=0, pitch=125, after_vowel=False, burst_band=(1000, 7000), voiced=True):
    """Voicing for `lead` ms before a burst at 320 ms, and a vowel `lag` ms after it."""
    voice = vowel(FORMANTS, pitch)
    bar = filtered(voice, 300, "lowpass")
    sound = noise(LENGTH / 1000, seed=1) / 500
    sound += placed(filtered(noise(), burst_band, "bandpass"), BURST, BURST + 8)
    sound += placed(filtered(noise(seed=2), 800, "highpass") / 8, BURST, BURST + lag)
    sound += placed(bar / 2, BURST - lead, BURST + (lag if lead else 0))
    sound += placed(voice * after_vowel, 50, CLOSURE)
    return sound + placed(voice * voiced, BURST + lag, 650)


@pytest.mark.parametrize("pitch", [100, 220])
@pytest.mark.parametrize("after_vowel", [False, True])
@pytest.mark.parametrize("lag", [10, 25, 60, 110])
def test_a_lag(lag, after_vowel, pitch):
    found = described(STOPS, stop(lag, 0, pitch, after_vowel), (CLOSURE, BURST + lag))
    assert found["VOT"] == pytest.approx(lag, abs=5)
    assert found["burst_time"] == pytest.approx(BURST - CLOSURE, abs=4)
    assert found["closure_voicing"] == 0
    assert found["onset_pitch"] == pytest.approx(pitch, rel=0.03)
    assert [found["onset_F1"], found["onset_F2"]] == pytest.approx(FORMANTS[:2], rel=0.1)
    closure = BURST - CLOSURE if after_vowel else np.nan
    assert found["closure_length"] == pytest.approx(closure, abs=8, nan_ok=True)


@pytest.mark.parametrize("pitch", [100, 220])
@pytest.mark.parametrize(
    ("lead", "after_vowel"), [(40, False), (90, False), (150, False), (60, True), (120, True)]
)
def test_a_lead(lead, after_vowel, pitch):
    """The last case is voiced all through the closure."""
    found = described(STOPS, stop(12, lead, pitch, after_vowel), (CLOSURE, BURST + 12))
    assert found["VOT"] == pytest.approx(-lead, abs=8)
    assert found["release_length"] == pytest.approx(12, abs=5)
    assert found["closure_voicing"] == pytest.approx(min(1, lead / 120), abs=0.15)


@pytest.mark.parametrize(("lag", "lead"), [(60, 0), (12, 90)])
def test_the_boundaries_only_say_where_to_search(lag, lead):
    sound, starts = stop(lag, lead), (CLOSURE - 30, CLOSURE + 40, BURST)
    segments = [(start, BURST + lag + shift) for start in starts for shift in (-10, 0, 30)]
    assert len({described(STOPS, sound, segment)["VOT"] for segment in segments}) == 1


@pytest.mark.parametrize(("lag", "lead", "vot"), [(60, 0, 60), (12, 90, -90)])
def test_quiet_telephone_speech(tmp_path, lag, lead, vot):
    soundfile.write(tmp_path / "a.wav", stop(lag, lead) / 10, RATE, "FLOAT")
    closed, opened = CLOSURE * RATE // 1000, (BURST + lag) * RATE // 1000
    (tmp_path / "a.phn").write_text(f"{closed} {opened} t\n{opened} {opened + 3200} aa\n")
    found = rulesys.describe(SPEC | {"data": {"root": str(tmp_path), "rate": "8 kHz"}}, jobs=1)
    assert found["VOT"][0] == pytest.approx(vot, abs=8)


@pytest.mark.parametrize("band", [(1200, 2200), (3500, 5500)])
def test_the_bursts_centre_lies_in_its_band(band):
    found = described(STOPS, stop(40, burst_band=band), (CLOSURE, BURST + 40))
    assert band[0] < found["burst_centre"] < band[1]


def test_a_stop_with_no_voicing_has_a_burst_and_no_vot():
    found = described(STOPS, stop(40, after_vowel=True, voiced=False), (CLOSURE, BURST + 40))
    assert found["burst_time"] == pytest.approx(BURST - CLOSURE, abs=4)
    assert np.isnan([found[name] for name in ("VOT", "onset_pitch", "onset_F1")]).all()


@pytest.mark.parametrize(
    "sound", [np.zeros(RATE), noise(), tone(200), vowel(FORMANTS)], ids=["0", "noise", "tone", "a"]
)
def test_without_a_burst_everything_is_missing(sound):
    assert np.isnan(list(described(STOPS, sound, (150, 300)).values())).all()


def test_autovots_hand_labels(data):
    corpus = {"root": str(data / "autovot"), "labels": {"table": "stops.csv"}}
    found = rulesys.describe(SPEC | {"data": corpus}, jobs=1)
    hand = 1000 * (found["hand_onset"].astype(float) - found["hand_burst"].astype(float))
    assert len(hand) == 70
    assert (abs(found["VOT"] - hand) <= 10).mean() >= 0.88


def test_timits_releases_for_speakers_it_was_not_tuned_on(data):
    corpus = {"root": str(data / "timit-sample"), "audio": "dr[2468]*/*.wav"}
    corpus["labels"] = {"extension": "phn"}
    examples = {"where": 'label in ["p", "t", "k", "b", "d", "g"] and is_vowel(next)'}
    found = rulesys.describe(SPEC | {"data": corpus, "examples": examples}, jobs=1)
    hand = 1000 * (found["end"] - found["start"])
    assert len(hand) == 191
    assert (abs(found["VOT"] - hand) <= 10).mean() >= 0.8
