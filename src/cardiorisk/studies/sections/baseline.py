"""The cohort in aggregate: baseline table, gaps, distributions and correlations."""

from typing import NotRequired

import numpy as np
import pandas as pd
from typing_extensions import TypedDict

from cardiorisk.cohort.codebook import Column
from cardiorisk.cohort.cohort import Cohort
from cardiorisk.common.privacy import SMALLEST_CELL

MOST_DRAWN = 16  # columns: a page of plots
MOST_CATEGORIES = 8  # the rest are listed together
ROWS_CORRELATED = 20_000  # enough for two decimals
FEWEST_PAIRS = 10  # for a correlation
BINS, MOST_WHOLE_BINS = 14, 31


class ColumnByOutcome(TypedDict):
    shares: list[float]  # by bin or category
    mean: NotRequired[float]
    sd: NotRequired[float]
    counts: NotRequired[list[int]]


class ColumnDistribution(TypedDict):
    difference: float | None  # standardised; None if there are too few values to describe
    healthy: NotRequired[ColumnByOutcome]
    sick: NotRequired[ColumnByOutcome]
    edges: NotRequired[list[float]]
    categories: NotRequired[list[str]]


class BaselineRow(ColumnDistribution):
    name: str
    label: str
    unit: str
    missing: int


class Correlations(TypedDict):
    names: list[str]
    values: list[list[float | None]]


class SiteCounts(TypedDict):
    name: str
    patients: int
    events: int
    missing: list[float]  # each column's share


class BaselineTable(TypedDict):
    columns: list[BaselineRow]
    drawn: list[int]  # the columns that differ most between the outcomes
    correlation: Correlations
    sites: list[SiteCounts]


def baseline_table(cohort: Cohort) -> BaselineTable:
    X, y = cohort.matrix, cohort.outcome.event
    columns = [
        _column(column, values, y)
        for column, values in zip(cohort.codebook.columns, X.T, strict=True)
    ]
    by_difference = sorted(range(len(columns)), key=lambda at: -(columns[at]["difference"] or 0))
    drawn = sorted(at for at in by_difference[:MOST_DRAWN] if columns[at]["difference"] is not None)
    ordered = [at for at in drawn if _is_ordered(cohort.codebook.columns[at])]
    every = max(1, len(y) // ROWS_CORRELATED)
    ranks = pd.DataFrame(np.column_stack([X[::every, ordered], y[::every]])).rank()
    return {
        "columns": columns,
        "drawn": drawn,
        "correlation": {
            "names": [columns[at]["name"] for at in ordered] + ["disease"],
            "values": ranks.corr(min_periods=FEWEST_PAIRS).round(3).to_numpy().tolist(),
        },
        "sites": _sites(cohort),
    }


def _is_ordered(column: Column) -> bool:
    return column.is_field or len(column.categories) <= 2


def _column(column: Column, values: np.ndarray, y: np.ndarray) -> BaselineRow:
    known = ~np.isnan(values)
    healthy, sick = (values[known & (y == outcome)] for outcome in (0, 1))
    if min(len(healthy), len(sick)) < SMALLEST_CELL:
        distribution = ColumnDistribution(difference=None)
    elif column.is_measurement:
        distribution = _measurement(healthy, sick)
    else:
        distribution = _categories(column, healthy, sick)
    return {
        "name": column.name,
        "label": column.label,
        "unit": column.field.unit if column.field else column.unit,
        "missing": int((~known).sum()),
        **distribution,
    }


def _measurement(healthy: np.ndarray, sick: np.ndarray) -> ColumnDistribution:
    values = np.concatenate([healthy, sick])
    distinct = np.unique(values)
    edges = np.histogram_bin_edges(np.quantile(values, [0.01, 0.99]), BINS)
    if max(len(distinct), np.ptp(distinct)) <= MOST_WHOLE_BINS and not (distinct % 1).any():
        edges = np.arange(distinct[0] - 0.5, distinct[-1] + 1)
    without, with_it = (
        ColumnByOutcome(
            mean=float(part.mean()),
            sd=float(part.std(ddof=1)),
            shares=(np.histogram(np.clip(part, *edges[[0, -1]]), edges)[0] / len(part)).tolist(),
        )
        for part in (healthy, sick)
    )
    spread = np.sqrt((healthy.var(ddof=1) + sick.var(ddof=1)) / 2)
    difference = abs(sick.mean() - healthy.mean()) / spread if spread else 0.0
    return {
        "healthy": without,
        "sick": with_it,
        "edges": edges.tolist(),
        "difference": float(difference),
    }


def _categories(column: Column, healthy: np.ndarray, sick: np.ndarray) -> ColumnDistribution:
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
    without, with_it = (
        ColumnByOutcome(counts=counts[at].tolist(), shares=shares[at].tolist()) for at in (0, 1)
    )
    difference = np.max(np.abs(shares[1] - shares[0]) / np.maximum(spread, 0.01))
    return {
        "healthy": without,
        "sick": with_it,
        "categories": labels,
        "difference": float(difference),
    }


def _sites(cohort: Cohort) -> list[SiteCounts]:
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
