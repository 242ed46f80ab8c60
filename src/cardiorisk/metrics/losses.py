"""Proper scoring rules. They pool the folds."""

import numpy as np

from cardiorisk.metrics.heldout import HeldOut
from cardiorisk.metrics.intervals import Figure, mean_loss

MARGIN = 1e-15  # keeps the log of a risk finite


def losses(held: HeldOut, risk: np.ndarray) -> dict[str, Figure]:
    return {
        "brier": brier(held, risk),
        "log_loss": mean_loss(log_losses(risk, held.outcome.event), held.group),
    }


def brier(held: HeldOut, risk: np.ndarray) -> Figure:
    return mean_loss(squared_errors(risk, held.outcome.event), held.group)


def squared_errors(risk: np.ndarray, y: np.ndarray) -> np.ndarray:
    return (risk - y) ** 2


def log_losses(risk: np.ndarray, y: np.ndarray) -> np.ndarray:
    return -np.log(np.maximum(np.where(y == 1, risk, 1 - risk), MARGIN))
