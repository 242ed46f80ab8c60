"""Paired differences between methods, and which cannot be told apart from the best."""

from typing import Any

import numpy as np
from scipy.special import ndtr

from cardiorisk.metrics.discrimination import concordance
from cardiorisk.metrics.heldout import HeldOut
from cardiorisk.metrics.intervals import (
    Difference,
    Figure,
    corrected_t,
    normal,
    standard_error,
    undefined,
)

RANKINGS = ("auroc_within_site", "auroc", "brier")


def _by_fold(held: HeldOut, name: str, metric: str) -> tuple[np.ndarray, np.ndarray]:
    """A metric in each fold, and each entry's influence on their mean."""
    risk = held.risks[name]
    if metric.startswith("auroc"):
        found = concordance(held, risk, metric == "auroc_within_site")
        return found.by_fold, found.influence
    values = (risk >= 0.5) == held.outcome if metric == "accuracy" else (risk - held.outcome) ** 2
    by_fold = np.bincount(held.split, values) / np.maximum(np.bincount(held.split), 1)
    return by_fold, (values - values.mean()) / len(values)


def difference(held: HeldOut, name: str, other: str, metric: str) -> Difference:
    """`name` minus `other`: the corrected resampled t over folds, or DeLong's test on one set."""
    (ours, influence), (theirs, their_influence) = (
        _by_fold(held, each, metric) for each in (name, other)
    )
    if held.fold.max() > 0:
        return corrected_t(ours - theirs, 1 / held.fold.max())
    value, error = np.mean(ours - theirs), standard_error(influence - their_influence, held.group)
    if np.isnan(value):
        return {**undefined(), "p": None}
    return {**normal(value, error), "p": float(2 * ndtr(-abs(value) / error)) if error else 1.0}


def compare(held: HeldOut, metrics: dict[str, dict[str, Figure]]) -> dict[str, Any]:
    """Rank by the first of `RANKINGS` that is defined, and test each method against the best."""
    first = next(iter(metrics.values()))
    metric = next(name for name in RANKINGS if first.get(name, undefined())["value"] is not None)
    sign = 1 if metric == "brier" else -1
    ranking = sorted(metrics, key=lambda name: sign * (metrics[name][metric]["value"] or 0))
    gaps = {name: difference(held, name, ranking[0], metric) for name in ranking[1:]}
    return {
        "ranked_by": metric,
        "ranking": ranking,
        "best": ranking[0],
        "tied_with_best": [
            name for name, gap in gaps.items() if gap["p"] is None or gap["p"] >= 0.05
        ],
        "differences": gaps,
    }
