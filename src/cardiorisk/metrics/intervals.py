"""Figures with 95% intervals. Groups, not rows, are the independent units throughout."""

import numpy as np
from scipy.special import stdtr, stdtrit
from typing_extensions import TypedDict

from cardiorisk.common.numerics import Z

SIGNIFICANCE = 0.05  # the p-value that goes with a 95% interval


class Figure(TypedDict):
    """All three are None where the figure is undefined."""

    value: float | None
    low: float | None
    high: float | None


class Difference(Figure):
    p: float | None


def undefined() -> Figure:
    return {"value": None, "low": None, "high": None}


def figure(value: float, low: float, high: float) -> Figure:
    return {"value": float(value), "low": float(min(low, value)), "high": float(max(high, value))}


def normal(value: float, error: float) -> Figure:
    return figure(value, value - Z * error, value + Z * error)


def wilson(share: float, size: float) -> Figure:
    centre = share + Z**2 / (2 * size)
    half_width = Z * np.sqrt(max(share * (1 - share), 0) / size + Z**2 / (4 * size**2))
    low, high = np.clip(
        np.array([centre - half_width, centre + half_width]) / (1 + Z**2 / size), 0, 1
    )
    return figure(share, low, high)


def proportion(hits: np.ndarray, among: np.ndarray, group: np.ndarray, repeats: int) -> Figure:
    """Wilson's interval, for as many patients as the groups among these entries amount to."""
    if not among.any():
        return undefined()
    weights = np.bincount(group[among]) / repeats
    return wilson(hits[among].mean(), weights.sum() ** 2 / (weights @ np.ceil(weights)))


def standard_error(influence: np.ndarray, group: np.ndarray) -> float:
    """Of a figure whose error is the sum of these entries' influences."""
    return float(np.linalg.norm(np.bincount(group, influence)))


def corrected_t(differences: np.ndarray, test_to_train: float) -> Difference:
    """The mean of paired differences over folds, by Nadeau and Bengio's corrected resampled t."""
    differences = differences[~np.isnan(differences)]
    if len(differences) < 2:
        return {**undefined(), "p": None}
    mean, freedom = differences.mean(), len(differences) - 1
    error = np.sqrt((1 / len(differences) + test_to_train) * differences.var(ddof=1))
    half_width = stdtrit(freedom, 1 - SIGNIFICANCE / 2) * error
    p = 2 * stdtr(freedom, -abs(mean) / error) if error > 1e-12 else float(abs(mean) < 1e-12)
    return {**figure(mean, mean - half_width, mean + half_width), "p": float(p)}
