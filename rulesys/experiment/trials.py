"""Running plans on folds. A trial is one plan on one fold; a job is every plan on one fold."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from rulesys.descriptors.measuring import Values
from rulesys.examples.arrays import Array, softmax
from rulesys.examples.splits import Fold
from rulesys.experiment.dataset import Dataset
from rulesys.experiment.pipeline import Bench, Fitted
from rulesys.experiment.plans import Plan
from rulesys.learners.charade.ruleset import RuleSet
from rulesys.workers import Workers

# Past this many measured values, folds are taken one at a time, with the learners side by side.
LARGE = 100_000_000


@dataclass(frozen=True, eq=False)
class Trial:
    """A fold's outcome. A refit on all the examples has no test rows, and keeps its model."""

    chosen: Array
    confidence: Array
    fit_seconds: float = 0.0
    predict_seconds: float = 0.0
    rules: int | None = None
    conditions: int | None = None
    importance: dict[str, float] | None = None
    fitted: Fitted | None = None


@dataclass(frozen=True, eq=False)
class Job:
    """`classes` replace the dataset's, for a permutation test."""

    fold: Fold
    classes: Array | None = None


@dataclass(frozen=True, eq=False)
class Material:
    dataset: Dataset
    measured: Values
    plans: Sequence[Plan]
    seed: int
    threads: int = 1


def run_jobs(
    material: Material, jobs: Sequence[Job], workers: Workers, stage: str
) -> list[list[Trial]]:
    if len(material.dataset.rows) * len(material.measured) > LARGE and not workers.client:
        material, workers = replace(material, threads=workers.jobs), replace(workers, jobs=1)
    return list(workers.map(_run_job, material, jobs, stage))


def _run_job(material: Material, job: Job) -> list[Trial]:
    dataset = (
        material.dataset if job.classes is None else replace(material.dataset, classes=job.classes)
    )
    bench = Bench(dataset, material.measured, job.fold.train, job.fold.test, material.seed)
    return list(Workers(material.threads).map(_run_trial, bench, material.plans))


def _run_trial(bench: Bench, plan: Plan) -> Trial:
    started = time.perf_counter()
    fitted = bench.fit(plan)
    if not len(bench.test):
        return Trial(np.empty(0), np.empty(0), fitted=fitted)
    middle = time.perf_counter()
    scores, chosen = bench.label(plan, fitted)
    return trial_of(fitted, scores, chosen, middle - started, time.perf_counter() - middle)


def trial_of(
    fitted: Fitted, scores: Array, chosen: Array, fit_seconds: float, predict_seconds: float
) -> Trial:
    rows = np.arange(len(chosen))
    confidence = (
        softmax(scores)[rows, chosen]
        if fitted.models[0].probabilistic
        else np.full(len(rows), np.nan)
    )
    sets = [model for model in fitted.models if isinstance(model, RuleSet)]
    rules = [rule for model in sets for rule in model.conditional]
    return Trial(
        chosen=chosen.astype(np.int16),
        confidence=confidence.astype(np.float32),
        fit_seconds=fit_seconds,
        predict_seconds=predict_seconds,
        rules=len(rules) if sets else None,
        conditions=sum(rule.length for rule in rules) if sets else None,
        importance=fitted.models[0].importance(),
    )
