"""Audio files: checking them, and reading any stretch as one channel at the analysis rate."""

import io
import math
import os
import re
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import soundfile
import soxr

from rulesys.errors import RulesysError
from rulesys.examples.arrays import Array

EXTENSIONS = {
    *("wav", "flac", "mp3", "ogg", "opus", "sph", "nist"),
    *("aif", "aiff", "aifc", "au", "caf", "w64"),
}
# Programs that write to a pipe cannot know the length, and claim about 2 or 4 GB.
_UNKNOWN_LENGTH = 0x7F000000
_BLOCK = 1 << 18
_PROBE = 256
# An MP3's estimated length may fall short by this many seconds: about two of its frames.
_MP3_SLACK = 0.08


class ChannelsDiffer(RulesysError):
    """A file's channels may be two speakers, and none was chosen."""


@dataclass(frozen=True)
class Audio:
    """A file, or samples in memory. `channel` counts from 0; None mixes them all.

    `middle` is a checksum of a few samples halfway, which tells most recordings apart.
    """

    source: Path | Array
    rate: int
    length: int
    channel: int | None = None
    middle: int = 0

    def __reduce__(self) -> tuple[type["Audio"], tuple[object, ...]]:
        """A cluster's workers run in other folders, so they are sent the whole path."""
        source = self.source.absolute() if isinstance(self.source, Path) else self.source
        return Audio, (source, self.rate, self.length, self.channel, self.middle)

    @property
    def duration(self) -> float:
        """In ms."""
        return 1000 * self.length / self.rate

    def length_at(self, rate: int) -> int:
        return max(1, self.length * rate // self.rate)

    def read(self, rate: int, first: int, stop: int) -> Array:
        """Samples `first` to `stop` at `rate`. Past either end, the signal is mirrored."""
        low, high = max(first, 0), min(stop, self.length_at(rate))
        if rate == self.rate:
            inside = self._native(low, high)
        else:
            # Whole seconds fall on a sample at both rates; a spare one lets the filter settle.
            begin, end = max(0, low // rate - 1), high // rate + 2
            native = self._native(begin * self.rate, min(end * self.rate, self.length))
            inside = _resampled(native, self.rate, rate)[low - begin * rate : high - begin * rate]
        short = high - low - len(inside)
        beyond = (low - first, stop - high + short)
        return np.pad(inside, beyond, mode="reflect") if any(beyond) else inside

    def _native(self, first: int, stop: int) -> Array:
        if isinstance(self.source, Path):
            # An MP3 frame borrows bits from those before it, so decoding starts a second early.
            early = min(first, self.rate) if self.source.suffix.lower() == ".mp3" else 0
            try:
                block = _decoded(self.source, first - early, stop)[early:]
            except soundfile.SoundFileError as error:
                raise _unreadable(self.source, error) from None
        else:
            block = self.source[first:stop].reshape(stop - first, -1)
        mono = _mono(block, self.channel)
        if not len(mono) or not np.isfinite(np.einsum("n->", mono)):
            where = self.source if isinstance(self.source, Path) else None
            raise RulesysError("some samples are absent or not numbers", where, "Export it again.")
        return np.ascontiguousarray(mono, np.float32)


def _mono(block: Array, channel: int | None) -> Array:
    return block.mean(axis=1) if channel is None and block.shape[1] > 1 else block[:, channel or 0]


def _middle(sound: soundfile.SoundFile, length: int, channel: int | None) -> int:
    # An MP3's frames borrow bits from earlier ones, and its decoder complains of a seek.
    if not sound.seekable() or sound.format == "MP3":
        return 0
    sound.seek(length // 2)
    return zlib.crc32(_mono(sound.read(_PROBE, "float32", always_2d=True), channel).tobytes())


def _decoded(path: Path, first: int, stop: int) -> Array:
    with soundfile.SoundFile(path) as sound:
        if sound.seekable():
            sound.seek(first)
        else:  # GSM and some ADPCM codings can only be decoded from the start.
            for done in range(0, first, _BLOCK):
                sound.read(min(_BLOCK, first - done), "int16")
        # NumPy scales 16-bit samples several times faster than libsndfile does.
        stored, scale = ("int16", 2.0**-15) if sound.subtype == "PCM_16" else ("float32", 1.0)
        samples = sound.read(stop - first, stored, always_2d=True).astype(np.float32, copy=False)
        return np.multiply(samples, np.float32(scale), out=samples)


def _resampled(samples: Array, old: int, new: int) -> Array:
    # The filter assumes zeros beyond the ends, and would ring there on a DC offset.
    step = old // math.gcd(old, new)
    margin = step * math.ceil(1000 / step)
    first, count = margin * new // old, max(1, len(samples) * new // old)
    return soxr.resample(np.pad(samples, margin, mode="edge"), old, new)[first : first + count]


def check_name(path: Path) -> None:
    """Refuse a path whose bytes are not text, as old archives leave on Linux."""
    if re.search("[\udc80-\udcff]", str(path.absolute())):
        shown = os.fsencode(path.absolute()).decode("ascii", "backslashreplace")
        remedy = "Rename the file or folder or, if its name is UTF-8, set PYTHONUTF8=1."
        raise RulesysError("this path is not text in the system's encoding", shown, remedy)


def inspect(path: Path, channel: int | str | None = None) -> Audio:
    """Check a file without decoding all of it. `channel` counts from 1, or is "mix"."""
    check_name(path)
    try:
        with soundfile.SoundFile(path) as sound:
            _check_whole(path, sound)
            if isinstance(channel, int) and channel > sound.channels > 1:
                message = f"there is no channel {channel}, only {sound.channels}"
                raise RulesysError(message, path, "Change data.channel.")
            if channel is None and sound.channels > 1 and _channels_differ(sound):
                remedy = "They may be two speakers. Set data.channel (or --channel) to 1, 2 or mix."
                raise ChannelsDiffer(f"its {sound.channels} channels differ", path, remedy)
            chosen = channel - 1 if isinstance(channel, int) and sound.channels > 1 else None
            length = _mp3_length(path) if sound.format == "MP3" else sound.frames
            return Audio(path, sound.samplerate, length, chosen, _middle(sound, length, chosen))
    except soundfile.SoundFileError as error:
        raise _unreadable(path, error) from None


def _check_whole(path: Path, sound: soundfile.SoundFile) -> None:
    if not sound.frames:
        raise RulesysError("the file holds no samples", path, "Export it again.")
    claim = re.search(
        r"^\s*(?:data|SSND|riff|Data Size) +: (\d+) \(should be (\d+)\)", sound.extra_info, re.M
    )
    cut = claim and int(claim[2]) + 1 < int(claim[1]) < _UNKNOWN_LENGTH
    if sound.format == "NIST" and (count := re.search(rb"sample_count -i (\d+)", _header(path))):
        cut = int(count[1]) > sound.frames
    if sound.format == "RF64":
        cut = int.from_bytes(_header(path)[20:28], "little") > path.stat().st_size + 1
    if sound.format == "FLAC":
        sound.seek(sound.frames - 1)
        cut = not len(sound.read(1))
    if cut:
        raise _cut_off(path)


def _cut_off(path: Path) -> RulesysError:
    remedy = "Copy or export it again."
    return RulesysError("the file is cut off: it is shorter than its header says", path, remedy)


def _mp3_length(path: Path) -> int:
    """Unless a Xing header states it, libsndfile estimates the length, and reads no further."""
    with path.open("rb") as file, soundfile.SoundFile(file) as sound:
        sound.seek(sound.frames - 1)
        if len(sound.read(1)):
            if _seconds_in(file.read()) > _MP3_SLACK:
                message = "this MP3 does not state its true length, so only a part can be read"
                raise RulesysError(message, path, "Convert it to WAV or FLAC.")
            return sound.frames
    if _has_xing_header(path):
        raise _cut_off(path)
    with soundfile.SoundFile(path) as sound:
        return sum(map(len, _blocks(sound)))


def _seconds_in(rest: bytes) -> float:
    """How much audio the bytes left in an MP3 file hold. Tags hold none."""
    if not rest.startswith((b"\xff", b"ID3")):
        # Files joined end to end have the first one's closing tag in between.
        return _seconds_in(rest[128:]) if rest.startswith(b"TAG") else 0.0
    try:
        return soundfile.info(io.BytesIO(rest)).duration
    except soundfile.SoundFileError:
        return 0.0


def _has_xing_header(path: Path) -> bool:
    """It is in the first frame, after any ID3 tag, whose size has seven bits to a byte."""
    with path.open("rb") as file:
        tag = file.read(10)
        size = sum(byte << 7 * at for at, byte in enumerate(reversed(tag[6:])))
        file.seek(10 + size if tag.startswith(b"ID3") else 0)
        return bool(re.search(b"Xing|Info", file.read(44)))


def _blocks(sound: soundfile.SoundFile) -> Iterator[Array]:
    """To the true end of the samples. `SoundFile.blocks` would go on to the stated one."""
    while len(block := sound.read(_BLOCK, "float32", always_2d=True)):
        yield block


def _channels_differ(sound: soundfile.SoundFile) -> bool:
    """Whether two channels that both carry sound correlate at less than 0.9."""
    if sound.seekable():
        sound.seek(0)
    products = np.zeros((sound.channels, sound.channels))
    for block in _blocks(sound):
        block = block - block.mean(axis=0)
        products += block.T @ block
    power = products.diagonal()
    live = power > 1e-4 * power.max()
    return bool((products < 0.9 * np.sqrt(np.outer(power, power)))[np.ix_(live, live)].any())


def _header(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(1024)


def _unreadable(path: Path, error: Exception) -> RulesysError:
    try:
        shortened = b"shorten" in _header(path)
    except OSError as failure:
        return RulesysError(f"cannot read: {failure.strerror}", path, "Check the path.")
    if shortened:
        remedy = "Convert it with sph2pipe: sph2pipe -f wav IN OUT"
        return RulesysError("this SPHERE file is compressed with shorten", path, remedy)
    reason = getattr(error, "error_string", str(error)).rstrip(".")
    remedy = "It is damaged, cut off or not audio. Export it again as WAV or FLAC."
    return RulesysError(f"cannot read this as audio ({reason})", path, remedy)
