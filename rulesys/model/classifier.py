"""The classifier: the one path from measured values to classes, for a fold or a saved model."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rulesys.dataset.rows import Dataset
from rulesys.descriptors.measuring import Task, batches, tasks_for
from rulesys.descriptors.normalisation import Offsets
from rulesys.errors import RulesysError
from rulesys.examples.arrays import Array
from rulesys.examples.rules import Rule, RuleSystem
from rulesys.examples.table import Examples, Rows
from rulesys.language.graph import Node
from rulesys.learners.decision import Aim, Smoother, confident, decide
from rulesys.learners.protocol import Model
from rulesys.model.plans import Plan, View
from rulesys.model.values import Measurements, column_of
from rulesys.workers import Workers


@dataclass(frozen=True, eq=False)
class Fitted:
    """All that was learned: a model for each training view, speakers' offsets, and transitions.

    Without `aim`, the highest score wins and a tie is rejected.
    `selected` are the descriptors that `select` chose, the best first.
    """

    models: tuple[Model, ...]
    offsets: Offsets
    aim: Aim | None
    smoother: Smoother | None = None
    selected: tuple[str, ...] | None = None

    @property
    def probabilistic(self) -> bool:
        return all(model.probabilistic for model in self.models)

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
        return (
            self.aim.merits(scores, len(self.models) * self.probabilistic) if self.aim else scores
        )

    def decide(self, scores: Array) -> Array:
        """Only a counted vote may end without a winner."""
        counted = self.rules is not None and not self.rules.weighted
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
        if absent := sorted(names - set(self.plan.testing)):
            raise _misfit(f'it reads "{absent[0]}", which they do not define')
        if not self.plan.normalisation.fits(self.fitted.offsets):
            raise _misfit("its speakers' offsets are for other values")

    @cached_property
    def view(self) -> View:
        """The descriptors that the models read."""
        testing, reads = self.plan.testing, [model.reads() for model in self.fitted.models]
        names = {name for some in reads for name in (testing if some is None else some)}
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
        voters, starts = self.voters(measured, rows)
        first, *others = self.fitted.models
        if not all(model.can_score(voters) for model in self.fitted.models):
            raise _misfit("it was learned on values of other kinds")
        scores = sum((model.scores(voters) for model in others), first.scores(voters))
        return scores if len(voters) == len(rows) else np.add.reduceat(scores, starts)

    def choose(self, scores: Array, rows: Rows) -> Array:
        fitted = self.fitted
        if fitted.smoother and rows.recording is not None:
            chosen = fitted.smoother.path(fitted.merits(scores), rows.recording)
        else:
            chosen = fitted.decide(scores)
        return confident(chosen, scores, self.plan.entry.shared.reject)

    def label(self, measured: Measurements, wanted: Array) -> tuple[Array, Array]:
        """Some rows' scores and chosen classes. Smoothing runs over their whole recordings."""
        recording, rows = measured.rows.recording, wanted
        if self.fitted.smoother and recording is not None:
            rows = np.flatnonzero(np.isin(recording, recording[wanted]))
        scores = self.scores(measured, rows)
        chosen = self.choose(scores, measured.rows.take(rows))
        kept = np.searchsorted(rows, wanted)
        return scores[kept], chosen[kept]

    def label_all(self, dataset: Dataset, workers: Workers) -> tuple[Array, Array]:
        """Measure and label every row. Values that can be are dropped once scored."""
        rows, recordings = dataset.rows, dataset.corpus.recordings
        if self.plan.normalisation.relatives or not recordings:
            return self.label(
                Measurements.of(self.inputs(), dataset, workers), np.arange(len(rows))
            )
        tasks = tasks_for(self.inputs(), recordings, rows, dataset.data.rate)
        scores = np.concatenate(
            list(workers.map(_scores_of_task, (self, rows), tasks, "Labelling"))
        )
        return scores, self.choose(scores, rows)


def _scores_of_task(shared: tuple[Classifier, Rows], task: Task) -> Array:
    classifier, rows = shared
    parts = []
    for part, values in batches(classifier.inputs(), task):
        own = np.arange(part.stop - part.start)
        parts.append(classifier.scores(Measurements(values, rows.take(part), own), own))
    return np.concatenate(parts)


def _misfit(reason: str) -> RulesysError:
    remedy = "If the file was edited, run `rulesys learn` again."
    return RulesysError(f"the model does not fit its descriptors: {reason}", remedy=remedy)
