"""What linear prediction shows: its models, spectral peaks and formants."""

from typing import Any

import numpy as np

from rulesys.acoustics import formants as tracking
from rulesys.acoustics import lpc as prediction
from rulesys.acoustics import peaks as picking
from rulesys.acoustics import scales
from rulesys.descriptors.builtins.signals import DECIBELS, HERTZ
from rulesys.descriptors.contours import Contour, Excerpt, between_frames
from rulesys.descriptors.registry import builtin
from rulesys.errors import RulesysError
from rulesys.examples.arrays import Array
from rulesys.language.graph import TRUTH, Type, vector
from rulesys.language.signatures import Option, Takes

MODEL = Takes("lpc", default="lpc()")
PEAK = Type(
    "peak",
    members=(
        ("freq", HERTZ, (picking.FREQUENCY,)),
        ("width", HERTZ, (picking.WIDTH,)),
        ("intensity", DECIBELS, (picking.INTENSITY,)),
    ),
)


def _model(given: dict[str, Any]) -> Type:
    if given["order"] >= given["of"][0].size:
        raise RulesysError("the window is too short for this order", remedy="Lengthen the window.")
    return vector(given["order"], kind="lpc")


@builtin(
    _model,
    order=Option("whole", default="16", within=(2, 64)),
    of=Takes("signal", default="signal(emphasis: 0.97)"),
)
def lpc(of: Array, *, order: int) -> Array:
    return prediction.lpc(of, order).astype(np.float32)


@builtin(lambda given: vector(given["of"][0].size), of=MODEL)
def cepstrum(of: Array) -> Array:
    return prediction.cepstrum(of)


@builtin(lambda given: vector(given["of"][0].size), of=MODEL)
def log_area_ratios(of: Array) -> Array:
    return prediction.log_area_ratios(of)


@builtin(
    lambda given: Type("peaks", size=given["of"][0].size // 2, item=PEAK),
    context=("rate",),
    of=MODEL,
)
def peaks(of: Array, *, rate: int) -> Array:
    return picking.peaks(of, rate)


@builtin(TRUTH, of=Takes("peaks"), range=Option("range", "Hz"))
def overlaps(of: Array, *, range: tuple[float, float]) -> Array:
    return picking.overlaps(of, *range)


@builtin(
    Type("range", "Hz"),
    number=Option("whole", within=(1, 300)),
    width=Option(unit="mel", default="63 mel", within=(1, 1000)),
)
def mel_band(*, number: int, width: float) -> tuple[float, ...]:
    return tuple(scales.hertz_of_mel(np.array([number - 1, number]) * width).tolist())


def _formants(given: dict[str, Any]) -> Type:
    if 0 < given["ceiling"] < 1000:
        remedy = "Give at least 1000 Hz, or 0 Hz to have it chosen."
        raise RulesysError("five formants do not fit below this ceiling", remedy=remedy)
    widths = ("width", vector(given["count"], "Hz"), (slice(None), 1))
    return Type(
        "set of formants", size=given["count"], item=HERTZ, item_axes=(0,), members=(widths,)
    )


@builtin(
    _formants,
    context=("rate",),
    reach=tracking.REACH_MS,
    revision=2,
    count=Option("whole", default="3", within=(1, tracking.POLES)),
    ceiling=Option(unit="Hz", default="0 Hz", within=(0, 96_000)),
    of=Takes("spectrum", default="spectrum(signal(emphasis: 0.95))"),
)
def formants(of: Excerpt, *, count: int, ceiling: float, rate: int) -> Contour:
    ceilings = (ceiling,) if ceiling else tracking.CEILINGS
    grid = of.grid(max(1, round(tracking.STEP_SHARE * of.options["window"])))
    parts = [
        (tracking.candidates(power, rate, ceilings, of.highest), tracking.band_powers(power, rate))
        for power in of.argument(grid)
    ]
    tried, bands = map(np.concatenate, zip(*parts, strict=True))
    return between_frames(tracking.track(tried, bands)[:, :count], grid)
