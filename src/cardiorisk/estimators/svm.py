"""A support vector machine with a Gaussian kernel."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

import numpy as np
from sklearn import config_context
from sklearn.svm import SVC

from cardiorisk.estimators.base import Learner, Settings, generator
from cardiorisk.estimators.parameters import NONE, POSITIVE, RANDOM_STATE
from cardiorisk.estimators.sample import Sample
from cardiorisk.predictors.neighbours import Kernel, squared_distances

MOST_EXACT_ROWS = 1000  # the exact solver's time grows faster than the square of the rows
LANDMARKS = 250  # rows that stand in for all the others in the kernel (Nyström's method)
MOST_ROWS = 30_000  # keeps the kernel to 60 MB


class SupportVectors(Learner):
    """scikit-learn's SVC up to 1,000 rows; above that, a least-squares SVM on 250 landmarks.

    Its score is a margin, so its probabilities need calibrating, as `cardiorisk.method` does.

    Parameters
    ----------
    C : float, default=1.0
        The cost of a margin error. A smaller one gives a smoother boundary.
    gamma : float or None, default=None
        The kernel is exp(-gamma × squared distance). None is 0.5 over the number of inputs.
    random_state : int, RandomState or None, default=0
        Seeds the random choices.

    Attributes
    ----------
    classes_, categories_, n_features_in_, feature_names_in_, pipelines_
        As in `Learner`.
    """

    parameter_rules = {
        "C": POSITIVE,
        "gamma": POSITIVE.otherwise(NONE),
        "random_state": RANDOM_STATE,
    }

    def __init__(self, C: float = 1.0, gamma: float | None = None, random_state: Any = 0) -> None:
        self.C = C
        self.gamma = gamma
        self.random_state = random_state

    def learn(self, sample: Sample) -> Kernel:
        return next(self._machines(sample, [{}]))

    def path(self, train: Sample, X: np.ndarray, candidates: Sequence[Settings]) -> np.ndarray:
        return np.array([machine.apply(X)[:, 0] for machine in self._machines(train, candidates)])

    def _machines(self, sample: Sample, candidates: Sequence[Settings]) -> Iterator[Kernel]:
        """One distance matrix serves all candidates, and one kernel all of a gamma's."""
        rng = generator(self.random_state)
        sample = sample.at_most(MOST_ROWS, rng)
        is_exact = len(sample) <= MOST_EXACT_ROWS and 0 < sample.y.sum() < len(sample)
        rows = sample.X if is_exact else sample.at_most(LANDMARKS, rng).X
        squares = squared_distances(sample.X, rows)
        settings = (self.using(each) for each in candidates)
        for gamma, group in groupby(settings, lambda each: each.gamma or 0.5 / rows.shape[1]):
            kernel, strengths = np.exp(-gamma * squares), [each.C for each in group]
            if is_exact:
                solutions = _exact(kernel, sample.y, strengths)
            else:
                among = np.exp(-gamma * squared_distances(rows, rows))
                solutions = _least_squares(kernel, among, sample.y, strengths)
            for used, weights, bias in solutions:
                yield Kernel(rows=rows[used], weights=weights, gamma=gamma, bias=bias)


Solutions = Iterator[tuple[np.ndarray, np.ndarray, float]]


def _exact(kernel: np.ndarray, y: np.ndarray, strengths: list[float]) -> Solutions:
    for C in strengths:
        with config_context(assume_finite=True, skip_parameter_validation=True):
            machine = SVC(C=C, kernel="precomputed").fit(kernel, y)
        yield machine.support_, machine.dual_coef_[0], machine.intercept_[0]


def _least_squares(
    kernel: np.ndarray, among: np.ndarray, y: np.ndarray, strengths: list[float]
) -> Solutions:
    signs, centre = 2.0 * y - 1, kernel.mean(axis=0)
    kernel -= centre
    gram, moment = kernel.T @ kernel, signs @ kernel
    for C in strengths:
        weights = np.linalg.solve(gram + among / C + 1e-8 * np.eye(len(among)), moment)
        yield np.arange(len(among)), weights, signs.mean() - centre @ weights
