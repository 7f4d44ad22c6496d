"""The periodised discrete wavelet transform of many frames, with PyWavelets' filters."""

from functools import cache

import numpy as np
import pywt

from rulesys.examples.arrays import Array
from rulesys.kernels import kernel

NAMES = tuple(pywt.wavelist(kind="discrete"))


def layout(width: int, levels: int) -> dict[str, slice]:
    """Where each band lies among the coefficients, which run a4, d4, d3, d2, d1."""
    lengths = {f"d{level}": -(-width >> level) for level in range(levels, 0, -1)}
    lengths = {f"a{levels}": lengths[f"d{levels}"], **lengths}
    ends = np.cumsum(list(lengths.values())).tolist()
    return {name: slice(end - lengths[name], end) for name, end in zip(lengths, ends, strict=True)}


@cache
def _filters(wavelet: str) -> Array:
    return np.array([taps[::-1] for taps in pywt.Wavelet(wavelet).filter_bank[:2]], np.float32)


def dwt(frames: Array, wavelet: str, levels: int) -> Array:
    """Equal to `pywt.wavedec(frames, wavelet, "periodization", levels)`, end to end."""
    total = layout(frames.shape[1], levels)["d1"].stop
    return _filter_bank(np.ascontiguousarray(frames), _filters(wavelet), levels, total)


@kernel("f4[:, ::1](f4[:, ::1], f4[:, ::1], i8, i8)")
def _filter_bank(frames: Array, filters: Array, levels: int, total: int) -> Array:
    # Some frames lie end to end, each with its own wrap-around, so that a tap is one long loop.
    group, (count, width), taps = 32, frames.shape, filters.shape[1]
    out = np.empty((count, total), np.float32)
    work = np.zeros((4, group * (width // 2 + taps) + taps), np.float32)
    even, odd, low, high, shift = work[0], work[1], work[2], work[3], taps // 2 - 1
    for first in range(0, count, group):
        used = min(group, count - first)
        source, size, stride, end = frames[first : first + used].reshape(-1), width, width, total
        for level in range(levels):
            half = (size + 1) // 2
            reach, lead = half + shift, (shift + 1) // 2
            body = max(lead, min(reach, (size + shift) // 2))
            for frame in range(used):
                x, evens, odds = (
                    source[frame * stride :],
                    even[frame * reach :],
                    odd[frame * reach :],
                )
                inner, inner_evens, inner_odds = x[2 * lead - shift :], evens[lead:], odds[lead:]
                for n in range(body - lead):
                    inner_evens[n], inner_odds[n] = inner[2 * n], inner[2 * n + 1]
                # The ends wrap around. An odd length repeats its last sample.
                for k in range(reach - body + lead):
                    n = k if k < lead else k + body - lead
                    at = 2 * n - shift
                    while not 0 <= at < 2 * half:
                        at += 2 * half if at < 0 else -2 * half
                    evens[n] = x[min(at, size - 1)]
                    odds[n] = x[min(at + 1, size - 1) if at + 1 < 2 * half else 0]
            low[: used * reach], high[: used * reach] = 0, 0
            for pair in range(taps // 2):
                a, b = filters[0, 2 * pair], filters[0, 2 * pair + 1]
                c, d = filters[1, 2 * pair], filters[1, 2 * pair + 1]
                evens, odds = even[pair:], odd[pair:]
                for n in range(used * reach):
                    low[n] += a * evens[n] + b * odds[n]
                    high[n] += c * evens[n] + d * odds[n]
            end -= half
            for frame in range(used):
                into, detail = out[first + frame, end:], high[frame * reach :]
                for n in range(half):
                    into[n] = detail[n]
                for n in range(half if level == levels - 1 else 0):
                    out[first + frame, n] = low[frame * reach + n]
            source, size, stride = low, half, reach
    return out
