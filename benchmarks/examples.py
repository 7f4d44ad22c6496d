"""Examples for the learners, measured through the description language."""

from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.corpora import timit
from benchmarks.runner import Setting
from rulesys.examples.arrays import Array
from rulesys.examples.splits import share_fold
from rulesys.examples.table import TrainingSet
from rulesys.experiment.preparation import Experiment, prepare
from rulesys.learners.protocol import Model
from rulesys.spec.loader import load_spec
from rulesys.workers import Workers


def experiment_of(descriptors: Any = None, root: Path | None = None, **sections: Any) -> Experiment:
    """A spec with one set of descriptors, checked and with its labels read."""
    sets = {"descriptors": {"timed": descriptors}} if descriptors else {}
    return prepare(load_spec({**sections, **sets, "learners": {"any": {"type": "bayes"}}}, root))


def measured(experiment: Experiment) -> TrainingSet:
    """Read the audio and compute the descriptors, on one thread."""
    (plan,) = experiment.plans
    data = experiment.untested(experiment.measure([plan], Workers()))
    return data.training_set(plan, plan.training[0])


def matrix(examples: TrainingSet) -> Array:
    return np.column_stack([examples.values(name) for name in examples.columns])


def split(examples: TrainingSet, groups: Array, seed: int = 0) -> tuple[TrainingSet, TrainingSet]:
    fold = share_fold(groups, examples.classes, 0.25, seed)
    return examples.take(fold.train), examples.take(fold.test)


@cache
def frames(
    setting: Setting, descriptors: str, whole_rows: bool = True, seed: int = 0
) -> tuple[TrainingSet, TrainingSet]:
    """TIMIT's frames in six classes; a quarter of the recordings are held out."""
    data = {"root": timit(setting), "labels": {"extension": "phn"}, "classes": "timit-6"}
    experiment = experiment_of(
        {"file": descriptors}, data=data, examples={"unit": "frame", "every": "8 ms"}
    )
    examples = measured(experiment)
    if whole_rows:
        examples = examples.take(np.flatnonzero(np.isfinite(matrix(examples)).all(axis=1)))
    return split(examples, experiment.dataset.groups("recording")[examples.index], seed)


def table(setting: Setting, name: str) -> TrainingSet:
    examples = measured(experiment_of(data={"table": setting.data / "tables" / name}))
    return examples.sample(800) if setting.quick else examples


def afresh(examples: TrainingSet) -> TrainingSet:
    """The same rows, without the cuts and trees that earlier fits left for reuse."""
    return examples.take(slice(None))


def accuracy(model: Model, examples: TrainingSet) -> float:
    return float((model.scores(examples).argmax(axis=1) == examples.classes).mean())
