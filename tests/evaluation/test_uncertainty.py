import numpy as np
import pytest
from scipy.special import expit

from rulesys.evaluation import uncertainty

RUNS = 1000
# Three binomial standard errors of a 5% rate over this many runs.
SLACK = 3 * np.sqrt(0.05 * 0.95 / RUNS)
EASE, SPEAKER_SPREAD, LEARNER_SPREAD = np.array([1.8, 0.8]), 0.7, 0.4


def simulate(rng, speakers, learners):
    """Equal learners. Speakers differ in size and ease, and in which learner suits them."""
    totals = rng.poisson([40, 8], (speakers, 2)) * rng.integers(1, 3, (speakers, 1))
    logits = EASE + rng.normal(0, SPEAKER_SPREAD, (speakers, 1))
    logits = logits + rng.normal(0, LEARNER_SPREAD, (learners, speakers, 1))
    return rng.binomial(totals, expit(logits)), totals


def truth(balanced):
    points, weights = np.polynomial.hermite_e.hermegauss(40)
    logits = EASE + np.hypot(SPEAKER_SPREAD, LEARNER_SPREAD) * points[:, None]
    by_class = np.average(expit(logits), axis=0, weights=weights)
    return np.average(by_class, weights=None if balanced else [40, 8])


@pytest.mark.parametrize(("speakers", "balanced"), [(10, False), (30, False), (16, True)])
def test_the_interval_covers_the_truth_95_times_in_100(speakers, balanced):
    rng, real, covered = np.random.default_rng(0), truth(balanced), []
    for _ in range(RUNS):
        (correct,), totals = simulate(rng, speakers, 1)
        low, high = uncertainty.interval(correct, totals, balanced)
        covered.append(low <= real <= high)
    assert np.mean(covered) == pytest.approx(0.95, abs=SLACK)


@pytest.mark.parametrize(
    ("speakers", "learners", "balanced"), [(10, 2, False), (30, 2, False), (16, 5, True)]
)
def test_equal_learners_are_called_different_5_times_in_100(speakers, learners, balanced):
    rng = np.random.default_rng(0)
    tests = (
        uncertainty.against_best(*simulate(rng, speakers, learners), balanced) for _ in range(RUNS)
    )
    assert np.mean([p.min() <= 0.05 for _, p in tests]) == pytest.approx(0.05, abs=SLACK)


def test_the_paired_test_by_hand():
    """Of the 64 patterns of signs on six speakers, two are as one-sided as all wins."""
    totals = np.full((6, 1), 10)
    best, p = uncertainty.against_best(np.array([totals - 3, totals - 1]), totals)
    assert best == 1
    assert p == pytest.approx([2 / 64, 1], abs=0.012)


def test_a_perfect_score_still_has_an_interval():
    """Wilson's bound for 100 of 100 is 100 / (100 + t²), and t is 2.262 for ten groups."""
    totals = np.full((10, 1), 10)
    assert uncertainty.interval(totals, totals) == pytest.approx((0.9513, 1), abs=1e-4)


def test_too_few_speakers_give_way_to_recordings():
    rows = np.arange(80)
    assert uncertainty.resampling_groups({"speaker": rows % 8, "recording": rows})[0] == "speaker"
    assert uncertainty.resampling_groups({"speaker": rows % 7, "recording": rows})[0] == "recording"


def test_shuffling_keeps_segments_whole_and_speakers_apart():
    classes, units = np.repeat([0, 1, 1, 2, 3, 3], 2), np.repeat(np.arange(6), 2)
    rng, seen = np.random.default_rng(0), set()
    for _ in range(100):
        drawn = uncertainty.shuffled_within(classes, units, units // 3, rng)
        assert np.array_equal(drawn[::2], drawn[1::2])
        assert (sorted(drawn[:6:2]), sorted(drawn[6::2])) == ([0, 1, 1], [2, 3, 3])
        seen.add(tuple(drawn))
    assert len(seen) == 9
