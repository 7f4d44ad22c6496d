"""Rules that a person wrote or edited, put through the same harness."""

from dataclasses import dataclass
from typing import Literal

from rulesys.examples.table import TrainingSet
from rulesys.learners.charade.refitting import Refit
from rulesys.learners.charade.ruleset import RuleSet, with_support
from rulesys.learners.protocol import IMPOSSIBLE, Needs


@dataclass(frozen=True)
class Written:
    file: str
    weights: Literal["keep", "refit"] = "keep"
    balance: bool = False

    needs = Needs(rule_file="file")

    def fit(self, examples: TrainingSet) -> RuleSet:
        rules = examples.written
        if self.weights == "refit":
            rules = Refit(
                [rule for rule in rules if rule.conditions], examples, self.balance
            ).rules()
        weighted = self.weights == "refit" or any(r.weight not in (1, IMPOSSIBLE) for r in rules)
        return RuleSet(with_support(rules, examples), weighted)
