"""Fitting a plan on some rows and applying it to others: the one path of every command."""

import math
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from rulesys.descriptors.finishing import Offsets
from rulesys.descriptors.measuring import Values
from rulesys.errors import RulesysError
from rulesys.examples.arrays import Array, Series
from rulesys.examples.columns import Column
from rulesys.examples.rules import Condition
from rulesys.examples.table import Examples, Rows
from rulesys.examples.units import quantity
from rulesys.experiment.dataset import Dataset
from rulesys.experiment.plans import Plan, View
from rulesys.language import printer
from rulesys.language.graph import Descriptor
from rulesys.language.operators import symbols_of
from rulesys.learners.decision import Smoother, confident, decide, fit_smoother
from rulesys.learners.protocol import Model

_SMOOTHER_ROWS = 200_000
_RUN_ROWS = 1000


@dataclass(frozen=True, eq=False)
class Fitted:
    """All that was learned: a model for each training view, speakers' offsets, and transitions."""

    models: tuple[Model, ...]
    offsets: Offsets
    smoother: Smoother | None = None

    def reading(self, view: View) -> View:
        """The part of a view that the models read."""
        reads = [model.reads() for model in self.models]
        names = {name for some in reads for name in (view if some is None else some)}
        return {name: descriptor for name, descriptor in view.items() if name in names}


def column_of(descriptor: Descriptor, values: Any) -> Column:
    node = descriptor.node
    return Column(
        values,
        node.type.unit,
        symbols_of(node) if node.type.kind in ("symbol", "truth") else None,
        descriptor.by,
    )


@dataclass(eq=False)
class Bench:
    """One fold's workplace. Learners share its finished values, cuts and structures."""

    dataset: Dataset
    measured: Values
    train: Array
    test: Array
    seed: int = 0
    _memo: dict[Hashable, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        data = self.dataset
        self._training = Examples(
            {}, data.rows, data.classes, data.class_names, self.train, self.seed
        )

    def offsets(self, plan: Plan) -> Offsets:
        def fit() -> Offsets:
            data = self.dataset
            seen = data.pooled.copy()
            if "speaker" in data.rows.fields:
                speaker = data.groups("speaker")
                seen &= np.isin(speaker, speaker[self.train])
            seen[self.test] = False
            labels = data.groups(data.data.target or "" if data.data.table else "label")
            return plan.finishing.fit(self.measured, data.rows, labels, np.flatnonzero(seen))

        return self._training.remember(plan.finishing.key, fit) if plan.finishing.relatives else {}

    def examples(self, plan: Plan, view: View, offsets: Offsets) -> Examples:
        """The training rows, described by a view."""
        keys = {
            name: (d.node.key, d.by, plan.finishing.key if "relative" in d.node.uses else ())
            for name, d in view.items()
        }
        new = [view[name].node for name, key in keys.items() if key not in self._memo]
        if new:
            data = self.dataset
            values = plan.finishing.finish(
                new, self.measured, data.rows, np.flatnonzero(data.pooled), offsets
            )
            for name, key in keys.items():
                if key not in self._memo:
                    self._memo[key] = column_of(view[name], values[view[name].node.key])
        columns = {name: self._memo[key] for name, key in keys.items()}
        return replace(
            self._training,
            columns=columns,
            axioms=tuple(a for a, _ in plan.axioms),
            distance=plan.distance,
        )

    def fit(self, plan: Plan) -> Fitted:
        offsets = self.offsets(plan)
        try:
            models = tuple(
                plan.learner.fit(self.examples(plan, view, offsets)) for view in plan.training
            )
        except RulesysError as error:
            raise RulesysError(
                f'learner "{plan.entry.name}": {error.message}', error.place, error.remedy
            ) from None
        fitted = Fitted(models, offsets)
        if plan.entry.harness.reject and not all(model.probabilistic for model in models):
            message = f'learner "{plan.entry.name}" gives no probabilities to reject by'
            raise RulesysError(
                message, remedy="Remove `reject`, or use weighted rules or a network."
            )
        if plan.entry.harness.smooth == "none":
            return fitted
        # Runs of frames from all over the training rows: transitions need their neighbours.
        stride = math.ceil(len(self.train) / _SMOOTHER_ROWS)
        run = np.arange(len(self.train)) // _RUN_ROWS
        rows, data = self.train[run % stride == 0], self.dataset
        assert data.rows.recording is not None
        smoother = fit_smoother(
            self.scores(plan, fitted, rows),
            data.classes[rows],
            data.rows.recording[rows],
            models[0].probabilistic,
        )
        return replace(fitted, smoother=smoother)

    def scores(self, plan: Plan, fitted: Fitted, rows: Array) -> Array:
        described = self.examples(plan, fitted.reading(plan.testing), fitted.offsets)
        return scores_of(
            plan,
            fitted,
            unclassed(described.columns, described.rows, described.class_names, rows, plan),
        )

    def label(self, plan: Plan, fitted: Fitted) -> tuple[Array, Array]:
        """The test rows' scores and chosen classes. Smoothing runs over their whole recordings."""
        recording, rows = self.dataset.rows.recording, self.test
        if fitted.smoother and recording is not None:
            rows = np.flatnonzero(np.isin(recording, recording[self.test]))
        scores = self.scores(plan, fitted, rows)
        chosen = choose(plan, fitted, scores, self.dataset.rows.take(rows))
        tested = np.searchsorted(rows, self.test)
        return scores[tested], chosen[tested]

    def check_axioms(self, plan: Plan) -> None:
        """An axiom is broken where its premise holds and a conclusion is known to fail."""
        if not plan.axioms:
            return
        examples = self.examples(plan, plan.training[0], self.offsets(plan))
        for axiom, place in plan.axioms:
            meets = [c.holds(examples.column(c.descriptor)) for c in axiom.conditions]
            fails = [c.negated().holds(examples.column(c.descriptor)) for c in axiom.consequences]
            broken = np.flatnonzero(np.all(meets, axis=0) & np.any(fails, axis=0))
            if len(broken):
                one = examples.take(broken[:1])
                values = shown_values(axiom.conditions + axiom.consequences, one)
                message = (
                    f"this axiom is broken by {len(broken):,} of {len(examples):,} examples, "
                    f"such as {one.origin(0)}, where {equations(values)}"
                )
                raise RulesysError(message, place, "Correct the axiom, or remove it.")


def shown_value(column: Column) -> str:
    """The first row's value, as a person would write it."""
    if column.symbols is None:
        return quantity(column.values[0], column.unit, digits=4)
    return "missing" if np.isnan(column.values[0]) else printer.quoted(column.texts()[0])


def shown_values(conditions: Iterable[Condition], example: Examples) -> dict[str, str]:
    return {c.descriptor: shown_value(example.column(c.descriptor)) for c in conditions}


def equations(values: Mapping[str, str]) -> str:
    return ", ".join(f"{name} = {value}" for name, value in values.items())


def unclassed(
    columns: Mapping[str, Column], rows: Rows, classes: tuple[str, ...], index: Array, plan: Plan
) -> Examples:
    """Rows to be scored. Their classes are withheld, so that no model can see them."""
    hidden = np.broadcast_to(np.int32(-1), len(rows))
    return Examples(columns, rows, hidden, classes, index, distance=plan.distance)


def frames_of(plan: Plan, examples: Examples) -> tuple[Examples, Array]:
    """The rows that vote, and where each example's begin: its own row, or its span's frames."""
    spans: dict[str, Series] = (
        {name: examples.values(name) for name in examples.columns} if plan.votes_over_frames else {}
    )
    if not spans:
        return examples, np.arange(len(examples))
    any_span = next(iter(spans.values()))
    rows = replace(
        examples.rows.take(np.repeat(examples.index, any_span.lengths)), time=any_span.times
    )
    columns = {
        name: replace(examples.columns[name], values=span.values) for name, span in spans.items()
    }
    return unclassed(
        columns, rows, examples.class_names, np.arange(len(rows)), plan
    ), any_span.offsets[:-1]


def scores_of(plan: Plan, fitted: Fitted, examples: Examples) -> Array:
    frames, starts = frames_of(plan, examples)
    scores = fitted.models[0].scores(frames)
    for model in fitted.models[1:]:
        scores = scores + model.scores(frames)
    return scores if frames is examples else np.add.reduceat(scores, starts)


def choose(plan: Plan, fitted: Fitted, scores: Array, rows: Rows) -> Array:
    reject = plan.entry.harness.reject
    if fitted.smoother and rows.recording is not None:
        return confident(fitted.smoother.path(scores, rows.recording), scores, reject)
    return decide(scores, reject)
