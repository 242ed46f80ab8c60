"""Curves on fixed grids, so that none lists single patients."""

from typing import Any

import numpy as np

from cardiorisk.metrics.heldout import HeldOut
from cardiorisk.metrics.intervals import proportion

GRID = np.linspace(0, 1, 101)


def _listed(**curves: np.ndarray) -> dict[str, list[float]]:
    return {name: np.round(values, 5).tolist() for name, values in curves.items()}


def roc_and_precision(held: HeldOut, risk: np.ndarray) -> dict[str, Any] | None:
    """Each fold's curves, averaged as the AUROC is. Precision is the best from a recall on."""
    sensitivities, precisions, split = [], [], held.split
    for number in np.unique(split):
        scores, y = risk[split == number], held.outcome[split == number]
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
    return _listed(
        grid=GRID, sensitivity=np.mean(sensitivities, 0), precision=np.mean(precisions, 0)
    )


def calibration_curve(held: HeldOut, risk: np.ndarray) -> list[dict[str, Any]]:
    """The observed rate in two to ten bands of equal size, of 25 patients or more if possible."""
    bands = int(np.clip(len(risk) / held.repeats // 25, 2, 10))
    band = np.searchsorted(np.quantile(risk, np.arange(1, bands) / bands), risk)
    return [
        {"predicted": float(risk[band == number].mean())}
        | proportion(held.outcome == 1, band == number, held.group, held.repeats)
        for number in np.unique(band)
    ]


def net_benefit(y: np.ndarray, risk: np.ndarray, thresholds: np.ndarray) -> np.ndarray:
    """True positives per patient, less false positives weighed by the threshold's odds."""
    found, wrong = (
        np.sum(y == outcome) - np.searchsorted(np.sort(risk[y == outcome]), thresholds)
        for outcome in (1, 0)
    )
    return (found - wrong * thresholds / (1 - thresholds)) / len(y)


def decision_curves(held: HeldOut, names: list[str]) -> dict[str, Any]:
    highest = min(0.9, max(0.3, 4 * held.outcome.mean()))
    thresholds = GRID[(GRID > 0) & (highest >= GRID)]
    risks = {name: held.risks[name] for name in names} | {"treat all": np.ones(len(held.outcome))}
    curves = {name: net_benefit(held.outcome, risk, thresholds) for name, risk in risks.items()}
    return {"thresholds": thresholds.round(2).tolist(), "net_benefit": _listed(**curves)}


def risk_by_outcome(held: HeldOut, risk: np.ndarray) -> dict[str, list[float]]:
    edges = np.linspace(0, 1, 21)
    healthy, sick = (np.histogram(risk[held.outcome == each], edges)[0] for each in (0, 1))
    return _listed(
        edges=edges, healthy=healthy / max(healthy.sum(), 1), sick=sick / max(sick.sum(), 1)
    )
