"""What a contour is handed and gives back. A contour is a built-in computed along a recording.

It is computed a block at a time, from an excerpt that passes the block by the built-in's `reach`
on both sides. Blocks lie at fixed places in the recording, so values depend on nothing else.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from rulesys.examples.arrays import Array
from rulesys.kernels import kernel

Contour = Callable[[Array], Array]
"""Gives a row of values for each of some positions, which are samples of the recording."""

# Frames that differ by more than this factor are not blended: no voice was ever between them.
LARGEST_GLIDE = 1.25


@dataclass(frozen=True)
class Excerpt:
    """Samples `first` to `stop` of one recording.

    `read(first, stop)` gives any samples of it, mirrored past its ends, and `loudest()` its level
    in dB where it is loudest. `argument(positions)` yields the values of the built-in's argument,
    a few rows at a time, and `options` are those of the calls within that argument.
    `highest` is the top frequency that the file can hold, whatever rate it is read at.
    """

    first: int
    stop: int
    read: Callable[[int, int], Array]
    loudest: Callable[[], float]
    argument: Callable[[Array], Iterator[Array]]
    options: Mapping[str, Any]
    highest: float

    def grid(self, step: int) -> Array:
        """The multiples of `step` samples, from the last that is not after `first`."""
        return np.arange(self.first // step * step, self.stop, step)


def between_frames(values: Array, grid: Array) -> Contour:
    """Positive values on an even grid, joined by lines. Beside a gap or a jump, the nearer one."""
    step, table = grid[1] - grid[0] if len(grid) > 1 else 1, values.reshape(len(values), -1)
    table = np.ascontiguousarray(table, np.float32)
    return lambda positions: _blended(table, positions - grid[0], step).reshape(
        -1, *values.shape[1:]
    )


@kernel("f4[:, ::1](f4[:, ::1], i8[::1], i8)")
def _blended(values: Array, places: Array, step: int) -> Array:
    out, glide = np.empty((len(places), values.shape[1]), np.float32), np.float32(LARGEST_GLIDE)
    for row in range(len(places)):
        earlier, past = divmod(places[row], step)
        share, last = np.float32(past / step), len(values) - 1
        for k in range(values.shape[1]):
            left, right = values[min(earlier, last), k], values[min(earlier + 1, last), k]
            glides = left < glide * right and right < glide * left
            out[row, k] = (
                left + share * (right - left) if glides else left if share < 0.5 else right
            )
    return out
