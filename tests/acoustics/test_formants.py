import numpy as np
import pytest

from rulesys.acoustics.formants import candidates

HERTZ = np.linspace(0, 8000, 2049)


@pytest.mark.parametrize("ceiling", [4800, 6000])
@pytest.mark.parametrize("shares", [[0.1, 0.3, 0.5, 0.7, 0.9], [0.06, 0.45, 0.5, 0.7, 0.85]])
def test_an_exact_spectrum_gives_back_its_poles(shares, ceiling):
    truth = np.column_stack([np.array(shares) * ceiling, [60, 90, 120, 150, 250]])
    poles = np.exp(np.pi * (1j * truth[:, 0] - truth[:, 1] / 2) / ceiling)
    response = np.polyval(np.poly([*poles, *poles.conj()]), np.exp(1j * np.pi * HERTZ / ceiling))
    power = np.where(ceiling + 10 > HERTZ, np.abs(response) ** -2, 1e3)
    np.testing.assert_allclose(candidates(power[None], 16_000, (ceiling,))[0, 0], truth, atol=1)
