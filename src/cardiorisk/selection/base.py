"""What all selectors share, and what searches over subsets share."""

import time
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.feature_selection import SelectorMixin
from sklearn.metrics import get_scorer_names
from sklearn.model_selection import check_cv
from sklearn.utils.validation import check_is_fitted

from cardiorisk.common.errors import InputError
from cardiorisk.estimators.base import generator
from cardiorisk.estimators.folds import assign_folds, patient_groups
from cardiorisk.estimators.naive_bayes import NaiveBayes
from cardiorisk.estimators.parameters import FOLDING, LABELS, NONE, NOT_NEGATIVE, RANDOM_STATE, Rule
from cardiorisk.estimators.sample import Sample
from cardiorisk.estimators.tables import TableEstimator
from cardiorisk.selection.scorer import IndexPairs, Penalties, SubsetScorer, subset_scorer

MOST_SECONDS = 1200  # a search that would take longer is refused before it starts
FEW_FEATURES = 20  # above this, accuracy alone cannot tell weak features from lucky ones
MOST_LOG_LOSS_WEIGHT = 4  # the log loss gains a weight of 1 for each further FEW_FEATURES
# A feature must put one more patient right for each hundred candidates, but never more than a
# tenth of √rows, which is about a quarter of the standard error of the number right.
CANDIDATES_PER_PATIENT, ROOT_ROWS_PER_PATIENT = 100, 10

CLASSIFIER = Rule(
    "a classifier", lambda value: hasattr(value, "fit") and not isinstance(value, type)
)
SCORER = Rule(
    "a scikit-learn scorer or its name",
    lambda value: callable(value) or (isinstance(value, str) and value in get_scorer_names()),
)


class Selector(SelectorMixin, TableEstimator):
    """Chooses among features. A feature is a column, or the columns of one `feature_groups` label.

    A text or `category` column is one feature, and a DataFrame stays one, with its types.

    Attributes
    ----------
    support_ : ndarray of bool
        The chosen columns.
    classes_, categories_, n_features_in_, feature_names_in_
        As in `TableEstimator`.
    """

    feature_groups: Any

    def choose(self, sample: Sample, feature: np.ndarray) -> np.ndarray:
        """Mark the chosen features, at least one.

        Parameters
        ----------
        sample : Sample
            The training rows.
        feature : ndarray of int
            The feature of each column, from 0.

        Returns
        -------
        ndarray of bool
            A flag for each feature.
        """
        raise NotImplementedError

    def fit(self, X: Any, y: Any, *, groups: Any = None) -> Self:
        """Check the parameters and choose. No selector takes `sample_weight`.

        Parameters
        ----------
        X : DataFrame or array of shape (n_rows, n_columns)
            Numbers and categories. A gap is NaN or None.
        y : array of shape (n_rows,)
            The outcomes.
        groups : array of shape (n_rows,), optional
            Rows with one label, such as a patient's, stay together in inner splits. By default,
            rows with identical values do.

        Returns
        -------
        self
            Fitted.
        """
        return self.fit_sample(self._read_training(X, y, groups))

    def fit_sample(self, sample: Sample) -> Self:
        """Choose from rows that are already coded, without checking the parameters.

        Parameters
        ----------
        sample : Sample
            The training rows.

        Returns
        -------
        self
            Fitted.
        """
        self._refuse_unused_weights(sample)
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
        """Keep the chosen columns.

        Parameters
        ----------
        X : DataFrame or array of shape (n_rows, n_columns)
            Numbers and categories. A gap is NaN or None.

        Returns
        -------
        DataFrame or ndarray
            The chosen columns, with their values as given.
        """
        matrix = self._read(X)
        if isinstance(X, pd.DataFrame):
            return X.iloc[:, self.support_]
        return (np.asarray(X) if self.categories_ else matrix)[:, self.support_]


class SubsetSearch(Selector):
    """A search for the subset with the best cross-validated score, less a penalty per feature.

    Parameters
    ----------
    estimator : classifier or None
        None is `NaiveBayes()`, which is scored without refitting.
    cv : int, splitter or iterable
        A number of stratified folds, a splitter, or (train, test) pairs.
    scoring : str or callable
        "accuracy", or another scikit-learn scorer.
    size_penalty : float or None
        The score that a feature must earn. By default it grows with the number of candidates,
        since more of them offer more lucky ones. Above 20 candidates, accuracy alone is too
        coarse to tell weak features from lucky ones, so the default also weighs the log loss.
    feature_groups : list or None
        A label per column; columns with one label are kept or dropped together.
    random_state : int, RandomState or None
        Seeds the random choices.

    Attributes
    ----------
    support_ : ndarray of bool
        The chosen columns.
    best_score_ : float
        Their score before the penalty.
    history_ : list of dict
        The best subset's `score`, `fitness` and `size` after each step.
    n_evaluations_ : int
        How many distinct subsets were scored.
    finalists_ : ndarray of bool
        The best columns of each size that was tried, a row each, fittest first.
    """

    parameter_rules = {
        "estimator": CLASSIFIER.otherwise(NONE),
        "cv": FOLDING,
        "scoring": SCORER.otherwise(NONE),
        "size_penalty": NOT_NEGATIVE.otherwise(NONE),
        "feature_groups": LABELS,
        "random_state": RANDOM_STATE,
    }

    estimator: Any
    cv: Any
    scoring: Any
    size_penalty: float | None
    random_state: Any

    def search(self, scorer: SubsetScorer, rng: np.random.Generator) -> None:
        """Offer subsets to the scorer, which remembers the best, and mark each step.

        Parameters
        ----------
        scorer : SubsetScorer
            Gives each subset's fitness.
        rng : Generator
            For the search's random choices.
        """
        raise NotImplementedError

    def planned(self, features: int) -> int:
        """About how many subsets the search will score.

        Parameters
        ----------
        features : int
            The number of candidates.

        Returns
        -------
        int
            The number of subsets.
        """
        raise NotImplementedError

    def _check_parameters(self) -> None:
        super()._check_parameters()
        if isinstance(self.estimator, TableEstimator):  # it is fitted without its own checks
            self.estimator._check_parameters()

    @property
    def categorical_features(self) -> Any:
        """Those of `estimator`, if it is one of ours."""
        is_ours = isinstance(self.estimator, TableEstimator)
        return getattr(self.estimator, "categorical_features", None) if is_ours else None

    def fit(self, X: Any, y: Any, *, groups: Any = None) -> Self:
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
            self._penalties(estimator, count, len(sample)),
        )
        self._refuse_if_too_slow(scorer, planned)
        self.search(scorer, rng)
        self.best_score_ = scorer.best_score
        self.history_ = scorer.history
        self.n_evaluations_ = scorer.evaluations
        self.finalists_ = scorer.best_of_each_size()[:, feature]
        return scorer.best

    def _penalties(self, estimator: Any, features: int, rows: int) -> Penalties:
        if self.size_penalty is not None:
            return Penalties(self.size_penalty, 0)
        can_weigh = self.scoring == "accuracy" and hasattr(estimator, "predict_proba")
        weight = (
            min(max(features - FEW_FEATURES, 0) / FEW_FEATURES, MOST_LOG_LOSS_WEIGHT)
            if can_weigh
            else 0
        )
        # Counted in patients: a charge for luck among the candidates, and the risk inflation
        # criterion's charge (Foster and George 1994), halved, on the log loss.
        patients = (
            min(features / CANDIDATES_PER_PATIENT, np.sqrt(rows) / ROOT_ROWS_PER_PATIENT)
            + weight * np.log(features) / 2
        )
        return Penalties(patients / rows, weight)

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
