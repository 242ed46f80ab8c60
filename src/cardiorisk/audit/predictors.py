"""Choosing the columns that can predict, and saying why the others cannot."""

from collections import defaultdict

import numpy as np

from cardiorisk.audit.state import AuditState
from cardiorisk.clinical.fields import FIELDS
from cardiorisk.clinical.headers import fields_named
from cardiorisk.cohort.codebook import Column
from cardiorisk.cohort.inference import as_field, as_plain, why_not_a_predictor
from cardiorisk.cohort.values import read_column
from cardiorisk.common.errors import InputError
from cardiorisk.common.findings import Finding
from cardiorisk.common.options import option
from cardiorisk.common.wording import listed, quoted
from cardiorisk.tables.cells import Cells
from cardiorisk.tables.limits import MAX_CATEGORIES

_LEFT_OUT = {
    "identifier": (
        "Identifiers or row numbers",
        "They can encode the outcome and predict nothing.",
    ),
    "follow-up": ("Follow-up times", "They are known only after the outcome."),
    "date": ("Dates", "Turn one into an age or a duration to use it."),
    "text": (f"Free text, or over {MAX_CATEGORIES} categories", "It could identify patients."),
    "empty": ("Empty columns", ""),
    "constant": ("Columns with one value", ""),
}


def choose_predictors(state: AuditState) -> None:
    """Describe each column that can be a predictor. The known columns are settled already."""
    candidates = {
        header: cells
        for header, cells in state.cells_without_role().items()
        if header not in state.stated.dropped
    }
    columns: dict[str, Column] = {}
    left_out, namesakes = defaultdict(list), []
    claimed = {column.name for column in state.known_columns.values() if column.is_field}
    # Where two columns could be one field, the one with its exact name is.
    for header in sorted(candidates, key=lambda header: header not in FIELDS):
        cells = candidates[header]
        column = state.known_columns.get(header) or _field_column(
            header, cells, claimed, state.options.as_is
        )
        if column is None and (reason := why_not_a_predictor(header, cells)):
            left_out[reason].append(quoted(header))
            continue
        if column is None:
            column = _plain_column(header, cells, claimed, state.options.as_is)
            if fields_named(header):
                namesakes.append(f"{quoted(header)} ({column.kind})")
        claimed.add(column.name)
        columns[header] = column
    if not columns:
        raise InputError("Beside the outcome, the table has no column that can predict.")
    if len({column.name for column in columns.values()}) < len(columns):
        raise InputError("The codebook gives two columns the same field.", option="codebook")
    state.columns = [columns[header] for header in candidates if header in columns]
    state.findings += _left_out_findings(left_out) + _namesake_findings(namesakes)


def _field_column(header: str, cells: Cells, claimed: set[str], as_is: bool) -> Column | None:
    column = as_field(header, cells)
    if column is None or column.name in claimed or (as_is and _loses_cells(column, cells)):
        return None
    return column


def _plain_column(header: str, cells: Cells, claimed: set[str], as_is: bool) -> Column:
    column = as_plain(header, cells)
    if as_is and column.codes and not column.categories:
        column = column.model_copy(update={"codes": {}, "kind": "number"})
    if column.name in claimed:
        column = column.model_copy(update={"name": f"{header} (plain)"})
    return column


def _loses_cells(column: Column, cells: Cells) -> bool:
    return bool(np.isnan(read_column(cells, column).values[cells.filled]).any())


def _left_out_findings(headers_by_reason: dict[str, list[str]]) -> list[Finding]:
    done = f"They are not predictors, unless a {option('codebook')} lists them."
    return [
        Finding(f"{reason}-column", f"{seen}: {listed(headers, 12)}.", done, why)
        for reason, (seen, why) in _LEFT_OUT.items()
        if (headers := headers_by_reason.get(reason))
    ]


def _namesake_findings(namesakes: list[str]) -> list[Finding]:
    if not namesakes:
        return []
    seen = f"Named like clinical fields, but with other units or codes: {listed(namesakes, 12)}."
    why = f"A {option('codebook')} that explains them lets medical knowledge apply."
    return [Finding("plain-column", seen, "They are used as plain columns.", why)]
