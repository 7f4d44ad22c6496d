"""Fitting a classifier's decoder, from the training frames and the unclassed ones among them."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from rulesys.dataset.targets import TrainingLabels
from rulesys.examples.arrays import Array
from rulesys.examples.table import TrainingSet
from rulesys.learners.decision import score_unit
from rulesys.learners.hidden import training
from rulesys.learners.hidden.decoder import Decoder
from rulesys.learners.hidden.labels import NO_CLASS
from rulesys.learners.holdout import in_runs
from rulesys.learners.protocol import Model
from rulesys.model.classifier import Classifier
from rulesys.model.values import Measurements

# States are learned from about so many frames at most.
_LEARNED_ROWS = 200_000
# To set the weights, all is learned again from so many, and judged on so many. The weights that do
# best lie in a wide basin, so more would cost time and change little.
_INNER_ROWS, _JUDGED_ROWS = 20_000, 8_000
# With fewer training frames, too few can be held out to tell good weights from bad.
_FEWEST_ROWS = 400


def fit_decoder(
    classifier: Classifier,
    measured: Measurements,
    known: TrainingLabels,
    examples: TrainingSet,
    refit: Callable[[Array], tuple[Model, ...]],
) -> Decoder:
    """`examples` are the training rows as the classifier is tested on rows.

    `refit` learns its models again from some of their positions.
    """
    step, fitted = classifier.plan.step, classifier.fitted
    frames = _frames(measured, known, examples)
    key = ("states", *examples.columns.items())
    if fitted.probabilistic:
        unit = 1 / len(fitted.models)
    else:
        unit = score_unit(classifier.scores(measured, examples.sample(_JUDGED_ROWS).index))
    whole = examples.remember(key, lambda: training.fit_states(frames, step))
    weights = training.USUAL_WEIGHTS if whole.descriptors else training.WEIGHTS_WITHOUT_NUMBERS
    shares = examples.class_counts() / len(examples)
    decoder = Decoder(whole, shares, unit, weights, training.USUAL_POWER)
    fold = training.held_out_fold(frames, step)
    rest, held = (
        frames.take(rows[in_runs(frames.classes[rows], most)])
        for rows, most in ((fold.train, _INNER_ROWS), (fold.test, _JUDGED_ROWS))
    )
    positions = np.flatnonzero(np.isin(examples.index, rest.index))
    if len(positions) < _FEWEST_ROWS or len(np.unique(examples.classes[positions])) < 2:
        return decoder
    states = examples.remember((key, "inner"), lambda: training.fit_states(rest, step))
    inner = replace(decoder, model=states)
    lesser = replace(classifier, fitted=replace(fitted, models=refit(positions), decoder=inner))
    tuned = training.tuned(inner, lesser.frames(measured, held.index), held.classes)
    return replace(tuned, model=whole)


def _frames(measured: Measurements, known: TrainingLabels, examples: TrainingSet) -> TrainingSet:
    """The training frames and, in their recordings, those with a label that none of them has.

    A decoder meets such sounds too, and would otherwise have to take them for one of the classes.
    """
    recording = measured.rows.recording
    assert recording is not None
    trained = np.isin(known.pooled, known.rows)
    unclassed = ~np.isin(known.labels, known.labels[trained])
    rows = known.pooled[
        trained | (unclassed & np.isin(recording[known.pooled], recording[known.rows]))
    ]
    classes = np.full(len(rows), NO_CLASS, np.int32)
    classes[np.searchsorted(rows, known.rows)] = known.classes
    kept = in_runs(classes, _LEARNED_ROWS)
    rows, (labels, names) = rows[kept], known.labels_of(rows[kept])
    return replace(
        examples,
        index=rows,
        classes=classes[kept],
        rows=measured.rows.places(rows),
        labels=labels,
        label_names=names,
        _memo={},
    )
