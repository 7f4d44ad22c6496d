"""A trained model: labelling, explaining, scoring and exporting."""

from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias, TypedDict, Unpack

import numpy as np
from rich.console import RenderableType

from rulesys.api.memory import Data, Location, as_audio, as_path
from rulesys.api.results import Reasons, Scores, Shown, Table, arrays_of
from rulesys.dataset.inputs import audio_dataset
from rulesys.dataset.options import InputOptions
from rulesys.errors import RulesysError
from rulesys.examples.arrays import Array
from rulesys.experiment.evaluating import evaluate
from rulesys.files import staged
from rulesys.model import exports
from rulesys.model.format import load_model, model_json
from rulesys.model.trained import BoundModel, TrainedModel, bind
from rulesys.prediction.explanation import explain, explain_row, row_at, seconds
from rulesys.prediction.labels import (
    Prediction,
    bound_to,
    output_paths,
    predictions_of,
    write_predictions,
)
from rulesys.report.console import text
from rulesys.report.models import model_view
from rulesys.spec.loader import Overrides
from rulesys.workers import Workers, open_workers

Input: TypeAlias = "Data | Array"
SAMPLES = Path("samples")
"""What an array is called where a file would have its name."""


class InputKeywords(TypedDict, total=False):
    """What may be said about new audio, as by the options of `rulesys predict`."""

    speaker: str
    fields: str
    labels: Location
    tier: str
    channel: int | str
    every_interval: bool
    events: bool
    within: str | Sequence[str]
    skip_bad_files: bool


def _input_options(keywords: InputKeywords) -> InputOptions:
    given: dict[str, Any] = dict(keywords)
    within, labels = keywords.get("within", ()), keywords.get("labels")
    return replace(
        InputOptions(**given),
        labels=Path(labels) if labels else None,
        within=(within,) if isinstance(within, str) else tuple(within),
    )


@dataclass(frozen=True, eq=False, repr=False)
class Predictions(Table):
    """The columns of `predict --format csv`, with every input's rows in turn."""

    notes: list[str]
    _parts: list[Prediction]
    _inputs: list[Path]

    @property
    def labels(self) -> list[str | None]:
        """Each row's class; None for a rejection."""
        return self["predicted"].tolist()

    def save(self, folder: Location, format: str | None = None, *, force: bool = False) -> None:
        """Write a file for each input: textgrid (the default for audio), csv or audacity."""
        if not self._inputs:
            raise RulesysError(
                "these labels belong to no file", remedy="Write them with to_frame().to_csv(PATH)."
            )
        trained = self._parts[0].bound.trained
        format = (format or ("textgrid" if trained.profile.reads_audio else "csv")).lower()
        targets = output_paths(trained, self._inputs, Path(folder), format, force)
        write_predictions(self._parts, targets, format)

    def _view(self) -> Iterable[RenderableType]:
        return [*super()._view(), *(text(note, "dim") for note in self.notes)]


@dataclass(frozen=True, eq=False, repr=False)
class Model(Shown):
    """All that is needed to label new audio or rows. It prints as `rulesys rules` shows it."""

    _trained: TrainedModel

    @property
    def classes(self) -> tuple[str, ...]:
        return self._trained.classes

    def predict(
        self,
        source: "Input | list[Location]",
        rate: int | None = None,
        *,
        jobs: int | None = None,
        scheduler: str | None = None,
        **keywords: Unpack[InputKeywords],
    ) -> Predictions:
        """Label a file, a folder, a list of them, a data frame, or samples at `rate` Hz."""
        sources, options = (
            source if isinstance(source, list) else [source],
            _input_options(keywords),
        )
        if not sources:
            raise RulesysError("there is nothing to label", remedy="Give at least one file.")
        with open_workers(jobs, scheduler) as workers, ExitStack() as stack:
            if isinstance(source, np.ndarray) or rate is not None:
                bound = [self._on_samples(source, rate, options, workers)]
            else:
                paths = [stack.enter_context(as_path(each)) for each in sources]
                bound = bound_to(self._trained, paths, options, workers)
            parts = [part for each in bound for part in predictions_of(each, workers)]
        notes = dict.fromkeys(note for each in bound for note in each.dataset.notes)
        files = [Path(each) for each in sources if isinstance(each, str | PathLike)]
        return Predictions(arrays_of(*(p.columns() for p in parts)), list(notes), parts, files)

    def explain(
        self,
        source: Input,
        rate: int | None = None,
        *,
        at: float | str | None = None,
        row: int | None = None,
        against: str | None = None,
        **keywords: Unpack[InputKeywords],
    ) -> Reasons:
        """Why one moment (`at`, in seconds) or one row (counted from 1) gets its class.

        The winner is set against the runner-up, or against the class `against`.
        """
        trained, options, moment = self._trained, _input_options(keywords), seconds(at)
        with open_workers() as workers:
            if isinstance(source, np.ndarray) or rate is not None:
                exports.check_class(trained, against)
                bound = self._on_samples(source, rate, options, workers)
                chosen = row_at(bound, SAMPLES, moment, row)
                return Reasons(explain_row(bound, chosen, workers, against))
            with as_path(source) as path:
                return Reasons(explain(trained, path, moment, row, options, workers, against))

    def evaluate(
        self,
        data: Data,
        *,
        overrides: Overrides = (),
        jobs: int | None = None,
        scheduler: str | None = None,
    ) -> Scores:
        """Score the model on a labelled folder, table or data frame, or on a spec's data."""
        with as_path(data) as path, open_workers(jobs, scheduler) as workers:
            return Scores(evaluate(self._trained, path, overrides, workers))

    def rules(self, label: str | None = None) -> Table:
        """The rules, or one class's, with their weights and support."""
        return Table(arrays_of(exports.rule_table(self._trained, label)))

    def export(self, format: str = "text") -> str:
        """Rules as text, csv or json; a network as bif or dot; the descriptors as desc."""
        return exports.export(self._trained, format)

    def save(self, path: Location) -> None:
        with staged() as draft:
            draft(Path(path)).write_bytes(model_json(self._trained))

    def _view(self) -> Iterable[RenderableType]:
        return model_view(self._trained)

    def _on_samples(
        self, samples: object, rate: int | None, options: InputOptions, workers: Workers
    ) -> BoundModel:
        if not isinstance(samples, np.ndarray):
            raise RulesysError("only a NumPy array takes a rate", remedy="Leave the rate out.")
        if not self._trained.profile.reads_audio:
            remedy = "Give it a data frame with the same column names."
            raise RulesysError("this model was learned from a table", remedy=remedy)
        audio, named = as_audio(samples, rate), {SAMPLES.absolute(): SAMPLES}
        dataset = audio_dataset(self._trained.profile, named, options, workers, audio)
        return bind(self._trained, dataset)


def load(path: Location) -> Model:
    """Read a model that `rulesys learn` or `save` wrote. No code in the file is run."""
    return Model(load_model(Path(path)))
