"""The classifier: the one path from measured values to classes, for a fold or a saved model."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from rulesys.dataset.rows import Dataset
from rulesys.descriptors.normalisation import Offsets
from rulesys.descriptors.tasks import Task, batches, tasks_for
from rulesys.descriptors.wholes import with_wholes
from rulesys.errors import RulesysError
from rulesys.examples.arrays import Array
from rulesys.examples.rules import Rule, RuleSystem
from rulesys.examples.table import Examples, Rows
from rulesys.language.graph import Node
from rulesys.learners.decision import Aim, Smoother, confident, decide
from rulesys.learners.hidden.decoder import BLOCK, Decoder, Frames
from rulesys.learners.hidden.training import values_of
from rulesys.learners.protocol import Model
from rulesys.model.plans import Plan, View
from rulesys.model.values import Measurements, column_of
from rulesys.pools import will_call
from rulesys.workers import Workers

# Frames further off than this do not change what is decoded or smoothed.
CONTEXT_MS = 5000
# A model's working memory grows with the rows that it scores at once.
_SCORED_ROWS = 50_000


@dataclass(frozen=True, eq=False)
class Fitted:
    """All that was learned: a model for each training view, speakers' offsets, and transitions.

    Without `aim`, the highest score wins and a tie is rejected.
    `selected` are the descriptors that `select` chose, the best first.
    A `decoder` turns the models' scores into the log probabilities that decide.
    """

    models: tuple[Model, ...]
    offsets: Offsets
    aim: Aim | None
    smoother: Smoother | None = None
    selected: tuple[str, ...] | None = None
    decoder: Decoder | None = None

    @property
    def probabilistic(self) -> bool:
        return bool(self.decoder) or all(model.probabilistic for model in self.models)

    @property
    def decoded(self) -> tuple[str, ...]:
        """The descriptors that the decoder reads."""
        return self.decoder.model.descriptors if self.decoder else ()

    @cached_property
    def rules(self) -> RuleSystem | None:
        """Joined models' rules together; None for models of another kind."""
        systems = [system for model in self.models if (system := model.as_rules())]
        if not systems:
            return None
        rules = tuple(rule for system in systems for rule in system.rules)
        implications = tuple(each for system in systems for each in system.implications)
        return RuleSystem(rules, systems[0].weighted, implications)

    def merits(self, scores: Array) -> Array:
        """The scores as the run's measure values them."""
        priors = 1 if self.decoder else len(self.models) * self.probabilistic
        return self.aim.merits(scores, priors) if self.aim else scores

    def decide(self, scores: Array) -> Array:
        """Only a counted vote may end without a winner."""
        counted = self.rules is not None and not self.rules.weighted and not self.decoder
        return decide(self.merits(scores), self.aim.shares if self.aim and not counted else None)

    @property
    def conditional_rules(self) -> list[Rule]:
        return self.rules.conditional if self.rules else []


@dataclass(frozen=True, eq=False)
class Classifier:
    plan: Plan
    classes: tuple[str, ...]
    fitted: Fitted

    def __post_init__(self) -> None:
        if self.fitted.selected is not None:
            object.__setattr__(self, "plan", self.plan.narrowed(self.fitted.selected))
        names = {name for model in self.fitted.models for name in model.reads() or ()}
        if absent := sorted({*names, *self.fitted.decoded} - set(self.plan.testing)):
            raise _misfit(f'it reads "{absent[0]}", which they do not define')
        if not self.plan.normalisation.fits(self.fitted.offsets):
            raise _misfit("its speakers' offsets are for other values")

    @cached_property
    def view(self) -> View:
        """The descriptors that the models and the decoder read."""
        testing, reads = self.plan.testing, [model.reads() for model in self.fitted.models]
        names = {name for some in reads for name in (testing if some is None else some)}
        names.update(self.fitted.decoded)
        return {name: descriptor for name, descriptor in testing.items() if name in names}

    def inputs(self, view: View | None = None) -> list[Node]:
        """What must be measured for the descriptors that it reads, or for those of `view`."""
        return self.plan.normalisation.inputs(d.node for d in (view or self.view).values())

    def voters(
        self, measured: Measurements, rows: Array, view: View | None = None
    ) -> tuple[Examples, Array]:
        """What the models score for some rows, and where each row's part of it begins.

        That is the row itself or, where frames vote, each frame of its span.
        """
        view, distance = view or self.view, self.plan.entry.distance
        columns, spans = measured.columns(self.plan, view, self.fitted.offsets)
        if not (spans and self.plan.votes_over_frames):
            return Examples(columns, self.classes, rows, spans, distance), np.arange(len(rows))
        frames = {name: span[rows] for name, span in spans.items()}
        columns = {name: column_of(view[name], span.values) for name, span in frames.items()}
        offsets = next(iter(frames.values())).offsets
        return Examples(columns, self.classes, np.arange(offsets[-1]), {}, distance), offsets[:-1]

    def scores(self, measured: Measurements, rows: Array) -> Array:
        parts = np.array_split(rows, 1 + len(rows) // _SCORED_ROWS)
        return np.concatenate([self._scores(measured, part) for part in parts])

    def _scores(self, measured: Measurements, rows: Array) -> Array:
        voters, starts = self.voters(measured, rows)
        first, *others = self.fitted.models
        if not all(model.can_score(voters) for model in self.fitted.models):
            raise _misfit("it was learned on values of other kinds")
        scores = sum((model.scores(voters) for model in others), first.scores(voters))
        return scores if len(voters) == len(rows) else np.add.reduceat(scores, starts)

    def frames(self, measured: Measurements, rows: Array, scores: Array | None = None) -> Frames:
        """Some rows as the decoder takes them. Their `scores` may be known already."""
        names, decoder = self.fitted.decoded, self.fitted.decoder
        assert decoder
        columns, _ = measured.columns(self.plan, self.view, self.fitted.offsets)
        if any(name not in columns or columns[name].symbols is not None for name in names):
            raise _misfit("its decoder was learned on values of other kinds")
        values = values_of(Examples(columns, self.classes, rows), names)
        scores = self.scores(measured, rows) if scores is None else scores
        return Frames.of(decoder.model, scores, values, measured.rows.take(rows))

    def pieces(self, measured: Measurements, rows: Array, scores: Array) -> Iterator[Frames]:
        for part in (slice(at, at + BLOCK) for at in range(0, len(rows), BLOCK)):
            yield self.frames(measured, rows[part], scores[part])

    def choose(self, scores: Array, rows: Rows) -> Array:
        fitted = self.fitted
        if fitted.smoother and rows.recording is not None:
            chosen = fitted.smoother.path(fitted.merits(scores), rows.recording)
        else:
            chosen = fitted.decide(scores)
        return confident(chosen, scores, self.plan.entry.shared.reject)

    def label(self, measured: Measurements, wanted: Array) -> tuple[Array, Array]:
        """Some rows' scores and chosen classes. Smoothing runs over their whole recordings."""
        return next(self.label_by_each(measured, wanted, [self.fitted.models]))

    def label_by_each(
        self, measured: Measurements, wanted: Array, variants: Sequence[tuple[Model, ...]]
    ) -> Iterator[tuple[Array, Array]]:
        """The same with other models in place of its own. They share the decoder's evidence."""
        fitted, recording, rows = self.fitted, measured.rows.recording, wanted
        if (fitted.smoother or fitted.decoder) and recording is not None:
            rows = np.flatnonzero(np.isin(recording, recording[wanted]))
        others = (replace(self, fitted=replace(fitted, models=models)) for models in variants)
        scores: Iterable[Array] = (each.scores(measured, rows) for each in others)
        if fitted.decoder and variants:
            scores = [np.asarray(own, float) for own in scores]
            fitted.decoder.decode_each(self.pieces(measured, rows, scores[0]), scores)
        kept = slice(None) if rows is wanted else np.searchsorted(rows, wanted)
        places = measured.rows.take(rows)
        return ((own[kept], self.choose(own, places)[kept]) for own in scores)

    def around(self, dataset: Dataset, row: int) -> tuple[Dataset, int]:
        """Only the rows on which one row's class depends, and its place among them."""
        rows, pool = dataset.rows, np.flatnonzero(dataset.pooled)
        near, pooled = np.arange(len(rows)) == row, np.zeros(len(rows), bool)
        if (self.fitted.smoother or self.fitted.decoder) and rows.time is not None:
            assert rows.recording is not None
            near = np.abs(rows.time - rows.time[row]) <= 4 * CONTEXT_MS
            near &= rows.recording == rows.recording[row]
        pooled[self.plan.normalisation.heard(rows, pool, row)] = True
        kept = near | pooled
        return replace(dataset, pooled=pooled).only(kept), int(kept[:row].sum())

    def label_all(self, dataset: Dataset, workers: Workers) -> tuple[Array, Array]:
        """Measure and label every row. Values that can be are dropped once scored."""
        rows, recordings = dataset.rows, dataset.corpus.recordings
        if self.plan.normalisation.relatives or not recordings:
            return self.label(
                Measurements.of(self.inputs(), dataset, workers), np.arange(len(rows))
            )
        for model in self.fitted.models:
            will_call(type(model))
        nodes, overlap = self.inputs(), CONTEXT_MS if self.fitted.decoder else 0
        tasks = tasks_for(nodes, recordings, rows, dataset.data.rate, overlap)
        tasks = with_wholes(nodes, tasks, workers)
        scores = np.concatenate(
            list(workers.map(_scores_of_task, (self, rows), tasks, "Labelling"))
        )
        return scores, self.choose(scores, rows)


def _scores_of_task(shared: tuple[Classifier, Rows], task: Task) -> Array:
    classifier, rows = shared
    parts = _batches(classifier, rows, task)
    if decoder := classifier.fitted.decoder:
        return decoder.scores(classifier.frames(*each) for each in parts)[task.own]
    return np.concatenate([classifier.scores(*each) for each in parts])


def _batches(
    classifier: Classifier, rows: Rows, task: Task
) -> Iterator[tuple[Measurements, Array]]:
    for part, values in batches(classifier.inputs(), task):
        own = np.arange(part.stop - part.start)
        yield Measurements(values, rows.take(part), own), own


def _misfit(reason: str) -> RulesysError:
    remedy = "If the file was edited, run `rulesys learn` again."
    return RulesysError(f"the model does not fit its descriptors: {reason}", remedy=remedy)
