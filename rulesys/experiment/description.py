"""The descriptor table itself, and checking a spec and its corpus without learning."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from rulesys.corpus.tables.output import write_table
from rulesys.errors import RulesysError
from rulesys.evaluation import metrics
from rulesys.evaluation.results import FORMAT
from rulesys.examples.coding import MISSING, fit_codings
from rulesys.examples.columns import Column
from rulesys.examples.table import Examples
from rulesys.experiment.folds import divide
from rulesys.experiment.harness import NOTHING
from rulesys.experiment.pipeline import Bench
from rulesys.experiment.scoring import places_of
from rulesys.experiment.study import Study, prepare
from rulesys.files import check_writable, staged
from rulesys.spec.settings import Entry, Harness, Spec
from rulesys.workers import Workers

OFTEN = 0.2


def _every_descriptor(study: Study, workers: Workers) -> Examples:
    """All the sets over all the examples, with relative values fitted on them all."""
    plan = study.planner.plan(Entry("describe", Harness("charade"), {}))
    bench = Bench(study.dataset, study.measure([plan], workers), study.dataset.examples, NOTHING)
    bench.check_axioms(plan)
    return bench.examples(plan, plan.testing, bench.offsets(plan))


def describe(spec: Spec, workers: Workers, symbols: bool = False) -> dict[str, Column]:
    """A row for each example: where it is, its fields and class, and every descriptor."""
    study = prepare(replace(spec, entries=()))
    dataset, examples = study.dataset, _every_descriptor(study, workers)
    table = places_of(dataset, examples.index)
    if dataset.corpus.recordings:
        hidden = {*table, "recording"}
        for name, column in dataset.rows.fields.items():
            known = not np.isnan(column.values).all()
            if known and name not in hidden and column.unit != "ms":
                table[name] = dataset.rows.field(name).take(examples.index)
    table["class"] = Column(examples.classes.astype(np.float32), symbols=dataset.class_names)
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


def table_format(out: Path, spec: Spec) -> str:
    """The format that a file's name asks for. The spec's own tables are never written over."""
    format, data = out.suffix[1:].lower(), spec.data
    if format not in ("csv", "tsv", "parquet"):
        raise RulesysError(
            "cannot tell the format from this name", out, "End it in .csv, .tsv or .parquet."
        )
    read = (data.speakers, data.labels and data.labels.table)
    if out.resolve() in {
        Path(data.table or "").resolve(),
        *(Path(data.root or "", name).resolve() for name in read if name),
    }:
        raise RulesysError("the spec reads this file", out, "Write elsewhere.")
    check_writable(out)
    return format


def write_description(columns: dict[str, Column], out: Path, format: str) -> None:
    with staged() as draft:
        write_table(draft(out), columns, format)


@dataclass
class Findings:
    """`problems` would stop `learn`. `missing` is the share of each often-missing descriptor."""

    format: int = FORMAT
    examples: int = 0
    speakers: int = 0
    classes: dict[str, int] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)
    unit: str = "example"
    speaker_rule: str = ""
    by_speaker: dict[str, list[int]] = field(default_factory=dict)
    labels: dict[str, list[str]] = field(default_factory=dict)
    fields: list[str] = field(default_factory=list)
    left_out: dict[str, int] = field(default_factory=dict)
    rates: dict[int, int] = field(default_factory=dict)
    splits: dict[str, str] = field(default_factory=dict)
    descriptors: int = 0
    missing: dict[str, float] = field(default_factory=dict)
    constant: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def check(spec: Spec, workers: Workers, faults: Sequence[RulesysError] = ()) -> Findings:
    """Go on past each fault, as far as the rest can be looked at without it.

    `faults` are those of the parts that were left out when the spec was loaded.
    """
    found = Findings(problems=[str(fault) for fault in faults])

    def attempt(step: Callable[..., Any], *args: Any) -> Any:
        try:
            return step(*args)
        except RulesysError as error:
            found.problems += [] if str(error) in found.problems else [str(error)]

    plain = replace(spec, data=replace(spec.data, skip_bad_files=True), entries=(), sets={})
    study: Study | None = attempt(prepare, replace(plain, sets=spec.sets))
    if study is None:
        unfiltered = replace(plain, examples=replace(spec.examples, where=None))
        study = attempt(prepare, plain) or attempt(prepare, unfiltered)
    if study is None:
        return found
    dataset = study.dataset
    if not spec.data.skip_bad_files:
        found.problems += [str(error) for error in dataset.corpus.bad_files]
    _count(study, found)
    found.notes = [
        note for note in dataset.notes if spec.data.skip_bad_files or not note.startswith("Skipped")
    ]
    found.splits = {d.name: d.description for d in attempt(divide, dataset, spec.evaluation) or ()}
    planner = replace(study.planner, sources=spec.sets or study.planner.sources)
    if attempt(planner.plans, ()) is None:
        return found
    attempt(planner.plans, spec.entries)
    if study.planner.sources == planner.sources != {}:
        examples = attempt(_every_descriptor, study, workers)
        if examples is not None:
            _judge_descriptors(examples, found)
    return found


def _judge_descriptors(examples: Examples, found: Findings) -> None:
    for name in examples.columns:
        values = examples.values(name)
        known = values[~np.isnan(values)]
        found.descriptors += 1
        if len(known) <= (1 - OFTEN) * len(values):
            found.missing[name] = 1 - len(known) / len(values)
        if len(known) and known.min() == known.max():
            found.constant.append(name)


def _count(study: Study, found: Findings) -> None:
    dataset, corpus = study.dataset, study.dataset.corpus
    found.examples, found.unit = len(dataset.examples), dataset.unit
    found.speakers, found.speaker_rule = dataset.speakers, corpus.speaker_rule
    found.classes, found.labels = dataset.class_counts, dataset.labels
    found.left_out, found.fields = dict(dataset.left_out), list(dataset.rows.fields)
    found.rates = Counter({r.name: r.audio.rate for r in corpus.recordings}.values())
    if dataset.speakers:
        names, rows = ["(missing)", *(dataset.field("speaker", "").symbols or ())], dataset.examples
        counts = metrics.counts_by(
            dataset.groups("speaker")[rows], dataset.classes[rows], (len(names), len(found.classes))
        )
        found.by_speaker = {
            name: row.tolist() for name, row in zip(names, counts, strict=True) if row.any()
        }
