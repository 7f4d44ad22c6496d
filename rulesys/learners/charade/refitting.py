"""New weights for rules that are given: for all of them, or for the few that matter most."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from rulesys.examples.rules import Rule
from rulesys.examples.table import TrainingSet
from rulesys.learners.charade.bitsets import firings
from rulesys.learners.charade.boosting.blurring import Copies
from rulesys.learners.charade.boosting.fitting import head_starts
from rulesys.learners.charade.boosting.pruning import Size, prune
from rulesys.learners.charade.boosting.weights import Fit
from rulesys.learners.holdout import class_factors

RIDGE = 1.0


class Refit:
    """In the fit, a class counts as its share to the power of minus `balancing`."""

    def __init__(self, rules: Sequence[Rule], examples: TrainingSet, balancing: float) -> None:
        self.examples, self.factors = examples, class_factors(examples, balancing)
        importance = self.factors[examples.classes] * examples.row_weights()
        self.fit = Fit(Copies.plain(examples).targets, importance, RIDGE)
        fired = (holds for _, block in firings(rules, examples) for holds in block)
        self.given = {
            self.fit.term(
                tuple((condition.descriptor, condition) for condition in rule.conditions),
                np.array([examples.class_names.index(name) for name in rule.classes]),
                np.flatnonzero(holds).astype(np.uint32),
            ): rule
            for rule, holds in zip(rules, fired, strict=True)
        }
        self.terms = list(self.given)
        self.fit.settle(self.terms, 40)

    def rules(self) -> tuple[Rule, ...]:
        refitted = (replace(self.given[t], weight=round(t.weight, 2)) for t in self.terms)
        return (*refitted, *head_starts(self.fit, self.factors, self.examples))

    def fewer(self, sizes: Sequence[int]) -> Iterator[tuple[Rule, ...]]:
        """The best rules at each of these sizes, which must fall."""
        for size in sizes:
            prune(self.fit, self.terms, Size(size), lambda worth, _: 1 + worth)
            self.fit.settle(self.terms, 10)
            yield self.rules()
