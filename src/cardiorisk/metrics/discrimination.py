"""AUROC. Patients are compared only within a fold, and the folds' figures are averaged.

Pooling folds would compare risks from different models, which is biased when events are few. Within
hospitals, a fold's figure is the share of its same-hospital pairs that are in order.
Ties count half.
"""

import numpy as np

from cardiorisk.common.concordance import Concordance, concordance
from cardiorisk.metrics.heldout import HeldOut
from cardiorisk.metrics.intervals import Figure, standard_error, undefined, wilson


def concordance_by_fold(held: HeldOut, risk: np.ndarray, within_site: bool = False) -> Concordance:
    return concordance(risk, held.outcome.event, held.split, held.site if within_site else None)


def discrimination(held: HeldOut, risk: np.ndarray) -> dict[str, Figure]:
    figures = {"auroc": auroc(held, risk)}
    if held.site is not None:
        figures["auroc_within_site"] = auroc(held, risk, within_site=True)
    return figures


def auroc(held: HeldOut, risk: np.ndarray, within_site: bool = False) -> Figure:
    """Its interval is Wilson's, at the size that gives DeLong's variance, so it is never empty."""
    found = concordance_by_fold(held, risk, within_site)
    if np.isnan(found.value):
        return undefined()
    rarer = min(held.outcome.distinct(held.group))
    variance = standard_error(found.influence, held.group) ** 2
    size = found.value * (1 - found.value) / variance if variance > 1e-18 else rarer
    # With few events, a small variance is mostly luck.
    return wilson(found.value, min(size, rarer * (1 + np.sqrt(rarer) / 2)))
