"""`select` on a large corpus: each fold chooses on a sample, before the rest is measured."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from rulesys.dataset.rows import Dataset
from rulesys.examples.arrays import Array
from rulesys.examples.splits import Fold
from rulesys.experiment.preparation import Experiment
from rulesys.experiment.trials import Job, JobInputs, Selections, fold_data, name_of
from rulesys.learners.selection import SAMPLE
from rulesys.model.fitting import offer_of
from rulesys.model.plans import Plan
from rulesys.workers import Workers

# Up to this many values, all the candidates are measured, and the cache serves any other classes.
MOST_VALUES = 100_000_000
# The sample is made of stretches this long, from so many speakers where they have enough. Longer
# stretches are quicker to measure, and fewer speakers are each heard better.
STRETCH_MS, SPEAKERS = 3000, 200
# Rows beside the sample's examples that show what its speakers are like.
MOST_OTHERS = 25_000


def is_large(experiment: Experiment, plans: Sequence[Plan]) -> bool:
    """Shuffled classes choose anew each time, so they need all the candidates."""
    dataset, selecting = experiment.dataset, [plan for plan in plans if plan.entry.shared.select]
    nodes = {node.key for plan in selecting for node in plan.normalisation.inputs(plan.nodes())}
    many = len(nodes) * len(dataset.rows) > MOST_VALUES
    return many and dataset.unit != "row" and not experiment.spec.evaluation.permutations


def preselected(
    experiment: Experiment, plans: Sequence[Plan], folds: Sequence[Job], workers: Workers
) -> tuple[list[Plan], Selections]:
    """Each plan with only the descriptors that some fold selects; and what each fold selects."""
    dataset, seed = experiment.dataset, experiment.spec.evaluation.seed
    selecting = [plan for plan in plans if plan.entry.shared.select]
    turns = _turns(dataset, np.random.default_rng(seed))
    samples = [_earliest(job.fold.train, turns) for job in folds]
    small, kept = _narrowed(dataset, np.concatenate(samples), turns)
    targets = replace(experiment.targets, classes=experiment.targets.classes[kept])
    measured = replace(experiment, dataset=small).measure(selecting, workers)
    jobs = [
        Job(Fold(np.searchsorted(kept, own), np.flatnonzero(np.isin(kept, fold.test))), balanced)
        for own, (fold, balanced) in zip(
            samples, ((j.fold, j.balanced) for j in folds), strict=True
        )
    ]
    inputs = JobInputs(small, targets, measured, selecting, seed)
    found = workers.map(_selected, inputs, jobs, "Selecting")
    selections = {name_of(job.fold): own for job, own in zip(folds, found, strict=True)}

    def narrowed(plan: Plan) -> Plan:
        return plan.narrowed(name for own in selections.values() for name in own[offer_of(plan)])

    return [narrowed(plan) if plan.entry.shared.select else plan for plan in plans], selections


def _selected(inputs: JobInputs, job: Job) -> dict[str, tuple[str, ...]]:
    data = fold_data(inputs, job)
    return {offer_of(plan): data.selected(plan) or () for plan in inputs.plans}


def _turns(dataset: Dataset, rng: np.random.Generator) -> Array:
    """For each row, its stretch's place in a random order in which speakers take turns."""
    rows = dataset.rows
    assert rows.recording is not None and rows.time is not None
    begins = (np.diff(rows.recording, prepend=-1) != 0) | (
        np.diff(rows.time // STRETCH_MS, prepend=-1) != 0
    )
    speaker = dataset.groups("speaker")[begins]
    speaker = rng.permutation(speaker.max() + 1)[speaker]
    order = np.lexsort((rng.random(len(speaker)), speaker))
    rounds = np.empty(len(order), int)
    rounds[order] = np.arange(len(order)) - np.searchsorted(speaker[order], speaker[order])
    places = np.argsort(np.lexsort((speaker, rounds, speaker // SPEAKERS))).astype(np.int32)
    return places[np.cumsum(begins) - 1]


def _earliest(rows: Array, turns: Array) -> Array:
    return np.sort(rows[np.argsort(turns[rows], kind="stable")[:SAMPLE]])


def _narrowed(dataset: Dataset, sampled: Array, turns: Array) -> tuple[Dataset, Array]:
    """The sampled rows and others of their stretches; and which rows those are."""
    wanted = np.zeros(len(turns), bool)
    wanted[sampled] = True
    others = np.flatnonzero(np.isin(turns, turns[sampled]) & dataset.pooled & ~wanted)
    kept = np.union1d(sampled, others[:: 1 + len(others) // MOST_OTHERS])
    small = replace(dataset, wanted=wanted).only(kept)
    return replace(small, only_pooled=~small.wanted), kept
