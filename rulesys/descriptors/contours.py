"""What a contour is handed and gives back. A contour is a built-in computed along a recording.

It is computed a block at a time, from an excerpt that passes the block by the built-in's `reach`
on both sides. Blocks lie at fixed places in the recording, so values depend on nothing else.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from rulesys.examples.arrays import Array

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
    step = grid[1] - grid[0] if len(grid) > 1 else 1

    def read(positions: Array) -> Array:
        earlier, past = np.divmod(positions - grid[0], step)
        left, right = (values[np.minimum(earlier + k, len(values) - 1)] for k in (0, 1))
        share = (past / step).astype(np.float32).reshape(-1, *[1] * (values.ndim - 1))
        glides = (left < LARGEST_GLIDE * right) & (right < LARGEST_GLIDE * left)
        return np.where(glides, left + share * (right - left), np.where(share < 0.5, left, right))

    return read
