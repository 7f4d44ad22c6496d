"""Coding the uncoded tokens of a corpus or table."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from rich.console import RenderableType

from rulesys.api.memory import Data, Location
from rulesys.api.results import Table, arrays_of
from rulesys.api.runs import loaded_spec
from rulesys.autocoding import coding, outputs
from rulesys.autocoding.tokens import read_tokens
from rulesys.autocoding.trust import Trust
from rulesys.evaluation.results import Report
from rulesys.examples.columns import Column
from rulesys.report.trust import trust_view
from rulesys.spec.loader import Overrides
from rulesys.workers import open_workers


@dataclass(frozen=True, eq=False, repr=False)
class CodedSheet(Table):
    """The user's columns and those added. It prints as the report on how far to trust them."""

    report: Report
    trust: Trust
    _coded: coding.CodedTokens

    def save(
        self, path: Location, *, textgrids: Location | None = None, force: bool = False
    ) -> None:
        """Write the sheet, and any TextGrids with a review tier, as `rulesys code` does."""
        outputs.save(self._coded, Path(path), Path(textgrids) if textgrids else None, force)

    def _view(self) -> Iterable[RenderableType]:
        return trust_view(self.report, self.trust)


def code(
    spec: Location | Mapping[str, Any],
    data: "Data | None" = None,
    *,
    corrected: Location | None = None,
    only: str | Sequence[str] = (),
    overrides: Overrides = (),
    jobs: int | None = None,
    scheduler: str | None = None,
) -> CodedSheet:
    """Judge the learners on the coded tokens, and code the rest. Nothing is written until `save`.

    `corrected` is a sheet that was saved earlier, whose codes are used.
    """
    names = [only] if isinstance(only, str) else only
    with loaded_spec(spec, data, overrides, names) as loaded:
        tokens = read_tokens(loaded, Path(corrected) if corrected else None)
    with open_workers(jobs, scheduler) as workers:
        coded = coding.code(tokens, workers)
    own = {
        name: Column(np.array([numbers.get(cell, np.nan) for cell in cells]))
        if (numbers := tokens.sheet.numbers.get(name))
        else Column.of_texts([cell or None for cell in cells])
        for name, cells in tokens.sheet.cells.items()
    }
    return CodedSheet(arrays_of(own | coded.columns()), coded.report, coded.trust, coded)
