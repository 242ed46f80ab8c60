"""Calibration of the pooled risks: intercept and slope, a smooth curve, observed over expected."""

import numpy as np
from typing_extensions import TypedDict

from cardiorisk.common.numerics import Z, expit, logit
from cardiorisk.common.privacy import SMALLEST_CELL
from cardiorisk.estimators.newton import fit_logistic, with_intercept
from cardiorisk.metrics.heldout import HeldOut
from cardiorisk.metrics.intervals import Figure, figure, normal, standard_error, undefined
from cardiorisk.metrics.losses import MARGIN

# The quantiles of the log-odds at which Harrell puts a spline's knots, for three and for four.
FEW_KNOTS, MORE_KNOTS = (0.1, 0.5, 0.9), (0.05, 0.35, 0.65, 0.95)
FEWEST_FOR_A_CURVE, FEWEST_FOR_MORE_KNOTS = 20, 100  # patients of each outcome
CURVE_POINTS = 60
CURVE_TAIL = 0.01  # of the risks at each end, where the curve is not drawn


class SmoothCalibration(TypedDict):
    predicted: list[float]
    observed: list[float]
    low: list[float]  # a pointwise 95% band
    high: list[float]


def calibration_line(
    held: HeldOut, log_odds: np.ndarray, with_slope: bool = True
) -> tuple[np.ndarray, np.ndarray] | None:
    """Regress the outcome on the log-odds: intercept and slope, and their robust covariance.

    Without a slope it is fixed at 1. None if the outcomes are separated or the risks constant.
    """
    y, known = held.outcome.event, held.outcome.weights > 0
    sick, healthy = log_odds[known & (y == 1)], log_odds[known & (y == 0)]
    if not sick.size or not healthy.size:
        return None
    if with_slope and (sick.min() >= healthy.max() or sick.max() <= healthy.min()):
        return None
    design = with_intercept(log_odds)[:, : 1 + with_slope]
    offset = 0.0 if with_slope else log_odds
    start = np.array([logit(held.outcome.prevalence) - np.mean(offset), 0])[: 1 + with_slope]
    return _robust_fit(held, design, offset, start)


def _robust_fit(
    held: HeldOut, design: np.ndarray, offset: np.ndarray | float, start: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """A logistic regression's coefficients, and their sandwich covariance over the groups."""
    outcome = held.outcome
    fit = fit_logistic(design, outcome.event, offset=offset, weights=outcome.weights, start=start)
    residual = outcome.weights * (outcome.event - expit(design @ fit.coefficients + offset))
    influences = (outcome.whole_influence(residual * column) for column in design.T)
    scores = np.array([np.bincount(held.group, each) for each in influences])
    spread = np.linalg.solve(fit.hessian, scores)
    return fit.coefficients, spread @ spread.T


def calibration(held: HeldOut, risk: np.ndarray) -> dict[str, Figure]:
    """The slope is ideally 1. The intercept, found with the slope fixed at 1, is ideally 0."""
    figures = {}
    for name, with_slope in (("calibration_intercept", False), ("calibration_slope", True)):
        line = calibration_line(held, logit(risk, MARGIN), with_slope)
        figures[name] = undefined() if line is None else normal(line[0][-1], line[1][-1, -1] ** 0.5)
    return figures


def observed_over_expected(held: HeldOut, risk: np.ndarray) -> Figure:
    """Observed over mean predicted risk; ideally 1. The interval is robust, on the log scale."""
    if not held.outcome.weights @ held.outcome.event or not risk.any():
        return undefined()
    observed, influence = held.mean(held.outcome.event)
    error = standard_error(influence / observed - (risk - risk.mean()) / risk.sum(), held.group)
    return figure(*(observed / risk.mean() * np.exp(np.array([0, -Z, Z]) * error)))


def smooth_calibration(held: HeldOut, risk: np.ndarray) -> SmoothCalibration | None:
    """The outcome regressed on a restricted cubic spline of the log-odds.

    None if the patients or the distinct risks are too few for one.
    """
    rarer, log_odds = min(held.outcome.distinct(held.group)), logit(risk, MARGIN)
    knots = np.quantile(log_odds, MORE_KNOTS if rarer >= FEWEST_FOR_MORE_KNOTS else FEW_KNOTS)
    if rarer < FEWEST_FOR_A_CURVE or not np.diff(knots).all():
        return None
    design = _spline_basis(log_odds, knots)
    if np.linalg.matrix_rank(design) < len(knots) or calibration_line(held, log_odds) is None:
        return None
    start = np.append(logit(held.outcome.prevalence), np.zeros(len(knots) - 1))
    coefficients, covariance = _robust_fit(held, design, 0.0, start)
    tail = max(CURVE_TAIL, SMALLEST_CELL * held.repeats / len(risk))
    ends = [float(f"{each:.2g}") for each in np.quantile(risk, [tail, 1 - tail])]
    predicted = np.linspace(ends[0], min(ends[1], 1 - CURVE_TAIL), CURVE_POINTS).round(5)
    points = _spline_basis(logit(predicted, MARGIN), knots)
    centre = points @ coefficients
    margin = Z * np.sqrt(np.abs(np.einsum("ij,jk,ik->i", points, covariance, points)))
    observed, low, high = expit(np.array([centre, centre - margin, centre + margin])).round(5)
    return SmoothCalibration(
        predicted=predicted.tolist(),
        observed=observed.tolist(),
        low=low.tolist(),
        high=high.tolist(),
    )


def _spline_basis(x: np.ndarray, knots: np.ndarray) -> np.ndarray:
    """1, x, and a term for each further knot: cubic between the knots, straight beyond them."""
    cubes = np.maximum(x[:, None] - knots, 0) ** 3
    scaled = (cubes[:, :-1] - cubes[:, -1:]) / (knots[-1] - knots[:-1])
    return with_intercept(np.column_stack([x, scaled[:, :-1] - scaled[:, -1:]]))
