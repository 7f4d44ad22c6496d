"""The acoustic event around a moment, by Generalized Temporal Decomposition."""

from typing import Any

import numpy as np

from rulesys.acoustics import gtd
from rulesys.acoustics.distances import MEASURES
from rulesys.descriptors.distances import OPERANDS, check_operand
from rulesys.descriptors.registry import builtin
from rulesys.errors import RulesysError
from rulesys.examples.arrays import Array, Series
from rulesys.language.graph import INSTANT, Type
from rulesys.language.signatures import Option, Takes

REACH = 100
MAX_FRAMES = 1000
EVENT = Type(
    "event",
    members=tuple((name, INSTANT, (k,)) for k, name in enumerate(["start", "centre", "end"])),
)


def _event(given: dict[str, Any]) -> Type:
    check_operand(given["distance"], given["of"][0])
    return EVENT


@builtin(
    _event,
    of=Takes(
        "series series:peaks series:lpc series:vector",
        default=lambda given: f"{OPERANDS[given['distance']][1]} over -{REACH} ms..{REACH} ms",
    ),
    distance=Option("text", default="csp", choices=tuple(MEASURES)),
    around=Takes(unit="ms", default="time"),
)
def event(of: Series, around: Array, *, distance: str) -> Array:
    """Missing where the frame at `around` cannot be measured."""
    if of.lengths.max() > MAX_FRAMES:
        message = f"event() is given a span of more than the limit of {MAX_FRAMES} frames"
        raise RulesysError(message, remedy="Shorten the span, or raise `every`.")
    found = np.full((len(of), 3), np.nan)
    for row in range(len(of)):
        span = slice(of.offsets[row], of.offsets[row + 1])
        frames, times = of.values[span], of.times[span]
        distances = MEASURES[distance](frames, frames)
        point = int(np.abs(times - around[row]).argmin())
        if np.isnan(distances[point, point] + around[row]):
            continue
        near = gtd.event_around(gtd.principal_axes(distances), point)
        found[row] = np.interp([near.first, near.centre, near.last], np.arange(len(times)), times)
    return found
