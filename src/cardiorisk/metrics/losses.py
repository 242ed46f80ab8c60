"""Proper scoring rules. They pool the folds."""

import numpy as np

MARGIN = 1e-15  # keeps the log of a risk finite


def log_losses(risk: np.ndarray, y: np.ndarray) -> np.ndarray:
    return -np.log(np.maximum(np.where(y == 1, risk, 1 - risk), MARGIN))
