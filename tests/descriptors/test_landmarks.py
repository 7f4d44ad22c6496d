"""Landmarks and shapes. The segment runs from 100 to 400 ms, with a frame every 5 ms."""

import numpy as np
import pytest
from descriptors.studio import audio_of, checked, measured, noise, rows_of, value_of
from scipy import fft

from rulesys.errors import RulesysError

NAN = float("nan")
# True from 120 to 130 ms, from 200 to 300 ms, and at 350 ms.
RUNS = "(time in 120 ms..130 ms or time in 200 ms..300 ms or time = 350 ms) over segment"


@pytest.mark.parametrize(
    ("text", "value"),
    [
        (f"time_of_first({RUNS})", 120),
        (f"time_of_first({RUNS}, lasting: 10 ms)", 120),
        (f"time_of_first({RUNS}, lasting: 11 ms)", 200),
        (f"time_of_first({RUNS}, lasting: 101 ms)", NAN),
        (f"time_of_last({RUNS})", 350),
        (f"time_of_last({RUNS}, lasting: 5 ms)", 300),
        ("time_of_first((time > 1 s) over segment)", NAN),
        ("time_of_last((time > 0) over segment)", 400),
        ("time_of_first((1 ms / (time - 110 ms) < 9) over segment, lasting: 20 ms)", 115),
        ("time_of_min(abs(time - 320 ms) over segment)", 320),
        ("time_of_min(max(abs(time - 320 ms), 20 ms) over segment)", 300),
        ("time_of_max((1 if time > 300 ms else 0) over segment)", 305),
        ("time_of_max((1 if time > 1 s else 0) over segment)", NAN),
        ("time_of_max(max(energy(), 0 dB) over segment)", NAN),
        ("time_of_min(max(energy(), 0 dB) over segment)", NAN),
        ("mean(time over point..(point + 0 ms))", 250),
        ("mean(time over end..start)", NAN),
        ("mean(energy() over (end + 2 s)..(end + 1 s))", NAN),
        ("sum(duration over end..start)", NAN),
        ("only(duration, when: duration > 0)", 300),
        ("only(duration, when: duration < 0)", NAN),
        ("only(duration, when: log(time - point) < 0)", NAN),
        ("time at only(end, when: true)", 400),
        ("dct(time over start..(start + 5 ms))[2]", NAN),
        ("dct(only(time, when: time > 1 s) over segment)[1]", NAN),
    ],
)
def test_value(text, value):
    assert value_of(text, noise()) == pytest.approx(value, nan_ok=True)


def test_a_run_does_not_reach_into_the_next_row():
    text = "it = time_of_first((time > 190 ms) over segment, lasting: 50 ms)"
    found = measured(text, [audio_of(noise())], rows_of([(100, 200), (200, 300)]))["it"]
    np.testing.assert_array_equal(found, [NAN, 200])


def test_a_span_of_numbers_is_no_condition():
    with pytest.raises(RulesysError, match="not a condition"):
        checked("it = time_of_first(energy() over segment)")


@pytest.mark.parametrize("gap", ["true", "time not in 150 ms..170 ms"])
def test_dct_is_scipys_as_amplitudes_and_bridges_a_gap(gap):
    text = f"c = dct(only(abs(time - 180 ms), when: {gap}) over segment)"
    segments = [(100, 400), (120, 220)]
    found = measured(text, [audio_of(noise())], rows_of(segments))
    for row, (start, end) in enumerate(segments):
        track = abs(np.arange(start, end + 1, 5) - 180)
        expected = fft.dct(track)[1:4] / len(track)
        assert [each[row] for each in found.values()] == pytest.approx(expected, rel=1e-5)


def test_a_landmark_inside_a_span_is_found_once_a_row():
    """Found anew at each frame, this would read 400⁴ moments and be refused."""
    text = """
    every 1 ms
    let a = time_of_first((time > mean(time over segment)) over segment)
    let b = time_of_first((time > a) over segment)
    c = time_of_first((time > b) over segment)
    """
    found = measured(text, [audio_of(noise())], rows_of([(0, 400), (100, 500)]))["c"]
    assert found.tolist() == [203, 303]
