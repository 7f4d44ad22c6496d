"""The learners as scikit-learn estimators. This module needs the `sklearn` extra."""

from dataclasses import field, fields, make_dataclass, replace
from numbers import Integral, Real
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils import check_array, check_consistent_length, check_random_state, column_or_1d
from sklearn.utils.class_weight import compute_class_weight
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import assert_all_finite, check_is_fitted, validate_data

from rulesys.errors import RulesysError
from rulesys.examples.arrays import Array, compact, softmax
from rulesys.examples.coding import MISSING, encode, fit_codings
from rulesys.examples.columns import Column
from rulesys.examples.dates import DATE
from rulesys.examples.table import Examples, TrainingSet
from rulesys.language import printer
from rulesys.learners.bayes.learner import Bayes
from rulesys.learners.charade.learner import Charade
from rulesys.learners.holdout import class_factors
from rulesys.model.exports import by_class, rule_columns
from rulesys.spec.validation import validated

__all__ = ["BayesNetClassifier", "CharadeClassifier", "MDLDiscretizer"]

_KINDS = (
    dict.fromkeys(("integer", "floating", "mixed-integer-float", "decimal"), "numbers")
    | {"boolean": "truth values"}
    | dict.fromkeys(("datetime64", "datetime", "date"), "dates")
)
_NUMERIC = ("numbers", "dates", "missing values")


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
        return pd.DataFrame(checked).set_axis(self._names, axis="columns")

    @property
    def _names(self) -> list[str]:
        unnamed = [f"x{at}" for at in range(self.n_features_in_)]
        return list(getattr(self, "feature_names_in_", unnamed))

    def _columns(self, frame: Any) -> dict[str, Column]:
        columns = {}
        for (name, values), fitted in zip(frame.items(), self._kinds, strict=True):
            kind = _kind(values)
            if "missing values" not in (kind, fitted) and _cells(kind) != _cells(fitted):
                raise ValueError(f'column "{name}" held {fitted} in fit, and now holds {kind}')
            read = _numbers if fitted in _NUMERIC else _symbols
            columns[name] = _dates(values) if fitted == "dates" else read(values)
        return columns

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
        for _, values in frame.items():
            _refuse_stray_words(values)
        self._kinds = [_kind(values) for _, values in frame.items()]
        self.is_categorical_ = np.array([kind not in _NUMERIC for kind in self._kinds])
        return TrainingSet.of(self._columns(frame), classes, list(map(str, self.classes_)), seed)

    def _unclassed(self, X: Any) -> Examples:
        check_is_fitted(self)
        frame = self._frame(X, reset=False)
        return Examples(self._columns(frame), tuple(map(str, self.classes_)), np.arange(len(frame)))


def _kind(values: Any) -> str:
    """What a column holds, in words."""
    if isinstance(values.dtype, pd.CategoricalDtype):
        kind = _kind(values.cat.categories.to_series())
        return f"categories of {kind}" if kind in _NUMERIC else kind
    known = values.dropna()
    return _KINDS.get(pd.api.types.infer_dtype(known), "text") if len(known) else "missing values"


def _cells(kind: str) -> str:
    return kind.removeprefix("categories of ")


def _refuse_stray_words(values: Any) -> None:
    """One word among many numbers would turn each number into a category."""
    if _kind(values) != "text" or isinstance(values.dtype, pd.CategoricalDtype):
        return
    distinct = pd.Series(
        [v for v in values.dropna() if isinstance(v, str | Real)], dtype=object
    ).drop_duplicates()
    words = distinct[pd.to_numeric(distinct, errors="coerce").isna()].tolist()
    mixed = not all(isinstance(value, str) for value in distinct)
    if words and len(distinct) - len(words) > (len(words) if mixed else max(5, 3 * len(words))):
        raise ValueError(
            f'"{words[0]}" is not a number, unlike the rest of column "{values.name}". '
            "Correct it, or give the column the type `category`."
        )


def _numbers(values: Any) -> Column:
    numbers = compact(pd.to_numeric(values).to_numpy(float, na_value=np.nan))
    assert_all_finite(numbers, allow_nan=True, input_name=values.name)
    return Column(numbers)


def _dates(values: Any) -> Column:
    since = pd.to_datetime(values, utc=True) - pd.Timestamp(0, tz="UTC")
    return Column(np.floor((since / pd.Timedelta(1, "ms")).to_numpy(float)), DATE)


def _symbols(values: Any) -> Column:
    """1 and 1.0 are one category: pandas turns whole numbers into floats when one is missing."""

    def names(distinct: Any) -> list[str]:
        return [str(int(v) if isinstance(v, float) and v.is_integer() else v) for v in distinct]

    codes, distinct = pd.factorize(values)
    column = Column.of_texts(np.array([*names(distinct), None], object)[codes].tolist())
    ranked = getattr(values.dtype, "ordered", False)
    return column.in_order(names(values.cat.categories)) if ranked else column


def _weighted(examples: TrainingSet, sample_weight: Any, most: int) -> TrainingSet:
    """The rows in an order of their own, so that a weight of 2 is the same as a row given twice.

    Whole weights repeat rows, up to `most` in all. Others are scaled to a mean of 1.
    """
    weights = np.ones(len(examples))
    if sample_weight is not None:
        weights = check_array(
            sample_weight, ensure_2d=False, dtype=float, input_name="sample_weight"
        )
        if weights.shape != (len(examples),) or (weights < 0).any():
            raise ValueError("sample_weight needs a number for each row, and none below 0")
        if not weights.any():
            raise ValueError("every sample weight is zero")
    order = np.lexsort([*(examples.values(name) for name in examples.columns), examples.classes])
    order = order[weights[order] > 0]
    whole = (weights == weights.round()).all() and weights.sum() <= max(most, len(examples))
    rows = np.repeat(order, weights[order].astype(int)) if whole else order
    columns = {name: column.take(rows) for name, column in examples.columns.items()}
    taken = TrainingSet.of(columns, examples.classes[rows], examples.class_names, examples.seed)
    return taken if whole else replace(taken, weights=weights[rows] / weights[rows].mean())


def _class_weighted(examples: TrainingSet, class_weight: Any, classes: Array) -> TrainingSet:
    if isinstance(class_weight, dict):
        factors = compute_class_weight(class_weight, classes=classes, y=classes)
    elif class_weight == "balanced":
        factors = class_factors(examples)
    else:
        raise ValueError('class_weight is "balanced", or a weight for each class')
    weights = examples.row_weights() * factors[examples.classes]
    if not (np.isfinite(factors) & (factors >= 0)).all() or not weights.any():
        raise ValueError("class_weight needs numbers, none below 0 and not all 0")
    kept = np.flatnonzero(weights)
    return replace(examples.take(kept), weights=weights[kept] / weights[kept].mean())


def _parameters_of(learner: Any) -> Any:
    """A base class whose `__init__` takes a learner's keys, with their defaults in specs."""
    keys = [(key.name, key.type, field(default=key.default)) for key in fields(learner)]
    keys += [("class_weight", Any, field(default=None)), ("random_state", Any, field(default=0))]
    return make_dataclass("Parameters", keys, kw_only=True, eq=False, repr=False)


class _Classifier(ClassifierMixin, _Supervised):  # type: ignore[misc]
    _learner: ClassVar[Any]

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        settings = self.get_params()
        seed, class_weight = settings.pop("random_state"), settings.pop("class_weight")
        seed = (
            int(seed) if isinstance(seed, Integral) else check_random_state(seed).randint(2**31 - 1)
        )
        try:
            learner = validated(self._learner, settings, type(self).__name__, None)
            examples = _weighted(self._training(X, y, seed), sample_weight, learner.max_examples)
            if class_weight is not None:
                examples = _class_weighted(examples, class_weight, self.classes_)
            self.model_ = learner.fit(examples)
        except RulesysError as error:
            raise ValueError(str(error)) from None
        self.class_prior_ = examples.class_weights() / examples.class_weights().sum()
        return self

    @property
    def feature_importances_(self) -> Array:
        """Each column's share of the model's evidence; all 0 if it reads none."""
        check_is_fitted(self)
        own = self.model_.importance()
        importances = np.array([own.get(name, 0.0) for name in self._names])
        return importances / (importances.sum() or 1)

    def predict_proba(self, X: Any) -> Array:
        """Probabilities or, for counted votes, shares of the vote. Ties go to commoner classes."""
        examples = self._unclassed(X)
        scores = self.model_.scores(examples).astype(np.float64)
        shares = softmax(scores) if self.model_.probabilistic else np.maximum(scores, 0)
        shares = shares + 1e-9 * self.class_prior_
        return shares / shares.sum(axis=1, keepdims=True)

    def predict(self, X: Any) -> Array:
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]


class CharadeClassifier(_Classifier, _parameters_of(Charade)):  # type: ignore[misc]
    """Rules. The parameters are the keys of `type: charade`, `class_weight` and a seed."""

    _learner = Charade

    @property
    def rules_(self) -> str:
        """The rules in the rule language, one a line."""
        check_is_fitted(self)
        return printer.rule_file(self.model_.rules, self.model_.implications)

    @property
    def rule_frame_(self) -> Any:
        """The rules as a data frame, with the columns of `rulesys rules --format csv`."""
        check_is_fitted(self)
        columns = rule_columns(by_class(self.model_).rules)
        frame = pd.DataFrame(
            {name: c.values if c.symbols is None else c.texts() for name, c in columns.items()}
        )
        return frame.astype({"correct": int, "covered": int})


class BayesNetClassifier(_Classifier, _parameters_of(Bayes)):  # type: ignore[misc]
    """A network. The parameters are the keys of `type: bayes`, `class_weight` and a seed."""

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
