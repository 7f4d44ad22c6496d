"""The model that every kind of rule learning gives."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from rulesys.examples.arrays import Array, require
from rulesys.examples.rules import Condition, Implication, Origin, Rule, RuleSystem
from rulesys.examples.table import Examples, TrainingSet
from rulesys.learners.charade.bitsets import firings
from rulesys.learners.charade.refitting import Refit
from rulesys.learners.holdout import BALANCING
from rulesys.learners.protocol import IMPOSSIBLE, Evidence, Model
from rulesys.records.base import Document
from rulesys.records.learned import ConditionRecord, RuleRecord, RuleSetRecord

# So many rules of each class keep their examples; counted rules run to thousands.
ILLUSTRATED = 100
_BLOCK_ROWS = 65_536
# Cutting a model down is for the report only, so it is kept to a small part of the fit's time.
_MOST_REDUCED = 200
_REDUCING_ROWS = 8000


@dataclass(frozen=True, eq=False)
class RuleSet(RuleSystem, Model):
    @property
    def probabilistic(self) -> bool:
        return self.weighted

    def _votes(self, classes: Sequence[str]) -> Array:
        weights = np.array([rule.weight for rule in self.rules], float)
        return _concluded(self.rules, classes) * weights[:, None]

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

    def as_rules(self) -> RuleSystem:
        return self

    def reduced(self, examples: TrainingSet, sizes: Sequence[int]) -> dict[int, Model]:
        rules = self.conditional
        if not self.weighted or len(rules) > _MOST_REDUCED:
            return {}
        smaller = sorted((size for size in sizes if size < len(rules)), reverse=True)
        refit = Refit(rules, examples.sample(_REDUCING_ROWS), BALANCING * examples.balanced)
        models = {
            size: RuleSet(own, True)
            for size, own in zip(smaller, refit.fewer(smaller), strict=True)
        }
        return {size: models.get(size, self) for size in sizes}

    def to_record(self) -> Document:
        return RuleSetRecord.of(self).model_dump(mode="json")

    @classmethod
    def from_record(cls, stored: Document) -> Self:
        record = RuleSetRecord.model_validate(stored)
        implications = tuple(
            Implication(_conditions(each.conditions), _conditions(each.consequences), each.covered)
            for each in record.implications
        )
        return cls(tuple(map(_rule, record.rules)), record.weighted, implications)


def _conditions(records: Sequence[ConditionRecord]) -> tuple[Condition, ...]:
    return tuple(record.into(Condition) for record in records)


def _rule(record: RuleRecord) -> Rule:
    return Rule(
        _conditions(record.conditions),
        record.conclusion,
        record.weight,
        record.correct,
        record.covered,
        tuple(origin.into(Origin) for origin in record.examples),
        tuple(origin.into(Origin) for origin in record.counter_examples),
        record.others,
    )


def _concluded(rules: Sequence[Rule], classes: Sequence[str]) -> Array:
    """Whether each rule counts for each class, [rules, classes]."""
    concluded = np.zeros((len(rules), len(classes)), bool)
    concluded[np.arange(len(rules)), [classes.index(rule.conclusion) for rule in rules]] = True
    for at, rule in enumerate(rules):
        for name in rule.others:
            concluded[at, classes.index(name)] = True
    return concluded


def with_support(rules: Sequence[Rule], examples: TrainingSet) -> tuple[Rule, ...]:
    """The rules with what each covers among these examples. The strongest say where to look.

    A class that has no examples is ruled out by its head start.
    """
    absent = np.flatnonzero(examples.class_counts() == 0)
    rules = [*rules, *(Rule((), examples.class_names[k], IMPOSSIBLE) for k in absent)]
    concluded = _concluded(rules, examples.class_names)
    class_indices = concluded.argmax(axis=1)
    covered, correct = np.zeros((2, len(rules)), np.int64)
    for part, fired in firings(rules, examples):
        covered[part] = np.count_nonzero(fired, axis=1)
        correct[part] = np.count_nonzero(fired & concluded[part][:, examples.classes], axis=1)
    counted = [
        Rule(rule.conditions, rule.conclusion, rule.weight, right, total, others=rule.others)
        for rule, right, total in zip(rules, correct.tolist(), covered.tolist(), strict=True)
    ]
    order = np.lexsort(
        (np.array([len(rule.conditions) for rule in rules]), -correct, class_indices)
    )
    rank = np.arange(len(rules)) - np.searchsorted(class_indices[order], class_indices[order])
    strongest = order[rank < ILLUSTRATED].tolist()
    matched = firings([rules[at] for at in strongest], examples)
    for at, holds in zip(strongest, (row for _, block in matched for row in block), strict=True):
        right = concluded[at, examples.classes]
        good, bad = _some(holds & right, examples), _some(holds & ~right, examples)
        counted[at] = replace(counted[at], examples=good, counter_examples=bad)
    return tuple(counted)


def _some(among: Array, examples: TrainingSet) -> tuple[Origin, ...]:
    """Two of the marked examples, far apart in the corpus."""
    rows = np.flatnonzero(among)
    picks = {len(rows) // 4, 3 * len(rows) // 4} if len(rows) else set()
    return tuple(examples.origin(int(rows[pick])) for pick in sorted(picks))
