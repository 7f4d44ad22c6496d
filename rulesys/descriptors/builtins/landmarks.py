"""Moments within a span: where it peaks or dips, and where a condition holds."""

from typing import Any

import numpy as np

from rulesys.descriptors.builtins.statistics import SPAN
from rulesys.descriptors.registry import builtin
from rulesys.errors import RulesysError
from rulesys.examples.arrays import Array, Series
from rulesys.language.graph import INSTANT, Type
from rulesys.language.signatures import Option, Takes

CONDITION = Takes("series series:truth")
LASTING = Option(unit="ms", default="0 ms", within=(0, 60_000))


def _time_where(of: Series, chosen: Array, which: np.ufunc) -> Array:
    """Of each span's chosen frames, the earliest time (`np.fmin`) or the latest (`np.fmax`)."""
    return which.reduceat(np.where(chosen, of.times, np.nan), of.offsets[:-1])


def _time_of_extreme(of: Series, extreme: np.ufunc, opposite: np.ufunc) -> Array:
    """A span with one value throughout has no extreme."""
    best, worst = (each.reduceat(of.values, of.offsets[:-1]) for each in (extreme, opposite))
    wanted = np.where(best == worst, np.nan, best)
    return _time_where(of, of.values == np.repeat(wanted, of.lengths), np.fmin)


@builtin(INSTANT, revision=2, of=SPAN)
def time_of_max(of: Series) -> Array:
    return _time_of_extreme(of, np.fmax, np.fmin)


@builtin(INSTANT, of=SPAN)
def time_of_min(of: Series) -> Array:
    return _time_of_extreme(of, np.fmin, np.fmax)


def _moment_of_condition(given: dict[str, Any]) -> Type:
    if given["of"][0].kind != "truth":
        remedy = "Write a comparison, as in (energy() > -40 dB) over segment."
        raise RulesysError("this span holds numbers, not a condition", remedy=remedy)
    return INSTANT


def _in_long_runs(of: Series, lasting: float) -> Array:
    """The true frames whose run lasts so long, from its first frame to its last within the span."""
    holds = of.values == 1
    begins = np.append(True, holds[1:] != holds[:-1])
    begins[of.offsets[:-1]] = True
    edges = np.append(np.flatnonzero(begins), len(holds))
    lengths = of.times[edges[1:] - 1] - of.times[edges[:-1]]
    return holds & np.repeat(np.round(lengths - lasting, 3) >= 0, np.diff(edges))


@builtin(_moment_of_condition, of=CONDITION, lasting=LASTING)
def time_of_first(of: Series, *, lasting: float) -> Array:
    return _time_where(of, _in_long_runs(of, lasting), np.fmin)


@builtin(_moment_of_condition, of=CONDITION, lasting=LASTING)
def time_of_last(of: Series, *, lasting: float) -> Array:
    return _time_where(of, _in_long_runs(of, lasting), np.fmax)
