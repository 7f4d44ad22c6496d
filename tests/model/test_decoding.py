"""Runs with `smooth: states`, from the spec to what predict and explain say."""

import json

import numpy as np
import pytest
import soundfile
from saved_runs import COUNT, RULES, read_rows, run

from rulesys.corpus.synthetic import write_corpus
from rulesys.dataset.options import InputOptions
from rulesys.descriptors import tasks
from rulesys.errors import RulesysError
from rulesys.examples.arrays import softmax
from rulesys.experiment.reports import load_report
from rulesys.learners.hidden import decoder
from rulesys.model.format import load_model
from rulesys.prediction.explanation import explain_row
from rulesys.prediction.labels import bound_to, predict
from rulesys.workers import Workers

CLASSES = {"odd": "iy aa s", "even": "eh uw sh", "pause": [""]}
WEAK = {"type": "bayes", "structure": "naive", "bins": 3}


def spec_for(root, learners, **more):
    return {
        "data": {"root": str(root), "classes": CLASSES},
        "examples": {"unit": "frame", "every": "10 ms"},
        "descriptors": {"cues": "loud = energy()\nc = mfcc(count: 5)"},
        "learners": learners,
        "evaluation": {"split": {"folds": 2}, "measure": "accuracy"},
    } | more


@pytest.fixture(scope="module")
def folder(speech, tmp_path_factory):
    learners = {
        "plain": WEAK,
        "network": WEAK | {"smooth": "states"},
        "count": COUNT | {"confidence": 0.8, "smooth": "states", "reject": 0.9},
        "few": RULES | {"select": 2, "smooth": "states"},
    }
    run(spec_for(speech, learners), path := tmp_path_factory.mktemp("decoded"))
    return path


def test_decoding_mends_frames_and_removes_false_boundaries(folder):
    plain, decoded, count, few = load_report(folder).results
    assert 1 - decoded.accuracy < (1 - plain.accuracy) / 2
    assert decoded.boundaries.false < plain.boundaries.false / 2
    assert decoded.boundaries.found_share > 0.8
    assert count.rejection > 0, "a counted vote gains probabilities to reject by"
    assert few.descriptors == 2


def test_the_boundaries_judged_are_those_that_predict_writes(folder, speech, cli):
    source, model = speech / "f04", load_model(folder / "plain.json")
    data = {"root": str(source), "classes": CLASSES | {"odd": "iy aa s ih ae ao er"}}
    (folder / "all.yaml").write_text(json.dumps({"data": data}))
    ran = cli("evaluate", folder / "plain.json", "--data", folder / "all.yaml", "--json")
    counts = json.loads(ran.out)["results"][0]["boundaries"]
    tiers = [each.tiers()[0] for each in predict(model, [source], InputOptions(), Workers())]
    assert counts["found"] + counts["false"] == sum(len(tier.intervals) - 1 for tier in tiers)
    assert "found" in cli("compare", folder).out


@pytest.mark.parametrize("name", ["network", "count"])
def test_an_explanation_adds_up_to_the_predicted_probabilities(name, folder, speech, monkeypatch):
    monkeypatch.setattr(decoder, "BLOCK", 40)
    monkeypatch.setattr(decoder, "LOOK_AHEAD", 60)
    model = load_model(folder / f"{name}.json")
    (bound,) = bound_to(model, [speech / "f04" / "f04-1.wav"], InputOptions(), Workers())
    scores, chosen = bound.classifier.label_all(bound.dataset, Workers())
    for row in (0, 39, 40, 95, len(scores) - 1):
        why = explain_row(bound, row, Workers())
        assert why.decision == (model.classes[chosen[row]] if chosen[row] >= 0 else None)
        assert list(why.probabilities.values()) == pytest.approx(softmax(scores[row]), abs=1e-4)
        added = [sum(part[each] for part in why.decoding.values()) for each in model.classes]
        assert added == pytest.approx(scores[row], abs=1e-3)
        for each, chance in why.probabilities.items():
            assert sum(s.probability for s in why.supposed if s.of_class == each) <= chance + 1e-6
        if row in (0, len(scores) - 1):
            nothing = why.decoding["after" if row else "before"]
            assert list(nothing.values()) == pytest.approx([0, 0, 0], abs=1e-9)


def test_a_long_recording_is_decoded_in_pieces_as_it_is_whole(
    folder, speech, tmp_path, monkeypatch
):
    samples = np.concatenate([soundfile.read(path)[0] for path in sorted(speech.rglob("*.wav"))])
    soundfile.write(tmp_path / "long.wav", np.resize(samples, 16_000 * 70), 16_000)
    model = load_model(folder / "network.json")
    (bound,) = bound_to(model, [tmp_path / "long.wav"], InputOptions(), Workers())
    whole, _ = bound.classifier.label_all(bound.dataset, Workers())
    monkeypatch.setattr(tasks, "TASK_SECONDS", 12)
    pieces, _ = bound.classifier.label_all(bound.dataset, Workers(2))
    assert softmax(pieces) == pytest.approx(softmax(whole), abs=1e-4)
    assert len(bound.classifier.around(bound.dataset, 3599)[0].rows) == 4001
    why = explain_row(bound, 3599, Workers())
    assert list(why.probabilities.values()) == pytest.approx(softmax(whole[3599]), abs=1e-4)
    assert "36" in why.place


def test_explain_names_the_phone_and_its_state(folder, speech, cli):
    rows = read_rows(folder / "predictions.csv")
    own = [row for row in rows if row["file"].endswith("f04-1.wav") and row["label"] == "sh"]
    command = "explain", folder / "network.json", speech / "f04" / "f04-1.wav"
    shown = cli(*command, "--at", own[len(own) // 2]["time"]).out
    assert "sh, middle" in shown
    assert "the frames before" in shown
    why = json.loads(cli(*command, "--at", own[len(own) // 2]["time"], "--json").out)
    assert why["supposed"][0]["of_class"] == why["decision"] == "even"
    assert "A decoder has the last word" in cli("rules", folder / "few.json").out


def test_sounds_in_no_class_have_states_of_their_own(folder):
    labels = load_model(folder / "network.json").fitted.decoder.model.labels
    classes = dict(zip(labels.names, labels.classes.tolist(), strict=True))
    assert (classes["iy"], classes["sh"], classes["er"]) == (0, 1, -1)


@pytest.mark.parametrize(
    "damage",
    [
        lambda stored: stored["model"]["chain"]["successors"].pop(),
        lambda stored: stored["model"]["emissions"]["slopes"].pop(),
        lambda stored: stored["model"]["labels"]["classes"].__setitem__(0, 7),
        lambda stored: stored["model"]["descriptors"].pop(),
        lambda stored: stored["shares"].append(0.1),
        lambda stored: stored.pop("power"),
    ],
)
def test_a_damaged_decoder_is_refused(damage, folder, tmp_path):
    model = json.loads((folder / "network.json").read_text())
    damage(model["decoder"])
    (tmp_path / "m.json").write_text(json.dumps(model))
    with pytest.raises(RulesysError):
        load_model(tmp_path / "m.json")


def test_a_learner_that_compares_spectra_can_be_decoded(speech):
    spectra = {"type": "neighbours", "distance": "lpcc", "references": 100}
    learners = {"plain": spectra, "decoded": spectra | {"smooth": "states"}}
    plain, decoded = run(spec_for(speech, learners)).report.results
    assert decoded.accuracy > plain.accuracy


def test_so_can_one_short_recording_with_or_without_numbers(tmp_path):
    write_corpus(tmp_path, speakers=1, utterances=1)
    cues = {"symbol": "loud = energy() > -40 dB", "number": "level = energy()"}
    learners = {name: WEAK | {"use": [name], "smooth": "states"} for name in cues}
    spec = spec_for(tmp_path, learners, descriptors=cues)
    spec["data"]["classes"] = {"speech": "iy ih eh ae aa ao er uw s sh", "pause": [""]}
    assert all(result.accuracy > 0.8 for result in run(spec).report.results)
