"""A run's report.json. docs/commands.md says what each key means."""

from rulesys.records.base import Integers, Record


class AblationRecord(Record):
    alone: float
    without: float


class PermutationRecord(Record):
    shuffles: int
    observed: float
    chance: float
    p: float
    balanced: bool


class CueRecord(Record):
    name: str
    meaning: str
    folds: int
    directions: dict[str, str]


class BoundariesRecord(Record):
    true: int
    found: int
    false: int


class ResultRecord(Record):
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
    confusion: Integers
    correct: Integers
    p_against_best: float | None
    cross_validated: bool
    grid: dict[str, str]
    recall: dict[str, float]
    precision: dict[str, float]
    within: dict[str, dict[str, float]]
    chosen: dict[str, tuple[int, float]]
    ablation: dict[str, AblationRecord]
    permutation: PermutationRecord | None
    boundaries: BoundariesRecord | None
    descriptors: int | None
    cues: list[CueRecord]
    score_by_cues: dict[int, float]
    meanings: dict[str, str]
    score_by_rules: dict[int, float]
    recurrence: dict[str, int]


class BaselineRecord(Record):
    accuracy: float
    balanced_accuracy: float | None
    values: dict[str, tuple[int, float]]


class SubsetRecord(Record):
    split: str
    folds: int
    tested: int
    resampled: str
    balanced: bool
    fingerprint: str
    totals: Integers
    baselines: dict[str, BaselineRecord]
    verdict: str


class ReportRecord(Record):
    format: int
    examples: int
    speakers: int
    classes: dict[str, int]
    results: list[ResultRecord]
    version: str
    name: str
    unit: str
    speaker_rule: str
    subsets: dict[str, SubsetRecord]
    left_out: dict[str, int]
    labels: dict[str, list[str]]
    notes: list[str]
    corpus: str
