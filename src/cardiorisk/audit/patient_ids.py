"""Finding the column that ties several rows to one patient."""

import pandas as pd

from cardiorisk.audit.state import AuditState
from cardiorisk.cohort.inference import is_identifier
from cardiorisk.cohort.names import names_identifier, names_patient
from cardiorisk.common.findings import Finding
from cardiorisk.common.spelling import word
from cardiorisk.common.wording import counted


def find_id_column(state: AuditState) -> None:
    """Unless one is stated, take the identifier that ties rows together, or that names patients."""
    if state.id_header:
        return
    rows, found = len(state.table.frame), []
    for header, cells in state.table.cells.items():
        # A column with a handful of values is no patient's id, whatever its name.
        if names_identifier(header) and cells.cardinality >= max(rows / 50, min(10, rows / 2)):
            repeats = cells.cardinality < cells.counts @ cells.filled
            is_named = names_patient(header)
            if is_identifier(header, cells) and (
                is_named or (repeats and word(header).endswith("id"))
            ):
                found.append((repeats and is_named, repeats, cells.cardinality, header))
    if found:
        state.id_header = max(found, key=lambda entry: entry[:3])[-1]


def read_patient_ids(state: AuditState) -> None:
    """Give each kept row its patient's id."""
    if not state.id_header:
        return
    cells = state.table.cells[state.id_header]
    labels = cells.labels[state.rows]
    # One spelling for each patient, so that "P1" and "p1 " stay together.
    first = pd.Series(cells.index[state.rows]).groupby(labels).transform("first")
    state.patient_id = pd.Series(cells.distinct[first], name=state.id_header).mask(labels < 0)
    seen = f"{state.id_header} identifies patients."
    done = "It is no predictor."
    if further := int(state.patient_id.dropna().duplicated().sum()):
        done += f" {counted(further, 'further row')} of the same patients stay in the same folds."
    state.findings.append(Finding("patient-id", seen, done, rows=further))
