"""Cut points for numbers. Cuts are short decimals, so the printed rule is the rule that runs."""

import numpy as np

from rulesys.examples.arrays import Array, compact
from rulesys.kernels import kernel


def shortest_between(low: Array, high: Array) -> Array:
    """For each pair, the decimal of fewest digits with low <= it < high, nearest the middle."""
    low, high = compact(low), compact(high)
    double = np.float64 in (low.dtype, high.dtype)
    middle = (low.astype(np.float64) + high) / 2
    coarsest = np.floor(np.log10(np.maximum(np.abs(middle), high - low.astype(np.float64)))) + 1
    exponents = coarsest[:, None] - np.arange(17 if double else 10)
    up, down = 10.0 ** np.maximum(-exponents, 0), 10.0 ** np.maximum(exponents, 0)
    # Halves round down, so that the cut between 3 and 4 is 3.
    tried = np.ceil(middle[:, None] * up / down - 0.5) * down / up + 0.0
    tried = np.column_stack([tried, low])
    with np.errstate(over="ignore"):
        held = compact(tried) if double else tried.astype(np.float32)
    fits = (low[:, None] <= held) & (held < high[:, None])
    return tried[np.arange(len(low)), fits.argmax(axis=1)]


def quantile_cuts(values: Array, bins: int) -> Array:
    """Cuts into about equally full bins. Each may move a quarter of a bin to be shorter."""
    ordered = np.sort(values[~np.isnan(values)])
    rises = np.flatnonzero(ordered[:-1] < ordered[1:])
    if len(rises) < bins:
        return shortest_between(ordered[rises], ordered[rises + 1])
    ranks = np.arange(1, bins) * len(ordered) / bins
    slack = len(ordered) / bins / 4
    low = ordered[np.ceil(ranks - slack).astype(int) - 1]
    above = np.maximum(np.searchsorted(ordered, low, "right"), (ranks + slack).astype(int))
    inside = above < len(ordered)
    cuts = shortest_between(low[inside], ordered[above[inside]])
    return np.unique(cuts if len(cuts) else shortest_between(ordered[rises[-1:]], ordered[-1:]))


def mdl_cuts(values: Array, classes: Array, most: int = 254) -> Array:
    """Fayyad and Irani's cuts: split by entropy while the gain pays for describing the split."""
    known = ~np.isnan(values)
    values, distinct = compact(values[known]), None
    if values.dtype == np.float64:
        distinct, values = np.unique(values, return_inverse=True)
    # Sorting value and class as one integer is several times quicker than an argsort.
    bits = (values.astype(np.float32) + np.float32(0)).view(np.int32)
    keys = np.sort(_monotone(bits).astype(np.int64) << 32 | classes[known])
    ordered = _monotone((keys >> 32).astype(np.int32)).view(np.float32)
    if len(ordered) < 2:
        return np.empty(0)
    sizes = np.arange(len(ordered) + 1.0)
    n_log_n = sizes * np.log2(np.maximum(sizes, 1))
    at = np.sort(_mdl_splits(ordered, keys.astype(np.int32), classes.max() + 1, n_log_n, most))
    ordered = ordered if distinct is None else distinct[ordered.astype(int)]
    return shortest_between(ordered[at - 1], ordered[at])


def _monotone(bits: Array) -> Array:
    """Map a float's bits to an integer of the same order, and back."""
    return bits ^ ((bits >> 31) & 0x7FFFFFFF)


@kernel("i8[::1](f4[::1], i4[::1], i8, f8[::1], i8)")
def _mdl_splits(values: Array, classes: Array, count: int, n_log_n: Array, most: int) -> Array:
    """Positions in sorted values before which to cut, coarsest first."""
    splits = np.empty(most, np.int64)
    queue = np.zeros((2 * most + 1, 2), np.int64)
    queue[0, 1] = len(values)
    found, head = 0, 0
    while head <= 2 * found and found < most:
        low, high = queue[head, 0], queue[head, 1]
        head += 1
        left, right = np.zeros(count, np.int64), np.zeros(count, np.int64)
        for i in range(low, high):
            right[classes[i]] += 1
        # A part of n rows holds n·H = n log n - Σ nₖ log nₖ bits, updated as rows move left.
        sum_left, sum_right, present = 0.0, 0.0, 0
        for k in range(count):
            sum_right += n_log_n[right[k]]
            present += right[k] > 0
        n = high - low
        whole = n_log_n[n] - sum_right
        best, at, bits_left, bits_right = np.inf, -1, 0.0, 0.0
        present_left, present_right, k_left, k_right = 0, present, 0, 0
        for i in range(low + 1, high):
            k = classes[i - 1]
            sum_left += n_log_n[left[k] + 1] - n_log_n[left[k]]
            sum_right += n_log_n[right[k] - 1] - n_log_n[right[k]]
            present_left += left[k] == 0
            present_right -= right[k] == 1
            left[k] += 1
            right[k] -= 1
            a, b = n_log_n[i - low] - sum_left, n_log_n[high - i] - sum_right
            if a + b < best - 1e-7 and values[i - 1] < values[i]:
                best, at, bits_left, bits_right = a + b, i, a, b
                k_left, k_right = present_left, present_right
        if at < 0 or present < 2:
            continue
        entropies = k_left * bits_left / (at - low) + k_right * bits_right / (high - at)
        choices = present * np.log2(3.0) + np.log2(1 - 2 * 3.0 ** -float(present))
        if whole - best > np.log2(n - 1.0) + choices - present * whole / n + entropies:
            queue[2 * found + 1, 0], queue[2 * found + 1, 1] = low, at
            queue[2 * found + 2, 0], queue[2 * found + 2, 1] = at, high
            splits[found] = at
            found += 1
    return splits[:found]
