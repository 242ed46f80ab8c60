"""One model's figures by sex, age band and hospital."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from cardiorisk.cohort.cohort import Cohort
from cardiorisk.metrics.classification import Classification, shareable_classification
from cardiorisk.metrics.discrimination import auroc
from cardiorisk.metrics.grouping import UNKNOWN, Bins, Groups, SafeGrouping
from cardiorisk.metrics.heldout import HeldOut
from cardiorisk.metrics.intervals import Figure
from cardiorisk.metrics.losses import brier
from cardiorisk.metrics.shares import observed_risk
from cardiorisk.studies.sections.groups import (
    category_groups,
    measurement_bins,
    site_groups,
)

AGE_CUTS = (50, 60)  # years; an age of unknown unit is cut into thirds
MOST_SEXES = 4  # a column with more categories is something else


class GroupFigures(Classification):
    name: str
    patients: int
    events: int
    observed: Figure  # the share with the outcome, allowing for any censoring
    mean_risk: float
    auroc: Figure
    brier: Figure


class Subgroup(GroupFigures):
    by: str


def group_figures(label: str, held: HeldOut, name: str, threshold: float) -> GroupFigures:
    """Its AUROC pools each repeat's folds, since a small group has few pairs within one."""
    risk = held.risks[name]
    return {
        "name": label,
        "patients": len(risk) // held.repeats,
        "events": held.outcome.events // held.repeats,
        "observed": observed_risk(held),
        "mean_risk": float(risk.mean()),
        "auroc": auroc(held.pooled(), risk),
        "brier": brier(held, risk),
        **shareable_classification(held, risk >= threshold),
    }


def subgroups(cohort: Cohort, held: HeldOut, name: str, threshold: float) -> list[Subgroup]:
    return [
        {"by": by, **group_figures(label, held.where(entries), name, threshold)}
        for by, groups in _divisions(cohort)
        if len(groups.labels) > 1
        for at, label in enumerate(groups.labels)
        if (entries := groups.codes[held.patient] == at).any()
    ]


def _divisions(cohort: Cohort) -> Iterator[tuple[str, Groups]]:
    grouping = SafeGrouping.of(cohort)
    for column, values in zip(cohort.codebook.columns, cohort.matrix.T, strict=True):
        name, known = column.name.lower(), ~np.isnan(values)
        if name in ("sex", "gender") and 0 < len(column.categories) <= MOST_SEXES:
            yield column.name, category_groups(grouping, column, values)
        elif name == "age" and column.is_measurement and known.any():
            cuts = AGE_CUTS if column.is_field else np.quantile(values[known], [1 / 3, 2 / 3])
            yield column.name, _bands(measurement_bins(grouping, values), list(cuts))
    if sites := site_groups(cohort):
        yield "site", sites


def _bands(bins: Bins, cuts: list[float]) -> Groups:
    """Cut at the histogram's nearest edges, so that no band differs from its bins by a few."""
    inner = bins.edges[1:-1]
    if not inner.size:
        return Groups([], bins.codes)
    chosen = sorted({int(np.abs(inner - cut).argmin()) for cut in cuts})
    edges = inner[chosen].tolist()
    labels = [
        f"under {edges[0]:g}",
        *(f"{low:g} to under {high:g}" for low, high in pairwise(edges)),
        f"{edges[-1]:g} and over",
    ]
    return Groups(
        labels, np.where(bins.codes == UNKNOWN, UNKNOWN, np.searchsorted(chosen, bins.codes))
    )
