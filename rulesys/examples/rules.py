"""Conditions, rules and implications: one form for every way of learning or writing them."""

import operator
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from rulesys.examples.arrays import Array, require
from rulesys.examples.columns import Column

Relation = Literal["<", "<=", ">", ">=", "=", "!="]
COMPARE: dict[str, Callable[[Any, Any], Any]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": operator.eq,
    "!=": operator.ne,
}
OPPOSITE: dict[str, Relation] = {"<": ">=", "<=": ">", ">": "<=", ">=": "<", "=": "!=", "!=": "="}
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
    descriptor: str
    relation: Relation
    value: float | str
    unit: str = ""

    def __post_init__(self) -> None:
        require(self.relation in ("=", "!=") or not isinstance(self.value, str), "no order on text")

    def holds(self, column: Column) -> Array:
        """For each row, whether it holds. On a missing value it does not, nor does its negation."""
        if isinstance(self.value, str):
            symbols = column.symbols or ()
            value = symbols.index(self.value) if self.value in symbols else -1.0
        else:
            value = self.value
        result = COMPARE[self.relation](column.values, np.float32(value))
        return result & ~np.isnan(column.values) if self.relation == "!=" else result

    def negated(self) -> "Condition":
        return Condition(self.descriptor, OPPOSITE[self.relation], self.value, self.unit)

    def implies(self, other: "Condition") -> bool:
        """Whether `other` follows from this condition alone: the inheritance axioms."""
        if self.descriptor != other.descriptor:
            return False
        mine, theirs = (
            c.value if isinstance(c.value, str) else np.float32(c.value) for c in (self, other)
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

    It covered `covered` training examples, of which `correct` were of its class.
    """

    conditions: tuple[Condition, ...]
    conclusion: str
    weight: float = 1.0
    correct: int = 0
    covered: int = 0
    examples: tuple[Origin, ...] = ()
    counter_examples: tuple[Origin, ...] = ()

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
