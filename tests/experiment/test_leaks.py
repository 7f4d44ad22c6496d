"""Nothing that is learned may depend on a test example's class."""

import gc
import shutil
from dataclasses import dataclass
from types import FunctionType, ModuleType

import numpy as np
import pytest
from saved_runs import COUNT, RULES, read_rows, run, table_rows, write_rows

from rulesys.examples.columns import Column
from rulesys.experiment import evaluating, learning, preselection, trials
from rulesys.experiment.evaluating import evaluate
from rulesys.learners import LEARNERS, protocol
from rulesys.learners.hidden import training as states
from rulesys.model.format import load_model
from rulesys.workers import Workers

HELD_OUT = ("m03", "f06")


def every_learner(rule_file, **shared):
    """Every type that can be saved."""
    learners = {
        "rules": {"type": "charade", "max_rules": 8, "effort": 1},
        "blurred": {**RULES, "blur": 0.5},
        "count": {**COUNT, "confidence": 0.8},
        "refitted": {"type": "rules", "file": str(rule_file), "weights": "refit"},
        "tan": {"type": "bayes", "structure": "tan-cmi", "nodes": "discrete"},
        "omi": {"type": "bayes", "structure": "tan-omi", "parameters": "cl", "bins": 4},
        "gauss": {"type": "bayes", "structure": "full", "nodes": "gaussian"},
        "selecting": {"type": "bayes", "structure": "naive", "select": 2},
        "network": {"type": "bayes"},
        "hidden": {"type": "bayes", "hidden": "label"},
        "euclid": {"type": "neighbours", "references": 50},
    }
    assert {each["type"] for each in learners.values()} == set(LEARNERS) - {"sklearn"}
    return {name: settings | shared for name, settings in learners.items()}


@pytest.fixture
def scored(monkeypatch):
    """Each learner's last classifier, with its scores and choices for the tested rows."""
    seen, original = {}, trials.trial_of

    def spy(classifier, scores, chosen, *seconds):
        seen[classifier.plan.entry.name] = (classifier.fitted, scores, chosen)
        return original(classifier, scores, chosen, *seconds)

    monkeypatch.setattr(trials, "trial_of", spy)
    monkeypatch.setattr(evaluating, "trial_of", spy)
    return seen


def assert_fold_equals_saved_model(spec, whole, training, tested, scored, folder):
    held_out = " or ".join(f'speaker = "{name}"' for name in HELD_OUT)
    run(spec | {"data": spec["data"] | whole, "evaluation": {"split": {"test": held_out}}})
    in_fold = dict(scored)
    alone = spec | {"data": spec["data"] | training, "evaluation": {"split": {"folds": 2}}}
    run(alone, folder)
    for name, (fitted, scores, chosen) in in_fold.items():
        evaluate(load_model(folder / f"{name}.json"), tested, (), Workers())
        saved, saved_scores, saved_chosen = scored[name]
        assert saved is not fitted
        np.testing.assert_allclose(scores, saved_scores, atol=1e-3, err_msg=name)
        np.testing.assert_array_equal(chosen, saved_chosen, err_msg=name)
        if fitted.smoother:
            assert fitted.smoother.scale == pytest.approx(saved.smoother.scale)
            np.testing.assert_allclose(
                fitted.smoother.log_transitions, saved.smoother.log_transitions
            )


@pytest.fixture
def divided(speech, tmp_path):
    for folder in speech.iterdir():
        part = "tested" if folder.name in HELD_OUT else "training"
        shutil.copytree(folder, tmp_path / part / folder.name)
    return {"root": str(speech)}, {"root": str(tmp_path / "training")}, tmp_path / "tested"


def test_a_fold_of_segments_is_a_model_of_its_training_speakers(divided, scored, tmp_path):
    cues = """
        let F = formants(count: 3)
        F1 = relative(median(F[1] over 30%..70%))
        F2 = relative(median(F[2] over 30%..70%))  by mdl
        F3 = relative(median(F[3] over 30%..70%), method: lobanov)  by quantiles(4)
    """
    (tmp_path / "mine.rules").write_text('if F1 < 0 st then "iy"\nif F1 > 2 st then "aa"\n')
    learners = every_learner(tmp_path / "mine.rules")
    learners["csp"] = {"type": "neighbours", "distance": "csp"}
    spec = {"data": {"classes": "vowels"}, "descriptors": {"cues": cues}, "learners": learners}
    assert_fold_equals_saved_model(spec, *divided, scored, tmp_path / "run")


@pytest.mark.parametrize("smooth", ["viterbi", "states"])
def test_so_is_a_fold_of_smoothed_frames(smooth, divided, scored, tmp_path):
    (tmp_path / "mine.rules").write_text('if loud < -10 dB then "pause"\n')
    spec = {
        "data": {"classes": {"front": "iy ih eh ae", "back": "aa ao uw", "pause": [""]}},
        "examples": {"unit": "frame", "every": "30 ms"},
        "descriptors": {"cues": "loud = relative(energy())\ncentre = moments().centre"},
        "learners": every_learner(tmp_path / "mine.rules", smooth=smooth),
    }
    assert_fold_equals_saved_model(spec, *divided, scored, tmp_path / "run")


def test_the_labels_that_fitting_gets_are_of_training_rows_alone(speech, monkeypatch):
    """Speakers are not held apart here, so a tested frame's neighbours are trained on."""
    handed, original = [], states.fit_states
    monkeypatch.setattr(
        states, "fit_states", lambda frames, step: handed.append(frames) or original(frames, step)
    )
    spec = {
        "data": {"root": str(speech), "classes": {"front": "iy ih eh", "back": "aa ao uw"}},
        "examples": {"unit": "frame", "every": "20 ms"},
        "descriptors": {"cues": "centre = moments().centre"},
        "learners": {"network": {"type": "bayes", "structure": "naive", "smooth": "states"}},
        "evaluation": {"split": {"test": 'label in ["iy", "uw"]'}},
    }
    (scorer,) = run(spec).scorers.values()
    in_fold = handed[len(handed) // 2 :]
    assert {"iy", "uw"} <= set(handed[0].label_names), "the final model knows them"
    for frames in in_fold:
        assert not np.isin(frames.index, scorer.tested).any()
        assert {"ih", "s"} <= set(frames.label_names)
        assert not {"iy", "uw"} & set(frames.label_names)


def test_so_is_a_fold_of_a_table(scored, tmp_path):
    names = dict(zip(("s02", "s07"), HELD_OUT, strict=True))
    rows = [row | {"talker": names.get(row["talker"], row["talker"])} for row in table_rows(10)]
    whole, training, tested = (
        write_rows(tmp_path / f"{name}.csv", [r for r in rows if (r["talker"] in HELD_OUT) in kept])
        for name, kept in (("whole", (False, True)), ("training", (False,)), ("tested", (True,)))
    )
    (tmp_path / "mine.rules").write_text('if own > 1 then "a:b:c"\n')
    spec = {
        "data": {"target": "kind", "speaker": "talker"},
        "descriptors": {"cues": "raw = x\nown = relative(x)\nhue = hue\nnoise = noise"},
        "learners": every_learner(tmp_path / "mine.rules"),
    }
    tables = ({"table": str(whole)}, {"table": str(training)}, tested)
    assert_fold_equals_saved_model(spec, *tables, scored, tmp_path / "run")


def reachable(root):
    """Every object that can be reached from another, short of classes, functions and modules."""
    found, stack = {}, [root]
    while stack:
        each = stack.pop()
        if id(each) not in found and not isinstance(each, type | ModuleType | FunctionType):
            found[id(each)] = each
            stack += gc.get_referents(each)
            stack += [each.base] if isinstance(each, np.ndarray) else []
    return list(found.values())


@pytest.mark.parametrize("source", ["table", "speech"])
def test_a_learner_is_handed_nothing_that_tells_a_test_class(source, speech, tmp_path, monkeypatch):
    handed = []

    @dataclass
    class Remembering(protocol.Model):
        def scores(self, examples):
            handed.append(examples)
            return np.zeros((len(examples), len(examples.class_names)))

    @dataclass
    class Curious:
        def fit(self, examples) -> Remembering:
            handed.append(examples)
            return Remembering()

    monkeypatch.setitem(LEARNERS, "curious", Curious)
    table = write_rows(tmp_path / "t.csv", table_rows())
    data = {"table": str(table), "target": "kind", "speaker": "talker"}
    spec = {
        "data": data if source == "table" else {"root": str(speech)},
        "descriptors": {"cues": "noise = noise" if source == "table" else "loud = energy()"},
        "learners": {"curious": {"type": "curious"}},
        "evaluation": {"split": {"test": "30%"}},
    }
    outcome = run(spec, tmp_path / "run")
    classes, tested = (
        outcome.experiment.targets.classes,
        read_rows(tmp_path / "run/predictions.csv"),
    )
    hidden = {row[key] for row in tested for key in ("speaker", "file") if key in row}
    _, fitted, scored = handed
    assert len(scored) == len(tested) == len(classes) - len(fitted)
    assert not hasattr(scored, "classes")
    for each in reachable([fitted, scored]):
        if isinstance(each, np.ndarray) and each.shape == classes.shape:
            assert (each[scored.index] == classes[scored.index]).mean() < 0.5
        if isinstance(each, Column):
            assert not {*hidden, *scored.class_names} & set(each.symbols or ())


def test_selecting_on_a_sample_ignores_the_tested_classes(speech, scored, monkeypatch):
    monkeypatch.setattr(preselection, "MOST_VALUES", 0)
    monkeypatch.setattr(preselection, "SAMPLE", 50)
    cues = "c = mfcc()\nfor k in 1..12 {\n  own[k] = relative(c[k])\n}"
    spec = {
        "data": {"root": str(speech), "classes": "vowels"},
        "descriptors": {"cues": cues},
        "learners": {"few": {"type": "bayes", "structure": "naive", "select": 4}},
        "evaluation": {"split": {"test": f'speaker = "{HELD_OUT[0]}"'}},
    }
    (scorer,) = run(spec).scorers.values()
    (fitted, scores, _), prepare = scored["few"], learning.prepare

    def with_other_answers(*given, **named):
        experiment = prepare(*given, **named)
        experiment.targets.classes[scorer.tested] = 0
        return experiment

    monkeypatch.setattr(learning, "prepare", with_other_answers)
    run(spec)
    assert scored["few"][0].selected == fitted.selected
    np.testing.assert_array_equal(scored["few"][1], scores)
