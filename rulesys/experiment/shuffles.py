"""Whether a contrast is there at all: learning again with the classes shuffled."""

from dataclasses import replace

import numpy as np

from rulesys.evaluation import metrics
from rulesys.evaluation.results import Permutation, Result
from rulesys.evaluation.uncertainty import shuffled_within
from rulesys.examples.agreement import agreement
from rulesys.experiment.folds import groupings, is_speaker_trait, names_speaker
from rulesys.experiment.scoring import Scorer
from rulesys.experiment.trials import Job, JobInputs, run_jobs
from rulesys.workers import Workers

_SHUFFLES_AT_ONCE = 20


def permutations(
    inputs: JobInputs, scorer: Scorer, observed: list[Result], count: int, workers: Workers
) -> list[Result]:
    """Learn and test again with classes exchanged within speakers or, for a trait, between them."""
    dataset, targets, division = inputs.dataset, inputs.targets, scorer.division
    rows, rng = division.rows, np.random.default_rng(inputs.seed)
    speaker = dataset.groups("speaker")[rows] if "speaker" in dataset.rows.fields else rows * 0
    units, blocks = dataset.rows.segment[rows], speaker
    if is_speaker_trait(dataset, rows, targets.classes[rows]):
        units, blocks = speaker, rows * 0
    elif names_speaker(dataset):
        blocks = rows * 0
    for name in groupings(dataset):
        # Rows that share their class by belonging together must go on sharing it.
        if agreement(groups := dataset.groups(name)[rows], targets.classes[rows]) > 1 - 1e-9:
            units = groups
            break
    scores = []
    for first in range(0, count, _SHUFFLES_AT_ONCE):
        shuffles = [targets.classes.copy() for _ in range(min(_SHUFFLES_AT_ONCE, count - first))]
        for classes in shuffles:
            classes[rows] = shuffled_within(classes[rows], units, blocks, rng)
        jobs = [
            Job(fold, scorer.balanced, classes) for classes in shuffles for fold in division.folds
        ]
        trials = iter(run_jobs(inputs, jobs, workers, f"Shuffling ({first} of {count} done)"))
        for classes in shuffles:
            by_plan = zip(*[next(trials) for _ in division.folds], strict=True)
            truth = classes[scorer.tested]
            choices = (np.concatenate([trial.chosen for trial in own]) for own in by_plan)
            matrices = (metrics.confusion(truth, chosen, scorer.class_count) for chosen in choices)
            scores.append([metrics.with_guesses(matrix, scorer.balanced) for matrix in matrices])
    tested = []
    for result, shuffled in zip(observed, np.array(scores).T, strict=True):
        real = metrics.with_guesses(result.confusion, scorer.balanced)
        p = (1 + int((shuffled >= real - 1e-12).sum())) / (1 + count)
        test = Permutation(count, real, float(shuffled.mean()), p, scorer.balanced)
        tested.append(replace(result, permutation=test))
    return tested
