"""Choosing the learner that codes, and testing that choice on tokens that had no part in it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from rulesys.errors import RulesysError
from rulesys.evaluation.metrics import accuracy
from rulesys.evaluation.probabilities import brier
from rulesys.examples.arrays import Array
from rulesys.examples.splits import Fold
from rulesys.experiment.folds import SubsetFolds, divide
from rulesys.experiment.trials import Job, JobInputs, Trial, run_jobs
from rulesys.spec.settings import Evaluation
from rulesys.workers import Workers

# Each fold chooses its learner on this many folds of its own. More would choose better, slowly.
INNER_FOLDS = 3


@dataclass(frozen=True, eq=False)
class Guesses:
    """For some tokens, the chosen class, or -1 for a rejection, and every class's probability."""

    chosen: Array
    probabilities: Array

    @staticmethod
    def of(trial: Trial) -> "Guesses":
        assert trial.probabilities is not None
        return Guesses(trial.chosen.astype(int), trial.probabilities.astype(float))

    @staticmethod
    def joined(parts: Sequence["Guesses"]) -> "Guesses":
        return Guesses(
            np.concatenate([part.chosen for part in parts]),
            np.concatenate([part.probabilities for part in parts]),
        )

    def take(self, positions: Array) -> "Guesses":
        return Guesses(self.chosen[positions], self.probabilities[positions])

    @property
    def confidence(self) -> Array:
        """The probability of the chosen class; 0 for a rejection."""
        own = self.probabilities[np.arange(len(self.chosen)), self.chosen]
        return np.where(self.chosen < 0, 0, own)


def candidates(inputs: JobInputs, trials: Sequence[Trial]) -> list[int]:
    """The plans that give probabilities. Written rules may have seen the codes, so come last."""
    able = [at for at, trial in enumerate(trials) if trial.probabilities is not None]
    if not able:
        remedy = "Add weighted rules or a network to the spec's learners."
        raise RulesysError("no learner gives probabilities to order the tokens by", remedy=remedy)
    return [at for at in able if inputs.plans[at].entry.rule_file is None] or able


def best_of(guesses: dict[int, Guesses], truth: Array, balanced: bool) -> int:
    """The plan with the highest score; among equals, the one with the best probabilities."""
    totals = np.bincount(truth)

    def merit(at: int) -> tuple[float, float]:
        own = guesses[at]
        correct = np.bincount(truth[own.chosen == truth], minlength=len(totals))
        return float(accuracy(correct, totals, balanced)), -brier(own.probabilities, truth)

    return max(guesses, key=merit)


def held_out(
    inputs: JobInputs, folds: Sequence[Fold], balanced: bool, workers: Workers, stage: str
) -> list[list[Guesses]]:
    """For each fold, each plan's guesses at its test rows.

    The coded tokens that a fold does not train on are all tested, which hides their labels from
    speaker normalisation too.
    """
    coded = inputs.dataset.examples
    jobs = [Job(Fold(fold.train, np.setdiff1d(coded, fold.train)), balanced) for fold in folds]
    done = zip(folds, jobs, run_jobs(inputs, jobs, workers, stage), strict=True)
    return [
        [Guesses.of(trial).take(np.searchsorted(job.fold.test, fold.test)) for trial in trials]
        for fold, job, trials in done
    ]


def choices_by_fold(
    inputs: JobInputs,
    among: list[int],
    division: SubsetFolds,
    evaluation: Evaluation,
    workers: Workers,
) -> list[int]:
    """The plan that each fold would choose from its training tokens alone."""
    inner = [_inner_folds(inputs, f, evaluation) if among[1:] else [] for f in division.folds]
    rivals = replace(inputs, plans=[inputs.plans[at] for at in among])
    every = [fold for folds in inner for fold in folds]
    done = iter(held_out(rivals, every, division.balanced, workers, "Choosing") if every else ())
    choices = []
    for folds in inner:
        by_plan = zip(*(next(done) for _ in folds), strict=True)
        guesses = {at: Guesses.joined(own) for at, own in zip(among, by_plan, strict=False)}
        tested = [row for fold in folds for row in fold.test]
        truth = inputs.targets.classes[tested]
        choices.append(best_of(guesses, truth, division.balanced) if folds else among[0])
    return choices


def _inner_folds(inputs: JobInputs, fold: Fold, evaluation: Evaluation) -> list[Fold]:
    """None where the training tokens are too few to divide; the first learner is then taken."""
    wanted = np.zeros(len(inputs.dataset.rows), bool)
    wanted[fold.train] = True
    split = replace(evaluation.split, folds=INNER_FOLDS)
    try:
        (division,) = divide(
            replace(inputs.dataset, wanted=wanted), inputs.targets, replace(evaluation, split=split)
        )
    except RulesysError:
        return []
    return division.folds


def with_fewer_codes(
    inputs: JobInputs, choices: list[int], division: SubsetFolds, share: float, workers: Workers
) -> tuple[int, Guesses]:
    """The held-out guesses if each fold had a random share of each class to learn from.

    With them comes the mean number of tokens that was.
    """
    rng = np.random.default_rng(inputs.seed)
    folds = [
        Fold(_thinned(fold.train, inputs.targets.classes, share, rng), fold.test)
        for fold in division.folds
    ]
    found: dict[int, Guesses] = {}
    for plan in dict.fromkeys(choices):
        own = [at for at, choice in enumerate(choices) if choice == plan]
        alone = replace(inputs, plans=[inputs.plans[plan]])
        done = held_out(alone, [folds[at] for at in own], division.balanced, workers, "Fewer codes")
        found |= {at: guesses for at, (guesses,) in zip(own, done, strict=True)}
    size = round(sum(len(fold.train) for fold in folds) / len(folds))
    return size, Guesses.joined([found[at] for at in sorted(found)])


def _thinned(rows: Array, classes: Array, share: float, rng: np.random.Generator) -> Array:
    shuffled = rng.permutation(rows)
    by_class = (shuffled[classes[shuffled] == k] for k in np.unique(classes[rows]))
    return np.sort(np.concatenate([own[: int(np.ceil(share * len(own)))] for own in by_class]))
