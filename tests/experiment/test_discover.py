"""The spec `discover`, on synthetic vowels in which one cue is planted."""

import json

import numpy as np
import pytest
import soundfile
from saved_runs import read_rows

import rulesys
from rulesys.corpus.annotations import textgrid
from rulesys.corpus.annotations.tiers import Tier
from rulesys.corpus.synthetic import RATE, vowel
from rulesys.descriptors import measuring
from rulesys.experiment import preselection
from rulesys.model import fitting
from rulesys.model.format import load_model

QUICK = {"network": {"type": "bayes", "select": 10, "nodes": "gaussian", "structure": "full"}}


def write_planted(root, cue, seed=0):
    """Eight speakers say "a" and "b", which differ only in `cue`."""
    rng = np.random.default_rng(seed)
    for number in range(8):
        scale, voice = np.exp(rng.normal(0, 0.03)), (110, 200)[number % 2] * rng.uniform(0.9, 1.1)
        pieces, intervals = [np.zeros(1600)], []
        for label in rng.permutation(["a", "b"] * 10):
            factor = {name: np.exp(rng.normal(0, 0.05)) for name in ("F1", "F2", "f0", "length")}
            factor[cue] = factor.get(cue, 1) * (1.2 if label == "b" else 1)
            formants = np.array([500 * factor["F1"], 1400 * factor["F2"], rng.normal(2600, 130)])
            sound = vowel(formants, voice * factor["f0"], 0.12 * factor["length"], scale)
            start = sum(map(len, pieces)) / RATE
            intervals.append((start, start + len(sound) / RATE, str(label)))
            pieces += [rng.uniform(0.05, 0.1) * sound, np.zeros(rng.integers(800, 1600))]
        samples = np.concatenate(pieces)
        (home := root / f"{'mf'[number % 2]}{number}").mkdir(parents=True)
        soundfile.write(home / "x.wav", samples + rng.normal(0, 2e-4, len(samples)), RATE)
        grid = textgrid.written([Tier.of("phones", intervals)], len(samples) / RATE)
        (home / "x.TextGrid").write_text(grid)
    return root


def learned(root, **data):
    spec = {"extends": "discover", "data": {"root": root} | data, "learners": QUICK}
    return rulesys.learn(spec).report.results[0]


@pytest.fixture(scope="module")
def planted(tmp_path_factory):
    return write_planted(tmp_path_factory.mktemp("planted"), "F2")


@pytest.mark.parametrize("cue", ["F1", "f0", "length"])
def test_a_planted_cue_is_named_first(tmp_path, cue):
    result = learned(write_planted(tmp_path, cue))
    first = result.cues[0]
    assert cue in first.name
    assert (first.directions, first.folds) == ({"a": "low", "b": "high"}, 5)
    assert result.balanced_accuracy > 0.85
    assert result.score_by_cues[1] > 0.85


def test_without_a_contrast_no_cue_is_reported(tmp_path):
    result = learned(write_planted(tmp_path, "nothing"))
    assert result.balanced_interval[0] < 0.5
    assert result.cues == []


def test_a_trait_of_the_speaker_is_read_from_raw_cues(planted):
    result = learned(planted, fields=r"(?P<speaker>(?P<sex>.)\d)/", target="sex")
    assert result.balanced_accuracy > 0.95
    assert not result.cues[0].name.endswith("_rel")


def test_it_works_at_8_khz(planted):
    assert learned(planted, rate="8 kHz").cues[0].name.startswith("F2")


def test_from_init_to_rules_to_a_set_of_ones_own(planted, cli, tmp_path, monkeypatch):
    assert cli("init", planted).status == 0
    assert "extends: discover" in (tmp_path / "spec.yaml").read_text()
    ran = cli("learn", "spec.yaml", "--out", "run", "--set", "learners.rules.max_rules=6")
    assert "the second formant" in ran.out.partition("Which cues?")[2][:200]
    results = json.loads((tmp_path / "run/report.json").read_text())["results"]
    assert all(1 <= result["descriptors"] < 40 for result in results)
    assert "the second formant" in cli("rules", "run/rules.json").out
    why = cli("explain", "run/rules.json", planted / "m0/x.wav", "--row", "1")
    assert "the second formant" in why.out

    measured, original = [], measuring.tasks_for
    with monkeypatch.context() as patch:
        patch.setattr(measuring, "tasks_for", lambda *a: measured.append(len(a[0])) or original(*a))
        assert cli("predict", "run/network.json", planted, "--out=p", "--format=csv").status == 0
    selected = load_model(tmp_path / "run/network.json").fitted.selected
    assert max(measured, default=0) <= len(selected) + 1

    (tmp_path / "mine.desc").write_text(cli("rules", "run/network.json", "--format=desc").out)
    (tmp_path / "own.yaml").write_text(
        "extends: spec.yaml\ndescriptors: {mine: {file: mine.desc}}\n"
        "learners: {network: {type: bayes}}\n"
    )
    assert cli("describe", "own.yaml", "--out", "d.csv").status == 0
    assert set(selected) == set(list(read_rows(tmp_path / "d.csv")[0])[-len(selected) :])


def test_select_needs_descriptors(planted):
    learners = {"nn": {"type": "neighbours", "distance": "csp", "select": 3}}
    with pytest.raises(rulesys.RulesysError, match="no descriptors to select"):
        rulesys.learn({"data": {"root": planted}, "learners": learners})


def test_a_large_corpus_is_selected_on_a_sample(planted, tmp_path, monkeypatch):
    measured, original = [], measuring.tasks_for

    def spy(nodes, recordings, rows, rate):
        measured.append((len(nodes), len(rows)))
        return original(nodes, recordings, rows, rate)

    monkeypatch.setattr(measuring, "tasks_for", spy)
    monkeypatch.setattr(preselection, "MOST_VALUES", 1000)
    monkeypatch.setattr(preselection, "SAMPLE", 70)
    monkeypatch.setattr(preselection, "MOST_OTHERS", 20)
    spec = {"extends": "discover", "data": {"root": planted}, "learners": QUICK}
    learned = rulesys.learn(spec | {"evaluation": {"ablate": True, "split": {"folds": 4}}})
    (candidates, sampled), (chosen, everyone) = measured[:2]
    assert candidates > 900 > 100 > chosen
    assert sampled < everyone == 160
    (result,) = learned.report.results
    assert result.cues[0].name.startswith("F2")
    assert result.ablation["candidates"].alone > 0.85 < result.balanced_accuracy
    learned.save_html(tmp_path / "page.html")
    assert result.cues[0].name in (tmp_path / "page.html").read_text()


def test_a_sample_of_frames_is_spread_out_and_keeps_rare_classes(planted, monkeypatch):
    samples, original = [], fitting.selected
    monkeypatch.setattr(fitting, "selected", lambda *a: samples.append(a[0]) or original(*a))
    monkeypatch.setattr(preselection, "MOST_VALUES", 0)
    monkeypatch.setattr(preselection, "SAMPLE", 90)
    spec = {
        "data": {"root": planted, "classes": ["a", "b"]},
        "examples": {"unit": "frame", "every": "5 ms", "where": 'label = "a" or start < 400 ms'},
        "descriptors": {"cues": "c = mfcc(count: 3)"},
        "learners": {"network": {"type": "bayes", "structure": "naive", "select": 2}},
    }
    rulesys.learn(spec, jobs=1)
    assert len(samples) == 6
    for sample in samples:
        assert len(sample) < 190
        assert len(np.unique(sample.rows.recording)) >= 6
        assert sample.class_counts().min() >= 45
