"""The conditions that rules may be made of, and what the axioms say about them."""

import itertools
import re
from collections.abc import Collection, Iterator, Sequence

import numpy as np

from rulesys.errors import RulesysError, suggest
from rulesys.examples.arrays import Array
from rulesys.examples.coding import Coding
from rulesys.examples.rules import Condition, Implication

Link = tuple[tuple[int, ...], int]
"""Conditions, by position, and one that they imply."""
_MOST_INSTANCES = 10_000


def named(wanted: Sequence[str] | bool | None, names: Collection[str], setting: str) -> set[str]:
    """The names that a setting picks: all, none, or those listed, a family by its stem."""
    if wanted is None or isinstance(wanted, bool):
        return set() if wanted is False else set(names)
    stems = {name: re.sub(r"\[.*\]$", "", name) for name in names}
    for name in wanted:
        if name not in stems and name not in stems.values():
            raise RulesysError(
                f'{setting} names "{name}", which is unknown', remedy=suggest(name, stems.values())
            )
    return {name for name in names if name in wanted or stems[name] in wanted}


def may_negate(coding: Coding, negations: Collection[str]) -> bool:
    """Of two symbols, each negates the other already. A learned cut always has two sides."""
    if coding.symbols is not None:
        return coding.descriptor in negations and len(coding.symbols) > 2
    return coding.descriptor in negations or not coding.upward


def conditions_of(codings: Sequence[Coding], negations: Collection[str]) -> list[Condition]:
    return [
        coding.condition(code, negated)
        for coding in codings
        for negated in (False, True)[: 1 + may_negate(coding, negations)]
        for code in range(len(coding.cuts if coding.symbols is None else coding.symbols))
    ]


def links(
    conditions: Sequence[Condition], axioms: Sequence[Implication], bits: Array
) -> list[Link]:
    """Inheritance within each descriptor, and the instances of the axioms.

    An instance is kept only if it holds on every example: where its conclusion is missing,
    an axiom is not broken, but it cannot stand in for a rule.
    """
    by_descriptor: dict[str, list[int]] = {}
    for at, condition in enumerate(conditions):
        by_descriptor.setdefault(condition.descriptor, []).append(at)

    def instances(axiom: Implication) -> Iterator[Link]:
        stronger = [
            [k for k in by_descriptor.get(c.descriptor, ()) if conditions[k].implies(c)]
            for c in axiom.conditions
        ]
        weaker = [
            k
            for c in axiom.consequences
            for k in by_descriptor.get(c.descriptor, ())
            if c.implies(conditions[k])
        ]
        for premise, conclusion in itertools.islice(
            itertools.product(itertools.product(*stronger), weaker), _MOST_INSTANCES
        ):
            if (
                conclusion not in premise
                and not (np.bitwise_and.reduce(bits[list(premise)]) & ~bits[conclusion]).any()
            ):
                yield tuple(sorted(set(premise))), conclusion

    pairs = (
        pair for family in by_descriptor.values() for pair in itertools.permutations(family, 2)
    )
    inherited: list[Link] = [((a,), b) for a, b in pairs if conditions[a].implies(conditions[b])]
    return inherited + [link for axiom in axioms for link in instances(axiom)]


def barred(conditions: Sequence[Condition], known: Sequence[Link]) -> list[tuple[int, ...]]:
    """Conjunctions that the axioms make redundant or contradictory."""
    position = {condition: at for at, condition in enumerate(conditions)}
    found = []
    for premise, conclusion in known:
        found.append((*premise, conclusion))
        opposite = position.get(conditions[conclusion].negated())
        if opposite is not None and opposite not in premise:
            found.append((*premise, opposite))
    return found
