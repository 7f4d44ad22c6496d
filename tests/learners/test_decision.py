import itertools

import numpy as np
import pytest

from rulesys.learners.decision import REJECTED, Smoother, confident, decide, fit_smoother


def test_a_tie_for_first_place_rejects():
    scores = np.array([[1, 3, 2], [3, 3, 2], [1, 1, 2], [0, 0, 0]])
    assert decide(scores).tolist() == [1, REJECTED, 2, REJECTED]


def test_a_doubtful_choice_rejects():
    scores = np.log([[0.9, 0.1], [0.3, 0.7]])
    assert confident(decide(scores), scores, 0.8).tolist() == [0, REJECTED]


def best_path(scores, transitions):
    def worth(path):
        moves = sum(transitions[move] for move in itertools.pairwise(path))
        return moves + scores[np.arange(len(path)), path].sum()

    return list(max(itertools.product(range(len(transitions)), repeat=len(scores)), key=worth))


@pytest.mark.parametrize("seed", range(10))
def test_viterbi_finds_each_recordings_best_path(seed):
    rng = np.random.default_rng(seed)
    scores, transitions = rng.normal(size=(11, 3)), rng.normal(size=(3, 3))
    recording = np.repeat([0, 1, 2], [6, 1, 4])
    expected = [k for r in range(3) for k in best_path(0.5 * scores[recording == r], transitions)]
    assert Smoother(transitions, 0.5).path(scores, recording).tolist() == expected


def test_a_fitted_smoother_removes_flicker_and_keeps_boundaries():
    classes = np.tile(np.repeat([0, 1], 20), 10)
    heard = np.where(np.arange(400) % 20 == 10, 1 - classes, classes)
    scores, recording = np.log(np.where(np.eye(2)[heard], 0.9, 0.1)), np.zeros(400, int)
    smoother = fit_smoother(scores, classes, recording, True, np.ones(scores.shape[1]))
    assert np.array_equal(smoother.path(scores, recording), classes)
