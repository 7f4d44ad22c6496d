"""Exploring the cube of descriptors from general to specific (Caraty et al., §4.2).

A conjunction is visited only if each of its sub-conjunctions is *open*: it covers enough examples,
fewer than any of its own sub-conjunctions, concludes on no class, and no axiom rules it out.
Vertices are taken in the order of binary counting, so that sub-conjunctions always come first.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from rulesys.errors import RulesysError
from rulesys.examples.arrays import Array
from rulesys.kernels import kernel
from rulesys.learners.charade.bitsets import padded

VERTICES, STORED, FOUND, ROOTS = range(4)
_FIRST_TABLE = 1 << 18


@dataclass(frozen=True)
class Bounds:
    min_support: int
    max_length: int
    max_vertices: int
    max_results: int


@dataclass(frozen=True, eq=False)
class Goal:
    """To conclude on a class. The examples are laid out so that each word holds one class."""

    class_of_word: Array
    wanted: Array
    confidence: float


def explore(
    bits: Array, bounds: Bounds, goal: Goal | None = None, barred: Sequence[Sequence[int]] = ()
) -> tuple[Array, Array]:
    """The premises that reach the goal and their classes; without a goal, every open vertex.

    `bits` are as `extents` gives them. No vertex that holds a `barred` conjunction is visited.
    """
    count, length = len(bits) - 1, max(1, min(bounds.max_length, len(bits) - 1))
    goal = goal or Goal(np.zeros(bits.shape[1], np.int32), np.zeros(1, bool), 0.0)
    # A conjunction's name is the XOR of its conditions' random names. 0 is the empty one.
    names = np.append(np.random.default_rng(0).integers(1, 1 << 63, count), 0)
    closed = np.bitwise_xor.reduce(names[padded(barred)], axis=1)
    found = np.empty((bounds.max_results + 1, length + 1), np.int32)
    limits = np.array([bounds.min_support, bounds.max_vertices])
    slots = max(_FIRST_TABLE, 4 << len(closed).bit_length())
    while True:
        table, tally = np.zeros((slots, 2), np.int64), np.zeros(4, np.int64)
        roots = np.empty(count, np.int32)
        for first in range(count):
            _descend(
                bits,
                names,
                closed[: 0 if first else None],
                first,
                roots,
                limits,
                goal.class_of_word,
                goal.wanted,
                goal.confidence,
                table,
                found,
                tally,
            )
            _refuse_past(bounds, tally)
            if tally[STORED] > slots * 5 // 8:
                break
        else:
            return found[: tally[FOUND], :length], found[: tally[FOUND], length]
        slots *= 8


def _refuse_past(bounds: Bounds, tally: Array) -> None:
    for setting, limit, reached, what in (
        ("max_vertices", bounds.max_vertices, tally[VERTICES], "visit more than {:,} vertices"),
        ("max_rules", bounds.max_results, tally[FOUND], "find more than {:,} rules"),
    ):
        if reached > limit:
            remedy = (
                f"Raise min_support (now {bounds.min_support}), lower max_length (now "
                f"{bounds.max_length}), use fewer descriptors, or raise {setting}."
            )
            raise RulesysError(f"the search would {what.format(limit)}", remedy=remedy)


@kernel(
    "void(u8[:, ::1], i8[::1], i8[::1], i8, i4[::1], i8[::1], i4[::1], b1[::1], f8,"
    " i8[:, ::1], i4[:, ::1], i8[::1])"
)
def _descend(
    bits: Array,
    names: Array,
    closed: Array,
    first: int,
    roots: Array,
    limits: Array,
    class_of_word: Array,
    wanted: Array,
    confidence: float,
    table: Array,
    found: Array,
    tally: Array,
) -> None:
    """Visit the vertices whose highest condition is `first`. `table` maps names to supports."""
    length, mask, min_support = found.shape[1] - 1, len(table) - 1, limits[0]

    def slot(name: int) -> int:
        at = name & mask
        while table[at, 0] != name and table[at, 0] != 0:
            at = (at + 1) & mask
        return at

    def ones(word: Any) -> Any:
        # The compiler turns this into the processor's own instruction.
        word = word - ((word >> np.uint64(1)) & np.uint64(0x5555555555555555))
        pairs = np.uint64(0x3333333333333333)
        word = (word & pairs) + ((word >> np.uint64(2)) & pairs)
        word = (word + (word >> np.uint64(4))) & np.uint64(0x0F0F0F0F0F0F0F0F)
        return np.int64((word * np.uint64(0x0101010101010101)) >> np.uint64(56))

    for name in closed:
        table[slot(name), 0] = name
        tally[STORED] += 1
    # Each level keeps only its extent's words that are not empty, and where they were.
    words = np.empty((length + 1, bits.shape[1]), np.uint64)
    places = np.empty((length + 1, bits.shape[1]), np.uint32)
    kept, support, name_at = (
        np.zeros(length + 1, np.int64),
        np.zeros(length + 1, np.int64),
        np.zeros(length + 1, np.int64),
    )
    # A vertex is extended only by its earlier open siblings: the rest have a closed part.
    siblings = np.empty((length + 1, len(bits)), np.int32)
    opened, tried = np.zeros(length + 1, np.int64), np.zeros(length + 1, np.int64)
    path, by_class = np.empty(length, np.int32), np.zeros(len(wanted), np.int64)
    for w in range(bits.shape[1]):
        words[0, w], places[0, w] = bits[-1, w], w
        support[0] += ones(bits[-1, w])
    kept[0], opened[0] = bits.shape[1], tally[ROOTS]
    siblings[0, : opened[0]] = roots[: opened[0]]

    def least_support(name: int, depth: int) -> int:
        """Of the vertex's sub-conjunctions with one condition fewer; 0 if one is closed."""
        least = support[depth]
        for k in range(depth - 1, -1, -1):
            least = min(least, table[slot(name ^ names[path[k]]), 1])
            if least <= min_support:
                break
        return least

    def narrow(depth: int, item: int) -> tuple[int, Any]:
        """Fill the next level's extent. Gives its examples, and its words."""
        covered, used, row = 0, np.uint64(0), bits[item]
        old_words, old_places = words[depth], places[depth]
        new_words, new_places = words[depth + 1], places[depth + 1]
        for w in range(kept[depth]):
            word = old_words[w] & row[old_places[w]]
            new_words[used], new_places[used] = word, old_places[w]
            used += np.uint64(word != 0)
            covered += ones(word)
        return covered, used

    def commonest_class(level: int, used: Any) -> int:
        by_class[:] = 0
        for w in range(used):
            by_class[class_of_word[places[level, w]]] += ones(words[level, w])
        best = 0
        for k in range(len(wanted)):
            best = k if by_class[k] * wanted[k] > by_class[best] * wanted[best] else best
        return best

    def keep(depth: int, class_index: int) -> None:
        for k in range(length):
            found[tally[FOUND], k] = path[k] if k <= depth else -1
        found[tally[FOUND], length] = class_index
        tally[FOUND] += 1

    def within_limits() -> bool:
        return tally[VERTICES] <= limits[1] and tally[FOUND] < len(found)

    depth = 0
    while depth >= 0 and within_limits():
        if tried[depth] >= (opened[depth - 1] - 1 if depth else 1):
            depth -= 1
            continue
        item = siblings[depth - 1, tried[depth]] if depth else first
        tried[depth] += 1
        tally[VERTICES] += 1 + kept[depth] // 128
        name = name_at[depth] ^ names[item]
        least = least_support(name, depth)
        if least <= min_support:
            continue
        covered, used = narrow(depth, item)
        if not min_support <= covered < least or table[slot(name), 0] == name:
            continue
        best, concludes = 0, False
        if confidence > 0:
            best = commonest_class(depth + 1, used)
            right = by_class[best] * wanted[best] + 1e-9
            if right < confidence * min_support:
                continue
            concludes = right >= confidence * covered
        path[depth] = item
        if concludes or confidence == 0:
            keep(depth, best)
        if concludes or depth + 1 == length:
            continue
        tally[STORED] += 1
        if tally[STORED] > len(table) * 5 // 8:
            return
        at = slot(name)
        table[at, 0], table[at, 1] = name, covered
        siblings[depth, opened[depth]] = item
        opened[depth] += 1
        if depth == 0:
            roots[tally[ROOTS]] = item
            tally[ROOTS] += 1
        depth += 1
        kept[depth], support[depth], name_at[depth] = used, covered, name
        opened[depth], tried[depth] = 0, 0
