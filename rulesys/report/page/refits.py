"""The models that were learned from all of a subset's examples, with the values that they read."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rulesys.examples.rules import Rule
from rulesys.examples.table import TrainingSet
from rulesys.experiment.learning import Outcome
from rulesys.language.graph import Descriptor
from rulesys.model.classifier import Classifier
from rulesys.model.fitting import FoldData
from rulesys.model.plans import Plan
from rulesys.model.trained import TrainedModel
from rulesys.model.wording import equations, shown_value

MAIN_CUES = 6
_PLOTTED = ("number", "symbol", "truth")


@dataclass(frozen=True, eq=False)
class Refit:
    plan: Plan
    trained: TrainedModel
    data: FoldData

    @property
    def name(self) -> str:
        return self.plan.entry.name

    @property
    def rules(self) -> list[Rule]:
        return self.trained.fitted.conditional_rules

    @cached_property
    def _classifier(self) -> Classifier:
        return Classifier(self.plan, self.trained.classes, self.trained.fitted)

    @cached_property
    def descriptors(self) -> dict[str, Descriptor]:
        """Those that the model selected or reads, as it was trained on them."""
        names = self.trained.fitted.selected or self._classifier.view
        return {name: self.plan.training[0][name] for name in names}

    def _can_plot(self, name: str) -> bool:
        kind = self.descriptors[name].node.type
        return kind.kind in _PLOTTED and not kind.series

    @cached_property
    def cues(self) -> dict[str, float]:
        """The descriptors that can be plotted, with how much each counts; the strongest first."""
        importance = self.trained.fitted.models[0].importance()
        counting = [n for n in self.descriptors if importance.get(n, 0) > 0 and self._can_plot(n)]
        return {name: importance[name] for name in sorted(counting, key=lambda n: -importance[n])}

    @cached_property
    def main_cues(self) -> list[str]:
        """In the order in which they were selected, if they were."""
        return [*filter(self._can_plot, self.trained.fitted.selected or self.cues)][:MAIN_CUES]

    @cached_property
    def examples(self) -> TrainingSet:
        return self.data.training_set(self._classifier.plan, self.descriptors)

    def values(self, row: int, names: Iterable[str]) -> str:
        """Some descriptors of one row of the dataset, in words."""
        columns = self.examples.columns
        return equations({name: shown_value(columns[name].take(np.array([row]))) for name in names})


def refits_of(outcome: Outcome, subset: str) -> list[Refit]:
    """The best first."""
    experiment, models = outcome.experiment, outcome.models[subset]
    plans = {plan.entry.name: plan for plan in experiment.plans}
    data = experiment.untested(outcome.measured, outcome.scorers[subset].division.rows)
    names = (result.learner for result in outcome.report.ranked(subset))
    return [Refit(plans[name], models[name], data) for name in names if name in models]


def lead_of(refits: Sequence[Refit]) -> Refit | None:
    """The model whose cues are drawn: the best that has rules, or else the best that has cues."""
    with_cues = [refit for refit in refits if refit.main_cues]
    return min(with_cues, key=lambda refit: not refit.rules, default=None)
