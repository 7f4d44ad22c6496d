"""Learning a decoder: its states from the training labels, and its weights on held-out frames."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from rulesys.examples.arrays import Array, softmax
from rulesys.examples.splits import Fold, cross_folds
from rulesys.examples.table import Examples, TrainingSet
from rulesys.learners.hidden.chain import fit_chain, follows, positions
from rulesys.learners.hidden.decoder import Decoder, Frames, StateModel
from rulesys.learners.hidden.emissions import fit_emissions
from rulesys.learners.hidden.labels import hidden_labels
from rulesys.learners.protocol import OPERAND
from rulesys.learners.screening import screened

# A label with fewer segments joins its class's other rare ones. More gives steadier states.
FEWEST_SEGMENTS = 5
# More descriptors are screened down to this many: time and storage grow with their square.
MOST_DESCRIPTORS = 128
_SCREENED_ROWS = 12_000
# Where the search for the weights starts, and what they stay with too few frames to hold out.
USUAL_WEIGHTS = (0.2, 0.06, 0.5)
WEIGHTS_WITHOUT_NUMBERS = (0.6, 0.0, 0.0)
USUAL_POWER = 0.35
# A weight is multiplied or divided by this, at most so many times. The loss is flat near its least.
_FACTOR, _MOST_STEPS = 1.6, 5
# The share of the loss that a step must save. Less follows the held-out speakers' whims.
_LEAST_GAIN = 0.015
_POWERS = np.geomspace(0.1, 1, 13)
# With one speaker and under four recordings, frames are held out by so many stretches of time.
_STRETCHES = 12


def values_of(examples: Examples, names: tuple[str, ...]) -> Array:
    """[frames, descriptors], in the precision in which they were measured."""
    return np.transpose([examples.values(n) for n in names] or np.empty((0, len(examples))))


def fit_states(frames: TrainingSet, step: float) -> StateModel:
    """`frames` run in order of time. Those in no class have the class NO_CLASS."""
    rows = frames.rows
    assert rows.recording is not None and rows.time is not None
    hidden, labels = hidden_labels(frames, FEWEST_SEGMENTS)
    joined = follows(rows.recording, rows.time, step)
    places, names = positions(rows.segment, joined), _numbers(frames)
    states = places * len(hidden) + labels
    emissions = fit_emissions(values_of(frames, names), states, hidden, frames.seed)
    return StateModel(hidden, step, fit_chain(hidden, labels, places, joined), names, emissions)


def _numbers(frames: TrainingSet) -> tuple[str, ...]:
    """The descriptors that the states read. Symbols count through the learner alone."""
    names = [n for n, column in frames.columns.items() if column.symbols is None and n != OPERAND]
    if len(names) > MOST_DESCRIPTORS:
        classed = frames.take(np.flatnonzero(frames.classes >= 0)).sample(_SCREENED_ROWS)
        kept = screened(classed.reading(names), MOST_DESCRIPTORS)
        names = [name for name in names if name in kept]
    return tuple(names)


def held_out_fold(frames: TrainingSet, step: float) -> Fold:
    """A quarter of the speakers, or else of the recordings, or else of the time."""
    rows, groups = frames.rows, frames.independent_groups()
    assert rows.recording is not None and rows.time is not None
    if "speaker" in rows.fields and len(np.unique(speakers := rows.field("speaker").values)) > 1:
        groups = speakers
    if np.diff(groups)[follows(rows.recording, rows.time, step)[1:]].any():
        groups = np.arange(len(frames)) * _STRETCHES // len(frames)
    return cross_folds(groups, np.zeros(len(frames), int), 4, frames.seed)[0]


def tuned(decoder: Decoder, frames: Frames, classes: Array) -> Decoder:
    """With the weights and power of least Brier score on frames that no part of it has seen.

    Log loss would spend the weights on the few frames whose label is hopeless.
    """
    judged = np.flatnonzero(np.isin(classes, decoder.model.labels.classes) & (classes >= 0))
    if not len(judged):
        return decoder
    truth = classes[judged, None] == np.arange(len(decoder.shares))

    def trial(weights: Array) -> tuple[float, Decoder]:
        tried = replace(decoder, weights=tuple(weights.round(4).tolist()), power=1.0)
        scores = tried.class_scores(tried.weighed(frames).states)[judged]
        errors = (((softmax(power * scores) - truth) ** 2).sum() for power in _POWERS)
        loss, power = min(zip(errors, _POWERS, strict=True))
        return loss / len(judged), replace(tried, power=round(float(power), 4))

    return _descend(trial, np.array(decoder.weights))


def _descend(trial: Callable[[Array], tuple[float, Decoder]], weights: Array) -> Decoder:
    """Move each weight in turn, up or else down, for as long as the loss falls."""
    least, best = trial(weights)
    for axis in np.eye(len(weights)):
        for factor in (_FACTOR**axis, _FACTOR**-axis):
            start = best
            for _ in range(_MOST_STEPS):
                loss, tried = trial(np.array(best.weights) * factor)
                if loss > least * (1 - _LEAST_GAIN):
                    break
                least, best = loss, tried
            if best is not start:
                break
    return best
