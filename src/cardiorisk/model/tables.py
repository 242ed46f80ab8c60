"""Predicting for tables of patients."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.internals import create_dataframe_from_blocks

from cardiorisk.audit.loading import resolve
from cardiorisk.cohort.options import ReadingOptions
from cardiorisk.cohort.patients import NewPatients
from cardiorisk.common.errors import InputError
from cardiorisk.common.numerics import mask_patterns
from cardiorisk.model.assessment import warnings_by_row
from cardiorisk.model.intake import Intake
from cardiorisk.model.model import Model, Record, raise_first_error
from cardiorisk.tables.export import csv_text
from cardiorisk.tables.formats import TableSource, read_blocks
from cardiorisk.tables.limits import MAX_UNPACKED
from cardiorisk.tables.table import Table

FEW_ROWS = 4  # are read faster one by one
_COLUMNS = pd.Index(["risk", "low", "high", "next_test", "missing", "warnings", "error"])


def read_patients(
    model: Model, source: TableSource, options: ReadingOptions, most_bytes: int = MAX_UNPACKED
) -> Iterator[tuple[Table, NewPatients]]:
    """Each block of a table with its patients. A finding comes only with the first that has it."""
    intake, reported, rows = Intake(model.reader, options), set[str](), 0
    for table in read_blocks(resolve(source), options.sheet, most_bytes):
        if len(table.frame):
            rows += len(table.frame)
            patients = intake.read(table)
            patients.findings = [each for each in patients.findings if each.code not in reported]
            reported |= {each.code for each in patients.findings}
            yield table, patients
    if not rows:
        raise InputError("The table has no rows of data.")


def read_as_table(
    model: Model,
    records: Sequence[Record],
    codebook: str | Path | None,
    plain: NewPatients,
) -> NewPatients:
    """Read records as one table; `plain` is how they read one by one."""
    options = ReadingOptions.of(codebook=codebook)
    intake = Intake(model.reader, options)
    try:
        patients = intake.read(next(read_blocks(pd.DataFrame(list(records), dtype=object))))
    except InputError:
        if codebook is not None:
            raise
        return plain
    for row, problems in plain.errors.items():
        if unknown := [each for each in problems if each.column in intake.unused]:
            patients.errors[row] += unknown
    return patients


def result_columns(model: Model, patients: NewPatients) -> list[np.ndarray]:
    """The arrays of `_COLUMNS`."""
    X, names = patients.matrix, np.array([column.name for column in model.columns], dtype=object)
    found, gaps = model.estimate(X), np.isnan(X)
    next_test, missing, warnings, errors = np.full((4, len(X)), "", dtype=object)
    if gaps.any():
        distinct, pattern = mask_patterns(gaps)
        missing = np.array(["; ".join(names[each]) for each in distinct], dtype=object)[pattern]
        if planner := model.planner:
            next_test = np.array([*planner.tests, ""], dtype=object)[
                planner.best(X, found.log_odds)
            ]
    for row, texts in warnings_by_row(model, patients).items():
        warnings[row] = " ".join(texts)
    columns = [found.risk, found.low, found.high, next_test, missing, warnings]
    if bad := list(patients.errors):
        errors[bad] = [patients.error(row) for row in bad]
        for column in columns:
            column[bad] = "" if column.dtype == object else np.nan
    return [*columns, errors]


def predict_table(
    model: Model, given: Any, codebook: str | Path | None, errors: str
) -> pd.DataFrame:
    if errors not in ("raise", "mark"):
        raise ValueError(f"errors is {errors!r}, not 'raise' or 'mark'.")
    index = given.index if isinstance(given, pd.DataFrame) else None
    patients = _read_any(
        model, [given] if isinstance(given, Mapping | pd.Series) else given, codebook
    )
    if errors == "raise":
        raise_first_error(patients)
    columns = result_columns(model, patients)[: None if errors == "mark" else -1]
    # pandas' usual constructor would take three times as long as predicting for one patient.
    blocks = [
        (np.array(columns[:3]), np.arange(3)),
        (np.array(columns[3:]), np.arange(3, len(columns))),
    ]
    index = pd.RangeIndex(len(patients.matrix)) if index is None else index
    frame = create_dataframe_from_blocks(blocks, index, _COLUMNS[: len(columns)])
    if patients.findings:
        frame.attrs["findings"] = [finding.message for finding in patients.findings]
    return frame


def _read_any(model: Model, given: Any, codebook: str | Path | None) -> NewPatients:
    if isinstance(given, list | tuple):
        return model.read(given, codebook)
    if not isinstance(given, pd.DataFrame | str | Path):
        raise InputError("Give patients as a DataFrame, a path, a dictionary or a list of them.")
    if isinstance(given, pd.DataFrame) and len(given) <= FEW_ROWS and codebook is None:
        headers = tuple(map(str, given.columns.tolist()))
        plan = model.reader.plan(headers)
        if len(set(headers)) == len(headers) and not model.reader.misspelt(plan):
            rows = given.to_numpy(dtype=object).tolist()
            records = [dict(zip(headers, row, strict=True)) for row in rows]
            if not (patients := model.reader.read_records(records, strict=False)).errors:
                patients.findings = model.reader.coverage(plan)
                return patients
    options = ReadingOptions.of(codebook=codebook)
    return NewPatients.joined([patients for _, patients in read_patients(model, given, options)])


def scored_csv(model: Model, table: Table, patients: NewPatients, header: bool) -> str:
    """A block's own columns, then its results. The interval is rounded outward."""
    results = dict(zip(_COLUMNS, result_columns(model, patients), strict=True))
    results["low"] = np.floor(results["low"] * 1e4) / 1e4
    results["high"] = np.ceil(results["high"] * 1e4) / 1e4
    results["risk_of"] = np.array([model.outcome, ""], dtype=object)[np.isnan(results["risk"]) * 1]
    own = table.frame.copy(deep=False)
    for name in results:
        if name in own:
            free = next(
                each for each in (name + "_input" * n for n in range(1, 2001)) if each not in own
            )
            own = own.rename(columns={name: free})
    return csv_text(own.assign(**results), header=header)
