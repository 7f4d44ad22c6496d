"""Dropping the rules that the others can best make up for."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from rulesys.learners.charade.boosting.weights import Fit, Term

# One rule in so many may be dropped before the weights are refitted. More is slower, and surer.
_BATCH = 8


@dataclass(frozen=True)
class Size:
    """The most rules, and the most conditions in all of them."""

    rules: int
    conditions: float = np.inf

    def is_exceeded(self, terms: Sequence[Term]) -> bool:
        return len(terms) > self.rules or sum(term.length for term in terms) > self.conditions

    def with_spare(self) -> "Size":
        rules, conditions = self.rules, self.conditions
        return Size(rules + max(2, rules // 4), conditions + max(2, conditions / 4))


def prune(fit: Fit, terms: list[Term], size: Size, merit: Callable[[float, Term], float]) -> None:
    """Drop the weakest `terms`: those over the size, and those whose worth leaves no `merit`."""
    while terms and (weakest := _weakest(fit, terms, size, merit)):
        for term in weakest:
            fit.move(term, 0.0)
            terms.remove(term)
        fit.settle(terms, 3)


def _weakest(
    fit: Fit, terms: Sequence[Term], size: Size, merit: Callable[[float, Term], float]
) -> list[Term]:
    """By Hassibi and Stork's saliency, scaled to the exact worth of each rule on its own."""
    count, curvature = len(terms), fit.curvature(terms)
    inverse = np.linalg.inv(curvature)[:count, :count]
    weights = np.array([term.weight for term in terms])
    alone = np.maximum(weights, 1e-9) ** 2 * curvature.diagonal()[:count]
    scales = np.array([fit.worth(term, widening=False) for term in terms]) / alone
    kept, dropped = dict(enumerate(terms)), []
    for _ in range(max(1, count // _BATCH)):
        worths = (scales * weights**2 / np.maximum(inverse.diagonal(), 1e-12)).tolist()
        least, at = min((merit(worths[k], term), k) for k, term in kept.items())
        if least > 0 and not size.is_exceeded(list(kept.values())):
            break
        dropped.append(kept.pop(at))
        column = inverse[at] / inverse[at, at]
        weights -= weights[at] * column
        inverse -= np.outer(column, inverse[at])
    return dropped
