"""The model that every kind of rule learning gives."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from rulesys.examples.arrays import Array, require
from rulesys.examples.rules import Implication, Rule
from rulesys.examples.table import Examples
from rulesys.learners.charade.bitsets import firings
from rulesys.learners.protocol import Evidence, Model

SHOWN = 2
_BLOCK_ROWS = 65_536


@dataclass(frozen=True, eq=False)
class RuleSet(Model):
    """A class scores the weights of its rules that fire. One without conditions is a head start."""

    rules: tuple[Rule, ...]
    weighted: bool
    implications: tuple[Implication, ...] = ()

    @property
    def probabilistic(self) -> bool:
        return self.weighted

    @property
    def conditional(self) -> list[Rule]:
        return [rule for rule in self.rules if rule.conditions]

    def _votes(self, classes: Sequence[str]) -> Array:
        votes = np.zeros((len(self.rules), len(classes)))
        kinds = [classes.index(rule.conclusion) for rule in self.rules]
        votes[np.arange(len(kinds)), kinds] = [rule.weight for rule in self.rules]
        return votes

    def scores(self, examples: Examples) -> Array:
        votes = self._votes(examples.class_names)
        scores = np.zeros((len(examples), votes.shape[1]))
        for rows in (
            slice(first, first + _BLOCK_ROWS) for first in range(0, len(examples), _BLOCK_ROWS)
        ):
            for part, fired in firings(self.rules, examples.take(rows)):
                scores[rows] += (votes[part].T @ fired.astype(float)).T
        # Equal sums must tie, in whatever order they were added.
        return np.round(scores, 9)

    def evidence(self, example: Examples) -> list[Evidence]:
        fired = [holds for _, block in firings(self.rules, example) for holds in block[:, 0]]
        terms = zip(self.rules, self._votes(example.class_names), fired, strict=True)
        return [Evidence(rule, votes) for rule, votes, holds in terms if holds]

    def check(self, classes: Sequence[str]) -> None:
        require(np.isfinite(self._votes(classes)).all(), "a weight is not a number")

    def reads(self) -> Sequence[str]:
        return list(self.importance())

    def importance(self) -> dict[str, float]:
        """Each rule's weight times the examples it gets right, shared among its conditions."""
        total: dict[str, float] = defaultdict(float)
        for rule in self.rules:
            for condition in rule.conditions:
                total[condition.descriptor] += (
                    abs(rule.weight) * rule.correct / len(rule.conditions)
                )
        return dict(total)


def with_support(rules: Sequence[Rule], examples: Examples) -> tuple[Rule, ...]:
    """The rules with what each covers among these examples, and a few places to look."""
    origin = cache(examples.origin)

    def some(rows: Array) -> tuple[int, ...]:
        picks = (2 * k + 1 for k in range(SHOWN))
        return (
            tuple(dict.fromkeys(int(rows[k * len(rows) // (2 * SHOWN)]) for k in picks))
            if len(rows)
            else ()
        )

    counted = []
    for part, fired in firings(rules, examples):
        for rule, holds in zip(rules[part], fired, strict=True):
            rows = np.flatnonzero(holds)
            right = examples.classes[rows] == examples.class_names.index(rule.conclusion)
            good, bad = (tuple(map(origin, some(r))) for r in (rows[right], rows[~right]))
            counted.append(
                replace(
                    rule,
                    correct=int(right.sum()),
                    covered=len(rows),
                    examples=good,
                    counter_examples=bad,
                )
            )
    return tuple(counted)
