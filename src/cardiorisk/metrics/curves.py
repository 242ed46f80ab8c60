"""Curves on fixed grids, so that none lists single patients."""

from dataclasses import replace

import numpy as np
from typing_extensions import TypedDict

from cardiorisk.metrics.grouping import SafeGrouping, patient_weights
from cardiorisk.metrics.heldout import HeldOut
from cardiorisk.metrics.intervals import Figure
from cardiorisk.metrics.net_benefit import net_benefit
from cardiorisk.metrics.shares import observed_risk

GRID = np.arange(101) / 100  # by division, so that 0.35 is the very number that a user would type
PATIENTS_PER_BAND = 25  # fewer make a band's observed rate mostly noise
MOST_BANDS = 10
# A decision curve ends at four times the prevalence, within these: nobody acts only above that.
DECISION_CURVE_END = (0.3, 0.9)


class RocCurves(TypedDict):
    grid: list[float]
    sensitivity: list[float]  # at each false positive rate in `grid`
    precision: list[float]  # at each recall in `grid`


class CalibrationBand(Figure):
    predicted: float


class DecisionCurves(TypedDict):
    thresholds: list[float]
    net_benefit: dict[str, list[float]]


class RiskHistogram(TypedDict):
    edges: list[float]  # uneven where sparse bins are merged
    healthy: list[float]
    sick: list[float]


def _rounded(values: np.ndarray) -> list[float]:
    return np.round(values, 5).tolist()


def band_count(patients: float) -> int:
    return int(np.clip(patients // PATIENTS_PER_BAND, 2, MOST_BANDS))


def roc_and_precision(held: HeldOut, risk: np.ndarray) -> RocCurves | None:
    """Each fold's curves, averaged as the AUROC is. Precision is the best from a recall on."""
    sensitivities, precisions, split = [], [], held.split
    for number in np.unique(split):
        known = (split == number) & (held.outcome.weights > 0)
        scores, y, weights = risk[known], held.outcome.event[known], held.outcome.weights[known]
        if y.all() or not y.any():
            continue
        level = np.unique(-scores, return_inverse=True)[1]
        found, wrong = (np.cumsum(np.bincount(level, weights * each)) for each in (y, 1 - y))
        recall = found / found[-1]
        sensitivities.append(np.interp(GRID, np.append(0, wrong / wrong[-1]), np.append(0, recall)))
        best = np.maximum.accumulate((found / (found + wrong))[::-1])[::-1]
        precisions.append(best[np.searchsorted(recall, GRID - 1e-12)])
    if not precisions:
        return None
    return RocCurves(
        grid=_rounded(GRID),
        sensitivity=_rounded(np.mean(sensitivities, 0)),
        precision=_rounded(np.mean(precisions, 0)),
    )


def calibration_curve(held: HeldOut, risk: np.ndarray) -> list[CalibrationBand]:
    """The observed rate in two to ten bands of equal size, of 25 patients or more if possible."""
    bands = band_count(len(risk) / held.repeats)
    cuts = np.nextafter(np.quantile(risk, np.arange(1, bands) / bands), np.inf)
    sizes_alone = SafeGrouping(np.zeros(len(risk), dtype=int), patient_weights(held.patient))
    band = sizes_alone.bins(risk, np.array([0, *cuts, 1])).codes  # tied risks can leave one tiny
    outcomes_alone = replace(held, risks={})
    found: list[CalibrationBand] = [
        {"predicted": float(risk[rows].mean()), **observed_risk(outcomes_alone.where(rows))}
        for rows in (band == number for number in np.unique(band))
    ]
    return [each for each in found if each["value"] is not None]


def decision_curves(held: HeldOut, names: list[str]) -> DecisionCurves:
    highest = np.clip(4 * held.outcome.prevalence, *DECISION_CURVE_END)
    thresholds = GRID[(GRID > 0) & (highest >= GRID)]
    risks = {name: held.risks[name] for name in names} | {
        "treat all": np.ones(len(held.outcome.event))
    }
    curves = {
        name: _rounded(net_benefit(held.outcome, risk, thresholds)) for name, risk in risks.items()
    }
    return {"thresholds": thresholds.tolist(), "net_benefit": curves}


def risk_by_outcome(held: HeldOut, risk: np.ndarray) -> RiskHistogram:
    grouping = SafeGrouping(held.outcome.strata, patient_weights(held.patient))
    edges, codes = grouping.bins(risk, GRID[::5])
    outcome = held.outcome
    healthy, sick = (
        np.bincount(codes, outcome.weights * (outcome.event == each), len(edges) - 1)
        for each in (0, 1)
    )
    return RiskHistogram(
        edges=_rounded(edges),
        healthy=_rounded(healthy / max(healthy.sum(), 1)),
        sick=_rounded(sick / max(sick.sum(), 1)),
    )
