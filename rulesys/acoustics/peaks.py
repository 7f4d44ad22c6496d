"""Maxima of the LPC spectrum: frequency, 3 dB width and intensity (Caraty et al., §2.1)."""

from functools import cache

import numpy as np

from rulesys.examples.arrays import Array
from rulesys.kernels import kernel

POINTS = 513
FREQUENCY, WIDTH, INTENSITY = range(3)


@cache
def _unit_circle(order: int) -> Array:
    """Cosines, then sines, of each lag at each frequency."""
    angles = np.outer(np.arange(1, order + 1), np.linspace(0, np.pi, POINTS))
    return np.hstack([np.cos(angles), np.sin(angles)]).astype(np.float32)


def peaks(models: Array, rate: int) -> Array:
    """[frames, order / 2, 3] by rising frequency, padded with NaN; dB are re the strongest."""
    response = models.astype(np.float32) @ _unit_circle(models.shape[1])
    return _pick(response, models.shape[1] // 2, rate / 2 / (POINTS - 1))


@kernel("f4[:, :, ::1](f4[:, ::1], i8, f8)")
def _pick(response: Array, most: int, spacing: float) -> Array:
    """Minima of |A|², which near a resonance is a parabola: three points give its floor."""
    found = np.full((len(response), most, 3), np.nan, np.float32)
    inverse = np.empty(POINTS, np.float32)
    for row in range(len(response)):
        real, imaginary = response[row, :POINTS], response[row, POINTS:]
        for k in range(POINTS):
            inverse[k] = (np.float32(1) + real[k]) ** 2 + imaginary[k] ** 2
        count, strongest = 0, -np.inf
        for k in range(1, POINTS - 1):
            a, b, c = inverse[k - 1], inverse[k], inverse[k + 1]
            if not (a > b and b <= c and count < most):
                continue
            curve = (a - 2.0 * b + c) / 2
            shift = (a - c) / (4 * curve)
            floor = max(b - curve * shift * shift, 1e-3 * b, 1e-20)
            half_width, sides = 0.0, 0
            for step in (-1, 1):
                j = k
                while (
                    0 < j < POINTS - 1
                    and inverse[j] < 2 * floor
                    and inverse[j + step] >= inverse[j]
                ):
                    j += step
                if inverse[j] >= 2 * floor:
                    # Locate the crossing on the parabola through the floor and this point.
                    half_width += abs(j - k - shift) * np.sqrt(floor / (inverse[j] - floor))
                    sides += 1
            # A side that climbs into the next peak before falling 3 dB says nothing of the width.
            half_width = half_width / sides if sides else np.sqrt(floor / curve)
            found[row, count, FREQUENCY] = (k + shift) * spacing
            found[row, count, WIDTH] = 2 * half_width * spacing
            found[row, count, INTENSITY] = -10 * np.log10(floor)
            strongest = max(strongest, found[row, count, INTENSITY])
            count += 1
        for k in range(count):
            found[row, k, INTENSITY] -= strongest
    return found


def overlaps(found: Array, low: float, high: float) -> Array:
    """1 where some peak's 3 dB width reaches into a band, else 0; NaN without any peak."""
    centre, half = found[..., FREQUENCY], found[..., WIDTH] / 2
    reaches = ((centre + half >= low) & (centre - half < high)).any(axis=1)
    return np.where(np.isnan(centre[:, 0]), np.float32(np.nan), reaches)
