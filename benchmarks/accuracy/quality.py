"""The shipped set `voice` beside Praat, and beside the truth of synthetic vowels."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks import corpora
from benchmarks.accuracy.measures import described, intervals, is_vowel, praat_sound, some
from benchmarks.corpora import RATE
from benchmarks.runner import Row, Setting
from rulesys.corpus.audio import Audio, inspect
from rulesys.examples.arrays import Array
from rulesys.spec.shipped import FOLDER
from tests.descriptors import voices

QUALITIES = ("HNR", "CPPS", "jitter", "shimmer")
SHORTEST_VOWEL_MS = 80
VOICE = (FOLDER / "voice.desc").read_text("utf-8")


def praat_qualities(audio: Audio, spans: Array, ranges: int = 2) -> Array:
    """[spans, 6] of `QUALITIES`, by Praat's standard settings and the clinical ones for CPPS.

    With two `ranges`, two more columns repeat jitter and shimmer, from 75 to 600 Hz.
    """
    from parselmouth.praat import call

    sound = praat_sound(audio)
    harmonicity = sound.to_harmonicity_cc()
    pitches = ((65, 500), (75, 600))[:ranges]
    marks = [call(sound, "To PointProcess (periodic, cc)", *each) for each in pitches]
    rows = []
    for start, end in spans / 1000:
        # Half a window more on each side centres the first and last frames on the span's ends.
        part = sound.extract_part(start - 0.05, end + 0.05)
        cepstra = call(part, "To PowerCepstrogram", 60, 0.002, 5000, 50)
        peak = (False, 0.01, 0.001, 60, 330, 0.05, "Parabolic", 0.001, 0, "Straight", "Robust")
        limits = (start, end, 0.0001, 0.02, 1.3)
        row = [call(harmonicity, "Get mean", start, end), call(cepstra, "Get CPPS", *peak)]
        for pulses in marks:
            row.append(100 * call(pulses, "Get jitter (local)", *limits))
            row.append(100 * call([sound, pulses], "Get shimmer (local)", *limits, 1.6))
        rows.append(row)
    return np.array(rows)


def agreement(found: Array, expected: Array) -> str:
    """Pearson's r and the mean difference, over the tokens that both measure."""
    both = np.isfinite(found + expected)
    r = np.corrcoef(found[both], expected[both])[0, 1]
    return f"{r:.3f} ({np.mean(found[both] - expected[both]):+.2f})"


def voice_quality(setting: Setting) -> Iterator[Row]:
    """The shipped set against Praat, by vowel token."""
    spans = corpora.vowel_spans(setting.data / "hillenbrand")
    text = VOICE + "voiced = mean((not missing(f0)) over segment)\n"

    def vowels(path: Path) -> Array:
        if path.stem in spans:
            return 1000 * np.array([spans[path.stem]])
        found = [(a, b) for a, b, label in intervals(path) if is_vowel(label)]
        return np.array([(a, b) for a, b in found if b - a >= SHORTEST_VOWEL_MS - 1e-6])

    for pattern in ("hillenbrand/*/*.wav", "timit-sample/*/*.wav", "librispeech/*/*.flac"):
        own, praat = [], []
        for path in some(setting, pattern):
            if len(tokens := vowels(path)):
                values = described(text, inspect(path), *tokens.T)
                own.append(np.column_stack([values[name] for name in (*QUALITIES, "voiced")]))
                praat.append(praat_qualities(inspect(path), tokens))
        found, expected = np.vstack(own), np.vstack(praat)
        for which, chosen in (("all", found[:, -1] >= 0), ("wholly voiced", found[:, -1] == 1)):
            row: Row = {
                "corpus": pattern.split("/")[0],
                "vowels": which,
                "count": int(chosen.sum()),
            }
            for k, name in enumerate(QUALITIES):
                row[name] = agreement(found[chosen, k], expected[chosen, k])
            for k in (2, 3):
                row[f"Praat's own {QUALITIES[k]}"] = agreement(*expected[chosen][:, [k + 2, k]].T)
            gaps = (int(np.isnan(each[chosen, 2]).sum()) for each in (found, expected))
            yield row | {"no jitter: rulesys, Praat": ", ".join(map(str, gaps))}


def synthetic_voices(setting: Setting) -> Iterator[Row]:
    """Vowels of 90 to 260 Hz, in which one quality at a time varies and the others are small."""
    rng, span = np.random.default_rng(0), np.array([[50.0, 450.0]])
    ranges = {"hnr": (5, 35), "jitter": (0.1, 2.5), "shimmer": (0.5, 10), "corner": (50, 800)}
    for varied, limits in ranges.items():
        rows: dict[str, list[list[float]]] = {}
        for seed in range(8 if setting.quick else 100):
            pitch, amount = rng.uniform(90, 260), rng.uniform(*limits)
            tract = np.array(voices.TRACTS[seed % 4]) * (1.17 if pitch > 165 else 1)
            made = voices.voice(pitch, tract=tract, seed=seed, **{"hnr": 40, varied: amount})
            audio = Audio(made.samples.astype(np.float32), RATE, len(made.samples))
            found = described(VOICE, audio, *span.T)
            praat = dict(zip(QUALITIES, praat_qualities(audio, span)[0], strict=False))
            harmonics = pitch * np.array([1, 2, *np.rint(tract[[0, 2]] / pitch)])
            h1, h2, a1, a3 = voices.source_level(harmonics, amount)
            truths = {
                "hnr": {"HNR": amount, "CPPS": np.nan},
                "jitter": {"jitter": made.jitter},
                "shimmer": {"shimmer": made.shimmer},
                "corner": {"H1_H2": h1 - h2, "H1_A1": h1 - a1, "H1_A3": h1 - a3},
            }
            for name, truth in truths[varied].items():
                rows.setdefault(name, []).append([found[name][0], praat.get(name, np.nan), truth])
        for name, values in rows.items():
            own, peer, known = np.array(values).T
            pairs = {
                "rulesys, truth": (own, known),
                "Praat, truth": (peer, known),
                "rulesys, Praat": (own, peer),
            }
            yield {"measure": name} | {
                key: agreement(*pair) for key, pair in pairs.items() if np.isfinite(sum(pair)).any()
            }
