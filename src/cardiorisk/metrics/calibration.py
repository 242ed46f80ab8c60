"""Calibration intercept and slope, by logistic regression on the pooled log-odds."""

import numpy as np

from cardiorisk.common.numerics import expit, logit
from cardiorisk.estimators.newton import fit_logistic, with_intercept
from cardiorisk.metrics.heldout import HeldOut
from cardiorisk.metrics.intervals import Figure, normal, undefined
from cardiorisk.metrics.losses import MARGIN


def calibration_line(
    held: HeldOut, log_odds: np.ndarray, with_slope: bool = True
) -> tuple[np.ndarray, np.ndarray] | None:
    """Regress the outcome on the log-odds: intercept and slope, and their robust covariance.

    Without a slope it is fixed at 1. None if the outcomes are separated or the risks constant.
    """
    y = held.outcome.event
    if y.min() == y.max():
        return None
    sick, healthy = log_odds[y == 1], log_odds[y == 0]
    if with_slope and (sick.min() >= healthy.max() or sick.max() <= healthy.min()):
        return None
    design = with_intercept(log_odds)[:, : 1 + with_slope]
    offset = 0.0 if with_slope else log_odds
    start = np.array([logit(y.mean()) - np.mean(offset), 0])[: 1 + with_slope]
    fit = fit_logistic(design, y, offset=offset, start=start)
    residual = y - expit(design @ fit.coefficients + offset)
    scores = np.array([np.bincount(held.group, residual * column) for column in design.T])
    spread = np.linalg.solve(fit.hessian, scores)
    return fit.coefficients, spread @ spread.T


def calibration(held: HeldOut, risk: np.ndarray) -> dict[str, Figure]:
    """The slope is ideally 1. The intercept, found with the slope fixed at 1, is ideally 0."""
    figures = {}
    for name, with_slope in (("calibration_intercept", False), ("calibration_slope", True)):
        line = calibration_line(held, logit(risk, MARGIN), with_slope)
        figures[name] = undefined() if line is None else normal(line[0][-1], line[1][-1, -1] ** 0.5)
    return figures
