"""The search's loops: drawing rows, summing their gradients by code, and scanning the sums."""

from typing import Any

import numpy as np

from rulesys.examples.arrays import Array
from rulesys.kernels import kernel

_LOW = 0xFFFFFFFF


@kernel(
    "Tuple((u4[::1], i8[::1], f8, c16, f8))"
    "(f8[:, ::1], f8[::1], f4[:, ::1], f8[::1], i8[::1], i8, f8)"
)
def drawn_gradients(
    odds: Array,
    total: Array,
    targets: Array,
    importance: Array,
    classes: Array,
    budget: int,
    phase: float,
) -> tuple[Array, Array, float, complex, float]:
    """Rows drawn with chances in proportion to |g| or h; their g and h, and the unit of those;
    their sum as g + ih; and Σg² / Σh.

    g and h ride in the halves of one whole number, so that a sum of both takes one addition.
    """
    count, one = len(total), np.float32(1)
    g, h = np.zeros(count, np.float32), np.zeros(count, np.float32)
    for class_index in classes:
        wanted, own = targets[class_index], odds[class_index]
        for row in range(count):
            g[row] += wanted[row]
            h[row] += np.float32(own[row]) / np.float32(total[row])
    mass = weight = squares = curve = np.float32(0)
    for row in range(count):
        p, counted = min(one, h[row]), np.float32(importance[row])
        slope, bend = counted * (g[row] - p), counted * p * (one - p)
        g[row], h[row] = slope, bend
        mass += max(abs(slope), bend)
        weight += counted
        squares += slope * slope
        curve += bend
    scale = 1 / max(float(mass) / budget, 0.02 * float(weight) / count)
    # A row is drawn whenever the sum of the chances passes a whole number.
    rows, steps, reached = np.empty(count + 1, np.uint32), np.float32(scale), int(phase * 2**24)
    for row in range(count):
        rows[row + 1] = np.int32(min(one, max(abs(g[row]), h[row]) * steps) * np.float32(2**24))
    for row in range(count):
        rows[np.uint64(reached >> 24)] = row
        reached += rows[row + 1]
    drawn, size = reached >> 24, 1e-30
    for row in rows[:drawn]:
        size += max(abs(g[row]), h[row], 1 / scale)
    unit, pairs, whole = size / 2**30, np.empty(drawn, np.int64), 0
    for k, row in enumerate(rows[:drawn]):
        units = 1 / (unit * min(1.0, max(abs(g[row]), h[row]) * scale))
        pairs[k] = (int(np.rint(g[row] * units)) << 32) + int(np.rint(h[row] * units))
        whole += pairs[k]
    return (
        rows[:drawn],
        pairs,
        unit,
        unit * complex(whole >> 32, whole & _LOW),
        float(squares) / (float(curve) + 1e-9),
    )


@kernel("u4[::1](u2[:, ::1], i8[::1], i8[::1], b1[::1])")
def rows_meeting(codes: Array, offsets: Array, tested: Array, meets: Array) -> Array:
    """From `codes` [descriptors, rows]. The premise is as `summed` takes it."""
    rows, count, first = np.arange(codes.shape[1]).astype(np.uint32), codes.shape[1], 0
    for at in tested:
        own, passing, kept = codes[at], meets[first:], 0
        for row in rows[:count]:
            rows[np.uint64(kept)] = row
            kept += passing[own[row]]
        count, first = kept, first + offsets[at + 1] - offsets[at]
    return rows[:count].copy()


@kernel("c8[::1](u2[:, ::1], i8[::1], i8[::1], f8, i8[::1], b1[::1], b1)")
def summed(
    codes: Array,
    offsets: Array,
    pairs: Array,
    unit: float,
    tested: Array,
    meets: Array,
    only_tested: bool,
) -> Array:
    """For each code of each descriptor, g + ih of the rows that meet a premise; last, of them all.

    The premise tests some descriptors, and `meets` says which of their codes pass, end to end.
    """
    sums, starts = np.zeros(offsets[-1] + 1, np.int64), offsets.astype(np.uint64)
    rows, pairs, count, first = np.arange(len(codes)).astype(np.uint32), pairs.copy(), len(codes), 0
    for at in tested:
        kept = 0
        for k in range(count):
            rows[kept], pairs[kept], holds = rows[k], pairs[k], meets[first + codes[rows[k], at]]
            kept += holds
        count, first = kept, first + offsets[at + 1] - offsets[at]
    sums[-1] = pairs[:count].sum()
    for n in range(len(tested) * only_tested):
        if not n or tested[n] != tested[n - 1]:
            for k in range(count):
                sums[starts[tested[n]] + codes[rows[k], tested[n]]] += pairs[k]
    # Two rows at a time read half as many starts. An odd one out is paired with nothing.
    for k in range(0, count * (not only_tested), 2):
        one, other = codes[rows[k]], codes[rows[min(k + 1, count - 1)]]
        pair, second = pairs[k], pairs[k + 1] if k + 1 < count else 0
        for at in range(len(one)):
            start = starts[at]
            sums[start + one[at]] += pair
            sums[start + other[at]] += second
    out = np.empty(len(sums), np.complex64)
    for code in range(len(sums)):
        out[code] = complex(unit * (sums[code] >> 32), unit * (sums[code] & _LOW))
    return out


@kernel("Tuple((f8, f8[:, ::1], u4[::1]))(c8[::1], i8[::1], b1[:, ::1], c16, f8, f8)")
def best_conditions(
    sums: Array,
    offsets: Array,
    traits: Array,
    whole: complex,
    ridge: float,
    listing: float,
) -> tuple[float, Array, Array]:
    """The premise's gain; each descriptor's best further condition; and its symbols in an order.

    A condition is (gain, relation, first, end): a cut, or those symbols of the order. `traits`
    say whether a descriptor is ordered, may be negated, and may be asked if it is missing.
    `whole` is g + ih of all the rows: a gain allows for the head start to move with the weight.
    A list of symbols costs `listing` times the log of how many there are of its length.
    """
    per_curve = 1 / (whole.imag + 1e-9)

    def fraction(pair: Any) -> tuple[float, float]:
        share = pair.imag * per_curve
        slope, curve = pair.real - share * whole.real, pair.imag * (1 - share)
        return slope * abs(slope), 2 * (abs(curve) + ridge)

    def gain(pair: Any) -> float:
        squared, curve = fraction(pair)
        return max(0.0, squared) / curve

    def best_cut(own: Array, known: Any, negatable: bool) -> tuple[float, int, int, int]:
        top, first, final, side, below = 0.0, 0, 0, 0, np.complex64(0)
        for code in range(len(own) - 1):
            if own[code] == 0:
                final += final == code - 1
                continue
            below += own[code]
            # Few cuts are better than the best so far, and the others need no division.
            (above, high), (under, low) = fraction(known - below), fraction(below)
            if above > top * high:
                top, first, final, side = above / high, code, code, 0
            if negatable and under > top * low:
                top, first, final, side = under / low, code, code, 1
        # Where several cuts part the rows alike, the middle one leaves the widest margin.
        return top, side, (first + final) // 2, 0

    def best_list(
        own: Array, known: Any, negatable: bool, order: Array
    ) -> tuple[float, int, int, int]:
        size, found = 0, (0.0, 2, 0, 1)
        for code in range(len(own)):
            order[size] = code
            size += own[code] != 0
        if size > 3:
            seen = order[:size].astype(np.int64)
            order[:size] = seen[np.argsort(own[seen].real / (own[seen].imag + 1))]
        lowest, highest, cost = np.complex64(0), np.complex64(0), 0.0
        for at in range(size):
            lowest += own[order[at]]
            highest += own[order[size - 1 - at]]
            cost += listing * np.log((len(own) - at) / (at + 1)) * (at > 0)
            lists = (
                (own[order[at]], at, at + 1),
                (lowest, 0, at + 1),
                (highest, size - 1 - at, size),
            )
            for pair, first, end in lists:
                if end - first > max(1, size // 2):
                    continue
                plain, negated = gain(pair), gain(known - pair) * negatable * (1 - 1e-5)
                net = max(plain, negated) - cost * (end - first > 1)
                if net > found[0]:
                    found = (net, 2 + int(negated > plain), first, end)
        return found

    best, orders = np.zeros((len(traits), 4)), np.zeros(offsets[-1], np.uint32)
    for at in range(len(traits)):
        start, gap = offsets[at], offsets[at + 1] - 1
        known = sums[-1] - sums[gap]
        if traits[at, 0]:
            found = best_cut(sums[start:gap], known, traits[at, 1])
        else:
            found = best_list(sums[start:gap], known, traits[at, 1], orders[start:gap])
        absent, present = gain(sums[gap]), gain(known)
        if traits[at, 2] and max(absent, present) > found[0] * (1 + 1e-5):
            found = (max(absent, present), 4 + int(present > absent), 0, 0)
        best[at, 0], best[at, 1], best[at, 2], best[at, 3] = found
    best[:, 0] *= 1 - 1e-5
    return gain(sums[-1]), best, orders
