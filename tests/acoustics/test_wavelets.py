import numpy as np
import pytest
import pywt

from rulesys.acoustics import wavelets


@pytest.mark.filterwarnings("ignore:Level value")
@pytest.mark.parametrize(("width", "levels"), [(256, 4), (410, 5), (33, 1), (16, 4), (37, 3)])
def test_every_wavelet_equals_pywavelets(width, levels):
    frames = np.random.default_rng(0).normal(size=(19, width)).astype(np.float32)
    for name in wavelets.NAMES:
        found = wavelets.dwt(frames, name, levels)
        bands = pywt.wavedec(frames.astype(float), name, "periodization", levels)
        for at, expected in zip(wavelets.layout(width, levels).values(), bands, strict=True):
            tolerance = 1e-5 * np.abs(expected).max()
            np.testing.assert_allclose(found[:, at], expected, atol=tolerance, err_msg=name)
