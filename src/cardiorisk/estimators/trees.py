"""A tree, a forest and gradient boosting, grown by scikit-learn and kept as plain arrays."""

from collections.abc import Sequence
from itertools import groupby
from typing import Any

import numpy as np
from sklearn import config_context
from sklearn.ensemble import GradientBoostingClassifier
from sklearn.tree import DecisionTreeRegressor

from cardiorisk.common.numerics import in_blocks, logit
from cardiorisk.estimators.base import Learner, Settings, Tuning, generator
from cardiorisk.estimators.parameters import COUNT, NONE, POSITIVE, RANDOM_STATE, one_of
from cardiorisk.estimators.sample import Sample, weighted
from cardiorisk.predictors.trees import Trees

ROWS_PER_TREE = 10_000  # so that a long table costs no more to grow from
MOST_SPLIT_COLUMNS = 30  # tried at each of boosting's splits, and likewise for a wide table
# Boosting's smallest leaf grows with the table, until it is large enough for a steady mean.
ROWS_PER_LEAF_ROW, STEADY_LEAF = 60, 30
LEAST_RISK = 1e-3  # out of bag, so that one unanimous vote cannot dominate the log loss
FEWEST_BOOSTED_ROWS = 4  # half of them must still be enough to split


def _joined(grown: Sequence[Any], **how: Any) -> Trees:
    trees = [each.tree_ for each in grown]
    sizes = [tree.node_count for tree in trees]
    roots = np.cumsum([0, *sizes[:-1]])

    def gather(name: str) -> np.ndarray:
        return np.concatenate([getattr(tree, name) for tree in trees])

    def children(name: str) -> np.ndarray:
        return np.where(gather(name) < 0, -1, gather(name) + np.repeat(roots, sizes))

    return Trees(
        roots=roots,
        column=gather("feature"),
        threshold=gather("threshold"),
        left=children("children_left"),
        right=children("children_right"),
        value=gather("value")[:, 0, 0],
        **how,
    )


class Tree(Learner):
    """One classification tree. Each leaf's risk counts one extra patient of average risk.

    Parameters
    ----------
    max_depth : int or None, default=5
        The most splits from root to leaf; None sets no limit.
    min_samples_leaf : int, default=5
        The fewest rows in a leaf.
    random_state : int, RandomState or None, default=0
        Seeds the random choices.

    Attributes
    ----------
    classes_, categories_, n_features_in_, feature_names_in_, pipelines_
        As in `Learner`.
    """

    parameter_rules = {
        "max_depth": COUNT.otherwise(NONE),
        "min_samples_leaf": COUNT,
        "random_state": RANDOM_STATE,
    }

    def __init__(
        self, max_depth: int | None = 5, min_samples_leaf: int = 5, random_state: Any = 0
    ) -> None:
        self.max_depth = max_depth
        self.min_samples_leaf = min_samples_leaf
        self.random_state = random_state

    def learn(self, sample: Sample) -> Trees:
        # For two classes, squared error picks the same splits as Gini impurity.
        grown = DecisionTreeRegressor(**self.get_params()).fit(sample.X, sample.y)
        tree, size = _joined([grown], leaves_hold="risk"), grown.tree_.n_node_samples
        tree.value = (tree.value * size + sample.y.mean()) / (size + 1)
        return tree


class Forest(Learner):
    """A random forest, tuned on its out-of-bag rows.

    A patient is scored by the deepest node on the way down that holds `min_samples_leaf` rows, so
    one forest serves every leaf size. Bags draw whole groups, and at most 10,000 of them.

    Parameters
    ----------
    n_estimators : int, default=200
        The number of trees.
    min_samples_leaf : int, default=3
        The fewest rows in a leaf.
    random_state : int, RandomState or None, default=0
        Seeds the random choices.
    splitter : {"best", "random"}, default='best'
        "random" grows extremely randomised trees, which try one random threshold in each of
        twice as many columns.

    Attributes
    ----------
    classes_, categories_, n_features_in_, feature_names_in_, pipelines_
        As in `Learner`.
    """

    parameter_rules = {
        "n_estimators": COUNT,
        "min_samples_leaf": COUNT,
        "random_state": RANDOM_STATE,
        "splitter": one_of("best", "random"),
    }
    takes_weights = True  # from a `Sample`; random bags cannot make them equal to repeated rows

    def __init__(
        self,
        n_estimators: int = 200,
        min_samples_leaf: int = 3,
        random_state: Any = 0,
        splitter: str = "best",
    ) -> None:
        self.n_estimators = n_estimators
        self.min_samples_leaf = min_samples_leaf
        self.random_state = random_state
        self.splitter = splitter

    def tune(self, sample: Sample, fold: np.ndarray, candidates: Sequence[Settings]) -> Tuning:
        leaf_sizes = [self.using(each).min_samples_leaf for each in candidates]
        scored = np.flatnonzero(fold >= 0)
        grown, out_of_bag = self._grow(sample, min(leaf_sizes), scored)
        forest = _joined(grown, leaves_hold="risk")
        size = np.concatenate([each.tree_.n_node_samples for each in grown])
        leaves = in_blocks(forest.leaves, sample.X[scored], len(grown)) if scored.size else None
        values = [_inherited(forest, size < least) for least in leaf_sizes]
        scores = np.zeros((len(candidates), len(sample)))
        for at, value in enumerate(values if scored.size else ()):
            total = (value[leaves] * out_of_bag).sum(axis=1) + 1e-6 * sample.y.mean()
            scores[at, scored] = logit(total / (out_of_bag.sum(axis=1) + 1e-6), margin=LEAST_RISK)
        return Tuning(scores, lambda best: _pruned(forest, values[best], size < leaf_sizes[best]))

    def _grow(self, sample: Sample, leaf: int, scored: np.ndarray) -> tuple[list[Any], np.ndarray]:
        rng = generator(self.random_state)
        state = np.random.RandomState(rng.integers(2**31))  # seeding one for each tree is slow
        distinct, groups = np.unique(sample.group_codes, return_inverse=True)
        draws = min(len(distinct), max(1, ROWS_PER_TREE * len(distinct) // len(sample)))
        X, y = (
            sample.X.astype(np.float32, order="C" if draws < len(distinct) else "F"),
            sample.y.astype(float),
        )
        width = X.shape[1]
        tried = min(width, int(width**0.5) * (2 if self.splitter == "random" else 1))
        grown, out_of_bag = [], np.empty((len(scored), self.n_estimators), dtype=bool)
        with config_context(skip_parameter_validation=True):
            for number in range(self.n_estimators):
                drawn = np.bincount(
                    rng.integers(len(distinct), size=draws), minlength=len(distinct)
                )
                weights = weighted(drawn[groups].astype(float), sample.weights)
                bag = np.flatnonzero(weights) if draws < len(distinct) else slice(None)
                tree = DecisionTreeRegressor(
                    splitter=self.splitter,
                    min_samples_leaf=leaf,
                    max_features=tried,
                    random_state=state,
                )
                grown.append(tree.fit(X[bag], y[bag], weights[bag], check_input=False))
                out_of_bag[:, number] = weights[scored] == 0
        return grown, out_of_bag


def _parents(forest: Trees) -> np.ndarray:
    parents = np.arange(len(forest.value))
    inner = np.flatnonzero(forest.left >= 0)
    parents[forest.left[inner]] = parents[forest.right[inner]] = inner
    return parents


def _inherited(forest: Trees, too_small: np.ndarray) -> np.ndarray:
    """Each node's value, or that of its nearest ancestor that is large enough."""
    source = np.where(too_small, _parents(forest), np.arange(len(too_small)))
    while not np.array_equal(source, further := source[source]):
        source = further
    return forest.value[source]


def _pruned(forest: Trees, value: np.ndarray, too_small: np.ndarray) -> Trees:
    """Without the splits that change no value, which would describe single patients."""
    splits = (forest.left >= 0) & ~(too_small[forest.left] & too_small[forest.right])
    kept = splits[_parents(forest)]
    kept[forest.roots] = True
    position = np.cumsum(kept) - 1
    return Trees(
        roots=position[forest.roots],
        column=np.where(splits, forest.column, -1)[kept],
        threshold=np.where(splits, forest.threshold, 0)[kept],
        left=np.where(splits, position[forest.left], -1)[kept],
        right=np.where(splits, position[forest.right], -1)[kept],
        value=value[kept],
        leaves_hold="risk",
    )


class Boosting(Learner):
    """Stochastic gradient boosting; each tree sees half of the rows, and at most 10,000.

    Parameters
    ----------
    n_estimators : int, default=100
        The number of trees.
    max_depth : int or None, default=3
        The most splits from root to leaf; None sets no limit.
    learning_rate : float, default=0.06
        Shrinks each round's contribution.
    random_state : int, RandomState or None, default=0
        Seeds the random choices.

    Attributes
    ----------
    classes_, categories_, n_features_in_, feature_names_in_, pipelines_
        As in `Learner`.
    """

    parameter_rules = {
        "n_estimators": COUNT,
        "max_depth": COUNT.otherwise(NONE),
        "learning_rate": POSITIVE,
        "random_state": RANDOM_STATE,
    }

    def __init__(
        self,
        n_estimators: int = 100,
        max_depth: int = 3,
        learning_rate: float = 0.06,
        random_state: Any = 0,
    ) -> None:
        self.n_estimators = n_estimators
        self.max_depth = max_depth
        self.learning_rate = learning_rate
        self.random_state = random_state

    def learn(self, sample: Sample) -> Trees:
        if sample.y.min() == sample.y.max() or len(sample) < FEWEST_BOOSTED_ROWS:
            return Tree().learn(sample)
        machine = GradientBoostingClassifier(
            **self.get_params(),
            subsample=min(0.5, ROWS_PER_TREE / len(sample)),
            min_samples_leaf=max(
                min(len(sample) // ROWS_PER_LEAF_ROW, STEADY_LEAF), sample.smallest_cell
            ),
            max_features=min(sample.X.shape[1], MOST_SPLIT_COLUMNS),
        ).fit(sample.X, sample.y)
        bias = float(logit(sample.y.mean()))
        trees = _joined(machine.estimators_[:, 0], leaves_hold="log-odds", bias=bias)
        trees.value = trees.value * self.learning_rate
        return trees

    def path(self, train: Sample, X: np.ndarray, candidates: Sequence[Settings]) -> np.ndarray:
        scores = []
        settings = (self.using(each) for each in candidates)
        for _, group in groupby(settings, lambda each: (each.max_depth, each.learning_rate)):
            stages = list(group)
            trees = max(stages, key=lambda each: each.n_estimators).learn(train)
            for each in stages:
                first = trees.model_copy(update={"roots": trees.roots[: each.n_estimators]})
                scores.append(first.apply(X)[:, 0])
        return np.array(scores)
