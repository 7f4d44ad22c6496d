"""Running plans on folds. A trial is one plan on one fold; a job is every plan on one fold."""

import hashlib
import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from rulesys.dataset.rows import Dataset
from rulesys.dataset.targets import Targets, training_labels
from rulesys.examples.arrays import Array, softmax
from rulesys.examples.splits import Fold
from rulesys.examples.table import Examples
from rulesys.experiment.economy import Firings, firings_of, with_fewer_rules
from rulesys.learners.discriminant import nested_choices
from rulesys.learners.selection import SAMPLE
from rulesys.model.classifier import Classifier, Fitted
from rulesys.model.fitting import FoldData
from rulesys.model.plans import Plan
from rulesys.model.values import Measurements
from rulesys.pools import is_shipped
from rulesys.workers import Workers

# Past this many measured values, folds are taken one at a time, with the learners side by side.
LARGE = 100_000_000
_CUE_COUNTS = (1, 2, 5, 10, 20, 50, 100, 200, 500)
Selections = dict[str, dict[str, tuple[str, ...]]]
"""What `select` has chosen beforehand, by the `name_of` a fold and the `offer_of` a plan."""


@dataclass(frozen=True, eq=False)
class Trial:
    """A fold's outcome. A refit on all the examples has no test rows, and keeps its model.

    `probabilities` are [rows, classes], if the model has them. Frames are too many to keep them.
    `by_cues` has the classes that a linear discriminant chose from the first few `selected`,
    and `by_rules` those that the model chose with fewer rules.
    """

    chosen: Array
    confidence: Array
    fit_seconds: float = 0.0
    predict_seconds: float = 0.0
    rules: int | None = None
    conditions: int | None = None
    importance: dict[str, float] | None = None
    fitted: Fitted | None = None
    probabilities: Array | None = None
    descriptors: int = 0
    selected: tuple[str, ...] = ()
    by_cues: dict[int, Array] = field(default_factory=dict)
    by_rules: dict[int, Array] = field(default_factory=dict)
    firings: Firings | None = None


@dataclass(frozen=True, eq=False)
class Job:
    """`classes` replace the targets', for a permutation test."""

    fold: Fold
    balanced: bool
    classes: Array | None = None


@dataclass(frozen=True, eq=False)
class JobInputs:
    """What all the jobs of a run share."""

    dataset: Dataset
    targets: Targets
    measured: Measurements
    plans: Sequence[Plan]
    seed: int
    threads: int = 1
    selections: Selections = field(default_factory=dict)


def name_of(fold: Fold) -> str:
    return hashlib.sha256(fold.train.astype(np.int32).tobytes()).hexdigest()


def fold_data(inputs: JobInputs, job: Job) -> FoldData:
    targets = (
        inputs.targets if job.classes is None else replace(inputs.targets, classes=job.classes)
    )
    known = training_labels(inputs.dataset, targets, job.fold)
    selections = inputs.selections[name_of(job.fold)] if inputs.selections else {}
    return FoldData(inputs.measured, known, inputs.seed, job.balanced, selections)


def run_jobs(
    inputs: JobInputs, jobs: Sequence[Job], workers: Workers, stage: str
) -> list[list[Trial]]:
    learners = [plan.entry.learner() for plan in inputs.plans]
    if any(getattr(each, "foreign", not is_shipped(type(each))) for each in learners):
        workers = replace(workers, forks=False)
    if len(inputs.dataset.rows) * len(inputs.measured.values) > LARGE and not workers.client:
        inputs, workers = replace(inputs, threads=workers.jobs), replace(workers, jobs=1)
    return list(workers.map(_run_job, inputs, jobs, stage))


def _run_job(inputs: JobInputs, job: Job) -> list[Trial]:
    fold = fold_data(inputs, job), job.fold.test
    trials = Workers(inputs.threads).map(_run_trial, fold, inputs.plans)
    frames = inputs.dataset.unit == "frame"
    return [replace(trial, probabilities=None) if frames else trial for trial in trials]


def _run_trial(fold: tuple[FoldData, Array], plan: Plan) -> Trial:
    (data, test), started = fold, time.perf_counter()
    classifier = data.fit(plan)
    if not len(test):
        return Trial(
            np.empty(0),
            np.empty(0),
            fitted=classifier.fitted,
            selected=classifier.fitted.selected or (),
            firings=firings_of(data, classifier, test),
        )
    middle = time.perf_counter()
    scores, chosen = classifier.label(data.measured, test)
    trial = trial_of(classifier, scores, chosen, middle - started, time.perf_counter() - middle)
    return replace(
        trial,
        by_cues=_by_cues(data, classifier.plan, test),
        by_rules=with_fewer_rules(data, classifier, test),
        firings=firings_of(data, classifier, test),
    )


def _by_cues(data: FoldData, plan: Plan, test: Array) -> dict[int, Array]:
    if not (most := plan.entry.shared.select):
        return {}
    sizes = [*(size for size in _CUE_COUNTS if size < most), most]
    training = data.training_set(plan, plan.training[0]).sample(SAMPLE)
    tested = Examples(training.columns, training.class_names, test)
    small = np.min_scalar_type(-len(training.class_names))
    return dict(zip(sizes, nested_choices(training, tested, sizes).astype(small), strict=True))


def trial_of(
    classifier: Classifier, scores: Array, chosen: Array, fit_seconds: float, predict_seconds: float
) -> Trial:
    fitted, rows = classifier.fitted, np.arange(len(chosen))
    probabilities = softmax(scores).astype(np.float32) if fitted.probabilistic else None
    confidence = (
        np.full(len(rows), np.nan) if probabilities is None else probabilities[rows, chosen]
    )
    rules = fitted.conditional_rules
    return Trial(
        chosen=chosen.astype(np.int16),
        confidence=confidence.astype(np.float32),
        fit_seconds=fit_seconds,
        predict_seconds=predict_seconds,
        rules=len(rules) if fitted.rules else None,
        conditions=sum(rule.length for rule in rules) if fitted.rules else None,
        importance=fitted.models[0].importance(),
        probabilities=probabilities,
        descriptors=len(classifier.view),
        selected=fitted.selected or (),
    )
