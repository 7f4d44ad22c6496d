"""Running a spec: `learn` and `describe`."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rulesys.api.memory import Data, Location, as_path
from rulesys.api.models import Model
from rulesys.api.results import Scores, Table, arrays_of
from rulesys.errors import RulesysError, listing, suggest
from rulesys.experiment import description, learning
from rulesys.experiment.outputs import check_results
from rulesys.experiment.run_folder import save_run
from rulesys.files import log, write_text
from rulesys.report.page_file import is_page
from rulesys.spec.loader import Overrides, load_spec
from rulesys.spec.settings import Spec
from rulesys.workers import open_workers


@dataclass(frozen=True, eq=False, repr=False)
class Run(Scores):
    """A finished comparison, with each learner's model refitted on all the examples."""

    _outcome: learning.Outcome

    def model(self, learner: str, subset: str | None = None) -> Model:
        subsets = self._outcome.models
        if subset is None and len(subsets) == 1:
            (subset,) = subsets
        if subset is None or subset not in subsets:
            raise RulesysError(
                "which subset's model is meant?", remedy=f"Give one of: {listing(subsets)}."
            )
        if learner not in subsets[subset]:
            raise RulesysError(
                f'this run has no model "{learner}"', remedy=suggest(learner, subsets[subset])
            )
        return Model(subsets[subset][learner])

    def predictions(self) -> Table:
        """Each example's class according to each learner, from the fold that held it out."""
        return Table(arrays_of(self._outcome.predictions()))

    def save(self, folder: Location, *, force: bool = False) -> None:
        """Write the report, the held-out predictions and the models, as `rulesys learn` does."""
        if previous := save_run(self._outcome, Path(folder), force):
            log.warning(f"The run that was in {folder} is now in {previous}")

    def save_html(self, path: Location, *, clips: bool = False, force: bool = False) -> None:
        """Write the page of `learn --html`. With `clips`, it holds the speakers' voices."""
        from rulesys.report.page import page

        check_results([Path(path)], self._outcome.experiment.spec, force, is_page)
        write_text(Path(path), page([self.report], self._outcome, clips))


@contextmanager
def loaded_spec(
    spec: Location | Mapping[str, Any],
    data: "Data | None",
    overrides: Overrides,
    only: Sequence[str] = (),
) -> Iterator[Spec]:
    with nullcontext() if data is None else as_path(data) as path:
        yield load_spec(spec if isinstance(spec, Mapping) else Path(spec), path, overrides, only)


def learn(
    spec: Location | Mapping[str, Any],
    data: "Data | None" = None,
    *,
    only: str | Sequence[str] = (),
    overrides: Overrides = (),
    jobs: int | None = None,
    scheduler: str | None = None,
) -> Run:
    """Judge every learner of a spec on the same folds. Nothing is written until `Run.save`.

    `spec` is a path, a shipped spec's name or a dict; `data` replaces its corpus or table.
    """
    names = [only] if isinstance(only, str) else only
    with (
        loaded_spec(spec, data, overrides, names) as loaded,
        open_workers(jobs, scheduler) as workers,
    ):
        outcome = learning.learn(loaded, workers)
    return Run(outcome.report, outcome)


def describe(
    spec: Location | Mapping[str, Any],
    data: "Data | None" = None,
    *,
    symbols: bool = False,
    overrides: Overrides = (),
    jobs: int | None = None,
    scheduler: str | None = None,
) -> Table:
    """The descriptors of every example. With `symbols`, each number is given as its interval."""
    with loaded_spec(spec, data, overrides) as loaded, open_workers(jobs, scheduler) as workers:
        return Table(arrays_of(description.describe(loaded, workers, symbols)))
