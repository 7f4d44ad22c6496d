"""Units. A unit is its own spelling ("Hz", "dB/ms", "" for none); times are in ms."""

import re
from collections import Counter
from typing import Any

import numpy as np

from rulesys.examples.arrays import LARGE
from rulesys.examples.dates import DATE, date_text

_SCALED = {"kHz": ("Hz", 1000.0), "s": ("ms", 1000.0)}


def _powers(unit: str) -> list[tuple[str, int]]:
    return [(base, -1 if sign == "/" else 1) for sign, base in re.findall(r"([*/]?)([^*/]+)", unit)]


def _spell(powers: Counter[str]) -> str:
    above = "*".join(base for base in sorted(powers) for _ in range(powers[base]))
    return above + "".join(f"/{base}" * -powers[base] for base in sorted(powers))


def standard(value: float, unit: str) -> tuple[float, str]:
    """A quantity in the units used inside: 2 kHz is 2000 Hz, and 1 dB/s is 0.001 dB/ms."""
    powers: Counter[str] = Counter()
    for written, power in _powers(unit):
        base, scale = _SCALED.get(written, (written, 1.0))
        value *= scale**power
        powers[base] += power
    return value, _spell(powers)


def product(left: str, right: str, power: int = 1) -> str:
    """The unit of `left * right`, or with power -1 of `left / right`."""
    powers: Counter[str] = Counter()
    for base, exponent in _powers(left) + [(b, e * power) for b, e in _powers(right)]:
        powers[base] += exponent
    return _spell(powers)


def quantity(value: float, unit: str = "", digits: int | None = None) -> str:
    """A number with its unit. Without `digits`, the shortest text that reads back the same."""
    if np.isnan(value):
        return "missing"
    if unit == DATE:
        return date_text(value)
    large = abs(value) >= LARGE and not isinstance(value, np.float32)
    held: Any = np.float64(value) if large else np.float32(value) + np.float32(0)
    if held == 0 or 1e-5 <= abs(held) < 1e12:
        whole = len(str(int(abs(held))))
        precision = None if digits is None else max(digits, whole)
        text = np.format_float_positional(held, precision, fractional=False, trim="-")
    else:
        text = np.format_float_scientific(held, digits and digits - 1, trim="-")
    return f"{text}{unit}" if unit in ("", "%") else f"{text} {unit}"


def read_quantity(written: object, unit: str, bare: bool = False) -> float:
    """A setting such as "16 kHz", in `unit`. With `bare`, a plain number is taken to be in it."""
    found = re.fullmatch(r"\s*([0-9]*\.?[0-9]+(?:e[-+]?[0-9]+)?)\s*(\S*)\s*", str(written))
    value, given = standard(float(found[1]), found[2]) if found else (0.0, None)
    if given != unit and not (given == "" and bare):
        raise ValueError(f"expected a number with its unit, such as 16 {unit}")
    return value
