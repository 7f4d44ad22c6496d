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


class GrowingColumn:
    """Takes a column in parts, so that they need not all be kept until the last is there."""

    def __init__(self, like: Column) -> None:
        self._like = replace(like, values=like.values[:0].copy())
        self._data, self._codes = bytearray(), dict[str, int]()

    def put(self, first: int, part: Column) -> None:
        """Rows that were skipped before row `first` are missing."""
        values, dtype = part.values, self._like.values.dtype
        if part.symbols is not None:
            codes = [self._codes.setdefault(symbol, len(self._codes)) for symbol in part.symbols]
            values = np.array([*codes, np.nan])[part.codes()]
        self._data += np.full(first - len(self._data) // dtype.itemsize, np.nan, dtype).tobytes()
        self._data += values.astype(dtype).tobytes()

    def finished(self, length: int) -> Column:
        self.put(length, self._like)
        column = replace(self._like, values=np.frombuffer(self._data, self._like.values.dtype))
        if column.symbols is None:
            return column
        return replace(column, symbols=tuple(self._codes)).renamed({})
