"""Turning a descriptor into a few symbols, fitted on training examples and replayed on others."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from rulesys.errors import RulesysError
from rulesys.examples.arrays import Array, compact, require
from rulesys.examples.columns import Column, Cutting
from rulesys.examples.cuts import mdl_cuts, quantile_cuts
from rulesys.examples.dates import DATE, on_calendar
from rulesys.examples.rules import Condition
from rulesys.examples.table import Examples, TrainingSet
from rulesys.examples.units import quantity
from rulesys.kernels import kernel

MISSING = 65_535
MOST_INTERVALS = 255
MDL = Cutting("mdl")


@dataclass(frozen=True)
class Coding:
    """A descriptor's symbols, or its cuts. A value on a cut goes below it, unless `upward`.

    `ranked` symbols run from low to high. Only learning needs to know.
    """

    descriptor: str
    unit: str = ""
    symbols: tuple[str, ...] | None = None
    cuts: tuple[float, ...] = ()
    upward: bool = False
    ranked: bool = False

    def __post_init__(self) -> None:
        require(self.size <= MISSING, f"{self.descriptor} has too many symbols")

    @property
    def size(self) -> int:
        return len(self.cuts) + 1 if self.symbols is None else max(1, len(self.symbols))

    @property
    def ordered(self) -> bool:
        return self.symbols is None or self.ranked

    def encode(self, column: Column) -> Array:
        """Two bytes a row; MISSING for a missing value, or a symbol that training never saw."""
        if self.symbols is not None:
            return column.codes(self.symbols).astype(np.uint16)
        values = np.ascontiguousarray(compact(column.values))
        if values.dtype == np.float32:
            return _cuts_below(values, np.array(self.cuts, np.float32), self.upward)
        side: Literal["left", "right"] = "right" if self.upward else "left"
        codes = np.searchsorted(compact(np.array(self.cuts, float)), values, side)
        return np.where(np.isnan(values), MISSING, codes).astype(np.uint16)

    def condition(self, code: int, negated: bool = False) -> Condition:
        """That the symbol is number `code`, or that the number lies above cut number `code`."""
        if self.symbols is not None:
            condition = Condition(self.descriptor, "=", self.symbols[code])
        else:
            value = self.cuts[code]
            condition = Condition(self.descriptor, ">=" if self.upward else ">", value, self.unit)
        return condition.negated() if negated else condition

    def names(self) -> list[str]:
        """A name for each code: the symbol, or the interval."""
        if self.symbols is not None:
            return list(self.symbols) or ["missing"]
        edges = ["-inf", *(quantity(cut, DATE * (self.unit == DATE)) for cut in self.cuts), "inf"]
        form = "[{}, {})" if self.upward else "({}, {}]"
        return [form.format(edges[code], edges[code + 1]) for code in range(self.size)]


@kernel("u2[::1](f4[::1], f4[::1], b1)")
def _cuts_below(values: Array, cuts: Array, upward: bool) -> Array:
    codes = np.zeros(len(values), np.uint16)
    for start in range(0, len(values), 4096):
        block, out = values[start : start + 4096], codes[start : start + 4096]
        for cut in cuts:
            for i in range(len(block)):
                out[i] += (block[i] > cut) | (upward & (block[i] == cut))
        for i in range(len(block)):
            out[i] = MISSING if np.isnan(block[i]) else out[i]
    return codes


def fit_coding(examples: TrainingSet, name: str, default: Cutting) -> Coding:
    """Follow the descriptor's `by` clause or, without one, the learner's `default`."""
    column = examples.column(name)
    if column.symbols is not None:
        codes = column.codes()
        counts = np.bincount(codes[codes >= 0], minlength=len(column.symbols))
        if np.count_nonzero(counts) > MISSING:
            message = f"{name} has more than the limit of {MISSING:,} categories"
            raise RulesysError(message, remedy="Leave it out, or group its categories.")
        return Coding(
            name,
            symbols=tuple(column.symbols[c] for c in np.flatnonzero(counts)),
            ranked=column.ranked,
        )
    by = column.by or default
    if by.method == "mdl":
        cuts = mdl_cuts(column.values, examples.classes)
    elif by.method == "quantiles":
        cuts = quantile_cuts(column.values, int(by.numbers[0]))
    elif by.method == "steps":
        cuts = _step_cuts(name, column.values, by.numbers[0])
    else:
        cuts = np.array(by.numbers)
    if column.unit == DATE and by.method in ("mdl", "quantiles"):
        cuts = on_calendar(cuts, column.values)
    return Coding(name, column.unit, None, tuple(cuts.tolist()), by.method == "steps")


def _step_cuts(name: str, values: Array, step: float) -> Array:
    known = values[~np.isnan(values)].astype(np.float64)
    if not len(known):
        return np.empty(0)
    first, last = np.floor(np.array([known.min(), known.max()]) / step + 1e-6)
    if last - first >= MOST_INTERVALS:
        message = f"steps of {step:g} give {name} more than the limit of {MOST_INTERVALS} symbols"
        raise RulesysError(message, remedy="Use a larger step in its `by steps(...)`.")
    return np.array([float(f"{k * step:.7g}") for k in np.arange(first + 1, last + 1)])


def fit_codings(examples: TrainingSet, default: Cutting = MDL) -> tuple[Coding, ...]:
    """A coding for every column, computed once for all the learners of a fold."""

    def fitted(name: str) -> Coding:
        key = (name, examples.columns[name], default)
        return examples.remember(key, lambda: fit_coding(examples, name, default))

    return tuple(fitted(name) for name in examples.columns)


def encode(codings: Sequence[Coding], examples: Examples) -> Array:
    """Codes, descriptors by rows."""
    codes = np.empty((len(codings), len(examples)), np.uint16)
    for at, coding in enumerate(codings):
        codes[at] = coding.encode(examples.column(coding.descriptor))
    return codes
