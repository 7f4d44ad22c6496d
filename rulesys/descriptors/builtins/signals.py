"""Frames of the waveform, and what is measured on samples and wavelet coefficients."""

from dataclasses import replace
from typing import Any

import numpy as np

from rulesys.acoustics import framing, periodicity, scales, wavelets
from rulesys.descriptors.registry import builtin
from rulesys.errors import RulesysError
from rulesys.examples.arrays import Array
from rulesys.language.graph import NUMBER, Type, vector
from rulesys.language.signatures import Option, Takes

HERTZ = Type("number", "Hz")
DECIBELS = Type("number", "dB")
SAMPLES = "signal vector"


@builtin(
    lambda given: vector(given["window"], kind="signal"),
    context=("rate", "window"),
    taper=Option("text", default="hamming", choices=framing.TAPERS),
    emphasis=Option(default="0", within=(0, 1)),
    centred=Option("truth", default="true"),
)
def signal(
    audio: Array,
    centres: Array,
    *,
    taper: str,
    emphasis: float,
    centred: bool,
    rate: int,
    window: int,
) -> Array:
    """The one function that reads audio: it is handed samples and positions, not values."""
    return framing.frames(
        audio, centres, framing.taper(taper, window), emphasis=emphasis, centred=centred
    )


@builtin(NUMBER, pooled=True, of=Takes(SAMPLES, default="signal()", many=True))
def power(of: Array) -> Array:
    return np.einsum("fn,fn->f", of, of) / np.float32(of.shape[1])


@builtin(DECIBELS, of=Takes(SAMPLES, default="signal()"))
def energy(of: Array) -> Array:
    return scales.decibels(power(of))


@builtin(NUMBER, of=Takes(SAMPLES))
def length(of: Array) -> Array:
    return np.full(len(of), of.shape[1], np.float32)


@builtin(NUMBER, of=Takes(SAMPLES, default="signal()"))
def crossings(of: Array) -> Array:
    """Half of Σ |sgn x(n) - sgn x(n-1)|: a step to or from exactly zero is half a crossing."""
    signs = (of > 0).view(np.int8) - (of < 0).view(np.int8)
    steps = np.abs(signs[:, 1:] - signs[:, :-1]).sum(axis=1, dtype=np.int32)
    return np.where(np.isnan(of[:, 0]), np.nan, steps / 2)


@builtin(lambda given: vector(given["of"][0].size), of=Takes(SAMPLES, default="signal()"))
def autocorrelation(of: Array) -> Array:
    return periodicity.autocorrelation(of.astype(np.float32, copy=False), of.shape[1])


@builtin(NUMBER, of=Takes("vector", default="autocorrelation()"))
def second_lobe(of: Array) -> Array:
    return periodicity.second_lobe(of)


def _bands(given: dict[str, Any]) -> Type:
    size, levels = given["of"][0].size, given["levels"]
    if size < 2**levels:
        message = f"{size} samples are too few for {levels} levels"
        raise RulesysError(message, remedy="Use fewer levels or a longer window.")
    layout = wavelets.layout(size, levels)
    members = tuple((name, vector(at.stop - at.start), (at,)) for name, at in layout.items())
    return replace(vector(layout["d1"].stop), members=members)


@builtin(
    _bands,
    wavelet=Option("text", default="db4", choices=wavelets.NAMES),
    levels=Option("whole", default="4", within=(1, 12)),
    of=Takes("signal", default="signal()"),
)
def dwt(of: Array, *, wavelet: str, levels: int) -> Array:
    return wavelets.dwt(of, wavelet, levels)
