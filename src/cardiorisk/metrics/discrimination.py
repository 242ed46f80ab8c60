"""AUROC. Patients are compared only within a fold, and the folds' figures are averaged.

Pooling folds would compare risks from different models, which is biased when events are few. Within
hospitals, a fold's figure is the share of its same-hospital pairs that are in order.
Ties count half. With censoring, it compares those who had the event by the horizon with all who
are known not to have, a competing event included, by their censoring weights.
"""

import numpy as np

from cardiorisk.common.concordance import Concordance, concordance
from cardiorisk.metrics.heldout import HeldOut
from cardiorisk.metrics.intervals import Figure, standard_error, undefined, wilson
from cardiorisk.metrics.uno import uno_concordance


def concordance_by_fold(held: HeldOut, risk: np.ndarray, within_site: bool = False) -> Concordance:
    outcome, site = held.outcome, held.site if within_site else None
    found = concordance(risk, outcome.event, held.split, site, outcome.weights)
    return found._replace(influence=outcome.whole_influence(found.influence))


def discrimination(held: HeldOut, risk: np.ndarray) -> dict[str, Figure]:
    figures = {"auroc": auroc(held, risk)}
    if held.site is not None:
        figures["auroc_within_site"] = auroc(held, risk, within_site=True)
    return figures


def auroc(held: HeldOut, risk: np.ndarray, within_site: bool = False) -> Figure:
    return _with_interval(held, concordance_by_fold(held, risk, within_site))


def concordance_over_time(held: HeldOut, risk: np.ndarray) -> Figure:
    """Uno's."""
    if held.outcome.follow_up is None or not held.outcome.follow_up.reaches_horizon:
        return undefined()
    return _with_interval(held, uno_concordance(risk, held.outcome.follow_up, held.split))


def _with_interval(held: HeldOut, found: Concordance) -> Figure:
    """Wilson's interval, at the size that gives DeLong's variance, so that it is never empty."""
    if np.isnan(found.value):
        return undefined()
    rarer = max(min(held.outcome.distinct(held.group)), 1)
    variance = standard_error(found.influence, held.group) ** 2
    size = found.value * (1 - found.value) / variance if variance > 1e-18 else rarer
    # With few events, a small variance is mostly luck.
    return wilson(found.value, min(size, rarer * (1 + np.sqrt(rarer) / 2)))
