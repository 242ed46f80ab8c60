"""A feed-forward network."""

from typing import Literal

import numpy as np

from cardiorisk.common.numerics import in_blocks
from cardiorisk.predictors.base import Step, require
from cardiorisk.predictors.columns import Affine


class Layers(Step):
    kind: Literal["network"] = "network"
    layers: list[Affine]
    activation: Literal["relu", "tanh"]  # after every layer but the last

    @property
    def parameter_count(self) -> int:
        return sum(each.weights.size + each.bias.size for each in self.layers) - 1

    def apply(self, X: np.ndarray) -> np.ndarray:
        return in_blocks(self._forward, X, max(layer.bias.size for layer in self.layers))

    def _forward(self, X: np.ndarray) -> np.ndarray:
        for layer in self.layers[:-1]:
            X = layer.apply(X)
            X = np.maximum(X, 0) if self.activation == "relu" else np.tanh(X)
        return self.layers[-1].apply(X)

    def check(self, width: int) -> int:
        require(self.layers, "a network needs a layer")
        for layer in self.layers:
            width = layer.check(width)
        return width
