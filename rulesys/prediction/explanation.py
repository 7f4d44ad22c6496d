"""Why a model chose a class for one row. The terms add up to the scores that decided."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from rulesys.dataset.events import EVENT
from rulesys.dataset.options import InputOptions
from rulesys.errors import RulesysError, listing
from rulesys.examples.arrays import softmax
from rulesys.examples.columns import Column
from rulesys.examples.rules import Origin, Rule
from rulesys.examples.table import Examples
from rulesys.examples.units import read_quantity
from rulesys.language import printer
from rulesys.learners.protocol import Evidence
from rulesys.model.exports import check_class
from rulesys.model.trained import BoundModel, TrainedModel
from rulesys.model.values import Measurements
from rulesys.model.wording import shown_value, shown_values
from rulesys.prediction.labels import bound_to
from rulesys.prediction.nearest_miss import Miss, nearest_miss
from rulesys.prediction.suppositions import Supposition, decoded_frame, supposed_labels
from rulesys.workers import Workers

# A moment this many seconds outside a segment still means that segment.
_SLACK = 0.005
_MOST_MARKS = 40


@dataclass(frozen=True)
class Term:
    """`kind` is rule, descriptor, reference or base. `scores` leaves out classes that get 0.

    Where frames vote, `frames` counts those that gave this term, and `values` are the middle one's.
    A rule also has its `conditions` one by one, and its support in training.
    """

    kind: str
    text: str
    scores: dict[str, float]
    values: dict[str, str] = field(default_factory=dict)
    parts: list[tuple[str, float]] = field(default_factory=list)
    frames: int = 1
    conditions: list[str] = field(default_factory=list)
    correct: int = 0
    covered: int = 0


@dataclass(frozen=True)
class Explanation:
    """`winner` scores highest. `decision` is None if the row is rejected; `rejection` says why.

    Where another class was chosen, `overruled` is the winner, `runner_up` that class, and
    `overruled_by` the cause: "smoothing", "decoding", or "balance" for balanced accuracy.

    With a decoder, `scores` and `terms` are the learner's own, and `probabilities` the decoder's.
    The parts of `decoding` add up to their logs; `decoded_pair` is the likeliest contest.
    """

    learner: str
    place: str
    label: str | None
    decision: str | None
    rejection: str | None
    winner: str
    runner_up: str
    overruled: str | None
    overruled_by: str | None
    scores: dict[str, float]
    probabilities: dict[str, float] | None
    frames: int
    terms: list[Term]
    nearest_miss: Miss | None
    strips: dict[str, dict[str, str | None]]
    notes: list[str]
    meanings: dict[str, str]
    supposed: list[Supposition] = field(default_factory=list)
    decoding: dict[str, dict[str, float]] | None = None
    decoded_pair: tuple[str, str] | None = None


def seconds(time: str | float | None) -> float | None:
    """A moment as the user wrote it; without a unit, in seconds."""
    if time is None:
        return None
    try:
        return read_quantity(re.sub(r"(?<=[0-9])$", " s", str(time).strip()), "ms") / 1000
    except ValueError:
        raise RulesysError(
            f'"{time}" is not a time', remedy="Write 1.25, 1.25s or 1250ms."
        ) from None


def explain(
    trained: TrainedModel,
    path: Path,
    at: float | None,
    row: int | None,
    options: InputOptions,
    workers: Workers,
    against: str | None = None,
) -> Explanation:
    """`at` is a time in seconds; `row` counts a table's rows, or a recording's, from 1.

    The winner is set against the runner-up, or against the class `against`.
    """
    check_class(trained, against)
    if path.is_dir():
        raise RulesysError("this is a folder", path, "Give one recording or table.")
    if at is not None and row is not None:
        raise RulesysError("--at and --row both name a row", remedy="Give one of them.")
    (bound,) = bound_to(trained, [path], options, workers)
    return explain_row(bound, row_at(bound, path, at, row), workers, against)


def row_at(bound: BoundModel, path: Path, at: float | None, row: int | None) -> int:
    dataset = bound.dataset
    rows = dataset.rows.take(dataset.examples)
    if at is None or rows.time is None:
        row = 1 if row is None and at is None and len(rows) == 1 else row
        if row is None or not 1 <= row <= len(rows):
            timed = "" if rows.time is None else "--at with a time, or "
            remedy = f"Give {timed}--row, from 1 to {len(rows)}."
            message = f"there is no row {row}" if row is not None else "which row is meant?"
            raise RulesysError(message, path, remedy)
        return int(dataset.examples[row - 1])
    starts, ends = rows.field("start").values / 1000, rows.field("end").values / 1000
    outside = np.maximum(np.maximum(starts - at, at - ends), 0)
    nearest = np.lexsort((np.abs(rows.time / 1000 - at), outside + (at == ends) * 1e-9))[0]
    if not outside[nearest] < _SLACK:
        remedy = f"The nearest stretch runs from {starts[nearest]:.3f} to {ends[nearest]:.3f} s."
        raise RulesysError(f"there is nothing for this model to label at {at:g} s", path, remedy)
    return int(dataset.examples[nearest])


def explain_row(
    bound: BoundModel, row: int, workers: Workers, against: str | None = None
) -> Explanation:
    trained, classifier, names = bound.trained, bound.classifier, bound.trained.classes
    # Whole families of descriptors are shown in strips.
    view = {n: d for n, d in classifier.plan.testing.items() if n in classifier.view or "[" in n}
    dataset, row = classifier.around(bound.dataset, row)
    measured, only = Measurements.of(classifier.inputs(view), dataset, workers), np.array([row])
    final, (chosen,) = classifier.label(measured, only)
    decoded = decoded_frame(classifier, measured, row)
    own = decoded.frame.scores if decoded else final
    scores = dict(zip(names, own[0].tolist(), strict=True))
    chances = dict(zip(names, softmax(final[0]).tolist(), strict=True))
    decision = names[chosen] if chosen >= 0 else None
    winner = max(names, key=lambda name: (scores[name], name == decision))
    overruled = decision not in (None, winner)
    cause = "balance" if trained.fitted.decide(final)[0] == chosen else "smoothing"
    if decoded and winner != names[final.argmax()]:
        cause = "decoding"
    rivals = _rivals(scores, winner, against or decision)
    voters, _ = classifier.voters(measured, only, view)
    singles = [voters.take(slice(at, at + 1)) for at in range(len(voters))]
    middle = singles[len(singles) // 2]
    miss = nearest_miss(trained.fitted.conditional_rules, rivals, middle, winner)
    label = dataset.rows.field("label").texts()[row] if trained.profile.reads_audio else None
    origin, terms = dataset.rows.origin(row), list(_terms(trained, singles))
    named = {name for each in (*terms, miss) if each for name in each.values}
    return Explanation(
        learner=trained.entry.name,
        place=str(replace(origin, file=origin.file and Path(origin.file).name)),
        label=None if label in ("", EVENT) else label,
        decision=decision,
        rejection=None if decision else _rejection(trained, chances if decoded else scores),
        winner=winner,
        runner_up=miss.conclusion if miss else rivals[0],
        overruled=winner if overruled else None,
        overruled_by=cause if overruled else None,
        scores=scores,
        probabilities=chances if trained.fitted.probabilistic else None,
        frames=len(singles),
        terms=terms,
        nearest_miss=miss,
        strips=_strips(middle),
        notes=dataset.notes,
        meanings={name: words for name, words in trained.meanings.items() if name in named},
        supposed=decoded.supposed(names) if decoded else _supposed(trained, singles),
        decoding=decoded.sources(names) if decoded else None,
        decoded_pair=_decoded_pair(chances, decision, against, winner) if decoded else None,
    )


def _rivals(scores: dict[str, float], winner: str, wanted: str | None) -> list[str]:
    """The class that is wanted, unless it won; or else all that share second place."""
    if wanted and wanted != winner:
        return [wanted]
    second = max(score for name, score in scores.items() if name != winner)
    return [name for name, score in scores.items() if name != winner and score == second]


def _supposed(trained: TrainedModel, voters: list[Examples]) -> list[Supposition]:
    """Joined models, or frames that vote, each suppose their own, so none is named."""
    first, *others = trained.fitted.models
    return [] if others or len(voters) > 1 else supposed_labels(first, voters[0])


def _decoded_pair(
    chances: dict[str, float], decision: str | None, against: str | None, winner: str
) -> tuple[str, str]:
    first = decision or max(chances, key=chances.__getitem__)
    return first, _rivals(chances, first, winner if against in (None, first) else against)[0]


def _rejection(trained: TrainedModel, scores: dict[str, float]) -> str:
    winner = max(scores, key=scores.__getitem__)
    tied = [name for name, score in scores.items() if score == scores[winner]]
    if len(tied) == len(scores):
        return "nothing tells the classes apart"
    if len(tied) > 1:
        return f"a tie between {listing(tied, 5)}"
    if reject := trained.entry.shared.reject:
        return f"its probability is below {reject:g}"
    return f"{winner} had no training example, and the other classes tie"


def _terms(trained: TrainedModel, frames: list[Examples]) -> Iterator[Term]:
    """Evidence from the same source, over frames and joined models, as one term."""
    sources: dict[object, list[tuple[Evidence, int]]] = {}
    for at, frame in enumerate(frames):
        for each in (each for model in trained.fitted.models for each in model.evidence(frame)):
            sources.setdefault((each.source, each.remark), []).append((each, at))
    for own in sources.values():
        total = np.sum([each.scores for each, _ in own], axis=0).tolist()
        scores = {name: value for name, value in zip(trained.classes, total, strict=True) if value}
        evidence, at = own[len(own) // 2]
        yield replace(_term(evidence, scores, frames[at]), frames=len({at for _, at in own}))


def _term(evidence: Evidence, scores: dict[str, float], frame: Examples) -> Term:
    source = evidence.source
    if isinstance(source, Rule) and source.conditions:
        values = shown_values(source.conditions, frame)
        term = Term("rule", printer.premise(source.conditions), scores, values)
        conditions = printer.terms(source.conditions)
        return replace(term, conditions=conditions, correct=source.correct, covered=source.covered)
    if isinstance(source, Origin):
        scores = scores or {evidence.remark: 0.0}
        return Term("reference", str(source), scores, parts=list(evidence.parts))
    if isinstance(source, str):
        return Term("descriptor", source, scores, {source: shown_value(frame.column(source))})
    return Term("base", evidence.remark or "head start", scores)


def _strips(example: Examples) -> dict[str, dict[str, str | None]]:
    """Each indexed family of symbols or marks, by index."""
    strips: dict[str, dict[str, str | None]] = {}
    for name in example.columns:
        member, column = re.fullmatch(r"(.+)\[(.+)\]", name), example.column(name)
        if member and (column.symbols is not None or (column.by and column.by.method == "steps")):
            strips.setdefault(member[1], {})[member[2]] = _cell(column)
    return strips


def _cell(column: Column) -> str | None:
    """A symbol; or a mark for each step; or, without a mark, the number of the step."""
    if column.symbols is not None or column.by is None:
        symbol: str | None = column.texts()[0]
        return symbol
    if np.isnan(column.values[0]):
        return None
    steps = int(np.floor(column.values[0] / column.by.numbers[0] + 1e-6))
    return column.by.mark * min(steps, _MOST_MARKS) if column.by.mark else str(steps + 1)
