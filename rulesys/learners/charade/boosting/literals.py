"""Conditions as the search holds them: sets of a descriptor's codes."""

from collections.abc import Sequence
from math import lgamma

import numpy as np

from rulesys.examples.arrays import Array
from rulesys.examples.coding import Coding
from rulesys.examples.rules import Condition

# The kernel in `histograms.py` gives these numbers. A relation's opposite differs in its last bit.
ABOVE, BELOW, AMONG, NOT_AMONG, MISSING, KNOWN = range(6)
Literal = tuple[int, int, tuple[int, ...]]
"""A descriptor's position, a relation, and the cut or the symbols that it names."""
Premise = tuple[Literal, ...]


def codes_meeting(literal: Literal, size: int) -> Array:
    """Whether each code meets it. The last, `size`, is for a missing value."""
    _, relation, named = literal
    meets = np.zeros(size + 1, bool)
    if relation in (ABOVE, BELOW):
        meets[named[0] + 1 : size] = True
    else:
        meets[list(named) if named else size] = True
    if relation % 2:
        meets = ~meets
        meets[size] = False
    return meets


def joined(premise: Premise, new: Literal) -> Premise:
    """A tighter bound replaces the looser one, and two lists of symbols become one."""
    at, relation, named = new
    kept = []
    for old in premise:
        if old[0] != at or {old[1], relation} == {ABOVE, BELOW}:
            kept.append(old)
        elif old[1] == NOT_AMONG == relation:
            named = tuple(sorted({*old[2], *named}))
        elif old[1] == AMONG and relation == NOT_AMONG:
            relation, named = AMONG, tuple(code for code in old[2] if code not in named)
    return tuple(sorted([*kept, (at, relation, named)]))


def length(premise: Premise) -> int:
    """Conditions as they are read: one for each descriptor."""
    return len({literal[0] for literal in premise})


def listing_cost(literal: Literal, size: int) -> float:
    """The log of how many more lists there are of this length than of one symbol."""
    count = len(literal[2])
    if count < 2:
        return 0.0
    return max(0.0, lgamma(size) - lgamma(count + 1) - lgamma(size - count + 1))


def conditions(premise: Premise, codings: Sequence[Coding]) -> tuple[Condition, ...]:
    ranked: dict[int, Array] = {}
    found = []
    for literal in premise:
        at, coding = literal[0], codings[literal[0]]
        if coding.ranked and literal[1] in (ABOVE, BELOW):
            ranked[at] = codes_meeting(literal, coding.size) & ranked.get(at, True)
        else:
            found.append(literal)
    # Bounds on ranked symbols are written as the symbols between them.
    found += [(at, AMONG, tuple(np.flatnonzero(meets).tolist())) for at, meets in ranked.items()]
    return tuple(_condition(literal, codings[literal[0]]) for literal in sorted(found))


def _condition(literal: Literal, coding: Coding) -> Condition:
    _, relation, named = literal
    if not named:
        plain = Condition(coding.descriptor, "missing")
    elif len(named) == 1:
        plain = coding.condition(named[0])
    else:
        plain = Condition(coding.descriptor, "in", tuple(coding.names()[code] for code in named))
    return plain.negated() if relation % 2 else plain
