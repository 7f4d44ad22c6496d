"""Descriptors through the language, beside signal libraries. Both sides read the same file."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pywt
import soundfile

from benchmarks import corpora
from benchmarks.corpora import RATE
from benchmarks.examples import experiment_of, matrix, measured
from benchmarks.runner import Row, Setting
from benchmarks.timing import Timed, best, race
from rulesys.examples.arrays import Array

WIDTH, STEP = 256, 128
TAPER = np.hamming(WIDTH).astype(np.float32)
MFCC = "window 16 ms\nc = mfcc(count: 12, of: spectrum(signal(centred: false)))\n"
WAVELETS = """window 16 ms
let W = dwt("db4", levels: 4, of: signal(centred: false))
D = power(W.a4, W.d4) - power(W.d1)
PR1 = power(W.a4) / power(W.d4, W.d3, W.d2)
PR2 = power(W.d2, W.d1) / power(W.a4, W.d4)
PA = power(W.a4)
SD = deviation(W.d1)
detail = power(W.d1)
"""
PEAKS = "window 25 ms\nlet P = peaks(lpc(order: 16))\nF[k in 1..3] = P[k].freq\n"
FORMANTS = "window 25 ms\nlet R = formants(count: 3)\nF[k in 1..3] = R[k]\n"
CEILINGS = {"m": 5000, "w": 5500, "b": 6500, "g": 6500}
GROUPS = {"all": "mwbg", "men": "m", "women": "w", "children": "bg"}
PERCENTS = range(20, 90, 10)


def recording_of(setting: Setting) -> Path:
    return corpora.joined(setting, 20 if setting.quick else 480)


def frames_of(setting: Setting, descriptors: str, every: int) -> tuple[Timed, Array]:
    """The time that measuring takes, and the frames' times in ms."""
    data = {"root": recording_of(setting).parent, "labels": {"extension": "phn"}}
    experiment = experiment_of(
        descriptors, data=data, examples={"unit": "frame", "every": f"{every} ms"}
    )
    return best(lambda: measured(experiment)), experiment.dataset.rows.field("time").values[
        experiment.dataset.examples
    ]


def _close(ours: Timed, times: Array, theirs: Timed) -> tuple[bool, str]:
    expected = theirs.answer[np.round(times / 8).astype(int) - 1]
    error = (
        np.abs(matrix(ours.answer) - expected) / (np.abs(expected) + expected.std(axis=0))
    ).max()
    return error < 0.01, f"largest relative difference {error:.0e}"


def mfcc(setting: Setting) -> Iterator[Row]:
    import librosa

    def peer() -> Array:
        samples, _ = soundfile.read(recording_of(setting), dtype="float32")
        power = librosa.feature.melspectrogram(
            y=samples, sr=RATE, n_fft=WIDTH, hop_length=STEP, window=TAPER, center=False,
            n_mels=26, htk=True, norm=None,
        )  # fmt: skip
        levels = librosa.power_to_db(power, amin=1e-20, top_db=None)
        return librosa.feature.mfcc(S=levels, n_mfcc=13)[1:].T

    (ours, times), theirs = frames_of(setting, MFCC, 8), best(peer)
    yield race("MFCC", ours, "librosa", theirs, 2.5, _close(ours, times, theirs))


def wavelets(setting: Setting) -> Iterator[Row]:
    def features(frames: Array) -> Array:
        bands = pywt.wavedec(frames * TAPER, "db4", "periodization", 4)
        a4, d4, d3, d2, d1 = (np.einsum("fn,fn->f", band, band) for band in bands)
        low, detail = (a4 + d4) / 32, d1 / 128
        ratios = [a4 / 16 / ((d4 + d3 + d2) / 112), (d2 + d1) / 192 / low]
        return np.column_stack([low - detail, *ratios, a4 / 16, bands[-1].std(axis=1), detail])

    def peer() -> Array:
        samples, _ = soundfile.read(recording_of(setting), dtype="float32")
        frames = np.lib.stride_tricks.sliding_window_view(samples, WIDTH)[::STEP]
        return np.vstack([features(frames[at : at + 1024]) for at in range(0, len(frames), 1024)])

    (ours, times), theirs = frames_of(setting, WAVELETS, 8), best(peer)
    yield race("Six wavelet features", ours, "PyWavelets", theirs, 2.5, _close(ours, times, theirs))


def _first_two(track: Any, seconds: Array) -> Array:
    return np.array([[track.get_value_at_time(k, at) for k in (1, 2)] for at in seconds])


def tracking(setting: Setting) -> Iterator[Row]:
    import parselmouth

    theirs = best(lambda: parselmouth.Sound(str(recording_of(setting))).to_formant_burg(0.01))
    for job, descriptors, goal in (("LPC peaks", PEAKS, 10), ("Formants", FORMANTS, 3)):
        ours, times = frames_of(setting, descriptors, 10)
        labels = np.array(ours.answer.class_names)[ours.answer.classes]
        vowel = np.isin(labels, ["iy", "ih", "eh", "ae", "aa", "ah"])
        ratios = matrix(ours.answer)[vowel, :2] / _first_two(theirs.answer, times[vowel] / 1000)
        gap = np.nanmedian(np.abs(ratios - 1))
        check = gap < 0.05, f"median difference in vowels' F1 and F2 {gap:.1%}"
        yield race(job, ours, "Praat Burg", theirs, goal, check)


def formants(setting: Setting) -> Iterator[Row]:
    """Errors against the hand-edited tracks, at every tenth of the vowel from 20% to 80%."""
    import parselmouth

    folder = corpora.hillenbrand(setting)
    lines = [f"F{k}_{percent} = R[{k}] at {percent}%" for percent in PERCENTS for k in (1, 2)]
    text = "\n".join(["window 25 ms", "let R = formants(count: 3)", *lines, ""])
    examples = measured(experiment_of(text, folder, extends="vowels"))
    names = [Path(examples.origin(row).file or "").stem for row in range(len(examples))]
    edited = corpora.numbers_by_file(setting.data / "hillenbrand" / "bigdata.dat")
    truth = np.array([edited[name][8:].reshape(-1, 3)[:, :2] for name in names])
    spans = corpora.vowel_spans(folder)
    paths = {path.stem: path for path in corpora.recordings(folder)}

    def praat(name: str) -> Array:
        sound = parselmouth.Sound(str(paths[name]))
        track = sound.to_formant_burg(maximum_formant=CEILINGS[name[0]])
        return _first_two(track, np.interp(PERCENTS, [0, 100], spans[name]))

    found = {
        "rulesys": matrix(examples).reshape(truth.shape),
        "Praat": np.array(list(map(praat, names))),
    }
    for group, letters in GROUPS.items():
        chosen = np.array([name[0] in letters for name in names])
        for tracker, values in found.items() if chosen.any() else ():
            row: Row = {"speakers": group, "tracker": tracker}
            for k in (0, 1):
                known = chosen[:, None] & (truth[..., k] > 0)
                expected = truth[..., k][known]
                # A formant that was not found counts as wholly wrong.
                errors = np.abs(np.nan_to_num(values[..., k][known]) - expected)
                row[f"F{k + 1} median error, Hz"] = round(float(np.median(errors)), 1)
                row[f"F{k + 1} over 10%, %"] = round(
                    100 * float((errors > expected / 10).mean()), 1
                )
            yield row
