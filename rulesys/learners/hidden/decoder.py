"""Each frame's class probabilities, given its whole recording, through hidden labels' states."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from rulesys.examples.arrays import Array, require
from rulesys.examples.table import Rows
from rulesys.learners.hidden.chain import STATES, Chain, follows
from rulesys.learners.hidden.emissions import Emissions
from rulesys.learners.hidden.labels import HiddenLabels
from rulesys.learners.holdout import log_chances
from rulesys.learners.protocol import IMPOSSIBLE
from rulesys.records.decoder import DecoderRecord

# Frames are decoded so many at a time, each with at least `LOOK_AHEAD` of those after it. The
# first trades memory for time, and the second time for agreement with one pass over everything.
BLOCK, LOOK_AHEAD = 2000, 250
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
    """Frames in order of time: the learner's scores, the states' log likelihoods, and places."""

    scores: Array
    by_gaussians: Array
    by_curves: Array
    recording: Array
    time: Array

    @staticmethod
    def of(model: StateModel, scores: Array, values: Array, rows: Rows) -> "Frames":
        """`values` are those of the model's descriptors."""
        assert rows.recording is not None and rows.time is not None
        return Frames(scores, *model.emissions.log_likelihoods(values), rows.recording, rows.time)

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
        return padded.astype(np.float32).take(self.model.classes, axis=1)

    def weighed(self, frames: Frames, start: Array | None = None) -> Decoded:
        logs = self.learner_evidence(frames.scores) * self.weights[0]
        logs += self.weights[1] * frames.by_gaussians + self.weights[2] * frames.by_curves
        logs -= logs.max(axis=1, keepdims=True)
        own = np.exp(np.maximum(logs, -_STRONGEST, out=logs), out=logs)
        joined = follows(frames.recording, frames.time, self.model.step)
        before, after = self.model.chain.messages(own, joined, start)
        return Decoded(frames.scores, before, own, after)

    def blocks(self, pieces: Iterable[Frames]) -> Iterator[Decoded]:
        """Decode frames as they come, in memory that does not grow with their number."""
        start = None
        for frames, count in _windows(pieces):
            decoded = self.weighed(frames, start)
            start = decoded.before[min(count, len(frames) - 1)]
            yield decoded[:count]

    def decode_each(self, pieces: Iterable[Frames], variants: Sequence[Array]) -> None:
        """Decode other learners' scores for the same frames, in place."""
        starts: list[Array | None] = [None] * len(variants)
        done = 0
        for frames, count in _windows(pieces):
            for at, scores in enumerate(variants):
                own = replace(frames, scores=scores[done : done + len(frames)])
                decoded = self.weighed(own, starts[at])
                starts[at] = decoded.before[min(count, len(frames) - 1)].copy()
                scores[done : done + count] = self.class_scores(decoded[:count].states)
            done += count

    def class_scores(self, states: Array) -> Array:
        """The classes' log probabilities, given that the frame is in one of them."""
        members = self.model.classes[:, None] == np.arange(len(self.shares))
        sums = states @ members.astype(float)
        logs = np.log(sums / sums.sum(axis=1, keepdims=True) + _LEAST_CHANCE)
        return log_chances(np.where(members.any(axis=0), self.power * logs, IMPOSSIBLE))

    def scores(self, pieces: Iterable[Frames]) -> Array:
        return np.concatenate([self.class_scores(each.states) for each in self.blocks(pieces)])


def _windows(pieces: Iterable[Frames]) -> Iterator[tuple[Frames, int]]:
    """Frames that are decoded together, and how many of them are not only looked ahead to."""
    waiting = None
    for piece in pieces:
        waiting = piece if waiting is None else waiting + piece
        while len(waiting) > BLOCK + LOOK_AHEAD:
            yield waiting[: BLOCK + LOOK_AHEAD], BLOCK
            waiting = waiting[BLOCK:]
    if waiting:
        yield waiting, len(waiting)
