"""`select`: a few descriptors that together tell the classes apart, and no more than help."""

import numpy as np

from rulesys.examples.arrays import Array
from rulesys.examples.splits import cross_folds
from rulesys.examples.table import TrainingSet
from rulesys.learners.discriminant import Standardised, forward_order, nested_scores
from rulesys.learners.holdout import FEWEST_TO_HOLD_OUT, class_factors, log_chances

# The choice is made on at most so many examples. More would tell near twins apart a little better.
SAMPLE = 5000
# A fall in held-out log loss that is not worth further descriptors.
NEGLIGIBLE = 0.005
# Once this many descriptors have helped, the rest are kept unless they clearly harm: inner folds
# are smaller than the whole, and miss what many weak cues add.
MANY = 12
# Scores are scaled before they are judged, as the ridge leaves them too cautious or too bold.
_SCALES = (0.25, 0.5, 1, 2, 4)


def selected(examples: TrainingSet, most: int) -> tuple[str, ...]:
    """At least one descriptor and at most `most`, the best first."""
    sample = examples.sample(SAMPLE)
    scale, values = Standardised.fitted(sample)
    order = forward_order(values, sample.classes, most)
    if len(sample) >= FEWEST_TO_HOLD_OUT:
        del order[_enough(*_held_out_losses(values, sample, len(order))) :]
    else:
        del order[max(1, len(sample) // 8) :]
    return tuple(dict.fromkeys(scale.owners[at] for at in order))


def _held_out_losses(values: Array, examples: TrainingSet, most: int) -> tuple[Array, Array]:
    """[sizes, rows], each fold choosing its own columns; and how much each row counts."""
    classes, count = examples.classes, len(examples.class_names)
    factors = class_factors(examples, examples.balanced)
    losses, weights = [], []
    for fold in cross_folds(examples.independent_groups(), classes, 3, examples.seed):
        training, own = values.T[:, fold.train].T, classes[fold.train]
        order = forward_order(training, own, most)
        order += order[-1:] * (most - len(order))
        counts = np.bincount(own, minlength=count)
        test = fold.test[counts[classes[fold.test]] > 0]
        prior = np.log(np.maximum(counts, 1) * factors).astype(np.float32)
        scores = nested_scores(training[:, order], own, count, values[:, order][test])
        rows, truth = np.arange(most * len(test)), np.tile(classes[test], most)
        flat = scores.reshape(-1, count)
        scaled = [-log_chances(flat * scale + prior)[rows, truth] for scale in _SCALES]
        losses.append(np.reshape(scaled, (len(_SCALES), most, len(test))))
        weights.append(factors[classes[test]])
    every, weight = np.concatenate(losses, axis=2), np.concatenate(weights)
    return every[(every @ weight).argmin(axis=0), np.arange(most)], weight / weight.sum()


def _enough(losses: Array, weights: Array) -> int:
    means = losses @ weights
    size = int(np.argmax(means <= means.min() + NEGLIGIBLE)) + 1
    if size < MANY or means[size - 1] < 10 * NEGLIGIBLE:
        return size
    harm = losses - losses[means.argmin()]
    errors = np.sqrt((harm - (harm @ weights)[:, None]) ** 2 @ weights**2)
    return int(np.flatnonzero(harm @ weights <= 2 * errors).max()) + 1
