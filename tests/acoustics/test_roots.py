import numpy as np
import pytest

from rulesys.acoustics.lpc import lpc
from rulesys.acoustics.roots import complex_roots


@pytest.mark.parametrize("order", [6, 8, 10])
def test_the_roots_are_numpys_whatever_lies_beside_them(order):
    rng = np.random.default_rng(order)
    frames = rng.standard_normal((77, 30)).cumsum(axis=1) + 3 * rng.standard_normal((77, 30))
    models = lpc(frames.astype(np.float32), order)
    models[5] = np.nan
    real, imaginary = found = complex_roots(models)
    assert np.isnan(found[:, :, 5]).all()
    for row in np.delete(np.arange(77), 5):
        expected, own = np.roots([1, *models[row]]), real[:, row] + 1j * imaginary[:, row]
        upper = np.sort(expected[expected.imag > 0])
        assert np.sort(own[~np.isnan(own)]) == pytest.approx(upper, abs=1e-5)
        np.testing.assert_array_equal(complex_roots(models[row : row + 1])[..., 0], found[..., row])
