"""Shares of patients. With censoring, each patient counts for those whom they stand for."""

import numpy as np

from cardiorisk.metrics.heldout import HeldOut
from cardiorisk.metrics.intervals import Figure, proportion, standard_error, undefined, wilson


def share(held: HeldOut, hits: np.ndarray, among: np.ndarray) -> Figure:
    """With censoring the interval is Wilson's, at the size that gives the estimate's variance."""
    if held.outcome.is_complete:
        return proportion(hits, among, held.group, held.repeats)
    weights = held.outcome.weights * among
    if not weights.any():
        return undefined()
    value, influence = held.mean(hits, among)
    variance = standard_error(influence, held.group) ** 2
    by_group = np.bincount(held.group, weights)
    kish_size = by_group.sum() ** 2 / (by_group @ by_group)  # for a share of 0 or 1
    return wilson(value, value * (1 - value) / variance if variance > 1e-18 else kish_size)


def observed_risk(held: HeldOut) -> Figure:
    """The share with the outcome. Over time it is the Aalen-Johansen estimate at the horizon."""
    return share(held, held.outcome.event == 1, np.ones(len(held.outcome), dtype=bool))
