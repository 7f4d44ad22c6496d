"""Recordings as they come: quiet, offset, silent or clipped."""

import shutil

import numpy as np
import pytest
import soundfile

from rulesys.corpus.annotations import textgrid
from rulesys.corpus.annotations.tiers import Tier
from rulesys.experiment.description import describe
from rulesys.spec.loader import load_spec
from rulesys.workers import open_workers

JOBS = [("vowels", "formants"), ("frames-4", "context"), ("phones", "cues")]


def measured(root, parent, used):
    spec = load_spec({"extends": parent, "data": {"root": root, "classes": "iy aa"}})
    for unused in set(spec.sets) - {used}:
        del spec.sets[unused]
    with open_workers(1) as workers:
        columns = describe(spec, workers)
    names = list(columns)
    return np.stack([columns[name].values for name in names[names.index("class") + 1 :]], axis=1)


@pytest.mark.parametrize(("parent", "used"), JOBS)
@pytest.mark.parametrize(("gain", "offset"), [(0.1, 0), (1, 0.05)])
def test_level_and_offset_change_no_descriptor(speech, tmp_path, parent, used, gain, offset):
    shutil.copytree(speech / "m01", tmp_path / "m01")
    for path in (tmp_path / "m01").glob("*.wav"):
        soundfile.write(path, gain * soundfile.read(path)[0] + offset, 16000, "FLOAT")
    clean, changed = (measured(root / "m01", parent, used) for root in (speech, tmp_path))
    assert np.array_equal(np.isnan(clean), np.isnan(changed))
    assert (np.nanmax(abs(clean - changed), axis=0) <= 0.02 * np.nanstd(clean, axis=0)).all()


@pytest.mark.parametrize("parent", ["vowels", "frames-4", "phones"])
def test_signals_with_nothing_to_measure(speech, cli, tmp_path, parent):
    shutil.copytree(speech, tmp_path / "c")
    (tmp_path / "c/odd").mkdir()
    tone = np.sin(np.arange(8000) / 5)
    tier = Tier.of("phones", [(0, 0.002, "iy"), (0.002, 0.002, "aa"), (0.002, 0.02, "aa")])
    for number, samples in enumerate([0 * tone, tone, np.sign(tone), tone[:320]]):
        soundfile.write(tmp_path / f"c/odd/{number}.wav", samples, 16000)
        (tmp_path / f"c/odd/{number}.TextGrid").write_text(textgrid.written([tier], 0.02))
    (tmp_path / "s.yaml").write_text(f"extends: {parent}\ndata: {{root: c, classes: iy aa}}\n")
    ran = cli("learn", "s.yaml", "--only", "network", "--set", "evaluation.split.folds=2")
    assert ran.status == 0, ran.err
    ran = cli("predict", "runs/s/network.json", "c/odd", "--out=p", "--format=csv", "--speaker=odd")
    assert ran.status == 0, ran.err
    tables = [path.read_text() for path in (tmp_path / "p").rglob("*.csv")]
    assert tables
    assert not any("nan" in text or ",\n" in text for text in tables)
