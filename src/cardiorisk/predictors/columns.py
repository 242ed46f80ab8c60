"""Steps that prepare columns for a classifier."""

from typing import Literal

import numpy as np

from cardiorisk.predictors.base import (
    Floats,
    Integers,
    Step,
    require,
    require_indices,
    require_shape,
)


class Select(Step):
    """Keeps some columns."""

    kind: Literal["select"] = "select"
    columns: Integers

    def apply(self, X: np.ndarray) -> np.ndarray:
        return X[:, self.columns]

    def check(self, width: int) -> int:
        require(self.columns.ndim == 1, "columns is not a list")
        require_indices("columns", self.columns, width)
        return len(self.columns)


class Encode(Step):
    """Scales numbers and spreads categories into indicators. A missing value becomes the mean."""

    kind: Literal["encode"] = "encode"
    source: Integers  # the input column behind each output column
    level: Integers  # the category that it indicates, or -1 for a number
    centre: Floats
    scale: Floats

    def apply(self, X: np.ndarray) -> np.ndarray:
        values = X[:, self.source]
        missing = np.isnan(values)
        indicators = self.level >= 0
        values[:, indicators] = values[:, indicators] == self.level[indicators]
        values -= self.centre
        values /= self.scale
        values[missing] = 0
        return values

    def check(self, width: int) -> int:
        for name in ("source", "level", "centre", "scale"):
            require_shape(name, getattr(self, name), self.source.size)
        require_indices("source", self.source, width)
        require((self.scale > 0).all(), "a scale is not positive")
        return self.source.size


class Affine(Step):
    """X @ weights + bias: a linear model, a projection or a sigmoid calibration."""

    kind: Literal["affine"] = "affine"
    weights: Floats
    bias: Floats

    @property
    def parameter_count(self) -> int:
        return self.weights.size

    def apply(self, X: np.ndarray) -> np.ndarray:
        return X @ self.weights + self.bias

    def check(self, width: int) -> int:
        require_shape("bias", self.bias, self.bias.size)
        require_shape("weights", self.weights, width, self.bias.size)
        return self.bias.size


class Discretise(Step):
    """Turns each number into the count of its column's edges that lie below it."""

    kind: Literal["discretise"] = "discretise"
    numbers: Integers  # the columns to change
    column: Integers  # the column of each edge
    edge: Floats

    def apply(self, X: np.ndarray) -> np.ndarray:
        codes = X.copy()
        codes[:, self.numbers] *= 0  # a missing value stays missing
        for column, edge in zip(self.column, self.edge, strict=True):
            codes[:, column] += X[:, column] > edge
        return codes

    def check(self, width: int) -> int:
        require_shape("numbers", self.numbers, self.numbers.size)
        require_shape("column", self.column, self.edge.size)
        require_shape("edge", self.edge, self.edge.size)
        require_indices("numbers", self.numbers, width)
        require_indices("column", self.column, width)
        return width


class Curve(Step):
    """A rising curve through points, from one score to log-odds: isotonic calibration."""

    kind: Literal["curve"] = "curve"
    score: Floats
    log_odds: Floats

    def apply(self, X: np.ndarray) -> np.ndarray:
        return np.interp(X, self.score, self.log_odds)

    def check(self, width: int) -> int:
        require_shape("score", self.score, max(self.score.size, 1))
        require_shape("log_odds", self.log_odds, self.score.size)
        require(width == 1 and (np.diff(self.score) >= 0).all(), "expected one rising score")
        return 1
