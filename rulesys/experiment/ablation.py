"""Which descriptor sets carry a contrast: each learner with each set alone, and without it."""

from dataclasses import replace

from rulesys.errors import RulesysError
from rulesys.evaluation.results import Ablation
from rulesys.experiment.preparation import Experiment
from rulesys.experiment.scoring import Scorer
from rulesys.experiment.trials import Job, JobInputs, run_jobs
from rulesys.model.plans import Plan
from rulesys.workers import Workers


def reduced_plans(experiment: Experiment) -> dict[tuple[str, tuple[str, ...]], Plan]:
    """Each learner with each of its sets alone and left out, by its name and those sets."""
    plans = {}
    for plan in experiment.plans:
        for name in plan.sets if len(plan.sets) > 1 and not plan.entry.rule_file else ():
            for use in ((name,), tuple(other for other in plan.sets if other != name)):
                entry = replace(plan.entry, shared=replace(plan.entry.shared, use=use))
                plans[plan.entry.name, use] = experiment.planner.plan(entry)
    if not plans:
        remedy = "Divide the descriptors into sets, one for each kind of cue."
        raise RulesysError(
            "evaluation.ablate needs a learner that uses two or more sets", remedy=remedy
        )
    return plans


def ablations(
    inputs: JobInputs,
    reduced: dict[tuple[str, tuple[str, ...]], Plan],
    scorer: Scorer,
    workers: Workers,
) -> dict[str, dict[str, Ablation]]:
    jobs = [Job(fold, scorer.balanced) for fold in scorer.division.folds]
    trials = run_jobs(
        replace(inputs, plans=list(reduced.values())), jobs, workers, "Leaving sets out"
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
        for plan in inputs.plans
    }
