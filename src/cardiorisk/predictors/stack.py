"""The ensemble: an additive model and forests, whose log-odds are weighted and summed."""

from functools import cached_property
from typing import Literal

import numpy as np

from cardiorisk.predictors.additive import Additive
from cardiorisk.predictors.base import (
    Floats,
    Integers,
    Step,
    StoredData,
    require,
    require_indices,
    require_shape,
)
from cardiorisk.predictors.columns import Encode
from cardiorisk.predictors.shapley import shapley_values
from cardiorisk.predictors.trees import Trees

FORESTS_SILENT_FROM = 0.5  # the share of an unusual record that is missing
ROUNDING_ERROR = 1e-9


class Gaps(StoredData):
    """Which gaps the training patients had, and which of those told of the outcome.

    A gap can mean "not measured" only in a record like theirs. In any other, it is taken to mean
    "not entered", which says nothing.
    """

    surprise: Floats  # of a gap in each column: minus the log of the share of patients who had one
    most_surprise: float  # the sum over a record's gaps, up to which it is usual
    columns: Integers  # those whose gaps are read

    def is_usual(self, X: np.ndarray) -> np.ndarray:
        missing = np.isnan(X)
        is_like_training = missing @ self.surprise <= self.most_surprise + ROUNDING_ERROR
        return is_like_training & ~missing.all(axis=1)

    def marked(self, X: np.ndarray, is_usual: np.ndarray) -> np.ndarray:
        """`X`, then an indicator of each gap that is read. An unusual record's are unknown."""
        marks = np.where(is_usual[:, None], np.isnan(X[:, self.columns]), np.nan)
        return np.column_stack([X, marks])


class Stack(Step):
    kind: Literal["stack"] = "stack"
    gaps: Gaps
    additive: Additive  # the recommended model, which reads no gap
    marked_additive: Additive | None  # the same with the gaps' indicators, if any is read
    encode: Encode  # from the columns and those indicators to the forests' inputs
    forests: list[Trees]
    weights: Floats  # of the additive model's log-odds, then of each forest's
    bias: float

    @property
    def parameter_count(self) -> int:
        members = [self.marked_additive or self.additive, *self.forests]
        return sum(each.parameter_count + 1 for each in members)

    @cached_property
    def _forests(self) -> "_WeightedForests":
        return _WeightedForests(forests=self.forests, weights=self.weights[1:])

    def _reach(self, X: np.ndarray, is_usual: np.ndarray) -> np.ndarray:
        """The stack's share of the log-odds. The rest is the additive model's, which alone knows
        what to expect of a value that was not entered."""
        fading = np.maximum(1 - np.isnan(X).mean(axis=1) / FORESTS_SILENT_FROM, 0)
        return np.where(is_usual, 1, fading)

    def apply(self, X: np.ndarray) -> np.ndarray:
        is_usual = self.gaps.is_usual(X)
        marked, additive = self.gaps.marked(X, is_usual), self.additive.apply(X)
        if self.marked_additive and is_usual.any():
            additive[is_usual] = self.marked_additive.apply(marked[is_usual])
        forests = self._forests.apply(self.encode.apply(marked))
        stacked = self.bias + self.weights[0] * additive + forests
        return additive + self._reach(X, is_usual)[:, None] * (stacked - additive)

    def gaps_read(self, X: np.ndarray) -> np.ndarray:
        """Marks the missing values whose absence is taken as information."""
        is_read = np.isin(np.arange(X.shape[1]), self.gaps.columns)
        return np.isnan(X) & is_read & self.gaps.is_usual(X)[:, None]

    def contributions(self, X: np.ndarray) -> np.ndarray:
        """By column, with that of its gap's indicator. They sum to the log-odds less an empty
        record's. The additive model's are exact, and the forests' are sampled Shapley values."""
        is_usual, width = self.gaps.is_usual(X), X.shape[1]
        marked, reach = self.gaps.marked(X, is_usual), self._reach(X, is_usual)[:, None]
        additive = np.zeros(marked.shape)
        additive[:, :width] = self.additive.explain(X, reasons=True).contributions
        if self.marked_additive and is_usual.any():
            additive[is_usual] = self.marked_additive.explain(marked[is_usual], True).contributions
        effects = (1 + reach * (self.weights[0] - 1)) * additive
        effects += reach * shapley_values([self.encode, self._forests], marked)
        effects[:, self.gaps.columns] += effects[:, width:]
        effects = effects[:, :width]
        # The members' own baselines differ a little. Columns share that by their effects' sizes.
        rest = self.apply(X) - self.additive.baseline - effects.sum(axis=1, keepdims=True)
        sizes = np.abs(effects) + ROUNDING_ERROR * ~np.isnan(X)
        return effects + rest * sizes / np.maximum(sizes.sum(axis=1, keepdims=True), ROUNDING_ERROR)

    def check(self, width: int) -> int:
        columns = self.gaps.columns
        require_shape("surprise", self.gaps.surprise, width)
        require_shape("columns", columns, len(np.unique(columns)))
        require_indices("columns", columns, width)
        self.additive.check(width)
        if self.marked_additive:
            self.marked_additive.check(width + columns.size)
        require(self.forests, "a stack needs a forest")
        inputs = self.encode.check(width + columns.size)
        for forest in self.forests:
            forest.check(inputs)
        require_shape("weights", self.weights, 1 + len(self.forests))
        return 1


class _WeightedForests(Step):
    forests: list[Trees]
    weights: Floats

    def apply(self, X: np.ndarray) -> np.ndarray:
        return np.hstack([forest.apply(X) for forest in self.forests]) @ self.weights[:, None]
