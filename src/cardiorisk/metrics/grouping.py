"""Dividing patients into groups that may be counted in a shared output.

A group is safe if, for each outcome, it holds nobody or at least `SMALLEST_CELL` patients. Unsafe
groups are merged with others, never blanked, so that no total gives a hidden cell away.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from cardiorisk.cohort.cohort import Cohort
from cardiorisk.common.privacy import SMALLEST_CELL
from cardiorisk.common.wording import listed

ALL_OTHERS = "all others"
MOST_NAMED = 3  # in the name of a merged group
UNKNOWN = -1


class Groups(NamedTuple):
    labels: list[str]
    codes: np.ndarray  # each row's position in `labels`, or UNKNOWN


class Bins(NamedTuple):
    edges: np.ndarray  # a bin holds its lower edge; the first and the last bin are open
    codes: np.ndarray  # each row's bin, or UNKNOWN


def is_few(count: np.ndarray | float) -> np.ndarray:
    """Whether somebody is counted, but too few to show."""
    return (np.asarray(count) > 0) & (np.round(count, 6) < SMALLEST_CELL)


def patient_weights(patient: np.ndarray) -> np.ndarray:
    """Each row's share of its patient, so that five rows of one patient do not pass for five.

    Patients are codes from 0, and a row of an UNKNOWN patient is one of its own.
    """
    return np.where(patient == UNKNOWN, 1, 1 / np.bincount(patient + 1)[patient + 1])


def round_edges(low: float, high: float, most_bins: int) -> np.ndarray:
    """Edges that span the range, at multiples of 1, 2 or 5 times a power of ten.

    >>> round_edges(33, 74, 14).tolist()
    [30.0, 35.0, 40.0, 45.0, 50.0, 55.0, 60.0, 65.0, 70.0, 75.0]
    """
    least = max(high - low, abs(high) * 1e-9) / most_bins or 1.0
    power = math.floor(math.log10(least))
    step = next(each * 10.0**power for each in (1, 2, 5, 10) if each * 10.0**power >= least)
    multiples = np.arange(math.floor(low / step), math.floor(high / step) + 2)
    return np.array([round(each * step, -power) for each in multiples.tolist()])


@dataclass(frozen=True, eq=False)
class SafeGrouping:
    """Makes safe groups of one set of rows.

    Attributes
    ----------
    strata : ndarray of int
        Each row's outcome, as `Outcome.strata` gives it.
    weights : ndarray
        From `patient_weights`.
    """

    strata: np.ndarray
    weights: np.ndarray

    @classmethod
    def of(cls, cohort: Cohort) -> Self:
        ids = cohort.patient_id
        patient = np.arange(len(cohort.y)) if ids is None else ids.factorize()[0]
        return cls(cohort.outcome.strata, patient_weights(patient))

    def is_safe(self, rows: np.ndarray) -> bool:
        """Whether the rows that a mask marks may be counted by outcome."""
        return not is_few(np.bincount(self.strata[rows], self.weights[rows])).any()

    def too_few(self, rows: np.ndarray) -> np.ndarray:
        """Marks those of these rows whose outcome too few of them share."""
        return rows & is_few(np.bincount(self.strata, self.weights * rows))[self.strata]

    def categories(self, codes: np.ndarray, names: Sequence[str], most: int) -> Groups:
        """Up to `most` categories on their own, and the rest as one. `codes` may be UNKNOWN."""
        cells = self._cells(codes, len(names))
        sizes = cells.sum(axis=1)
        by_size = [at for at in np.argsort(-sizes, kind="stable").tolist() if sizes[at]]
        alone = [at for at in by_size if not is_few(cells[at]).any()][:most]
        if len(alone) < len(by_size):  # a category of that name belongs with the rest
            alone = [at for at in alone if names[at] != ALL_OTHERS]
        pool = [at for at in by_size if at not in alone]
        while alone and is_few(cells[pool].sum(axis=0)).any():
            pool.append(alone.pop())
        labels = [names[at] for at in sorted(alone)]
        new_codes = np.full(len(names) + 1, len(alone))
        new_codes[sorted(alone)], new_codes[UNKNOWN] = np.arange(len(alone)), UNKNOWN
        if pool:
            named = [names[at] for at in sorted(pool) if not is_few(sizes[at])]
            labels.append(_pool_name(named, len(pool)))
        codes, joined = self._with_few_unknown(new_codes[codes], len(labels))
        return Groups(
            [f"{each} or not known" if at in joined else each for at, each in enumerate(labels)],
            codes,
        )

    def bins(self, values: np.ndarray, edges: np.ndarray) -> Bins:
        """The bins between these edges, each merged with the next until it is safe."""
        known = ~np.isnan(values)
        raw = np.where(known, np.searchsorted(edges[1:-1], values, side="right"), UNKNOWN)
        below = np.cumsum(self._cells(raw, len(edges) - 1), axis=0).round(6)
        kept, taken = [0], np.zeros(below.shape[1])
        for at, cells in enumerate(below[:-1], start=1):
            parts = np.array([cells - taken, below[-1] - cells])  # this bin, and all that is left
            if parts.any(axis=1).all() and not is_few(parts).any():
                kept.append(at)
                taken = cells
        merged = np.where(known, np.searchsorted(kept, raw, side="right") - 1, UNKNOWN)
        return Bins(edges[[*kept, -1]], self._with_few_unknown(merged, len(kept))[0])

    def _cells(self, codes: np.ndarray, size: int) -> np.ndarray:
        """The patients of each code, by outcome."""
        width, known = self.strata.max() + 1, codes != UNKNOWN
        cell = (codes * width + self.strata)[known]
        return np.bincount(cell, self.weights[known], size * width).reshape(size, width)

    def _with_few_unknown(self, codes: np.ndarray, size: int) -> tuple[np.ndarray, set[int]]:
        """A few unknown rows could be counted by subtraction, so they join their fullest group."""
        few = self.too_few(codes == UNKNOWN)
        if not size or not few.any():
            return codes, set()
        codes = np.where(few, self._cells(codes, size).argmax(axis=0)[self.strata], codes)
        return codes, set(codes[few].tolist())


def _pool_name(named: list[str], members: int) -> str:
    if not 0 < len(named) <= MOST_NAMED or ALL_OTHERS in named:
        return ALL_OTHERS
    return listed([*named, *["other"] * (members > len(named))], last="or")
