"""Statements: families, loops, `by`, axioms and limits."""

import numpy as np
import pytest
from descriptors.studio import checked, described, noise, shipped, vowel

from rulesys.errors import RulesysError
from rulesys.examples.columns import Cutting
from rulesys.examples.rules import Condition, Implication

SOUND = noise()


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("# a comment\n\nlet a = 2  # another\n  b = a * a\r\n\n", {"b": 4}),
        ("a = 2.6 by steps(1)\nb = a", {"a": 2.6, "b": 2.6}),
        ("a[k in 1..3] = k * k", {"a[1]": 1, "a[2]": 4, "a[3]": 9}),
        ("let a[k in [-1, 5]] = k\nb = a[-1] + a[2 + 3]", {"b": 4}),
        ("a[i in 1..2, j in [7]] = i * j", {"a[1, 7]": 7, "a[2, 7]": 14}),
        (
            "for i, j in pairs(1..3) { a[i, j] = j - i }",
            {"a[1, 2]": 1, "a[1, 3]": 2, "a[2, 3]": 1},
        ),
        ("for i in 1..2 {\n for j in i + 1..2 {\n a[i, j] = j\n }\n}", {"a[1, 2]": 2}),
        ("for k in 1..2 {\n let t = time at (k * 10 ms)\n a[k] = t\n}", {"a[1]": 260, "a[2]": 270}),
        ("a[k in [20, 80]] = time at (k * 1%)", {"a[20]": 160, "a[80]": 340}),
        ("a = 5\na[1] = 6\nb = a[1]", {"a": 5, "a[1]": 6, "b": 6}),
        ("order = 1\nformat = order\n`if` = format\n", {"order": 1, "format": 1, "if": 1}),
        ("s = 2\nms = 3 * s", {"s": 2, "ms": 6}),
        ("é = 1\nb = `e\u0301`", {"é": 1, "b": 1}),
        (
            "window 10 ms\na = length(signal())\nwindow 20 ms\nb = length(signal())",
            {"a": 160, "b": 320},
        ),
        ("every 50 ms\na = sum((time > 0) over segment)", {"a": 7}),
        ('let w = "haar"\na = length(dwt(w, levels: 1).d1)', {"a": 200}),
    ],
)
def test_statements(text, values):
    assert described(text, SOUND) == pytest.approx(values)


def test_a_vector_is_one_descriptor_an_item():
    assert list(checked("c = mfcc(count: 2)\nF = formants(2)").descriptors) == [
        *("c[1]", "c[2]", "F[1]", "F[2]")
    ]


@pytest.mark.parametrize(
    ("by", "cutting"),
    [
        ("", None),
        ("by mdl", Cutting("mdl")),
        ("by quantiles(4)", Cutting("quantiles", (4,))),
        ("by cuts(0.2 kHz, 100 Hz)", Cutting("cuts", (100, 200))),
        ('by steps(50 Hz, mark: "+")', Cutting("steps", (50,), "+")),
    ],
)
def test_by(by, cutting):
    assert checked(f"a = pitch() {by}").descriptors["a"].by == cutting


def test_axioms():
    text = """
        f = pitch()
        kind = "high" if f > 200 Hz else "low"
        long = duration > 1 s
        axiom 0.3 kHz < f <= 400 Hz and not long => kind != "low"
    """
    premise = (
        Condition("f", ">", 300, "Hz"),
        Condition("f", "<=", 400, "Hz"),
        Condition("long", "!=", "yes"),
    )
    [(axiom, place)] = checked(text).axioms
    assert axiom == Implication(premise, (Condition("kind", "!=", "low"),))
    assert place.line == 5


def chain(first, step, count):
    lines = (f"let a{k + 1} = {step.replace('@', f'a{k}')}" for k in range(count))
    return "\n".join([f"let a0 = {first}", *lines, f"last = a{count}"])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "this set has no descriptor"),
        ("a = 1\na = 2", '"a" is defined twice'),
        ("for k in 1..2 { a = k }", "name[k]"),
        ("for k in 1..2 { a[k] = k }\nb = k", 'unknown name "k"'),
        ("a[k in 1..2] = k\nb = a", "It is a family: write a[1]."),
        ("a[k not in 1..2] = 1", 'unknown name "k"'),
        ("a[p in [20%, 80%]] = time at p", "at (k * 1%)"),
        ("for i, j in 1..3 { a[i] = j }", "the variables do not match"),
        ("for k in 1 Hz..3 Hz { a[k] = 1 }", "cannot loop over this"),
        ("a = pitch() by steps(0.1)", "must be a fixed number in Hz"),
        ("a = pitch() by steps(0 Hz)", "out of range"),
        ("a = pitch() by mld", 'Did you mean "mdl"?'),
        ("a = true by mdl", "`by` cuts numbers"),
        ("window 25", '"window" must be a fixed number in ms'),
        ("a = time\naxiom duration > 0 => a > 0", "this is not a descriptor"),
        ('a = "x" if time > 0 else "y"\naxiom a = "xx" => a = "y"', 'a is never "xx"'),
        ("a[k in 1..1e9] = k", "limit of 10,000 descriptors"),
        ("a[i in 1..9999, j in 1..9999] = i", "limit of 10,000 descriptors"),
        ("for k in 1..9999 { a[i in 1..9999, j in 1..0] = i }", "limit of 10,000 descriptors"),
        ("a = " + "-" * 5000 + "1", "nested deeper than 80 levels"),
        (chain("time", "@ + @", 200), "more than 120 operations"),
        (chain("pitch()", "@ * @", 60), "too many units"),
        (chain("time", "@ at 1 ms - @ at 2 ms", 30), "too many moments"),
        (chain("time", "mean(@ over -2 s..2 s)", 9), "too many moments"),
        ("every 1 ms\na = event(of: peaks() over -1 s..1 s).end", "limit of 1000 frames"),
    ],
    ids=lambda text: text[:40],
)
def test_refusals(text, message):
    with pytest.raises(RulesysError) as raised:
        described(text, noise(2))
    assert message in str(raised.value)


def test_every_fault_is_reported_once_and_its_consequences_are_not():
    text = "let F = formant()\na = F[1]\nb = Fx\nfor k in 1..2 { c[k] = nope }\nd = c[1] + a"
    with pytest.raises(RulesysError) as raised:
        checked(text)
    lines = [line for line in str(raised.value).splitlines() if line.startswith("mine.desc")]
    assert lines == [
        'mine.desc:1:9: unknown function "formant"',
        'mine.desc:3:5: unknown name "Fx"',
        'mine.desc:4:24: unknown name "nope"',
    ]


def test_equal_parts_are_one_node_and_different_symbols_are_not():
    text = """
        a = peaks(lpc(order: 16))[1].freq
        b = peaks()[1].freq
        c = "x" if a > 0 else "y"
        d = "p" if a > 0 else "q"
    """
    a, b, c, d = (each.node.key for each in checked(text).descriptors.values())
    assert a == b and c != d


def test_the_papers_peak_descriptors_on_a_known_vowel():
    formants = [500, 1500, 2500, 3500, 4500, 5500, 6500, 7500]
    sound = vowel(formants)
    bands = described(shipped("bands.desc"), sound)
    symbols = checked(shipped("bands.desc")).descriptors["band[1]"].node.type.symbols
    masses = {k for k in range(1, 31) if symbols[int(bands[f"band[{k}]"])] == "mass"}
    # 500, 1500 and 2500 Hz are 607, 1291 and 1713 mel.
    assert {10, 21, 28} <= masses <= {9, 10, 11, 20, 21, 27, 28}
    peaks = described(shipped("peaks.desc"), sound)
    gaps = [peaks[f"gap[{pair}]"] for pair in ("1, 2", "1, 3", "2, 3")]
    np.testing.assert_allclose(gaps, [1 / 2, 2 / 3, 1 / 4], atol=0.01)
    assert peaks["place[1, 2]"] == pytest.approx(1000, abs=10)
