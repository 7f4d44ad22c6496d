"""A spec made ready to run: its corpus read, its descriptors checked, and then measured."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from rulesys.descriptors.cache import Cache
from rulesys.descriptors.measuring import Values, measure
from rulesys.experiment.dataset import Dataset, dataset_of, read_corpus
from rulesys.experiment.plans import Plan, Planner, default_sets
from rulesys.language.graph import Node
from rulesys.spec.settings import Spec
from rulesys.workers import Workers


@dataclass(frozen=True, eq=False)
class Study:
    spec: Spec
    dataset: Dataset
    planner: Planner
    plans: list[Plan]

    def measure(self, plans: Sequence[Plan], workers: Workers) -> Values:
        nodes: list[Node] = [node for plan in plans for node in plan.finishing.inputs(plan.nodes())]
        data = self.dataset
        return measure(nodes, data.corpus.recordings, data.rows, data.data.rate, workers, Cache())


def prepare(spec: Spec) -> Study:
    corpus, data = read_corpus(spec.data, spec.examples)
    dataset = dataset_of(corpus, data, spec.examples)
    sets = spec.sets or default_sets(corpus, data, dataset.notes)
    planner = Planner(corpus, data, spec.examples, sets, dataset.class_names)
    plans = planner.plans(spec.entries)
    relative = any(
        "relative" in d.node.uses
        for each in planner.sets.values()
        for d in each.descriptors.values()
    )
    relative = relative or any(plan.finishing.relatives for plan in plans)
    return Study(spec, narrowed(dataset, relative), planner, plans)


def narrowed(dataset: Dataset, relative: bool) -> Dataset:
    """The rows to measure: the examples and, for relative values, the rest of their pool."""
    if dataset.unit == "frame":
        # New audio has no labels to choose frames by, so learning does not choose either.
        return replace(dataset, pooled=np.ones(len(dataset.rows), bool))
    return dataset.only(dataset.pooled if relative else dataset.classes >= 0)
