"""A small source-filter synthesiser, for the demo and for tests with known truth."""

import hashlib
import shutil
import tempfile
from pathlib import Path

import numpy as np
import soundfile

from rulesys.corpus.annotations import textgrid
from rulesys.corpus.annotations.tiers import Tier
from rulesys.examples.arrays import Array
from rulesys.files import cache_folder

RATE = 16000
# F1 to F3 in Hz: the means for men in Peterson and Barney (1952).
VOWELS = {
    "iy": (270, 2290, 3010),
    "ih": (390, 1990, 2550),
    "eh": (530, 1840, 2480),
    "ae": (660, 1720, 2410),
    "aa": (730, 1090, 2440),
    "ao": (570, 840, 2410),
    "uw": (300, 870, 2240),
    "er": (490, 1350, 1690),
}
# The centre and width of the noise, in Hz.
FRICATIVES = {"s": (6000, 1500), "sh": (3000, 1200)}
BANDWIDTHS = (70, 90, 130, 200, 250, 300, 350, 400)


def resonate(source: Array, centres: Array, widths: Array) -> Array:
    """A signal through two-pole resonators in cascade, scaled to a deviation of 1."""
    size = len(source) + 2048
    delay = np.exp(-2j * np.pi * np.fft.rfftfreq(size))
    response = np.fft.rfft(source, size)
    for centre, width in zip(centres, widths, strict=False):
        if centre < RATE / 2 - 200:
            radius = np.exp(-np.pi * width / RATE)
            response /= (
                1 - 2 * radius * np.cos(2 * np.pi * centre / RATE) * delay + (radius * delay) ** 2
            )
    shaped = np.fft.irfft(response, size)[: len(source)]
    return shaped / shaped.std()


def vowel(formants: Array, pitch: float, seconds: float, scale: float = 1) -> Array:
    """Harmonics that fall 6 dB an octave, through F1 to F3 and a uniform tube's higher formants."""
    harmonics = np.arange(1, int(RATE / 2 / pitch))
    phase = 2 * np.pi * pitch * np.arange(int(seconds * RATE)) / RATE
    source = np.sin(np.outer(phase, harmonics)) @ (1 / harmonics)
    centres = scale * np.concatenate([formants, np.arange(3500, 8000, 1000)])
    return resonate(source, centres, np.array(BANDWIDTHS))


def utterance(rng: np.random.Generator, scale: float, pitch: float) -> tuple[Array, Tier]:
    """Every phone once, in random order, with pauses."""
    pieces, intervals, reached = [], [], 0
    for phone in [
        item for p in rng.permutation([*VOWELS, *FRICATIVES]) for item in ("", str(p))
    ] + [""]:
        seconds = rng.uniform(0.12, 0.2) if phone else rng.uniform(0.04, 0.08)
        noise = rng.normal(size=int(seconds * RATE))
        if phone in VOWELS:
            formants = np.array(VOWELS[phone]) * np.exp(rng.normal(0, 0.05, 3))
            piece = 0.1 * vowel(formants, pitch * np.exp(rng.normal(0, 0.06)), seconds, scale)
        elif phone:
            centre, width = FRICATIVES[phone]
            centre = min(7400, centre * scale * np.exp(rng.normal(0, 0.08)))
            piece = 0.03 * resonate(noise, np.array([centre]), np.array([width]))
        else:
            piece = 0 * noise
        edge = np.minimum(np.arange(len(piece)), np.arange(len(piece))[::-1]) / (0.01 * RATE)
        pieces.append(piece * np.minimum(edge, 1) + 2e-4 * noise)
        intervals.append((reached / RATE, (reached + len(piece)) / RATE, phone))
        reached += len(piece)
    return np.concatenate(pieces), Tier.of("phones", intervals)


def write_corpus(folder: Path, speakers: int, utterances: int = 3, seed: int = 0) -> None:
    """A folder a speaker, men and women in turn, of WAV files and TextGrids."""
    rng = np.random.default_rng(seed)
    for number in range(speakers):
        sex, scale, pitch = (("m", 1.0, 120), ("f", 1.16, 205))[number % 2]
        scale, pitch = scale * np.exp(rng.normal(0, 0.04)), pitch * np.exp(rng.normal(0, 0.1))
        home = folder / f"{sex}{number + 1:02}"
        home.mkdir(parents=True)
        for take in range(1, utterances + 1):
            samples, tier = utterance(rng, scale, pitch)
            soundfile.write(home / f"{home.name}-{take}.wav", samples, RATE)
            grid = textgrid.written([tier], len(samples) / RATE)
            (home / f"{home.name}-{take}.TextGrid").write_text(grid, encoding="utf-8")


def demo_folder(speakers: int) -> Path:
    """The synthetic corpus, made on first use and kept in the cache folder."""
    version = hashlib.sha256(Path(__file__).read_bytes()).hexdigest()[:6]
    folder = cache_folder() / f"demo-{speakers}-{version}"
    if not folder.exists():
        draft = Path(tempfile.mkdtemp(dir=folder.parent))
        write_corpus(draft, speakers)
        try:
            draft.rename(folder)
        except OSError:  # Another run made it first.
            shutil.rmtree(draft)
    return folder
