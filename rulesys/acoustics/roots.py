"""The roots of many short polynomials at once, by Laguerre's method with deflation."""

import numpy as np

from rulesys.examples.arrays import Array
from rulesys.kernels import kernel

# The highest degree. It is fixed so that Horner's rule unrolls, and polynomials run side by side.
DEGREE = 10
# So many take their steps together. More fill the vector registers, and wait for the slowest.
_LANES = 32
# Rows of the work array, after the coefficients: the root's parts, the degree left, the last step.
_X, _Y, _LEFT, _STEP = ((DEGREE + row) * _LANES for row in range(1, 5))


@kernel("f4[:, :, ::1](f8[:, ::1])")
def complex_roots(models: Array) -> Array:
    """Of zᵖ + a₁zᵖ⁻¹ + ... + aₚ for each row: [real and imaginary part, roots, rows].

    Only roots above the real axis are given, and NaN in place of the others.
    """
    count, order = models.shape
    found = np.full((2, DEGREE // 2, count), np.nan, np.float32)
    work, pairs = np.zeros(_STEP + _LANES), np.zeros(_LANES, np.int64)
    # Each search starts near where a uniform tube has its highest resonance that is left.
    angles = np.pi * (np.arange(DEGREE + 1) - 1) / order
    starts = 0.9 * np.cos(angles), 0.9 * np.sin(angles)

    def step(damping: float) -> None:
        for lane in range(_LANES):
            x, y, n = work[_X + lane], work[_Y + lane], work[_LEFT + lane]
            pr = pi = sr = si = br = bi = 0.0
            for k in range(DEGREE + 1):
                br, bi = br * x - bi * y + sr, br * y + bi * x + si
                sr, si = sr * x - si * y + pr, sr * y + si * x + pi
                pr, pi = pr * x - pi * y + work[k * _LANES + lane], pr * y + pi * x
            qr = (n - 1) * ((n - 1) * (sr * sr - si * si) - 2 * n * (pr * br - pi * bi))
            qi = (n - 1) * ((n - 1) * 2 * sr * si - 2 * n * (pr * bi + pi * br))
            size = np.sqrt(qr * qr + qi * qi)
            rr, ri = np.sqrt(abs(size + qr) / 2), np.copysign(np.sqrt(abs(size - qr) / 2), qi)
            side = np.copysign(1.0, sr * rr + si * ri)
            dr, di = sr + side * rr, si + side * ri
            scale = n / (dr * dr + di * di + 1e-300)
            dx, dy = scale * (pr * dr + pi * di), scale * (pi * dr - pr * di)
            # A root that is found stays, so that none depends on the others in its lanes.
            moving = work[_STEP + lane] >= 1e-8
            work[_X + lane] = x - damping * dx if moving else x
            work[_Y + lane] = y - damping * dy if moving else y
            work[_STEP + lane] = dx * dx + dy * dy if moving else 0.0

    def deflate() -> None:
        """Divide by z - x, or by the conjugate pair's quadratic, and move the rest to the end."""
        for lane in range(_LANES):
            x, y = work[_X + lane], work[_Y + lane]
            paired = abs(y) >= 1e-6
            twice, radius = (2 * x, x * x + y * y) if paired else (x, 0.0)
            last = before = 0.0
            for k in range(DEGREE + 1):
                own = work[k * _LANES + lane] + twice * last - radius * before
                work[k * _LANES + lane] = before if paired else last
                before, last = last, own
            work[_LEFT + lane] = max(0.0, work[_LEFT + lane] - 1 - paired)

    for first in range(0, count, _LANES):
        work[:], pairs[:] = 0, 0
        for lane in range(min(_LANES, count - first)):
            if not np.isnan(models[first + lane, order - 1]):
                work[(DEGREE - order) * _LANES + lane], work[_LEFT + lane] = 1, order
                for k in range(order):
                    work[(DEGREE - order + 1 + k) * _LANES + lane] = models[first + lane, k]
        while work[_LEFT:_STEP].max() >= 2:
            for lane in range(_LANES):
                left = int(work[_LEFT + lane])
                work[_X + lane], work[_Y + lane] = starts[0][left], starts[1][left]
                work[_STEP + lane] = left >= 2
            for turn in range(1, 40):
                step(1.0 if turn % 8 else 0.5)
                total = 0.0
                for lane in range(_LANES):
                    total += work[_STEP + lane] >= 1e-8
                if not total:
                    break
            for lane in range(_LANES):
                if work[_LEFT + lane] >= 2 and abs(work[_Y + lane]) >= 1e-6:
                    found[0, pairs[lane], first + lane] = work[_X + lane]
                    found[1, pairs[lane], first + lane] = abs(work[_Y + lane])
                    pairs[lane] += 1
            deflate()
    return found
