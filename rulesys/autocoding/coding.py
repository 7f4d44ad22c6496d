"""Coding: judge the learners on the coded tokens, and code the rest with the best."""

import json
from collections import Counter
from dataclasses import asdict, dataclass, replace

import numpy as np

from rulesys.autocoding import trust
from rulesys.autocoding.choosing import (
    Guesses,
    best_of,
    candidates,
    choices_by_fold,
    with_fewer_codes,
)
from rulesys.autocoding.review import is_disputed, review_order
from rulesys.autocoding.tokens import Tokens
from rulesys.corpus.tables.added import PREDICTED, REVIEW, probability_column
from rulesys.dataset.folders import refuse_unnamed_voices
from rulesys.dataset.rows import Dataset
from rulesys.errors import counted, listing
from rulesys.evaluation.probabilities import auc, brier
from rulesys.evaluation.results import Report, judged
from rulesys.evaluation.uncertainty import interval
from rulesys.examples.arrays import Array
from rulesys.examples.columns import Column
from rulesys.examples.splits import Fold
from rulesys.experiment.folds import divide
from rulesys.experiment.reports import report_json
from rulesys.experiment.scoring import Scorer, report_of
from rulesys.experiment.trials import Job, JobInputs, Trial, run_jobs
from rulesys.workers import Workers

FEWER_CODES = (0.25, 0.5)


@dataclass(frozen=True, eq=False)
class CodedTokens:
    """`guesses`, `codes` and `review` have an entry for each of `rows`. An uncoded code is -1."""

    tokens: Tokens
    rows: Array
    guesses: Guesses
    codes: Array
    review: Array
    report: Report
    trust: trust.Trust

    def columns(self) -> dict[str, Column]:
        """Those that the sheet gains. They are blank in a row that is no token."""
        sheet, experiment = self.tokens.sheet, self.tokens.experiment
        rows = sheet.row_of_segment[experiment.dataset.rows.segment[self.rows]]

        def placed(values: Array) -> Array:
            column = np.full(len(sheet.table.lines), np.nan)
            column[rows[rows >= 0]] = values[rows >= 0]
            return column

        names, chosen = experiment.targets.names, self.guesses.chosen
        probabilities = self.guesses.probabilities.round(6).T
        return {
            PREDICTED: Column(placed(np.where(chosen < 0, np.nan, chosen)), symbols=names),
            **{
                probability_column(name): Column(placed(own))
                for name, own in zip(names, probabilities, strict=True)
            },
            REVIEW: Column(placed(self.review)),
        }

    def json(self) -> str:
        return json.dumps(json.loads(report_json(self.report)) | {"coding": asdict(self.trust)})


def code(tokens: Tokens, workers: Workers) -> CodedTokens:
    experiment, evaluation = tokens.experiment, tokens.experiment.spec.evaluation
    dataset, targets = experiment.dataset, experiment.targets
    (division,) = divide(dataset, targets, evaluation)
    scorer = Scorer(dataset, targets, division, evaluation.within)
    within = {name: _group_names(dataset, name) for name in evaluation.within}
    refuse_unnamed_voices(dataset, targets, workers)
    inputs = _job_inputs(tokens, workers)
    jobs = [Job(fold, division.balanced) for fold in division.folds]
    by_fold = run_jobs(inputs, jobs, workers, "Learning")
    by_plan = list(zip(*by_fold, strict=True))
    among = candidates(inputs, by_fold[0])
    tried = {at: Guesses.joined([Guesses.of(trial) for trial in by_plan[at]]) for at in among}
    best = best_of(tried, scorer.truth, division.balanced)
    fresh = _uncoded_guesses(inputs, best, tokens.uncoded, division.balanced, workers)
    choices = choices_by_fold(inputs, among, division, evaluation, workers)
    held = Guesses.joined([Guesses.of(own[at]) for own, at in zip(by_fold, choices, strict=True)])
    steps = [with_fewer_codes(inputs, choices, division, share, workers) for share in FEWER_CODES]
    steps.append((round(np.mean([len(fold.train) for fold in division.folds])), held))
    guesses = Guesses.joined([held, fresh])
    codes = np.concatenate([scorer.truth, np.full(len(tokens.uncoded), -1)])
    review = review_order(guesses, codes)
    names = [inputs.plans[at].entry.name for at in (best, *choices)]
    return CodedTokens(
        tokens,
        np.concatenate([scorer.tested, tokens.uncoded]),
        guesses,
        codes,
        review,
        _report(tokens, scorer, by_plan),
        _trust(scorer, tokens.uncoded, within, names, steps, fresh, review[codes < 0]),
    )


def _group_names(dataset: Dataset, field: str) -> Array:
    column = dataset.field(field, "evaluation.within").take(dataset.rows.segment)
    return np.array([*(column.symbols or ()), "(missing)"])[column.codes()]


def _job_inputs(tokens: Tokens, workers: Workers) -> JobInputs:
    """Uncoded tokens show what their speaker is like, but have no label to learn that from."""
    experiment = tokens.experiment
    measured = experiment.measure(experiment.plans, workers)
    for plan in experiment.plans:
        experiment.untested(measured).check_axioms(plan)
    pooled = experiment.dataset.pooled.copy()
    pooled[tokens.uncoded] = False
    dataset, seed = replace(experiment.dataset, pooled=pooled), experiment.spec.evaluation.seed
    return JobInputs(dataset, experiment.targets, measured, experiment.plans, seed)


def _uncoded_guesses(
    inputs: JobInputs, plan: int, uncoded: Array, balanced: bool, workers: Workers
) -> Guesses:
    if not len(uncoded):
        return Guesses(np.empty(0, int), np.empty((0, len(inputs.targets.names))))
    job = Job(Fold(inputs.dataset.examples, uncoded), balanced)
    ((trial,),) = run_jobs(replace(inputs, plans=[inputs.plans[plan]]), [job], workers, "Coding")
    return Guesses.of(trial)


def _report(tokens: Tokens, scorer: Scorer, by_plan: list[tuple[Trial, ...]]) -> Report:
    experiment = tokens.experiment
    trials = dict(zip(experiment.plans, by_plan, strict=True))
    results, subset = judged(
        [scorer.result(plan.entry, own) for plan, own in trials.items()], scorer.subset
    )
    report = report_of(
        experiment.spec.name, scorer.dataset, scorer.targets, results, {"all": subset}
    )
    if unable := [plan.entry.name for plan in trials if trials[plan][0].probabilities is None]:
        report.notes.append(f"Without probabilities, and so not used to code: {listing(unable)}.")
    if _is_for_known_speakers(tokens, scorer):
        report.notes.append(
            "The folds test unheard speakers. You coded some tokens of every speaker, so the rest "
            f"may do better; evaluation.split.by: {scorer.dataset.group or 'example'} tests that."
        )
    # For balanced accuracy a rare class is predicted even where it is not the likeliest.
    if not scorer.balanced and (edited := tokens.sheet.edited_predictions()):
        report.notes.append(
            f'"{PREDICTED}" seems to have been edited in {counted(len(edited), "row")}, first at '
            f"{tokens.sheet.table.place(edited[0])}. It is not read: put corrections with your "
            "own codes."
        )
    return report


def _is_for_known_speakers(tokens: Tokens, scorer: Scorer) -> bool:
    """Whether the folds test unheard speakers, although no uncoded token is by one."""
    if "speaker" not in scorer.dataset.rows.fields or not len(tokens.uncoded):
        return False
    speaker = scorer.dataset.groups("speaker")
    apart = not any(np.isin(speaker[f.test], speaker[f.train]).any() for f in scorer.division.folds)
    return apart and bool(np.isin(speaker[tokens.uncoded], speaker[scorer.tested]).all())


def _trust(
    scorer: Scorer,
    uncoded: Array,
    within: dict[str, Array],
    learners: list[str],
    steps: list[tuple[int, Guesses]],
    fresh: Guesses,
    review: Array,
) -> trust.Trust:
    """`learners` are the one that coded, and then each fold's."""
    held, truth = steps[-1][1], scorer.truth
    right = held.chosen == truth
    correct = trust.correct_counts(scorer, right)
    areas = {
        name: auc(held.probabilities[:, k], truth == k)
        for k, name in enumerate(scorer.targets.names)
    }
    bands = list(trust.calibration(held, truth, fresh))

    def grouped(values: Array) -> dict[str, trust.Group]:
        return trust.groups(scorer, held, fresh, values[scorer.tested], values[uncoded])

    return trust.Trust(
        learner=learners[0],
        chosen_in_folds=dict(Counter(learners[1:]).most_common()),
        coded=len(truth),
        uncoded=len(uncoded),
        disputed=int(is_disputed(held, truth).sum()),
        accuracy=float(right.mean()),
        interval=interval(correct, scorer.totals),
        balanced_accuracy=trust.score_of(scorer, right, balanced=True),
        balanced_interval=interval(correct, scorer.totals, balanced=True),
        auc=float(np.mean(list(areas.values()))),
        auc_by_class=areas,
        brier=brier(held.probabilities, truth),
        calibration=bands,
        calibration_error=trust.calibration_error(bands),
        checking=list(trust.checking(scorer, held, review)),
        more_coding=trust.more_coding(scorer, steps),
        overall=grouped(np.full(len(scorer.dataset.rows), "all"))["all"],
        within={field: grouped(values) for field, values in within.items()},
    )
