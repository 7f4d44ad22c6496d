"""Models and reports as JSON. Loading one builds dataclasses from data, and runs no code of its."""

import json
import typing
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import TypeAdapter, ValidationError

from rulesys.corpus.settings import Data
from rulesys.descriptors.offsets import OffsetModel
from rulesys.errors import RulesysError, listing
from rulesys.evaluation import results
from rulesys.evaluation.results import Report
from rulesys.examples.arrays import require
from rulesys.files import read_bytes
from rulesys.learners import LEARNERS
from rulesys.learners.decision import Smoother
from rulesys.spec.settings import Code, Entry, Selection

if TYPE_CHECKING:
    from rulesys.experiment.pipeline import Fitted
    from rulesys.experiment.plans import Plan
    from rulesys.experiment.study import Study

FORMAT = 1
MAX_BYTES = 2_000_000_000


@cache
def _adapter(kind: Any) -> TypeAdapter[Any]:
    return TypeAdapter(kind)


def _model_class(entry: Entry) -> Any:
    return typing.get_type_hints(LEARNERS[entry.harness.type].fit)["return"]


@dataclass(frozen=True, eq=False)
class Trained:
    """A model with everything needed to label new audio or rows.

    `fields` gives the kind of each field that its descriptors read, and `symbols` the values
    that its symbolic descriptors had. `depth` is how many parts the training files' names had,
    `vowels_only` whether its examples were all vowels, and `relative` whether its values
    depend on the speaker's or the recording's other rows.
    """

    format: int
    entry: Entry
    subset: str | None
    classes: tuple[str, ...]
    data: Data
    examples: Selection
    descriptors: dict[str, Code]
    fields: dict[str, str]
    symbols: dict[str, tuple[str, ...]]
    depth: int
    vowels_only: bool
    relative: bool
    offsets: dict[str, OffsetModel]
    smoother: Smoother | None
    models: tuple[Any, ...]

    @property
    def reads_audio(self) -> bool:
        return self.depth > 0

    def to_json(self) -> bytes:
        kind = _adapter(_model_class(self.entry))
        plain = replace(
            self, models=tuple(kind.dump_python(model, mode="json") for model in self.models)
        )
        return _adapter(Trained).dump_json(plain)


def trained_from(study: "Study", plan: "Plan", fitted: "Fitted", subset: str | None) -> Trained:
    """No path of this machine is kept: a model is meant to be passed on."""
    dataset, sets = study.dataset, study.planner.sets

    def unplaced(source: Any) -> Any:
        return source and replace(source, file=Path(source.file).name)

    data, harness = dataset.data, plan.entry.harness
    labels = data.labels and replace(data.labels, table=_short(data.labels.table))
    data = replace(
        data,
        root=None,
        synthetic=None,
        table=_short(data.table, True),
        labels=labels,
        speakers=_short(data.speakers),
    )
    harness = replace(
        harness,
        use=plan.sets,
        train_at=tuple(map(unplaced, harness.train_at)),
        test=unplaced(harness.test),
    )
    nodes = [
        *plan.nodes(),
        *(node for name in plan.sets for node in sets[name].checker.names.values()),
    ]
    kinds = study.planner.scope.fields
    recordings = dataset.corpus.recordings
    return Trained(
        format=FORMAT,
        entry=replace(plan.entry, harness=harness, code=unplaced(plan.entry.code)),
        subset=subset,
        classes=dataset.class_names,
        data=data,
        examples=replace(dataset.selection, where=unplaced(dataset.selection.where)),
        descriptors={name: unplaced(study.planner.sources[name]) for name in plan.sets},
        fields={name: kinds[name].kind for node in nodes for name in node.fields},
        symbols={
            name: d.node.type.symbols for name, d in plan.testing.items() if d.node.type.symbols
        },
        depth=recordings[0].name.count("/") + 1 if recordings else 0,
        vowels_only=dataset.vowels_only,
        relative=bool(plan.finishing.relatives),
        offsets=dict(fitted.offsets),
        smoother=fitted.smoother,
        models=fitted.models,
    )


def _short(path: str | None, always: bool = False) -> str | None:
    return Path(path).name if path and (always or Path(path).is_absolute()) else path


@contextmanager
def _reading(path: Path, what: str, newest: int, key: str) -> Iterator[dict[str, Any]]:
    try:
        document = json.loads(read_bytes(path, MAX_BYTES), parse_constant=lambda _: None)
        if not isinstance(document, dict) or key not in document:
            raise RulesysError(
                f"this is not a rulesys {what}", path, f"Give a {what} that `rulesys learn` wrote."
            )
        if document["format"] > newest:
            raise RulesysError(
                f"this {what} is in format {document['format']}, from a later rulesys",
                path,
                "Upgrade rulesys.",
            )
        yield document
    except (ValueError, TypeError, KeyError, IndexError, RecursionError) as error:
        reason = str(error)
        if isinstance(error, ValidationError):
            first = error.errors()[0]
            reason = f"{'.'.join(map(str, first['loc']))}: {first['msg']}"
        raise RulesysError(
            f"this {what} is damaged ({reason[:120]})", path, "Run `rulesys learn` again."
        ) from None


def load_model(path: Path) -> Trained:
    if path.is_dir():
        found = [each for each in sorted(path.rglob("*.json")) if each.name != "report.json"]
        raise RulesysError(
            "this is a folder", path, f"Give one of its models: {listing(found, 6)}."
        )
    with _reading(path, "model", FORMAT, "models") as document:
        trained: Trained = _adapter(Trained).validate_python(document)
        if trained.entry.harness.type not in set(LEARNERS) - {"sklearn"}:
            remedy = "Register that learner before loading the model."
            raise RulesysError(
                f'this model is of an unknown type, "{trained.entry.harness.type}"', path, remedy
            )
        trained.entry.learner()
        models = tuple(map(_adapter(_model_class(trained.entry)).validate_python, trained.models))
        require(
            models and len(set(trained.classes)) == len(trained.classes) > 1, "no models or classes"
        )
        require(set(trained.entry.harness.use or ()) <= set(trained.descriptors), "a set is absent")
        require(
            not trained.smoother or len(trained.smoother.log_transitions) == len(trained.classes),
            "transitions",
        )
        for model in models:
            model.check(trained.classes)
        return replace(trained, models=models)


def report_json(report: Report, whole: bool = False) -> str:
    """Unless `whole`, without the counts by group, which only `compare` needs."""
    bulky = {"results": {"__all__": {"correct"}}, "subsets": {"__all__": {"totals"}}}
    return as_json(
        _adapter(Report).dump_python(report, mode="json", exclude=None if whole else bulky)
    )


def as_json(value: Any) -> str:
    return json.dumps(_adapter(Any).dump_python(value, mode="json"))


def load_report(path: Path) -> Report:
    with _reading(
        path / "report.json" if path.is_dir() else path, "report", results.FORMAT, "results"
    ) as document:
        return _adapter(Report).validate_python(document)
