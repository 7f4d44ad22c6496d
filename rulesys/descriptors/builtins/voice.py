"""The voice: its pitch, its pulses, and how periodic it is."""

from typing import Any

import numpy as np

from rulesys.acoustics import cepstra, cycles, periodicity
from rulesys.acoustics import pitch as tracking
from rulesys.acoustics.neighbourhoods import nearest_known
from rulesys.descriptors.builtins.signals import DECIBELS, HERTZ
from rulesys.descriptors.contours import Contour, Excerpt, between_frames
from rulesys.descriptors.registry import builtin
from rulesys.errors import RulesysError
from rulesys.examples.arrays import Array
from rulesys.language.graph import LENGTH, NUMBER, Type
from rulesys.language.signatures import Option, Takes

VOICING = Takes("voicing", default="voicing()")
LONGEST_EXTENSION_MS = 1000
_PULSE = {"offset": LENGTH, "before": LENGTH, "after": LENGTH, "amplitude": NUMBER}


def _check_pitch_range(given: dict[str, Any]) -> None:
    low, high = given["range"]
    if not 0 < low < high or given["of"][0].size < 2 * given["rate"] / low:
        remedy = "Give a rising range, and a window of at least two periods of its lower end."
        raise RulesysError("the window is too short for this pitch range", remedy=remedy)
    if low >= given["rate"] / 4:
        remedy = f"Start it below {given['rate'] // 4} Hz, or raise data.rate."
        raise RulesysError("this pitch range is too high for the signal", remedy=remedy)


def _voicing(given: dict[str, Any]) -> Type:
    _check_pitch_range(given)
    return Type("voicing", members=(("pitch", HERTZ, "pitch"), ("periodicity", NUMBER, (0,))))


@builtin(
    _voicing,
    context=("rate",),
    range=Option("range", "Hz", default="65 Hz..700 Hz"),
    of=Takes("signal", default="signal(taper: hann)"),
    window=40,
)
def voicing(of: Array, *, range: tuple[float, float], rate: int) -> Array:
    """A frame shows only its periodicity. The part `.pitch` is a call of `pitch`."""
    return periodicity.periodicity(of, rate, *range)[:, None]


@builtin(NUMBER, name="periodicity", window=40, of=VOICING)
def strength(of: Array) -> Array:
    return of[:, 0]


@builtin(HERTZ, context=("rate",), window=40, reach=tracking.REACH_MS, revision=2, of=VOICING)
def pitch(of: Excerpt, *, rate: int) -> Contour:
    """It reads the samples itself, with the range and the window of its argument."""
    (low, high), window = of.options["range"], of.options["window"]
    grid, margin = of.grid(_step(rate)), tracking.margin(rate, window)
    first = int(grid[0]) - margin
    found = tracking.track(
        of.read(first, of.stop + margin),
        grid - first,
        rate,
        low=low,
        high=high,
        window=window,
        loudest=of.loudest(),
        first=first,
    )
    return between_frames(found, grid)


def _step(rate: int) -> int:
    return round(tracking.STEP_MS * rate / 1000)


@builtin(
    HERTZ,
    context=("rate",),
    reach=LONGEST_EXTENSION_MS + 2 * tracking.STEP_MS,
    of=Takes(unit="Hz", default="pitch()"),
    by=Option(unit="ms", default="10 ms", within=(0, LONGEST_EXTENSION_MS)),
)
def extended(of: Excerpt, *, by: float, rate: int) -> Contour:
    grid = of.grid(_step(rate))
    values = np.concatenate(list(of.argument(grid)))
    return between_frames(nearest_known(values, round(by / tracking.STEP_MS)), grid)


@builtin(
    Type("pulse", members=tuple((n, t, (k,)) for k, (n, t) in enumerate(_PULSE.items()))),
    context=("rate",),
    window=40,
    reach=cycles.REACH_MS,
    of=Takes(unit="Hz", default="pitch()"),
)
def pulse(of: Excerpt, *, rate: int) -> Contour:
    step, margin = _step(rate), cycles.margin(rate)
    grid = of.grid(step)
    first = int(grid[0]) - margin
    periods = rate / np.concatenate(list(of.argument(grid))).astype(np.float64)
    found = cycles.pulses(of.read(first, of.stop + margin), grid, periods, rate, step, first)

    def read(positions: Array) -> Array:
        nearest = cycles.nearest_pulses(found, positions)
        nearest[:, :3] *= 1000 / rate
        return nearest.astype(np.float32)

    return read


@builtin(
    NUMBER,
    context=("rate",),
    window=40,
    near=Takes(unit="Hz", default="pitch()"),
    of=Takes("signal", default="signal(taper: none)"),
)
def harmonicity(near: Array, of: Array, *, rate: int) -> Array:
    return periodicity.harmonicity(of, rate / near.astype(np.float64), of.shape[1] // 3)


def _cepstral_peak(given: dict[str, Any]) -> Type:
    _check_pitch_range(given)
    if given["range"][1] > cepstra.HIGHEST_PITCH or given["ceiling"] < 2 * cepstra.HIGHEST_PITCH:
        remedy = "Give a range that ends by 1 kHz, and a ceiling of at least 2 kHz."
        raise RulesysError("the cepstrum cannot show this pitch range", remedy=remedy)
    return DECIBELS


@builtin(
    _cepstral_peak,
    context=("rate",),
    window=100,
    range=Option("range", "Hz", default="60 Hz..330 Hz"),
    ceiling=Option(unit="Hz", default="5 kHz", within=(0, 96_000)),
    of=Takes("signal", default="signal(taper: gaussian, emphasis: 0.98)"),
)
def cepstral_peak(of: Array, *, range: tuple[float, float], ceiling: float, rate: int) -> Array:
    return cepstra.peak_prominence(of, rate, *range, ceiling=ceiling)
