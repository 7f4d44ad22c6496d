"""How far Gaussian nodes' covariances lean on the pooled one, and that on its diagonal."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from rulesys.examples.arrays import Array
from rulesys.examples.splits import Fold
from rulesys.examples.table import TrainingSet
from rulesys.learners.bayes.calibration import calibrated
from rulesys.learners.densities import Points
from rulesys.learners.holdout import held_out_losses
from rulesys.learners.moments import Moments, numbers_of

# Each is tried in turn, from the simplest model on, for as long as the held-out loss falls.
SHRINKAGES = (1.0, 0.7, 0.4, 0.2, 0.08, 0.02, 0.002)
POOLINGS = (32.0, 8.0, 2.0, 0.5, 0.1)
# Descriptors selected on these rows seem to correct each other better than they do. Less shrinkage
# must then lower the loss by this share. More forgoes real correlations.
SELECTED_MARGIN = 0.07


@dataclass(frozen=True, eq=False)
class Shrunk:
    """Settings of `Moments.covariances`, with their calibration and held-out losses."""

    pooling: float
    shrinkage: float
    scales: tuple[float, float]
    log_prior: Array
    losses: Array

    @property
    def independent(self) -> bool:
        return self.shrinkage == 1 and self.pooling == np.inf


def best_shrinkage(
    examples: TrainingSet,
    names: Sequence[str],
    folds: Sequence[Fold],
    discrete: Array | None = None,
) -> Shrunk:
    """`discrete` are the held-out log likelihoods of the network's other nodes, if it has any."""
    values, weights = numbers_of(examples, names), examples.row_weights()
    rows, totals = np.concatenate([fold.test for fold in folds]), examples.class_weights()
    log_shares = np.log(np.maximum(totals / totals.sum(), 1e-30))
    moments = [
        Moments.of(values[f.train], examples.classes[f.train], len(totals), weights[f.train])
        for f in folds
    ]
    tested = [Points(values[fold.test]) for fold in folds]

    def judged(pooling: float, shrinkage: float) -> Shrunk:
        densities = [
            held.log_densities(own.means, own.covariances(pooling, shrinkage))
            for held, own in zip(tested, moments, strict=True)
        ]
        parts = np.array([*([] if discrete is None else [discrete]), np.vstack(densities)])
        scales, log_prior = calibrated(parts, log_shares, examples.classes[rows], weights[rows])
        losses = held_out_losses(np.tensordot(scales, parts, 1) + log_prior, examples, rows)
        both = (1.0 if discrete is None else float(scales[0]), float(scales[-1]))
        return Shrunk(pooling, shrinkage, both, log_prior, losses)

    first, margin = judged(np.inf, SHRINKAGES[0]), SELECTED_MARGIN * examples.selected
    pooled = _descend(first, lambda shrinkage: judged(np.inf, shrinkage), SHRINKAGES[1:], margin)
    return _descend(pooled, lambda pooling: judged(pooling, pooled.shrinkage), POOLINGS)


def _descend(
    best: Shrunk, judged: Callable[[float], Shrunk], values: Sequence[float], margin: float = 0
) -> Shrunk:
    for value in values:
        if (tried := judged(value)).losses.sum() >= (1 - margin) * best.losses.sum():
            break
        best = tried
    return best
