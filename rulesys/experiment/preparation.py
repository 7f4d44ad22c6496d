"""A spec made ready to run: its corpus read, its descriptors checked, and then measured."""

from collections.abc import Sequence
from dataclasses import dataclass

from rulesys.dataset.reading import read_corpus
from rulesys.dataset.rows import Dataset
from rulesys.dataset.targets import Targets, labelled_dataset, training_labels
from rulesys.descriptors.cache import Cache
from rulesys.examples.arrays import Array
from rulesys.examples.splits import Fold
from rulesys.model.fitting import FoldData
from rulesys.model.plans import Plan, Planner, default_sets
from rulesys.model.values import Measurements
from rulesys.spec.settings import Spec
from rulesys.workers import Workers


@dataclass(frozen=True, eq=False)
class Experiment:
    spec: Spec
    dataset: Dataset
    targets: Targets
    planner: Planner
    plans: list[Plan]

    def measure(self, plans: Sequence[Plan], workers: Workers) -> Measurements:
        nodes = (node for plan in plans for node in plan.normalisation.inputs(plan.nodes()))
        return Measurements.of(nodes, self.dataset, workers, Cache())

    def untested(self, measured: Measurements, rows: Array | None = None) -> FoldData:
        """Every example, or these, for training, with none held out."""
        rows = self.dataset.examples if rows is None else rows
        return FoldData(measured, training_labels(self.dataset, self.targets, Fold(rows, rows[:0])))


def prepare(spec: Spec) -> Experiment:
    corpus, data = read_corpus(spec.data, spec.examples)
    dataset, targets = labelled_dataset(corpus, data, spec.examples)
    sets = spec.sets or default_sets(corpus, data, dataset.notes)
    planner = Planner(corpus, data, spec.examples, sets, targets.names)
    plans = planner.plans(spec.entries)
    defined = [d.node for each in planner.sets.values() for d in each.descriptors.values()]
    nodes = [*defined, *(node for plan in plans for node in plan.nodes())]
    relative = any("relative" in node.uses for node in nodes)
    dataset = dataset.narrowed(relative, dataset.vowels_only)
    return Experiment(spec, dataset, targets.on(dataset), planner, plans)
