"""Feed-forward networks. All folds and penalties train side by side, as one stack of arrays."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, Literal

import numpy as np
from scipy.special import expit

from cardiorisk.estimators.base import Learner, Settings, Tuning, generator
from cardiorisk.estimators.folds import training_masks
from cardiorisk.estimators.parameters import (
    COUNT,
    NOT_NEGATIVE,
    POSITIVE,
    RANDOM_STATE,
    list_of,
    one_of,
)
from cardiorisk.estimators.sample import Sample
from cardiorisk.predictors.columns import Affine
from cardiorisk.predictors.network import Layers

BATCH_ROWS = 320  # a table of a few hundred patients is one batch
MOST_UPDATES = 2500  # bounds the time on a long table
ROWS_PER_UPDATE = 20  # so that a long table is seen 16 times over
MEAN_DECAY, SQUARE_DECAY = 0.9, 0.999  # Adam's usual rates (Kingma and Ba 2015)


class Network(Learner):
    """A multilayer perceptron trained by Adam.

    Parameters
    ----------
    hidden_layer_sizes : tuple of int, default=(16,)
        Units in each hidden layer.
    alpha : float, default=1.0
        The L2 penalty, weighed against the summed loss.
    activation : {"relu", "tanh"}, default='relu'
        Of the hidden units.
    updates : int, default=300
        Adam steps, each on up to 320 rows; so on a small table, epochs. A long table gets one
        step per 20 rows if that is more, up to 2,500.
    learning_rate : float, default=0.003
        Adam's step size.
    loss : {"log", "squared"}, default='log'
        The log loss, or the squared error of the risk.
    random_state : int, RandomState or None, default=0
        Seeds the random choices.

    Attributes
    ----------
    classes_, categories_, n_features_in_, feature_names_in_, pipelines_
        As in `Learner`.
    """

    parameter_rules = {
        "hidden_layer_sizes": list_of("whole numbers from 1", COUNT.accepts),
        "alpha": NOT_NEGATIVE,
        "activation": one_of("relu", "tanh"),
        "updates": COUNT,
        "learning_rate": POSITIVE,
        "loss": one_of("log", "squared"),
        "random_state": RANDOM_STATE,
    }

    def __init__(
        self,
        hidden_layer_sizes: tuple[int, ...] = (16,),
        alpha: float = 1.0,
        activation: Literal["relu", "tanh"] = "relu",
        updates: int = 300,
        learning_rate: float = 0.003,
        loss: Literal["log", "squared"] = "log",
        random_state: Any = 0,
    ) -> None:
        self.hidden_layer_sizes = hidden_layer_sizes
        self.alpha = alpha
        self.activation = activation
        self.updates = updates
        self.learning_rate = learning_rate
        self.loss = loss
        self.random_state = random_state

    def tune(self, sample: Sample, fold: np.ndarray, candidates: Sequence[Settings]) -> Tuning:
        """Candidates may differ in `alpha` only."""
        self._refuse_unused_weights(sample)
        masks = training_masks(fold)
        alphas = np.array([self.using(each).alpha for each in candidates])
        layers = self._train(sample, np.repeat(masks, len(alphas), 0), np.tile(alphas, len(masks)))

        def network(candidate: int, mask: int) -> Layers:
            at = mask * len(alphas) + candidate
            steps = [Affine(weights=each[at, :, :-1].T, bias=each[at, :, -1]) for each in layers]
            return Layers(layers=steps, activation=self.activation)

        scores = np.zeros((len(candidates), len(sample)))
        for candidate, number in np.ndindex(len(candidates), fold.max() + 1):
            test = fold == number
            scores[candidate, test] = network(candidate, number).apply(sample.X[test])[:, 0]
        return Tuning(scores, lambda best: network(best, len(masks) - 1))

    def _train(self, sample: Sample, masks: np.ndarray, alphas: np.ndarray) -> list[np.ndarray]:
        """Each layer as (networks, outputs, inputs + 1); the last input is the bias."""
        rng = generator(self.random_state)
        sizes = [sample.X.shape[1], *self.hidden_layer_sizes, 1]
        shapes = [(outputs, inputs + 1) for inputs, outputs in pairwise(sizes)]
        flat = np.zeros((len(masks), sum(rows * width for rows, width in shapes)), np.float32)
        gradient, mean, square, decay = (np.zeros_like(flat) for _ in range(4))
        layers, slopes = _views(flat, shapes), _views(gradient, shapes)
        counts = np.maximum(masks.sum(axis=1), 1)
        for layer, penalty in zip(layers, _views(decay, shapes), strict=True):
            bound = np.sqrt(6 / (layer.shape[1] + layer.shape[2]))
            layer[:] = rng.uniform(-bound, bound, layer.shape[1:])
            layer[:, :, -1] = 0.1
            penalty[:, :, :-1] = (alphas / counts)[:, None, None]
        layers[-1][:, 0, -1] = sample.base_log_odds

        batch = min(len(sample), BATCH_ROWS)
        X, y = np.ones((len(sample), sizes[0] + 1), np.float32), sample.y.astype(np.float32)
        X[:, :-1] = sample.X
        weights = (masks * (len(sample) / batch / counts)[:, None]).astype(np.float32)
        units = [np.ones((len(masks), size + 1, batch), np.float32) for size in sizes[1:-1]]
        updates = max(self.updates, min(len(sample) // ROWS_PER_UPDATE, MOST_UPDATES))
        order = np.resize(rng.permutation(len(sample)), updates * batch).reshape(updates, batch)
        for step, rows in enumerate(order, start=1):
            self._backpropagate(layers, slopes, [X[rows].T, *units], y[rows], weights[:, rows])
            gradient += decay * flat
            mean += (1 - MEAN_DECAY) * (gradient - mean)
            square += (1 - SQUARE_DECAY) * (gradient * gradient + 1e-20 - square)
            annealing = min(1, 4 * (1 - step / (updates + 1)))  # to 0 over the last quarter
            rate = (
                self.learning_rate
                * annealing
                * (1 - SQUARE_DECAY**step) ** 0.5
                / (1 - MEAN_DECAY**step)
            )
            flat -= rate * mean / (np.sqrt(square) + 1e-8)
            if step % 16 == 0:  # arithmetic on vanishing numbers is many times slower
                flat[np.abs(flat) < 1e-6], mean[np.abs(mean) < 1e-15] = 0, 0
        return layers

    def _backpropagate(
        self,
        layers: list[np.ndarray],
        slopes: list[np.ndarray],
        inputs: list[np.ndarray],
        y: np.ndarray,
        weights: np.ndarray,
    ) -> None:
        for layer, below, above in zip(layers, inputs, inputs[1:], strict=False):
            units = np.matmul(layer, below, out=above[:, :-1])
            if self.activation == "relu":
                np.maximum(above, np.zeros_like(above[0]), out=above)
            else:
                np.tanh(units, out=units)
        risk = expit(layers[-1] @ inputs[-1])
        error = (risk - y) * weights[:, None, :]
        if self.loss == "squared":
            error *= 2 * risk * (1 - risk)
        for at in reversed(range(len(layers))):
            np.matmul(error, inputs[at].swapaxes(-1, -2), out=slopes[at])
            if at:
                back, units = layers[at][:, :, :-1].swapaxes(1, 2), inputs[at][:, :-1]
                error = back * error if error.shape[1] == 1 else back @ error
                error *= units > 0 if self.activation == "relu" else 1 - units * units


def _views(flat: np.ndarray, shapes: list[tuple[int, int]]) -> list[np.ndarray]:
    parts = np.split(flat, np.cumsum([rows * width for rows, width in shapes])[:-1], axis=1)
    return [part.reshape(len(flat), *shape) for part, shape in zip(parts, shapes, strict=True)]
