"""What a model took its hidden node to be, and what each source of evidence gave a decoder."""

from dataclasses import dataclass

import numpy as np

from rulesys.examples.arrays import Array, softmax
from rulesys.examples.table import Examples
from rulesys.learners.hidden.chain import STATES
from rulesys.learners.hidden.decoder import Decoded, Decoder
from rulesys.learners.hidden.labels import NO_CLASS, HiddenLabels
from rulesys.learners.protocol import Model
from rulesys.model.classifier import Classifier
from rulesys.model.values import Measurements

_MOST = 3
SOURCES = ("prior", "learner", "states", "before", "after")


@dataclass(frozen=True)
class Supposition:
    """A label with its class, if it has one. A frame's `state` is its place in that label."""

    label: str
    state: str | None
    of_class: str | None
    probability: float


def _likeliest(
    chances: Array, hidden: HiddenLabels, classes: tuple[str, ...], states: tuple[str | None, ...]
) -> list[Supposition]:
    found = []
    for at in np.argsort(-chances, kind="stable")[:_MOST]:
        state, label = divmod(int(at), len(hidden))
        owner = None if hidden.classes[label] == NO_CLASS else classes[hidden.classes[label]]
        found.append(Supposition(hidden.names[label], states[state], owner, float(chances[at])))
    return found


def supposed_labels(model: Model, example: Examples) -> list[Supposition]:
    if (found := model.hidden_scores(example)) is None:
        return []
    hidden, scores = found
    return _likeliest(softmax(scores[0]), hidden, example.class_names, (None,))


@dataclass(frozen=True, eq=False)
class DecodedFrame:
    """One frame, as its recording was decoded."""

    decoder: Decoder
    frame: Decoded

    @property
    def scores(self) -> Array:
        return self.decoder.class_scores(self.frame.states)

    def supposed(self, classes: tuple[str, ...]) -> list[Supposition]:
        """The states of a class share its probability, less what labels in no class take."""
        states, model = self.frame.states[0] / self.frame.states.sum(), self.decoder.model
        own = np.flatnonzero(model.classes != NO_CLASS)
        owners = model.classes[own]
        within = states[own] / np.bincount(owners, states[own])[owners]
        states[own] = states[own].sum() * softmax(self.scores[0])[owners] * within
        return _likeliest(states, model.labels, classes, STATES)

    def sources(self, classes: tuple[str, ...]) -> dict[str, dict[str, float]]:
        """What each of SOURCES adds to the classes' log probabilities, given those before it."""
        decoder, frame, shares = self.decoder, self.frame, self.decoder.model.chain.shares
        learner = np.exp(decoder.weights[0] * decoder.learner_evidence(frame.scores))
        known = [shares[None], shares * learner, shares * frame.own, frame.before * frame.own]
        totals = decoder.class_scores(np.vstack([*known, frame.states]))
        return {
            source: dict(zip(classes, added.tolist(), strict=True))
            for source, added in zip(SOURCES, np.diff(totals, axis=0, prepend=0), strict=True)
        }


def decoded_frame(classifier: Classifier, measured: Measurements, row: int) -> DecodedFrame | None:
    """None without a decoder."""
    if decoder := classifier.fitted.decoder:
        rows = np.arange(len(measured.rows))
        pieces = classifier.pieces(measured, rows, classifier.scores(measured, rows))
        for block in decoder.blocks(pieces):
            if row < len(block.scores):
                return DecodedFrame(decoder, block[row : row + 1])
            row -= len(block.scores)
    return None
