"""How far Gaussian nodes' covariances lean on the pooled one, and that on its diagonal."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from rulesys.examples.arrays import Array
from rulesys.examples.splits import Fold
from rulesys.examples.table import TrainingSet
from rulesys.learners.bayes.calibration import calibrated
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

    def judged(pooling: float, shrinkage: float) -> Shrunk:
        densities = [
            log_densities(values[fold.test], own, pooling, shrinkage)
            for fold, own in zip(folds, moments, strict=True)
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


def log_densities(values: Array, moments: Moments, pooling: float, shrinkage: float) -> Array:
    """[rows, classes], up to a constant for each row. Missing values are integrated out."""
    centre, missing = moments.counts @ moments.means / moments.counts.sum(), np.isnan(values)
    values, means = np.nan_to_num(values - centre), moments.means - centre
    if pooling == np.inf and not missing.any():
        directions = np.linalg.solve(moments.pooled(shrinkage), means.T)
        return values @ directions - (means.T * directions).sum(axis=0) / 2
    covariances, gaps = moments.covariances(pooling, shrinkage), list(_gaps(missing))
    densities = np.empty((len(means), len(values)))
    for own, mean, covariance in zip(densities, means, covariances, strict=True):
        precision, deviations = np.linalg.inv(covariance), (values - mean) * ~missing
        pulls = deviations @ precision
        own[:] = np.einsum("rd,rd->r", pulls, deviations) + np.linalg.slogdet(covariance)[1]
        # The Schur complement of the missing block turns the joint density into the marginal.
        for rows, patterns, pattern in gaps:
            blocks = precision[patterns[:, :, None], patterns[:, None]]
            pull = pulls[rows[:, None], patterns[pattern]]
            own[rows] += np.linalg.slogdet(blocks)[1][pattern] - np.einsum(
                "ra,rab,rb->r", pull, np.linalg.inv(blocks)[pattern], pull
            )
    return densities.T / -2


def _gaps(missing: Array) -> Iterator[tuple[Array, Array, Array]]:
    """For each number of missing values: its rows, the columns that go missing, and each row's."""
    counts = missing.sum(axis=1)
    for count in np.unique(counts[counts > 0]):
        rows = np.flatnonzero(counts == count)
        columns = np.nonzero(missing[rows])[1].reshape(-1, count)
        patterns, pattern = np.unique(columns, axis=0, return_inverse=True)
        yield rows, patterns, pattern.ravel()
