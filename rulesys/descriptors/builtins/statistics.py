"""Statistics of a span's frames, of a vector's items, or of several numbers."""

import functools
import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from rulesys.descriptors.registry import builtin
from rulesys.errors import RulesysError
from rulesys.examples import units
from rulesys.examples.arrays import Array, Series, ranges
from rulesys.kernels import kernel
from rulesys.language.graph import Type, vector
from rulesys.language.operators import shared_instant
from rulesys.language.signatures import Option, Takes

VALUES = Takes("series series:truth number vector signal", many=True)
SPAN = Takes("series")
SUM, MEAN, DEVIATION, LEAST, GREATEST = range(5)
# The bits of a float32. Without its sign, they run in the order of its size.
_INFINITY, _NO_VALUE = 0x7F800000, 0x7FFFFFFF


@kernel("f4[::1](f4[::1], i8[::1], i8)")
def _moments(values: Array, offsets: Array, wanted: int) -> Array:
    out = np.empty(len(offsets) - 1, np.float32)
    for row in range(len(out)):
        span = values[offsets[row] : offsets[row + 1]]
        count, total = 0, 0.0
        for n in range(len(span)):
            value = span[n]
            count += value == value
            total += value if value == value else 0.0
        result = total if wanted == SUM else total / count
        if wanted == DEVIATION:
            mean, total = result, 0.0
            for n in range(len(span)):
                gap = span[n] - mean
                total += gap * gap if gap == gap else 0.0
            result = np.sqrt(total / count)
        elif wanted >= LEAST:
            sign, best = np.float32(1 if wanted == GREATEST else -1), np.float32(-np.inf)
            for n in range(len(span)):
                best = sign * span[n] if sign * span[n] > best else best
            result = float(sign * best)
        out[row] = result if count else np.nan
    return out


def _quantiles(values: Array, offsets: Array, share: float) -> Array:
    """All rows are sorted in one call, which has vector instructions that a loop's sort lacks."""
    keys = _sort_keys(values.view(np.int32), offsets)
    keys.sort()
    return _ranked(keys, offsets, share)


@kernel("i8[::1](i4[::1], i8[::1])")
def _sort_keys(bits: Array, offsets: Array) -> Array:
    """Whole numbers that sort by row, then by value, with the missing values last."""
    keys = np.empty(len(bits), np.int64)
    for row in range(len(offsets) - 1):
        for n in range(offsets[row], offsets[row + 1]):
            size = bits[n] & _NO_VALUE
            rank = _NO_VALUE if size > _INFINITY else (size if bits[n] >= 0 else -size)
            keys[n] = (row << 32) + rank
    return keys


@kernel("f4[::1](i8[::1], i8[::1], f8)")
def _ranked(keys: Array, offsets: Array, share: float) -> Array:
    out, bits = np.full(len(offsets) - 1, np.nan, np.float32), np.empty(2, np.int32)
    pair = bits.view(np.float32)
    for row in range(len(out)):
        first, last = offsets[row], offsets[row + 1] - 1
        while last >= first and keys[last] - (row << 32) == _NO_VALUE:
            last -= 1
        if last >= first:
            place = share * (last - first)
            for side in range(2):
                rank = keys[min(first + int(place) + side, last)] - (row << 32)
                bits[side] = rank if rank >= 0 else -rank - (1 << 31)
            out[row] = pair[0] + (place - int(place)) * (pair[1] - pair[0])
    return out


def _shared_unit(given: dict[str, Any]) -> Type:
    kinds = given["of"]
    if len({kind.unit for kind in kinds}) > 1:
        raise RulesysError("these values have different units", remedy="Give each the same unit.")
    spans = sum(kind.series for kind in kinds)
    if (spans and len(kinds) > 1) or (len(kinds) == 1 and not spans and not kinds[0].size):
        remedy = "Give one span (x over 20%..80%), or several numbers."
        raise RulesysError("there is nothing here to summarise as one", remedy=remedy)
    return Type("number", kinds[0].unit, instant=shared_instant(kinds))


def _total(given: dict[str, Any]) -> Type:
    kind = _shared_unit(given)
    return replace(kind, instant=math.nan if kind.instant else 0)


def _spread(given: dict[str, Any]) -> Type:
    return replace(_shared_unit(given), instant=0)


def _summarise(reduce: Callable[[Array, Array], Array], values: tuple[Any, ...]) -> Array:
    """A span skips its missing frames; among several numbers, one missing is all missing."""
    if isinstance(values[0], Series):
        return reduce(np.ascontiguousarray(values[0].values, np.float32), values[0].offsets)
    table = np.column_stack(values).astype(np.float32, copy=False)
    result = reduce(table.reshape(-1), np.arange(len(table) + 1) * table.shape[1])
    return np.where(np.isnan(np.einsum("fn->f", table)), np.float32(np.nan), result)


def _register(
    name: str,
    reduce: Callable[[Array, Array], Array],
    returns: Callable[[dict[str, Any]], Type] = _shared_unit,
) -> None:
    builtin(returns, name=name, of=VALUES)(lambda *values: _summarise(reduce, values))


def _register_extreme(name: str, pairwise: np.ufunc, wanted: int) -> None:
    """Each span or vector is reduced by itself, and the results compared: floors are common."""

    def own(value: Any) -> Array:
        if isinstance(value, Series) or value.ndim > 1:
            return _summarise(lambda frames, offsets: _moments(frames, offsets, wanted), (value,))
        return value

    builtin(_shared_unit, name=name, of=VALUES)(
        lambda *values: functools.reduce(pairwise, map(own, values))
    )


_register("sum", lambda values, offsets: _moments(values, offsets, SUM), _total)
_register("mean", lambda values, offsets: _moments(values, offsets, MEAN))
_register("deviation", lambda values, offsets: _moments(values, offsets, DEVIATION), _spread)
_register_extreme("min", np.minimum, LEAST)
_register_extreme("max", np.maximum, GREATEST)
_register("median", lambda values, offsets: _quantiles(values, offsets, 0.5))


@builtin(_shared_unit, of=Takes("series vector signal"), share=Option(unit="%", within=(0, 100)))
def percentile(of: Any, *, share: float) -> Array:
    return _summarise(lambda values, offsets: _quantiles(values, offsets, share / 100), (of,))


@builtin(lambda given: Type("number", units.product(given["of"][0].unit, "ms", -1)), of=SPAN)
def slope(of: Series) -> Array:
    """The least-squares line through the frames that could be measured."""
    known = ~np.isnan(of.values)
    time = (of.times - np.repeat(of.times[of.offsets[:-1]], of.lengths)) * known
    value = np.nan_to_num(of.values).astype(np.float64)
    terms = (known.astype(float), time, value, time * time, time * value)
    n, t, v, tt, tv = (np.add.reduceat(term, of.offsets[:-1]) for term in terms)
    return np.where(n > 1, (n * tv - t * v) / (n * tt - t * t), np.nan)


@builtin(
    lambda given: vector(given["count"], given["of"][0].unit),
    of=SPAN,
    count=Option("whole", default="3", within=(1, 20)),
)
def dct(of: Series, *, count: int) -> Array:
    """Coefficients 1 to `count` of the DCT-II, each as its cosine's amplitude.

    So scaled, they do not grow with the span's length. Coefficient k needs over k known frames.
    """
    firsts = of.offsets[:-1]
    values = _interpolated(of)
    phase = np.pi * (ranges(firsts * 0, of.lengths) + 0.5) / np.repeat(of.lengths, of.lengths)
    orders = np.arange(1, count + 1)
    sums = np.column_stack([np.add.reduceat(values * np.cos(k * phase), firsts) for k in orders])
    known = np.add.reduceat(~np.isnan(of.values), firsts, dtype=np.int64)
    return np.where(known[:, None] > orders, 2 * sums / of.lengths[:, None], np.nan)


def _interpolated(of: Series) -> Array:
    """Missing frames filled by a line between their known neighbours, or held level at an end."""
    values = of.values.astype(np.float64)
    for row in np.flatnonzero(np.isnan(np.add.reduceat(values, of.offsets[:-1]))):
        span = values[of.offsets[row] : of.offsets[row + 1]]
        known = np.flatnonzero(~np.isnan(span))
        if len(known):
            span[:] = np.interp(np.arange(len(span)), known, span[known])
    return values
