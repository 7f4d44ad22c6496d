from itertools import product

import numpy as np
import pytest

from rulesys.examples.columns import Column
from rulesys.examples.rules import COMPARE, Condition
from rulesys.examples.units import quantity, read_quantity

COLUMN = Column(np.array([0, 0.1, 0.15, 0.2, 1, np.nan], np.float32))
CONDITIONS = [Condition("x", *pair) for pair in product(COMPARE, (0.1, 0.2))]


@pytest.mark.parametrize("condition", CONDITIONS)
def test_a_condition_or_its_negation_holds_unless_the_value_is_missing(condition):
    count = condition.holds(COLUMN) * 1 + condition.negated().holds(COLUMN)
    assert count.tolist() == [1, 1, 1, 1, 1, 0]


def test_implication_is_sound_and_among_bounds_complete():
    for a, b in product(CONDITIONS, repeat=2):
        follows = (b.holds(COLUMN) >= a.holds(COLUMN)).all()
        assert a.implies(b) <= follows if b.relation == "!=" else a.implies(b) == follows


@pytest.mark.parametrize(
    ("given", "text"),
    [
        ((0.1,), "0.1"),
        ((-0.0, "st"), "0 st"),
        ((20, "%"), "20%"),
        ((1234.56, "Hz", 3), "1235 Hz"),
        ((1.5e-7,), "1.5e-07"),
        ((np.nan, "Hz"), "missing"),
    ],
)
def test_quantities_are_written_briefly(given, text):
    assert quantity(*given) == text


def test_a_setting_needs_its_unit():
    assert read_quantity("22.05 kHz", "Hz") == 22050
    assert read_quantity(8, "ms", bare=True) == 8
    for written in (8, "8 Hz", "fast"):
        with pytest.raises(ValueError, match="with its unit"):
            read_quantity(written, "ms")
