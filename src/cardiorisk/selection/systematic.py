"""Searches with no chance in them: forward, backward and exhaustive."""

from typing import Any

import numpy as np

from cardiorisk.common.errors import InputError
from cardiorisk.selection.base import SubsetSearch
from cardiorisk.selection.scorer import SubsetScorer

MOST_EXHAUSTIVE = 20  # features: about a million subsets
PATIENCE = 3  # forward steps with no gain
USUAL_FORWARD_STEPS = 15  # only for estimating the time
BATCH = 1024  # subsets scored in one matrix product


class _Systematic(SubsetSearch):
    def __init__(
        self,
        estimator: Any = None,
        *,
        cv: Any = 5,
        scoring: Any = "accuracy",
        size_penalty: float | None = None,
        feature_groups: Any = None,
        random_state: Any = 0,
    ) -> None:
        self.estimator = estimator
        self.cv = cv
        self.scoring = scoring
        self.size_penalty = size_penalty
        self.feature_groups = feature_groups
        self.random_state = random_state


def _best_flip(scorer: SubsetScorer, subset: np.ndarray, among: np.ndarray) -> np.ndarray:
    options = subset ^ np.eye(len(subset), dtype=bool)[among]
    best = options[scorer.fitness(options).argmax()]
    scorer.mark_step()
    return best


class ForwardSelector(_Systematic):
    """Adds the best feature until three in a row gain nothing.

    Parameters
    ----------
    estimator, cv, scoring, size_penalty, feature_groups, random_state
        As in `SubsetSearch`.

    Attributes
    ----------
    support_, best_score_, history_, n_evaluations_, finalists_
        As in `SubsetSearch`.
    """

    def planned(self, features: int) -> int:
        return features * min(features, USUAL_FORWARD_STEPS)

    def search(self, scorer: SubsetScorer, rng: np.random.Generator) -> None:
        subset = _best_flip(scorer, ~scorer.best, scorer.best)
        while not subset.all() and subset.sum() < scorer.best.sum() + PATIENCE:
            subset = _best_flip(scorer, subset, ~subset)


class BackwardSelector(_Systematic):
    """Drops the least useful feature down to one, and keeps the best subset on the way.

    Parameters
    ----------
    estimator, cv, scoring, size_penalty, feature_groups, random_state
        As in `SubsetSearch`.

    Attributes
    ----------
    support_, best_score_, history_, n_evaluations_, finalists_
        As in `SubsetSearch`.
    """

    def planned(self, features: int) -> int:
        return features * (features + 1) // 2

    def search(self, scorer: SubsetScorer, rng: np.random.Generator) -> None:
        subset = scorer.best
        scorer.fitness(subset[None])
        scorer.mark_step()
        while subset.sum() > 1:
            subset = _best_flip(scorer, subset, subset)


class ExhaustiveSelector(_Systematic):
    """Scores every subset of up to 20 features.

    Parameters
    ----------
    estimator, cv, scoring, size_penalty, feature_groups, random_state
        As in `SubsetSearch`.

    Attributes
    ----------
    support_, best_score_, history_, n_evaluations_, finalists_
        As in `SubsetSearch`.
    """

    def planned(self, features: int) -> int:
        if features > MOST_EXHAUSTIVE:
            raise InputError(
                f"An exhaustive search of {features} features means 2^{features} subsets; the "
                f"limit is {MOST_EXHAUSTIVE} features. Use pso, ga or forward instead."
            )
        return 2**features - 1

    def search(self, scorer: SubsetScorer, rng: np.random.Generator) -> None:
        total, bits = 2**scorer.features, 1 << np.arange(scorer.features)
        for start in range(1, total, BATCH):
            scorer.fitness(np.arange(start, min(start + BATCH, total))[:, None] & bits > 0)
            scorer.mark_step()
