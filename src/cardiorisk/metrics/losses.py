"""Proper scoring rules. They pool the folds, and are weighted for any censoring."""

import numpy as np

from cardiorisk.common.numerics import Z
from cardiorisk.metrics.heldout import HeldOut
from cardiorisk.metrics.intervals import Figure, figure, standard_error, undefined

MARGIN = 1e-15  # keeps the log of a risk finite


def losses(held: HeldOut, risk: np.ndarray) -> dict[str, Figure]:
    return {
        "brier": brier(held, risk),
        "log_loss": mean_loss(held, log_losses(risk, held.outcome.event)),
    }


def brier(held: HeldOut, risk: np.ndarray) -> Figure:
    return mean_loss(held, squared_errors(risk, held.outcome.event))


def mean_loss(held: HeldOut, losses: np.ndarray) -> Figure:
    """Losses are positive and skewed, so the interval is symmetric on the log scale."""
    if not held.outcome.weights.any():
        return undefined()
    mean, influence = held.mean(losses)
    factor = np.exp(Z * standard_error(influence, held.group) / max(mean, 1e-300))
    return figure(mean, mean / factor, mean * factor)


def squared_errors(risk: np.ndarray, y: np.ndarray) -> np.ndarray:
    return (risk - y) ** 2


def log_losses(risk: np.ndarray, y: np.ndarray) -> np.ndarray:
    return -np.log(np.maximum(np.where(y == 1, risk, 1 - risk), MARGIN))
