"""Conditions, rules and implications: one form for every way of learning or writing them."""

import operator
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from rulesys.examples.arrays import Array, require, rounded
from rulesys.examples.columns import Column

Relation = Literal["<", "<=", ">", ">=", "=", "!=", "in", "not in", "missing", "not missing"]
COMPARE: dict[str, Callable[[Any, Any], Any]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": operator.eq,
    "!=": operator.ne,
}
_OPPOSED: tuple[tuple[Relation, Relation], ...] = (
    ("<", ">="),
    (">", "<="),
    ("=", "!="),
    ("in", "not in"),
    ("missing", "not missing"),
)
OPPOSITE = {one: other for pair in _OPPOSED for one, other in (pair, pair[::-1])}
MIRROR: dict[str, Relation] = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "=": "=", "!=": "!="}


@dataclass(frozen=True)
class Origin:
    """Where an example can be found: a recording and a time in seconds, or a table's row."""

    file: str | None = None
    time: float | None = None
    row: int | None = None

    def __str__(self) -> str:
        return f"row {self.row}" if self.time is None else f"{self.file} at {self.time:.3f} s"


@dataclass(frozen=True)
class Condition:
    """`value` is a number or a symbol to compare with, several symbols for `in`, or else None."""

    descriptor: str
    relation: Relation
    value: float | str | tuple[str, ...] | None = None
    unit: str = ""

    def __post_init__(self) -> None:
        require(self.relation in ("=", "!=") or not isinstance(self.value, str), "no order on text")
        require(self.relation.endswith("in") == isinstance(self.value, tuple), "`in` takes a list")
        require(self.relation.endswith("missing") == (self.value is None), "a value is lacking")

    @property
    def threshold(self) -> float | None:
        """The number that it compares with, if it does."""
        return None if self.value is None or isinstance(self.value, str | tuple) else self.value

    def holds(self, column: Column) -> Array:
        """For each row, whether it holds. On a missing value, only `missing` does."""
        if self.value is None:
            return np.isnan(column.values) == (self.relation == "missing")
        if isinstance(self.value, tuple):
            listed = column.codes(self.value) >= 0
            return listed if self.relation == "in" else ~listed & ~np.isnan(column.values)
        if isinstance(self.value, str):
            symbols = column.symbols or ()
            value = symbols.index(self.value) if self.value in symbols else -1.0
        else:
            value = self.value
        result = COMPARE[self.relation](column.values, rounded(value))
        return result & ~np.isnan(column.values) if self.relation == "!=" else result

    def negated(self) -> "Condition":
        return Condition(self.descriptor, OPPOSITE[self.relation], self.value, self.unit)

    def implies(self, other: "Condition") -> bool:
        """Whether `other` follows from this condition alone: the inheritance axioms."""
        if self.descriptor != other.descriptor:
            return False
        if self.relation not in COMPARE or other.relation not in COMPARE:
            return self == other
        mine, theirs = (
            c.value if c.threshold is None else rounded(c.threshold) for c in (self, other)
        )
        if self.relation == "=":
            return bool(COMPARE[other.relation](mine, theirs))
        if self.relation == "!=" or self.relation[0] != other.relation[0]:
            return self == other
        if mine == theirs:
            return len(self.relation) <= len(other.relation)
        return bool(COMPARE[other.relation](mine, theirs))


@dataclass(frozen=True)
class Rule:
    """If every condition holds, `weight` is added to the score of `conclusion`, a class.

    It is added to those of `others` too. The rule covered `covered` training examples, of which
    `correct` were of one of its classes.
    """

    conditions: tuple[Condition, ...]
    conclusion: str
    weight: float = 1.0
    correct: int = 0
    covered: int = 0
    examples: tuple[Origin, ...] = ()
    counter_examples: tuple[Origin, ...] = ()
    others: tuple[str, ...] = ()

    @property
    def classes(self) -> tuple[str, ...]:
        return (self.conclusion, *self.others)

    @property
    def length(self) -> int:
        """Conditions as they are read: two bounds on one descriptor make one range."""
        return len(merge_ranges(self.conditions))


@dataclass(frozen=True)
class Implication:
    """Whatever meets all of `conditions` meets all of `consequences`."""

    conditions: tuple[Condition, ...]
    consequences: tuple[Condition, ...]
    covered: int = 0


@dataclass(frozen=True, eq=False)
class RuleSystem:
    """A class scores the weights of its rules that fire. One without conditions is a head start."""

    rules: tuple[Rule, ...]
    weighted: bool
    implications: tuple[Implication, ...] = ()

    @property
    def conditional(self) -> list[Rule]:
        return [rule for rule in self.rules if rule.conditions]


def merge_ranges(conditions: tuple[Condition, ...]) -> list[tuple[Condition, ...]]:
    """Pair each lower bound with an upper bound on the same descriptor; the rest stand alone."""
    groups: list[tuple[Condition, ...]] = []
    for condition in conditions:
        for at, (first, *paired) in enumerate(groups):
            sides = {first.relation[0], condition.relation[0]}
            if not paired and first.descriptor == condition.descriptor and sides == {"<", ">"}:
                groups[at] = (first, condition) if first.relation[0] == ">" else (condition, first)
                break
        else:
            groups.append((condition,))
    return groups
