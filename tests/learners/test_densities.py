import numpy as np
import pytest
from scipy.stats import multivariate_normal

from rulesys.learners.densities import Points


@pytest.mark.parametrize("shared", [True, False])
def test_missing_values_are_integrated_out(shared):
    rng = np.random.default_rng(0)
    means, factors = 100 + rng.standard_normal((3, 4)), rng.standard_normal((3, 4, 9))
    covariances = (factors @ factors.transpose(0, 2, 1))[[0, 0, 0] if shared else [0, 1, 2]]
    values = np.where(rng.random((60, 4)) < 0.4, np.nan, 100 + rng.standard_normal((60, 4)))
    values[0] = np.nan
    found = Points(values).log_densities(means, covariances)
    for row, own in zip(values, found, strict=True):
        known = ~np.isnan(row)
        expected = [
            multivariate_normal(mean[known], covariance[known][:, known]).logpdf(row[known])
            for mean, covariance in zip(means, covariances, strict=True)
            if known.any()
        ]
        assert own == pytest.approx(expected or [0, 0, 0], abs=1e-8)
