"""Paired differences between methods, and which cannot be told apart from the best."""

import numpy as np
from typing_extensions import TypedDict

from cardiorisk.metrics.discrimination import concordance_by_fold, discrimination
from cardiorisk.metrics.heldout import HeldOut
from cardiorisk.metrics.intervals import SIGNIFICANCE, Difference, undefined
from cardiorisk.metrics.losses import brier, squared_errors
from cardiorisk.resampling.plans import SplitPlan

RANKINGS = ("auroc_within_site", "auroc", "brier")


class Comparison(TypedDict):
    ranked_by: str
    ranking: list[str]
    best: str
    tied_with_best: list[str]
    differences: dict[str, Difference]  # from the best


def _by_split(held: HeldOut, name: str, metric: str) -> tuple[np.ndarray, np.ndarray]:
    """A metric in each split, and each entry's influence on their mean."""
    risk = held.risks[name]
    if metric == "brier":
        errors = squared_errors(risk, held.outcome.event)
        return held.mean_by_split(errors), held.mean(errors)[1]
    found = concordance_by_fold(held, risk, within_site=metric == "auroc_within_site")
    return found.by_fold, found.influence


def difference(plan: SplitPlan, held: HeldOut, name: str, other: str, metric: str) -> Difference:
    """`name` minus `other` in one of `RANKINGS`, by the paired test that suits the plan."""
    ours, influence = _by_split(held, name, metric)
    theirs, their_influence = _by_split(held, other, metric)
    return plan.paired_test(ours - theirs, influence - their_influence, held.group)


def compare(plan: SplitPlan, held: HeldOut, names: list[str]) -> Comparison:
    """Rank by the first of `RANKINGS` that is defined, and test each method against the best."""
    metrics = {
        name: discrimination(held, held.risks[name]) | {"brier": brier(held, held.risks[name])}
        for name in names
    }
    first = metrics[names[0]]
    metric = next(name for name in RANKINGS if first.get(name, undefined())["value"] is not None)
    sign = 1 if metric == "brier" else -1
    ranking = sorted(metrics, key=lambda name: sign * (metrics[name][metric]["value"] or 0))
    gaps = {name: difference(plan, held, name, ranking[0], metric) for name in ranking[1:]}
    tied = [name for name, gap in gaps.items() if gap["p"] is None or gap["p"] >= SIGNIFICANCE]
    return Comparison(
        ranked_by=metric, ranking=ranking, best=ranking[0], tied_with_best=tied, differences=gaps
    )
