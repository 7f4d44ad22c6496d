"""Intervals and paired tests. Counts are [groups, classes]; a group is usually a speaker."""

import itertools
from functools import lru_cache

import numpy as np

from rulesys.evaluation.metrics import accuracy
from rulesys.examples.arrays import Array

DRAWS = 2000
LEVEL = 0.05
# With fewer groups, no pattern of signs is rare enough for a paired test to reject.
FEWEST_GROUPS = 8
MOST_GROUPS = 400
_TINY = 1e-12


def interval(
    correct: Array, totals: Array, balanced: bool = False, level: float = LEVEL
) -> tuple[float, float]:
    """An interval that misses with chance `level`, by a studentised bootstrap over groups.

    Percentiles of the bootstrap are too narrow with few speakers. So the spread between groups
    becomes an effective number of examples for Wilson's interval (Korn and Graubard), and the
    bootstrap gives the critical value, which is never taken below Student's t.
    """
    from scipy.special import stdtrit

    groups = len(totals)
    if groups < 2:
        return 0.0, 1.0
    if not balanced:
        correct, totals = correct.sum(axis=1, keepdims=True), totals.sum(axis=1, keepdims=True)
    (share,), (examples,) = _estimates(np.ones((1, groups)), correct, totals)
    shares, sizes = _estimates(_resamples(groups), correct, totals)
    statistics = (shares - share) ** 2 * sizes / max(share * (1 - share), _TINY)
    critical = max(np.quantile(statistics, 1 - level), stdtrit(groups - 1, 1 - level / 2) ** 2)
    weight = critical / examples
    middle, half = share + weight / 2, np.sqrt(weight * share * (1 - share) + weight**2 / 4)
    low, high = np.clip(np.array([middle - half, middle + half]) / (1 + weight), 0, 1).tolist()
    return low, high


def _estimates(picks: Array, correct: Array, totals: Array) -> tuple[Array, Array]:
    """For each row of picks, the mean recall and how many independent examples it is worth."""
    hits, counts = picks @ correct, picks @ totals
    present, groups = counts > 0, len(totals)
    weights = present / np.maximum(counts, 1) / present.sum(axis=1, keepdims=True)
    recalls, shares = hits / np.maximum(counts, 1), accuracy(hits, counts, balanced=True)
    influences = weights @ correct.T - (weights * recalls) @ totals.T
    variances = (picks * influences**2).sum(axis=1) * groups / (groups - 1)
    independent = 1 / (weights**2 * counts).sum(axis=1)
    return shares, np.minimum(independent, (shares * (1 - shares) + _TINY) / (variances + _TINY**2))


@lru_cache(maxsize=4)
def _resamples(groups: int) -> Array:
    """How often each group is picked, in each draw of the bootstrap."""
    picks = np.random.default_rng(0).multinomial(groups, np.full(groups, 1 / groups), DRAWS)
    return picks.astype(float)


def against_best(correct: Array, totals: Array, balanced: bool = False) -> tuple[int, Array]:
    """The best of several learners, [learners, groups, classes], and each one's p against it.

    The test flips the sign of each group's difference. The best was chosen after looking, so p
    is corrected over every pair of learners, by the largest statistic among them (Westfall-Young).
    """
    by_class = totals.sum(axis=0)
    scores = correct @ (1 / np.maximum(by_class, 1) if balanced else np.ones(len(by_class)))
    best = int(scores.sum(axis=1).argmax())

    def standardised(differences: Array) -> Array:
        return differences / np.maximum(np.linalg.norm(differences, axis=-1, keepdims=True), 1e-12)

    if len(scores) == 1:
        return best, np.ones(1)
    pairs = standardised(np.array([a - b for a, b in itertools.combinations(scores, 2)]))
    signs = np.random.default_rng(0).choice([-1.0, 1.0], (len(totals), DRAWS))
    largest = np.abs(pairs @ signs).max(axis=0)
    observed = np.abs(standardised(scores[best] - scores).sum(axis=1))
    return best, (1 + (largest >= observed[:, None] - 1e-9).sum(axis=1)) / (1 + DRAWS)


def resampling_groups(levels: dict[str, Array]) -> tuple[str, Array]:
    """The first level with enough groups, and each row's group. Very many are merged at random."""
    for name, values in levels.items():  # noqa: B007
        distinct, groups = np.unique(values, return_inverse=True)
        if len(distinct) >= FEWEST_GROUPS:
            break
    return name, (np.random.default_rng(0).permutation(len(distinct)) % MOST_GROUPS)[groups]


def shuffled_within(classes: Array, units: Array, blocks: Array, rng: np.random.Generator) -> Array:
    """Classes exchanged among the units of each block. A unit's rows keep one class."""
    _, first, unit = np.unique(units, return_index=True, return_inverse=True)
    by_block = np.argsort(blocks[first], kind="stable")
    drawn = np.empty(len(first), classes.dtype)
    drawn[by_block] = classes[first][np.lexsort((rng.random(len(first)), blocks[first]))]
    return drawn[unit]
