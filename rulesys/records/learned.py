"""What each shipped learner stores of what it learned."""

from typing import Literal

from rulesys.records.base import Doubles, Integers, Record, Singles
from rulesys.records.decoder import HiddenLabelsRecord


class OriginRecord(Record):
    file: str | None
    time: float | None
    row: int | None


class ConditionRecord(Record):
    descriptor: str
    relation: Literal["<", "<=", ">", ">=", "=", "!=", "in", "not in", "missing", "not missing"]
    value: float | str | tuple[str, ...] | None
    unit: str


class RuleRecord(Record):
    conditions: tuple[ConditionRecord, ...]
    conclusion: str
    weight: float
    correct: int
    covered: int
    examples: tuple[OriginRecord, ...]
    counter_examples: tuple[OriginRecord, ...]
    others: tuple[str, ...]


class ImplicationRecord(Record):
    conditions: tuple[ConditionRecord, ...]
    consequences: tuple[ConditionRecord, ...]
    covered: int


class RuleSetRecord(Record):
    rules: tuple[RuleRecord, ...]
    weighted: bool
    implications: tuple[ImplicationRecord, ...]


class CodingRecord(Record):
    descriptor: str
    unit: str
    symbols: tuple[str, ...] | None
    cuts: tuple[float, ...]
    upward: bool


class DiscreteRecord(Record):
    coding: CodingRecord
    parent: int
    table: Singles


class GaussiansRecord(Record):
    descriptors: tuple[str, ...]
    units: tuple[str, ...]
    parents: tuple[tuple[int, ...], ...]
    means: Doubles
    covariances: Doubles


class NetworkRecord(Record):
    structure: str
    parameters: str
    log_prior: Doubles
    nodes: tuple[DiscreteRecord, ...]
    gaussians: GaussiansRecord | None
    contributions: dict[str, float]
    scales: tuple[float, float]
    hidden: HiddenLabelsRecord | None


class SeriesRecord(Record):
    values: Singles
    offsets: Integers
    times: Doubles


class AxisRecord(Record):
    descriptor: str
    mean: float
    deviation: float
    symbols: tuple[str, ...] | None


class ReferencesRecord(Record):
    frames: Singles | None
    spans: SeriesRecord | None
    classes: Integers
    origins: tuple[OriginRecord, ...]
    axes: tuple[AxisRecord, ...]
