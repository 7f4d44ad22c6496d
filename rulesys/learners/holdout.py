"""Folds within the training examples, on which a learner may choose its own settings."""

from rulesys.examples.splits import Fold, cross_folds
from rulesys.examples.table import TrainingSet

FEWEST_TO_HOLD_OUT = 40
MANY_EXAMPLES = 4000


def inner_folds(examples: TrainingSet) -> list[Fold]:
    """Four that keep speakers apart where they can. With many examples, one tells enough."""
    folds = cross_folds(examples.independent_groups(), examples.classes, 4, examples.seed)
    return folds[: 1 if len(examples) > MANY_EXAMPLES else None]
