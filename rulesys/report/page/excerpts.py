"""An example's segment with a little on each side: its spectrogram, its labels and its sound."""

import base64
import io
from dataclasses import dataclass

import numpy as np
import soundfile
from PIL import Image

from rulesys.acoustics import framing, scales, spectra
from rulesys.corpus.audio import Audio
from rulesys.dataset.rows import Dataset
from rulesys.examples.arrays import Array

CONTEXT_MS = 150
WINDOW_MS = 5
RANGE_DB = 55
# Each of these trades the detail of one example against how many fit in a page.
LONGEST_CLIP_MS = 6000
_STEP_MS = 2.5
_MOST_COLUMNS = 480
_HEIGHT = 96
_JPEG_QUALITY = 55
# Past this, each column's window is read alone, so that a long segment takes no memory.
_LONGEST_READ_MS = 60_000
_FADE_MS = 5

Span = tuple[float, float]


@dataclass(frozen=True)
class Excerpt:
    """Times are in seconds. `picture` covers `extent` and 0 to `top` Hz; `clip` covers `heard`."""

    extent: Span
    segment: Span
    time: float
    top: float
    labels: list[tuple[float, float, str]]
    picture: str
    heard: Span | None
    clip: str | None


def excerpt(dataset: Dataset, row: int, with_clip: bool) -> Excerpt:
    corpus, rate, segment = dataset.corpus, dataset.data.rate, dataset.rows.segment[row]
    owner, time = corpus.owner[segment], 1000 * (dataset.rows.origin(row).time or 0)
    audio = corpus.recordings[owner].audio
    starts, ends = corpus.fields["start"].values, corpus.fields["end"].values
    low = max(0.0, min(starts[segment], time) - CONTEXT_MS)
    high = min(audio.duration, max(ends[segment], time) + CONTEXT_MS)
    own = np.arange(*np.searchsorted(corpus.owner, [owner, owner + 1]))
    near = own[(ends[own] > low) & (starts[own] < high)]
    labels = [
        (*_seconds(max(starts[k], low), min(ends[k], high)), label or "")
        for k, label in zip(near, corpus.fields["label"].take(near).texts(), strict=True)
    ]
    first = max(low, min(time - LONGEST_CLIP_MS / 2, high - LONGEST_CLIP_MS))
    heard = (first, min(high, first + LONGEST_CLIP_MS))
    return Excerpt(
        extent=_seconds(low, high),
        segment=_seconds(starts[segment], ends[segment]),
        time=round(time / 1000, 4),
        top=rate / 2,
        labels=labels,
        picture=_picture(_levels(audio, rate, low, high)),
        heard=_seconds(*heard) if with_clip else None,
        clip=_clip(audio, rate, *heard) if with_clip else None,
    )


def _seconds(start: float, end: float) -> Span:
    return round(float(start) / 1000, 4), round(float(end) / 1000, 4)


def _levels(audio: Audio, rate: int, low: float, high: float) -> Array:
    """dB, columns by frequencies."""
    width, count = rate * WINDOW_MS // 1000, int(np.clip((high - low) / _STEP_MS, 2, _MOST_COLUMNS))
    times = low + (np.arange(count) + 0.5) * (high - low) / count
    centres = (times * rate / 1000).astype(int)
    runs = [centres] if high - low <= _LONGEST_READ_MS else np.split(centres, count)
    frames = [
        framing.frames(
            audio.read(rate, int(run[0]) - width, int(run[-1]) + width),
            run - run[0] + width,
            framing.taper("hann", width),
            emphasis=0.97,
            centred=True,
        )
        for run in runs
    ]
    return scales.decibels(spectra.power_spectrum(np.vstack(frames), spectra.fft_size(3 * width)))


def _picture(levels: Array) -> str:
    below = np.clip((levels.max() - levels) / RANGE_DB, 0, 1) if np.ptp(levels) else levels * 0 + 1
    image, out = Image.fromarray((255 * below.T[::-1]).astype(np.uint8)), io.BytesIO()
    image.resize((len(levels), _HEIGHT)).save(out, "JPEG", quality=_JPEG_QUALITY, optimize=True)
    return _address("image/jpeg", out)


def _clip(audio: Audio, rate: int, low: float, high: float) -> str:
    """Lossless and at the recording's own level, faded so that its ends do not click."""
    samples, out = audio.read(rate, int(low * rate / 1000), int(high * rate / 1000)), io.BytesIO()
    inwards = np.minimum(np.arange(len(samples)), np.arange(len(samples))[::-1])
    faded = samples * np.minimum(1, inwards / (_FADE_MS * rate / 1000))
    soundfile.write(out, faded / max(1, np.abs(faded).max()), rate, "PCM_16", format="FLAC")
    return _address("audio/flac", out)


def _address(kind: str, content: io.BytesIO) -> str:
    return f"data:{kind};base64,{base64.b64encode(content.getvalue()).decode()}"
