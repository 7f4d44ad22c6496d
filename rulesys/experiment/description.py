"""The table of descriptors, a row for each example."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from rulesys.corpus.segments import is_timing
from rulesys.corpus.tables import read_sheet
from rulesys.corpus.tables.output import write_table
from rulesys.errors import RulesysError
from rulesys.examples.coding import MISSING, fit_codings
from rulesys.examples.columns import Column
from rulesys.examples.table import TrainingSet
from rulesys.experiment.outputs import check_results
from rulesys.experiment.preparation import Experiment, prepare
from rulesys.files import staged
from rulesys.spec.settings import Entry, SharedSettings, Spec
from rulesys.workers import Workers


def every_descriptor(experiment: Experiment, workers: Workers) -> TrainingSet:
    """All the sets over all the examples, with relative values fitted on them all."""
    plan = experiment.planner.plan(Entry("describe", SharedSettings("")))
    data = experiment.untested(experiment.measure([plan], workers))
    data.check_axioms(plan)
    return data.training_set(plan, plan.testing)


def describe(spec: Spec, workers: Workers, symbols: bool = False) -> dict[str, Column]:
    """A row for each example: where it is, its fields and class, and every descriptor."""
    experiment = prepare(replace(spec, entries=()), copies=True)
    dataset, examples = experiment.dataset, every_descriptor(experiment, workers)
    table = dataset.places(examples.index)
    if dataset.unit == "frame":
        owner, segments = dataset.corpus.owner, dataset.rows.segment[examples.index]
        table["segment"] = Column(segments - np.searchsorted(owner, owner[segments]) + 1.0)
    if dataset.corpus.recordings:
        hidden = {*table, *spec.data.context, "recording"}
        for name, column in dataset.corpus.fields.items():
            known = not np.isnan(column.values).all()
            if known and name not in hidden and column.unit != "ms" and not is_timing(name):
                table[name] = dataset.rows.field(name).take(examples.index)
    table["class"] = Column(examples.classes.astype(np.float32), symbols=examples.class_names)
    columns = {name: examples.column(name) for name in examples.columns}
    for coding in fit_codings(examples) if symbols else ():
        codes = coding.encode(columns[coding.descriptor])
        columns[coding.descriptor] = Column(
            np.where(codes == MISSING, np.nan, codes), symbols=tuple(coding.names())
        )
    return table | {
        f"{name} (descriptor)" if name in table else name: column
        for name, column in columns.items()
    }


def table_format(out: Path, spec: Spec, force: bool) -> str:
    """The format that a file's name asks for, if the file may be written."""
    format = out.suffix[1:].lower()
    if format not in ("csv", "tsv", "parquet"):
        raise RulesysError(
            "cannot tell the format from this name", out, "End it in .csv, .tsv or .parquet."
        )
    check_results([out], spec, force, _is_description)
    return format


def _is_description(path: Path) -> bool:
    """Whether a table begins with the columns that `describe` writes."""
    with suppress(RulesysError):
        names = list(read_sheet(path).cells)
        return "class" in names[1:-1] and (names[0] == "row" or names[:2] == ["file", "time"])
    return False


def write_description(columns: dict[str, Column], out: Path, format: str) -> None:
    with staged() as draft:
        write_table(draft(out), columns, format)
