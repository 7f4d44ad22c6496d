import numpy as np
import pytest

from rulesys.evaluation import metrics
from rulesys.examples.splits import Fold

TRUTH = np.array([0, 0, 0, 0, 0, 0, 1, 1])
CHOSEN = np.array([0, 0, 0, 1, 1, -1, 1, 0])
MATRIX = np.array([[3, 2, 1], [1, 1, 0]])


def test_confusion_has_rejections_last():
    assert metrics.confusion(TRUTH, CHOSEN, 2).tolist() == MATRIX.tolist()


def test_balanced_accuracy_skips_absent_classes():
    correct, totals = np.array([6, 1, 0]), np.array([6, 2, 0])
    assert metrics.accuracy(correct, totals) == 7 / 8
    assert metrics.accuracy(correct, totals, balanced=True) == 0.75


def test_a_rejection_as_a_guess():
    assert metrics.with_guesses(MATRIX, balanced=True) == pytest.approx((3.5 / 6 + 1 / 2) / 2)


def test_worst_confusions_leave_out_rejections_and_hits():
    assert metrics.worst_confusions(MATRIX, 5) == [(0, 1, 2), (1, 0, 1)]


def test_skew():
    assert metrics.is_skewed(np.array([31, 10, 0]))
    assert not metrics.is_skewed(np.array([30, 10, 0]))


def test_a_field_alone_falls_back_on_the_commonest_class():
    values, classes = np.array([0, 1, 1, 0, 1, 2]), np.array([0, 1, 1, 1, 0, 0])
    assert metrics.guessed_from(
        values, classes, Fold(np.arange(3), np.arange(3, 6)), False
    ).tolist() == [
        0,
        1,
        1,
    ]
