"""What a journal asks of one model's predictions, whether cross-validated or external."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from cardiorisk.clinical.guidelines import GUIDELINES
from cardiorisk.cohort.cohort import Cohort
from cardiorisk.common.privacy import SMALLEST_CELL
from cardiorisk.metrics import curves
from cardiorisk.metrics.classification import classification, confusion
from cardiorisk.metrics.discrimination import auroc
from cardiorisk.metrics.heldout import HeldOut
from cardiorisk.metrics.intervals import mean_loss
from cardiorisk.metrics.summary import all_metrics
from cardiorisk.resampling.comparison import difference

THRESHOLDS = (0.05, 0.1, 0.15, 0.2, 0.3, 0.5, 0.7, 0.85)
AGE_BANDS = {"under 50": (0, 50), "50 to 59": (50, 60), "60 and over": (60, 200)}
MOST_SITES_SHOWN = 30


def clinical_validation(
    cohort: Cohort, held: HeldOut, name: str, threshold: float, rule_out: np.ndarray
) -> dict[str, Any]:
    """`held` may hold guideline scores too. `rule_out` has each entry's training threshold."""
    risk = held.risks[name]
    scores = [each for each in held.risks if each in GUIDELINES and each != name]
    return {
        "method": name,
        "confusion": confusion(held, risk >= threshold),
        "calibration_curve": curves.calibration_curve(held, risk),
        "decision_curves": curves.decision_curves(held, [name, *scores]),
        "risk_by_outcome": curves.risk_by_outcome(held, risk),
        "thresholds": [_at(held, risk, each) for each in sorted({*THRESHOLDS, threshold})],
        "rule_out": _at(held, risk, rule_out),
        "subgroups": [
            {"by": by, "name": label} | group_figures(held.where(entries), name, threshold)
            for by, label, patients in _subgroups(cohort)
            if (entries := patients[held.patient]).any() and patients.sum() >= SMALLEST_CELL
        ],
        "guidelines": {
            each: {
                "label": GUIDELINES[each].label,
                "metrics": all_metrics(held, held.risks[each], threshold),
                "added_auroc": difference(held, name, each, "auroc"),
                "added_brier": difference(held, name, each, "brier"),
            }
            for each in scores
        },
    }


def _at(held: HeldOut, risk: np.ndarray, threshold: float | np.ndarray) -> dict[str, Any]:
    called = risk >= threshold
    return {"threshold": float(np.mean(threshold)), "below": float(1 - called.mean())} | (
        classification(held, called)
    )


def group_figures(held: HeldOut, name: str, threshold: float) -> dict[str, Any]:
    """Its AUROC pools each repeat's folds, since a small group has few pairs within one."""
    risk = held.risks[name]
    return {
        "patients": len(risk) // held.repeats,
        "events": int(held.outcome.sum()) // held.repeats,
        "mean_risk": float(risk.mean()),
        "auroc": auroc(replace(held, fold=np.zeros_like(held.fold)), risk),
        "brier": mean_loss((risk - held.outcome) ** 2, held.group),
    } | classification(held, risk >= threshold)


def _subgroups(cohort: Cohort) -> Iterator[tuple[str, str, np.ndarray]]:
    for column in cohort.codebook.columns:
        values = cohort.X[column.name]
        if column.name.lower() in ("sex", "gender") and len(column.categories) <= 4:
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
