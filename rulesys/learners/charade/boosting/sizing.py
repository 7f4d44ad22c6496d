"""How many rules help, and how far to shrink their weights, judged on inner folds."""

from collections.abc import Callable, Sequence

import numpy as np

from rulesys.examples.arrays import Array
from rulesys.learners.charade.boosting.growing import RuleGrower, extended
from rulesys.learners.charade.boosting.weights import Term

# More rules count as helping only if they remove this share of the held-out error.
WORTH_HAVING = 0.005
PATIENCE = 3


def sizes_to_try(most: int) -> list[int]:
    """Sizes from none to `most`, each about 1.4 times the one before."""
    return sorted({0, *(round(most / 1.4**step) for step in range(int(3 * np.log(most)) + 2))})


def best_settings(
    grower: Callable[[Array, float], RuleGrower],
    held_out: Sequence[Array],
    weights: Array,
    ridges: Sequence[float],
    fewest: int,
    most: int,
) -> tuple[int, float]:
    """The number of rules and the ridge with the least Brier score over some inner folds.

    `grower(held, ridge)` learns as if the rows marked in `held` were not there.
    """
    errors: dict[tuple[int, float], float] = {}
    for ridge in ridges:
        growers = [grower(held, ridge) for held in held_out]
        grown: list[list[Term]] = [[] for _ in growers]
        steps = [each.growing(terms) for each, terms in zip(growers, grown, strict=True)]
        curve: list[float] = []
        for size in sorted({max(fewest, size) for size in sizes_to_try(most)}):
            for each, terms, growing in zip(growers, grown, steps, strict=True):
                each.fit.settle(extended(terms, growing, size))
            curve.append(
                sum(g.fit.brier(held, weights) for g, held in zip(growers, held_out, strict=True))
            )
            errors[size, ridge] = curve[-1]
            if size > 8 and len(curve) - 1 - int(np.argmin(curve)) >= PATIENCE:
                break
    bar = min(errors.values()) * (1 + WORTH_HAVING)
    return min((key for key in errors if errors[key] <= bar), key=lambda key: (key[0], errors[key]))
