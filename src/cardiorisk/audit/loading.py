"""From a path, a built-in name or a DataFrame to an audited cohort."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import pandas as pd

from cardiorisk.audit.roles import with_angina_criteria
from cardiorisk.audit.stages import audit, take_as_is
from cardiorisk.audit.uci.public import unambiguous_column
from cardiorisk.cohort.codebook_file import read_codebook
from cardiorisk.cohort.cohort import Cohort
from cardiorisk.cohort.options import ReadingOptions
from cardiorisk.common.errors import InputError
from cardiorisk.common.wording import listed
from cardiorisk.data.builtin import BUILT_IN_COHORTS, bundled
from cardiorisk.tables.formats import TableSource, read_table
from cardiorisk.tables.table import Table


def load(
    data: str | Path | pd.DataFrame = "uci",
    *,
    target: str | None = None,
    positive: object = None,
    site: str | None = None,
    patient_id: str | None = None,
    drop: str | Sequence[str] = (),
    codebook: str | Path | None = None,
    sheet: str | None = None,
    as_is: bool = False,
) -> Cohort:
    """Read and audit a table of patients.

    Parameters
    ----------
    data : a path, a DataFrame, or one of `uci`, `cleveland`, `hungary`, `switzerland`,
        `long-beach` and `statlog`.
    target : the outcome column, if its name does not show it.
    positive : the outcome value, or values, that mean disease.
    site : the column that names each patient's hospital.
    patient_id : the column that ties several rows to one patient.
    drop : columns to leave out.
    codebook : a TOML file that explains columns and codes.
    sheet : the sheet of a workbook.
    as_is : report faults but repair none, to re-run published work.

    Examples
    --------
    >>> cohort = load("cleveland")
    >>> cohort.patients, cohort.events
    (303, 139)
    """
    options = ReadingOptions.of(
        positive,
        drop,
        codebook,
        target=target,
        site=site,
        patient_id=patient_id,
        sheet=sheet,
        as_is=as_is,
    )
    return load_with(data, options)


def load_with(data: TableSource, options: ReadingOptions) -> Cohort:
    return audit_table(open_table(data, options.sheet), data, options)


def is_built_in(data: object) -> bool:
    return isinstance(data, str) and data in BUILT_IN_COHORTS


def resolve(data: TableSource) -> TableSource:
    """A built-in name as its table; anything else as it is."""
    if is_built_in(data):
        return bundled(str(data))
    if isinstance(data, str) and data.replace("-", "").isalpha() and not Path(data).exists():
        raise InputError(
            f"There is no file {data}. The built-in cohorts are {listed(BUILT_IN_COHORTS)}."
        )
    return data


def open_table(data: TableSource, sheet: str | None = None) -> Table:
    table = read_table(resolve(data), sheet)
    for row, fault in table.faults.items():
        raise InputError(f"Cannot read row {row + 1} of the data: {fault}.")
    if table.frame.empty:
        raise InputError("The table has no rows of data.")
    return table.without_repeated_headers()


def audit_table(table: Table, data: TableSource, options: ReadingOptions) -> Cohort:
    """The cohort in a table that was read from `data`."""
    book = read_codebook(options.codebook)
    table = with_angina_criteria(table)
    cohort = (take_as_is if options.as_is else audit)(table, options, book)
    if is_built_in(data) and not options.as_is:
        cohort.codebook.columns = [
            unambiguous_column(column.name) if column.is_field else column
            for column in cohort.codebook.columns
        ]
        obvious = ("public-patients", "recoded", "outcome-codes")
        cohort.findings = [each for each in cohort.findings if each.code not in obvious]
    path = Path(data) if isinstance(data, str | Path) and not is_built_in(data) else None
    cohort.name = path.name if path else data if isinstance(data, str) else "table"
    cohort.inputs = tuple(Path(each) for each in (path, options.codebook) if each)
    cohort.options = {name: value for name, value in asdict(options).items() if value}
    return cohort
