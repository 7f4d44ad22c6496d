"""What every learner and model offers. Nothing outside `learners` asks which one it holds."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Annotated, Any, Protocol, Self, get_type_hints

from annotated_types import Ge
from pydantic import ConfigDict, TypeAdapter

from rulesys.examples.arrays import Array
from rulesys.examples.rules import Origin, Rule, RuleSystem
from rulesys.examples.table import Examples, TrainingSet
from rulesys.learners.hidden.labels import HiddenLabels
from rulesys.learners.outline import Graph, Outline
from rulesys.records.base import Document

Count = Annotated[int, Ge(1)]
IMPOSSIBLE = -1e9
"""The score of a class that cannot be chosen: finite, so that scores can be added and saved."""
OPERAND = "of"
"""The name under which a learner is handed the expression that it compares."""


@dataclass(frozen=True, eq=False)
class Evidence:
    """One term of a row's scores, with a value for each class. The terms add up to the scores.

    `source` is a rule, a descriptor's name, a reference example, or None for what is left.
    """

    source: Rule | str | Origin | None
    scores: Array
    remark: str = ""
    parts: Sequence[tuple[str, float]] = ()


class Model(ABC):
    """A dataclass. Only `scores` has to be written."""

    @property
    def probabilistic(self) -> bool:
        """Whether the scores are log probabilities, up to a constant for each row."""
        return False

    @abstractmethod
    def scores(self, examples: Examples) -> Array:
        """Rows by classes; the highest wins."""

    def evidence(self, example: Examples) -> list[Evidence]:
        """The terms of the scores of a single row."""
        return [Evidence(None, self.scores(example)[0], "score")]

    def hidden_scores(self, examples: Examples) -> tuple[HiddenLabels, Array] | None:
        """The labels that the scores sum over, if they do, and theirs: rows by labels."""
        return None

    def reads(self) -> Sequence[str] | None:
        """The descriptors that scoring needs; None for all."""
        return None

    def importance(self) -> dict[str, float]:
        """The descriptors that the model chose, each with how much it counts."""
        return {}

    def as_rules(self) -> RuleSystem | None:
        """The rules whose weights add up to the scores, if that is how the model works."""
        return None

    def reduced(self, examples: TrainingSet, sizes: Sequence[int]) -> "dict[int, Model]":
        """For each size, the model with at most so many rules, refitted on its training rows."""
        return {}

    def as_graph(self) -> Graph | None:
        """How the descriptors depend on each other, if the model says."""
        return None

    def as_outline(self, classes: Sequence[str], only: str | None, whole: bool) -> Outline | None:
        """What `rulesys rules` shows of a model without rules: for one class, or uncut."""
        return None

    def as_text(self, format: str, classes: Sequence[str]) -> str | None:
        """The model in another program's format, if it has that one."""
        return None

    def count_parameters(self) -> int:
        """How many conditions or numbers the model holds; 0 if that is not known."""
        return 0

    def to_record(self) -> Document:
        """What is stored of the model. By default, its fields."""
        return _fields_of(self.__class__).dump_python([self], mode="json")[0]

    @classmethod
    def from_record(cls, stored: Document) -> Self:
        return _fields_of(cls).validate_python([stored])[0]

    def check(self, classes: Sequence[str]) -> None:
        """Raise ValueError if a loaded model does not fit these classes. By default, any does."""
        return

    def can_score(self, examples: Examples) -> bool:
        """Whether the descriptors that a loaded model reads are of the kinds that it learned."""
        return True


@cache
def _fields_of(model: Any) -> TypeAdapter[Any]:
    """For a list of one model: only a wrapper can hand a dataclass this configuration."""
    return TypeAdapter(list[model], config=ConfigDict(extra="forbid"))


@dataclass(frozen=True)
class Needs:
    """What a learner asks for besides descriptors, as its `needs`. Most have none.

    With `distance`, its examples carry that distance. `operand` is the key that may hold an
    expression to compare in place of the descriptors, and `rule_file` the key that names a file
    of rules. Unless `saved`, its models are only compared.
    """

    distance: str | None = None
    distance_weights: tuple[tuple[float, float, float, float], ...] = ()
    operand: str | None = None
    rule_file: str | None = None
    saved: bool = True


class Learner(Protocol):
    def fit(self, examples: TrainingSet) -> Model: ...


def needs_of(learner: Learner) -> Needs:
    needs = getattr(learner, "needs", None)
    return needs if isinstance(needs, Needs) else Needs()


def model_type(learner: type[Learner]) -> type[Model]:
    return get_type_hints(learner.fit)["return"]
