from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from rulesys.learners import Neighbours
from rulesys.learners.decision import REJECTED, decide
from rulesys.learners.protocol import IMPOSSIBLE


def scores(training, tests, **options):
    model = Neighbours(**options).fit(training)
    return model.scores(replace(tests, distance=lambda stored, new: cdist(new, stored)))


def test_a_class_scores_minus_its_nearest_standardised_distance(table):
    # x has deviation 1 and y has 100, so the references are the corners (±1, ±1).
    training = table("BABA", x=[2, 0, 2, 0], y=[0, 0, 200, 200])
    found = scores(training, table("AB", x=[0.5, 5], y=[0, 600]))
    assert found == pytest.approx(-np.array([[0.5, 1.5], [41**0.5, 5]]), abs=1e-5)


def test_unlike_symbols_are_one_apart(table):
    found = scores(table("AB", p=list("ab"), q=list("ab")), table("AB", p=list("aa"), q=list("ab")))
    assert found == pytest.approx(-np.array([[0, 2**0.5], [1, 1]]), abs=1e-5)
    assert decide(found).tolist() == [0, REJECTED]


def test_equally_near_classes_go_by_their_number_of_references(table):
    assert decide(scores(table("ABB", x=[0, 2, 2]), table("A", "AB", x=[1]))).tolist() == [1]


def test_what_cannot_be_compared_is_impossible(table):
    found = scores(table("AB", "ABC", x=[0, 2]), table("AA", "ABC", x=[0, None]))
    assert found.tolist() == [[0, -2, IMPOSSIBLE], [IMPOSSIBLE] * 3]
    assert decide(found).tolist() == [0, REJECTED]


def test_capped_references_keep_a_rare_class(table):
    model = Neighbours(references=5).fit(table("A" * 200 + "B", x=np.arange(201)))
    assert model.classes.tolist() == [0, 0, 0, 0, 1]
