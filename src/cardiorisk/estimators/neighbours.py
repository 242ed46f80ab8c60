"""k nearest neighbours."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from cardiorisk.common.numerics import in_blocks
from cardiorisk.estimators.base import Learner, Settings, generator
from cardiorisk.estimators.parameters import COUNT, RANDOM_STATE, one_of
from cardiorisk.estimators.sample import Sample
from cardiorisk.predictors.neighbours import Vote, nearest, running_votes

MOST_STORED_ROWS = 5000  # so that time stays linear in the rows


class Neighbours(Learner):
    """A vote of the nearest patients, among at most 5,000 so that time stays linear in rows.

    Parameters
    ----------
    n_neighbors : int, default=15
        How many patients vote.
    weights : {"uniform", "distance"}, default='uniform'
        Equal votes, or votes in inverse proportion to distance.
    random_state : int, RandomState or None, default=0
        Seeds the random choices.

    Attributes
    ----------
    classes_, categories_, n_features_in_, feature_names_in_, pipelines_
        As in `Learner`.
    """

    parameter_rules = {
        "n_neighbors": COUNT,
        "weights": one_of("uniform", "distance"),
        "random_state": RANDOM_STATE,
    }

    def __init__(
        self, n_neighbors: int = 15, weights: str = "uniform", random_state: Any = 0
    ) -> None:
        self.n_neighbors = n_neighbors
        self.weights = weights
        self.random_state = random_state

    def learn(self, sample: Sample) -> Vote:
        kept = sample.at_most(MOST_STORED_ROWS, generator(self.random_state))
        by_distance = {"uniform": False, "distance": True}[self.weights]
        return Vote(rows=kept.X, outcome=kept.y, count=self.n_neighbors, by_distance=by_distance)

    def path(self, train: Sample, X: np.ndarray, candidates: Sequence[Settings]) -> np.ndarray:
        stored = self.learn(train)
        settings = [self.using(each) for each in candidates]
        counts = np.minimum([each.n_neighbors for each in settings], len(stored.rows))
        weighted = [int(each.weights == "distance") for each in settings]

        def score(block: np.ndarray) -> np.ndarray:
            positions, distances = nearest(block, stored.rows, counts.max())
            votes = [
                running_votes(stored.outcome[positions], distances, way) for way in (False, True)
            ]
            return np.array(votes)[weighted, :, counts - 1].T

        return in_blocks(score, X, len(stored.rows)).T
