"""How far to trust the coding, judged on the held-out coded tokens. Shares are fractions."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from rulesys.autocoding.choosing import Guesses
from rulesys.evaluation import bias, metrics, uncertainty
from rulesys.examples.arrays import Array
from rulesys.experiment.scoring import Scorer

CHECKED = (0.0, 0.1, 0.2)
BAND_EDGES = (0.0, 0.6, 0.8, 0.9, 0.99, 1.0)


@dataclass(frozen=True)
class Checking:
    """After a `share` of the tokens, the least sure, is checked and any error in it corrected.

    That is so many `tokens` of the uncoded, the last of which has the number `review`.
    """

    share: float
    accuracy: float
    interval: tuple[float, float]
    errors_found: float | None
    tokens: int
    review: int | None


@dataclass(frozen=True)
class Band:
    """The tokens whose predicted class has a probability from `low` up to `high`."""

    low: float
    high: float
    coded: int
    probability: float | None
    accuracy: float | None
    uncoded: int


@dataclass(frozen=True)
class Step:
    """The score after learning from so many tokens."""

    tokens: int
    score: float


@dataclass(frozen=True)
class MoreCoding:
    """`gain` is what the last step added, and `p` tests it. It `helps` if that is clear."""

    curve: list[Step]
    gain: float
    p: float
    helps: bool


@dataclass(frozen=True)
class Share:
    """A class's share in a group: by the user's codes, by the model, and among the uncoded.

    `interval` is for `predicted` less `true`. `biased` says that this is unlike the other groups'.
    """

    true: float | None
    predicted: float | None
    interval: tuple[float, float] | None
    biased: bool
    uncoded: float | None


@dataclass(frozen=True)
class Group:
    coded: int
    uncoded: int
    accuracy: float | None
    classes: dict[str, Share]


@dataclass(frozen=True)
class Trust:
    """`learner` codes the uncoded tokens. A fold's figures are from its own choice."""

    learner: str
    chosen_in_folds: dict[str, int]
    coded: int
    uncoded: int
    disputed: int
    accuracy: float
    interval: tuple[float, float]
    balanced_accuracy: float
    balanced_interval: tuple[float, float]
    auc: float
    auc_by_class: dict[str, float]
    brier: float
    calibration: list[Band]
    calibration_error: float
    checking: list[Checking]
    more_coding: MoreCoding
    overall: Group
    within: dict[str, dict[str, Group]]


def correct_counts(scorer: Scorer, right: Array) -> Array:
    return metrics.counts_by(scorer.groups[right], scorer.truth[right], scorer.shape)


def score_of(scorer: Scorer, right: Array, balanced: bool) -> float:
    correct = correct_counts(scorer, right).sum(axis=0)
    return float(metrics.accuracy(correct, scorer.totals.sum(axis=0), balanced))


def checking(scorer: Scorer, held: Guesses, review: Array) -> Iterator[Checking]:
    """`review` has the numbers of the uncoded tokens."""
    right = held.chosen == scorer.truth
    least_sure = np.argsort(held.confidence, kind="stable")
    for share in CHECKED:
        mended = right.copy()
        mended[least_sure[: round(share * len(right))]] = True
        tokens = math.ceil(round(share * len(review), 6))
        yield Checking(
            share,
            float(mended.mean()),
            uncertainty.interval(correct_counts(scorer, mended), scorer.totals),
            _mean(mended[~right]),
            tokens,
            int(np.sort(review)[tokens - 1]) if tokens else None,
        )


def calibration(held: Guesses, truth: Array, fresh: Guesses) -> Iterator[Band]:
    coded, uncoded = (np.digitize(each.confidence, BAND_EDGES[1:-1]) for each in (held, fresh))
    for band in np.union1d(coded, uncoded):
        own = coded == band
        yield Band(
            BAND_EDGES[band],
            BAND_EDGES[band + 1],
            int(own.sum()),
            _mean(held.confidence[own]),
            _mean(held.chosen[own] == truth[own]),
            int((uncoded == band).sum()),
        )


def calibration_error(bands: Sequence[Band]) -> float:
    """The mean gap between a band's probability and its accuracy, over the coded tokens."""
    gaps = [abs((band.probability or 0) - (band.accuracy or 0)) for band in bands]
    return float(np.average(gaps, weights=[band.coded for band in bands]))


def more_coding(scorer: Scorer, steps: Sequence[tuple[int, Guesses]]) -> MoreCoding:
    """`steps` are the held-out guesses after learning from more and more tokens."""
    rights = [guesses.chosen == scorer.truth for _, guesses in steps]
    curve = [
        Step(tokens, score_of(scorer, right, scorer.balanced))
        for (tokens, _), right in zip(steps, rights, strict=True)
    ]
    last_two = np.array([correct_counts(scorer, right) for right in rights[-2:]])
    p = float(uncertainty.against_best(last_two, scorer.totals, scorer.balanced)[1].min())
    gain = curve[-1].score - curve[-2].score
    return MoreCoding(curve, gain, round(p, 4), gain > 0 and p <= uncertainty.LEVEL)


def groups(
    scorer: Scorer, held: Guesses, fresh: Guesses, coded: Array, uncoded: Array
) -> dict[str, Group]:
    """`coded` and `uncoded` name the group of each token."""
    names, found = scorer.targets.names, {}
    values = sorted({*coded.tolist(), *uncoded.tolist()})
    # With two groups or two classes, the test of one is also that of the other.
    tests = math.prod(count if count > 2 else 1 for count in (len(values), len(names)))
    for value in values:
        inside, shares = coded == value, {}
        for k, name in enumerate(names):
            given, true = held.chosen == k, scorer.truth == k
            excess = given.astype(float) - true
            shares[name] = Share(
                _mean(true[inside]),
                _mean(given[inside]),
                bias.excess_interval(excess[inside], scorer.groups[inside]),
                bias.differs(excess, inside, scorer.groups, uncertainty.LEVEL / tests),
                _mean(fresh.chosen[uncoded == value] == k),
            )
        right = _mean(held.chosen[inside] == scorer.truth[inside])
        found[value] = Group(int(inside.sum()), int((uncoded == value).sum()), right, shares)
    return found


def _mean(values: Array) -> float | None:
    return float(values.mean()) if len(values) else None
