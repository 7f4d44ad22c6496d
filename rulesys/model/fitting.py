"""Fitting a plan. Nothing here can reach the class of a row that is not for training."""

import hashlib
import threading
from collections.abc import Mapping
from dataclasses import replace
from functools import partial

import numpy as np

from rulesys.dataset.targets import TrainingLabels
from rulesys.descriptors.normalisation import Offsets
from rulesys.errors import RulesysError
from rulesys.examples.arrays import Array
from rulesys.examples.table import TrainingSet
from rulesys.learners.decision import Aim, Smoother, fit_smoother
from rulesys.learners.holdout import in_runs
from rulesys.learners.protocol import Model
from rulesys.learners.selection import selected
from rulesys.model.classifier import Classifier, Fitted
from rulesys.model.decoding import fit_decoder
from rulesys.model.plans import Plan, View
from rulesys.model.values import Measurements
from rulesys.model.wording import equations, shown_values

# Transitions are counted on at most so many frames, in runs that keep neighbours together.
_SMOOTHER_ROWS = 200_000


def offer_of(plan: Plan) -> str:
    """The same for plans that select as many descriptors from the same ones."""
    offered = [(name, each.node.key) for name, each in plan.training[0].items()]
    return hashlib.sha256(repr((plan.entry.shared.select, offered)).encode()).hexdigest()


class FoldData:
    """One fold's training data. Its learners share normalised values, cuts and structures."""

    def __init__(
        self,
        measured: Measurements,
        known: TrainingLabels,
        seed: int = 0,
        balanced: bool = False,
        selections: Mapping[str, tuple[str, ...]] | None = None,
    ) -> None:
        """`selections` were made beforehand from these training rows, by the `offer_of` a plan."""
        self._selections, self._lock = selections or {}, threading.Lock()
        self.measured, self.known = measured.afresh(), known
        places = measured.rows.places(known.rows)
        labels, label_names = known.labels_of(known.rows)
        self._bare = TrainingSet(
            {},
            known.names,
            known.rows,
            classes=known.classes,
            rows=places,
            seed=seed,
            balanced=balanced,
            labels=labels,
            label_names=label_names,
        )
        self._aim = Aim(balanced, self._bare.class_counts() / len(known.rows))

    def offsets(self, plan: Plan) -> Offsets:
        measured, known = self.measured, self.known
        return self._bare.remember(
            plan.normalisation.key,
            lambda: plan.normalisation.fit(
                measured.values, measured.rows, known.pooled, known.labels
            ),
        )

    def candidates(self, plan: Plan) -> TrainingSet:
        """Every descriptor, with relative values roughly centred: enough to choose among them."""
        measured = Measurements(self.measured.values, self.measured.rows, self.known.pooled)
        columns, _ = measured.columns(plan, plan.training[0], None)
        return replace(self._bare, columns=columns, _memo={})

    def selected(self, plan: Plan) -> tuple[str, ...] | None:
        if not (most := plan.entry.shared.select):
            return None
        if (offer := offer_of(plan)) in self._selections:
            return self._selections[offer]
        return self._bare.remember(offer, lambda: selected(self.candidates(plan), most))

    def training_set(self, plan: Plan, view: View) -> TrainingSet:
        offsets = self.offsets(plan)
        with self._lock:
            columns, spans = self.measured.columns(plan, view, offsets)
        return replace(
            self._bare,
            columns=columns,
            spans=spans,
            distance=plan.entry.distance,
            axioms=tuple(axiom for axiom, _ in plan.axioms),
            written=plan.written,
            selected=bool(plan.entry.shared.select),
        )

    def fit(self, plan: Plan) -> Classifier:
        if names := self.selected(plan):
            plan = plan.narrowed(names)
        entry, offsets = plan.entry, self.offsets(plan)
        fitted = Fitted(self._models(plan), offsets, self._aim, selected=names)
        classifier = Classifier(plan, self.known.names, fitted)
        if entry.shared.smooth == "states":
            examples, refit = self.training_set(plan, plan.testing), partial(self._models, plan)
            decoder = fit_decoder(classifier, self.measured, self.known, examples, refit)
            return replace(classifier, fitted=replace(fitted, decoder=decoder))
        if entry.shared.reject and not classifier.fitted.probabilistic:
            message = f'learner "{entry.name}" gives no probabilities to reject by'
            raise RulesysError(
                message, remedy="Remove `reject`, or use weighted rules or a network."
            )
        if entry.shared.smooth == "none":
            return classifier
        smoothed = replace(classifier.fitted, smoother=self._smoother(classifier))
        return replace(classifier, fitted=smoothed)

    def _models(self, plan: Plan, positions: Array | None = None) -> tuple[Model, ...]:
        """One for each training view, from all the training rows or some of them."""
        sets = (self.training_set(plan, view) for view in plan.training)
        try:
            return tuple(
                plan.entry.learner().fit(each if positions is None else each.take(positions))
                for each in sets
            )
        except RulesysError as error:
            message = f'learner "{plan.entry.name}": {error.message}'
            raise RulesysError(message, error.place, error.remedy) from None

    def _smoother(self, classifier: Classifier) -> Smoother:
        used = in_runs(self.known.classes, _SMOOTHER_ROWS)
        rows, recording = self.known.rows[used], self.measured.rows.recording
        assert recording is not None
        return fit_smoother(
            classifier.fitted.merits(classifier.scores(self.measured, rows)),
            self.known.classes[used],
            recording[rows],
            classifier.fitted.probabilistic,
            self._aim.class_weights,
        )

    def check_axioms(self, plan: Plan) -> None:
        """An axiom is broken where its premise holds and a conclusion is known to fail."""
        if not plan.axioms:
            return
        examples = self.training_set(plan, plan.training[0])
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
