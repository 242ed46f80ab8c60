"""Naive Bayes fitted to part of the patients: a cluster, or a neighbourhood."""

from typing import Any

import numpy as np
from sklearn.cluster import KMeans

from cardiorisk.estimators.base import Learner, generator
from cardiorisk.estimators.discretise import discretised, quantile_edges
from cardiorisk.estimators.naive_bayes import NaiveBayes
from cardiorisk.estimators.neighbours import MOST_STORED_ROWS
from cardiorisk.estimators.sample import Sample
from cardiorisk.predictors.bayes import ClusterBayes
from cardiorisk.predictors.neighbours import LocalBayes, squared_distances

# A smaller cluster teaches nothing, and its centre would nearly be a patient's row.
SMALLEST_CLUSTER = 10


class ClusterNaiveBayes(Learner):
    """k-means, then naive Bayes within each cluster."""

    needs_numbers = False

    def __init__(
        self, n_clusters: int = 2, categorical_features: Any = None, random_state: Any = 0
    ) -> None:
        self.n_clusters = n_clusters
        self.categorical_features = categorical_features
        self.random_state = random_state

    def learn(self, sample: Sample) -> ClusterBayes:
        points = sample.encoded.at_most(10_000, generator(self.random_state)).X
        count = min(self.n_clusters, len(np.unique(points[:500], axis=0)))
        found = KMeans(count, n_init=3, random_state=self.random_state).fit(points)
        large = np.bincount(found.labels_, minlength=count) >= SMALLEST_CLUSTER
        centres = found.cluster_centers_[large] if large.any() else points.mean(axis=0)[None]
        cluster = squared_distances(sample.encoded.X, centres).argmin(axis=1)
        models = [NaiveBayes().learn(sample, cluster == number) for number in range(len(centres))]
        return ClusterBayes(encode=sample.encoder, centres=centres, models=models)


class LocalNaiveBayes(Learner):
    """Naive Bayes on each patient's nearest neighbours, with numbers cut into `n_bins` bands."""

    needs_numbers = False

    def __init__(
        self,
        n_neighbors: int = 100,
        n_bins: int = 4,
        categorical_features: Any = None,
        random_state: Any = 0,
    ) -> None:
        self.n_neighbors = n_neighbors
        self.n_bins = n_bins
        self.categorical_features = categorical_features
        self.random_state = random_state

    def learn(self, sample: Sample) -> LocalBayes:
        sample = sample.at_most(MOST_STORED_ROWS, generator(self.random_state))
        numbers = np.flatnonzero(sample.levels == 0)
        edges = [quantile_edges(sample.X[:, column], self.n_bins) for column in numbers]
        discretise, coded = discretised(sample, edges)
        return LocalBayes(
            rows=sample.encoded.X,
            encode=sample.encoder,
            discretise=discretise,
            codes=np.nan_to_num(coded.X, nan=-1).astype(int),
            levels=coded.levels,
            outcome=sample.y,
            count=self.n_neighbors,
        )
