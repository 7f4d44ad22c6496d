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
# A stretch's examples are much alike, so it gives only a few. A rare class gives what it can.
EXAMPLES_A_STRETCH, FEWEST_OF_A_CLASS = 5, 50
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
    stretches, turns = _turns(dataset, np.random.default_rng(seed))
    ordered = [job.fold.train[np.argsort(turns[job.fold.train], kind="stable")] for job in folds]
    common = _with_others(dataset, np.concatenate([own[:SAMPLE] for own in ordered]), stretches)
    samples = [_sample(own, experiment.targets.classes[own]) for own in ordered]
    del ordered
    kept = np.unique(np.concatenate([common, *samples]))
    small = replace(dataset.only(kept), wanted=np.isin(kept, np.concatenate(samples)))
    small = replace(small, only_pooled=~small.wanted)
    targets = replace(experiment.targets, classes=experiment.targets.classes[kept])
    measured = replace(experiment, dataset=small).measure(selecting, workers)

    def on_sample(job: Job, sample: Array) -> Job:
        """A row that another fold took for its class is hidden too: that class may be tested."""
        hidden = np.isin(kept, job.fold.test) | ~np.isin(kept, np.concatenate([common, sample]))
        return Job(Fold(np.searchsorted(kept, sample), np.flatnonzero(hidden)), job.balanced)

    jobs = list(map(on_sample, folds, samples))
    inputs = JobInputs(small, targets, measured, selecting, seed)
    found = workers.map(_selected, inputs, jobs, "Selecting")
    selections = {name_of(job.fold): own for job, own in zip(folds, found, strict=True)}

    def narrowed(plan: Plan) -> Plan:
        return plan.narrowed(name for own in selections.values() for name in own[offer_of(plan)])

    return [narrowed(plan) if plan.entry.shared.select else plan for plan in plans], selections


def _selected(inputs: JobInputs, job: Job) -> dict[str, tuple[str, ...]]:
    data = fold_data(inputs, job)
    return {offer_of(plan): data.selected(plan) or () for plan in inputs.plans}


def _turns(dataset: Dataset, rng: np.random.Generator) -> tuple[Array, Array]:
    """Each row's stretch, and its turn. Speakers take turns at giving a few rows of a stretch."""
    rows = dataset.rows
    assert rows.recording is not None and rows.time is not None
    begins = (np.diff(rows.recording, prepend=-1) != 0) | (
        np.diff(rows.time // STRETCH_MS, prepend=-1) != 0
    )
    stretch, speaker = np.cumsum(begins, dtype=np.int32) - 1, dataset.groups("speaker")[begins]
    speaker = rng.permutation(speaker.max() + 1)[speaker]
    order = np.lexsort((rng.random(len(speaker)), speaker))
    rounds = np.empty(len(order), int)
    rounds[order] = np.arange(len(order)) - np.searchsorted(speaker[order], speaker[order])
    places = np.argsort(np.lexsort((speaker, rounds, speaker // SPEAKERS)))
    helpings = np.bincount(stretch, dataset.wanted) / EXAMPLES_A_STRETCH
    helping = (rng.random(len(stretch)) * helpings[stretch]).astype(int)
    return stretch, helping * len(places) + places[stretch]


def _sample(rows: Array, classes: Array) -> Array:
    """The first rows, and the first few of each class."""
    each = max(1, min(FEWEST_OF_A_CLASS, SAMPLE // (classes.max() + 1)))
    firsts = (rows[classes == k][:each] for k in np.flatnonzero(np.bincount(classes)))
    return np.unique(np.concatenate([rows[:SAMPLE], *firsts]))


def _with_others(dataset: Dataset, sampled: Array, stretches: Array) -> Array:
    others = np.flatnonzero(np.isin(stretches, stretches[sampled]) & dataset.pooled)
    return np.union1d(sampled, others[:: 1 + len(others) // MOST_OTHERS])
