"""Leaving out the rows that are no patients of the cohort. Each is counted in one finding."""

import numpy as np

from cardiorisk.audit.state import AuditState
from cardiorisk.common.findings import Finding
from cardiorisk.common.privacy import counted_safely
from cardiorisk.common.wording import listed


def leave_out(state: AuditState, is_marked: np.ndarray) -> np.ndarray:
    """Mark rows as no patients, and give the positions of those that were still kept."""
    rows = np.flatnonzero(is_marked & state.is_kept)
    state.is_kept[rows] = False
    return rows


def row_numbers(rows: np.ndarray) -> str:
    """The private part of a finding about some rows."""
    return f"See row{'s' * (len(rows) > 1)} {listed(rows + 1)}."


def mark_missing_outcomes(state: AuditState) -> None:
    """Mark the rows that are wholly blank, and the others that have no outcome."""
    is_missing = np.isnan(state.outcomes)
    if not is_missing.any():
        return
    is_blank = is_missing.copy()
    for cells in state.table.cells.values():
        is_blank &= ~cells.filled[cells.index]
    if len(rows := leave_out(state, is_blank)):
        seen = f"The table has {counted_safely(len(rows), 'blank row')}."
        state.findings.append(
            Finding(
                "blank-rows", seen, "They are skipped.", "", len(rows), "note", row_numbers(rows)
            )
        )
    if len(rows := leave_out(state, is_missing)):
        seen = f"The outcome is missing in {counted_safely(len(rows), 'row')}."
        done = "They are left out."
        why = "A patient with no known outcome can neither train nor test a model."
        state.findings.append(
            Finding("no-outcome", seen, done, why, len(rows), "repair", row_numbers(rows))
        )


def drop_marked_rows(state: AuditState) -> None:
    """Keep only the patients. Earlier stages count and number the rows as the file does."""
    state.rows = np.flatnonzero(state.is_kept)
    state.matrix = state.matrix[state.is_kept]
