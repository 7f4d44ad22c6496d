"""One of scikit-learn's classifiers on the same folds: to compare with, and never saved."""

import threading
from dataclasses import dataclass, field
from functools import cache
from typing import Any, ClassVar, Self

import numpy as np
from pydantic import JsonValue

from rulesys.errors import RulesysError, suggest
from rulesys.examples.arrays import Array
from rulesys.examples.table import Examples, TrainingSet
from rulesys.learners.design import Axis, fit_axes, matrix
from rulesys.learners.protocol import IMPOSSIBLE, Model, Needs
from rulesys.records.base import Document

# Listing the classifiers imports all of scikit-learn, which two threads cannot do at once.
_IMPORTING = threading.Lock()


@cache
def _classifiers() -> dict[str, Any]:
    try:
        from sklearn.utils import all_estimators
    except ImportError:
        remedy = 'Install rulesys with its sklearn extra: pip install ".[sklearn]"'
        raise RulesysError("this learner needs scikit-learn", remedy=remedy) from None
    return dict(all_estimators("classifier"))


@dataclass(frozen=True, eq=False)
class FittedEstimator(Model):
    estimator: Any
    axes: tuple[Axis, ...]

    @property
    def probabilistic(self) -> bool:
        return hasattr(self.estimator, "predict_proba")

    def scores(self, examples: Examples) -> Array:
        inputs, known = np.nan_to_num(matrix(self.axes, examples)), self.estimator.classes_
        scores = np.full((len(examples), len(examples.class_names)), IMPOSSIBLE)
        if self.probabilistic:
            scores[:, known] = np.log(self.estimator.predict_proba(inputs) + 1e-6)
        else:
            scores[:, known] = self.estimator.predict(inputs)[:, None] == known
        return scores

    @classmethod
    def from_record(cls, stored: Document) -> Self:
        raise ValueError("scikit-learn's classifiers are never stored")


@dataclass(frozen=True)
class Baseline:
    """`name` is looked up in scikit-learn's own list. Missing numbers become the training mean."""

    name: str
    options: dict[str, JsonValue] = field(default_factory=dict)

    needs = Needs(saved=False)
    foreign: ClassVar[bool] = True
    """Its estimator may start threads or processes, so it is not fitted in a forked one."""

    def estimator(self) -> Any:
        with _IMPORTING:
            classifiers = _classifiers()
        if self.name not in classifiers:
            raise RulesysError(
                f'scikit-learn has no "{self.name}"', remedy=suggest(self.name, classifiers)
            )
        try:
            return classifiers[self.name](**self.options)
        except TypeError as error:
            raise RulesysError(
                str(error), remedy="Check `options` against its documentation."
            ) from None

    def fit(self, examples: TrainingSet) -> FittedEstimator:
        estimator, axes = self.estimator(), fit_axes(examples)
        if "random_state" in estimator.get_params() and "random_state" not in self.options:
            estimator.set_params(random_state=examples.seed)
        try:
            return FittedEstimator(
                estimator.fit(np.nan_to_num(matrix(axes, examples)), examples.classes), axes
            )
        except (ValueError, TypeError) as error:
            raise RulesysError(f"{self.name}: {error}", remedy="Change its `options`.") from None
