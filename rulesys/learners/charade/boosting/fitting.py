"""From examples to weighted rules: candidate cuts, the size that helps, and the final fit."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from rulesys.examples.arrays import Array
from rulesys.examples.coding import Coding, fit_codings
from rulesys.examples.columns import Cutting
from rulesys.examples.cuts import mdl_cuts
from rulesys.examples.dates import DATE, on_calendar
from rulesys.examples.rules import Rule
from rulesys.examples.table import TrainingSet
from rulesys.learners.charade.boosting.blurring import Copies
from rulesys.learners.charade.boosting.growing import RuleGrower
from rulesys.learners.charade.boosting.literals import conditions
from rulesys.learners.charade.boosting.pruning import Size
from rulesys.learners.charade.boosting.search import Caution, Search
from rulesys.learners.charade.boosting.sizing import Setting, best_setting
from rulesys.learners.charade.boosting.weights import Fit
from rulesys.learners.holdout import held_out_losses, inner_folds

CANDIDATE_CUTS = Cutting("quantiles", (48,))
# MDL's first cuts join them: they find a sharp boundary exactly, however far out in a tail.
EXACT_CUTS = 4
# For examples that are many, or that are smoothed: there a rule's gain is no accident.
PLAIN = Caution(ridge=2.0, discount=0.1, toll=0.0)
SMOOTHED = Caution(ridge=2.0, discount=0.0, toll=0.0)
# What inner folds choose from: for weak cues that add up, and for exact logic.
CAUTIONS = (Caution(ridge=5.0, discount=0.15, toll=5.0), Caution(ridge=0.6, discount=0.1, toll=0.5))
# So few rules are all strong ones, and each has to say as much as it safely can.
FEW_RULES = 7
FOR_FEW = Caution(ridge=1.0, discount=0.0, toll=3.5)
# No more inner folds are used than hold out so many examples. More choose a little more surely.
ENOUGH_HELD_OUT = 500


def candidate_codings(examples: TrainingSet) -> list[Coding]:
    def with_exact_cuts(coding: Coding) -> Coding:
        column = examples.column(coding.descriptor)
        if column.symbols is not None or column.by:
            return coding
        exact = mdl_cuts(column.values, examples.classes, EXACT_CUTS)
        exact = on_calendar(exact, column.values) if column.unit == DATE else exact
        return replace(coding, cuts=tuple(sorted({*coding.cuts, *exact.tolist()})))

    return [with_exact_cuts(coding) for coding in fit_codings(examples, CANDIDATE_CUTS)]


def head_starts(fit: Fit, factors: Array, examples: TrainingSet) -> list[Rule]:
    """Those of a fit in which each class counted `factors` times, made true to the real shares.

    Only their differences matter, so the lowest is made 0 and left out.
    """
    starts = np.array([start.weight for start in fit.starts]) - np.log(factors)
    present = np.flatnonzero(examples.class_counts())
    starts -= starts[present].min()
    rules = [Rule((), examples.class_names[k], round(float(starts[k]), 2)) for k in present]
    return [rule for rule in rules if rule.weight]


@dataclass(frozen=True, eq=False)
class Fitting:
    """One fit's data. Each class counts `factors` times, and rules may conclude on `allowed`."""

    examples: TrainingSet
    copies: Copies
    codings: Sequence[Coding]
    search: Search
    factors: Array
    allowed: Array
    min_support: int
    rng: np.random.Generator

    def grower(self, caution: Caution, held_out: Array | None = None) -> RuleGrower:
        """One that learns as if the examples `held_out` were not there."""
        weights = self.factors[self.examples.classes] * self.examples.row_weights()
        if held_out is not None:
            weights[held_out] = 0
        count = self.copies.count
        fit = Fit(self.copies.targets, np.tile(weights / count, count), caution.ridge)
        # A greedy search is near enough to choose settings by, at a third of the cost.
        search = replace(
            self.search, caution=caution, beam=self.search.beam if held_out is None else 1
        )
        return RuleGrower(search, fit, self.allowed, self.min_support * count, self.rng)

    def tuned(self, cautions: Sequence[Caution], fewest: int, most: Size) -> Setting:
        held_out = [fold.test for fold in inner_folds(self.examples)]
        held_out = held_out[: -(-ENOUGH_HELD_OUT // len(held_out[0]))]
        firsts = np.arange(self.copies.count)[:, None] * len(self.examples)
        rows = np.concatenate([np.tile(held, self.copies.count) for held in held_out])

        def losses(growers: Sequence[RuleGrower]) -> Array:
            pairs = zip(growers, held_out, strict=True)
            scores = np.vstack([each.fit.scores((firsts + held).ravel()) for each, held in pairs])
            own = held_out_losses(scores - np.log(self.factors), self.examples, rows)
            return np.bincount(rows, own)[np.unique(rows)] / self.copies.count

        best = best_setting(
            lambda caution: [self.grower(caution, held) for held in held_out],
            losses,
            cautions,
            fewest,
            most,
        )
        # All the examples support more rules than the part that an inner fold learns from.
        rules = round(
            best.size.rules * len(self.examples) / (len(self.examples) - len(held_out[0]))
        )
        return replace(best, size=replace(most, rules=min(most.rules, rules)))

    def rules(self, grower: RuleGrower) -> list[Rule]:
        rules, names = [], self.examples.class_names
        for term in sorted(grower.terms, key=lambda term: (term.classes[0], -term.weight)):
            first, *others = (names[k] for k in term.classes)
            premise, weight = conditions(term.premise, self.codings), round(term.weight, 2)
            rules += [Rule(premise, first, weight, others=tuple(others))] if weight else []
        return rules + head_starts(grower.fit, self.factors, self.examples)
