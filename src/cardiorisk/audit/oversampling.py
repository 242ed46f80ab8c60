"""Leaving out the rows that were made up to balance the outcomes."""

import numpy as np

from cardiorisk.audit.interpolation import evidence_of_interpolation
from cardiorisk.audit.rows import leave_out, row_numbers
from cardiorisk.audit.state import AuditState
from cardiorisk.cohort.inference import is_identifier
from cardiorisk.common.findings import Finding
from cardiorisk.common.options import option
from cardiorisk.common.privacy import counted_safely
from cardiorisk.tables.cells import Cells

FEWEST_VALUES = 10  # a column with fewer may have been voted on, as SMOTE-NC does
FEWEST_COLUMNS, MOST_COLUMNS = 2, 20
MOST_GAPS = 0.05  # SMOTE takes no gaps, so a column with many was added afterwards
MOST_DECIMALS = 6  # beyond these, single precision blurs the digits
ROWS_SCREENED = 120  # of each outcome; only a table that fails is searched in full
# Evidence in nats. By simulation, about one real row in a hundred reaches the first by chance.
LIKELY, CERTAIN = 4.0, 15.0
# Chance and derived columns line rows up in both outcomes alike, and oversampling in one.
FEWEST_ROWS, FEWEST_LIKELY, TIMES_THE_OTHER = 5, 0.1, 4
MOST_PASSES = 4
APPENDED_SHARE = 0.3  # of a closing run of one outcome; a real run has next to none in line


def mark_interpolated_rows(state: AuditState) -> None:
    """Mark the rows that lie between two others of their outcome, if more do than by chance."""
    if state.options.as_is or state.options.trust_rows or (points := _points(state)) is None:
        return
    is_usable = state.is_kept & ~np.isnan(points).any(axis=1)
    classes = [np.flatnonzero(is_usable & (state.outcomes == each)) for each in (0, 1)]
    is_marked, is_rounded = np.zeros(len(points), dtype=bool), False
    for rows, others in (classes, classes[::-1]):
        if threshold := _threshold(points, rows, others):
            is_marked[_interpolated(points, rows, threshold)] = True
            is_rounded |= threshold < CERTAIN
    if is_marked.any():
        is_marked |= _appended_run(is_marked, state.outcomes)
    if state.public_rows is not None:
        is_marked &= state.public_rows < 0  # a link to the source shows that a row is real
    if len(rows := leave_out(state, is_marked)):
        state.findings.append(_finding(rows, is_rounded))


def _points(state: AuditState) -> np.ndarray | None:
    """The file's own measurements, each in units of its last digit."""
    columns = [
        cells
        for header, cells in state.cells_without_role().items()
        if cells.cardinality >= FEWEST_VALUES
        and cells.counts @ np.isnan(cells.numbers) <= MOST_GAPS * len(cells.index)
        and not is_identifier(header, cells)
    ][:MOST_COLUMNS]
    if len(columns) < FEWEST_COLUMNS:
        return None
    return np.column_stack([(each.numbers / _last_digit(each))[each.index] for each in columns])


def _last_digit(cells: Cells) -> float:
    numbers = cells.numbers[~np.isnan(cells.numbers)]
    finest = 10.0**-MOST_DECIMALS * max(np.abs(numbers).max(), 1)
    digit = 1.0
    while digit > finest and np.abs(numbers / digit - np.round(numbers / digit)).max() > 1e-3:
        digit /= 10
    return max(digit, finest)


def _screened(points: np.ndarray, rows: np.ndarray) -> np.ndarray:
    sample = np.random.default_rng(0).permutation(rows)[:ROWS_SCREENED]
    return evidence_of_interpolation(points, sample, rows)


def _threshold(points: np.ndarray, rows: np.ndarray, others: np.ndarray) -> float | None:
    """The evidence from which a row of this outcome counts as made up, or None if none does."""
    evidence = _screened(points, rows)
    likely = np.sum(evidence >= LIKELY)
    if likely < FEWEST_ROWS:
        return None
    if np.sum(evidence >= CERTAIN) >= max(FEWEST_ROWS, likely / 2):
        return CERTAIN
    control = _screened(points, others) >= LIKELY
    by_chance = (control.sum() + 1) / (len(control) + 1)  # never quite zero
    is_oversampled = likely / len(evidence) >= max(FEWEST_LIKELY, TIMES_THE_OTHER * by_chance)
    return LIKELY if is_oversampled else None


def _interpolated(points: np.ndarray, rows: np.ndarray, threshold: float) -> np.ndarray:
    """Each pass clears away made-up rows, which brings the real ends of other lines into view."""
    left = rows
    for _ in range(MOST_PASSES):
        # Exact lines leave no doubt, so a row very near to one end needs less evidence.
        is_between = evidence_of_interpolation(points, left, left) >= min(threshold, 2 * LIKELY)
        left = left[~is_between]
        if not is_between.any():
            break
    return np.setdiff1d(rows, left)


def _appended_run(is_marked: np.ndarray, outcomes: np.ndarray) -> np.ndarray:
    """Oversamplers append their rows, so those that rounding hides lie among the ones found."""
    start = np.flatnonzero(outcomes != outcomes[-1]).max(initial=-1) + 1
    first = start + int(is_marked[start:].argmax())
    in_run = np.arange(len(outcomes)) >= first
    holds_most = is_marked[in_run].sum() > is_marked[~in_run].sum()
    # In a file that is sorted by outcome, the run is the whole outcome, real rows and all.
    has_real_rows = np.sum(outcomes[:start] == outcomes[-1]) >= FEWEST_ROWS
    return in_run & (holds_most and has_real_rows and is_marked[in_run].mean() >= APPENDED_SHARE)


def _finding(rows: np.ndarray, is_rounded: bool) -> Finding:
    seen = (
        f"{counted_safely(len(rows), 'row').capitalize()} look made up by interpolation between "
        "other rows, as oversampling with SMOTE does."
    )
    done = f"They are left out. To keep them, give {option('trust_rows', True)}."
    why = "They are no patients, and carry their neighbours' outcomes into the test folds."
    if is_rounded:
        why += " Rounding can hide some, so use the table from before oversampling if you have it."
    return Finding("interpolated-rows", seen, done, why, len(rows), "repair", row_numbers(rows))
