"""Assigning the rows of a recognised file to public patients, on every shared predictor."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from cardiorisk.audit.uci.public import public_patients
from cardiorisk.cohort.codebook import Column
from cardiorisk.cohort.values import read_column
from cardiorisk.common.patterns import row_patterns
from cardiorisk.tables.cells import Cells

# Evidence is the sum of -log(frequency) over the values that agree; a full row has about 23.
CERTAIN = 14.0  # no stranger among 918 patients agrees this well
CERTAIN_DESPITE_TYPO = 16.0  # forgiving one value admits more strangers, so it takes more
MAX_LOST_VALUES = 2  # an uncertain row that lacks more of a patient's values is someone else
# A link's score is its evidence with these three terms. Zero means no link.
LINK_BONUS = 60  # more than any evidence, so that the assignment links as many rows as it can
SHARED_GAP_BONUS = 0.5  # a value that both lack breaks ties
TYPO_PENALTY = 6  # an exact match beats one with a typo
# Scores are float32, so closer ones are equal; a sum of scores carries more rounding.
SCORE_TOLERANCE, SUM_TOLERANCE = 1e-4, 1e-3
EXACT_TOLERANCE = 0.01  # under the source's finest step, 0.1
CONVERTED_TOLERANCE = 0.06  # just over the error of rounding to one decimal in the other unit
BLOCK_ROWS = 1000  # bounds the memory of the rows-by-patients arrays


@dataclass
class Links:
    """Which public patient each row of a table is."""

    patient: np.ndarray  # for each row, a position in `uci` or -1
    tied: np.ndarray  # rows that fit another patient just as well
    pattern: np.ndarray  # equal for rows that are identical on the shared predictors
    share: float  # of the distinct rows that are linked

    @property
    def linked(self) -> np.ndarray:
        return self.patient >= 0

    @property
    def unambiguous(self) -> np.ndarray:
        """Rows that fit one patient better than any other."""
        return self.linked & ~self.tied

    def never_measured(self, name: str) -> np.ndarray:
        """Rows whose patient has no value for this field."""
        return self.linked & np.isnan(public_patients().values[name][self.patient])


def tolerance(column: Column) -> float:
    """How far a true copy can be off: a value converted to other units was also rounded."""
    return CONVERTED_TOLERANCE * column.factor if column.factor > 1 else EXACT_TOLERANCE


def link_rows(cells: Mapping[str, Cells], columns: Mapping[str, Column]) -> Links:
    """Link rows to patients, one to one where possible, so that the total score is greatest."""
    columns = {header: column for header, column in columns.items() if column.is_field}
    matrix = np.column_stack(
        [
            read_column(cells[header], column).values[cells[header].index]
            for header, column in columns.items()
        ]
    )
    pattern = row_patterns(matrix)
    _, first, copies = np.unique(pattern, return_index=True, return_counts=True)
    blocks = [
        _link_scores(matrix[first[start : start + BLOCK_ROWS]], list(columns.values()), start)
        for start in range(0, len(first), BLOCK_ROWS)
    ]
    patterns, scores, certain = (np.concatenate(parts) for parts in zip(*blocks, strict=True))
    patient, tied = np.full(len(matrix), -1), np.zeros(len(matrix), dtype=bool)
    if not len(patterns):
        return Links(patient, tied, pattern, 0.0)

    owners, patients, is_tied = _assign(scores, certain, copies[patterns])
    owners = patterns[owners]

    # Identical rows take their pattern's patients in turn.
    order = np.argsort(owners, kind="stable")
    count = np.bincount(owners, minlength=len(first))
    rows = np.flatnonzero(count[pattern])
    occurrence = pd.Series(pattern).groupby(pattern).cumcount().to_numpy()[rows]
    slot = order[(np.cumsum(count) - count)[pattern[rows]] + occurrence % count[pattern[rows]]]
    patient[rows], tied[rows] = patients[slot], is_tied[slot]
    return Links(patient, tied, pattern, float(np.mean(count > 0)))


def _assign(
    scores: np.ndarray, certain: np.ndarray, copies: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each link: its row of `scores`, its patient, and whether another would fit as well."""
    from scipy.optimize import linear_sum_assignment

    # A sparse patient is a candidate only where certain matches show that the hospital is present.
    site = public_patients().site
    present = np.bincount(site[scores[certain].argmax(axis=1)], minlength=site.max() + 1) > 0
    scores[np.ix_(~certain, ~present[site] & present.any())] = 0

    # Identical rows are as many patients as fit them equally well; any further copies are repeats.
    is_best = (scores > 0) & (scores >= scores.max(axis=1, keepdims=True) - SCORE_TOLERANCE)
    slots = np.repeat(np.arange(len(scores)), np.minimum(copies, is_best.sum(axis=1)))
    chosen, patients = linear_sum_assignment(scores[slots], maximize=True)
    fits = scores[slots[chosen], patients] > 0
    owners, patients = slots[chosen[fits]], patients[fits]
    # A certain match whose patient is taken is that patient again, with other gaps or a typo.
    again = np.setdiff1d(np.flatnonzero(certain), owners)
    is_tied = np.concatenate([_tied(scores, owners, patients), np.zeros(len(again), dtype=bool)])
    owners = np.concatenate([owners, again])
    patients = np.concatenate([patients, scores[again].argmax(axis=1)])
    return owners, patients, is_tied


def _link_scores(
    rows: np.ndarray, columns: list[Column], start: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The rows that fit some patient, their score for each patient, and whether one is certain."""
    shape = (len(rows), len(public_patients().site))
    evidence, differences, blanks, shared_gaps = (np.zeros(shape, np.float32) for _ in range(4))
    by_measurements = np.zeros(shape, dtype=bool)
    for at in sorted(range(len(columns)), key=lambda at: not columns[at].is_measurement):
        values, column = rows[:, at], columns[at]
        known = public_patients().values[column.name]
        surprisal = -np.log(pd.Series(known).map(pd.Series(known).value_counts(normalize=True)))
        distinct, index = np.unique(values, return_inverse=True)
        gaps = np.abs(distinct[:, None] - known)
        agreement = np.where(gaps <= tolerance(column), surprisal.to_numpy(), 0)
        evidence += agreement.astype(np.float32)[index]
        differences += (gaps > tolerance(column))[index]
        blanks[np.isnan(values)] += ~np.isnan(known)
        shared_gaps[np.isnan(values)] += np.isnan(known)
        if column.is_measurement:
            by_measurements = (differences == 0) & (evidence >= CERTAIN)
    certain = by_measurements | ((differences == 0) & (evidence >= CERTAIN))
    certain |= (differences == 1) & (evidence >= CERTAIN_DESPITE_TYPO)
    possible = (differences == 0) & (blanks <= MAX_LOST_VALUES) & (evidence > 0)
    scores = LINK_BONUS + evidence + SHARED_GAP_BONUS * shared_gaps - TYPO_PENALTY * differences
    scores = np.where(certain | possible, scores, 0)
    is_certain = certain.any(axis=1)
    scores[is_certain[:, None] & (scores < scores.max(axis=1, keepdims=True) - SCORE_TOLERANCE)] = 0
    fitting = np.flatnonzero(scores.any(axis=1))
    return start + fitting, scores[fitting], is_certain[fitting]


def _tied(scores: np.ndarray, owners: np.ndarray, patients: np.ndarray) -> np.ndarray:
    """Assignments that a swap, a free patient or a free row would match just as well."""
    own = scores[owners, patients]
    cross = scores[np.ix_(owners, patients)]
    swaps = (cross > 0) & (cross.T > 0) & (cross + cross.T >= own[:, None] + own - SUM_TOLERANCE)
    free = np.delete(scores[owners], patients, axis=1).max(axis=1, initial=0)
    rivals = np.delete(scores[:, patients], owners, axis=0).max(axis=0, initial=0)
    return (swaps.sum(axis=1) > 1) | (np.maximum(free, rivals) >= own - SUM_TOLERANCE)
