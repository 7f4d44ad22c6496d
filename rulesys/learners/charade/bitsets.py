"""Sets of examples as bits, and the maps between them and conjunctions (Caraty et al., §4.2)."""

from collections.abc import Iterator, Sequence

import numpy as np

from rulesys.examples.arrays import Array
from rulesys.examples.rules import Condition, Rule
from rulesys.examples.table import Examples

_BLOCK_CELLS = 4_000_000


def pack(truths: Array) -> Array:
    """Truth values along the last axis as 64-bit words."""
    octets = np.packbits(truths, axis=-1, bitorder="little")
    words = np.zeros((*truths.shape[:-1], -(-truths.shape[-1] // 64)), np.uint64)
    words.view(np.uint8)[..., : octets.shape[-1]] = octets
    return words


def unpack(words: Array, count: int) -> Array:
    return np.unpackbits(words.view(np.uint8), axis=-1, count=count, bitorder="little").view(bool)


def size(words: Array) -> Array:
    return np.bitwise_count(words).sum(axis=-1, dtype=np.int64)


def extents(conditions: Sequence[Condition], examples: Examples) -> Array:
    """A bitset for each condition and, last, one of all the examples: position -1 is "true"."""
    bits = np.empty((len(conditions) + 1, -(-len(examples) // 64)), np.uint64)
    bits[-1] = pack(np.ones(len(examples), bool))
    by_descriptor: dict[str, list[int]] = {}
    for at, condition in enumerate(conditions):
        by_descriptor.setdefault(condition.descriptor, []).append(at)
    for name, positions in by_descriptor.items():
        column = examples.column(name)
        bits[positions] = pack(np.array([conditions[at].holds(column) for at in positions]))
    return bits


def gamma(bits: Array, premises: Array) -> Array:
    """γ: the examples that meet each premise, a row of positions padded with -1."""
    covered = bits[premises[:, 0]]
    for positions in premises.T[1:]:
        covered &= bits[positions]
    return covered


def delta(bits: Array, covered: Array) -> Array:
    """δ: for each set of examples, whether each condition holds on all of it. β is δ after γ."""
    holds = np.empty((len(covered), len(bits) - 1), bool)
    # One word that is not empty refutes most conditions, and spares the others' full test.
    fullest = np.bitwise_count(covered).argmax(axis=1)
    words = covered[np.arange(len(covered)), fullest]
    for at, absent in enumerate(~bits[:-1]):
        holds[:, at] = (words & absent[fullest]) == 0
        left = np.flatnonzero(holds[:, at])
        holds[left, at] = ~(covered[left] & absent).any(axis=1)
    return holds


def padded(premises: Sequence[Sequence[int]]) -> Array:
    table = np.full((len(premises), max([1, *map(len, premises)])), -1, np.int32)
    for row, premise in zip(table, premises, strict=True):
        row[: len(premise)] = premise
    return table


def firings(rules: Sequence[Rule], examples: Examples) -> Iterator[tuple[slice, Array]]:
    """The matcher: for some rules at a time, which examples each fires on, [rules, examples]."""
    positions: dict[Condition, int] = {}
    premises = padded(
        [[positions.setdefault(c, len(positions)) for c in r.conditions] for r in rules]
    )
    bits = extents(list(positions), examples)
    step = max(1, _BLOCK_CELLS // max(1, len(examples)))
    for part in (slice(first, first + step) for first in range(0, len(rules), step)):
        yield part, unpack(gamma(bits, premises[part]), len(examples))
