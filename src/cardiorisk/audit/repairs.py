"""Reading a table's predictors into a matrix, and reporting every repair."""

import re
from collections import defaultdict

import numpy as np

from cardiorisk.audit.state import AuditState
from cardiorisk.cohort.values import read_column
from cardiorisk.common.findings import Finding
from cardiorisk.common.spelling import key
from cardiorisk.common.wording import counted, listed, quoted

_KINDS = {
    "disguised-missing": (
        "Codes stand in for missing values",
        "They are read as missing.",
        "Taken as measurements they would distort the model.",
    ),
    "impossible-value": (
        "Some cells are impossible or unreadable",
        "They are read as missing; correct them in the file if you can.",
        "One wild value can bend a whole model.",
    ),
    "units": ("Some values are in other units", "They are converted.", ""),
    "bounded-value": ("Some results are only a bound", "They are read as that bound.", ""),
}


def read_values(state: AuditState) -> None:
    """Read leniently, as a training table is read: a cell that cannot be right is missing."""
    cells, columns = state.table.cells, state.columns
    details: dict[str, list[str]] = defaultdict(list)
    touched: dict[str, list[np.ndarray]] = defaultdict(list)
    matrix = state.matrix = np.empty((len(state.rows), len(columns)), order="F")
    for at, column in enumerate(columns):
        raw = cells[column.source]
        reading = read_column(raw, column)
        matrix[:, at] = reading.values[raw.index]
        coded = [each for each in reading.remarks if np.isnan(reading.values[each])]
        bounds = [each for each, text in raw.texts.items() if text in column.codes]
        for code, positions in {
            "disguised-missing": coded,
            "impossible-value": list(reading.unreadable),
            "units": sorted(reading.remarks.keys() - coded),
            "bounded-value": sorted(set(bounds) - set(coded)) if column.is_measurement else [],
        }.items():
            if positions:
                rows = raw.rows_of(positions)
                touched[code].append(rows)
                examples = listed((_example(raw.distinct[each]) for each in positions[:4]), most=3)
                where = f"row {rows[0] + 1}" if len(rows) == 1 else counted(len(rows), "row")
                expected = reading.unreadable.get(positions[0]) or reading.remarks.get(positions[0])
                note = f"; {expected}" if code in ("impossible-value", "units") else ""
                details[code].append(f"{column.source} {examples} ({where}{note})")
        if column.field and column.factor != 1:
            was = column.unit if column.scale == 1 else f"units of {column.scale:g}"
            details["units"].append(f"all of {column.source} ({was}, to {column.field.unit})")
            touched["units"].append(np.flatnonzero(~np.isnan(matrix[:, at])))
    for code, (seen, done, why) in _KINDS.items():
        if details[code]:
            count = len(np.unique(np.concatenate(touched[code])))
            seen = f"{seen}: {listed(details[code], most=8)}."
            state.findings.append(Finding(code, seen, done, why, count, "repair"))


def _example(cell: object) -> str:
    """Findings go into reports, and a stray remark in a cell could name a patient."""
    is_value = re.fullmatch(r"(?=.*\d).{1,8}|\S{1,4}", key(cell))
    return quoted(cell) if is_value else "text"
