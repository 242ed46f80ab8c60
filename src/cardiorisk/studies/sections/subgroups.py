"""One model's figures by sex, age band and hospital."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from cardiorisk.cohort.cohort import Cohort
from cardiorisk.common.privacy import SMALLEST_CELL
from cardiorisk.metrics.classification import Classification, classification
from cardiorisk.metrics.discrimination import auroc
from cardiorisk.metrics.heldout import HeldOut
from cardiorisk.metrics.intervals import Figure
from cardiorisk.metrics.losses import brier

AGE_BANDS = {"under 50": (0, 50), "50 to 59": (50, 60), "60 and over": (60, 200)}
MOST_SITES_SHOWN = 30
MOST_SEXES = 4  # a column with more categories is something else


class GroupFigures(Classification):
    name: str
    patients: int
    events: int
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
        "mean_risk": float(risk.mean()),
        "auroc": auroc(held.pooled(), risk),
        "brier": brier(held, risk),
        **classification(held, risk >= threshold),
    }


def subgroups(cohort: Cohort, held: HeldOut, name: str, threshold: float) -> list[Subgroup]:
    return [
        {"by": by, **group_figures(label, held.where(entries), name, threshold)}
        for by, label, patients in _groups(cohort)
        if (entries := patients[held.patient]).any() and patients.sum() >= SMALLEST_CELL
    ]


def _groups(cohort: Cohort) -> Iterator[tuple[str, str, np.ndarray]]:
    for column in cohort.codebook.columns:
        values = cohort.X[column.name]
        if column.name.lower() in ("sex", "gender") and len(column.categories) <= MOST_SEXES:
            for label in column.categories:
                yield column.name, label, (values == label).to_numpy()
        elif column.name == "age" and column.is_field:
            for label, (low, high) in AGE_BANDS.items():
                yield "age", label, values.between(low, high, inclusive="left").to_numpy()
        elif column.name.lower() == "age" and column.kind == "number":
            third = pd.qcut(values, 3, duplicates="drop", precision=0)
            for band in third.cat.categories:
                yield column.name, f"up to {band.right:g}", (third == band).to_numpy()
    if cohort.site is not None:
        for label in sorted(cohort.site.value_counts().index[:MOST_SITES_SHOWN]):
            yield "site", str(label), (cohort.site == label).to_numpy()
