"""What the API returns. Each result prints as its command does, and converts to a data frame."""

import io
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from rich.console import Console, RenderableType

from rulesys.errors import counted
from rulesys.evaluation.results import Report
from rulesys.examples.arrays import Array
from rulesys.examples.columns import Column
from rulesys.prediction.explanation import Explanation
from rulesys.report.comparison import report_view
from rulesys.report.console import table, text
from rulesys.report.explanations import explanation_view

if TYPE_CHECKING:
    from pandas import DataFrame

WIDTH = 100
SHOWN_ROWS = 10
SHOWN_COLUMNS = 8
_HTML = '<pre style="font-family: monospace; line-height: 1.2; overflow-x: auto">{code}</pre>'
_FIGURES = (
    *("learner", "type", "subset", "accuracy", "substitution", "rejection", "balanced_accuracy"),
    *("majority", "p_against_best", "rules", "conditions", "fit_seconds", "predict_seconds"),
)


def _frame(data: Any) -> "DataFrame":
    import pandas

    return pandas.DataFrame(data)


class Shown(ABC):
    """One view serves the prompt and the notebook."""

    @abstractmethod
    def _view(self) -> Iterable[RenderableType]: ...

    def _recorded(self) -> Console:
        console = Console(file=io.StringIO(), record=True, width=WIDTH, force_jupyter=False)
        for part in self._view():
            console.print(part, markup=False, emoji=False, highlight=False)
        return console

    def __repr__(self) -> str:
        return self._recorded().export_text().rstrip()

    def _repr_html_(self) -> str:
        return self._recorded().export_html(inline_styles=True, code_format=_HTML)


@dataclass(frozen=True, eq=False, repr=False)
class Table(Shown):
    """Named arrays: numbers with NaN for missing, or text with None."""

    columns: dict[str, Array]

    def __len__(self) -> int:
        return len(next(iter(self.columns.values())))

    def __getitem__(self, name: str) -> Array:
        return self.columns[name]

    def to_frame(self) -> "DataFrame":
        return _frame(self.columns)

    def _view(self) -> Iterable[RenderableType]:
        shown = dict(list(self.columns.items())[:SHOWN_COLUMNS])
        align = "".join("l" if values.dtype == object else "r" for values in shown.values())
        cells = [map(_cell, values[:SHOWN_ROWS].tolist()) for values in shown.values()]
        yield table(list(shown), zip(*cells, strict=True), align)
        yield text(f"{counted(len(self), 'row')}, {counted(len(self.columns), 'column')}", "dim")


def _cell(value: str | float | None) -> str:
    return value or "" if value is None or isinstance(value, str) else f"{value:.5g}"


def arrays_of(*parts: Mapping[str, Column]) -> dict[str, Array]:
    """Tables with the same columns, one below the other."""

    def plain(column: Column) -> Array:
        return column.values if column.symbols is None else column.texts()

    return {name: np.concatenate([plain(part[name]) for part in parts]) for name in parts[0]}


@dataclass(frozen=True, eq=False, repr=False)
class Scores(Shown):
    """How well each learner did. `report` holds every figure of report.json."""

    report: Report

    def to_frame(self) -> "DataFrame":
        """A row for each learner and subset. `low` and `high` bound the accuracy's interval."""
        return _frame(
            {name: getattr(result, name) for name in _FIGURES}
            | dict(zip(("low", "high"), result.interval, strict=True))
            for result in self.report.results
        )

    def _view(self) -> Iterable[RenderableType]:
        return report_view(self.report)


@dataclass(frozen=True, eq=False, repr=False)
class Reasons(Shown):
    """Why a model chose a class. `explanation` holds all that `explain --json` prints."""

    explanation: Explanation

    @property
    def decision(self) -> str | None:
        """None for a rejection."""
        return self.explanation.decision

    def to_frame(self) -> "DataFrame":
        """A row for each term. Each `score(CLASS)` column adds up to that class's score."""
        return _frame(
            {"kind": term.kind, "term": term.text}
            | {f"score({name})": term.scores.get(name, 0.0) for name in self.explanation.scores}
            for term in self.explanation.terms
        )

    def _view(self) -> Iterable[RenderableType]:
        return explanation_view(self.explanation)
