"""Net benefit: true positives per patient, less false positives weighed by the threshold's odds.

With censoring, the share of true positives is the incidence among the patients who are called
positive, as in Vickers and others (2008).
"""

import numpy as np

from cardiorisk.cohort.outcome import Outcome
from cardiorisk.metrics.heldout import HeldOut
from cardiorisk.metrics.intervals import Figure, normal, standard_error, undefined


def _gain(observed: float, threshold: float) -> float:
    """Of calling one patient positive, where this share of such patients has the outcome."""
    return (observed - threshold) / (1 - threshold)


def net_benefit(outcome: Outcome, risk: np.ndarray, thresholds: np.ndarray) -> np.ndarray:
    def at(threshold: float) -> float:
        called = risk >= threshold
        return called.mean() * _gain(outcome[called].prevalence, threshold) if called.any() else 0.0

    return np.array([at(each) for each in thresholds])


def net_benefit_figure(held: HeldOut, risk: np.ndarray, threshold: float) -> Figure:
    called = risk >= threshold
    if not called.any():
        return normal(0, 0)
    positive = held.where(called)
    if not positive.outcome.weights.any():
        return undefined()
    observed, of_observed = positive.mean(positive.outcome.event)
    gain, share_called = _gain(observed, threshold), called.mean()
    influence = gain * (called - share_called) / len(risk)
    influence[called] += share_called * of_observed / (1 - threshold)
    return normal(share_called * gain, standard_error(influence, held.group))
