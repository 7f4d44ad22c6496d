import os
import sys

import numpy as np
import pytest
import soundfile

from rulesys.corpus import audio
from rulesys.corpus.paths import find_audio
from rulesys.errors import RulesysError


def tone(rate=16000, frequency=440):
    return 0.5 * np.sin(2 * np.pi * frequency * np.arange(rate) / rate)


@pytest.mark.parametrize(
    ("name", "format", "subtype", "error"),
    [
        ("SA1.WAV", "NIST", "PCM_16", 1e-4),
        ("a.wav", "WAV", "PCM_U8", 1e-2),
        ("a.wav", "WAV", "PCM_24", 1e-6),
        ("a.wav", "WAV", "PCM_32", 1e-6),
        ("Zoé 1.wav", "WAV", "FLOAT", 1e-6),
        ("a.FLAC", "FLAC", "PCM_16", 1e-4),
        ("a.mp3", "MP3", "MPEG_LAYER_III", 0.05),
        ("a.ogg", "OGG", "VORBIS", 0.05),
    ],
)
def test_any_stretch_of_any_format(tmp_path, name, format, subtype, error):
    soundfile.write(tmp_path / name, np.tile(tone(), 4), 16000, subtype, format=format)
    samples = audio.inspect(tmp_path / name).read(16000, 41000, 42000)
    assert np.abs(samples - tone()[9000:10000]).max() < error


@pytest.mark.parametrize("rate", [8000, 22050, 44100, 48000])
def test_resampling_keeps_times_and_levels(tmp_path, rate):
    soundfile.write(tmp_path / "a.wav", np.tile(tone(rate), 4), rate, "FLOAT")
    samples = audio.inspect(tmp_path / "a.wav").read(16000, 48100, 49000)
    assert np.abs(samples - tone()[100:1000]).max() < 1e-3


def test_two_speakers_in_stereo_need_a_choice(tmp_path):
    path = tmp_path / "a.wav"
    soundfile.write(path, np.stack([tone(), tone(frequency=700)], axis=1), 16000)
    with pytest.raises(RulesysError, match=r"data\.channel"):
        audio.inspect(path)
    with pytest.raises(RulesysError, match="no channel 3"):
        audio.inspect(path, 3)
    second = audio.inspect(path, 2).read(16000, 0, 16000)
    assert second == pytest.approx(tone(frequency=700), abs=1e-4)


def test_near_identical_channels_need_no_setting(tmp_path):
    soundfile.write(tmp_path / "a.wav", np.stack([tone(), 0.8 * tone()], axis=1), 16000)
    mixed = audio.inspect(tmp_path / "a.wav").read(16000, 0, 16000)
    assert mixed == pytest.approx(0.9 * tone(), abs=1e-4)


@pytest.mark.parametrize("format", ["WAV", "NIST", "FLAC", "AIFF", "RF64", "W64", "AU", "MP3"])
def test_a_cut_off_file_is_named(tmp_path, format):
    path = tmp_path / "half.wav"
    soundfile.write(path, tone(), 16000, format=format)
    assert audio.inspect(path).duration == 1000
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(RulesysError, match=r"(?s)half\.wav.*cut off"):
        audio.inspect(path)


def test_shorten_names_the_converter(tmp_path):
    header = "NIST_1A\n   1024\nsample_coding -s26 pcm,embedded-shorten-v2.00\nend_head\n"
    (tmp_path / "a.sph").write_bytes(header.encode().ljust(2000))
    with pytest.raises(RulesysError, match="sph2pipe"):
        audio.inspect(tmp_path / "a.sph")


@pytest.mark.parametrize("subtype", ["GSM610", "G721_32"])
def test_a_coding_that_cannot_be_sought_in(tmp_path, subtype):
    path = tmp_path / "a.wav"
    soundfile.write(path, np.tile(tone(8000, 313), 40), 8000, subtype)
    whole, _ = soundfile.read(path, 320_000, dtype="float32")
    assert np.array_equal(audio.inspect(path).read(8000, 300_007, 301_000), whole[300_007:301_000])


def silent_mp3(*stretches):
    """Frames of 1152 samples at 48 kHz, with no Xing header: (kbit/s, count) for each stretch."""
    index = {32: 1, 128: 9, 320: 14}
    return b"".join(
        bytes([0xFF, 0xFB, index[rate] << 4 | 4, 0xC0]).ljust(3 * rate, b"\0") * count
        for rate, count in stretches
    )


@pytest.mark.parametrize("stretches", [[(128, 100)], [(32, 10), (320, 90)]])
@pytest.mark.parametrize("tag", [b"", b"TAG".ljust(128, b"\0")])
def test_an_mp3_has_its_true_length(tmp_path, stretches, tag):
    (tmp_path / "a.mp3").write_bytes(silent_mp3(*stretches) + tag)
    assert audio.inspect(tmp_path / "a.mp3").duration == 2400


def test_an_mp3_longer_than_can_be_read_is_refused(tmp_path):
    path = tmp_path / "a.mp3"
    soundfile.write(path, tone(), 16000)
    for content in (silent_mp3((320, 10), (32, 90)), path.read_bytes() * 2):
        path.write_bytes(content)
        with pytest.raises(RulesysError, match=r"(?s)a\.mp3.*true length.*Convert"):
            audio.inspect(path)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems allow no such name")
def test_a_name_that_is_not_utf8_is_shown_with_its_bytes(tmp_path):
    path = tmp_path / os.fsdecode(b"Ren\xe9.wav")
    path.touch()
    for step in (lambda: audio.inspect(path), lambda: find_audio(tmp_path, None)):
        with pytest.raises(RulesysError, match=r"Ren\\xe9\.wav: this path is not text"):
            step()
