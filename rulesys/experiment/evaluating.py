"""Scoring a trained model on other labelled data."""

import time
from pathlib import Path

import numpy as np

from rulesys.corpus.batches import BY_FOLDER
from rulesys.dataset.folders import SPEC_REMEDY, refuse_mixed_folders
from rulesys.dataset.giveaways import column_roles, grouped
from rulesys.dataset.mentions import check_mentions
from rulesys.dataset.reading import read_corpus
from rulesys.dataset.targets import labelled_dataset
from rulesys.errors import RulesysError
from rulesys.evaluation.metrics import is_skewed
from rulesys.evaluation.results import Report, judged
from rulesys.examples.splits import Fold
from rulesys.experiment.folds import SubsetFolds
from rulesys.experiment.scoring import Scorer, report_of
from rulesys.experiment.trials import trial_of
from rulesys.model.trained import TrainedModel, bind
from rulesys.spec.loader import Overrides, other_data
from rulesys.workers import Workers


def evaluate(
    trained: TrainedModel, data: str | Path, overrides: Overrides, workers: Workers
) -> Report:
    profile = trained.profile
    spec = other_data(profile.data, profile.selection, data, overrides)
    settings, selection = spec.data, spec.examples
    if bool(settings.table) == profile.reads_audio or selection.unit != profile.selection.unit:
        wanted = f"recordings, by {profile.selection.unit}" if profile.reads_audio else "a table"
        raise RulesysError(
            f"this model was learned from {wanted}", data, "Give it the same kind of data."
        )
    try:
        corpus, settings = read_corpus(settings, selection, profile.fields, workers=workers)
    except RulesysError as error:
        if not Path(data).is_dir():
            raise
        advice = "For a corpus unlike the model's, give --data a spec, which `rulesys init` drafts."
        raise RulesysError(error.message, error.place, f"{error.remedy}\n{advice}") from None
    filters = [each for each in spec.filters if each != profile.selection.where]
    check_mentions(corpus, settings, selection, filters, spec.own_classes)
    dataset, targets = labelled_dataset(corpus, settings, selection, trained.classes)
    if profile.relative and corpus.speaker_rule == BY_FOLDER:
        refuse_mixed_folders(corpus, profile.pitch_gap, workers, SPEC_REMEDY)
    if settings.table:
        dataset = grouped(dataset, targets, column_roles(dataset, targets), profile.fields)
    bound = bind(trained, dataset)
    dataset, targets, started = bound.dataset, targets.on(bound.dataset), time.perf_counter()
    scores, chosen = bound.classifier.label_all(dataset, workers)
    rows = dataset.examples
    trial = trial_of(
        bound.classifier, scores[rows], chosen[rows], 0.0, time.perf_counter() - started
    )
    aim = trained.fitted.aim
    balanced = aim.balanced if aim else is_skewed(np.bincount(targets.classes[rows]))
    division = SubsetFolds(
        "all", rows, [Fold(rows[:0], rows)], "the saved model, not trained again", balanced
    )
    scorer = Scorer(dataset, targets, division)
    results, subset = judged([scorer.result(trained.entry, [trial])], scorer.subset)
    name = f"{trained.entry.name} on {Path(data).name}"
    return report_of(name, dataset, targets, results, {"all": subset})
