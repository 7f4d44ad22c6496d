"""Charade's settings, and learning by either vote."""

from dataclasses import dataclass, replace
from typing import Annotated, Literal

import numpy as np
from annotated_types import Interval

from rulesys.examples.arrays import Array
from rulesys.examples.coding import encode, fit_codings
from rulesys.examples.columns import Cutting
from rulesys.examples.rules import Rule
from rulesys.examples.table import TrainingSet
from rulesys.learners.charade import vocabulary
from rulesys.learners.charade.boosting.blurring import blurred
from rulesys.learners.charade.boosting.growing import RuleGrower
from rulesys.learners.charade.boosting.search import Search
from rulesys.learners.charade.boosting.sizing import best_settings
from rulesys.learners.charade.boosting.weights import Fit
from rulesys.learners.charade.exhaustive.counting import counted_rules
from rulesys.learners.charade.exhaustive.implications import implications
from rulesys.learners.charade.exhaustive.lattice import Bounds
from rulesys.learners.charade.ruleset import RuleSet, with_support
from rulesys.learners.holdout import FEWEST_TO_HOLD_OUT, class_factors, inner_folds
from rulesys.learners.protocol import Count

WEIGHTED_RULES = 60
COUNTED_RULES = 200_000
RIDGE = 1.0
RIDGES = (0.1, 1.0, 10.0)
CANDIDATE_CUTS = Cutting("quantiles", (48,))


@dataclass(frozen=True)
class Charade:
    vote: Literal["weighted", "count"] = "weighted"
    max_rules: Annotated[int, Interval(ge=1, le=10_000_000)] | None = None
    max_length: Annotated[int, Interval(ge=1, le=32)] = 4
    min_support: Count = 2
    premises: tuple[str, ...] | None = None
    conclusions: tuple[str, ...] | None = None
    negations: bool | tuple[str, ...] = True
    conclude: Literal["class", "any"] = "class"
    confidence: Annotated[float, Interval(gt=0.5, le=1)] = 1.0
    max_vertices: Annotated[int, Interval(ge=1, le=2_000_000_000)] = 30_000_000
    balance: bool = False
    price: Annotated[float, Interval(ge=0, le=1e9)] = 0.1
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
        described = replace(
            examples, columns={n: c for n, c in examples.columns.items() if n in premises}
        )
        # `max_rules` sizes the weighted model; in an exhaustive search it is a limit.
        limit = self.max_rules if self.vote == "count" and self.max_rules else COUNTED_RULES
        bounds = Bounds(self.min_support, self.max_length, self.max_vertices, limit)
        if self.vote == "count":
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
        names, rng = examples.class_names, np.random.default_rng(examples.seed)
        codings = fit_codings(examples, CANDIDATE_CUTS)
        drawn, copies = blurred(examples, self.blur, rng)
        negatable = np.array([vocabulary.may_negate(coding, negations) for coding in codings])
        search = Search(
            codings, encode(codings, drawn), negatable, self.max_length, self.beam, self.price
        )
        factors = class_factors(examples, self.balance or examples.balanced)
        importance = np.tile(factors[examples.classes] * examples.row_weights(), copies) / copies
        class_indices = [
            k for k, count in enumerate(examples.class_counts()) if count and names[k] in ends
        ]

        def grower(held: Array, ridge: float) -> RuleGrower:
            fit = Fit(drawn.classes, len(names), importance * ~held, ridge)
            return RuleGrower(search, fit, class_indices, self.min_support * copies, rng)

        most, nobody = self.max_rules or WEIGHTED_RULES, np.zeros(len(drawn), bool)
        final = grower(nobody, self.ridge or RIDGE)
        terms = final.add([], most)
        certain = final.count_certain(terms)
        if self.stop_early and certain < most / 2 and len(examples) >= FEWEST_TO_HOLD_OUT:
            rows = np.arange(len(examples))
            held_out = [np.tile(np.isin(rows, fold.test), copies) for fold in inner_folds(examples)]
            ridges = (self.ridge,) if self.ridge else RIDGES
            most, ridge = best_settings(grower, held_out, importance, ridges, certain, most)
            final = grower(nobody, ridge)
            terms = final.add([], most)
        terms, fit = final.improve(terms, most, self.effort), final.fit
        rules = [
            Rule(
                tuple(codings[at].condition(*rest) for at, *rest in term.premise),
                names[term.class_index],
                round(term.weight, 2),
            )
            for term in sorted(terms, key=lambda term: (term.class_index, -term.weight))
        ]
        return [rule for rule in rules if rule.weight] + head_starts(fit, factors, examples)


def head_starts(fit: Fit, factors: Array, examples: TrainingSet) -> list[Rule]:
    """Those of a fit in which each class counted `factors` times, made true to the real shares.

    Only their differences matter, so the lowest is made 0 and left out.
    """
    starts = np.array([start.weight for start in fit.starts]) - np.log(factors)
    present = np.flatnonzero(examples.class_counts())
    starts -= starts[present].min()
    rules = [Rule((), examples.class_names[k], round(float(starts[k]), 2)) for k in present]
    return [rule for rule in rules if rule.weight]
