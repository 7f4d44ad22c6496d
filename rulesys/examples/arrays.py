"""Array types, and a few operations on them. A missing value is NaN."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]


def require(holds: object, what: str) -> None:
    """Check a stored model's consistency. Compiled loops do not check their own bounds."""
    if not holds:
        raise ValueError(what)


LARGE = 1e6
"""From here on, numbers keep double precision: epoch seconds would be rounded to two minutes."""


def compact(values: Array) -> Array:
    """Numbers in single precision, but for any large ones that are given in double."""
    with np.errstate(over="ignore"):
        single = values.astype(np.float32, copy=False)
    if (
        values.dtype != np.float64
        or not (large := np.isfinite(single) & (np.abs(values) >= LARGE)).any()
    ):
        return single
    return np.where(large, values, single)


def rounded(value: float) -> float:
    """A number as `compact` holds it."""
    return float(value if abs(value) >= LARGE else np.float32(value))


def offsets_of(lengths: Sequence[int] | Array) -> Array:
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=offsets[1:], dtype=np.int64)
    return offsets


def ranges(starts: Array, lengths: Array) -> Array:
    """`start, start + 1, ...` for each start and length, end to end."""
    offsets = offsets_of(lengths)
    return np.arange(offsets[-1]) + np.repeat(starts - offsets[:-1], lengths)


@dataclass(frozen=True, eq=False)
class Series:
    """For each row, the frames of a span: row i has `values[offsets[i]:offsets[i + 1]]`."""

    values: Array
    offsets: Array
    times: Array

    def checked(self) -> "Series":
        """For one that was stored."""
        ordered = self.offsets.ndim == 1 and len(self.offsets) and (self.lengths > 0).all()
        whole = self.values.ndim and ordered and self.offsets[-1] == len(self.values)
        require(whole and self.offsets[0] == 0, "the offsets do not match the frames")
        require(self.times.shape == self.values.shape[:1], "the times do not match the frames")
        return self

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @property
    def lengths(self) -> Array:
        return self.offsets[1:] - self.offsets[:-1]

    def __getitem__(self, rows: Array) -> "Series":
        lengths = self.lengths[rows]
        frames = ranges(self.offsets[rows], lengths)
        return Series(self.values[frames], offsets_of(lengths), self.times[frames])

    @staticmethod
    def join(parts: Sequence["Series"]) -> "Series":
        return Series(
            np.concatenate([part.values for part in parts]),
            offsets_of(np.concatenate([part.lengths for part in parts])),
            np.concatenate([part.times for part in parts]),
        )


Measured: TypeAlias = Array | Series
"""A value for each row, or the frames of a span for each."""


def softmax(scores: Array) -> Array:
    """Log scores, one class a column, as probabilities."""
    odds = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return odds / odds.sum(axis=-1, keepdims=True)
