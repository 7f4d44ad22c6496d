"""Learning the discrete nodes: their tree, and their tables by ML or CL."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rulesys.examples.arrays import Array
from rulesys.examples.coding import Coding, encode, fit_codings
from rulesys.examples.columns import Cutting
from rulesys.examples.splits import Fold
from rulesys.examples.table import TrainingSet
from rulesys.learners.bayes.conditional import Objective
from rulesys.learners.bayes.inference import Tables
from rulesys.learners.bayes.network import Discrete
from rulesys.learners.bayes.parameters import NO_PARENT, Counts
from rulesys.learners.bayes.prior import Prior
from rulesys.learners.bayes.structure import Tree
from rulesys.learners.holdout import held_out_losses

STRENGTHS = (300.0, 60.0, 12.0, 2.5, 0.5)


@dataclass(frozen=True, eq=False)
class Strength:
    """A strength for CL's prior, and the held-out losses that it gave.

    `free` are numbers from which a fit on all the examples can start.
    """

    value: float
    free: Array | None = None
    losses: Array | None = None


@dataclass(frozen=True, eq=False)
class DiscreteTree:
    """Nodes without their tables. A parent is an earlier node's position."""

    codings: tuple[Coding, ...]
    parents: tuple[int, ...]
    epsilon: float | None = None

    @staticmethod
    def learned(
        examples: TrainingSet,
        cutting: Cutting,
        search: Callable[[Counts], Tree],
        epsilon: float | None = None,
    ) -> "DiscreteTree":
        # A descriptor with one symbol says nothing, and would only cut the tree in two.
        codings = tuple(coding for coding in fit_codings(examples, cutting) if coding.size > 1)
        tree = examples.remember(
            (codings, tuple(examples.columns.values()), search, epsilon),
            lambda: search(Counts.of(codings, examples, epsilon)) if codings else {},
        )
        position = {node: at for at, node in enumerate(tree)} | {NO_PARENT: NO_PARENT}
        parents = tuple(position[parent] for parent in tree.values())
        return DiscreteTree(tuple(codings[node] for node in tree), parents, epsilon)

    def ml(self, examples: TrainingSet) -> tuple[Tables, Array]:
        """The tables and the class's log prior, by counting."""
        counts = Counts.of(self.codings, examples, self.epsilon)
        tables = [counts.table(*link) for link in enumerate(self.parents)]
        return Tables.of(tables, self.parents), counts.log_prior()

    def cl(
        self, examples: TrainingSet, strength: Strength, iterations: int
    ) -> tuple[Tables, Array]:
        """The same, moved from the counts to classify the examples best."""
        objective = self._objective(*self.ml(examples), examples)
        free = objective.minimise(self._prior, strength.value, iterations, strength.free)
        return objective.result(objective.beta(self._prior, free))

    def nodes(self, tables: Tables) -> tuple[Discrete, ...]:
        split = tables.split(tables.entries.astype(np.float32))
        return tuple(map(Discrete, self.codings, self.parents, split))

    def best_strength(self, examples: TrainingSet, folds: Sequence[Fold]) -> Strength:
        """The prior that predicts held-out examples best, weakening it while that helps."""
        fitting, judging = [], []
        for fold in folds:
            train = examples.take(fold.train)
            counted = self.ml(train)
            fitting.append(self._objective(*counted, train))
            judging.append(self._objective(*counted, examples.take(fold.test)))
        best, rows = Strength(STRENGTHS[0]), np.concatenate([fold.test for fold in folds])
        found: list[Array | None] = [None] * len(folds)
        for value in STRENGTHS:
            tried = [
                each.minimise(self._prior, value, 10, free)
                for each, free in zip(fitting, found, strict=True)
            ]
            scores = [
                judge.scores(each.beta(self._prior, free))
                for judge, each, free in zip(judging, fitting, tried, strict=True)
            ]
            losses = held_out_losses(np.vstack(scores), examples, rows)
            if best.losses is not None and losses.sum() > 0.998 * best.losses.sum():
                break
            best, found = Strength(value, tried[0], losses), list(tried)
        return best

    @cached_property
    def _prior(self) -> Prior:
        sizes = [coding.size for coding in self.codings]
        return Prior(sizes, self.parents, [coding.ordered for coding in self.codings])

    def _objective(self, tables: Tables, log_prior: Array, examples: TrainingSet) -> Objective:
        codes = encode(self.codings, examples)
        return Objective(tables, log_prior, codes, examples.classes, examples.weights)
