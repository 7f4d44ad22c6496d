"""The default network: of a few kinds, the one that predicts held-out training examples best."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from rulesys.examples.arrays import Array
from rulesys.examples.coding import MDL, encode
from rulesys.examples.columns import Cutting
from rulesys.examples.splits import Fold
from rulesys.examples.table import TrainingSet
from rulesys.learners.bayes.discrete import DiscreteTree
from rulesys.learners.bayes.gaussian import fit_gaussians, uncut
from rulesys.learners.bayes.network import Network
from rulesys.learners.bayes.parameters import NO_PARENT, Counts
from rulesys.learners.bayes.shrinkage import best_shrinkage
from rulesys.learners.bayes.structure import forest, naive
from rulesys.learners.holdout import inner_folds
from rulesys.learners.screening import screened

# With more descriptors than this, the network takes only those that add to each other. More nodes
# keep more weak cues, in time and storage that grow with their square.
MOST_NODES = 80
# The kinds are compared on at most so many examples. More would favour the richer kinds a little.
COMPARED_ROWS = 12_000
# CL's prior is smooth, so narrow intervals cost time, not accuracy. An arc squares their number.
NAIVE_CUTS = Cutting("quantiles", (12,))
TREE_CUTS = Cutting("quantiles", (6,))


@dataclass(frozen=True, eq=False)
class Candidate:
    """A kind of network: its held-out losses, and how to fit it on all the examples."""

    losses: Array
    fit: Callable[[], Network]


def chosen_network(examples: TrainingSet, iterations: int) -> Network:
    compared = examples.sample(COMPARED_ROWS)
    bare = Network("naive", "ml", Counts.of((), examples).log_prior(), (), None, {})
    if len(examples.columns) > MOST_NODES:
        names = screened(compared, MOST_NODES)
        examples, compared = examples.reading(names), compared.reading(names)
    if np.count_nonzero(compared.class_counts()) < 2:
        return bare
    folds = inner_folds(compared)
    candidates = list(_gaussian(examples, compared, folds))
    # Numbers that were selected for their means suit Gaussian nodes.
    if not (examples.selected and len(uncut(compared)) == len(compared.columns)):
        candidates += _discrete(examples, compared, folds, iterations)
    return min(candidates, key=lambda each: each.losses.sum()).fit() if candidates else bare


def _discrete(
    examples: TrainingSet, compared: TrainingSet, folds: Sequence[Fold], iterations: int
) -> Iterator[Candidate]:
    def candidate(structure: str, tree: DiscreteTree) -> Candidate:
        strength = tree.best_strength(compared, folds)

        def fit() -> Network:
            tables, log_prior = tree.cl(examples, strength, iterations)
            return Network(structure, "cl", log_prior, tree.nodes(tables), None, {})

        assert strength.losses is not None
        return Candidate(strength.losses, fit)

    if (flat := DiscreteTree.learned(compared, NAIVE_CUTS, naive)).codings:
        yield candidate("naive", flat)
    tree = DiscreteTree.learned(compared, TREE_CUTS, forest)
    if any(parent != NO_PARENT for parent in tree.parents):
        yield candidate("tan-cmi", tree)


def _gaussian(
    examples: TrainingSet, compared: TrainingSet, folds: Sequence[Fold]
) -> Iterator[Candidate]:
    """Gaussian nodes for the numbers, beside naive discrete nodes for the rest."""
    if not (numbers := uncut(compared)):
        return
    tree = DiscreteTree.learned(compared.reading(set(compared.columns) - set(numbers)), MDL, naive)
    symbols = [
        tree.ml(compared.take(fold.train))[0].likelihood(
            encode(tree.codings, compared.take(fold.test))
        )
        for fold in (folds if tree.codings else ())
    ]
    best = best_shrinkage(compared, numbers, folds, np.vstack(symbols) if symbols else None)

    def fit() -> Network:
        structure = "naive" if best.independent else "full"
        gaussians = fit_gaussians(examples, numbers, structure, best.pooling, best.shrinkage)
        nodes = tree.nodes(tree.ml(examples)[0]) if tree.codings else ()
        return Network(structure, "ml", best.log_prior, nodes, gaussians, {}, best.scales)

    yield Candidate(best.losses, fit)
