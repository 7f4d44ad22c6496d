"""Which of very many descriptors tell the classes apart better than the luckiest would."""

import numpy as np

from rulesys.examples.arrays import Array
from rulesys.examples.table import TrainingSet
from rulesys.learners.moments import numbers_of

# The share of the chosen descriptors that may be there by chance. More keeps weaker cues too.
FALSE_DISCOVERIES = 0.1
# Steps taken past the last that passed its test: cues may only stand out once others are known.
LOOK_AHEAD = 8
_BINS = 4


def screened(examples: TrainingSet, most: int) -> set[str]:
    """At most `most` descriptors, and none if nothing stands out.

    Numbers enter by stepwise discriminant analysis. Then come those that it cannot judge: symbols,
    and numbers whose classes differ in some other way than their means.
    """
    names = list(examples.columns)
    numbers = [name for name in names if examples.columns[name].symbols is None]
    chosen, linear = [], {}
    if numbers:
        positions, alone = _stepwise(numbers_of(examples, numbers), examples.classes, most)
        chosen, linear = [numbers[at] for at in positions], dict(zip(numbers, alone, strict=True))
    chances = _dependence(examples)
    bar = FALSE_DISCOVERIES / len(names)
    ranked = [names[at] for at in np.argsort(chances, kind="stable")]
    others = [
        name
        for name in ranked[: np.count_nonzero(chances < bar)]
        if linear.get(name, 1) > np.sqrt(bar)
    ]
    kept = chosen[: max(most // 2, most - len(others))]
    return set(list(dict.fromkeys(kept + others))[:most])


def _stepwise(values: Array, classes: Array, most: int) -> tuple[list[int], Array]:
    """The columns that add to each other by Wilks's Λ, and each column's p value on its own."""
    from scipy.special import fdtrc

    _, classes, counts = np.unique(classes, return_inverse=True, return_counts=True)
    known = ~np.isnan(values)
    total = np.nan_to_num(values - np.nansum(values, axis=0) / np.maximum(known.sum(axis=0), 1))
    total /= np.maximum(np.linalg.norm(total, axis=0), 1e-30)
    members = classes == np.arange(len(counts))[:, None]
    within = total - (members @ total / counts[:, None])[classes]
    between, spare = max(1, len(counts) - 1), len(classes) - len(counts)

    def chance(ratio: Array, given: int) -> Array:
        freedom = max(1, spare - given)
        return fdtrc(between, freedom, np.maximum(ratio - 1, 0) * freedom / between)

    # What is left of each column's sums of squares, by a Cholesky factor that grows with each step.
    both, steps = (total, within), max(1, min(most, spare // 2))
    left = np.array([(part**2).sum(axis=0) for part in both]) + 1e-6
    factors = np.zeros((2, steps, values.shape[1]))
    alone = chance(left[0] / left[1], 0)
    # Benjamini and Hochberg: the more descriptors plainly matter, the less each has to prove.
    bars = FALSE_DISCOVERIES * np.arange(1, len(alone) + 1) / len(alone)
    bar = bars[np.flatnonzero(np.sort(alone) <= bars).max(initial=0)]
    chosen: list[int] = []
    passed = 0
    while len(chosen) < min(steps, passed + LOOK_AHEAD, values.shape[1]):
        ratios, step = np.where(left[0] > 1e-4, left[0] / left[1], 0), len(chosen)
        ratios[chosen] = -1
        chosen.append(best := int(ratios.argmax()))
        passed = len(chosen) if chance(ratios[best], step) <= bar else passed
        for part, factor, rest in zip(both, factors, left, strict=True):
            products = part[:, best] @ part - factor[:step, best] @ factor[:step]
            factor[step] = products / np.sqrt(rest[best])
            rest[:] = np.maximum(rest - factor[step] ** 2, 1e-6)
    del chosen[passed:]
    while chosen:
        ridge = 1e-6 * np.eye(len(chosen))
        inverses = [np.linalg.inv(p[:, chosen].T @ p[:, chosen] + ridge).diagonal() for p in both]
        ratios = inverses[1] / inverses[0]
        if chance(ratios.min(), len(chosen) - 1) <= bar:
            break
        del chosen[int(ratios.argmin())]
    return chosen, alone


def _dependence(examples: TrainingSet) -> Array:
    """Each descriptor's p value by Pearson's χ², over its symbols or quartiles, and its gaps."""
    from scipy.special import chdtrc

    _, classes, counts = np.unique(examples.classes, return_inverse=True, return_counts=True)
    statistics = []
    for name in examples.columns:
        column = examples.column(name)
        if column.symbols is None:
            cuts = np.sort(column.values)[np.arange(1, _BINS) * len(classes) // _BINS]
            codes = np.where(np.isnan(column.values), 0, 1 + np.searchsorted(cuts, column.values))
        else:
            codes = column.codes() + 1
        cells = np.bincount(
            codes * len(counts) + classes, minlength=(codes.max() + 1) * len(counts)
        )
        seen = cells.reshape(-1, len(counts))
        seen = seen[seen.any(axis=1)]
        expected = np.outer(seen.sum(axis=1), counts) / len(classes)
        freedom = max(1, (len(seen) - 1) * (len(counts) - 1))
        statistics.append((freedom, ((seen - expected) ** 2 / expected).sum()))
    return chdtrc(*np.transpose(statistics))
