"""Charade's settings, and learning by either vote."""

from dataclasses import dataclass, replace
from typing import Annotated, Literal

import numpy as np
from annotated_types import Interval

from rulesys.errors import RulesysError
from rulesys.examples.coding import encode, fit_codings
from rulesys.examples.rules import Rule
from rulesys.examples.table import TrainingSet
from rulesys.learners.charade import vocabulary
from rulesys.learners.charade.boosting.blurring import blurred
from rulesys.learners.charade.boosting.fitting import (
    CAUTIONS,
    FEW_RULES,
    FOR_FEW,
    PLAIN,
    SMOOTHED,
    Fitting,
    candidate_codings,
)
from rulesys.learners.charade.boosting.pruning import Size
from rulesys.learners.charade.boosting.search import Caution, CodedRows, Search
from rulesys.learners.charade.exhaustive.counting import counted_rules
from rulesys.learners.charade.exhaustive.implications import implications
from rulesys.learners.charade.exhaustive.lattice import Bounds
from rulesys.learners.charade.ruleset import RuleSet, with_support
from rulesys.learners.holdout import BALANCING, class_factors
from rulesys.learners.protocol import Count
from rulesys.learners.screening import screened

WEIGHTED_RULES = 60
COUNTED_RULES = 200_000
# With more descriptors than this and than examples, chance offers better conditions than real
# cues do, so the descriptors are screened first. That loses cues that only work together.
WIDE = 100


@dataclass(frozen=True)
class Charade:
    vote: Literal["weighted", "count"] = "weighted"
    max_rules: Annotated[int, Interval(ge=1, le=10_000_000)] | None = None
    max_conditions: Count | None = None
    max_length: Annotated[int, Interval(ge=1, le=32)] = 4
    min_support: Count = 2
    premises: tuple[str, ...] | None = None
    conclusions: tuple[str, ...] | None = None
    negations: bool | tuple[str, ...] = True
    conclude: Literal["class", "any"] = "class"
    confidence: Annotated[float, Interval(gt=0.5, le=1)] = 1.0
    max_vertices: Annotated[int, Interval(ge=1, le=2_000_000_000)] = 30_000_000
    balance: bool = False
    price: Annotated[float, Interval(ge=0, le=1e9)] = 0.05
    ridge: Annotated[float, Interval(ge=0.001, le=1e9)] | None = None
    stop_early: bool = True
    beam: Annotated[int, Interval(ge=1, le=100)] = 3
    effort: Annotated[int, Interval(ge=0, le=100)] = 2
    blur: Annotated[float, Interval(ge=0, le=1)] = 0.0
    max_examples: Count = 200_000

    def fit(self, examples: TrainingSet) -> RuleSet:
        names, classes = list(examples.columns), examples.class_names
        premises = vocabulary.named(self.premises, names, "premises")
        negations = vocabulary.named(self.negations, names, "negations")
        ends = vocabulary.named(self.conclusions, [*names, *classes], "conclusions")
        described = examples.reading(premises)
        # `max_rules` sizes the weighted model; in an exhaustive search it is a limit.
        limit = self.max_rules if self.vote == "count" and self.max_rules else COUNTED_RULES
        bounds = Bounds(self.min_support, self.max_length, self.max_vertices, limit)
        if self.vote == "count":
            if examples.weights is not None:
                raise RulesysError(
                    "a counted vote takes only whole weights", remedy="Use the weighted vote."
                )
            conditions = vocabulary.conditions_of(fit_codings(described), negations)
            rules = counted_rules(examples, conditions, bounds, self.confidence, ends)
        else:
            rules = self._weighted(described.sample(self.max_examples), negations, ends)
        model = RuleSet(with_support(rules, examples), self.vote == "weighted")
        if self.conclude == "class":
            return model
        conditions = vocabulary.conditions_of(fit_codings(examples), negations)
        return replace(
            model, implications=implications(examples, conditions, bounds, premises, ends)
        )

    def _weighted(self, examples: TrainingSet, negations: set[str], ends: set[str]) -> list[Rule]:
        if len(examples.columns) > max(WIDE, len(examples)):
            examples = examples.reading(screened(examples, WIDE))
        fitting = self._fitting(examples, negations, ends)
        size = Size(self.max_rules or WEIGHTED_RULES, self.max_conditions or np.inf)
        first, *cautions = self._cautions(size, fitting.copies.smoothed)
        final = fitting.grower(first)
        if self.stop_early and not fitting.copies.smoothed:
            certain = final.add_while_certain(size)
            if certain < size.rules / 4 and final.terms:
                best = fitting.tuned(cautions, certain, size)
                final, size = fitting.grower(best.caution), best.size
        final.add(size)
        final.improve(size, self.effort)
        if self.stop_early:
            final.keep_exact_logic()
        return fitting.rules(final)

    def _cautions(self, size: Size, smoothed: bool) -> list[Caution]:
        """The one to begin with, then those that inner folds may choose from."""
        listed = (FOR_FEW, FOR_FEW) if size.rules <= FEW_RULES else (PLAIN, *CAUTIONS)
        return [
            replace(c, ridge=self.ridge or c.ridge) for c in ((SMOOTHED,) if smoothed else listed)
        ]

    def _fitting(self, examples: TrainingSet, negations: set[str], ends: set[str]) -> Fitting:
        factors = class_factors(examples, 1.0 if self.balance else BALANCING * examples.balanced)
        codings, rng = candidate_codings(examples), np.random.default_rng(examples.seed)
        copies = blurred(examples, self.blur, factors, rng)
        negatable = np.array([vocabulary.may_negate(coding, negations) for coding in codings])
        coded = CodedRows(codings, encode(codings, copies.rows), negatable)
        longest = min(self.max_length, self.max_conditions or self.max_length)
        search = Search(coded, longest, self.beam, self.price, PLAIN, copies.count)
        named = [name in ends for name in examples.class_names]
        allowed = np.flatnonzero(examples.class_counts() * named)
        return Fitting(examples, copies, codings, search, factors, allowed, self.min_support, rng)
