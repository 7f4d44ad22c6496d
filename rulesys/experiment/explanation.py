"""Why a model chose a class for one row. The terms add up to the scores that decided."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from rulesys.errors import RulesysError
from rulesys.examples.arrays import Array, softmax
from rulesys.examples.rules import Condition, Origin, Rule
from rulesys.examples.table import Examples
from rulesys.examples.units import read_quantity
from rulesys.experiment.applying import Application
from rulesys.experiment.inputs import Guidance
from rulesys.experiment.pipeline import frames_of, shown_value
from rulesys.experiment.prediction import applications
from rulesys.experiment.storage import Trained
from rulesys.language import printer
from rulesys.learners.charade.ruleset import RuleSet
from rulesys.learners.decision import decide
from rulesys.learners.protocol import Evidence
from rulesys.workers import Workers


@dataclass(frozen=True)
class Term:
    """`kind` is rule, descriptor, reference or base. `scores` leaves out classes that get 0."""

    kind: str
    text: str
    scores: dict[str, float]
    values: dict[str, str] = field(default_factory=dict)
    parts: list[tuple[str, float]] = field(default_factory=list)


@dataclass(frozen=True)
class Miss:
    """The runner-up's rule that came closest to firing, and the conditions that failed."""

    text: str
    weight: float
    failed: list[str]
    values: dict[str, str]


@dataclass(frozen=True)
class Explanation:
    """`decision` is None for a rejection. `overruled` is the class the frame alone would have had."""

    learner: str
    place: str
    label: str | None
    decision: str | None
    winner: str
    runner_up: str
    overruled: str | None
    scores: dict[str, float]
    probabilities: dict[str, float] | None
    frames: int
    terms: list[Term]
    nearest_miss: Miss | None
    strips: dict[str, dict[str, str | None]]
    notes: list[str]


def seconds(time: str | float | None) -> float | None:
    """A moment as the user wrote it; without a unit, in seconds."""
    try:
        return (
            None
            if time is None
            else read_quantity(re.sub(r"(?<=[0-9])$", " s", str(time).strip()), "ms") / 1000
        )
    except ValueError:
        raise RulesysError(
            f'"{time}" is not a time', remedy="Write 1.25, 1.25s or 1250ms."
        ) from None


def explain(
    trained: Trained,
    path: Path,
    at: float | None,
    row: int | None,
    guidance: Guidance,
    workers: Workers,
) -> Explanation:
    """`at` is a time in seconds; `row` counts a table's rows, or a recording's, from 1."""
    (application,) = applications(trained, [path], guidance, workers)
    return explain_row(application, _row(application, path, at, row), workers)


def _row(application: Application, path: Path, at: float | None, row: int | None) -> int:
    dataset = application.dataset
    rows = dataset.rows.take(dataset.examples)
    if at is None or rows.time is None:
        row = 1 if row is None and at is None and len(rows) == 1 else row
        if row is None or not 1 <= row <= len(rows):
            remedy = f"Give --row, from 1 to {len(rows)}" + (
                "." if rows.time is None else ", or --at with a time."
            )
            raise RulesysError("which row is to be explained?", path, remedy)
        return int(dataset.examples[row - 1])
    starts, ends = rows.field("start").values / 1000, rows.field("end").values / 1000
    outside = np.maximum(np.maximum(starts - at, at - ends), 0)
    nearest = np.lexsort((np.abs(rows.time / 1000 - at), outside + (at == ends) * 1e-9))[0]
    if not outside[nearest] < 0.005:
        remedy = f"The nearest runs from {starts[nearest]:.3f} to {ends[nearest]:.3f} s."
        raise RulesysError(f"there is nothing for this model to label at {at:g} s", path, remedy)
    return int(dataset.examples[nearest])


def explain_row(application: Application, row: int, workers: Workers) -> Explanation:
    trained, plan, names = application.trained, application.plan, application.trained.classes
    all_scores, chosen = application.label(workers)
    scores, decision = all_scores[row], int(chosen[row])
    winner, runner_up = np.argsort(-scores, kind="stable")[:2].tolist()
    overruled = (
        trained.smoother is not None and decision >= 0 and decision != decide(scores[None])[0]
    )
    if overruled and decision != winner:
        runner_up = decision
    view = application.view | {name: d for name, d in plan.testing.items() if "[" in name}
    example = application.described(view, workers, np.array([row]))
    frames, _ = frames_of(plan, example)
    singles = [frames.take(slice(at, at + 1)) for at in range(len(frames))]
    middle = singles[len(singles) // 2]
    evidence = [
        each for single in singles for model in trained.models for each in model.evidence(single)
    ]
    label = example.rows.field("label").texts()[example.index[0]] if trained.reads_audio else None
    origin = example.origin(0)
    return Explanation(
        learner=trained.entry.name,
        place=str(replace(origin, file=origin.file and Path(origin.file).name)),
        label=label or None,
        decision=names[decision] if decision >= 0 else None,
        winner=names[winner],
        runner_up=names[runner_up],
        overruled=names[winner] if overruled else None,
        scores=dict(zip(names, scores.tolist(), strict=True)),
        probabilities=dict(zip(names, softmax(scores).tolist(), strict=True))
        if trained.models[0].probabilistic
        else None,
        frames=len(singles),
        terms=list(_terms(evidence, middle, names)),
        nearest_miss=_nearest_miss(trained, names[runner_up], middle),
        strips=_strips(middle),
        notes=application.dataset.notes,
    )


def _values(conditions: tuple[Condition, ...], example: Examples) -> dict[str, str]:
    return {c.descriptor: shown_value(example.column(c.descriptor)) for c in conditions}


def _terms(evidence: list[Evidence], example: Examples, names: tuple[str, ...]) -> Iterator[Term]:
    """Evidence from the same source, over frames and joined models, as one term."""
    sums: dict[object, Array] = {}
    for each in evidence:
        sums[each.source, each.remark] = sums.get((each.source, each.remark), 0) + each.scores
    for each in {(each.source, each.remark): each for each in evidence}.values():
        source, total = each.source, sums[each.source, each.remark]
        scores = {name: float(value) for name, value in zip(names, total, strict=True) if value}
        if isinstance(source, Rule) and source.conditions:
            yield Term(
                "rule",
                printer.premise(source.conditions),
                scores,
                _values(source.conditions, example),
            )
        elif isinstance(source, Origin):
            yield Term(
                "reference", str(source), scores or {each.remark: 0.0}, parts=list(each.parts)
            )
        elif isinstance(source, str):
            yield Term("descriptor", source, scores, {source: shown_value(example.column(source))})
        else:
            yield Term("base", each.remark or "head start", scores)


def _nearest_miss(trained: Trained, rival: str, example: Examples) -> Miss | None:
    """Fewest failed conditions; then the one whose number is nearest its threshold, by ratio."""
    rules = [
        r
        for m in trained.models
        if isinstance(m, RuleSet)
        for r in m.conditional
        if r.conclusion == rival
    ]
    holds = {
        c: c.holds(example.column(c.descriptor))[0]
        for c in {c for rule in rules for c in rule.conditions}
    }

    def gap(condition: Condition) -> float:
        value = float(example.values(condition.descriptor)[0])
        if isinstance(condition.value, str) or np.isnan(value):
            return 1.0
        return abs(value - condition.value) / (abs(value) + abs(condition.value) + 1e-9)

    misses = [
        (rule, failed)
        for rule in rules
        if (failed := tuple(c for c in rule.conditions if not holds[c]))
    ]
    if not misses:
        return None
    rule, failed = min(
        misses, key=lambda miss: (len(miss[1]), sum(map(gap, miss[1])), -miss[0].weight)
    )
    return Miss(
        printer.premise(rule.conditions),
        rule.weight,
        printer.terms(failed),
        _values(failed, example),
    )


def _strips(example: Examples) -> dict[str, dict[str, str | None]]:
    """Each indexed family of symbols or marks, by index."""
    strips: dict[str, dict[str, str | None]] = {}
    for name in example.columns:
        member, column = re.fullmatch(r"(.+)\[(.+)\]", name), example.column(name)
        if member and column.symbols is not None:
            strips.setdefault(member[1], {})[member[2]] = column.texts()[0]
        elif member and column.by and column.by.method == "steps":
            steps = np.floor(column.values[0] / column.by.numbers[0] + 1e-6)
            # Without a mark, a step is shown by its number: the band that the value falls in.
            text = (
                None
                if np.isnan(steps)
                else column.by.mark * min(int(steps), 40)
                if column.by.mark
                else str(int(steps) + 1)
            )
            strips.setdefault(member[1], {})[member[2]] = text
    return strips
