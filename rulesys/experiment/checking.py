"""Checking a spec and its corpus without learning."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

import numpy as np

from rulesys.corpus.segments import is_timing
from rulesys.dataset.folders import refuse_unnamed_voices
from rulesys.errors import RulesysError
from rulesys.evaluation import metrics
from rulesys.examples.table import Examples
from rulesys.experiment.description import every_descriptor
from rulesys.experiment.folds import divide
from rulesys.experiment.preparation import Experiment, prepare
from rulesys.experiment.reports import PRINTED_FORMAT
from rulesys.spec.settings import Spec
from rulesys.workers import Workers

R = TypeVar("R")
# A descriptor that is missing in this share of the examples is pointed out.
OFTEN = 0.2


@dataclass
class Findings:
    """`problems` would stop `learn`. `missing` is the share of each often-missing descriptor."""

    format: int = PRINTED_FORMAT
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

    def attempt(step: Callable[..., R], *args: Any) -> R | None:
        try:
            return step(*args)
        except RulesysError as error:
            found.problems += [] if str(error) in found.problems else [str(error)]
            return None

    plain = replace(spec, data=replace(spec.data, skip_bad_files=True), entries=(), sets={})
    experiment: Experiment | None = attempt(prepare, replace(plain, sets=spec.sets))
    if experiment is None:
        unfiltered = replace(plain, examples=replace(spec.examples, where=None))
        experiment = attempt(prepare, plain) or attempt(prepare, unfiltered)
    if experiment is None:
        return found
    dataset = experiment.dataset
    if spec.data.skip_bad_files:
        found.notes += dataset.corpus.skipped
    else:
        found.problems += [str(error) for error in dataset.corpus.bad_files]
    _count(experiment, found)
    found.notes += [note for note in dataset.notes if note not in dataset.corpus.skipped]
    divisions = attempt(divide, dataset, experiment.targets, spec.evaluation)
    if divisions:
        attempt(refuse_unnamed_voices, dataset, experiment.targets, workers)
    found.splits = {division.name: division.description for division in divisions or ()}
    planner = replace(experiment.planner, sources=spec.sets or experiment.planner.sources)
    if attempt(planner.plans, ()) is None:
        return found
    attempt(planner.plans, spec.entries)
    if experiment.planner.sources == planner.sources != {}:
        examples = attempt(every_descriptor, experiment, workers)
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


def _count(experiment: Experiment, found: Findings) -> None:
    dataset, targets, corpus = experiment.dataset, experiment.targets, experiment.dataset.corpus
    found.examples, found.unit = len(dataset.examples), dataset.unit
    found.speakers, found.speaker_rule = dataset.speakers, corpus.speaker_rule
    found.classes, found.labels = targets.counts, targets.labels
    found.left_out, found.fields = (
        dict(targets.left_out),
        [n for n in corpus.fields if not is_timing(n)],
    )
    found.rates = Counter({r.name: r.audio.rate for r in corpus.recordings}.values())
    if dataset.speakers:
        names, rows = ["(missing)", *(dataset.field("speaker", "").symbols or ())], dataset.examples
        counts = metrics.counts_by(
            dataset.groups("speaker")[rows], targets.classes[rows], (len(names), len(found.classes))
        )
        found.by_speaker = {
            name: row.tolist() for name, row in zip(names, counts, strict=True) if row.any()
        }
