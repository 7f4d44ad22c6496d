"""Whether a classifier gives a class too often, and more so in one group than in the others.

An example's `excess` is 1 if it was wrongly given the class, -1 if wrongly denied it, and else 0.
`units` number what is resampled, usually speakers.
"""

import numpy as np

from rulesys.evaluation.uncertainty import LEVEL
from rulesys.examples.arrays import Array


def excess_interval(excess: Array, units: Array) -> tuple[float, float] | None:
    """An interval for the mean excess; None if it comes from one unit."""
    if (count := len(np.unique(units))) < 2:
        return None
    own = np.unique(units, return_inverse=True)[1]
    # As in Agresti and Min's interval, half an error each way keeps it open where there is none.
    variance = max(_jackknife(_means_without(excess, own, count)), 1 / (len(excess) + 2) ** 2)
    half, mean = _critical(count, LEVEL) * np.sqrt(variance), excess.mean()
    return float(max(-1, mean - half)), float(min(1, mean + half))


def differs(excess: Array, inside: Array, units: Array, level: float) -> bool:
    """Whether the mean excess inside a group is unlike that outside, beyond chance."""
    fewest = min(len(np.unique(units[side])) for side in (inside, ~inside))
    if fewest < 2:
        return False
    count = int(units.max()) + 1
    own, others = (_means_without(excess[side], units[side], count) for side in (inside, ~inside))
    independent = sum(excess[side].var() / side.sum() for side in (inside, ~inside))
    deviation = np.sqrt(max(_jackknife(own - others), independent))
    gap = abs(excess[inside].mean() - excess[~inside].mean())
    return bool(gap > _critical(fewest, level) * deviation)


def _means_without(values: Array, units: Array, count: int) -> Array:
    """The mean with each unit left out in turn."""
    sums, sizes = np.bincount(units, values, count), np.bincount(units, minlength=count)
    return (sums.sum() - sums) / (sizes.sum() - sizes)


def _jackknife(estimates: Array) -> float:
    return float((len(estimates) - 1) * estimates.var())


def _critical(units: int, level: float) -> float:
    from scipy.special import stdtrit

    return float(stdtrit(units - 1, 1 - level / 2))
