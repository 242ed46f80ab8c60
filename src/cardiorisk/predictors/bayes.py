"""Naive Bayes: alone, per cluster, and in the leaves of a tree."""

from typing import Literal

import numpy as np

from cardiorisk.common.numerics import expit, in_blocks, logit
from cardiorisk.predictors.base import Floats, Integers, Step, StoredData, require, require_shape
from cardiorisk.predictors.columns import Discretise, Encode
from cardiorisk.predictors.neighbours import squared_distances


class Bayes(Step):
    """The prior log-odds plus one term per column. A missing or unseen value adds nothing."""

    kind: Literal["bayes"] = "bayes"
    prior: float
    levels: Integers  # per column; 0 for a number
    ratios: Floats  # each category's log likelihood ratio, column after column
    means: Floats  # of the numbers, a row per outcome
    variances: Floats

    @property
    def parameter_count(self) -> int:
        return int(np.maximum(self.levels - 1, 0).sum()) + self.means.size + self.variances.size

    def terms(self, X: np.ndarray) -> np.ndarray:
        numbers = self.levels == 0
        seen = (X >= 0) & (self.levels > X)
        slots = np.where(seen, X + (np.cumsum(self.levels) - self.levels), -1).astype(np.intp)
        terms = np.append(self.ratios, 0.0)[slots]
        if numbers.any():
            healthy, sick = (
                (X[:, numbers] - mean) ** 2 / variance + np.log(variance)
                for mean, variance in zip(self.means, self.variances, strict=True)
            )
            terms[:, numbers] = np.nan_to_num((healthy - sick) / 2)
        return terms

    def apply(self, X: np.ndarray) -> np.ndarray:
        total = in_blocks(lambda rows: self.terms(rows).sum(axis=1), X, X.shape[1])
        return (self.prior + total)[:, None]

    def check(self, width: int) -> int:
        require_shape("levels", self.levels, width)
        require(((self.levels >= 0) & (self.levels <= self.ratios.size)).all(), "bad levels")
        require_shape("ratios", self.ratios, int(self.levels.sum()))
        require_shape("means", self.means, 2, int((self.levels == 0).sum()))
        require_shape("variances", self.variances, *self.means.shape)
        require((self.variances > 0).all(), "a variance is not positive")
        return 1


class ClusterBayes(Step):
    kind: Literal["cluster-bayes"] = "cluster-bayes"
    encode: Encode  # gives the space in which the centres lie
    centres: Floats
    models: list[Bayes]

    @property
    def parameter_count(self) -> int:
        return sum(model.parameter_count + 1 for model in self.models) - 1

    def apply(self, X: np.ndarray) -> np.ndarray:
        cluster = squared_distances(self.encode.apply(X), self.centres).argmin(axis=1)
        scores = np.empty((len(X), 1))
        for number, model in enumerate(self.models):
            scores[cluster == number] = model.apply(X[cluster == number])
        return scores

    def check(self, width: int) -> int:
        require_shape("centres", self.centres, max(len(self.models), 1), self.encode.check(width))
        return max(model.check(width) for model in self.models)


class Leaf(StoredData):
    patients: float
    discretise: Discretise
    model: Bayes


class Fork(StoredData):
    """A number has two children, split at `threshold`; a category has one for each of `codes`."""

    column: int
    threshold: float | None = None
    codes: list[int] = []
    children: list[int]
    shares: list[float]  # a row without the value goes down every branch with these weights

    def branches(self, values: np.ndarray) -> np.ndarray:
        """A row of weights for each child."""
        if self.threshold is None:
            taken = values == np.array(self.codes)[:, None]
        else:
            taken = np.array([values <= self.threshold, values > self.threshold])
        return np.where(taken.any(axis=0), taken, np.array(self.shares)[:, None])


class BayesTree(Step):
    kind: Literal["bayes-tree"] = "bayes-tree"
    nodes: list[Fork | Leaf]  # the root comes first

    @property
    def parameter_count(self) -> int:
        return (
            sum(each.model.parameter_count + 1 for each in self.nodes if isinstance(each, Leaf)) - 1
        )

    def apply(self, X: np.ndarray) -> np.ndarray:
        risk = np.zeros(len(X))
        waiting = [(0, np.arange(len(X)), np.ones(len(X)))]
        while waiting:
            at, rows, weights = waiting.pop()
            node = self.nodes[at]
            if isinstance(node, Leaf):
                risk[rows] += (
                    weights * expit(node.model.apply(node.discretise.apply(X[rows])))[:, 0]
                )
                continue
            for child, share in zip(
                node.children, node.branches(X[rows, node.column]), strict=True
            ):
                if share.any():
                    waiting.append((child, rows[share > 0], (weights * share)[share > 0]))
        return logit(risk)[:, None]

    def check(self, width: int) -> int:
        children = []
        for at, node in enumerate(self.nodes):
            if isinstance(node, Leaf):
                node.model.check(node.discretise.check(width))
                continue
            branches = 2 if node.threshold is not None else len(node.codes)
            require(0 <= node.column < width, "a fork's column is out of range")
            require(len(node.children) == len(node.shares) == branches > 0, "a fork is uneven")
            require(min(node.shares) > 0 and np.isclose(sum(node.shares), 1), "bad shares")
            require(min(node.children) > at, "a child precedes its parent")
            children += node.children
        require(self.nodes and sorted(children) == list(range(1, len(self.nodes))), "not a tree")
        return 1
