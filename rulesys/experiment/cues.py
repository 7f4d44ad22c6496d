"""Which cues carry a contrast: those that `select` chose, how firmly, and which way each points."""

from collections.abc import Sequence

import numpy as np

from rulesys.evaluation.results import Cue
from rulesys.evaluation.uncertainty import LEVEL
from rulesys.examples.arrays import Array
from rulesys.examples.columns import Column
from rulesys.examples.table import TrainingSet
from rulesys.experiment.folds import is_speaker_trait
from rulesys.experiment.preparation import Experiment
from rulesys.learners.discriminant import Standardised
from rulesys.learners.selection import SAMPLE
from rulesys.model.plans import Plan
from rulesys.model.values import Measurements

# Two cues that correlate this well say the same, and a fold may choose either.
TWIN = 0.8
# Directions are tested on at most so many examples. More would find only slighter differences.
_TESTED_ROWS = 50_000


def cues_of(
    experiment: Experiment,
    measured: Measurements,
    rows: Array,
    plan: Plan,
    chosen: Sequence[str],
    folds: Sequence[Sequence[str]],
) -> list[Cue]:
    """`chosen` were selected on all the `rows`, and each of `folds` on a part of them."""
    everything = plan.narrowed([*chosen, *(name for own in folds for name in own)])
    examples = experiment.untested(measured, rows).candidates(everything).sample(_TESTED_ROWS)
    twins = _twins(examples.sample(SAMPLE))
    trait = is_speaker_trait(experiment.dataset, rows, experiment.targets.classes[rows])
    units = examples.rows.field("speaker").values if trait else examples.rows.segment
    # Each class of each candidate had its chance to stand out.
    level = LEVEL / (len(plan.testing) * (len(examples.class_names) - 1))
    return [
        Cue(
            name=name,
            meaning=plan.testing[name].meaning,
            folds=sum(not twins[name].isdisjoint(own) for own in folds),
            directions=_directions(examples.column(name), examples, units, level),
        )
        for name in chosen
    ]


def _twins(examples: TrainingSet) -> dict[str, set[str]]:
    scale, values = Standardised.fitted(examples)
    twins = {name: {name} for name in examples.columns}
    for one, other in np.argwhere(np.abs(values.T @ values) >= TWIN * len(values)):
        twins[scale.owners[one]].add(scale.owners[other])
    return twins


def _directions(
    column: Column, examples: TrainingSet, units: Array, level: float
) -> dict[str, str]:
    """For each class that clearly differs from the rest: high, low, or its telling symbol."""
    directions, known = {}, ~np.isnan(column.values)
    classes, values, units = examples.classes[known], column.values[known], units[known]
    if column.symbols is None:
        _, place, ties = np.unique(values, return_inverse=True, return_counts=True)
        ranks = (2 * np.cumsum(ties) - ties)[place]
    for at, name in enumerate(examples.class_names):
        own = classes == at
        if own.all() or not own.any():
            continue
        if column.symbols is None:
            word = {1: "high", -1: "low"}.get(_difference(ranks, own, units, level))
        else:
            codes, size = values.astype(int), len(column.symbols)
            inside, outside = (np.bincount(codes[m], minlength=size) / m.sum() for m in (own, ~own))
            best = int(np.argmax(inside - outside))
            clear = _difference(codes == best, own, units, level / size) > 0
            word = f"= {column.symbols[best]}" if clear else None
        if word:
            directions[name] = word
    return directions


def _difference(values: Array, own: Array, units: Array, level: float) -> int:
    """The sign of a difference that passes Welch's test between the units' means, or 0."""
    from scipy.special import stdtr

    sides = []
    for side in (own, ~own):
        _, unit = np.unique(units[side], return_inverse=True)
        sides.append(np.bincount(unit, values[side]) / np.bincount(unit))
    counts = np.array([len(side) for side in sides])
    if counts.min() < 3:
        return 0
    # A few units may agree by luck, so each side's variance leans a little on that of both.
    overall = np.concatenate(sides).var() + 1e-12
    variances = (
        np.array([(len(side) * side.var() + overall) / len(side) for side in sides]) / counts
    )
    gap, freedom = (
        sides[0].mean() - sides[1].mean(),
        variances.sum() ** 2 / (variances**2 / (counts - 1)).sum(),
    )
    return (
        int(np.sign(gap)) if 2 * stdtr(freedom, -abs(gap) / np.sqrt(variances.sum())) < level else 0
    )
