"""Reasons and intervals for a model that is not additive."""

from collections.abc import Sequence

import numpy as np

from cardiorisk.common.numerics import Z
from cardiorisk.model.contents import Line
from cardiorisk.predictors.base import Step, apply_steps

MOST_PREDICTIONS = 120  # per patient


def shapley(steps: Sequence[Step], X: np.ndarray) -> np.ndarray:
    """Each column's mean effect when revealed, over a few fixed orders and their reverses.

    In every order the effects add up to the log-odds less that of an empty record.
    """
    width = X.shape[1]
    orders = [
        np.argsort(np.arange(width) * (turn * 0.618034 % 1) % 1, kind="stable")[::direction]
        for turn in range(max(1, MOST_PREDICTIONS // (2 * width)))
        for direction in (1, -1)
    ]
    ranks = np.argsort(orders, axis=1)
    shown = ranks[:, None, :] < np.arange(width + 1)[:, None]  # by order, stage and column
    effects = np.empty(X.shape)
    rows = max(1, 2**20 // shown.size)
    for start in range(0, len(X), rows):
        staged = np.where(shown, X[start : start + rows, None, None, :], np.nan)
        scores = apply_steps(steps, staged.reshape(-1, width)).reshape(staged.shape[:3])
        effects[start : start + rows] = np.take_along_axis(np.diff(scores), ranks[None], 2).mean(
            axis=1
        )
    return effects


def line_variance(line: Line, log_odds: np.ndarray) -> np.ndarray:
    (first, both), (_, second) = line.covariance
    return np.abs(first + 2 * both * log_odds + second * log_odds**2)


def held_out_reach(line: Line, log_odds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """How far below and above these log-odds the held-out rate of disease may lie."""
    gap = line.intercept + (line.slope - 1) * log_odds
    reach = Z * np.sqrt(line_variance(line, log_odds))
    return np.maximum(reach - gap, reach / 2), np.maximum(reach + gap, reach / 2)
