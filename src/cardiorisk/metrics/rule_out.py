"""The risk below which few of the patients who have the outcome lie."""

import numpy as np

from cardiorisk.metrics.heldout import HeldOut

RULE_OUT_SENSITIVITY = 0.95
DIGITS = 2  # significant ones, so that the threshold is no patient's own risk


def rule_out_threshold(held: HeldOut, risk: np.ndarray) -> float:
    """The held-out risk that a new patient with the outcome exceeds 95 times in 100.

    Of n such risks it is the k-th lowest, with k = floor(0.05 (n + 1)), rounded down. With under
    19 there is none, and it is 0. Repeats are averaged. With censoring, each counts by its weight.
    """
    has_event = held.outcome.event == 1
    by_repeat = [has_event & (held.repeat == each) for each in np.unique(held.repeat)]
    weights = held.outcome.weights
    threshold = np.mean([_order_statistic(risk[each], weights[each]) for each in by_repeat])
    if not threshold:
        return 0.0
    decimals = DIGITS - 1 - int(np.floor(np.log10(threshold)))
    return float(np.floor(threshold * 10.0**decimals) / 10.0**decimals)


def cross_fitted_thresholds(held: HeldOut, risk: np.ndarray) -> np.ndarray:
    """For each entry, the threshold that the other folds of its repeat would set."""
    thresholds, split = np.zeros(len(risk)), held.split
    for number in np.unique(split):
        own = split == number
        others = (held.repeat == held.repeat[own][0]) & ~own
        thresholds[own] = rule_out_threshold(held.where(others), risk[others])
    return thresholds


def _order_statistic(risks: np.ndarray, weights: np.ndarray) -> float:
    if not weights.any():
        return 0.0
    order = np.argsort(risks)
    allowed = round((len(risks) + 1) * (1 - RULE_OUT_SENSITIVITY), 9)
    missed = np.searchsorted(np.cumsum(weights[order] / weights.mean()), allowed, side="right")
    return float(risks[order[missed - 1]]) if missed else 0.0
