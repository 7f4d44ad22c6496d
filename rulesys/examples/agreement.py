"""How far rows that share a value also share their class."""

import numpy as np

from rulesys.examples.arrays import Array

# Agreement is believed once chance would give it less often than about e to minus this.
_SURPRISE = 9.0


def agreement(groups: Array, classes: Array) -> float:
    """From 0, if two rows of a group agree only by chance, to 1 if they always do.

    It is 0 too where most rows are alone in their group, or too few to tell.
    """
    _, group, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    _, cell, alike = np.unique(
        group.astype(np.int64) * (classes.max() + 1) + classes,
        return_inverse=True,
        return_counts=True,
    )
    paired = sizes[group] > 1
    chance = float(((np.bincount(classes) / len(classes)) ** 2).sum())
    if paired.mean() < 0.5 or (len(groups) - len(sizes)) * -np.log(chance) < _SURPRISE:
        return 0.0
    agreeing = ((alike[cell] - 1)[paired] / (sizes[group] - 1)[paired]).mean()
    return max(0.0, float(agreeing - chance) / (1 - chance))
