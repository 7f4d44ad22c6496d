import numpy as np
import pytest

from rulesys.acoustics.neighbourhoods import (
    median_of_three,
    nearest_known,
    running_max,
    running_sum,
)


@pytest.mark.parametrize(("quick", "plain"), [(running_max, max), (running_sum, sum)])
@pytest.mark.parametrize("reach", [0, 1, 7, 100])
@pytest.mark.parametrize("count", [1, 60])
def test_a_running_statistic_equals_each_neighbourhoods_own(quick, plain, reach, count):
    values = np.random.default_rng(0).integers(-9, 9, count).astype(np.float32)
    expected = [plain(values[max(0, at - reach) : at + reach + 1]) for at in range(count)]
    assert quick(values, reach).tolist() == expected


def test_a_median_of_three_removes_a_spike_and_keeps_a_step_and_a_gap():
    found = median_of_three(np.array([1, 9, 1, 1, 5, 5, np.nan, 7, 2]))
    np.testing.assert_equal(found, [1, 1, 1, 1, 5, 5, np.nan, 7, 2])


def test_a_gap_is_filled_from_the_nearer_side_and_only_so_far():
    gap = np.nan
    found = nearest_known(np.array([1, gap, gap, gap, 5, gap, gap, gap]), 2)
    np.testing.assert_equal(found, [1, 1, 1, 5, 5, 5, 5, gap])
