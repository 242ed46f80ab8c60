"""NBTree (Kohavi 1996): a decision tree with naive Bayes in its leaves."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.utils.validation import check_is_fitted

from cardiorisk.estimators.base import Learner, generator
from cardiorisk.estimators.discretise import discretised, entropy_cuts, information, quantile_edges
from cardiorisk.estimators.naive_bayes import NaiveBayes
from cardiorisk.estimators.parameters import COLUMNS, PROPORTION, RANDOM_STATE, whole_from
from cardiorisk.estimators.sample import Sample
from cardiorisk.predictors.bayes import BayesTree, Fork, Leaf

FOLDS = 5  # as in Kohavi's paper
ROWS_PER_BIN, FEWEST_BINS = 8, 8  # a small node has too few rows for finer quantiles
FEWEST_SPLITS_TRIED = 6  # however wide the table
# Each side of a threshold needs a twentieth of the rows or, if that is fewer, 25, as in C4.5.
SIDE_DIVISOR, AMPLE_SIDE = 20, 25
BINS = 32  # entropy cuts are sought among at most this many quantiles of a node's rows
MOST_ROWS_JUDGED = 10_000  # a larger node judges its splits on a sample
MOST_PAIRS = 2500  # splits times columns; a wide table tries only its most informative splits


class NBTree(Learner):
    """Splits a node where naive Bayes, cross-validated, then makes clearly fewer errors.

    `print(model)` shows a fitted tree.

    Parameters
    ----------
    min_samples_split : int, default=30
        The fewest rows that a node needs to be split.
    min_error_reduction : float, default=0.05
        The share of a node's errors that a split must remove.
    categorical_features : list of int, str or bool, default=None
        Positions, names or a mask of numeric columns that hold categories. Text and
        `category` columns always do.
    random_state : int, RandomState or None, default=0
        Seeds the random choices.

    Attributes
    ----------
    classes_, categories_, n_features_in_, feature_names_in_, pipelines_
        As in `Learner`.
    """

    parameter_rules = {
        "min_samples_split": whole_from(2),
        "min_error_reduction": PROPORTION,
        "categorical_features": COLUMNS,
        "random_state": RANDOM_STATE,
    }

    needs_numbers = False

    def __init__(
        self,
        min_samples_split: int = 30,
        min_error_reduction: float = 0.05,
        categorical_features: Any = None,
        random_state: Any = 0,
    ) -> None:
        self.min_samples_split = min_samples_split
        self.min_error_reduction = min_error_reduction
        self.categorical_features = categorical_features
        self.random_state = random_state

    def learn(self, sample: Sample) -> BayesTree:
        rng = generator(self.random_state)
        nodes: list[Fork | Leaf] = []
        waiting = [(np.arange(len(sample)), np.ones(len(sample)))]
        while waiting:
            rows, weights = waiting.pop(0)
            part = sample.rows(rows)
            judged = _in_dealing_order(part, rng)
            node = _Node(part.rows(judged), weights[judged])
            can_split = weights.sum() >= self.min_samples_split and part.y.min() < part.y.max()
            fork = self._best_fork(node) if can_split else None
            if fork is None:
                nodes.append((node if len(judged) == len(rows) else _Node(part, weights)).leaf())
                continue
            first = len(nodes) + len(waiting) + 1
            fork.children = list(range(first, first + len(fork.shares)))
            nodes.append(fork)
            for share in fork.branches(part.X[:, fork.column]):
                waiting.append((rows[share > 0], (weights * share)[share > 0]))
        return BayesTree(nodes=nodes)

    def _best_fork(self, node: "_Node") -> Fork | None:
        forks = node.forks()
        routes = [np.ones((1, len(node.weights)))]
        routes += [fork.branches(node.sample.X[:, fork.column]) for fork in forks]
        errors = node.errors(routes)
        if not forks or errors[1:].min() >= errors[0] * (1 - self.min_error_reduction):
            return None
        return forks[errors[1:].argmin()]

    def export_text(self) -> str:
        """Describe the fitted tree.

        Returns
        -------
        str
            A line for each node, indented by depth.
        """
        check_is_fitted(self)
        names = getattr(self, "feature_names_in_", [f"x{at}" for at in range(self.n_features_in_)])
        labels = [list(self.categories_.get(at, ())) for at in range(len(names))]
        trees = [step for steps in self.pipelines_ for step in steps if isinstance(step, BayesTree)]
        return "\n\n".join(tree_text(tree, names, labels) for tree in trees)

    def __str__(self) -> str:
        return self.export_text() if hasattr(self, "pipelines_") else repr(self)


def _in_dealing_order(sample: Sample, rng: np.random.Generator) -> np.ndarray:
    """Rows by outcome, group by group, so that dealing out any child's gives stratified folds."""
    groups = np.unique(sample.group_codes, return_inverse=True)[1]
    chance = rng.random(groups.max() + 1)
    outcome = np.bincount(groups, sample.y) / np.bincount(groups)
    rows = np.argsort(chance[groups], kind="stable")[:MOST_ROWS_JUDGED]
    return rows[np.argsort(outcome[groups[rows]], kind="stable")]


def tree_text(tree: BayesTree, names: Sequence[str], labels: Sequence[Sequence[object]]) -> str:
    """A tree as indented text. A column with no labels shows its codes."""
    lines, waiting = [], [(0, -1, "all patients")]
    while waiting:
        at, depth, condition = waiting.pop()
        node, indent = tree.nodes[at], "|   " * depth
        if isinstance(node, Leaf):
            lines.append(f"{indent}{condition}: naive Bayes on {node.patients:,.0f} patients")
            continue
        if at:
            lines.append(indent + condition)
        if node.threshold is None:
            named = labels[node.column]
            tests = [f"= {named[code] if named else code}" for code in node.codes]
        else:
            tests = [f"<= {node.threshold:.4g}", f"> {node.threshold:.4g}"]
        for child, test in reversed(list(zip(node.children, tests, strict=True))):
            waiting.append((child, depth + 1, f"{names[node.column]} {test}"))
    return "\n".join(lines)


class _Node:
    """A node's rows, with every value replaced by a slot: its column's bin, or the missing slot."""

    def __init__(self, sample: Sample, weights: np.ndarray) -> None:
        self.sample, self.weights = sample, weights
        numbers = np.flatnonzero(sample.levels == 0)
        bins = min(max(len(sample) // ROWS_PER_BIN, FEWEST_BINS), BINS)
        self.edges = [
            quantile_edges(sample.X[:, column], bins, sample.smallest_cell) for column in numbers
        ]
        self.bins = max((len(each) + 1 for each in self.edges), default=1)
        # Numbers come first, each with the same count of slots; then categories; then missing.
        self.order = order = np.argsort(sample.levels > 0, kind="stable")
        self.widths = np.where(sample.levels == 0, self.bins, sample.levels)[order]
        self.starts = np.cumsum(self.widths) - self.widths
        self.size = int(self.widths.sum())
        codes = sample.X[:, order]
        missing = np.isnan(codes)
        for at, edges in enumerate(self.edges):
            codes[:, at] = np.searchsorted(edges, codes[:, at])
        self.slots = np.where(missing, self.size, codes + self.starts).astype(np.intp)

    def _counts(self, rows: Any, cell: np.ndarray, cells: int, weights: np.ndarray) -> np.ndarray:
        """Weight in each (cell, slot), without the missing slot."""
        slots = self.slots[rows] + (cell * (self.size + 1))[:, None]
        repeated = None if (weights == 1).all() else np.repeat(weights, slots.shape[1])
        counts = np.bincount(slots.ravel(), repeated, cells * (self.size + 1))
        return counts.reshape(cells, -1)[:, :-1].astype(float)

    def _cuts(self, counts: np.ndarray) -> np.ndarray:
        """Entropy cuts from (class, ..., slot) counts, as (..., numeric column, bin)."""
        histograms = counts[..., : len(self.edges) * self.bins].reshape(2, -1, self.bins)
        return entropy_cuts(histograms).reshape(*counts.shape[1:-1], len(self.edges), self.bins)

    def leaf(self) -> Leaf:
        cuts = self._cuts(self._counts(slice(None), self.sample.y, 2, self.weights))
        edges = [each[cut[: len(each)]] for each, cut in zip(self.edges, cuts, strict=True)]
        discretise, coded = discretised(self.sample, edges)
        model = NaiveBayes().learn_part(coded, self.weights)
        return Leaf(patients=self.weights.sum(), discretise=discretise, model=model)

    def _promising_columns(self) -> np.ndarray:
        """Of a wide table, the columns whose bins tell most about the outcome."""
        most = max(FEWEST_SPLITS_TRIED, MOST_PAIRS // len(self.widths))
        if len(self.widths) <= most:
            return np.arange(len(self.widths))
        counts = self._counts(slice(None), self.sample.y, 2, self.weights)
        whole = np.add.reduceat(counts, self.starts, axis=1)
        gains = information(whole) - np.add.reduceat(information(counts), self.starts)
        below = np.cumsum(
            counts[:, : len(self.edges) * self.bins].reshape(2, -1, self.bins), axis=2
        )
        after = (information(below) + information(below[:, :, -1:] - below)).min(axis=1)
        gains[: len(after)] = information(whole[:, : len(after)]) - after
        return np.sort(self.order[np.argsort(-gains, kind="stable")[:most]])

    def forks(self) -> list[Fork]:
        """Each column's split: a branch per category, or its most informative threshold."""
        classes = (self.sample.y == np.arange(2)[:, None]) * self.weights
        forks = []
        for column in self._promising_columns().tolist():
            values = self.sample.X[:, column]
            known = ~np.isnan(values)
            split: dict[str, Any]
            if self.sample.levels[column]:
                sizes = np.bincount(values[known].astype(int), self.weights[known])
                if self.sample.smallest_cell > 1:  # a rarer code goes down every branch
                    sizes = sizes * (sizes >= self.sample.smallest_cell)
                sizes, split = sizes[sizes > 0], {"codes": np.flatnonzero(sizes).tolist()}
            else:
                sizes, split = _best_threshold(values[known], classes[:, known])
            if (sizes >= FOLDS).sum() >= 2:
                shares = (sizes / sizes.sum()).tolist()
                forks.append(Fork(column=column, children=[], shares=shares, **split))
        return forks

    def errors(self, routes: list[np.ndarray]) -> np.ndarray:
        """Each route's cross-validated errors, with numbers discretised afresh in each child.

        Nothing is refitted: a fold's counts are subtracted from its child's.
        """
        y, entries, counts, sizes = self.sample.y, [], [], []
        opens_group = np.diff(self.sample.group_codes, prepend=-1) != 0
        rows: Any
        for route in routes:
            rows, child = np.nonzero(route.T)
            fold = np.cumsum((route > 0) & opens_group, axis=1)[child, rows] % FOLDS
            weights, place = self.weights[rows] * route[child, rows], child * FOLDS + fold
            cell, cells = y[rows] * len(route) * FOLDS + place, 2 * len(route) * FOLDS
            rows = slice(None) if len(rows) == len(y) else rows
            entries.append((rows, place, weights))
            counts.append(
                self._counts(rows, cell, cells, weights).reshape(2, len(route), FOLDS, -1)
            )
            sizes.append(np.bincount(cell, weights, cells).reshape(2, len(route), FOLDS))
        tables = self._tables(np.concatenate(counts, axis=1))
        others = np.concatenate(sizes, axis=1)
        others = others.sum(axis=2, keepdims=True) - others + 1
        priors = np.log(others[1] / others[0]).ravel()

        errors, first = [], 0
        for route, (rows, place, weights) in zip(routes, entries, strict=True):
            slots = self.slots[rows] + ((first + place) * (self.size + 1))[:, None]
            scores = tables.take(slots) @ np.ones(slots.shape[1]) + priors[first + place]
            errors.append(weights @ ((scores > 0) != y[rows]))
            first += len(route) * FOLDS
        return np.array(errors)

    def _tables(self, counts: np.ndarray) -> np.ndarray:
        """Log ratios by (child, held-out fold, slot), from counts by (class, child, fold, slot)."""
        children, whole = counts.shape[1], counts.sum(axis=2)
        # A band is a run of slots that no cut divides; each category is a band of its own.
        opens = np.ones((children, self.size), dtype=bool)
        numeric = len(self.edges) * self.bins
        opens[:, :numeric] = np.roll(self._cuts(whole), 1, axis=2).reshape(children, numeric)
        opens[:, self.starts] = True
        band = np.cumsum(opens).reshape(opens.shape) - 1
        held = np.add.reduceat(
            counts.swapaxes(1, 2).reshape(2, FOLDS, -1), np.flatnonzero(opens), 2
        )
        trained = np.maximum(held.sum(axis=1, keepdims=True) - held, 0)
        seen = trained.sum(axis=0) > 1e-9
        columns = band[:, self.starts].ravel()
        totals = np.add.reduceat(trained + seen, columns, axis=2) + 1e-30
        totals = np.repeat(totals, np.diff(columns, append=held.shape[2]), axis=2)
        ratios = np.log((trained[1] + 1) * totals[0] / ((trained[0] + 1) * totals[1])) * seen
        tables = np.zeros((children, FOLDS, self.size + 1))
        tables[:, :, :-1] = ratios[:, band].swapaxes(0, 1)
        return tables


def _best_threshold(values: np.ndarray, classes: np.ndarray) -> tuple[np.ndarray, dict[str, Any]]:
    """The sides' sizes at the threshold that gains most, with 5 to 25 rows or more on each."""
    order, total = np.argsort(values), classes.sum()
    values, left = values[order], np.cumsum(classes[:, order], axis=1)
    size, least = (left[0] + left[1])[:-1], min(max(total / SIDE_DIVISOR, FOLDS), AMPLE_SIDE)
    possible = np.flatnonzero(
        (values[1:] > values[:-1]) & (size >= least) & (size <= total - least)
    )
    if not possible.size:
        return np.zeros(0), {}
    below = left[:, possible]
    gains = information(left[:, -1]) - information(below) - information(left[:, -1:] - below)
    if gains.max() <= np.log(possible.size):  # as in C4.5: the best of many thresholds is lucky
        return np.zeros(0), {}
    at = possible[gains.argmax()]
    return np.array([size[at], total - size[at]]), {"threshold": (values[at] + values[at + 1]) / 2}
