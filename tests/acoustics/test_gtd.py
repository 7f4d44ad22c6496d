from itertools import combinations, pairwise

import numpy as np
import pytest
from descriptors.studio import described, noise, vowel

from rulesys.acoustics import gtd
from rulesys.acoustics.distances import euclidean

# Six events of 18 frames, which cross-fade over 6.
FRAMES = np.arange(108)
EDGES = np.arange(7) * 18 - 0.5
STEPS = np.clip((FRAMES[:, None] - EDGES[1:-1]) / 6 + 0.5, 0, 1)
FUNCTIONS = -np.diff(np.column_stack([np.ones(108), STEPS, np.zeros(108)]), axis=1)
CENTRES = FRAMES @ FUNCTIONS / FUNCTIONS.sum(axis=0)


def targets(seed):
    return np.random.default_rng(seed).normal(size=(6, 12))


def spread_out(event):
    return np.pad(event.function, (event.first, len(FRAMES) - 1 - event.last))


@pytest.mark.parametrize("seed", range(5))
def test_a_trajectory_gives_back_its_events_and_targets(seed):
    trajectory = FUNCTIONS @ targets(seed)
    events = gtd.decompose(trajectory, euclidean)
    np.testing.assert_allclose([event.centre for event in events], CENTRES, atol=2)
    np.testing.assert_allclose(
        [gtd.crossing(*two) for two in pairwise(events)], EDGES[1:-1], atol=2
    )
    for event, function in zip(events, FUNCTIONS.T, strict=True):
        assert np.corrcoef(spread_out(event), function)[0, 1] > 0.95
    error = gtd.targets(events, trajectory) - targets(seed)
    assert np.linalg.norm(error) < 0.15 * np.linalg.norm(targets(seed))


def test_the_true_functions_give_the_true_targets_despite_a_missing_frame():
    trajectory = FUNCTIONS @ targets(0)
    trajectory[40] = np.nan
    events = [gtd.Event(0, function, 1) for function in FUNCTIONS.T]
    np.testing.assert_allclose(gtd.targets(events, trajectory), targets(0), atol=1e-6)


def classical(vectors, point):
    """Temporal decomposition by SVD, trying every rectangle."""
    u, s, _ = np.linalg.svd(vectors - vectors.mean(axis=0), full_matrices=False)
    u = u[:, : np.argmax(np.cumsum(s**2) >= 0.95 * np.sum(s**2)) + 1]
    n, tried = np.arange(len(vectors)), []
    for start, stop in combinations(range(len(vectors) + 1), 2):
        if start <= point < stop and stop - start < len(vectors):
            rectangle = (start <= n) & (n < stop)
            projection = rectangle.mean() + u @ (u.T @ rectangle)
            correlation = np.corrcoef(rectangle, projection)[0, 1]
            merit = correlation**2 - gtd.WIDTH_COST * rectangle.mean()
            tried.append((merit, correlation, projection))
    return max(tried, key=lambda each: each[0])[1:]


@pytest.mark.parametrize("seed", range(3))
def test_euclidean_distance_gives_the_svd_form(seed):
    vectors = np.random.default_rng(seed).normal(size=(31, 8)).cumsum(axis=0)
    event = gtd.event_around(gtd.principal_axes(euclidean(vectors, vectors)), 15)
    correlation, projection = classical(vectors, 15)
    lobe = projection[event.first : event.last + 1]
    assert event.fit == pytest.approx(correlation**2)
    np.testing.assert_allclose(event.function, lobe / lobe.max(), atol=1e-6)
    assert (np.pad(projection, 1)[[event.first, event.last + 2]] <= 0).all()


@pytest.mark.parametrize("value", [1.0, np.nan])
def test_a_trajectory_that_never_moves_is_one_event(value):
    [event] = gtd.decompose(np.full((9, 3), value), euclidean)
    assert (event.first, event.centre, event.last) == (0, 4, 8)


@pytest.mark.parametrize("distance", ["csp", "lar", "lpcc", "llr", "euclidean"])
def test_the_event_in_the_language_is_the_vowel_between_two_others(distance):
    # The middle vowel lasts from 200 to 300 ms, and the row is at 235 ms.
    parts = [([300, 2300, 3000], 0.2), ([750, 1200, 2600], 0.1), ([320, 800, 2200], 0.2)]
    sound = np.concatenate([vowel([*f, 3600, 4500], 200, length) for f, length in parts])
    text = f"""
        let E = event(distance: {distance})
        first = min(time over E)
        centre = time at E
        last = time at E.end
        F1 = median(formants()[1] over event(distance: {distance}))
    """
    found = described(text, sound + noise() / 1000, (230, 240))
    assert found["centre"] == pytest.approx(250, abs=10)
    assert (found["first"], found["last"]) == pytest.approx((200, 300), abs=25.6)
    assert found["F1"] == pytest.approx(750, rel=0.1)
