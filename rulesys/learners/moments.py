"""Each class's mean and covariance, from few examples and with values missing."""

import numpy as np

from rulesys.examples.arrays import Array

# A class's covariance leans on the pooled one as if that were this many examples a descriptor.
POOLING = 4.0


def class_moments(values: Array, classes: Array, class_count: int) -> tuple[Array, Array]:
    """Means [classes, descriptors], and covariances drawn toward the pooled one."""
    known, size = ~np.isnan(values), values.shape[1]
    overall = np.nansum(values, axis=0) / np.maximum(known.sum(axis=0), 1)
    centred = np.where(known, values - overall, 0)
    members = (classes == np.arange(class_count)[:, None]).astype(float)
    means = members @ centred / np.maximum(members @ known, 1)
    # Scaling for the share that is missing keeps the matrix positive definite.
    scaled = (centred - means[classes]) * known / np.sqrt(np.maximum(known.mean(axis=0), 1e-3))
    scatters = np.array([scaled[classes == k].T @ scaled[classes == k] for k in range(class_count)])
    pooled = scatters.sum(axis=0) / max(1, len(values) - class_count)
    shrink = size / (size + len(values))
    floor = 1e-4 * centred.var(axis=0) + 1e-12
    pooled = (1 - shrink) * pooled + np.diag(shrink * pooled.diagonal() + floor)
    counts = members.sum(axis=1)[:, None, None]
    return means + overall, (scatters + POOLING * size * pooled) / (counts + POOLING * size)
