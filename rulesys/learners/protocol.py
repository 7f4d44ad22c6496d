"""What every learner and model offers."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Protocol

from annotated_types import Ge

from rulesys.examples.arrays import Array
from rulesys.examples.rules import Origin, Rule
from rulesys.examples.table import Examples

Count = Annotated[int, Ge(1)]
IMPOSSIBLE = -1e9
"""The score of a class that cannot be chosen: finite, so that scores can be added and saved."""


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
    """A dataclass that is saved as JSON. Only `scores` has to be written."""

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

    def check(self, classes: Sequence[str]) -> None:
        """Raise ValueError if a loaded model does not fit these classes. By default, any does."""
        return

    def reads(self) -> Sequence[str] | None:
        """The descriptors that scoring needs; None for all."""
        return None

    def importance(self) -> dict[str, float]:
        """The descriptors that the model chose, each with how much it counts."""
        return {}


class Learner(Protocol):
    def fit(self, examples: Examples) -> Model: ...
