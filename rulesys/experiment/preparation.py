"""A spec made ready to run: its corpus read, its descriptors checked, and then measured."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from rulesys.corpus.segments import Corpus
from rulesys.corpus.settings import Data
from rulesys.dataset.giveaways import column_roles, default_set, grouped
from rulesys.dataset.mentions import check_mentions
from rulesys.dataset.reading import read_corpus
from rulesys.dataset.rows import Dataset
from rulesys.dataset.targets import Targets, labelled_dataset, training_labels
from rulesys.descriptors.cache import Cache
from rulesys.descriptors.tasks import Sparing
from rulesys.examples.arrays import Array
from rulesys.examples.splits import Fold
from rulesys.model.context import check_context
from rulesys.model.fitting import FoldData
from rulesys.model.plans import Plan, Planner
from rulesys.model.values import Measurements
from rulesys.spec.loader import COLUMNS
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
        """Rows that only show what a speaker is like need only what relative values read."""
        nodes = [node for plan in plans for node in plan.normalisation.inputs(plan.nodes())]
        sparing, idle = None, self.dataset.only_pooled
        if idle is not None and idle.any():
            pooled = {node.key for plan in plans for node in plan.normalisation.inputs(())}
            plain = {n.key for n in nodes if n.type.kind == "number" and not n.type.series}
            sparing = Sparing(frozenset(plain - pooled), ~idle)
        return Measurements.of(nodes, self.dataset, workers, Cache(), sparing)

    @property
    def fields_read(self) -> set[str]:
        return {name for plan in self.plans for node in plan.nodes() for name in node.fields}

    def untested(self, measured: Measurements, rows: Array | None = None) -> FoldData:
        """Every example, or these, for training, with none held out."""
        rows = self.dataset.examples if rows is None else rows
        return FoldData(measured, training_labels(self.dataset, self.targets, Fold(rows, rows[:0])))


def prepare(spec: Spec, copies: bool = False, workers: Workers | None = None) -> Experiment:
    """With `copies`, recordings that repeat others are kept."""
    return prepare_corpus(spec, *read_corpus(spec.data, spec.examples, None, copies, workers))


def prepare_corpus(
    spec: Spec, corpus: Corpus, data: Data, uncoded: Array | bool = False
) -> Experiment:
    """`uncoded` marks rows that have no class and are to be measured too."""
    check_context(corpus, data, spec.examples)
    check_mentions(corpus, data, spec.examples, spec.filters, spec.own_classes)
    dataset, targets = labelled_dataset(corpus, data, spec.examples)
    roles = column_roles(dataset, targets) if data.table else None
    sets = spec.sets
    if roles and not sets:
        sets = {COLUMNS: default_set(roles, data.table or "")}
        dataset = replace(dataset, notes=dataset.notes + roles.notes())
    planner = Planner(corpus, data, spec.examples, sets, targets.names)
    plans = planner.plans(spec.entries)
    defined = [d.node for each in planner.sets.values() for d in each.descriptors.values()]
    nodes = [*defined, *(node for plan in plans for node in plan.nodes())]
    if roles:
        dataset = grouped(dataset, targets, roles, {name for node in nodes for name in node.fields})
    relative = any("relative" in node.uses for node in nodes)
    dataset = dataset.narrowed(relative, dataset.vowels_only, uncoded)
    return Experiment(spec, dataset, targets.on(dataset), planner, plans)
