"""The learners as scikit-learn estimators. This module needs the `sklearn` extra."""

from dataclasses import field, fields, make_dataclass
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils import check_consistent_length, check_random_state, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import assert_all_finite, check_is_fitted, validate_data

from rulesys.errors import RulesysError
from rulesys.examples.arrays import Array, softmax
from rulesys.examples.coding import MISSING, encode, fit_codings
from rulesys.examples.columns import Column
from rulesys.examples.table import Examples, TrainingSet
from rulesys.language import printer
from rulesys.learners.bayes.learner import Bayes
from rulesys.learners.charade.learner import Charade
from rulesys.spec.validation import validated

__all__ = ["BayesNetClassifier", "CharadeClassifier", "MDLDiscretizer"]


class _Supervised(BaseEstimator):  # type: ignore[misc]
    """Turns scikit-learn's X and y into examples."""

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        tags.target_tags.required = True
        return tags

    def _frame(self, X: Any, reset: bool) -> Any:
        # As one array, a frame would lose its columns' types.
        checked = validate_data(
            self,
            X,
            reset=reset,
            skip_check_array=isinstance(X, pd.DataFrame) and not X.empty,
            dtype=None,
            ensure_all_finite=False,
        )
        unnamed = [f"x{at}" for at in range(self.n_features_in_)]
        names = getattr(self, "feature_names_in_", unnamed)
        return pd.DataFrame(checked).set_axis(names, axis="columns")

    def _columns(self, frame: Any) -> dict[str, Column]:
        return {
            name: _symbols(values) if symbolic else _numbers(values)
            for (name, values), symbolic in zip(frame.items(), self.is_categorical_, strict=True)
        }

    def _training(self, X: Any, y: Any, seed: int = 0) -> TrainingSet:
        if y is None:
            raise ValueError("This estimator requires y to be passed, but the target y is None")
        frame, y = self._frame(X, reset=True), column_or_1d(y, warn=True)
        check_consistent_length(frame, y)
        assert_all_finite(y, input_name="y")
        check_classification_targets(y)
        self.classes_, classes = np.unique(y, return_inverse=True)
        if len(self.classes_) < 2:
            raise ValueError("y has only one class, so there is nothing to tell apart")
        self.is_categorical_ = np.array([_is_categorical(values) for _, values in frame.items()])
        return TrainingSet.of(self._columns(frame), classes, list(map(str, self.classes_)), seed)

    def _unclassed(self, X: Any) -> Examples:
        check_is_fitted(self)
        frame = self._frame(X, reset=False)
        return Examples(self._columns(frame), tuple(map(str, self.classes_)), np.arange(len(frame)))


def _is_categorical(values: Any) -> bool:
    return pd.api.types.infer_dtype(values.dropna()) not in (
        "integer",
        "floating",
        "mixed-integer-float",
        "decimal",
        "empty",
    )


def _numbers(values: Any) -> Column:
    with np.errstate(over="ignore"):
        numbers = pd.to_numeric(values).to_numpy(np.float32, na_value=np.nan, copy=True)
    assert_all_finite(numbers, allow_nan=True, input_name=values.name)
    return Column(numbers)


def _symbols(values: Any) -> Column:
    """1 and 1.0 are one category: pandas turns whole numbers into floats when one is missing."""
    codes, distinct = pd.factorize(values)
    names = [str(int(v) if isinstance(v, float) and v.is_integer() else v) for v in distinct]
    return Column.of_texts(np.array([*names, None], object)[codes].tolist())


def _parameters_of(learner: Any) -> Any:
    """A base class whose `__init__` takes a learner's keys, with their defaults in specs."""
    keys = [(key.name, key.type, field(default=key.default)) for key in fields(learner)]
    keys.append(("random_state", Any, field(default=0)))
    return make_dataclass("Parameters", keys, kw_only=True, eq=False, repr=False)


class _Classifier(ClassifierMixin, _Supervised):  # type: ignore[misc]
    _learner: ClassVar[Any]

    def fit(self, X: Any, y: Any) -> Self:
        settings = self.get_params()
        seed = settings.pop("random_state")
        if not isinstance(seed, int):
            seed = check_random_state(seed).randint(2**31 - 1)
        try:
            learner = validated(self._learner, settings, type(self).__name__, None)
            examples = self._training(X, y, seed)
            self.model_ = learner.fit(examples)
        except RulesysError as error:
            raise ValueError(str(error)) from None
        self.class_prior_ = examples.class_counts() / len(examples)
        return self

    def predict_proba(self, X: Any) -> Array:
        """Probabilities or, for counted votes, shares of the vote. Ties go to commoner classes."""
        examples = self._unclassed(X)
        scores = self.model_.scores(examples).astype(np.float64)
        shares = softmax(scores) if self.model_.probabilistic else scores
        shares = shares + 1e-9 * self.class_prior_
        return shares / shares.sum(axis=1, keepdims=True)

    def predict(self, X: Any) -> Array:
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]


class CharadeClassifier(_Classifier, _parameters_of(Charade)):  # type: ignore[misc]
    """Charade's rules. The parameters are the keys of `type: charade`, and `random_state`."""

    _learner = Charade

    @property
    def rules_(self) -> str:
        """The rules in the rule language, one a line."""
        check_is_fitted(self)
        return printer.rule_file(self.model_.rules, self.model_.implications)


class BayesNetClassifier(_Classifier, _parameters_of(Bayes)):  # type: ignore[misc]
    """A Bayesian network. The parameters are the keys of `type: bayes`, and `random_state`."""

    _learner = Bayes

    @property
    def parents_(self) -> dict[str, list[str]]:
        """Each column in the network, with its parents other than the class."""
        check_is_fitted(self)
        return self.model_.parents()


class MDLDiscretizer(OneToOneFeatureMixin, TransformerMixin, _Supervised):  # type: ignore[misc]
    """Fayyad and Irani's cuts. Each value becomes the number of its interval, or its category.

    A value on a cut goes below it. Missing values and unseen categories become NaN.
    """

    def fit(self, X: Any, y: Any) -> Self:
        self.codings_ = fit_codings(self._training(X, y))
        self.cuts_ = {c.descriptor: c.cuts for c in self.codings_ if c.symbols is None}
        return self

    def transform(self, X: Any) -> Array:
        examples = self._unclassed(X)
        codes = encode(self.codings_, examples).T
        return np.where(codes == MISSING, np.nan, codes)
