"""The cohort in aggregate: baseline table, gaps, distributions and correlations."""

from typing import Any

import numpy as np
import pandas as pd

from cardiorisk.cohort.codebook import Column
from cardiorisk.cohort.cohort import Cohort
from cardiorisk.common.privacy import SMALLEST_CELL

MOST_DRAWN = 16
MOST_CATEGORIES = 8


def describe(cohort: Cohort) -> dict[str, Any]:
    X, y = cohort.matrix, cohort.y.to_numpy()
    columns = [
        _column(column, values, y)
        for column, values in zip(cohort.codebook.columns, X.T, strict=True)
    ]
    by_difference = sorted(range(len(columns)), key=lambda at: -(columns[at]["difference"] or 0))
    drawn = sorted(at for at in by_difference[:MOST_DRAWN] if columns[at]["difference"] is not None)
    ordered = [at for at in drawn if _is_ordered(cohort.codebook.columns[at])]
    every = max(1, len(y) // 20_000)
    ranks = pd.DataFrame(np.column_stack([X[::every, ordered], y[::every]])).rank()
    return {
        "columns": columns,
        "drawn": drawn,
        "correlation": {
            "names": [columns[at]["name"] for at in ordered] + ["disease"],
            "values": ranks.corr(min_periods=10).round(3).to_numpy().tolist(),
        },
        "sites": _sites(cohort),
    }


def _is_ordered(column: Column) -> bool:
    return column.is_field or len(column.categories) <= 2


def _column(column: Column, values: np.ndarray, y: np.ndarray) -> dict[str, Any]:
    known = ~np.isnan(values)
    healthy, sick = (values[known & (y == outcome)] for outcome in (0, 1))
    unit = column.field.unit if column.field else column.unit
    about = {
        "name": column.name,
        "label": column.label,
        "unit": unit,
        "missing": int((~known).sum()),
    }
    if min(len(healthy), len(sick)) < SMALLEST_CELL:
        return about | {"difference": None}
    if not column.is_measurement:
        return about | _categories(column, healthy, sick)
    spread = np.sqrt((healthy.var(ddof=1) + sick.var(ddof=1)) / 2)
    distinct = np.unique(values[known])
    low, high = np.quantile(values[known], [0.01, 0.99])
    edges = np.histogram_bin_edges([low, high], 14)
    if len(distinct) <= 31 and not (distinct % 1).any() and np.ptp(distinct) <= 31:
        edges = np.arange(distinct[0] - 0.5, distinct[-1] + 1)
    groups = {
        name: {
            "mean": float(part.mean()),
            "sd": float(part.std(ddof=1)),
            "shares": (np.histogram(np.clip(part, *edges[[0, -1]]), edges)[0] / len(part)).tolist(),
        }
        for name, part in (("healthy", healthy), ("sick", sick))
    }
    difference = abs(sick.mean() - healthy.mean()) / spread if spread else 0.0
    return about | groups | {"edges": edges.tolist(), "difference": float(difference)}


def _categories(column: Column, healthy: np.ndarray, sick: np.ndarray) -> dict[str, Any]:
    size = int(max(healthy.max(), sick.max())) + 1
    counts = np.array([np.bincount(part.astype(int), minlength=size) for part in (healthy, sick)])
    totals = counts.sum(axis=0)
    common = np.argsort(-totals, kind="stable")[:MOST_CATEGORIES]
    shown = np.sort(common[totals[common] >= (1 if column.is_field else SMALLEST_CELL)])
    labels, rest = [column.show(code) for code in shown], np.delete(counts, shown, 1).sum(axis=1)
    counts = counts[:, shown]
    if rest.any():
        labels, counts = [*labels, "all others"], np.column_stack([counts, rest])
    shares = counts / counts.sum(axis=1, keepdims=True)
    spread = np.sqrt((shares * (1 - shares)).mean(axis=0))
    groups = {
        name: {"counts": counts[at].tolist(), "shares": shares[at].tolist()}
        for at, name in enumerate(("healthy", "sick"))
    }
    difference = np.max(np.abs(shares[1] - shares[0]) / np.maximum(spread, 0.01))
    return groups | {"categories": labels, "difference": float(difference)}


def _sites(cohort: Cohort) -> list[dict[str, Any]]:
    if cohort.site is None:
        return []
    gaps = cohort.X.isna().groupby(cohort.site).mean()
    return [
        {
            "name": str(name),
            "patients": len(y),
            "events": int(y.sum()),
            "missing": gaps.loc[name].round(4).tolist(),
        }
        for name, y in cohort.y.groupby(cohort.site)
    ]
