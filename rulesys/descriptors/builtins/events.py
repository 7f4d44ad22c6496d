"""The acoustic event around a moment, by Generalized Temporal Decomposition."""

from typing import Any

import numpy as np

from rulesys.acoustics import gtd
from rulesys.acoustics.distances import MEASURES
from rulesys.descriptors.distances import check_operand
from rulesys.descriptors.registry import builtin
from rulesys.examples.arrays import Array, Series
from rulesys.language.graph import INSTANT, Type
from rulesys.language.signatures import Option, Takes

REACH = 100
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
        default=f"peaks(lpc(order: 16)) over -{REACH} ms..{REACH} ms",
    ),
    distance=Option("text", default="csp", choices=tuple(MEASURES)),
    around=Takes(unit="ms", default="time"),
)
def event(of: Series, around: Array, *, distance: str) -> Array:
    found = np.empty((len(of), 3))
    for row in range(len(of)):
        span = slice(of.offsets[row], of.offsets[row + 1])
        frames, times = of.values[span], of.times[span]
        axes = gtd.principal_axes(MEASURES[distance](frames, frames))
        near = gtd.event_around(axes, int(np.abs(times - around[row]).argmin()))
        found[row] = np.interp([near.first, near.centre, near.last], np.arange(len(times)), times)
    return found
