"""Dividing examples into training and test rows. Every function returns positions."""

from dataclasses import dataclass

import numpy as np

from rulesys.examples.arrays import Array


@dataclass(frozen=True, eq=False)
class Fold:
    train: Array
    test: Array


def fold_of(tested: Array) -> Fold:
    return Fold(np.flatnonzero(~tested).astype(np.int32), np.flatnonzero(tested).astype(np.int32))


def cross_folds(groups: Array, classes: Array, folds: int, seed: int) -> list[Fold]:
    """Folds that keep each group whole and spread the classes."""
    order, groups = _shuffled_within_class(groups, classes, seed)
    folds = min(folds, len(order))
    place = np.empty(len(order), np.int32)
    place[order] = np.arange(len(order)) % folds
    return [fold_of(place[groups] == fold) for fold in range(folds)]


def share_fold(groups: Array, classes: Array, share: float, seed: int) -> Fold:
    """One fold that tests a share of the groups, at least one and never all."""
    order, groups = _shuffled_within_class(groups, classes, seed)
    count = min(max(1, round(share * len(order))), len(order) - 1)
    chosen = order[((np.arange(count) + 0.5) * len(order) / count).astype(int)]
    return fold_of(np.isin(groups, chosen))


def first_fold(classes: Array, count: int) -> Fold:
    """Train on the first examples of each class, in the corpus's order."""
    tested = np.ones(len(classes), bool)
    for class_index in np.unique(classes):
        tested[np.flatnonzero(classes == class_index)[:count]] = False
    return fold_of(tested)


def _shuffled_within_class(groups: Array, classes: Array, seed: int) -> tuple[Array, Array]:
    """Groups in random order, those of a single class together; and each row's group from 0."""
    _, first, groups = np.unique(groups, return_index=True, return_inverse=True)
    class_index = classes[first].astype(np.int64)
    class_index[groups[classes != class_index[groups]]] = -1
    order = np.random.default_rng(seed).permutation(len(first))
    return order[np.argsort(class_index[order], kind="stable")], groups
