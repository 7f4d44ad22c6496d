import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from rulesys.errors import RulesysError
from rulesys.examples.coding import MDL, MISSING, fit_coding
from rulesys.examples.columns import Column, Cutting
from rulesys.examples.cuts import mdl_cuts, quantile_cuts, shortest_between
from rulesys.examples.table import TrainingSet

SINGLES = st.floats(width=32, allow_nan=False, allow_infinity=False)


@pytest.mark.parametrize(
    ("classes", "cuts"),
    [
        # The split gains 4 bits, and costs log2(3) + log2(7) - 2 = 2.39.
        ("0011", [2]),
        # The best gains 6 - 4·H(1/4) = 2.75 bits; it costs log2(5) + log2(7) - 2 + 2·H(1/4) = 4.75.
        ("001011", []),
        ("000011112222", [4, 8]),
        ("0000", []),
        ("0", []),
    ],
)
def test_mdl_by_hand(classes, cuts):
    values = np.arange(1, len(classes) + 1, dtype=np.float32)
    assert mdl_cuts(values, np.array(list(classes), np.int32)).tolist() == cuts


def test_mdl_skips_missing_values_and_never_cuts_between_equals():
    values = np.array([-2, np.nan, -0.0, 0.0, 0.0, -2], np.float32)
    assert mdl_cuts(values, np.array([0, 1, 1, 1, 1, 0], np.int32)).tolist() == [-1]


# The number of values below each cut of EntropyMDL, in Orange 3.40.0.
@pytest.mark.parametrize(
    ("count", "kinds", "noise", "step", "below"),
    [
        (60, 2, 0.8, 0, [31]),
        (300, 3, 1, 0, [48, 151, 229]),
        (1000, 4, 1.5, 0, [71, 252, 508, 762, 938]),
        (
            2000,
            6,
            1.2,
            0.25,
            [98, 361, 442, 631, 784, 902, 1043, 1232, 1373, 1438, 1630, 1701, 1912],
        ),
        (200, 3, 40, 0, []),
        (5000, 5, 2, 0.1, [165, 647, 1046, 1441, 2351, 2576, 3345, 3583, 4026, 4361, 4819]),
    ],
)
def test_mdl_partitions_equal_oranges(count, kinds, noise, step, below):
    n = np.arange(count)
    values = n % kinds + noise * (np.sin(n * n * 0.37) + np.sin(n * 1.93)) / 2
    values = (np.round(values / step) * step if step else values).astype(np.float32)
    cuts = mdl_cuts(values, (n % kinds).astype(np.int32))
    assert [(values <= np.float32(cut)).sum() for cut in cuts] == below


@pytest.mark.parametrize(
    ("low", "high", "cut"),
    [(487.3, 512.9, 500), (0.123, 0.131, 0.13), (3, 4, 3), (-0.2, 0.7, 0), (-3.14, -3.05, -3.1)],
)
def test_cuts_are_short(low, high, cut):
    assert shortest_between(np.array([low]), np.array([high])) == [cut]


@given(SINGLES, SINGLES)
def test_a_cut_keeps_the_partition(a, b):
    assume(a != b)
    low, high = np.sort(np.array([[a], [b]], np.float32), axis=0)
    assert low <= shortest_between(low, high).astype(np.float32) < high


def test_quantiles_fill_their_bins_about_equally():
    values = np.random.default_rng(0).lognormal(size=1000).astype(np.float32)
    ranks = [(values <= cut).sum() for cut in quantile_cuts(values, 4)]
    np.testing.assert_allclose(ranks, [250, 500, 750], atol=63)


@given(st.lists(st.integers(0, 12), max_size=40), st.integers(2, 9))
def test_quantiles_cut_wherever_values_differ(numbers, bins):
    cuts = quantile_cuts(np.array(numbers, np.float32), bins)
    assert (0 < len(cuts) < bins) == (len(set(numbers)) > 1)
    assert all(min(numbers) <= cut < max(numbers) for cut in cuts)


def coded(column):
    examples = TrainingSet.of({"x": column}, np.zeros(len(column.values), np.int32), ["a"])
    return fit_coding(examples, "x", MDL)


@pytest.mark.parametrize(
    ("by", "codes", "names"),
    [
        (Cutting("steps", (0.1,)), [0, 1, 2], ["[-inf, 0.2)", "[0.2, 0.3)", "[0.3, inf)"]),
        (Cutting("cuts", (0.2,)), [0, 0, 1], ["(-inf, 0.2]", "(0.2, inf]"]),
    ],
)
def test_a_value_on_a_cut(by, codes, names):
    column = Column(np.array([0.15, 0.2, 0.3, np.nan], np.float32), by=by)
    coding = coded(column)
    assert coding.encode(column).tolist() == [*codes, MISSING]
    assert coding.names() == names
    assert coding.condition(0).holds(column).tolist() == [*(code > 0 for code in codes), False]


def test_too_many_steps_are_refused():
    with pytest.raises(RulesysError, match="Use a larger step"):
        coded(Column(np.array([0, 900], np.float32), by=Cutting("steps", (1,))))


def test_an_unseen_symbol_is_missing():
    coding = coded(Column.of_texts(["b", "d", None]))
    assert coding.encode(Column.of_texts(["d", "a", None])).tolist() == [1, MISSING, MISSING]
