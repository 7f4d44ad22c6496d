"""Learning: judge every learner on the same folds, then refit each on all the examples."""

from dataclasses import dataclass, replace

import numpy as np

from rulesys.corpus.batches import BY_FOLDER
from rulesys.corpus.reader import FOLDER, ONE
from rulesys.dataset.folders import gap_within_speakers, refuse_unnamed_voices
from rulesys.evaluation.results import Report, Result, beats_guessing, judged
from rulesys.examples.arrays import Array
from rulesys.examples.columns import Column
from rulesys.examples.splits import Fold
from rulesys.experiment.ablation import ablations, reduced_plans
from rulesys.experiment.context_alone import context_alone, context_plans
from rulesys.experiment.cues import cues_of
from rulesys.experiment.economy import recurrence
from rulesys.experiment.folds import divide, names_speaker
from rulesys.experiment.preparation import Experiment, prepare
from rulesys.experiment.preselection import is_large, preselected
from rulesys.experiment.scoring import Scorer, report_of
from rulesys.experiment.shuffles import permutations
from rulesys.experiment.trials import Job, JobInputs, Selections, Trial, run_jobs
from rulesys.model.classifier import Classifier
from rulesys.model.plans import Plan
from rulesys.model.trained import TrainedModel, trained_model
from rulesys.model.values import Measurements
from rulesys.spec.settings import Spec
from rulesys.workers import Workers


@dataclass(frozen=True, eq=False)
class Outcome:
    """A finished run. Models and trials are by subset, then learner."""

    report: Report
    models: dict[str, dict[str, TrainedModel]]
    trials: dict[str, dict[str, list[Trial]]]
    scorers: dict[str, Scorer]
    experiment: Experiment
    measured: Measurements

    def predictions(self) -> dict[str, Column]:
        parts = [self.scorers[name].predictions(dict(own)) for name, own in self.trials.items()]
        lengths = [len(scorer.tested) for scorer in self.scorers.values()]
        subset: Array = np.repeat(np.arange(len(parts), dtype=np.float32), lengths)
        joined = {name: _joined([part.pop(name) for part in parts]) for name in list(parts[0])}
        return {"subset": Column(subset, symbols=tuple(self.scorers)), **joined}


def _joined(parts: list[Column]) -> Column:
    return replace(parts[0], values=np.concatenate([part.values for part in parts]))


def learn(spec: Spec, workers: Workers) -> Outcome:
    experiment, evaluation = prepare(spec, workers=workers), spec.evaluation
    dataset, targets, plans = experiment.dataset, experiment.targets, experiment.plans
    scorers = _scorers(experiment)
    refuse_unnamed_voices(dataset, targets, workers)
    subsets = {name: scorer.subset for name, scorer in scorers.items()}
    reduced = reduced_plans(experiment) if evaluation.ablate else {}
    contextual = context_plans(experiment)
    jobs = [
        Job(fold, division.balanced)
        for division in (scorer.division for scorer in scorers.values())
        for fold in (Fold(division.rows, division.rows[:0]), *division.folds)
    ]
    inputs = _measured(experiment, [*plans, *contextual, *reduced.values()], jobs, workers)
    measured, (refits, trials) = inputs.measured, _run(inputs, jobs, scorers, workers)
    results: list[Result] = []
    for name, scorer in scorers.items():
        own = [scorer.result(plan.entry, trials[name][plan.entry.name]) for plan in plans]
        if reduced:
            found = ablations(inputs, reduced, scorer, workers)
            own = [replace(result, ablation=found[result.learner]) for result in own]
        if evaluation.permutations:
            own = permutations(inputs, scorer, own, evaluation.permutations, workers)
        baselines = subsets[name].baselines | context_alone(inputs, contextual, scorer, workers)
        own, subsets[name] = judged(own, replace(subsets[name], baselines=baselines))
        for result, plan, refit in zip(own, plans, refits[name], strict=True):
            folds = trials[name][result.learner]
            # Where a model does no better than guessing, what it selected is no finding.
            if refit.selected and beats_guessing(result, subsets[name], len(plans)):
                rows, chosen = scorer.division.rows, [trial.selected for trial in folds]
                cues = cues_of(experiment, measured, rows, plan, refit.selected, chosen)
                result = replace(result, cues=cues)
            results.append(_described(result, plan, refit, folds, targets.names))
    gap = _pitch_gap(experiment, workers)
    models = {name: _trained(experiment, own, name, gap) for name, own in refits.items()}
    report = report_of(spec.name, dataset, targets, results, subsets)
    return Outcome(report, models, trials, scorers, experiment, measured)


def _described(
    result: Result, plan: Plan, refit: Trial, folds: list[Trial], classes: tuple[str, ...]
) -> Result:
    """With the meanings of its descriptors, and the folds in which each of its rules recurs."""
    meanings = {cue: words for cue in result.chosen if (words := plan.testing[cue].meaning)}
    fired = [trial.firings for trial in folds]
    counts = recurrence(refit.firings, fired, classes) if result.cross_validated else {}
    return replace(result, recurrence=counts, meanings=meanings)


def _scorers(experiment: Experiment) -> dict[str, Scorer]:
    dataset, targets, evaluation = (
        experiment.dataset,
        experiment.targets,
        experiment.spec.evaluation,
    )
    # A label can predict another target on its own: a vowel's identity tells much of its stress.
    by_label = not (dataset.data.table or dataset.data.target == "label" or names_speaker(dataset))
    by_label = by_label and len(np.unique(dataset.groups("label")[dataset.examples])) > 1
    within = evaluation.within or (("label",) if by_label else ())
    return {
        division.name: Scorer(dataset, targets, division, within)
        for division in divide(dataset, targets, evaluation)
    }


def _measured(
    experiment: Experiment, plans: list[Plan], jobs: list[Job], workers: Workers
) -> JobInputs:
    selections: Selections = {}
    if is_large(experiment, plans):
        plans, selections = preselected(experiment, plans, jobs, workers)
    measured, seed = experiment.measure(plans, workers), experiment.spec.evaluation.seed
    for plan in (plan for plan in plans if plan.axioms):
        experiment.untested(measured).check_axioms(plan)
    dataset, targets = experiment.dataset, experiment.targets
    return JobInputs(dataset, targets, measured, experiment.plans, seed, selections=selections)


def _run(
    inputs: JobInputs, jobs: list[Job], scorers: dict[str, Scorer], workers: Workers
) -> tuple[dict[str, list[Trial]], dict[str, dict[str, list[Trial]]]]:
    """For each subset, every plan's refit on all its examples, and its trial on each fold."""
    done = iter(run_jobs(inputs, jobs, workers, "Learning"))
    refits, trials = {}, {}
    for name, scorer in scorers.items():
        refits[name], folds = next(done), [next(done) for _ in scorer.division.folds]
        trials[name] = {
            plan.entry.name: [fold[at] for fold in folds] for at, plan in enumerate(inputs.plans)
        }
    return refits, trials


def _pitch_gap(experiment: Experiment, workers: Workers) -> float | None:
    """Measured only for models that will have to find a new speaker's recordings by folder."""
    dataset, relative = experiment.dataset, any(p.normalisation.relatives for p in experiment.plans)
    by_folder = dataset.corpus.speaker_rule == BY_FOLDER or dataset.data.speaker in (FOLDER, ONE)
    return gap_within_speakers(dataset.corpus, workers) if relative and by_folder else None


def _trained(
    experiment: Experiment, refits: list[Trial], subset: str, gap: float | None
) -> dict[str, TrainedModel]:
    named = subset if experiment.spec.evaluation.subsets else None
    return {
        plan.entry.name: trained_model(
            Classifier(plan, experiment.targets.names, refit.fitted),
            experiment.planner,
            experiment.dataset,
            named,
            gap,
        )
        for plan, refit in zip(experiment.plans, refits, strict=True)
        if refit.fitted and plan.entry.saved
    }
