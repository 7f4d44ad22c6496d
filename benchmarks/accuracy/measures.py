"""Pitch beside its references, and beside Praat on the same samples."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks import corpora
from benchmarks.accuracy.commands import percent
from benchmarks.corpora import RATE
from benchmarks.runner import Row, Setting
from rulesys.corpus.audio import Audio, inspect
from rulesys.corpus.segments import Recording
from rulesys.descriptors.builtins import BUILTINS
from rulesys.descriptors.measuring import measure
from rulesys.examples.arrays import Array
from rulesys.examples.columns import Column
from rulesys.examples.table import Rows
from rulesys.language.graph import INSTANT, LENGTH
from rulesys.language.parser import Source
from rulesys.language.sets import check_set
from rulesys.language.signatures import Scope
from rulesys.workers import Workers

Interval = tuple[float, float, str]
Tracker = Callable[[Audio, Array], Array]
"""The pitch at some times in ms, NaN where unvoiced."""

FRAME_MS = 15
# Constants were chosen on fda's sentences up to this number, and on these LibriSpeech speakers.
LAST_TUNING_SENTENCE, TUNING_SPEAKERS = 12, ("4088", "4406")


def described(text: str, audio: Audio, start: Array, end: Array) -> dict[str, Array]:
    """A set's values for segments of one recording."""
    times = {"start": start, "end": end, "point": (start + end) / 2, "duration": end - start}
    scope = Scope(BUILTINS, dict.fromkeys(times, INSTANT) | {"duration": LENGTH}, RATE)
    nodes = {name: each.node for name, each in check_set(Source(text), scope).descriptors.items()}
    fields = {name: Column(values, "ms") for name, values in times.items()}
    rows = Rows(np.arange(len(start)), fields, np.zeros(len(start), int), times["point"])
    values = measure(list(nodes.values()), [Recording("", audio, {})], rows, RATE, Workers())
    return {name: np.asarray(values[node.key]) for name, node in nodes.items()}


def praat_sound(audio: Audio) -> Any:
    import parselmouth

    return parselmouth.Sound(audio.read(RATE, 0, audio.length_at(RATE)).astype(float), RATE)


def _praat(method: str) -> Tracker:
    def track(audio: Audio, times: Array) -> Array:
        found = getattr(praat_sound(audio), f"to_pitch_{method}")(0.005, 65, pitch_ceiling=500)
        return np.array([found.get_value_at_time(at / 1000) for at in times])

    return track


TRACKERS: dict[str, Tracker] = {
    "rulesys": lambda audio, times: described("f = pitch()", audio, times, times)["f"],
    "Praat ac": _praat("ac"),
    "Praat cc": _praat("cc"),
}


def some(setting: Setting, pattern: str) -> list[Path]:
    return sorted(setting.data.glob(pattern))[:: 9 if setting.quick else 1]


def intervals(path: Path) -> list[Interval]:
    """The phones of a recording of TIMIT or LibriSpeech, in ms."""
    if path.with_suffix(".phn").exists():
        return [(1000 * a / RATE, 1000 * b / RATE, label) for a, b, label in corpora.phones(path)]
    tier = path.with_suffix(".TextGrid").read_text().split('"phones"')[1]
    found = re.findall(r'xmin = (\S+)\s+xmax = (\S+)\s+text = "(.*)"', tier)
    return [(1000 * float(a), 1000 * float(b), label) for a, b, label in found]


def is_vowel(label: str) -> bool:
    return label[:1].lower() in set("aeiou") and label not in ("epi", "el", "em", "en", "eng")


def _is_pause(label: str) -> bool:
    return label in ("", "sil", "sp", "h#", "pau")


def _gross(found: Array, truth: Array) -> Array:
    return np.abs(found - truth) > 0.2 * truth


def laryngograph(setting: Setting) -> Iterator[Row]:
    """A frame error is a wrong voicing decision, or a pitch more than 20% off."""
    paths = some(setting, "fda/*.flac")
    truths = [np.loadtxt(path.with_suffix(".f0ref")) for path in paths]
    truth = np.concatenate(truths)
    names = np.repeat([path.stem for path in paths], list(map(len, truths)))
    tuning = np.array([int(name[2:]) <= LAST_TUNING_SENTENCE for name in names])
    man = np.char.startswith(names, "rl")
    for name, track in TRACKERS.items():
        found = np.concatenate(
            [
                track(inspect(path), FRAME_MS * np.arange(float(len(each))))
                for path, each in zip(paths, truths, strict=True)
            ]
        )
        both = (truth > 0) & (found > 0)
        voicing, gross = (truth > 0) != (found > 0), both & _gross(found, truth)
        parts = {"tuning": tuning, "held out": ~tuning, "man": man, "woman": ~man}
        yield {
            "tracker": name,
            "frame errors": percent((voicing | gross).mean()),
            **{part: percent((voicing | gross)[chosen].mean()) for part, chosen in parts.items()},
            "voicing errors": percent(voicing.mean()),
            "gross, of voiced": percent(gross[both].mean()),
            "median error": percent(np.median(np.abs(found[both] / truth[both] - 1))),
        }


def running_speech(setting: Setting) -> Iterator[Row]:
    """Pitch in pauses and vowels, and jumps of over half an octave between frames 15 ms apart."""
    read = some(setting, "librispeech/*/*.flac")
    sets = {
        "librispeech": read,
        "its held-out speakers": [path for path in read if path.parent.name not in TUNING_SPEAKERS],
        "timit-sample": some(setting, "timit-sample/*/*.wav"),
        "emodb": some(setting, "emodb/*.flac"),
    }
    for corpus, paths in sets.items():
        for name in ("rulesys", "Praat ac"):
            steps, pauses, vowels = [], [], []
            for path in paths:
                audio = inspect(path)
                times = np.arange(0, audio.duration, FRAME_MS)
                found = TRACKERS[name](audio, times)
                steps.append(np.abs(np.diff(np.log2(found))))
                for start, end, label in intervals(path) if corpus != "emodb" else ():
                    voiced = (found[(times >= start) & (times < end)] > 0).tolist()
                    pauses += voiced * _is_pause(label)
                    vowels += voiced * is_vowel(label)
            step = np.concatenate(steps)
            row = {
                "corpus": corpus,
                "tracker": name,
                "jumps": percent((step[step >= 0] > 0.5).mean()),
            }
            shares = {"pitch in pauses": pauses, "pitch in vowels": vowels}
            yield row | {key: percent(sum(of) / len(of)) for key, of in shares.items() if of}


def vowel_pitch(setting: Setting) -> Iterator[Row]:
    """Counts of vowels whose pitch is missing or over 20% from Hillenbrand's."""
    folder, paths = setting.data / "hillenbrand", some(setting, "hillenbrand/*/*.wav")
    times, values = (corpora.numbers_by_file(folder / f) for f in ("timedata.dat", "vowdata.dat"))
    truth = np.array([values[path.stem][1] for path in paths])
    group = np.array([path.name[0] for path in paths])
    for name in ("rulesys", "Praat ac"):
        steady, medians = np.empty((2, len(paths)))
        for at, path in enumerate(paths):
            start, end, point = times[path.stem][:3]
            moments = np.append(point, start + (end - start) * np.linspace(0.2, 0.8, 25))
            found = TRACKERS[name](inspect(path), moments)
            voiced = found[1:][found[1:] > 0]
            steady[at], medians[at] = found[0], np.median(voiced) if len(voiced) else np.nan
        for reading, found in (("steady point", steady), ("median of 20%..80%", medians)):
            row: Row = {"tracker": name, "read at": reading, "vowels": len(paths)}
            for speakers, letters in (("men", "m"), ("women", "w"), ("children", "bg")):
                row[f"gross, {speakers}"] = int(
                    _gross(found, truth)[np.isin(group, [*letters])].sum()
                )
            yield row | {"missing": int(np.isnan(found).sum())}
