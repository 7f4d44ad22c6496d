"""Statistics of each frame's neighbours: those up to `reach` frames away, where there are any."""

import numpy as np

from rulesys.examples.arrays import Array
from rulesys.kernels import kernel


def running_sum(values: Array, reach: int) -> Array:
    totals, at = np.append(0, np.cumsum(values)), np.arange(len(values))
    return totals[np.minimum(at + reach + 1, len(values))] - totals[np.maximum(at - reach, 0)]


def median_of_three(values: Array) -> Array:
    """Along the first axis. A value at either end, or beside a missing one, is kept."""
    before, own, after = values[:-2], values[1:-1], values[2:]
    middle = np.clip(own, np.minimum(before, after), np.maximum(before, after))
    out = values.copy()
    out[1:-1] = np.where(np.isnan(middle), own, middle)
    return out


def nearest_known(values: Array, reach: int) -> Array:
    """Each missing value takes the nearest one that is not; of two as near, the earlier."""
    out, around = values.copy(), np.pad(values, reach, constant_values=np.nan)
    for distance in range(1, reach + 1):
        for first in (reach - distance, reach + distance):
            np.copyto(out, around[first : first + len(values)], where=np.isnan(out))
    return out


@kernel("f4[::1](f4[::1], i8)")
def running_max(values: Array, reach: int) -> Array:
    out = np.empty_like(values)
    # The frames that no later one has exceeded, from `head` to `tail`; their values fall.
    queue, head, tail = np.empty(len(values), np.int64), 0, 0
    for at in range(len(values) + reach):
        if at < len(values):
            while tail > head and values[queue[tail - 1]] <= values[at]:
                tail -= 1
            queue[tail] = at
            tail += 1
        if at >= reach:
            head += queue[head] < at - 2 * reach
            out[at - reach] = values[queue[head]]
    return out
