"""A published score as a table of log-odds, as model files of format 1 hold one."""

from typing import Literal

import numpy as np

from cardiorisk.common.numerics import in_blocks
from cardiorisk.predictors.base import Floats, Step, StoredData, require, require_shape


class Axis(StoredData):
    column: int
    knots: Floats  # values between two knots are interpolated
    if_missing: Floats  # each knot's weight where the value is missing

    def weights(self, X: np.ndarray) -> np.ndarray:
        values = X[:, self.column]
        hats = [np.interp(values, self.knots, hat) for hat in np.eye(len(self.knots))]
        return np.where(np.isnan(values)[:, None], self.if_missing, np.column_stack(hats))


class Lookup(Step):
    kind: Literal["lookup"] = "lookup"
    axes: list[Axis]
    log_odds: Floats

    def apply(self, X: np.ndarray) -> np.ndarray:
        return in_blocks(self._interpolate, X, self.log_odds.size)

    def _interpolate(self, X: np.ndarray) -> np.ndarray:
        table = np.broadcast_to(self.log_odds, (len(X), *self.log_odds.shape))
        for axis in self.axes:
            table = np.einsum("nk,nk...->n...", axis.weights(X), table)
        return table[:, None]

    def check(self, width: int) -> int:
        require_shape("log_odds", self.log_odds, *(axis.knots.size for axis in self.axes))
        for axis in self.axes:
            require(0 <= axis.column < width, "an axis's column is out of range")
            require_shape("knots", axis.knots, max(axis.knots.size, 1))
            require_shape("if_missing", axis.if_missing, axis.knots.size)
        return 1
