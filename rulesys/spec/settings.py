"""A spec's sections, typed. The `data` section is in `corpus.settings`."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, Literal

from annotated_types import Interval
from pydantic import BeforeValidator, JsonValue, WithJsonSchema

from rulesys.corpus.settings import Data, Names
from rulesys.descriptors.distances import NamedDistance
from rulesys.examples.units import read_quantity
from rulesys.language.parser import Source
from rulesys.learners import LEARNERS
from rulesys.learners.protocol import Count, Learner
from rulesys.spec.validation import adapter


def _source(value: Any) -> Any:
    if isinstance(value, bool):
        value = str(value).lower()
    return getattr(value, "source", Source(value)) if isinstance(value, str) else value


def _step(value: Any) -> float:
    return value if isinstance(value, float) else read_quantity(value, "ms")


Code = Annotated[Source, BeforeValidator(_source), WithJsonSchema({"type": ["string", "boolean"]})]
Codes = Annotated[
    tuple[Code, ...], BeforeValidator(lambda v: v if isinstance(v, list | tuple) else [v])
]
Step = Annotated[float, Interval(ge=1, le=10_000), BeforeValidator(_step)]


@dataclass(frozen=True)
class Selection:
    """The `examples` section."""

    unit: Literal["segment", "frame"] = "segment"
    every: Step = 10.0
    where: Code | None = None


@dataclass(frozen=True)
class Split:
    by: str | None = None
    folds: Annotated[int, Interval(ge=2)] | None = None
    test: Code | None = None
    first: Count | None = None

    @property
    def share(self) -> float | None:
        """The per cent to hold out, if `test` gives one and not a filter."""
        written = (
            re.fullmatch(r"\s*([0-9]+(?:\.[0-9]+)?)\s*%\s*", self.test.text) if self.test else None
        )
        return float(written[1]) if written else None

    def __post_init__(self) -> None:
        if sum(way is not None for way in (self.folds, self.test, self.first)) > 1:
            raise ValueError("give only one of folds, test and first")


@dataclass(frozen=True)
class Evaluation:
    measure: Literal["accuracy", "balanced"] | None = None
    split: Split = Split()
    subsets: dict[str, Code] = field(default_factory=dict)
    seed: Annotated[int, Interval(ge=0, lt=2**32)] = 0
    within: Names = ()
    ablate: bool = False
    permutations: Annotated[int, Interval(ge=0, le=100_000)] = 0


@dataclass(frozen=True)
class SharedSettings:
    """The keys that every learner takes."""

    type: str
    use: Names | None = None
    train_at: Codes = ()
    test: Code | None = None
    smooth: Literal["none", "viterbi", "states"] = "none"
    reject: Annotated[float, Interval(ge=0, le=1)] | None = None
    select: Annotated[int, Interval(ge=1, le=1000)] | None = None


@dataclass(frozen=True)
class Entry:
    """One learner of a spec, with what its `needs` ask for. `settings` are its own keys."""

    name: str
    shared: SharedSettings
    settings: dict[str, JsonValue] = field(default_factory=dict)
    grid: dict[str, str] = field(default_factory=dict)
    distance: NamedDistance | None = None
    operand: Source | None = None
    rule_file: Source | None = None
    saved: bool = True

    def learner(self) -> Learner:
        return adapter(LEARNERS[self.shared.type]).validate_python([self.settings])[0]


@dataclass(frozen=True)
class Spec:
    """`files` were read to load it.

    `own_classes` and `own_measure` say that the user wrote its class list and its measure.
    """

    name: str
    data: Data
    examples: Selection
    sets: dict[str, Source]
    entries: tuple[Entry, ...]
    evaluation: Evaluation
    files: tuple[Path, ...] = ()
    own_classes: bool = False
    own_measure: bool = False

    @property
    def context_set(self) -> str | None:
        """The set that `data.context` adds, which comes last."""
        return list(self.sets)[-1] if self.data.context and self.sets else None

    @property
    def filters(self) -> list[Source]:
        split = self.evaluation.split
        test = split.test if split.share is None else None
        return [
            each for each in (self.examples.where, *self.evaluation.subsets.values(), test) if each
        ]
