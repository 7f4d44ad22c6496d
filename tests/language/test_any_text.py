"""Any text gives a result or a RulesysError, from parsing through to measuring."""

from contextlib import suppress

from descriptors.studio import SCOPE, checked, described, noise, shipped
from hypothesis import given, settings
from hypothesis import strategies as st

from rulesys.descriptors.builtins import BUILTINS
from rulesys.errors import RulesysError
from rulesys.language.checker import Checker, check_filter
from rulesys.language.conditions import read_rules
from rulesys.language.parser import Source

SOUND = noise(0.1)
VALUES = [
    *("0", "1", "2", "-1", "0.5", "1e30", "20%", "10 ms", "-5 ms", "500 Hz", "3 dB", "true", '"a"'),
    *("time", "start", "duration", "event", "segment", "recording", "1..3", "0 Hz..1 kHz", "[1]"),
    *("signal()", "spectrum()", "lpc()", "peaks()", "mfcc()", "cepstrum()", "dwt()", "voicing()"),
    *(
        "formants()",
        "energy()",
        "pitch()",
        "(time > 0)",
        '("a" if time > 0 else "b")',
        "log(0 * time)",
    ),
    *("(energy() over segment)", "(time over recording)", "(lpc() over -9 ms..9 ms)"),
]
FORMS = [
    *(f"(@ {sign} @)" for sign in ("+", "-", "*", "/", "<", "=", "and", "or", "in", "..")),
    *("(@ at (@))", "(@ over (@)..(@))", "(@ over segment)", "(@ over recording)", "(@ over (@))"),
    *("(not @)", "(-@)", "(@ if @ else @)", "(@)[@]", "(@)[1]", "(@).width", "(@).a4", "[@, @]"),
    *(f"{name}({arguments})" for name in BUILTINS for arguments in ("@", "@, @", "of: @")),
    *(
        f"{name}({key}: @)"
        for name, each in BUILTINS.items()
        for key in [*each.parameters, "window"]
    ),
]
WORDS = "window every let by for axiom if else in or and not at over then weight always pairs mdl"
PIECES = [*VALUES, *WORDS.split(), *'()[]{}=,.:+*<#"`\\\nax', "..", "=>", "steps(1)", "cuts("]
SOUP = st.lists(st.sampled_from(PIECES), max_size=12).map(" ".join) | st.text(max_size=30)


def filled(form, values, random):
    first, *rest = form.split("@")
    return first + "".join(random.choice(values) + piece for piece in rest)


def run(text):
    """Relative values are finished later, so they are only checked."""
    if "relative" in text:
        checked(text)
    else:
        described(text, SOUND, (20, 60))


def run_rules(text):
    read_rules(Source(text), Checker(SCOPE), {}, ("a",))


@settings(max_examples=25)
@given(st.randoms(use_true_random=True))
def test_expressions_grown_from_valid_parts(random):
    values = list(VALUES)
    for _ in range(150):
        text = filled(random.choice(FORMS), values, random)
        with suppress(RulesysError):
            checked(f"let it = {text}\nother = 1")
            values += [text] * 3
            with suppress(RulesysError):
                run_rules(f'if {text} > 0 and {text} = {text} then "a"')
            run(f"it = {text}")


@settings(max_examples=300)
@given(SOUP)
def test_any_words(text):
    attempts = [
        lambda: run(text),
        lambda: run(f"it = {text}"),
        lambda: run(f"a = time by {text}"),
        lambda: run(f"a[k in {text}] = k"),
        lambda: run(f"a = time\naxiom {text} => a > 0"),
        lambda: run_rules(text),
        lambda: run_rules(f'if {text} then "a"'),
        lambda: check_filter(Source(text), SCOPE),
    ]
    for attempt in attempts:
        try:
            attempt()
        except RulesysError as error:
            assert str(error)


@settings(max_examples=200)
@given(st.sampled_from(["peaks", "timescale"]), st.floats(0, 1), st.integers(0, 9), SOUP)
def test_a_damaged_set(name, share, dropped, inserted):
    text = shipped(f"{name}.desc")
    at = round(share * len(text))
    with suppress(RulesysError):
        run(text[:at] + inserted[:8] + text[at + dropped :])
