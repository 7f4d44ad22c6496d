"""Source text, and the value or the message that it gives."""

import numpy as np
import pytest
from descriptors.studio import checked, described, noise, seconds, tone, value_of

from rulesys.descriptors.builtins import BUILTINS
from rulesys.descriptors.evaluator import over_fields
from rulesys.errors import RulesysError
from rulesys.examples.columns import Column
from rulesys.examples.table import Rows
from rulesys.language.checker import Checker, check_filter
from rulesys.language.graph import INSTANT, LENGTH, NUMBER, Type
from rulesys.language.parser import Source, parse
from rulesys.language.signatures import Scope

NAN = np.nan
SOUND = noise()


@pytest.mark.parametrize(
    ("text", "value", "unit"),
    [
        ("1 + 2 * 3", 7, ""),
        ("(1 + 2) * 3", 9, ""),
        ("8 - 2 - 1", 5, ""),
        ("8 / 2 / 2", 2, ""),
        ("−2 * -3", 6, ""),
        ("1.5e2 + .5", 150.5, ""),
        ("2 kHz + 500 Hz", 2500, "Hz"),
        ("1 s - 250ms", 750, "ms"),
        ("1 kHz / 250 Hz", 4, ""),
        ("6 dB / 2 ms", 3, "dB/ms"),
        ("500 dB/s * 4 ms", 2, "dB"),
        ("10% * duration", 30, "ms"),
        ("max(0, 3) + min(5, 4, 6)", 7, ""),
        ("abs(-3 Hz) + round(1.6 Hz)", 5, "Hz"),
        ("sqrt(16) + log(exp(2))", 6, ""),
        ("decibels(0.01)", -20, "dB"),
        ("mel(700 Hz)", 781.17, "mel"),
        ("bark(1960 Hz)", 12.875, "Bark"),
        ("erb(1 kHz)", 15.62, "ERB"),
        ("semitones(400 Hz) + semitones(110 Hz, 220 Hz)", 12, "st"),
        ("1 if duration > 1 s else 2 if duration > 0 else 3", 2, ""),
        ("0 if duration > 1 s else duration", 300, "ms"),
        ("max(1,\n  2)  # two lines", 2, ""),
        # The segment runs from 100 to 400 ms, and its row is at 250 ms.
        ("time", 250, "ms"),
        ("time at 20%", 160, "ms"),
        ("time at 110%", 430, "ms"),
        ("time at -24 ms", 226, "ms"),
        ("time at 0", 250, "ms"),
        ("time at -duration", -50, "ms"),
        ("time at end", 400, "ms"),
        ("time at (start + 10 ms)", 110, "ms"),
        ("time at (duration / 10)", 280, "ms"),
        ("time at ((start + point) / 2)", 175, "ms"),
        ("time at (0.25 * start + 0.75 * end)", 325, "ms"),
        ("time at max(start, point - 1 s)", 100, "ms"),
        ("time at round(end)", 400, "ms"),
        ("time at deviation(start, end)", 400, "ms"),
        ("time at 10 ms at start", 110, "ms"),
        ("time at 80% - time at 20%", 180, "ms"),
        ("mean(time over 0%..50%)", 175, "ms"),
        ("min(time over segment)", 100, "ms"),
        ("max(time over recording)", 500, "ms"),
        ("max(time over -1 s..1 s)", 500, "ms"),
        ("sum((time / time) over -10 ms..10 ms)", 5, ""),
        ("median(time over 1 ms..3 ms)", 252, "ms"),
        ("percentile(time over start..end, 25%)", 175, "ms"),
        ("deviation(time over -5 ms..5 ms)", (50 / 3) ** 0.5, "ms"),
        ("slope((time * 2 dB/ms) over segment)", 2, "dB/ms"),
        ("time_of_max((-abs(time - 320 ms)) over segment)", 320, "ms"),
        ("mean((time > 245 ms) over -10 ms..10 ms)", 0.6, ""),
        ("max(mean(time over 0..20 ms) over -10 ms..10 ms)", 270, "ms"),
        # A span skips its missing frames; nothing else does.
        ("min(sqrt(time / 1 ms - 296) over segment)", 2, ""),
        ("max(1, sqrt(-duration / 1 ms))", NAN, ""),
        ("1 ms / (time - point)", NAN, ""),
        ("log(time - point)", NAN, ""),
        ("energy() at (1 ms * log(time - point))", NAN, "dB"),
        ("crossings(signal() at (1 ms * log(time - point)))", NAN, ""),
        ("mean(energy() over start..(1 ms * log(time - point)))", NAN, "dB"),
        ("length(signal())", 400, ""),
        ("length(signal(), window: 10 ms)", 160, ""),
        ("autocorrelation(cepstrum())[1]", 1, ""),
    ],
)
def test_value_and_unit(text, value, unit):
    assert checked(f"it = {text}").descriptors["it"].node.type.unit == unit
    assert value_of(text, SOUND) == pytest.approx(value, abs=0.005, nan_ok=True)


COLUMNS = {
    "x": Column(np.array([1, 0.1, NAN], np.float32)),
    "top-left": Column.of_texts(["s", "sh", None]),
    "age": Column.of_texts(["25", "40", "unknown"]),
    "duration": Column(1000 * (np.array([0.35, 0.15, 0.1499]) - [0.3, 0.1, 0.1]), "ms"),
    "start": Column(np.array([300.0, 100, 100]), "ms"),
    "word.start": Column(np.array([1000 * (0.1 + 0.2), 0, NAN]), "ms"),
}
KINDS = {"x": NUMBER, "duration": LENGTH, "start": INSTANT, "word.start": INSTANT}
TABLE = Scope(
    BUILTINS, {n: KINDS.get(n) or Type("symbol", symbols=c.symbols) for n, c in COLUMNS.items()}
)


@pytest.mark.parametrize(
    ("text", "truths"),
    [
        ("x > 0.5", [1, 0, NAN]),
        ("not x > 0.5", [0, 1, NAN]),
        ("x = 0.1", [0, 1, NAN]),
        ("x != 1", [0, 1, NAN]),
        ("0.1 < x <= 1", [1, 0, NAN]),
        ("x in 0.5..1", [1, 0, NAN]),
        ("x > 0.5 or true", [1, 1, 1]),
        ("x > 0.5 and false", [0, 0, 0]),
        ("x > 0.5 or false", [1, 0, NAN]),
        ("true or true and false", [1, 1, 1]),
        ("missing(x)", [0, 0, 1]),
        ("(1 if x > 0.5 else 2) == 2", [0, 1, NAN]),
        ('`top-left` = "s"', [1, 0, NAN]),
        ("`top-left` not in ['s', 'z']", [0, 1, NAN]),
        ('matches(`top-left`, "s.+")', [0, 1, NAN]),
        ("is_vowel(`top-left`)", [0, 0, NAN]),
        ("age > 30", [0, 1, NAN]),
        ('age = "unknown"', [0, 0, 1]),
        ("duration >= 50 ms", [1, 1, 0]),
        ("duration < 0.05 s", [0, 0, 1]),
        ("start = word.start", [1, 0, NAN]),
    ],
)
def test_filter(text, truths):
    node = check_filter(Source(text), TABLE)
    np.testing.assert_equal(over_fields(Rows(np.arange(3), COLUMNS)).result(node), truths)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x", "expected a truth value, not a plain number"),
        ("energy() > 0", "there is no audio here"),
        ("x at 20% > 1", "there is no audio here for at"),
        ("relative(x) > 0", "a filter cannot use relative()"),
        ("`top-left` = s", 'Text needs quotes: "s"'),
        ("`top-left` > 1", "cannot compare a symbol"),
        ('matches(age, "(")', "bad pattern"),
    ],
)
def test_bad_filter(text, message):
    with pytest.raises(RulesysError) as raised:
        check_filter(Source(text), TABLE)
    assert message in str(raised.value)


# Each marks with ▸ where the caret must point.
@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("pitch() ▸+ duration", "cannot add Hz and ms"),
        ("0 Hz ▸+ 5 ms", "cannot add Hz and ms"),
        ("pitch() ▸> 100", "cannot compare Hz and a plain number"),
        ("1 Hz ▸if true else 1 dB", "cannot choose between Hz and dB"),
        ("duration ▸/ 0", "cannot divide by zero"),
        ("▸1e99", "too large"),
        ("▸log(0)", "undefined"),
        ("mel(▸duration)", "mel() takes Hz, not ms"),
        ("▸enrgy()", 'Did you mean "energy"?'),
        ("▸duraton", 'Did you mean "duration"?'),
        ("▸energy", "It is a function: write energy()."),
        ("▸label", "It could give the class away."),
        ("lpc(▸ordr: 12)[1]", 'Did you mean "order"?'),
        ("lpc(order: ▸200)[1]", "Its limits are 2 and 64."),
        ("lpc(order: ▸2.5)[1]", "whole number"),
        ("lpc(order: ▸duration)[1]", "must be a fixed whole number"),
        ("lpc(order: 4, ▸order: 5)[1]", "given twice"),
        ("▸lpc(window: 1 ms)[1]", "window is too short"),
        ("▸pitch(window: 20 ms)", "window is too short for this pitch range"),
        ("energy(▸window: 9 s)", "Its limits are 1 ms and 1000 ms."),
        ("abs(duration, ▸window: 9 ms)", "this window would change nothing"),
        ("power(dwt(▸'db44').d1)", 'Did you mean "db4"?'),
        ("▸band()", 'band() needs "range"'),
        ("▸band(9 kHz..10 kHz)", "holds no frequency"),
        ("abs(1, ▸2)", "too many arguments"),
        ("peaks()[1].▸frq", 'Did you mean "freq"?'),
        ("formants()[▸0]", "numbered 1 to 3"),
        ("formants() ▸+ 1 Hz", "Pick one item"),
        ("▸peaks()", "a descriptor cannot be a peak set"),
        ("▸energy() over segment", "Reduce it with mean()"),
        ("mean(energy() ▸- energy() over segment)", "`over` binds tightly"),
        ("energy() * 2 ▸at 20%", "bind tighter than arithmetic"),
        ("energy() at ▸3 Hz", "Hz is not a moment"),
        ("energy() at ▸20", "a plain number is not a moment"),
        ("energy() at (▸start + end)", "neither a time nor an offset"),
        ("energy() at ▸relative(duration)", "a relative value is not a moment"),
        ("relative(energy()) ▸at 20%", "Put relative() outermost"),
        ("▸relative(relative(duration))", "relative already"),
        ("mean(energy() over ▸80%..20%)", "ends before it starts"),
        ("mean(energy() over ▸-60 s..0)", "limit of 2000 frames"),
        ("mean(energy() over ▸0..33%)", "Write 0% for the segment's start"),
        ("mean(energy() over start..start ▸+ 20 ms)", "start..(start + 20 ms)"),
        ("band(▸4000..8000)", "Give it its unit, as in 0..400 Hz."),
        ("mean(energy() over ▸20%)", "is not a span"),
        ("mean(time over (▸1 ms..2 ms)..(1 ms..2 ms))", "a range is not a moment"),
        ("mean(duration ▸over recording)", "belongs to one segment"),
        ("▸event(of: mfcc() over segment).start", "csp distance cannot compare"),
        ("3 ▸hz", "The units are Hz"),
        ("0▸,5", "Write decimals with a point"),
        ("▸“a”", "straight quotes"),
        ("(1 + 2▸", "never closed"),
        ("1 +▸", "ends too soon"),
    ],
)
def test_message_and_caret(text, message):
    with pytest.raises(RulesysError) as raised:
        checked("first = 1\nit = " + text.replace("▸", ""))
    place = raised.value.place
    assert message in str(raised.value)
    assert (place.line, place.column) == (2, len("it = ") + text.index("▸") + 1)
    assert raised.value.remedy


def test_an_error_is_placed_within_the_file_that_holds_the_text():
    source = Source("duration > 0 and\tx - duration > 0", "mine.yaml", 14, 10)
    with pytest.raises(RulesysError) as raised:
        Checker(TABLE).check(parse(source, "expression"))
    assert str(raised.value).splitlines() == [
        "mine.yaml:14:29: cannot subtract ms from a plain number",
        "  duration > 0 and x - duration > 0",
        "                     ^",
        "Both sides need the same unit.",
    ]


def test_at_and_over_read_the_audio_where_they_say():
    # The level rises by 40 dB a second.
    swell = tone(1000, amplitude=0.01) * 100 ** seconds(0.5)
    text = """
        rise = energy() - energy() at -25 ms
        range = energy() at end - energy() at start
        rate = slope(energy() over 20%..80%) * 1 s
        below = energy() - median(energy() over recording)
        beyond = energy() at 9 s - energy() at 1 s
    """
    expected = {"rise": 1, "range": 12, "rate": 40, "below": 0, "beyond": 0}
    assert described(text, swell) == pytest.approx(expected, abs=0.01)


def test_a_calls_window_holds_for_the_functions_inside_it():
    low = sum(tone(40 * k, amplitude=0.1) for k in (1, 2, 3))
    found = value_of("pitch(voicing(range: 30 Hz..200 Hz), window: 120 ms)", low)
    assert found == pytest.approx(40, abs=0.2)
