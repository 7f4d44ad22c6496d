"""Functions of labels and other text, for filters."""

import re
from typing import Any

import numpy as np

from rulesys.corpus import phones
from rulesys.corpus.patterns import matching
from rulesys.descriptors.registry import builtin
from rulesys.errors import RulesysError
from rulesys.examples.arrays import Array
from rulesys.language.graph import TRUTH, Type
from rulesys.language.signatures import Option, Takes


def looked_up(codes: Array, table: list[Any] | tuple[float, ...]) -> Array:
    """The table's entry for each symbol; missing stays missing."""
    return np.array([*table, np.nan], float)[np.nan_to_num(codes, nan=-1).astype(np.intp)]


def _valid_pattern(given: dict[str, Any]) -> Type:
    try:
        re.compile(given["pattern"])
    except (re.error, OverflowError, RecursionError) as error:
        raise RulesysError(f"bad pattern: {error}", remedy="Write a regular expression.") from None
    return TRUTH


@builtin(_valid_pattern, context=("symbols",), of=Takes("symbol"), pattern=Option("text"))
def matches(of: Array, *, pattern: str, symbols: tuple[str, ...]) -> Array:
    found = matching(pattern, symbols, "in matches()", whole=True)
    return looked_up(of, [match is not None for match in found])


@builtin(TRUTH, context=("symbols",), of=Takes("symbol"))
def is_vowel(of: Array, *, symbols: tuple[str, ...]) -> Array:
    vowels = phones.vowels(symbols)
    return looked_up(of, [symbol in vowels for symbol in symbols])
