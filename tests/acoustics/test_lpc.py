import numpy as np
import pytest
from descriptors.studio import RATE, noise, resonator
from scipy.linalg import solve_toeplitz, toeplitz
from scipy.signal import freqz, lfilter

from rulesys.acoustics import distances, lpc, peaks

FORMANTS, WIDTHS = [500, 1500, 2500, 5000], [60, 90, 120, 200]
FILTER = resonator(FORMANTS, WIDTHS)
FRAMES = np.array([lfilter([1], [1, -a, 0.5], noise(0.025, 1)) for a in (-1, 0.2, 1.2)], np.float32)


def correlations(frame, order):
    return np.correlate(frame.astype(float), frame, "full")[len(frame) - 1 :][: order + 1]


def solved(frame, order):
    r = correlations(frame, order)
    return -solve_toeplitz(r[:-1], r[1:])


def test_an_impulse_response_gives_back_its_filter():
    gentle = resonator([1000, 3000, 6000], WIDTHS[:3])
    response = lfilter([1], gentle, np.eye(1, 4000)).astype(np.float32)
    np.testing.assert_allclose(lpc.lpc(response, 8)[0], [*gentle[1:], 0, 0], atol=1e-3)


def test_levinson_solves_the_normal_equations():
    np.testing.assert_allclose(lpc.lpc(FRAMES, 9), [solved(f, 9) for f in FRAMES], atol=1e-5)


def test_peaks_are_the_filters_resonances():
    found = peaks.peaks(np.append(FILTER[1:], [0, 0])[None], RATE)[0]
    levels = 20 * np.log10(np.abs(freqz([1], FILTER, np.array(FORMANTS), fs=RATE)[1]))
    np.testing.assert_allclose(found[:4, peaks.FREQUENCY], FORMANTS, rtol=0.005)
    np.testing.assert_allclose(found[:4, peaks.WIDTH], WIDTHS, rtol=0.05)
    np.testing.assert_allclose(found[:4, peaks.INTENSITY], levels - levels.max(), atol=0.2)
    assert np.isnan(found[4]).all()


def test_a_band_overlaps_a_peaks_width():
    found = np.array([[[500, 100, 0], [np.nan] * 3], [[np.nan] * 3] * 2])
    np.testing.assert_equal(peaks.overlaps(found, 540, 600), [1, np.nan])
    np.testing.assert_equal(peaks.overlaps(found, 560, 600), [0, np.nan])


def slow_lar(reference, test):
    def ratios(frame):
        k = np.array([solved(frame, order)[-1] for order in range(1, 9)])
        return np.log((1 - k) / (1 + k))

    return np.linalg.norm(ratios(reference) - ratios(test))


def slow_lpcc(reference, test):
    def cepstrum(frame):
        spectrum = np.fft.rfft([1, *solved(frame, 8)], 4096)
        return np.fft.irfft(-2 * np.log(np.abs(spectrum)))[1:9]

    return np.linalg.norm(cepstrum(reference) - cepstrum(test))


def slow_llr(reference, test):
    matrix = toeplitz(correlations(test, 8))
    a, b = (np.array([1, *solved(frame, 8)]) for frame in (reference, test))
    return np.log(a @ matrix @ a / (b @ matrix @ b))


@pytest.mark.parametrize(
    ("name", "slow"), [("lar", slow_lar), ("lpcc", slow_lpcc), ("llr", slow_llr)]
)
def test_measures_equal_their_definitions(name, slow):
    models = lpc.lpc(np.vstack([FRAMES, 0 * FRAMES[:1]]), 8)
    found = distances.MEASURES[name](models, models[1:])
    expected = [[slow(reference, test) for reference in FRAMES] for test in FRAMES[1:]]
    np.testing.assert_allclose(found[:2, :3], expected, atol=1e-4)
    assert np.isnan(found[2]).all() and np.isnan(found[:, 3]).all()
