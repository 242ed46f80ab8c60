"""Curves on fixed grids, so that none lists single patients."""

import numpy as np
from typing_extensions import TypedDict

from cardiorisk.metrics.heldout import HeldOut
from cardiorisk.metrics.intervals import Figure, proportion

GRID = np.linspace(0, 1, 101)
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
    edges: list[float]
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
        scores, y = risk[split == number], held.outcome.event[split == number]
        if y.min() == y.max():
            continue
        level = np.unique(-scores, return_inverse=True)[1]
        found, wrong = np.cumsum(np.bincount(level, y)), np.cumsum(np.bincount(level, 1 - y))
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
    band = np.searchsorted(np.quantile(risk, np.arange(1, bands) / bands), risk)
    return [
        {
            "predicted": float(risk[band == number].mean()),
            **proportion(held.outcome.event == 1, band == number, held.group, held.repeats),
        }
        for number in np.unique(band)
    ]


def net_benefit(y: np.ndarray, risk: np.ndarray, thresholds: np.ndarray) -> np.ndarray:
    """True positives per patient, less false positives weighed by the threshold's odds."""
    found, wrong = (
        np.sum(y == outcome) - np.searchsorted(np.sort(risk[y == outcome]), thresholds)
        for outcome in (1, 0)
    )
    return (found - wrong * thresholds / (1 - thresholds)) / len(y)


def decision_curves(held: HeldOut, names: list[str]) -> DecisionCurves:
    highest = np.clip(4 * held.outcome.prevalence, *DECISION_CURVE_END)
    thresholds = GRID[(GRID > 0) & (highest >= GRID)]
    risks = {name: held.risks[name] for name in names} | {
        "treat all": np.ones(len(held.outcome.event))
    }
    curves = {
        name: _rounded(net_benefit(held.outcome.event, risk, thresholds))
        for name, risk in risks.items()
    }
    return {"thresholds": thresholds.round(2).tolist(), "net_benefit": curves}


def risk_by_outcome(held: HeldOut, risk: np.ndarray) -> RiskHistogram:
    edges = np.linspace(0, 1, 21)
    healthy, sick = (np.histogram(risk[held.outcome.event == each], edges)[0] for each in (0, 1))
    return RiskHistogram(
        edges=_rounded(edges),
        healthy=_rounded(healthy / max(healthy.sum(), 1)),
        sick=_rounded(sick / max(sick.sum(), 1)),
    )
