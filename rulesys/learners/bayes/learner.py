"""A network's settings, and learning its structure and parameters."""

from dataclasses import dataclass, replace
from typing import Annotated, Literal

import numpy as np
from annotated_types import Interval

from rulesys.errors import RulesysError
from rulesys.examples.arrays import Array, softmax
from rulesys.examples.coding import MDL
from rulesys.examples.columns import Cutting
from rulesys.examples.table import TrainingSet
from rulesys.learners.bayes.choosing import chosen_network
from rulesys.learners.bayes.discrete import STRENGTHS, DiscreteTree, Strength
from rulesys.learners.bayes.gaussian import fit_gaussians, uncut
from rulesys.learners.bayes.hidden import by_label
from rulesys.learners.bayes.network import Discrete, Network
from rulesys.learners.bayes.parameters import Counts
from rulesys.learners.bayes.structure import STRUCTURES
from rulesys.learners.holdout import FEWEST_TO_HOLD_OUT, inner_folds
from rulesys.learners.protocol import IMPOSSIBLE, Count

MAX_NODES = 1000


@dataclass(frozen=True)
class Bayes:
    """With none of the first six keys, the network is chosen. With any, the rest are a TAN's."""

    structure: Literal["naive", "tan-cmi", "tan-omi", "full"] | None = None
    parameters: Literal["ml", "cl"] | None = None
    nodes: Literal["discrete", "gaussian"] | None = None
    bins: Annotated[int, Interval(ge=2, le=255)] | None = None
    epsilon: Annotated[float, Interval(gt=0, lt=1)] | None = None
    prior: Annotated[float, Interval(gt=0, le=1e9)] | None = None
    hidden: Literal["none", "label"] = "none"
    iterations: Count = 40
    max_examples: Count = 200_000

    def __post_init__(self) -> None:
        if self.nodes == "gaussian" and (self.structure == "tan-omi" or self.parameters == "cl"):
            raise ValueError("tan-omi and cl need `nodes: discrete`")
        if self.nodes != "gaussian" and self.structure == "full":
            raise ValueError("`structure: full` needs `nodes: gaussian`")

    def fit(self, examples: TrainingSet) -> Network:
        if self.hidden == "label":
            hidden, labelled = by_label(examples)
            if len(hidden) > np.count_nonzero(examples.class_counts()):
                return replace(self._network(labelled), hidden=hidden)
        return self._network(examples)

    def _network(self, examples: TrainingSet) -> Network:
        keys = (self.structure, self.parameters, self.nodes, self.bins, self.epsilon, self.prior)
        sample = examples.sample(self.max_examples)
        if any(keys):
            network = self._as_specified(examples, sample)
        else:
            network = chosen_network(sample, self.iterations)
        log_prior = np.where(examples.class_counts() > 0, network.log_prior, IMPOSSIBLE)
        network = replace(network, log_prior=log_prior)
        return replace(network, contributions=_contributions(network, examples))

    def _as_specified(self, examples: TrainingSet, sample: TrainingSet) -> Network:
        structure, gaussian = self.structure or "tan-cmi", self.nodes == "gaussian"
        if len(examples.columns) > MAX_NODES and (structure != "naive" or gaussian):
            message = f"this network would have more than the limit of {MAX_NODES:,} nodes"
            raise RulesysError(message, remedy="Use fewer descriptors, or `structure: naive`.")
        numbers = uncut(examples) if gaussian else []
        rest = sample if self.parameters == "cl" else examples
        log_prior, nodes = self._discrete(rest.reading(set(rest.columns) - set(numbers)), structure)
        gaussians = fit_gaussians(sample, numbers, structure) if numbers else None
        return Network(structure, self.parameters or "ml", log_prior, nodes, gaussians, {})

    def _discrete(
        self, examples: TrainingSet, structure: str
    ) -> tuple[Array, tuple[Discrete, ...]]:
        cutting = Cutting("quantiles", (self.bins,)) if self.bins else MDL
        search = STRUCTURES.get(structure, STRUCTURES["tan-cmi"])
        tree = DiscreteTree.learned(examples, cutting, search, self.epsilon)
        if not tree.codings:
            return Counts.of((), examples).log_prior(), ()
        if self.parameters != "cl":
            tables, log_prior = tree.ml(examples)
            return log_prior, tree.nodes(tables)
        if self.prior or len(examples) < FEWEST_TO_HOLD_OUT:
            strength = Strength(self.prior or STRENGTHS[0])
        else:
            strength = tree.best_strength(examples, inner_folds(examples))
        tables, log_prior = tree.cl(examples, strength, self.iterations)
        return log_prior, tree.nodes(tables)


def _contributions(network: Network, examples: TrainingSet) -> dict[str, float]:
    """How far each descriptor's term favours the right class over its rivals, on average."""
    sample = examples.take(slice(None, None, max(1, len(examples) // 1000)))
    terms, rows = network.terms(sample), np.arange(len(sample))
    scores = terms.sum(axis=1) + network.log_prior
    scores[rows, sample.classes] = -1e30
    margins = terms[rows, :, sample.classes] - np.einsum("rdk,rk->rd", terms, softmax(scores))
    return dict(zip(network.reads(), margins.mean(axis=0).round(3).tolist(), strict=True))
