"""A column: one descriptor or field, for every row."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from rulesys.examples.arrays import Array

TRUTH = ("no", "yes")


@dataclass(frozen=True)
class Cutting:
    """A descriptor's `by` clause: how its numbers become symbols."""

    method: Literal["mdl", "quantiles", "steps", "cuts"]
    numbers: tuple[float, ...] = ()
    mark: str = ""


@dataclass(frozen=True, eq=False)
class Column:
    """Numbers, or positions in `symbols`; NaN is missing. A row may hold several numbers.

    `ranked` symbols run from low to high.
    """

    values: Array
    unit: str = ""
    symbols: tuple[str, ...] | None = None
    by: Cutting | None = None
    ranked: bool = False

    @staticmethod
    def of_texts(texts: Sequence[str | None]) -> "Column":
        symbols = tuple(sorted({text for text in texts if text is not None}))
        codes: dict[str | None, float] = {None: np.nan}
        codes.update({symbol: code for code, symbol in enumerate(symbols)})
        return Column(np.array([codes[text] for text in texts], np.float32), symbols=symbols)

    @staticmethod
    def joined(parts: Sequence["Column | int"]) -> "Column":
        """End to end. A number stands for so many missing values."""
        columns = [part for part in parts if isinstance(part, Column)]
        symbols = None
        if columns[0].symbols is not None:
            symbols = tuple(sorted({symbol for each in columns for symbol in each.symbols or ()}))
        place = {symbol: code for code, symbol in enumerate(symbols or ())}

        def values(part: Column | int) -> Array:
            if isinstance(part, int):
                return np.full(part, np.nan, np.float32)
            if part.symbols is None:
                return part.values
            return np.array([*map(place.get, part.symbols), np.nan], np.float32)[part.codes()]

        return replace(columns[0], values=np.concatenate(list(map(values, parts))), symbols=symbols)

    def renamed(self, names: Mapping[str, str | None]) -> "Column":
        """With some symbols changed, or made missing."""
        new = Column.of_texts([*(names.get(s, s) for s in self.symbols or ()), None])
        return new.take(self.codes())

    def in_order(self, symbols: Sequence[str]) -> "Column":
        """The same symbols, ranked as they are listed."""
        own = set(self.symbols or ())
        listed = tuple(dict.fromkeys([*(s for s in symbols if s in own), *(self.symbols or ())]))
        codes = self.codes(listed)
        values = np.where(codes < 0, np.nan, codes).astype(np.float32)
        return replace(self, values=values, symbols=listed, ranked=True)

    def take(self, rows: Array) -> "Column":
        return replace(self, values=self.values[rows])

    def codes(self, symbols: Sequence[str] | None = None) -> Array:
        """Each row's position in `symbols` (by default its own); -1 if missing or not there."""
        own = np.fmax(self.values, -1).astype(np.int32)
        if symbols is None:
            return own
        position = {symbol: code for code, symbol in enumerate(symbols)}
        return np.array([position.get(s, -1) for s in self.symbols or ()] + [-1], np.int32)[own]

    def only(self, rows: Array) -> "Column":
        """The column with every other row missing, and no symbol that these rows do not have."""
        values = np.full(len(self.values), np.nan, self.values.dtype)
        if self.symbols is None:
            values[rows] = self.values[rows]
            return replace(self, values=values)
        own = self.take(rows)
        symbols = tuple(self.symbols[code] for code in np.unique(own.codes()) if code >= 0)
        codes = own.codes(symbols)
        values[rows] = np.where(codes < 0, np.nan, codes)
        return replace(self, values=values, symbols=symbols)

    def texts(self) -> Array:
        """Each row's symbol, or None."""
        return np.array([*(self.symbols or ()), None], object)[self.codes()]

    def as_symbols(self) -> "Column":
        """The same column with each distinct number as a symbol, to group rows by."""
        if self.symbols is not None:
            return self
        return Column.of_texts([None if np.isnan(v) else f"{v:.10g}" for v in self.values])
