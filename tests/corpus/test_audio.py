import numpy as np
import pytest
import soundfile

from rulesys.corpus import audio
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


@pytest.mark.parametrize("format", ["WAV", "NIST", "FLAC", "AIFF"])
def test_a_cut_off_file_is_named(tmp_path, format):
    path = tmp_path / "half.wav"
    soundfile.write(path, tone(), 16000, format=format)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(RulesysError, match=r"(?s)half\.wav.*cut off"):
        audio.inspect(path)


def test_shorten_names_the_converter(tmp_path):
    header = "NIST_1A\n   1024\nsample_coding -s26 pcm,embedded-shorten-v2.00\nend_head\n"
    (tmp_path / "a.sph").write_bytes(header.encode().ljust(2000))
    with pytest.raises(RulesysError, match="sph2pipe"):
        audio.inspect(tmp_path / "a.sph")
