"""Noisy copies of few examples, so that thresholds settle between classes, not beside points."""

from dataclasses import dataclass, replace

import numpy as np

from rulesys.examples.arrays import Array, compact, softmax
from rulesys.examples.table import Examples, TrainingSet
from rulesys.learners.bayes.shrinkage import best_shrinkage
from rulesys.learners.densities import Points
from rulesys.learners.holdout import inner_folds
from rulesys.learners.moments import Moments, numbers_of

# More rows place the thresholds a little better, in proportionally more time.
ROWS = 16_000
MOST_COPIES = 30


@dataclass(frozen=True, eq=False)
class Copies:
    """The rows that rules are fitted to: all the examples, `count` times over.

    `targets` [classes, rows] are their classes. If `smoothed`, a model gave part of those.
    """

    rows: Examples
    targets: Array
    count: int = 1
    smoothed: bool = False

    @staticmethod
    def plain(examples: TrainingSet) -> "Copies":
        own = examples.classes == np.arange(len(examples.class_names))[:, None]
        return Copies(examples, own.astype(np.float32))


def blurred(examples: TrainingSet, blur: float, factors: Array, rng: np.random.Generator) -> Copies:
    """Copies of every example; the examples themselves if they are many.

    A copy is drawn toward its class's mean and given noise of its class's covariance, so that a
    share `blur`² of the variance is new and the total is kept. Symbols and gaps are only copied.
    Where there are no symbols, its class is partly what the same normal densities make of it, had
    each class counted `factors` times.
    """
    count, plain = min(MOST_COPIES, ROWS // len(examples)), Copies.plain(examples)
    numbers = [name for name, column in examples.columns.items() if column.symbols is None]
    if not blur or count < 2 or not numbers or np.count_nonzero(examples.class_counts()) < 2:
        return plain
    values = numbers_of(examples, numbers)
    moments = Moments.of(values, examples.classes, len(factors), examples.row_weights())
    best = best_shrinkage(examples, numbers, inner_folds(examples))
    rows = np.tile(np.arange(len(examples)), count)
    classes = examples.classes[rows]
    drawn = moments.means[classes] + np.sqrt(1 - blur**2) * (values[rows] - moments.means[classes])
    covariances = moments.covariances(best.pooling, best.shrinkage)
    for class_index, factor in enumerate(np.linalg.cholesky(covariances)):
        own = np.flatnonzero(classes == class_index)
        drawn[own] += blur * rng.standard_normal((len(own), len(numbers))) @ factor.T
    columns = {name: examples.column(name).take(rows) for name in examples.columns}
    for name, column in zip(numbers, map(compact, drawn.T), strict=True):
        columns[name] = replace(columns[name], values=column)
    targets, smoothed = np.tile(plain.targets, count), len(numbers) == len(columns)
    if smoothed:
        scores = best.scales[1] * Points(drawn).log_densities(moments.means, covariances)
        priors = np.where(moments.counts > 0, best.log_prior + np.log(factors), -np.inf)
        share = blur * (2 - blur) * ~np.isnan(drawn).any(axis=1)
        targets += share * (softmax(scores + priors).T - targets)
    copied = Examples(columns, examples.class_names, np.arange(len(rows)))
    return Copies(copied, targets, count, smoothed)
