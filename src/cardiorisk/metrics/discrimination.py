"""AUROC. Patients are compared only within a fold, and the folds' figures are averaged.

Pooling folds would compare risks from different models, which is biased when events are few. Within
hospitals, a fold's figure is the share of its same-hospital pairs that are in order.
Ties count half.
"""

from typing import NamedTuple

import numpy as np

from cardiorisk.metrics.heldout import HeldOut
from cardiorisk.metrics.intervals import Figure, standard_error, undefined, wilson


class Concordance(NamedTuple):
    by_fold: np.ndarray  # NaN for a fold with no pair
    value: float
    influence: np.ndarray  # of each entry, as in DeLong's method


def concordance(held: HeldOut, risk: np.ndarray, within_site: bool = False) -> Concordance:
    split, y = held.split, held.outcome
    cell = (
        split if held.site is None or not within_site else split * (held.site.max() + 1) + held.site
    )
    order = np.lexsort((risk, cell))
    new_cell = np.diff(cell[order], prepend=-1) != 0
    tie = np.empty(len(y), dtype=int)  # entries of one cell with equal risk
    tie[order] = np.cumsum(new_cell | (np.diff(risk[order], prepend=-1) != 0)) - 1
    first_tie = np.zeros(cell.max() + 1, dtype=int)
    first_tie[cell[order][new_cell]] = tie[order][new_cell]

    def below(counted: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For each entry, how many of those counted lie below it in its cell, and in all."""
        sizes = np.bincount(tie, counted)
        before = np.cumsum(sizes) - sizes
        return (before + sizes / 2)[tie] - before[first_tie][cell], np.bincount(cell, counted)[cell]

    (healthy_below, healthy), (sick_below, sick) = below(1 - y), below(y)
    ordered = np.where(y == 1, healthy_below, sick - sick_below)
    pairs = np.where(y == 1, healthy, sick)
    totals = np.bincount(split, pairs * y)
    totals = np.where(totals > 0, totals, np.nan)
    by_fold = np.bincount(split, ordered * y) / totals
    folds = np.count_nonzero(~np.isnan(by_fold))
    value = np.nansum(by_fold) / folds if folds else np.nan
    influence = np.nan_to_num((ordered - value * pairs) / totals[split] / max(folds, 1))
    return Concordance(by_fold, float(value), influence)


def auroc(held: HeldOut, risk: np.ndarray, within_site: bool = False) -> Figure:
    """Its interval is Wilson's, at the size that gives DeLong's variance, so it is never empty."""
    found = concordance(held, risk, within_site)
    if np.isnan(found.value):
        return undefined()
    rarer = min(len(np.unique(held.group[held.outcome == outcome])) for outcome in (0, 1))
    variance = standard_error(found.influence, held.group) ** 2
    size = found.value * (1 - found.value) / variance if variance > 1e-18 else rarer
    # With few events, a small variance is mostly luck.
    return wilson(found.value, min(size, rarer * (1 + np.sqrt(rarer) / 2)))
