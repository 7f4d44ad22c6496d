import numpy as np
import pytest

from rulesys.evaluation.bias import differs, excess_interval
from rulesys.evaluation.probabilities import auc, brier


def test_auc_counts_ordered_pairs_and_half_of_the_ties():
    scores, inside = np.array([0.9, 0.4, 0.4, 0.1, 0.6]), np.array([1, 1, 0, 0, 0], bool)
    assert auc(scores, inside) == pytest.approx((3 + 1.5) / 6)


def test_brier_by_hand():
    assert brier(np.array([[1, 0], [0.8, 0.2]]), np.array([0, 1])) == pytest.approx(0.64)


def test_speakers_own_leanings_seldom_pass_for_a_groups():
    rng, speaker = np.random.default_rng(0), np.repeat(np.arange(12), 15)
    alarms = misses = 0
    for _ in range(400):
        leaning = rng.normal(0, 1, 12)[speaker] + rng.normal(size=len(speaker))
        excess = np.sign(leaning) * (abs(leaning) > 1.8)
        alarms += differs(excess, speaker < 5, speaker, 0.05)
        low, high = excess_interval(excess, speaker)
        misses += not low < 0 < high
    assert alarms <= 20
    assert misses <= 28
