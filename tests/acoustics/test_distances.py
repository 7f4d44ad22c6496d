from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rulesys.acoustics import csp
from rulesys.acoustics.distances import dtw, euclidean
from rulesys.examples.arrays import Series, offsets_of

NAN = np.nan
NONE = [NAN] * 3
FLAT = np.array([[0, 1, 0.1, 0.01], [5000, 1, 0.1, 0.01]])
REFERENCE = np.array([[400, 100, 0], [1000, 100, -10], NONE])
TEST = np.array([[600, 100, 0], [1000, 300, -15], [3000, 100, -10]])


def test_csp_by_hand():
    #  Δ      600          1000               3000
    #  400   [0.2]         3/7 + .05 + .15    13/17 + .1
    #  1000   0.25 + .1   [0 + .05 + .05]    [0.5]
    # The least of each row and column, each cell once.
    assert csp.csp(REFERENCE[None], TEST[None], FLAT)[0, 0] == pytest.approx(0.8 / 3)
    pairs = [(0, 0, 0.2 / 3), (1, 1, 0.1 / 3), (1, 2, 0.5 / 3)]
    np.testing.assert_allclose(csp.matches(REFERENCE, TEST, FLAT), pairs, rtol=1e-5)


def test_csp_weighs_by_the_references_frequency():
    falling = np.array([[1000, 1, 0, 0], [3000, 0.5, 0, 0]])
    both = np.array([[[1000, 50, 0], [3500, 50, 0]], [[3000, 50, 0], NONE]])
    np.testing.assert_allclose(csp.csp(both, both, falling), [[0, 0.25], [0.5, 0]])


def slow_csp(reference, test, table):
    def weight(hertz):
        return [np.interp(hertz, table[:, 0], table[:, k]) for k in (1, 2, 3)]

    reference, test = (found[found[:, 0] <= table[-1, 0]] for found in (reference, test))
    if not len(reference) or not len(test):
        return NAN
    delta = np.array(
        [[weight(p[0]) @ (abs(p - q) / [*(p + q)[:2], 1]) for q in test] for p in reference]
    )
    cells = {*enumerate(delta.argmin(axis=1))} | {
        (i, j) for j, i in enumerate(delta.argmin(axis=0))
    }
    return np.mean([delta[cell] for cell in cells])


def test_csp_equals_its_definition():
    spectra = np.random.default_rng(0).uniform([100, 30, -40], [7000, 400, 0], (19, 6, 3))
    spectra[..., 0].sort(axis=1)
    for at, found in enumerate(spectra):
        found[at % 7 :] = NAN
    table = csp.standard_weights()
    expected = [[slow_csp(r, t, table) for r in spectra] for t in spectra[:9]]
    np.testing.assert_allclose(csp.csp(spectra, spectra[:9]), expected, atol=1e-6)


def test_euclidean_makes_good_for_missing_coordinates():
    tests = np.array([[3, 4], [3, NAN], [NAN, NAN]])
    np.testing.assert_allclose(euclidean(np.zeros((1, 2)), tests)[:, 0], [5, 18**0.5, NAN])


def spans(*rows):
    values = np.concatenate(rows).astype(np.float32)
    return Series(values, offsets_of([len(row) for row in rows]), np.arange(len(values)) * 5.0)


def test_dtw_by_hand():
    #       0   2   5
    #  1   [1] [1]  4      2·1 + 1 + 2·2, over 3 + 2 frames
    #  7    7   5  [2]
    found = dtw(euclidean, spans([0, 2, 5], [1, 1, 7, 7]), spans([1, 7], [NAN]))
    np.testing.assert_allclose(found, [[7 / 5, 0], [NAN, NAN]], atol=1e-6)


SEQUENCES = st.lists(st.integers(0, 9), min_size=1, max_size=6)


@given(SEQUENCES, SEQUENCES)
def test_dtw_equals_its_recurrence(a, b):
    @cache
    def best(i, j):
        if i < 0 or j < 0:
            return 0 if i == j else np.inf
        d = abs(a[i] - b[j])
        return min(best(i - 1, j - 1) + 2 * d, best(i - 1, j) + d, best(i, j - 1) + d)

    expected = best(len(a) - 1, len(b) - 1) / (len(a) + len(b))
    assert dtw(euclidean, spans(a), spans(b))[0, 0] == pytest.approx(expected)
