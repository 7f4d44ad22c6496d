"""How few rules would do, and which rules the folds agree on."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rulesys.examples.arrays import Array
from rulesys.examples.rules import Rule
from rulesys.language import printer
from rulesys.model.classifier import Classifier
from rulesys.model.fitting import FoldData

SIZES = (1, 2, 5, 10, 20, 40)
# Rules are compared on about so many rows, and only in models that a person might read whole.
_COMPARED_ROWS = 2000
_MOST_COMPARED = 200
# Two rules are near twins if they fire together with this correlation. Less counts looser likeness.
TWIN = 0.8


@dataclass(frozen=True, eq=False)
class Firings:
    """Where each of a model's rules fires, [rules, rows], on rows that every fold shares."""

    rules: Sequence[Rule]
    fired: Array


def with_fewer_rules(data: FoldData, classifier: Classifier, test: Array) -> dict[int, Array]:
    """For each size, the classes chosen once the model is cut down on its training rows."""
    plan, fitted = classifier.plan, classifier.fitted
    if len(fitted.models) > 1 or not fitted.rules:
        return {}
    smaller = fitted.models[0].reduced(data.training_set(plan, plan.training[0]), SIZES)
    labelled = classifier.label_by_each(data.measured, test, [(m,) for m in smaller.values()])
    small = np.min_scalar_type(-len(classifier.classes))
    return {size: own.astype(small) for size, (_, own) in zip(smaller, labelled, strict=True)}


def firings_of(data: FoldData, classifier: Classifier, test: Array) -> Firings | None:
    system, rows = classifier.fitted.rules, np.sort(np.concatenate([data.known.rows, test]))
    if not system or not system.weighted or not 0 < len(system.conditional) <= _MOST_COMPARED:
        return None
    voters, _ = classifier.voters(data.measured, rows[:: 1 + len(rows) // _COMPARED_ROWS])
    fired = [
        np.all([each.holds(voters.column(each.descriptor)) for each in rule.conditions], axis=0)
        for rule in system.conditional
    ]
    return Firings(system.conditional, np.array(fired))


def recurrence(
    final: Firings | None, folds: Sequence[Firings | None], classes: Sequence[str]
) -> dict[str, int]:
    """For each rule of the final model, the most telling first, how many folds have a near twin.

    A twin counts for most of the same classes, or for the other classes on the other rows.
    """
    if final is None or len(folds) < 2:
        return {}

    def signs(own: Firings) -> Array:
        return np.array([[name in rule.classes for name in classes] for rule in own.rules])

    counts = np.zeros(len(final.rules), int)
    for fold in (fold for fold in folds if fold and fold.fired.shape[1] == final.fired.shape[1]):
        together = _correlations(final.fired, fold.fired)
        alike = _correlations(signs(final), signs(fold))
        counts += ((np.abs(together) >= TWIN) & (alike * np.sign(together) > 0.5)).any(axis=1)
    pull = [rule.weight for rule in final.rules] * final.fired.std(axis=1)
    order = np.argsort(-pull, kind="stable")
    return {printer.rule(final.rules[at]): int(counts[at]) for at in order}


def _correlations(first: Array, second: Array) -> Array:
    centred = [side - side.mean(axis=1, keepdims=True) for side in (first, second)]
    one, other = (c / np.maximum(np.linalg.norm(c, axis=1, keepdims=True), 1e-9) for c in centred)
    return one @ other.T
