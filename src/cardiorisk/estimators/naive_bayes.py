"""Naive Bayes for numbers and categories together."""

from typing import Any, Literal

import numpy as np

from cardiorisk.estimators.base import WeightedLearner
from cardiorisk.estimators.parameters import COLUMNS, NOT_NEGATIVE, PROPORTION, one_of
from cardiorisk.estimators.sample import Sample
from cardiorisk.predictors.bayes import Bayes

# A class's variance is at least this share of the column's, so a lone value cannot veto the rest.
VARIANCE_FLOOR = 1e-3


class NaiveBayes(WeightedLearner):
    """Gaussian numbers and smoothed categories. Missing values and unseen categories are skipped.

    Parameters
    ----------
    smoothing : {"laplace", "jelinek-mercer"}, default='laplace'
        How the frequencies of categories are smoothed.
    alpha : float, default=1.0
        What Laplace smoothing adds to every count.
    mixing : float, default=0.1
        The share of the overall frequencies that Jelinek-Mercer smoothing mixes into a
        class's.
    categorical_features : list of int, str or bool, default=None
        Positions, names or a mask of numeric columns that hold categories. Text and
        `category` columns always do.

    Attributes
    ----------
    classes_, categories_, n_features_in_, feature_names_in_, pipelines_
        As in `Learner`.

    Examples
    --------
    >>> import pandas as pd
    >>> X = pd.DataFrame({"age": [40, 45, 60, 65], "scan": ["normal", None, "fixed", "fixed"]})
    >>> NaiveBayes().fit(X, [0, 0, 1, 1]).predict(X).tolist()
    [0, 0, 1, 1]
    """

    parameter_rules = {
        "smoothing": one_of("laplace", "jelinek-mercer"),
        "alpha": NOT_NEGATIVE,
        "mixing": PROPORTION,
        "categorical_features": COLUMNS,
    }

    needs_numbers = False

    def __init__(
        self,
        smoothing: Literal["laplace", "jelinek-mercer"] = "laplace",
        alpha: float = 1.0,
        mixing: float = 0.1,
        categorical_features: Any = None,
    ) -> None:
        self.smoothing = smoothing
        self.alpha = alpha
        self.mixing = mixing
        self.categorical_features = categorical_features

    def learn(self, sample: Sample) -> Bayes:
        return self._learn(sample, sample.weights, is_part=False)

    def learn_part(self, sample: Sample, membership: np.ndarray) -> Bayes:
        """Fit to a leaf or cluster. It may lack a class by chance, so each gains one patient.

        Parameters
        ----------
        sample : Sample
            The training rows.
        membership : ndarray of shape (n_rows,)
            How far each row belongs to the part, from 0 to 1.

        Returns
        -------
        Bayes
            The part's classifier.
        """
        return self._learn(sample, membership * sample.row_weights, is_part=True)

    def _learn(self, sample: Sample, weights: np.ndarray | None, is_part: bool) -> Bayes:
        X, levels, fewest = sample.X, sample.levels, sample.smallest_cell
        classes = (sample.y == np.arange(2)[:, None]) * (1.0 if weights is None else weights)
        sizes = classes.sum(axis=1)
        if is_part or not sizes.all():
            sizes = sizes + 1
        means, variances = _gaussians(X[:, levels == 0], classes, fewest)
        return Bayes(
            prior=np.log(sizes[1] / sizes[0]),
            levels=levels,
            ratios=self._ratios(X[:, levels > 0], levels[levels > 0], classes, fewest),
            means=means,
            variances=variances,
        )

    def _ratios(
        self, codes: np.ndarray, levels: np.ndarray, classes: np.ndarray, fewest: int
    ) -> np.ndarray:
        if not len(levels):
            return np.zeros(0)
        starts, total = np.cumsum(levels) - levels, levels.sum()
        slots = np.where(np.isnan(codes), total, codes + starts).astype(np.intp).ravel()
        counts = np.array(
            [np.bincount(slots, np.repeat(each, len(levels)), total + 1)[:-1] for each in classes]
        )

        def by_column(values: np.ndarray) -> np.ndarray:
            return np.repeat(np.add.reduceat(values, starts, axis=-1), levels, axis=-1)

        if fewest > 1:
            counts = counts * (counts.sum(axis=0) >= fewest)
        seen, known = counts.sum(axis=0) > 0, by_column(counts)
        if self.smoothing == "laplace":
            shares = (counts + self.alpha) / (known + self.alpha * by_column(seen * 1.0) + 1e-300)
        else:
            overall = counts.sum(axis=0) / (known.sum(axis=0) + 1e-300)
            shares = (1 - self.mixing) * counts / (known + 1e-300) + self.mixing * overall
        healthy, sick = np.log(np.maximum(shares, 1e-12))
        return np.where(seen, sick - healthy, 0)


def _gaussians(X: np.ndarray, classes: np.ndarray, fewest: int) -> tuple[np.ndarray, np.ndarray]:
    """Each class's mean and variance. A column that says nothing gets the same for both."""
    known = ~np.isnan(X)
    values, counts = np.where(known, X, 0), classes @ known
    sizes, total = np.maximum(counts, 1e-300), np.maximum(counts.sum(axis=0), 1e-300)
    centre = (classes @ values).sum(axis=0) / total
    values = (values - centre) * known
    means, squares = classes @ values / sizes, classes @ values**2
    overall = squares.sum(axis=0) / total
    usable = ((counts > 1) & (counts >= fewest)).all(axis=0) & (
        overall > 1e-24 * centre**2 + 1e-200
    )
    variances = np.maximum(squares / sizes - means**2, VARIANCE_FLOOR * overall)
    return np.where(usable, means + centre, 0), np.where(usable, variances, 1)
