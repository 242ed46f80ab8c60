"""The groups that a cohort's shared tables count.

Every table takes them from here, so that no two differ by a few patients.
"""

import numpy as np

from cardiorisk.cohort.codebook import Column
from cardiorisk.cohort.cohort import Cohort
from cardiorisk.common.privacy import SMALLEST_CELL
from cardiorisk.metrics.grouping import (
    UNKNOWN,
    Bins,
    Groups,
    SafeGrouping,
    round_edges,
)

MOST_CATEGORIES, MOST_SITES = 8, 30  # the rest are counted together
MOST_BINS = 16
TAIL = 0.01  # of the values at each end, which are left to the open bins


def category_groups(grouping: SafeGrouping, column: Column, values: np.ndarray) -> Groups:
    names = [column.show(code) for code in range(len(column.choices))]
    codes = np.nan_to_num(values, nan=UNKNOWN).astype(int)
    return grouping.categories(codes, names, MOST_CATEGORIES)


def measurement_bins(grouping: SafeGrouping, values: np.ndarray) -> Bins:
    """Of a column that somebody had measured. No edge depends on the few most extreme values."""
    known = np.sort(values[~np.isnan(values)])
    outer = min(max(SMALLEST_CELL - 1, int(TAIL * len(known))), (len(known) - 1) // 2)
    edges = round_edges(known[outer], known[-1 - outer], MOST_BINS)
    if not (known % 1).any() and edges[1] - edges[0] < 1:
        edges = np.arange(known[outer], known[-1 - outer] + 2)
    return grouping.bins(values, edges)


def site_groups(cohort: Cohort) -> Groups | None:
    """None unless at least two groups of hospitals can be told apart safely."""
    if cohort.site is None:
        return None
    names = [str(name) for name in cohort.site.cat.categories]
    codes = cohort.site.cat.codes.to_numpy(dtype=int)
    groups = SafeGrouping.of(cohort).categories(codes, names, MOST_SITES)
    return groups if len(groups.labels) > 1 else None
