"""Cutting tapered frames out of a signal."""

from functools import cache

import numpy as np

from rulesys.examples.arrays import Array
from rulesys.kernels import kernel

TAPERS = ("hamming", "hann", "gaussian", "none")


@cache
def taper(name: str, width: int) -> Array:
    if name == "gaussian":
        edge = np.exp(-12.0)
        shape = (np.exp(-12 * np.linspace(-1, 1, width) ** 2) - edge) / (1 - edge) + 1e-9
    elif name == "none":
        shape = np.ones(width)
    else:
        shape = np.hamming(width) if name == "hamming" else np.hanning(width)
    return shape.astype(np.float32)


def frames(
    signal: Array, centres: Array, shape: Array, *, emphasis: float = 0, centred: bool = False
) -> Array:
    """Frames [len(centres), len(shape)]; each starts half a window before its centre.

    `centred` takes each frame's mean away first, then x[n] - emphasis·x[n-1] tilts the spectrum.
    The signal must reach one sample before the first frame.
    """
    starts = centres.astype(np.int64) - len(shape) // 2
    if len(starts) and (starts.min() < 1 or starts.max() + len(shape) > len(signal)):
        raise IndexError("a frame lies outside the signal")
    return _cut(signal, starts, shape, emphasis, centred)


@kernel("f4[:, ::1](f4[::1], i8[::1], f4[::1], f4, b1)")
def _cut(signal: Array, starts: Array, shape: Array, emphasis: float, centred: bool) -> Array:
    width = len(shape)
    out = np.empty((len(starts), width), np.float32)
    for row in range(len(starts)):
        now, before = signal[starts[row] :][:width], signal[starts[row] - 1 :][:width]
        mean = np.float32(0)
        if centred:
            # Summed about the first sample, so that a constant signal gives exact zeros.
            for n in range(width):
                mean += now[n] - now[0]
            mean = now[0] + mean / np.float32(width)
        for n in range(width):
            out[row, n] = ((now[n] - mean) - emphasis * (before[n] - mean)) * shape[n]
    return out
