"""The scikit-learn face of every learner: tables in, plain steps out."""

from collections.abc import Callable, Mapping, Sequence
from copy import copy
from dataclasses import replace
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
import pandas as pd
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, check_consistent_length, check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from cardiorisk.estimators.sample import Sample
from cardiorisk.predictors.base import Step, apply_steps

Settings = Mapping[str, Any]


def generator(random_state: Any) -> np.random.Generator:
    if isinstance(random_state, int | np.integer):
        return np.random.default_rng(random_state)
    return np.random.default_rng(check_random_state(random_state).randint(2**31 - 1))


class TableEstimator(BaseEstimator):
    """Reads arrays, and DataFrames with numbers, categories and gaps.

    A column is a category if its dtype is not numeric, or if a `categorical_features` parameter
    names it by position, name or mask.
    """

    categories_: dict[int, pd.Index]

    def using(self, settings: Settings) -> Self:
        """A copy with other settings: `clone` and `set_params`, without their cost."""
        other = copy(self)
        for name, value in settings.items():
            setattr(other, name, value)
        return other

    def _read_training(self, X: Any, y: Any, groups: Any = None, site: Any = None) -> Sample:
        self.categories_ = self._find_categories(X)
        X, y = validate_data(
            self, self._with_codes(X), y, dtype=np.float64, ensure_all_finite="allow-nan"
        )
        check_classification_targets(y)
        self.classes_, y = np.unique(y, return_inverse=True)
        if len(self.classes_) < 2:
            raise ValueError(f"{type(self).__name__} needs two outcomes, but y has one class.")
        levels = np.zeros(X.shape[1], dtype=int)
        for column, categories in self.categories_.items():
            levels[column] = max(len(categories), 1)
        check_consistent_length(y, groups, site)
        groups, site = (
            None if labels is None else pd.factorize(np.asarray(labels), use_na_sentinel=False)[0]
            for labels in (groups, site)
        )
        return Sample(X, y, levels, groups, site)

    def _read(self, X: Any) -> np.ndarray:
        """New rows as a matrix. A category unseen in training is missing."""
        check_is_fitted(self)
        return validate_data(
            self, self._with_codes(X), reset=False, dtype=np.float64, ensure_all_finite="allow-nan"
        )

    def _find_categories(self, X: Any) -> dict[int, pd.Index]:
        named = getattr(self, "categorical_features", None)
        if named is None and not isinstance(X, pd.DataFrame):
            return {}
        table = pd.DataFrame(X).infer_objects()
        chosen = np.array([dtype.kind not in "iuf" for dtype in table.dtypes])
        if named is not None and len(named):
            is_name = isinstance(named[0], str)
            chosen[[table.columns.get_loc(name) for name in named] if is_name else named] = True
        return {
            int(column): pd.Categorical(table.iloc[:, column]).categories
            for column in np.flatnonzero(chosen)
        }

    def _with_codes(self, X: Any) -> Any:
        if not self.categories_ and not isinstance(X, pd.DataFrame):
            return X
        table = pd.DataFrame(X).copy(deep=False)
        for column, dtype in enumerate(table.dtypes):
            if column in self.categories_:
                table.isetitem(column, self._codes(column, table.iloc[:, column]))
            elif dtype.kind == "O":
                table.isetitem(column, pd.to_numeric(table.iloc[:, column]))
        return table

    def _codes(self, column: int, values: pd.Series) -> np.ndarray:
        codes = self.categories_[column].get_indexer(values)
        return np.where(codes < 0, np.nan, codes)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.target_tags.required = True
        return tags


class Tuning(NamedTuple):
    scores: np.ndarray  # held-out log-odds, a row per candidate; unset where a row's fold is -1
    finish: Callable[[int], Step]  # the chosen candidate, fitted to all rows


class Learner(ClassifierMixin, TableEstimator):
    """A classifier whose fitted state is plain steps. A subclass writes `learn` or `tune`.

    With more than two classes, each is compared with the first. For naive Bayes that is exact.
    """

    needs_numbers: ClassVar[bool] = True  # `learn` gets `Sample.encoded`, not the raw table

    def learn(self, sample: Sample) -> Step:
        """Fit to two classes, without checking the input or changing `self`."""
        return self.tune(sample, np.full(len(sample), -1), [{}]).finish(0)

    def learn_steps(self, sample: Sample) -> list[Step]:
        """The steps from a raw table to log-odds."""
        if self.needs_numbers:
            return [sample.encoder, self.learn(sample.encoded)]
        return [self.learn(sample)]

    def path(self, train: Sample, X: np.ndarray, candidates: Sequence[Settings]) -> np.ndarray:
        """Log-odds for `X`, a row per candidate. Overridden where one fit serves many settings."""
        return np.array([self.using(each).learn(train).apply(X)[:, 0] for each in candidates])

    def tune(self, sample: Sample, fold: np.ndarray, candidates: Sequence[Settings]) -> Tuning:
        """Score each row by a fit to the other folds. Rows of fold -1 only ever train."""
        scores = np.zeros((len(candidates), len(sample)))
        for number in range(fold.max() + 1):
            test = fold == number
            scores[:, test] = self.path(sample.rows(~test), sample.X[test], candidates)
        return Tuning(scores, lambda best: self.using(candidates[best]).learn(sample))

    def fit(self, X: Any, y: Any, groups: Any = None, site: Any = None) -> Self:
        """Fit. Inner splits keep `groups` whole; `site` names each row's hospital."""
        sample = self._read_training(X, y, groups, site)
        pairs = (
            sample.rows(np.isin(sample.y, (0, other))) for other in range(1, len(self.classes_))
        )
        self.pipelines_ = [self.learn_steps(replace(each, y=np.sign(each.y))) for each in pairs]
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        X = self._read(X)
        log_odds = [apply_steps(steps, X)[:, 0] for steps in self.pipelines_]
        return softmax(np.column_stack([np.zeros(len(X)), *log_odds]), axis=1)

    def predict(self, X: Any) -> np.ndarray:
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]
