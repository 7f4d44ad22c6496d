"""A network's settings, and learning its structure and parameters."""

from dataclasses import dataclass, replace
from typing import Annotated, Literal

import numpy as np
from annotated_types import Interval

from rulesys.errors import RulesysError
from rulesys.examples.arrays import Array, softmax
from rulesys.examples.coding import MDL, Coding, encode, fit_codings
from rulesys.examples.columns import Cutting
from rulesys.examples.table import TrainingSet
from rulesys.learners.bayes.conditional import Objective
from rulesys.learners.bayes.gaussian import fit_gaussians
from rulesys.learners.bayes.inference import Tables
from rulesys.learners.bayes.network import Discrete, Network
from rulesys.learners.bayes.parameters import NO_PARENT, Counts
from rulesys.learners.bayes.prior import Prior
from rulesys.learners.bayes.structure import STRUCTURES
from rulesys.learners.holdout import FEWEST_TO_HOLD_OUT, inner_folds
from rulesys.learners.protocol import Count

STRENGTHS = (300.0, 60.0, 12.0, 2.5, 0.5)
MAX_NODES = 1000


@dataclass(frozen=True)
class Bayes:
    structure: Literal["naive", "tan-cmi", "tan-omi", "full"] = "tan-cmi"
    parameters: Literal["ml", "cl"] = "ml"
    nodes: Literal["discrete", "gaussian"] = "discrete"
    bins: Annotated[int, Interval(ge=2, le=255)] | None = None
    epsilon: Annotated[float, Interval(gt=0, lt=1)] | None = None
    prior: Annotated[float, Interval(gt=0, le=1e9)] | None = None
    iterations: Count = 40
    max_examples: Count = 200_000

    def __post_init__(self) -> None:
        if self.nodes != "discrete" and (self.structure == "tan-omi" or self.parameters == "cl"):
            raise ValueError("tan-omi and cl need `nodes: discrete`")
        if self.nodes == "discrete" and self.structure == "full":
            raise ValueError("`structure: full` needs `nodes: gaussian`")

    def fit(self, examples: TrainingSet) -> Network:
        if len(examples.columns) > MAX_NODES and (
            self.structure != "naive" or self.nodes != "discrete"
        ):
            message = f"this network would have more than the limit of {MAX_NODES:,} nodes"
            raise RulesysError(message, remedy="Use fewer descriptors, or `structure: naive`.")
        numbers = [
            n
            for n, c in examples.columns.items()
            if self.nodes != "discrete" and c.symbols is None and not c.by
        ]
        rest = replace(
            examples, columns={n: c for n, c in examples.columns.items() if n not in numbers}
        )
        log_prior, nodes = self._discrete(rest)
        sample = examples.sample(self.max_examples)
        gaussians = fit_gaussians(sample, numbers, self.structure) if numbers else None
        network = Network(self.structure, self.parameters, log_prior, nodes, gaussians, {})
        return replace(network, contributions=_contributions(network, examples))

    def _discrete(self, examples: TrainingSet) -> tuple[Array, tuple[Discrete, ...]]:
        cutting = Cutting("quantiles", (self.bins,)) if self.bins else MDL
        # A descriptor with one symbol says nothing, and would only cut the tree in two.
        codings = tuple(coding for coding in fit_codings(examples, cutting) if coding.size > 1)
        counts = self._counts(codings, examples)
        if not codings:
            return counts.log_prior(), ()
        search = STRUCTURES.get(self.structure, STRUCTURES["tan-cmi"])
        tree = examples.remember(
            (codings, tuple(examples.columns.values()), search, self.epsilon),
            lambda: search(counts),
        )
        order = list(tree)
        parents = [
            NO_PARENT if tree[node] == NO_PARENT else order.index(tree[node]) for node in order
        ]
        codings = tuple(codings[node] for node in order)
        tables = Tables.of([counts.table(node, parent) for node, parent in tree.items()], parents)
        log_prior = counts.log_prior()
        if self.parameters == "cl":
            sample = examples.sample(self.max_examples)
            objective = Objective(tables, log_prior, encode(codings, sample), sample.classes)
            prior = Prior(tables, [coding.symbols is None for coding in codings])
            strength, free = (
                (self.prior, None) if self.prior else self._strength(codings, prior, sample)
            )
            free = objective.minimise(prior, strength, self.iterations, free)
            tables, log_prior = objective.result(objective.beta(prior, free))
        parts = zip(codings, parents, tables.split(tables.entries.astype(np.float32)), strict=True)
        return log_prior, tuple(Discrete(*part) for part in parts)

    def _counts(self, codings: tuple[Coding, ...], examples: TrainingSet) -> Counts:
        sizes = np.array([coding.size for coding in codings])
        return Counts(
            encode(codings, examples),
            sizes,
            examples.classes,
            len(examples.class_names),
            self.epsilon,
        )

    def _strength(
        self, codings: tuple[Coding, ...], prior: Prior, examples: TrainingSet
    ) -> tuple[float, Array | None]:
        """The prior that predicts held-out training examples best, weakening it while that helps.

        Also the free numbers that it led to, from which the fit on all the examples can start.
        """
        if len(examples) < FEWEST_TO_HOLD_OUT:
            return STRENGTHS[0], None
        parents, fitting, judging = prior.tables.parents.tolist(), [], []
        for fold in inner_folds(examples):
            counts, held = (
                self._counts(codings, examples.take(fold.train)),
                examples.take(fold.test),
            )
            tables = Tables.of([counts.table(*link) for link in enumerate(parents)], parents)
            fitting.append(Objective(tables, counts.log_prior(), counts.codes, counts.classes))
            judging.append(
                Objective(tables, counts.log_prior(), encode(codings, held), held.classes)
            )
        best, chosen = np.inf, STRENGTHS[0]
        found: list[Array | None] = [None] * len(fitting)
        for strength in STRENGTHS:
            tried = [
                each.minimise(prior, strength, 10, free)
                for each, free in zip(fitting, found, strict=True)
            ]
            betas = (each.beta(prior, free) for each, free in zip(fitting, tried, strict=True))
            loss = sum(judge(beta)[0] for judge, beta in zip(judging, betas, strict=True))
            if loss > 0.998 * best:
                break
            best, chosen, found = loss, strength, list(tried)
        return chosen, found[0]


def _contributions(network: Network, examples: TrainingSet) -> dict[str, float]:
    """How far each descriptor's term favours the right class over its rivals, on average."""
    sample = examples.take(slice(None, None, max(1, len(examples) // 1000)))
    terms, rows = network.terms(sample), np.arange(len(sample))
    scores = terms.sum(axis=1) + network.log_prior
    scores[rows, sample.classes] = -1e30
    margins = terms[rows, :, sample.classes] - np.einsum("rdk,rk->rd", terms, softmax(scores))
    return dict(zip(network.reads(), margins.mean(axis=0).round(3).tolist(), strict=True))
