"""Each frame's class probabilities, given its whole recording, through hidden labels' states."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from rulesys.examples.arrays import Array, require
from rulesys.learners.hidden.chain import STATES, Chain, follows
from rulesys.learners.hidden.emissions import Emissions
from rulesys.learners.hidden.labels import HiddenLabels
from rulesys.learners.holdout import log_chances
from rulesys.learners.protocol import IMPOSSIBLE
from rulesys.records.decoder import DecoderRecord

# Frames are decoded so many at a time, each with at least `LOOK_AHEAD` of those after it. The
# first trades memory for time, and the second time for agreement with one pass over everything.
BLOCK, LOOK_AHEAD = 4000, 500
# In nats: the most that one frame, or the learner's part in it, may count against a state.
_STRONGEST = 25.0
# No class is less probable than this before `power` applies: the labels themselves err more often.
_LEAST_CHANCE = 1e-8


@dataclass(frozen=True, eq=False)
class StateModel:
    """The labels, how their states follow each other every `step` ms, and how each sounds."""

    labels: HiddenLabels
    step: float
    chain: Chain
    descriptors: tuple[str, ...]
    emissions: Emissions

    def __post_init__(self) -> None:
        states = len(STATES) * len(self.labels)
        require(self.step > 0 and len(self.chain.shares) == states, "transitions")
        require(self.emissions.means.shape == (states, len(self.descriptors)), "the states' means")

    @property
    def classes(self) -> Array:
        """Each state's class."""
        return np.tile(self.labels.classes, len(STATES))


@dataclass(frozen=True, eq=False)
class Frames:
    """Frames in order of time: the learner's scores, the state model's descriptors, and places."""

    scores: Array
    values: Array
    recording: Array
    time: Array

    def __len__(self) -> int:
        return len(self.time)

    def __getitem__(self, part: slice) -> "Frames":
        return Frames(*(each[part] for each in vars(self).values()))

    def __add__(self, later: "Frames") -> "Frames":
        pairs = zip(vars(self).values(), vars(later).values(), strict=True)
        return Frames(*map(np.concatenate, pairs))


@dataclass(frozen=True, eq=False)
class Decoded:
    """Some frames' scores by the learner, and three factors of their states' probabilities."""

    scores: Array
    before: Array
    own: Array
    after: Array

    def __getitem__(self, part: slice) -> "Decoded":
        return Decoded(*(each[part] for each in vars(self).values()))

    @property
    def states(self) -> Array:
        """[frames, states], up to a factor for each frame."""
        return self.before * self.own * self.after


@dataclass(frozen=True, eq=False)
class Decoder:
    """`weights` multiply the log likelihoods by the learner, by the Gaussians and by the curves.

    `unit` turns the learner's scores into nats, which hold the classes' `shares`. The classes'
    probabilities are raised to `power`: neighbouring frames repeat each other, so it is below 1.
    """

    model: StateModel
    shares: Array
    unit: float
    weights: tuple[float, float, float]
    power: float

    def __post_init__(self) -> None:
        numbers = np.array([self.unit, self.power, *self.weights, *self.shares])
        require(np.isfinite(numbers).all() and (numbers >= 0).all(), "the decoder's weights")
        self.model.labels.check(len(self.shares))

    @staticmethod
    def from_record(record: DecoderRecord) -> "Decoder":
        stored = record.model
        model = stored.into(
            StateModel,
            labels=stored.labels.into(HiddenLabels),
            chain=stored.chain.into(Chain),
            emissions=stored.emissions.into(Emissions),
        )
        return record.into(Decoder, model=model)

    def learner_evidence(self, scores: Array) -> Array:
        """The log likelihood of each state's class. A label in no class gets the mean, 0."""
        ratios = log_chances(self.unit * scores) - np.log(np.maximum(self.shares, 1e-12))
        padded = np.pad(np.maximum(ratios, -_STRONGEST), ((0, 0), (0, 1)))
        return padded.astype(np.float32)[:, self.model.classes]

    def evidence(self, frames: Frames) -> Array:
        """The log likelihoods that `weights` multiply: [3, frames, states]."""
        own = self.model.emissions.log_likelihoods(frames.values)
        return np.array([self.learner_evidence(frames.scores), *own])

    def weighed(self, frames: Frames, evidence: Array, start: Array | None = None) -> Decoded:
        logs = np.tensordot(np.array(self.weights, np.float32), evidence, 1)
        own = np.exp(np.maximum(logs - logs.max(axis=1, keepdims=True), -_STRONGEST))
        joined = follows(frames.recording, frames.time, self.model.step)
        before, after = self.model.chain.messages(own, joined, start)
        return Decoded(frames.scores, before, own, after)

    def blocks(self, pieces: Iterable[Frames]) -> Iterator[Decoded]:
        """Decode frames as they come, in memory that does not grow with their number."""
        waiting, start = None, None
        for piece in pieces:
            waiting = piece if waiting is None else waiting + piece
            while len(waiting) > BLOCK + LOOK_AHEAD:
                frames, waiting = waiting[: BLOCK + LOOK_AHEAD], waiting[BLOCK:]
                decoded = self.weighed(frames, self.evidence(frames), start)
                start = decoded.before[BLOCK]
                yield decoded[:BLOCK]
        if waiting:
            yield self.weighed(waiting, self.evidence(waiting), start)

    def class_scores(self, states: Array) -> Array:
        """The classes' log probabilities, given that the frame is in one of them."""
        members = self.model.classes[:, None] == np.arange(len(self.shares))
        sums = states @ members.astype(float)
        logs = np.log(sums / sums.sum(axis=1, keepdims=True) + _LEAST_CHANCE)
        return log_chances(np.where(members.any(axis=0), self.power * logs, IMPOSSIBLE))

    def scores(self, pieces: Iterable[Frames]) -> Array:
        return np.concatenate([self.class_scores(each.states) for each in self.blocks(pieces)])
