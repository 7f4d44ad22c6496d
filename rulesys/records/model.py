"""A model file. Each of its `models` is in the form that its type of learner gives it."""

from typing import Annotated, Any, Literal

from annotated_types import Interval

from rulesys.records.base import Document, Doubles, Record
from rulesys.records.decoder import DecoderRecord


class SourceRecord(Record):
    text: str
    file: str
    line: int
    column: int


class SharedRecord(Record):
    type: str
    use: tuple[str, ...]
    train_at: tuple[SourceRecord, ...]
    test: SourceRecord | None
    smooth: Literal["none", "viterbi", "states"]
    reject: Annotated[float, Interval(ge=0, le=1)] | None
    select: int | None


class DistanceRecord(Record):
    name: Literal["euclidean", "csp", "lar", "lpcc", "llr"]
    weights: tuple[tuple[float, float, float, float], ...]


class EntryRecord(Record):
    """`settings` say how the model was learned. They are for people, and are never read."""

    name: str
    shared: SharedRecord
    settings: dict[str, Any]
    grid: dict[str, str]
    distance: DistanceRecord | None
    operand: SourceRecord | None
    rule_file: SourceRecord | None


class LabelsRecord(Record):
    extension: str | None
    path: str | None
    format: str | None
    tier: tuple[str, ...]
    digits: Literal["keep", "drop"]
    table: str | None
    file: str
    start: str
    end: str
    point: str | None
    unit: Literal["s", "ms", "samples"]
    label: str
    shift: float | None


class VariantsRecord(Record):
    match: str | None
    base: tuple[str, ...]


class DataRecord(Record):
    """The spec's `data` section, without the corpus's place."""

    audio: str | None
    rate: int
    channel: int | Literal["mix"] | None
    fields: str | None
    labels: LabelsRecord | None
    join: tuple[str, ...]
    speakers: str | None
    speaker: str | None
    target: str | None
    classes: dict[str, tuple[str | VariantsRecord, ...]] | Literal["vowels"] | None
    context: tuple[str, ...]
    allow_absent: bool
    skip_bad_files: bool
    table: str | None
    group: str | None
    sheet: str | None
    missing: tuple[str, ...]
    text: tuple[str, ...]
    decimal: Literal[".", ","] | None


class SelectionRecord(Record):
    unit: Literal["segment", "frame"]
    every: Annotated[float, Interval(ge=1)]
    where: SourceRecord | None


class BuiltinRecord(Record):
    revision: int
    defaults: dict[str, str]
    window: Annotated[float, Interval(ge=1, le=1000)] | None


class OffsetsRecord(Record):
    centre: Doubles
    axes: Doubles
    spread: Doubles
    means: Doubles
    log_prior: Doubles
    usual_tokens: float | None


class AimRecord(Record):
    balanced: bool
    shares: Doubles


class SmootherRecord(Record):
    log_transitions: Doubles
    scale: float


class ModelRecord(Record):
    format: int
    version: str
    entry: EntryRecord
    subset: str | None
    classes: tuple[str, ...]
    data: DataRecord
    examples: SelectionRecord
    descriptors: dict[str, SourceRecord]
    builtins: dict[str, BuiltinRecord]
    fields: dict[str, Literal["number", "symbol", "date"]]
    symbols: dict[str, tuple[str, ...]]
    depth: Annotated[int, Interval(ge=0)]
    vowels_only: bool
    relative: bool
    pitch_gap: float | None
    meanings: dict[str, str]
    selected: tuple[str, ...] | None
    offsets: dict[str, OffsetsRecord]
    aim: AimRecord | None
    smoother: SmootherRecord | None
    decoder: DecoderRecord | None
    models: tuple[Document, ...]
