"""Applying one node to its arguments' values. Truth is 0 or 1, and NaN is missing throughout."""

from functools import reduce
from typing import Any

import numpy as np

from rulesys.descriptors.builtins import BUILTINS
from rulesys.descriptors.builtins.text import looked_up
from rulesys.errors import RulesysError
from rulesys.examples.arrays import Array, Series
from rulesys.examples.rules import COMPARE
from rulesys.language.graph import Node
from rulesys.language.operators import ARITHMETIC

_MISSING = np.float32(np.nan)


def apply(node: Node, args: list[Any], rows: int) -> Any:
    """Constants come and go as plain floats, so that they do not widen float32 arrays."""
    op = node.op
    if op == "constant":
        return 0.0 if isinstance(node.value, str) else node.value
    if op in ARITHMETIC:
        result = ARITHMETIC[op](*args)
        return finite(result) if op == "/" else result
    if op in COMPARE:
        left, right = args
        # Times are compared to the microsecond: 0.35 - 0.30 is a little under 0.05.
        if node.args[0].type.unit == "ms":
            left, right = np.round(left - right, 3), 0.0
        return np.where(np.isnan(left + right), _MISSING, COMPARE[op](left, right))
    if op == "not":
        return 1 - args[0]
    if op in ("and", "or"):
        settled = reduce(np.logical_or, [arg == (op == "or") for arg in args])
        unknown = np.isnan(reduce(np.add, args))
        return np.where(unknown & ~settled, _MISSING, settled == (op == "or"))
    if op == "if":
        return np.where(np.isnan(args[0]), _MISSING, np.where(args[0] == 1, args[1], args[2]))
    if op == "recode":
        return looked_up(args[0], node.options["table"])
    if op == "select":
        return args[0][(slice(None), *node.options["key"])]
    result = BUILTINS[op].function(*[filled(arg, rows) for arg in args], **node.options)
    if np.shape(result)[:1] != (rows,):
        raise RulesysError(
            f"{op}() did not give one value a row", node.place, "Correct the function."
        )
    return finite(result) if node.type.kind == "number" else result


def filled(value: Any, rows: int) -> Any:
    """A constant as an array."""
    many = isinstance(value, Series) or (isinstance(value, np.ndarray) and value.ndim)
    return value if many else np.full(rows, value, np.float64)


def finite(values: Array) -> Array:
    infinite = np.isinf(values)
    return np.where(infinite, _MISSING, values) if np.count_nonzero(infinite) else values
