"""What all selectors share, and what searches over subsets share."""

import time
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.feature_selection import SelectorMixin
from sklearn.model_selection import check_cv
from sklearn.utils.validation import check_is_fitted

from cardiorisk.common.errors import InputError
from cardiorisk.estimators.base import TableEstimator, generator
from cardiorisk.estimators.folds import assign_folds, patient_groups
from cardiorisk.estimators.naive_bayes import NaiveBayes
from cardiorisk.estimators.sample import Sample
from cardiorisk.selection.scorer import IndexPairs, Prices, SubsetScorer, subset_scorer

MOST_SECONDS = 1200
FEW_FEATURES = 20


class Selector(SelectorMixin, TableEstimator):
    """Chooses among features. A feature is a column, or the columns of one `feature_groups` label.

    A text or `category` column is one feature, and a DataFrame stays one, with its types.
    """

    feature_groups: Any

    def choose(self, sample: Sample, feature: np.ndarray) -> np.ndarray:
        """Mark the chosen features, at least one. `feature` numbers each column's."""
        raise NotImplementedError

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Choose. Inner splits keep `groups` whole; by default, rows with identical values."""
        return self.fit_sample(self._read_training(X, y, groups))

    def fit_sample(self, sample: Sample) -> Self:
        feature = np.arange(sample.X.shape[1])
        if self.feature_groups is not None:
            if len(self.feature_groups) != len(feature):
                raise ValueError(
                    f"feature_groups has {len(self.feature_groups)} labels "
                    f"for {len(feature)} columns."
                )
            feature = pd.factorize(np.asarray(self.feature_groups))[0]
        self.support_ = self.choose(sample, feature)[feature]
        return self

    def _get_support_mask(self) -> np.ndarray:
        check_is_fitted(self)
        return self.support_

    def transform(self, X: Any) -> Any:
        matrix = self._read(X)
        if isinstance(X, pd.DataFrame):
            return X.iloc[:, self.support_]
        return (np.asarray(X) if self.categories_ else matrix)[:, self.support_]


class SubsetSearch(Selector):
    """A search for the subset with the best cross-validated score, less a price per feature.

    Parameters
    ----------
    estimator : any classifier; `NaiveBayes()` if None. `NaiveBayes` is scored without refitting.
    cv : a number of stratified folds, a splitter, or (train, test) pairs.
    scoring : "accuracy", or another scikit-learn scorer.
    size_penalty : the score that a feature must earn. By default it grows with the number of
        candidates, since more of them offer more lucky ones. Above 20 candidates, accuracy alone is
        too coarse to tell weak features from lucky ones, so the default also weighs the log loss.
    feature_groups : a label per column; columns with one label are kept or dropped together.

    Attributes
    ----------
    support_, best_score_ : the chosen columns, and their score before the penalty.
    history_ : the best subset's `score`, `fitness` and `size` after each step.
    n_evaluations_ : how many distinct subsets were scored.
    """

    estimator: Any
    cv: Any
    scoring: Any
    size_penalty: float | None
    random_state: Any

    def search(self, scorer: SubsetScorer, rng: np.random.Generator) -> None:
        """Offer subsets to the scorer, which remembers the best, and mark each step."""
        raise NotImplementedError

    def planned(self, features: int) -> int:
        """About how many subsets the search will score."""
        raise NotImplementedError

    @property
    def categorical_features(self) -> Any:
        is_ours = isinstance(self.estimator, TableEstimator)
        return getattr(self.estimator, "categorical_features", None) if is_ours else None

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        sample = self._read_training(X, y, groups)
        # Another library's classifier gets the columns as the caller gave them.
        table = (
            X if isinstance(X, pd.DataFrame) else np.asarray(X) if self.categories_ else sample.X
        )
        self._given: Any = table, self.classes_[sample.y]
        try:
            return self.fit_sample(sample)
        finally:
            del self._given

    def choose(self, sample: Sample, feature: np.ndarray) -> np.ndarray:
        rng, count = generator(self.random_state), int(feature.max()) + 1
        planned = min(self.planned(count), 2**count)
        estimator = NaiveBayes() if self.estimator is None else self.estimator
        scorer = subset_scorer(
            estimator,
            sample,
            getattr(self, "_given", (sample.X, sample.y)),
            feature,
            self._splits(sample, rng),
            self.scoring,
            self._prices(estimator, count, len(sample)),
        )
        self._refuse_if_too_slow(scorer, planned)
        self.search(scorer, rng)
        self.best_score_ = scorer.best_score
        self.history_ = scorer.history
        self.n_evaluations_ = scorer.evaluations
        self.finalists_ = scorer.best_of_each_size()[:, feature]
        return scorer.best

    def _prices(self, estimator: Any, features: int, rows: int) -> Prices:
        if self.size_penalty is not None:
            return Prices(self.size_penalty, 0)
        can_weigh = self.scoring == "accuracy" and hasattr(estimator, "predict_proba")
        weight = min(max(features - FEW_FEATURES, 0) / 20, 4) if can_weigh else 0
        patients = min(features / 100, np.sqrt(rows) / 10) + weight * np.log(features) / 2
        return Prices(patients / rows, weight)

    def _splits(self, sample: Sample, rng: np.random.Generator) -> IndexPairs:
        if not isinstance(self.cv, int | np.integer):
            splitter = check_cv(self.cv, sample.y, classifier=True)
            grouped = {} if sample.groups is None else {"groups": sample.groups}
            return list(splitter.split(sample.X, sample.y, **grouped))
        groups = patient_groups(sample.X) if sample.groups is None else sample.groups
        is_one_group = groups.min() == groups.max()
        fold = assign_folds(sample.y, int(self.cv), rng, None if is_one_group else groups)
        return [(np.flatnonzero(fold != at), np.flatnonzero(fold == at)) for at in np.unique(fold)]

    def _refuse_if_too_slow(self, scorer: SubsetScorer, planned: int) -> None:
        trial = np.ones((scorer.trial_size, scorer.features), dtype=bool)
        start = time.process_time()
        scorer.measure(trial)
        seconds = (time.process_time() - start) / len(trial) * planned
        if seconds > MOST_SECONDS:
            raise InputError(
                f"{type(self).__name__} would score about {planned:,} subsets, which takes about "
                f"{seconds / 60:,.0f} minutes with this classifier. Search with NaiveBayes, which "
                "needs no refitting, or use ForwardSelector or a smaller population."
            )
