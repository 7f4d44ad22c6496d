from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit

from rulesys.examples.arrays import softmax
from rulesys.learners import Bayes
from rulesys.learners.bayes.calibration import calibrated
from rulesys.learners.protocol import IMPOSSIBLE
from rulesys.learners.screening import screened


def numbers(table, classes, values):
    labels = [f"c{k:02}" for k in np.asarray(classes, int)]
    return table(labels, **{f"x{at}": column for at, column in enumerate(values.T)})


def halves(examples):
    return examples.take(slice(0, None, 2)), examples.take(slice(1, None, 2))


def accuracy(model, examples):
    return (model.scores(examples).argmax(axis=1) == examples.classes).mean()


def test_many_small_classes_share_one_covariance(table):
    rng = np.random.default_rng(0)
    classes, means = np.repeat(np.arange(30), 16), rng.normal(0, 1, (30, 8))
    shared = 3 * rng.normal(size=(480, 1))
    train, test = halves(
        numbers(table, classes, means[classes] + shared + rng.normal(0, 0.5, (480, 8)))
    )
    model = Bayes().fit(train)
    assert model.structure == "full"
    assert (
        accuracy(model, test) > 0.85 > accuracy(Bayes("naive", nodes="gaussian").fit(train), test)
    )


def test_a_parity_gets_an_arc_and_noise_does_not(table):
    p, q, r = np.random.default_rng(0).integers(2, size=(3, 400))
    columns = {name: ["ab"[x] for x in bits] for name, bits in zip("pqr", (p, q, r), strict=True)}
    examples = table(["AB"[x] for x in p ^ q], **columns)
    model = Bayes().fit(examples)
    assert accuracy(model, examples) == 1
    assert model.parents()["p"] == ["q"] or model.parents()["q"] == ["p"]


@pytest.mark.parametrize("balanced", [False, True])
def test_probabilities_are_true_to_skewed_shares_despite_copies(table, balanced):
    rng = np.random.default_rng(0)
    classes = rng.random(3000) < 0.1
    cue = classes + rng.normal(size=3000)
    examples = numbers(table, classes, cue[:, None] + rng.normal(0, 0.05, (3000, 6)))
    model = Bayes().fit(replace(examples, balanced=balanced))
    chances = softmax(model.scores(examples))[:, 1]
    assert np.abs(chances - expit(cue - 0.5 - np.log(9))).mean() < 0.02
    assert chances.mean() == pytest.approx(classes.mean(), abs=0.005)


def test_calibration_recovers_a_known_scale_and_prior():
    rng = np.random.default_rng(0)
    parts, shares = rng.normal(0, 3, (2, 20_000, 3)), np.array([0.6, 0.3, 0.1])
    scores = 0.5 * parts[0] + 0.2 * parts[1] + np.log(shares)
    classes = (scores + rng.gumbel(size=scores.shape)).argmax(axis=1)
    scales, log_prior = calibrated(parts, np.full(3, -np.log(3)), classes, np.ones(20_000))
    assert scales == pytest.approx([0.5, 0.2], abs=0.02)
    assert np.exp(log_prior) == pytest.approx(shares, abs=0.02)


def test_screening_finds_means_and_spreads_among_noise(table):
    rng = np.random.default_rng(0)
    values = rng.normal(size=(300, 1500))
    classes = values[:, :3].sum(axis=1) > 0
    values[:, 3] *= np.where(classes, 4, 1)
    examples = numbers(table, classes, values)
    found = screened(examples, 80)
    assert {"x0", "x1", "x2", "x3"} <= found
    assert len(found) <= 6
    assert set(Bayes().fit(examples).reads()) == found


def test_no_category_is_dropped_for_being_rare(table):
    words = np.tile(np.arange(600), 8)
    examples = table(["AB"[int(word % 7 == 0)] for word in words], word=[f"w{w}" for w in words])
    for learner in (Bayes(), Bayes("naive")):
        assert accuracy(learner.fit(examples), examples) == 1


@pytest.mark.parametrize("learner", [Bayes(), Bayes("naive"), Bayes("naive", nodes="gaussian")])
def test_a_class_without_examples_is_impossible(table, learner):
    model = learner.fit(table("B", "AB", x=[0.1], y=[0.9]))
    absent, present = model.scores(table("A", "AB", x=[0.8], y=[0.3]))[0]
    assert absent - present == pytest.approx(IMPOSSIBLE)
