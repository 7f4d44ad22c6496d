"""Functions of one number: arithmetic, scales, and values relative to a speaker."""

from typing import Any

import numpy as np

from rulesys.acoustics import scales
from rulesys.descriptors.registry import builtin
from rulesys.examples.arrays import Array
from rulesys.language.graph import NUMBER, TRUTH, Type
from rulesys.language.signatures import Option, Takes

PLAIN, FREQUENCY = Takes(unit=""), Takes(unit="Hz")


def same_unit(given: dict[str, Any]) -> Type:
    return given["of"][0]


# The cache knows a shipped function by its module, so NumPy's are wrapped.
builtin(same_unit, name="abs", of=Takes())(lambda of: np.abs(of))
builtin(same_unit, name="round", of=Takes())(lambda of: np.rint(of))
builtin(NUMBER, name="sqrt", of=PLAIN)(lambda of: np.sqrt(of))
builtin(NUMBER, name="exp", of=PLAIN)(lambda of: np.exp(of))
builtin(NUMBER, name="cos", of=PLAIN)(lambda of: np.cos(of))
builtin(NUMBER, name="log", of=Takes())(lambda of: np.log(of))
builtin(Type("number", "dB"), of=PLAIN)(scales.decibels)
builtin(Type("number", "mel"), of=FREQUENCY)(scales.mel)
builtin(Type("number", "Bark"), of=FREQUENCY)(scales.bark)
builtin(Type("number", "ERB"), of=FREQUENCY)(scales.erb)
builtin(Type("number", "st"), of=FREQUENCY, reference=Takes(unit="Hz", default="100 Hz"))(
    scales.semitones
)


@builtin(TRUTH, of=Takes("number symbol truth"))
def missing(of: Array) -> Array:
    return np.isnan(of).astype(np.float32)


@builtin(same_unit, of=Takes(), when=Takes("truth"))
def only(of: Array, when: Array) -> Array:
    return np.where(when == 1, of, np.nan)


def _log_scale(given: dict[str, Any]) -> Type:
    unit = given["of"][0].unit
    return Type("number", "st" if unit == "Hz" else unit)


@builtin(_log_scale, context=("unit",), of=Takes())
def log_scale(of: Array, *, unit: str) -> Array:
    return scales.semitones(of) if unit == "Hz" else of


def _relative(given: dict[str, Any]) -> Type:
    unit = given["of"][0].unit
    return (
        NUMBER if given["method"] == "lobanov" else Type("number", "st" if unit == "Hz" else unit)
    )


@builtin(
    _relative,
    of=Takes(),
    to=Option("text", default="speaker", choices=("speaker", "recording")),
    method=Option("text", default="offset", choices=("offset", "centre", "lobanov")),
)
def relative(of: Array, *, to: str, method: str) -> Array:
    """Only its signature is used: these values are fitted inside the fold, in `normalisation`."""
    raise AssertionError("relative values are fitted, not measured")
