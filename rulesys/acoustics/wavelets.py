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
    # Sixteen frames go through side by side, so that each step is one vector instruction.
    lanes = 16
    count, width = frames.shape
    taps = filters.shape[1]
    out = np.empty((count, total), np.float32)
    signal = np.zeros((width + 1, lanes), np.float32)
    wrapped = np.zeros((width + taps + 1) * lanes, np.float32)
    result = np.zeros((2, (width // 2 + 1) * lanes), np.float32)
    for first in range(0, count, lanes):
        used = min(lanes, count - first)
        for lane in range(used):
            for n in range(width):
                signal[n, lane] = frames[first + lane, n]
        size, end = width, total
        for level in range(levels):
            half = (size + 1) // 2
            # Even samples, then odd ones, each extended periodically. Odd lengths repeat the end.
            reach = half + taps // 2 - 1
            for phase in range(2):
                source = (phase + 1 - taps // 2) % (2 * half)
                for n in range(reach):
                    into, row = (
                        wrapped[(phase * reach + n) * lanes :],
                        signal[min(source, size - 1)],
                    )
                    for lane in range(lanes):
                        into[lane] = row[lane]
                    source = source + 2 if source + 2 < 2 * half else source + 2 - 2 * half
            low, high = result[0, : half * lanes], result[1, : half * lanes]
            low[:] = 0
            high[:] = 0
            for tap in range(0, taps, 2):
                even, odd = wrapped[tap // 2 * lanes :], wrapped[(reach + tap // 2) * lanes :]
                a, b, c, d = (
                    filters[0, tap],
                    filters[0, tap + 1],
                    filters[1, tap],
                    filters[1, tap + 1],
                )
                for n in range(half * lanes):
                    low[n] += a * even[n] + b * odd[n]
                    high[n] += c * even[n] + d * odd[n]
            end -= half
            for lane in range(used):
                into = out[first + lane, end:]
                for n in range(half):
                    into[n] = high[n * lanes + lane]
                for n in range(half if level == levels - 1 else 0):
                    out[first + lane, n] = low[n * lanes + lane]
            flat = signal.reshape(-1)
            for n in range(half * lanes):
                flat[n] = low[n]
            size = half
    return out
