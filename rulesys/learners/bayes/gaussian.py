"""Gaussian nodes: each number is normal given the class, with a mean linear in its parents."""

from dataclasses import dataclass

import numpy as np

from rulesys.examples.arrays import Array, require
from rulesys.examples.table import Examples, TrainingSet
from rulesys.learners.bayes.parameters import NO_PARENT
from rulesys.learners.bayes.structure import spanning_tree
from rulesys.learners.densities import Points
from rulesys.learners.moments import POOLING, Moments, numbers_of


@dataclass(frozen=True, eq=False)
class Gaussians:
    """The joint normal that the nodes imply for each class. Parents come before their children."""

    descriptors: tuple[str, ...]
    units: tuple[str, ...]
    parents: tuple[tuple[int, ...], ...]
    means: Array
    covariances: Array

    def __post_init__(self) -> None:
        size = len(self.descriptors)
        require(
            len(self.units) == len(self.parents) == size and self.means.shape[1:] == (size,),
            "means",
        )
        require(self.covariances.shape == (*self.means.shape, size), "covariances")
        require(all(0 <= p < at for at, own in enumerate(self.parents) for p in own), "parents")

    def log_likelihoods(self, examples: Examples) -> Array:
        """The sum of the `terms`, which is far quicker to find than they are."""
        points = Points(numbers_of(examples, self.descriptors))
        return points.log_densities(self.means, self.covariances)

    def terms(self, examples: Examples) -> Array:
        """log p(x | known nodes before it, class), [rows, nodes, classes]; 0 if x is missing."""
        values = numbers_of(examples, self.descriptors)
        terms = np.zeros((*values.shape, len(self.means)))
        gaps = np.packbits(np.isnan(values), axis=1)
        _, pattern = np.unique(
            np.ascontiguousarray(gaps).view(f"V{gaps.shape[1]}"), return_inverse=True
        )
        order = np.argsort(pattern.ravel(), kind="stable")
        for rows in np.split(order, np.flatnonzero(np.diff(pattern.ravel()[order])) + 1):
            known = np.flatnonzero(~np.isnan(values[rows[0]]))
            # Leaving rows and columns out of a covariance integrates their nodes out exactly.
            factors = np.linalg.cholesky(self.covariances[:, known[:, None], known])
            deviations = values[np.ix_(rows, known)] - self.means[:, None, known]
            squares = (deviations @ np.linalg.inv(factors).transpose(0, 2, 1)) ** 2
            scales = np.log(factors.diagonal(axis1=1, axis2=2))[:, None] + np.log(2 * np.pi) / 2
            terms[np.ix_(rows, known)] = (-squares / 2 - scales).transpose(1, 2, 0)
        return terms


def uncut(examples: Examples) -> list[str]:
    """The descriptors that can be Gaussian nodes: numbers without a `by` clause."""
    return [name for name, c in examples.columns.items() if c.symbols is None and not c.by]


def fit_gaussians(
    examples: TrainingSet,
    names: list[str],
    structure: str,
    pooling: float = POOLING,
    shrinkage: float | None = None,
) -> Gaussians:
    values, class_count = numbers_of(examples, names), len(examples.class_names)
    moments = Moments.of(values, examples.classes, class_count, examples.row_weights())
    shares = moments.counts / moments.counts.sum()
    # A class without examples copies another's density, so that no outlier can favour it.
    like = np.where(shares > 0, np.arange(class_count), shares.argmax())
    means, covariances = moments.means[like], moments.covariances(pooling, shrinkage)[like]
    pooled = np.tensordot(shares, covariances, 1)
    relevance = shares @ (means - shares @ means) ** 2 / pooled.diagonal()
    order = np.argsort(-relevance, kind="stable").tolist()
    parents = [tuple(range(at)) if structure == "full" else () for at in range(len(names))]
    if structure == "tan-cmi":
        spread = np.sqrt(covariances.diagonal(axis1=1, axis2=2))
        squared = (covariances / spread[:, :, None] / spread[:, None]) ** 2
        tree = spanning_tree(
            np.tensordot(shares, -np.log(np.maximum(1 - squared, 1e-12)) / 2, 1), order[0]
        )
        order = list(tree)
        parents = [() if tree[node] == NO_PARENT else (order.index(tree[node]),) for node in order]
    covariances = covariances[:, order][:, :, order]
    chosen = tuple(names[node] for node in order)
    units = tuple(examples.columns[name].unit for name in chosen)
    implied = covariances if structure == "full" else _implied(covariances, parents)
    return Gaussians(chosen, units, tuple(parents), means[:, order], implied)


def _implied(covariances: Array, parents: list[tuple[int, ...]]) -> Array:
    """The covariances of the tree whose nodes are regressed on their parents."""
    implied = np.zeros(covariances.shape)
    for node, own in enumerate(parents):
        for parent in own:
            slope = covariances[:, node, parent] / covariances[:, parent, parent]
            implied[:, node, :node] = implied[:, :node, node] = (
                slope[:, None] * implied[:, parent, :node]
            )
        implied[:, node, node] = covariances[:, node, node]
    return implied
