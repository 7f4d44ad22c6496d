"""The jobs' inputs, made from the folder of corpora."""

import itertools
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import soundfile

from benchmarks.runner import Setting
from rulesys.corpus.annotations import textgrid
from rulesys.corpus.annotations.tiers import Tier

RATE = 16_000
Phone = tuple[int, int, str]


def linked(files: Iterable[Path], source: Path, target: Path) -> Path:
    """A corpus of some of another's recordings, with their labels."""
    labels = list(source.glob("timedata.dat"))
    for path in files:
        labels += [path, *path.parent.glob(f"{path.stem}.phn")]
    for path in labels:
        link = target / path.relative_to(source)
        link.parent.mkdir(parents=True, exist_ok=True)
        link.symlink_to(path.resolve())
    return target


@cache
def hours_of(setting: Setting, hours: float) -> Path:
    """TIMIT's sentences over and over, in a folder for each 25 minutes of a speaker.

    Each round is a little quieter, since `learn` leaves out exact copies.
    """
    folder, files = setting.folder(), recordings(timit(setting))
    sounds = {path: (soundfile.read(path)[0], phones(path)) for path in files}
    for at, path in enumerate(repeated(files, 3600 * hours)):
        turn, (samples, labelled) = at // len(files), sounds[path]
        target = folder / str(turn // 50) / path.parent.name / f"{path.stem}_{turn}.wav"
        target.parent.mkdir(parents=True, exist_ok=True)
        soundfile.write(target, 0.999**turn * samples, RATE)
        write_phones(target, labelled)
    return folder


def recordings(folder: Path) -> list[Path]:
    return sorted(folder.rglob("*.wav"))


@cache
def timit(setting: Setting) -> Path:
    source = setting.data / "timit-sample"
    files = recordings(source)
    return linked(files[::10], source, setting.folder()) if setting.quick else source


@cache
def hillenbrand(setting: Setting) -> Path:
    source = setting.data / "hillenbrand"
    files = [path for path in recordings(source) if path.name[0] in "mw" and path.name[1:3] < "25"]
    return linked(files, source, setting.folder()) if setting.quick else source


def phones(recording: Path) -> list[Phone]:
    lines = map(str.split, recording.with_suffix(".phn").read_text().splitlines())
    return [(int(start), int(end), label) for start, end, label in lines]


def write_phones(recording: Path, labelled: Iterable[Phone]) -> None:
    recording.with_suffix(".phn").write_text("".join(f"{a} {b} {c}\n" for a, b, c in labelled))


def vowel_spans(folder: Path) -> dict[str, tuple[float, float]]:
    """Each of Hillenbrand's vowels' start and end in seconds, by the name of its file."""
    rows = numbers_by_file(folder / "timedata.dat")
    return {name: (row[0] / 1000, row[1] / 1000) for name, row in rows.items()}


def numbers_by_file(path: Path) -> dict[str, Any]:
    lines = filter(None, map(str.split, path.read_text().splitlines()))
    return {name: np.array(rest, float) for name, *rest in lines if name[1:3].isdecimal()}


def repeated(files: list[Path], seconds: float) -> Iterable[Path]:
    """The files over and over, until they have lasted so long."""
    for path, duration in itertools.cycle((path, soundfile.info(path).duration) for path in files):
        yield path
        seconds -= duration
        if seconds <= 0:
            return


@cache
def joined(setting: Setting, seconds: float) -> Path:
    """One long labelled recording, of TIMIT's sentences end to end."""
    path, labelled = setting.folder() / "joined.wav", []
    with soundfile.SoundFile(path, "w", RATE, 1, "PCM_16") as out:
        for part in repeated(recordings(timit(setting)), seconds):
            labelled += [(out.frames + a, out.frames + b, label) for a, b, label in phones(part)]
            out.write(soundfile.read(part, dtype="int16")[0])
    write_phones(path, labelled)
    return path


def snippets(setting: Setting, count: int) -> Path:
    """One folder of short recordings with TextGrids: eight phones each, named for their speaker."""
    folder, rng = setting.folder(), np.random.default_rng(0)
    sounds = [(path, soundfile.read(path)[0], phones(path)) for path in recordings(timit(setting))]
    for at, (path, samples, labelled) in zip(range(count), itertools.cycle(sounds)):
        own = labelled[rng.integers(1, len(labelled) - 9) :][:8]
        first, stop, name = own[0][0], own[-1][1], folder / f"{path.parent.name[4:]}_{at}.wav"
        soundfile.write(name, rng.uniform(0.7, 1) * samples[first:stop], RATE)
        tier = Tier.of("phones", [((a - first) / RATE, (b - first) / RATE, c) for a, b, c in own])
        name.with_suffix(".TextGrid").write_text(textgrid.written([tier], (stop - first) / RATE))
    return folder


def wide_table(setting: Setting, columns: int, rows: int = 2000) -> Path:
    """Normal columns, of which the first five give the class."""
    values, path = np.random.default_rng(0).normal(size=(rows, columns)), setting.folder() / "t.csv"
    header = ",".join([*(f"x{at}" for at in range(columns)), "class"])
    table = np.column_stack([values, np.digitize(values[:, :5].sum(axis=1), [-1, 1])])
    np.savetxt(path, table, "%.4g", ",", header=header, comments="")
    return path
