"""Rules that a person wrote or edited, put through the same harness."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from rulesys.examples.rules import Rule
from rulesys.examples.table import TrainingSet
from rulesys.learners.charade.bitsets import firings
from rulesys.learners.charade.boosting.blurring import Copies
from rulesys.learners.charade.boosting.fitting import head_starts
from rulesys.learners.charade.boosting.weights import Fit
from rulesys.learners.charade.ruleset import RuleSet, with_support
from rulesys.learners.holdout import class_factors
from rulesys.learners.protocol import IMPOSSIBLE, Needs

RIDGE = 1.0


@dataclass(frozen=True)
class Written:
    file: str
    weights: Literal["keep", "refit"] = "keep"
    balance: bool = False

    needs = Needs(rule_file="file")

    def fit(self, examples: TrainingSet) -> RuleSet:
        rules = examples.written if self.weights == "keep" else self._refitted(examples)
        weighted = self.weights == "refit" or any(
            rule.weight not in (1, IMPOSSIBLE) for rule in rules
        )
        return RuleSet(with_support(rules, examples), weighted)

    def _refitted(self, examples: TrainingSet) -> tuple[Rule, ...]:
        names, rules = examples.class_names, [rule for rule in examples.written if rule.conditions]
        factors = class_factors(examples, self.balance)
        importance = factors[examples.classes] * examples.row_weights()
        fit = Fit(Copies.plain(examples).targets, importance, RIDGE)
        fired = (
            np.flatnonzero(holds).astype(np.uint32)
            for _, block in firings(rules, examples)
            for holds in block
        )
        terms = [
            fit.term(rule.conditions, np.array([names.index(name) for name in rule.classes]), rows)
            for rule, rows in zip(rules, fired, strict=True)
        ]
        fit.settle(terms, 40)
        refitted = (
            replace(rule, weight=round(term.weight, 2))
            for rule, term in zip(rules, terms, strict=True)
        )
        return (*refitted, *head_starts(fit, factors, examples))
