"""Correlation-based feature selection (Hall 1999)."""

import heapq
from functools import cache
from typing import Any

import numpy as np

from cardiorisk.common.patterns import row_patterns
from cardiorisk.estimators.discretise import discretised, entropy_edges, information
from cardiorisk.estimators.parameters import COLUMNS, COUNT, FLAG, LABELS
from cardiorisk.estimators.sample import Sample
from cardiorisk.selection.base import Selector

LEAST_GAIN = 1e-5  # in merit, that counts as progress; as in WEKA


class CFSSelector(Selector):
    """Features that go with the outcome but not with each other, found best-first.

    As in WEKA, numbers are discretised by entropy, and association is symmetrical uncertainty.

    Parameters
    ----------
    patience : int, default=5
        The search stops after this many steps with no gain.
    locally_predictive : bool, default=True
        Whether then to add features that go more with the outcome than with any chosen one.
    categorical_features : list of int, str or bool, default=None
        Positions, names or a mask of numeric columns that hold categories. Text and
        `category` columns always do.
    feature_groups : list or None, default=None
        A label per column; columns with one label are kept or dropped together.

    Attributes
    ----------
    support_ : ndarray of bool
        The chosen columns.
    merit_ : float
        The search's best merit.
    """

    parameter_rules = {
        "patience": COUNT,
        "locally_predictive": FLAG,
        "categorical_features": COLUMNS,
        "feature_groups": LABELS,
    }

    def __init__(
        self,
        *,
        patience: int = 5,
        locally_predictive: bool = True,
        categorical_features: Any = None,
        feature_groups: Any = None,
    ) -> None:
        self.patience = patience
        self.locally_predictive = locally_predictive
        self.categorical_features = categorical_features
        self.feature_groups = feature_groups

    def choose(self, sample: Sample, feature: np.ndarray) -> np.ndarray:
        coded = discretised(sample, entropy_edges(sample))[1].X
        codes = [
            np.where(np.isnan(part).any(axis=1), -1, row_patterns(part))
            for part in (coded[:, feature == at] for at in range(feature.max() + 1))
        ]
        relevance = np.array([_association(each, sample.y) for each in codes])
        useful = np.flatnonzero(relevance > 1e-12)

        @cache
        def redundancy(one: int) -> np.ndarray:
            overlaps = np.ones(len(codes))
            overlaps[useful] = [_association(codes[one], codes[other]) for other in useful]
            return overlaps

        best: tuple[int, ...] = (int(relevance.argmax()),)
        self.merit_, stale = 0.0, 0
        frontier: list[tuple[float, tuple[int, ...], float]] = [(0.0, (), 0.0)]
        visited = set()
        while frontier and stale < self.patience:
            _, subset, overlap = heapq.heappop(frontier)
            stale += 1
            for extra in map(int, np.setdiff1d(useful, subset)):
                if (larger := tuple(sorted((*subset, extra)))) in visited:
                    continue
                visited.add(larger)
                overlaps = overlap + sum(redundancy(one)[extra] for one in subset)
                merit = relevance[list(larger)].sum() / np.sqrt(len(larger) + 2 * overlaps)
                heapq.heappush(frontier, (-merit, larger, overlaps))
                if merit > self.merit_ + LEAST_GAIN:
                    best, self.merit_, stale = larger, float(merit), 0

        chosen = list(best)
        for extra in np.argsort(-relevance, kind="stable") if self.locally_predictive else ():
            if all(redundancy(one)[extra] < relevance[extra] for one in chosen):
                chosen.append(int(extra))
        return np.isin(np.arange(len(codes)), chosen)


def _association(one: np.ndarray, other: np.ndarray) -> float:
    """Symmetrical uncertainty among the rows that have both, scaled by their share."""
    known = (one >= 0) & (other >= 0)
    one, other = one[known], other[known]
    apart = information(np.bincount(one)) + information(np.bincount(other))
    together = information(np.bincount(one * (other.max(initial=0) + 1) + other))
    return float(2 * (apart - together) / apart * known.mean()) if apart > 1e-9 else 0.0
