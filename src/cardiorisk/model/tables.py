"""Tables of patients in, and tables of risks out."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.internals import create_dataframe_from_blocks

from cardiorisk.audit.loading import resolve
from cardiorisk.cohort.codebook import Column
from cardiorisk.cohort.intake import Intake
from cardiorisk.cohort.outcome_meaning import outcome_meaning
from cardiorisk.cohort.patients import NewPatients
from cardiorisk.cohort.records import MOST_LISTED_ROWS, Records, as_record
from cardiorisk.common.errors import InputError
from cardiorisk.common.numerics import mask_patterns
from cardiorisk.model.assessment import warnings_by_row
from cardiorisk.model.scoring import RiskEngine
from cardiorisk.tables.export import csv_line, csv_text
from cardiorisk.tables.formats import TableSource, read_blocks
from cardiorisk.tables.limits import MAX_UNPACKED
from cardiorisk.tables.table import Table

_COLUMNS = pd.Index(["risk", "low", "high", "next_test", "missing", "warnings", "error"])
_WITHOUT_ERROR = _COLUMNS[:-1]


def read_in_blocks(
    intake: Intake, source: TableSource, sheet: str | None = None, most_bytes: int = MAX_UNPACKED
) -> Iterator[tuple[Table, NewPatients]]:
    """Each block of a table with its patients. A finding comes only with the first that has it."""
    reported, rows = set[str](), 0
    for table in read_blocks(resolve(source), sheet, most_bytes):
        if len(table.frame):
            rows += len(table.frame)
            patients = intake.read_table(table)
            patients.findings = [each for each in patients.findings if each.code not in reported]
            reported |= {each.code for each in patients.findings}
            yield table, patients
    if not rows:
        raise InputError("The table has no rows of data.")


def read_any(intake: Intake, given: Any) -> tuple[NewPatients, pd.Index | None]:
    """Whatever `Model.predict` takes, and its index if it has one."""
    if isinstance(given, pd.DataFrame):
        if records := _as_records(given):
            return intake.read_table(records), given.index
        return _read_whole(intake, given), given.index
    if isinstance(given, str | Path):
        return _read_whole(intake, given), None
    given = [given] if isinstance(given, Mapping | pd.Series) else given
    if not isinstance(given, list | tuple):
        raise InputError("Give patients as a DataFrame, a path, a dictionary or a list of them.")
    return intake.read_records([as_record(each) for each in given]), None


def _read_whole(intake: Intake, source: TableSource) -> NewPatients:
    return NewPatients.joined([patients for _, patients in read_in_blocks(intake, source)])


def _as_records(frame: pd.DataFrame) -> Records | None:
    """A short frame's cells, which are quicker to take out together than a column at a time."""
    headers = [str(header) for header in frame.columns.tolist()]
    if not 0 < len(frame) <= MOST_LISTED_ROWS or len(set(map(str.casefold, headers))) < len(
        headers
    ):
        return None
    rows = frame.to_numpy(dtype=object).tolist()
    return Records([dict(zip(headers, row, strict=True)) for row in rows])


def _result_columns(engine: RiskEngine, patients: NewPatients) -> list[np.ndarray]:
    """The arrays of `_COLUMNS`."""
    X, names = patients.matrix, np.array([column.name for column in engine.columns], dtype=object)
    found, gaps = engine.predict(X), np.isnan(X)
    next_test, missing, warnings, errors = np.full((4, len(X)), "", dtype=object)
    if gaps.any():
        distinct, pattern = mask_patterns(gaps)
        missing = np.array(["; ".join(names[each]) for each in distinct], dtype=object)[pattern]
        if planner := engine.planner:
            next_test = np.array([*planner.tests, ""], dtype=object)[
                planner.best(X, found.log_odds)
            ]
    for row, texts in warnings_by_row(engine, patients).items():
        warnings[row] = " ".join(texts)
    columns = [found.risk, found.low, found.high, next_test, missing, warnings]
    if bad := list(patients.errors):
        errors[bad] = [patients.error(row) for row in bad]
        for column in columns:
            column[bad] = "" if column.dtype == object else np.nan
    return [*columns, errors]


def result_frame(
    engine: RiskEngine, patients: NewPatients, index: pd.Index | None, with_errors: bool
) -> pd.DataFrame:
    headers = _COLUMNS if with_errors else _WITHOUT_ERROR
    columns = _result_columns(engine, patients)[: len(headers)]
    # pandas' usual constructor would take three times as long as predicting for one patient.
    blocks = [
        (np.array(columns[:3]), np.arange(3)),
        (np.array(columns[3:]), np.arange(3, len(columns))),
    ]
    index = pd.RangeIndex(len(patients.matrix)) if index is None else index
    frame = create_dataframe_from_blocks(blocks, index, headers.view())
    if patients.findings:
        frame.attrs["findings"] = [finding.message for finding in patients.findings]
    return frame


def scored_csv(engine: RiskEngine, table: Table, patients: NewPatients, header: bool) -> str:
    """A block's own columns, then its results. The interval is rounded outward."""
    results = dict(zip(_COLUMNS, _result_columns(engine, patients), strict=True))
    results["low"] = np.floor(results["low"] * 1e4) / 1e4
    results["high"] = np.ceil(results["high"] * 1e4) / 1e4
    outcome = outcome_meaning(engine.specification.codebook.outcome).name
    results["risk_of"] = np.array([outcome, ""], dtype=object)[np.isnan(results["risk"]) * 1]
    own = table.frame.copy(deep=False)
    for name in results:
        if name in own:
            free = f"{name}_input"
            while free in own:
                free += "_input"
            own = own.rename(columns={name: free})
    return csv_text(own.assign(**results), header=header)


def blank_csv(columns: list[Column]) -> str:
    """A table to fill in."""
    return csv_line(column.name for column in columns)
