"""Noisy copies of few examples, so that thresholds settle between classes, not beside points."""

from dataclasses import replace

import numpy as np

from rulesys.examples.table import TrainingSet
from rulesys.learners.moments import Moments, numbers_of

ROWS = 16_000
MOST_COPIES = 30


def blurred(
    examples: TrainingSet, blur: float, rng: np.random.Generator
) -> tuple[TrainingSet, int]:
    """Copies of every example, and how many of each; the examples themselves if they are many.

    A copy is drawn toward its class's mean and given noise of its class's covariance, so that a
    share `blur`² of the variance is new and the total is kept. Symbols and gaps are only copied.
    """
    copies = min(MOST_COPIES, ROWS // len(examples))
    numbers = [name for name, column in examples.columns.items() if column.symbols is None]
    if not blur or copies < 2 or not numbers:
        return examples, 1
    values = numbers_of(examples, numbers)
    moments = Moments.of(
        values, examples.classes, len(examples.class_names), examples.row_weights()
    )
    means, covariances = moments.means, moments.covariances()
    rows = np.tile(np.arange(len(examples)), copies)
    classes = examples.classes[rows]
    drawn = means[classes] + np.sqrt(1 - blur**2) * (values[rows] - means[classes])
    for class_index, factor in enumerate(np.linalg.cholesky(covariances)):
        own = np.flatnonzero(classes == class_index)
        drawn[own] += blur * rng.standard_normal((len(own), len(numbers))) @ factor.T
    columns = {name: examples.column(name).take(rows) for name in examples.columns}
    for name, column in zip(numbers, drawn.T.astype(np.float32), strict=True):
        columns[name] = replace(columns[name], values=column)
    return TrainingSet.of(columns, classes, examples.class_names, examples.seed), copies
