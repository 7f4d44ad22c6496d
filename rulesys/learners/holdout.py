"""Folds within the training examples, on which a learner may choose its own settings."""

import math
from dataclasses import replace

import numpy as np

from rulesys.examples.arrays import Array
from rulesys.examples.splits import Fold, cross_folds
from rulesys.examples.table import TrainingSet
from rulesys.learners.protocol import IMPOSSIBLE

FEWEST_TO_HOLD_OUT = 40
MANY_EXAMPLES = 4000
# For rules in a balanced run, a class counts as its share to minus this power. At 1 the rare
# classes get most of the rules, and their few examples decide too much.
BALANCING = 0.5
_RUN_ROWS = 1000


def inner_folds(examples: TrainingSet) -> list[Fold]:
    """Four that keep speakers apart where they can. With many examples, one tells enough."""
    folds = cross_folds(examples.independent_groups(), examples.classes, 4, examples.seed)
    return folds[: 1 if len(examples) > MANY_EXAMPLES else None]


def in_runs(classes: Array, most: int) -> Array:
    """About `most` positions at most, in runs that keep neighbours together. No class is lost."""
    run = np.arange(len(classes)) // _RUN_ROWS
    _, firsts = np.unique(classes, return_index=True)
    stride = max(1, math.ceil(len(classes) / most))
    return np.flatnonzero((run % stride == 0) | np.isin(run, run[firsts]))


def class_factors(examples: TrainingSet, power: float = 1.0) -> Array:
    """Weights for the classes that leave the total as it is. At `power` 1, all count alike."""
    totals = examples.class_weights()
    factors = np.where(totals > 0, totals, totals.max()) ** -power
    return factors * totals.sum() / (factors @ totals)


def log_chances(scores: Array) -> Array:
    shifted = scores - scores.max(axis=1, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(axis=1, keepdims=True))


def summed_out(scores: Array, owners: Array, class_count: int) -> Array:
    """From labels' log probabilities, [rows, labels], to those of the classes that own them."""
    own = (scores[:, owners == k] for k in range(class_count))
    return np.column_stack([np.logaddexp.reduce(each, axis=1, initial=IMPOSSIBLE) for each in own])


def held_out_losses(scores: Array, examples: TrainingSet, rows: Array) -> Array:
    """The log loss of each of these rows. In a balanced run, as if all classes were as common."""
    if (owners := examples.summed_into) is not None:
        names = examples.class_names[: owners.max() + 1]
        scores = summed_out(scores, owners, len(names))
        examples = replace(examples, classes=owners[examples.classes], class_names=names)
    factors = class_factors(examples, examples.balanced)
    classes = examples.classes[rows]
    losses = -log_chances(scores + np.log(factors))[np.arange(len(rows)), classes]
    return losses * factors[classes] * examples.row_weights()[rows]
