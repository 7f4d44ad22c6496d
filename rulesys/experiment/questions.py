"""Research questions: which descriptor sets carry a contrast, and whether it is there at all."""

from dataclasses import replace

import numpy as np

from rulesys.errors import RulesysError
from rulesys.evaluation import metrics
from rulesys.evaluation.results import Ablation, Permutation, Result
from rulesys.evaluation.uncertainty import shuffled_within
from rulesys.experiment.folds import is_speaker_trait, names_speaker
from rulesys.experiment.plans import Plan
from rulesys.experiment.scoring import Scorer
from rulesys.experiment.study import Study
from rulesys.experiment.trials import Job, Material, run_jobs
from rulesys.workers import Workers

_SHUFFLES_AT_ONCE = 20


def reduced_plans(study: Study) -> dict[tuple[str, tuple[str, ...]], Plan]:
    """Each learner with each of its sets alone and left out, by its name and those sets."""
    plans = {}
    for plan in study.plans:
        for name in plan.sets if len(plan.sets) > 1 and plan.entry.harness.type != "rules" else ():
            for use in ((name,), tuple(other for other in plan.sets if other != name)):
                entry = replace(plan.entry, harness=replace(plan.entry.harness, use=use))
                plans[plan.entry.name, use] = study.planner.plan(entry)
    if not plans:
        remedy = "Divide the descriptors into sets, one for each kind of cue."
        raise RulesysError(
            "evaluation.ablate needs a learner that uses two or more sets", remedy=remedy
        )
    return plans


def ablations(
    material: Material,
    reduced: dict[tuple[str, tuple[str, ...]], Plan],
    scorer: Scorer,
    workers: Workers,
) -> dict[str, dict[str, Ablation]]:
    jobs = [Job(fold) for fold in scorer.division.folds]
    trials = run_jobs(
        replace(material, plans=list(reduced.values())), jobs, workers, "Leaving sets out"
    )
    scores = {
        key: scorer.score([job[at] for job in trials], scorer.balanced)
        for at, key in enumerate(reduced)
    }
    return {
        plan.entry.name: {
            name: Ablation(
                scores[plan.entry.name, (name,)],
                scores[plan.entry.name, tuple(s for s in plan.sets if s != name)],
            )
            for name in plan.sets
            if (plan.entry.name, (name,)) in scores
        }
        for plan in material.plans
    }


def permutations(
    material: Material, scorer: Scorer, observed: list[Result], count: int, workers: Workers
) -> list[Permutation]:
    """Learn and test again with classes exchanged within speakers or, for a trait, between them."""
    dataset, division = material.dataset, scorer.division
    rows, rng = division.rows, np.random.default_rng(material.seed)
    speaker = dataset.groups("speaker")[rows] if "speaker" in dataset.rows.fields else rows * 0
    units, blocks = dataset.rows.segment[rows], speaker
    if is_speaker_trait(dataset, rows):
        units, blocks = speaker, rows * 0
    elif names_speaker(dataset):
        blocks = rows * 0
    scores = []
    for first in range(0, count, _SHUFFLES_AT_ONCE):
        shuffles = [dataset.classes.copy() for _ in range(min(_SHUFFLES_AT_ONCE, count - first))]
        for classes in shuffles:
            classes[rows] = shuffled_within(classes[rows], units, blocks, rng)
        jobs = [Job(fold, classes) for classes in shuffles for fold in division.folds]
        trials = iter(run_jobs(material, jobs, workers, f"Shuffling ({first} of {count} done)"))
        for classes in shuffles:
            by_plan = zip(*[next(trials) for _ in division.folds], strict=True)
            truth = classes[scorer.tested]
            choices = (np.concatenate([trial.chosen for trial in own]) for own in by_plan)
            matrices = (metrics.confusion(truth, chosen, scorer.kinds) for chosen in choices)
            scores.append([metrics.balanced_with_guesses(matrix) for matrix in matrices])
    tests = []
    for result, shuffled in zip(observed, np.array(scores).T, strict=True):
        real = metrics.balanced_with_guesses(result.confusion)
        p = (1 + int((shuffled >= real - 1e-12).sum())) / (1 + count)
        tests.append(Permutation(count, real, float(shuffled.mean()), p))
    return tests
