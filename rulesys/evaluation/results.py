"""A finished comparison. Shares are fractions."""

from dataclasses import dataclass, field, replace

import numpy as np

from rulesys.errors import listing
from rulesys.evaluation import uncertainty
from rulesys.evaluation.boundaries import Boundaries
from rulesys.examples.arrays import Array, require


@dataclass(frozen=True)
class Ablation:
    """A learner's score with one descriptor set alone, and with all but that set."""

    alone: float
    without: float


@dataclass(frozen=True)
class Permutation:
    """The score as observed, and with the classes shuffled; rejections count as guesses."""

    shuffles: int
    observed: float
    chance: float
    p: float
    balanced: bool


@dataclass(frozen=True)
class Cue:
    """A descriptor that `select` chose on all the examples. `folds` chose it or a near twin.

    `directions` has "high", "low" or "= symbol" for each class that clearly differs from the rest.
    """

    name: str
    meaning: str
    folds: int
    directions: dict[str, str]


@dataclass(frozen=True, eq=False)
class Result:
    """One learner on one subset. `correct` counts by resampling group and class."""

    learner: str
    type: str
    subset: str
    accuracy: float
    substitution: float
    rejection: float
    balanced_accuracy: float
    majority: float
    interval: tuple[float, float]
    rules: int | None
    conditions: int | None
    fit_seconds: float
    predict_seconds: float
    balanced_interval: tuple[float, float]
    confusion: Array
    correct: Array
    p_against_best: float | None = None
    cross_validated: bool = True
    grid: dict[str, str] = field(default_factory=dict)
    recall: dict[str, float] = field(default_factory=dict)
    precision: dict[str, float] = field(default_factory=dict)
    within: dict[str, dict[str, float]] = field(default_factory=dict)
    chosen: dict[str, tuple[int, float]] = field(default_factory=dict)
    ablation: dict[str, Ablation] = field(default_factory=dict)
    permutation: Permutation | None = None
    boundaries: Boundaries | None = None
    descriptors: int | None = None
    cues: list[Cue] = field(default_factory=list)
    score_by_cues: dict[int, float] = field(default_factory=dict)
    meanings: dict[str, str] = field(default_factory=dict)
    score_by_rules: dict[int, float] = field(default_factory=dict)
    recurrence: dict[str, int] = field(default_factory=dict)

    def score(self, balanced: bool) -> float:
        return self.balanced_accuracy if balanced else self.accuracy

    def bounds(self, balanced: bool) -> tuple[float, float]:
        return self.balanced_interval if balanced else self.interval


@dataclass(frozen=True)
class FieldBaseline:
    """The accuracy of guessing from fields alone: overall and, for one field, by its values."""

    accuracy: float
    balanced_accuracy: float | None
    values: dict[str, tuple[int, float]]

    def score(self, balanced: bool) -> float | None:
        return self.balanced_accuracy if balanced else self.accuracy


@dataclass(frozen=True, eq=False)
class Subset:
    """How a subset was tested. Equal `fingerprint`s mean the same examples in the same folds."""

    split: str
    folds: int
    tested: int
    resampled: str
    balanced: bool
    fingerprint: str
    totals: Array
    baselines: dict[str, FieldBaseline] = field(default_factory=dict)
    verdict: str = ""


@dataclass(frozen=True, eq=False)
class Report:
    format: int
    version: str
    examples: int
    speakers: int
    classes: dict[str, int]
    results: list[Result]
    name: str
    unit: str
    speaker_rule: str
    subsets: dict[str, Subset]
    left_out: dict[str, int] = field(default_factory=dict)
    labels: dict[str, list[str]] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    corpus: str = ""

    def __post_init__(self) -> None:
        class_count = len(self.classes)
        require(
            {r.subset for r in self.results} == set(self.subsets), "results do not match subsets"
        )
        for result in self.results:
            totals = self.subsets[result.subset].totals
            require(
                totals.shape[1:] == (class_count,) and result.correct.shape == totals.shape,
                "counts",
            )
            require(result.confusion.shape == (class_count, class_count + 1), "confusion")

    def ranked(self, subset: str) -> list[Result]:
        """Best first; learners that were not cross-validated come last."""
        balanced = self.subsets[subset].balanced
        own = (result for result in self.results if result.subset == subset)
        return sorted(own, key=lambda result: (not result.cross_validated, -result.score(balanced)))


def judged(results: list[Result], subset: Subset) -> tuple[list[Result], Subset]:
    """Test each learner against the best, and say in one sentence what that supports."""
    fair = [result for result in results if result.cross_validated] or results
    best, p = uncertainty.against_best(
        np.array([r.correct for r in fair]), subset.totals, subset.balanced
    )
    tests = {result.learner: round(float(p[at]), 4) for at, result in enumerate(fair) if at != best}
    tested = [replace(result, p_against_best=tests.get(result.learner)) for result in results]
    verdict = _verdict(fair[best], tests, subset)
    for name, baseline in subset.baselines.items():
        if (alone := baseline.score(subset.balanced) or 0) > fair[best].score(subset.balanced):
            verdict += f" Guessing from {name} alone is more accurate ({_shown(alone, subset)})."
        elif not baseline.values:
            verdict += f" Guessing from {name} alone gives {_shown(alone, subset)}."
    return tested, replace(subset, verdict=verdict)


def _shown(score: float, subset: Subset) -> str:
    return f"{score:.1%}{' balanced' if subset.balanced else ''}"


def _guess(result: Result, subset: Subset) -> float:
    return 1 / np.count_nonzero(subset.totals.sum(axis=0)) if subset.balanced else result.majority


def beats_guessing(result: Result, subset: Subset, learners: int) -> bool:
    """The best of several learners does so by luck more often than any one of them."""
    level = uncertainty.LEVEL / learners
    low, _ = uncertainty.interval(result.correct, subset.totals, subset.balanced, level)
    return low > _guess(result, subset)


def _verdict(best: Result, tests: dict[str, float], subset: Subset) -> str:
    guess = _guess(best, subset)
    score = _shown(best.score(subset.balanced), subset)
    name, guessing = best.learner, f"guessing ({guess:.1%})"
    if not best.cross_validated:
        return f"{name} scores {score}, which is optimistic if its rules came from these data."
    if not beats_guessing(best, subset, len(tests) + 1):
        lucky = best.bounds(subset.balanced)[0] > guess
        why = f", as the best of {len(tests) + 1} may be by luck" if lucky else ""
        return f"No learner clearly beats {guessing}; the highest is {name} ({score}){why}."
    if not tests:
        return f"{name} ({score}) is clearly better than {guessing}."
    close = [rival for rival in tests if tests[rival] > uncertainty.LEVEL]
    if not close:
        others = "every other learner" if len(tests) > 1 else next(iter(tests))
        return f"{name} ({score}) is reliably better than {others}."
    rivals = listing(sorted(close, key=lambda rival: -tests[rival]), 4)
    return f"{name} scores highest ({score}), but the evidence does not separate it from {rivals}."
