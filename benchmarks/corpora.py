"""The jobs' inputs, made from the folder of corpora."""

import itertools
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import soundfile

from benchmarks.runner import Setting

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


def quieter(recording: Path, target: Path, gain: float) -> None:
    """A labelled copy that is no exact one, which `learn` would leave out."""
    target.parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(target, gain * soundfile.read(recording)[0], RATE)
    write_phones(target, phones(recording))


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
    for path in itertools.cycle(files):
        yield path
        seconds -= soundfile.info(path).duration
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
