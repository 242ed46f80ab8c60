"""Giving each column of a training table its role: predictor, hospital, patient id or none."""

from collections import defaultdict
from collections.abc import Mapping

import numpy as np
import pandas as pd

from cardiorisk.audit.uci.linking import Links
from cardiorisk.audit.uci.public import public_patients
from cardiorisk.clinical.angina import ANGINA_QUESTIONS, angina_question
from cardiorisk.clinical.fields import FIELDS
from cardiorisk.clinical.headers import fields_named
from cardiorisk.cohort.codebook import Column
from cardiorisk.cohort.inference import (
    as_category,
    as_field,
    as_plain,
    is_identifier,
    why_not_a_predictor,
)
from cardiorisk.cohort.names import names_identifier, names_patient, names_site
from cardiorisk.cohort.values import read_column
from cardiorisk.common.errors import InputError
from cardiorisk.common.findings import Finding
from cardiorisk.common.spelling import word
from cardiorisk.common.wording import counted, listed, quoted
from cardiorisk.data.builtin import HOSPITALS
from cardiorisk.tables.cells import Cells
from cardiorisk.tables.limits import MAX_CATEGORIES
from cardiorisk.tables.table import Table

MAX_SITES = 1000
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


def with_angina_criteria(table: Table) -> Table:
    """Replace the three angina answers, where a table has them, by their count."""
    answers = {angina_question(header): header for header in table.frame}
    named = {field.name for header in table.frame for field in fields_named(header)}
    if not answers.keys() >= ANGINA_QUESTIONS.keys() or "angina_criteria" in named:
        return table
    sources = [answers[name] for name in ANGINA_QUESTIONS]
    flag = Column(name="", source="", kind="flag")
    readings = [(table.cells[each], read_column(table.cells[each], flag)) for each in sources]
    if any(cells.share(np.isnan(reading.values)) > 0.1 for cells, reading in readings):
        return table
    count = sum(reading.values[cells.index] for cells, reading in readings)
    seen = f"{listed(sources)} are the three angina criteria."
    done = "They are counted into angina_criteria, which is missing where an answer is."
    frame = table.frame.drop(columns=sources).assign(angina_criteria=count)
    return Table(frame, [*table.findings, Finding("angina-criteria", seen, done)])


def choose_predictors(
    cells: Mapping[str, Cells], known: Mapping[str, Column], as_is: bool
) -> tuple[list[Column], list[Finding]]:
    """Describe each column that can be a predictor. `known` are settled already."""
    columns: dict[str, Column] = {}
    left_out, namesakes = defaultdict(list), []
    claimed = {column.name for column in known.values() if column.is_field}
    # Where two columns could be one field, the one with its exact name is.
    for header in sorted(cells, key=lambda header: header not in FIELDS):
        column = known.get(header) or as_field(header, cells[header])
        if column and header not in known:
            is_altered = as_is and _loses_cells(column, cells[header])
            column = None if column.name in claimed or is_altered else column
        if column is None and (reason := why_not_a_predictor(header, cells[header])):
            left_out[reason].append(quoted(header))
            continue
        if column is None:
            column = as_plain(header, cells[header])
            if as_is and column.codes and not column.categories:
                column = column.model_copy(update={"codes": {}, "kind": "number"})
            if fields_named(header):
                namesakes.append(f"{quoted(header)} ({column.kind})")
            if column.name in claimed:
                column = column.model_copy(update={"name": f"{header} (plain)"})
        claimed.add(column.name)
        columns[header] = column
    if not columns:
        raise InputError("Beside the outcome, the table has no column that can predict.")
    if len({column.name for column in columns.values()}) < len(columns):
        raise InputError("The codebook gives two columns the same field.")

    findings = [
        Finding(
            f"{reason}-column",
            f"{seen}: {listed(names, 12)}.",
            "They are not predictors, unless a --codebook lists them.",
            why,
        )
        for reason, (seen, why) in _LEFT_OUT.items()
        if (names := left_out[reason])
    ]
    if namesakes:
        seen = (
            f"Named like clinical fields, but with other units or codes: {listed(namesakes, 12)}."
        )
        done = "They are used as plain columns."
        why = "A --codebook that explains them lets medical knowledge apply."
        findings.append(Finding("plain-column", seen, done, why))
    return [columns[header] for header in cells if header in columns], findings


def _loses_cells(column: Column, cells: Cells) -> bool:
    return bool(np.isnan(read_column(cells, column).values[cells.filled]).any())


def find_site(table: Table) -> str:
    named = (header for header in table.frame if names_site(header))
    return next((each for each in named if table.cells[each].variety <= MAX_SITES), "")


def find_patient_id(table: Table) -> str:
    """The identifier that ties rows together, or else one that names patients.

    A column with a handful of values is no patient's id, whatever its name.
    """
    rows, found = len(table.frame), []
    for header, cells in table.cells.items():
        if names_identifier(header) and cells.variety >= max(rows / 50, min(10, rows / 2)):
            repeats = cells.variety < cells.counts @ cells.filled
            is_named = names_patient(header)
            if is_identifier(header, cells) and (
                is_named or (repeats and word(header).endswith("id"))
            ):
                found.append((repeats and is_named, repeats, cells.variety, header))
    return max(found, key=lambda entry: entry[:3])[-1] if found else ""


def read_site(
    header: str, table: Table, links: Links | None, is_stated: bool
) -> tuple[np.ndarray | None, list[Finding]]:
    """Each row's hospital: from the source for public patients, else from the file."""
    names = np.full(len(table.frame), "other", dtype=object)
    if header:
        cells = table.cells[header]
        if cells.variety > MAX_SITES:
            raise InputError(
                f"{quoted(header)} has {cells.variety:,} values; the limit is {MAX_SITES:,} sites."
            )
        if cells.variety:
            column = as_category(header, cells)
            codes = np.nan_to_num(read_column(cells, column).values, nan=-1).astype(int)
            names = np.array([*column.categories, "not recorded"], dtype=object)[codes[cells.index]]
    if links is None:
        seen = f"{quoted(header)} is taken as the hospital."
        done = "It is no predictor, and figures are also given within hospitals."
        return (names, [Finding("site-column", seen, done)]) if header else (None, [])

    source = np.array(HOSPITALS, dtype=object)[public_patients().site[links.patient]]
    pairs = pd.DataFrame({"file": names, "source": source})[links.linked & ~links.tied]
    usual = pairs.groupby("file")["source"].agg(lambda each: each.mode()[0])
    wrong = pairs.index[pairs["file"].map(usual) != pairs["source"]]
    if is_stated and (len(wrong) > len(pairs) / 20 or not usual.is_unique):
        return names, []
    findings = []
    if header and 0 < len(wrong) <= len(pairs) / 20:
        seen = f"{counted(len(wrong), 'patient')} at the wrong hospital: row {listed(wrong + 1)}."
        done = "The source's hospital is used."
        findings.append(Finding("wrong-site", seen, done, rows=len(wrong), level="repair"))
    return np.where(links.linked, source, names), findings
