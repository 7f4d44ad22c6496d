"""How well the learners do on the labels around a segment, with no sound at all."""

from dataclasses import replace

from rulesys.evaluation.results import FieldBaseline
from rulesys.experiment.preparation import Experiment
from rulesys.experiment.scoring import Scorer
from rulesys.experiment.trials import Job, JobInputs, run_jobs
from rulesys.model.plans import Plan
from rulesys.spec.settings import Entry, SharedSettings
from rulesys.workers import Workers


def context_plans(experiment: Experiment) -> list[Plan]:
    """Default rules and a default network: a spec's own may name descriptors that are not there."""
    name = experiment.spec.context_set
    entries = [Entry(type, SharedSettings(type, (name,))) for type in ("charade", "bayes") if name]
    return experiment.planner.plans(entries)


def context_alone(
    inputs: JobInputs, plans: list[Plan], scorer: Scorer, workers: Workers
) -> dict[str, FieldBaseline]:
    if not plans:
        return {}
    jobs = [Job(fold, scorer.balanced) for fold in scorer.division.folds]
    folds = run_jobs(replace(inputs, plans=plans), jobs, workers, "Learning from context alone")
    best = max(zip(*folds, strict=True), key=lambda trials: scorer.score(trials, scorer.balanced))
    scores = (scorer.score(best, balanced) for balanced in (False, True))
    name = f"context ({', '.join(inputs.dataset.data.context)})"
    return {name: FieldBaseline(next(scores), next(scores), {})}
