"""Leaving out the rows that are no patients of the cohort."""

import numpy as np

from cardiorisk.audit.state import AuditState
from cardiorisk.common.findings import Finding
from cardiorisk.common.wording import counted


def mark_missing_outcomes(state: AuditState) -> None:
    """Mark the rows with no outcome. Those that are wholly blank need no finding."""
    is_missing = np.isnan(state.outcomes)
    state.is_kept &= ~is_missing
    if count := int((is_missing & ~np.isnan(state.matrix).all(axis=1)).sum()):
        seen = f"The outcome is missing in {counted(count, 'row')}."
        why = "A patient with no known outcome can neither train nor test a model."
        state.findings.append(
            Finding("no-outcome", seen, "They are left out.", why, count, "repair")
        )


def drop_marked_rows(state: AuditState) -> None:
    """Keep only the patients. Earlier stages count and number the rows as the file does."""
    state.rows = np.flatnonzero(state.is_kept)
    state.matrix = state.matrix[state.is_kept]
