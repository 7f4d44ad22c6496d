"""Pitch, voice quality and the candidates of `discover`, beside Praat and openSMILE."""

import json
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks import corpora
from benchmarks.accuracy.quality import QUALITIES, SHORTEST_VOWEL_MS, praat_qualities
from benchmarks.contrasts import DEVELOPED_ON, data_spec
from benchmarks.examples import experiment_of, matrix, measured
from benchmarks.runner import Row, Setting
from benchmarks.signals import frames_of, recording_of
from benchmarks.timing import RULESYS, as_accurate, best, peer_script, process, race
from rulesys.experiment.preparation import prepare
from rulesys.spec.loader import load_spec
from rulesys.workers import Workers

TIMED = ("timit-stop-place", "emodb-emotion")


def pitch(setting: Setting) -> Iterator[Row]:
    import parselmouth

    path = str(recording_of(setting))
    theirs = best(lambda: parselmouth.Sound(path).to_pitch_ac(0.01, 65, pitch_ceiling=700))
    ours, times = frames_of(setting, "f0 = pitch()", 10)
    expected = np.array([theirs.answer.get_value_at_time(at) for at in times / 1000])
    gap = np.nanmedian(np.abs(matrix(ours.answer)[:, 0] / expected - 1))
    check = gap < 0.02, f"median difference {gap:.1%}"
    yield race("Tracked pitch", ours, "Praat's autocorrelation", theirs, 5, check)


def voice(setting: Setting) -> Iterator[Row]:
    """On the long vowels of a minute of speech. Ours is the whole set, and Praat's four of it."""
    folder = corpora.joined(setting, 10 if setting.quick else 60).parent
    experiment = experiment_of(
        {"file": "voice"},
        data={"root": folder, "labels": {"extension": "phn"}, "classes": "vowels"},
        examples={"where": f"duration >= {SHORTEST_VOWEL_MS} ms"},
    )
    rows, (recording,) = experiment.dataset.rows, experiment.dataset.corpus.recordings
    spans = np.column_stack([rows.field(name).values for name in ("start", "end")])
    ours = best(lambda: measured(experiment))
    theirs = best(lambda: praat_qualities(recording.audio, spans, ranges=1))
    found = np.column_stack([ours.answer.values(name) for name in QUALITIES[:2]])
    known = np.isfinite(found + theirs.answer[:, :2]).all(axis=1)
    r = min(np.corrcoef(found[known, k], theirs.answer[known, k])[0, 1] for k in (0, 1))
    yield race("The set voice", ours, "Praat", theirs, 5, (r > 0.9, f"HNR and CPPS r ≥ {r:.2f}"))


def discover(setting: Setting) -> Iterator[Row]:
    """Measuring alone, then the whole process. The peer's script is handed our rows and folds."""
    from benchmarks.peers import smile

    for name in TIMED[:1] if setting.quick else TIMED:
        data, out = data_spec(setting, DEVELOPED_ON[name]), setting.folder()
        root = Path(json.loads(data.read_text())["data"]["root"])
        learn = (*RULESYS, "learn", "discover", "--data", data, "--out", out, "--json")
        ours = min((process(*learn, "--jobs", 1) for _ in range(2)), key=lambda run: run.seconds)
        script = peer_script(Path(sys.executable), "", "smile.py")
        theirs = process(*script, root, out / "predictions.csv")
        score = max(each["balanced_accuracy"] for each in json.loads(ours.answer)["results"])
        check = as_accurate(score, float(theirs.answer), 0.01)
        experiment = prepare(load_spec("discover", data))
        rows = smile.read_rows(out / "predictions.csv")
        measuring = best(lambda e=experiment: e.measure(e.plans, Workers()))
        extracting = best(lambda root=root, rows=rows: smile.features_of(root, rows))
        yield race(f"Candidates, {name}", measuring, "openSMILE", extracting, 5, check)
        yield race(f"Recordings to a report, {name}", ours, "openSMILE, LDA", theirs, 3, check)
