"""The model: a class node, a tree of discrete nodes, and Gaussian nodes beside it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from rulesys.examples.arrays import Array, require
from rulesys.examples.coding import Coding, encode
from rulesys.examples.table import Examples
from rulesys.learners.bayes.bif import bif
from rulesys.learners.bayes.gaussian import Gaussians
from rulesys.learners.bayes.hidden import by_likeliest_label
from rulesys.learners.bayes.inference import Tables
from rulesys.learners.bayes.outline import outline
from rulesys.learners.bayes.parameters import NO_PARENT
from rulesys.learners.hidden.labels import HiddenLabels
from rulesys.learners.holdout import summed_out
from rulesys.learners.outline import Graph, Outline
from rulesys.learners.protocol import Evidence, Model
from rulesys.records.base import Document
from rulesys.records.learned import NetworkRecord

_BLOCK_ROWS = 16_000


@dataclass(frozen=True, eq=False)
class Discrete:
    """`parent` is an earlier node's position. `table` holds logs, [parent, x, class]."""

    coding: Coding
    parent: int
    table: Array


@dataclass(frozen=True, eq=False)
class Network(Model):
    """`contributions` are each descriptor's mean evidence for the right class, in nats.

    `structure` and `parameters` name the methods that learned it. The log likelihoods of the
    discrete and of the Gaussian nodes are multiplied by `scales`, which calibrate them.
    With `hidden`, the prior and the nodes have a column for each of its labels, not each class.
    """

    structure: str
    parameters: str
    log_prior: Array
    nodes: tuple[Discrete, ...]
    gaussians: Gaussians | None
    contributions: dict[str, float]
    scales: tuple[float, float] = (1.0, 1.0)
    hidden: HiddenLabels | None = None

    def __post_init__(self) -> None:
        class_count = self.log_prior.size
        require(
            self.log_prior.ndim == 1
            and (not self.gaussians or len(self.gaussians.means) == class_count),
            "prior",
        )
        for at, node in enumerate(self.nodes):
            require(NO_PARENT <= node.parent < at, "a parent must come before its child")
            given = 1 if node.parent == NO_PARENT else self.nodes[node.parent].coding.size
            require(
                node.table.shape == (given, node.coding.size, class_count),
                "a table has the wrong shape",
            )

    @property
    def probabilistic(self) -> bool:
        return True

    @cached_property
    def tables(self) -> Tables:
        return Tables.of([node.table for node in self.nodes], [node.parent for node in self.nodes])

    def codes(self, examples: Examples) -> Array:
        return encode([node.coding for node in self.nodes], examples)

    def scores(self, examples: Examples) -> Array:
        scores = self._log_joint(examples)
        if self.hidden:
            return summed_out(scores, self.hidden.classes, len(examples.class_names))
        return scores

    def hidden_scores(self, examples: Examples) -> tuple[HiddenLabels, Array] | None:
        return (self.hidden, self._log_joint(examples)) if self.hidden else None

    def _log_joint(self, examples: Examples) -> Array:
        scores = np.tile(self.log_prior, (len(examples), 1))
        for part in (slice(at, at + _BLOCK_ROWS) for at in range(0, len(examples), _BLOCK_ROWS)):
            some = examples.take(part)
            if self.nodes:
                scores[part] += self.scales[0] * self.tables.likelihood(self.codes(some))
            if self.gaussians:
                scores[part] += self.scales[1] * self.gaussians.log_likelihoods(some)
        return scores

    def terms(self, examples: Examples) -> Array:
        """[rows, descriptors in the order of `reads`, classes]."""
        parts = [np.zeros((len(examples), 0, len(self.log_prior)))]
        parts += [self.scales[0] * self.tables.terms(self.codes(examples))] if self.nodes else []
        parts += [self.scales[1] * self.gaussians.terms(examples)] if self.gaussians else []
        return np.concatenate(parts, axis=1)

    def evidence(self, example: Examples) -> list[Evidence]:
        terms = zip(self.reads(), self.terms(example)[0], strict=True)
        nodes = [Evidence(name, term) for name, term in terms]
        if self.hidden:
            return by_likeliest_label(self.hidden, nodes, self.log_prior, len(example.class_names))
        return [*nodes, Evidence(None, self.log_prior, "class prior")]

    def check(self, classes: Sequence[str]) -> None:
        if self.hidden:
            self.hidden.check(len(classes), classless=False)
        size = len(self.hidden or classes)
        require(len(self.log_prior) == size, "the prior does not fit the classes")
        require(all(np.isfinite(node.table).all() for node in self.nodes), "a table has a gap")
        require(np.isfinite(self.scales).all(), "a scale is not a number")
        if self.gaussians:
            np.linalg.cholesky(self.gaussians.covariances)

    def can_score(self, examples: Examples) -> bool:
        symbolic = {
            node.coding.descriptor for node in self.nodes if node.coding.symbols is not None
        }
        return all(
            (examples.columns[name].symbols is not None) == (name in symbolic)
            for name in self.reads()
        )

    def reads(self) -> Sequence[str]:
        return [node.coding.descriptor for node in self.nodes] + list(
            self.gaussians.descriptors if self.gaussians else ()
        )

    def parents(self) -> dict[str, list[str]]:
        """Each descriptor's parents besides the class."""
        names = self.reads()
        positions = [[] if node.parent == NO_PARENT else [node.parent] for node in self.nodes]
        positions += [
            [len(self.nodes) + p for p in own]
            for own in (self.gaussians.parents if self.gaussians else ())
        ]
        return {name: [names[p] for p in own] for name, own in zip(names, positions, strict=True)}

    def as_graph(self) -> Graph:
        return Graph(self.parents(), self.contributions, bool(self.hidden))

    def as_outline(self, classes: Sequence[str], only: str | None, whole: bool) -> Outline:
        return outline(self, classes, only, whole)

    def as_text(self, format: str, classes: Sequence[str]) -> str | None:
        return bif(self, classes) if format == "bif" else None

    def count_parameters(self) -> int:
        links = sum(len(own) + 2 for own in self.gaussians.parents) if self.gaussians else 0
        return sum(node.table.size for node in self.nodes) + links * len(self.log_prior)

    def to_record(self) -> Document:
        return NetworkRecord.of(self).model_dump(mode="json")

    @classmethod
    def from_record(cls, stored: Document) -> Self:
        record = NetworkRecord.model_validate(stored)
        nodes = tuple(Discrete(n.coding.into(Coding), n.parent, n.table) for n in record.nodes)
        gaussians = record.gaussians.into(Gaussians) if record.gaussians else None
        hidden = record.hidden.into(HiddenLabels) if record.hidden else None
        return record.into(cls, nodes=nodes, gaussians=gaussians, hidden=hidden)

    def importance(self) -> dict[str, float]:
        return {name: max(0.0, value) for name, value in self.contributions.items()}
