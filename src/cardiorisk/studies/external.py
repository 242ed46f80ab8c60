"""Other patients with known outcomes, audited as in a study and scored by a saved model."""

from dataclasses import replace
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from cardiorisk.audit.loading import audit_table, open_table
from cardiorisk.cohort.codebook import MISSING
from cardiorisk.cohort.cohort import Cohort
from cardiorisk.cohort.options import ReadingOptions
from cardiorisk.common.errors import InputError
from cardiorisk.common.findings import Finding
from cardiorisk.common.numerics import expit
from cardiorisk.common.options import option
from cardiorisk.common.patterns import table_digest
from cardiorisk.common.wording import counted
from cardiorisk.methods.training import TrainingSet
from cardiorisk.metrics.heldout import HeldOut
from cardiorisk.model.model import Model
from cardiorisk.resampling.plans import SplitPlan
from cardiorisk.studies.ignored import ALREADY_READ, refuse_options
from cardiorisk.tables.table import Table

CohortSource: TypeAlias = Cohort | str | Path | pd.DataFrame
MOST_UNREADABLE = 0.1  # of a column's values; more means that it is coded in another way


def scored_cohort(
    data: CohortSource, model: Model, options: ReadingOptions
) -> tuple[Cohort, HeldOut, str]:
    """Audit the patients as a study would, but read their columns as the model does.

    Returns the cohort, its risks, and the digest of the table as the model sees it.
    """
    if isinstance(data, Cohort):
        refuse_options(replace(options, drop=[], codebook=None), ALREADY_READ)
        cohort, table, rows = replace(data), Table(data.X), np.arange(data.patients)
    else:
        table = open_table(data, options.sheet)
        cohort = audit_table(table, data, _with_trained_outcome(table, model, options))
        rows = cohort.rows
        table = table if cohort.codebook.public else _without_missing_codes(table, cohort)
    patients = model.read_table(table, options)
    _refuse_other_codings(patients.errors, table)
    X = patients.matrix[rows]
    if np.isnan(X).all():
        raise InputError("These patients have none of the model's fields.")
    held = SplitPlan.all_as_test(cohort.patients).held_out(TrainingSet.of(cohort))
    held.risks[model.specification.method] = expit(model.log_odds(X))
    whole = model.read_table(table, replace(options, drop=[])) if options.drop else patients
    digest = table_digest(whole.matrix[rows])
    made = {"public-patients", "recoded", *(each.code for each in cohort.findings)}
    cohort.findings = [
        *_overlap(cohort, digest, model),
        *_other_outcome(cohort, model),
        *cohort.findings,
        *(each for each in patients.findings if each.code not in made),
    ]
    unread = [
        row for row in rows.tolist() if any(each.column for each in patients.errors.get(row, []))
    ]
    if unread and "impossible-value" not in made:
        seen = f"The model cannot read a cell in {counted(len(unread), 'row')}."
        example = f"Row {unread[0] + 1}: {patients.error(unread[0])}"
        cohort.findings.append(
            Finding(
                "unreadable-for-model",
                seen,
                "It counts as missing.",
                example,
                len(unread),
                "repair",
            )
        )
    return cohort, held, digest


def _without_missing_codes(table: Table, cohort: Cohort) -> Table:
    """The audit may have found codes for a missing value that the model's file did not use."""
    frame = table.frame.copy(deep=False)
    for column in cohort.codebook.columns:
        codes = [code for code, meaning in column.codes.items() if meaning == MISSING]
        if codes and (cells := table.cells.get(column.source)):
            frame[column.source] = frame[column.source].mask(
                np.isin(cells.keys, codes)[cells.index]
            )
    return Table(frame, table.findings)


def _with_trained_outcome(table: Table, model: Model, options: ReadingOptions) -> ReadingOptions:
    """A file like the training file has the same outcome column, with the same meaning."""
    codebook = model.specification.codebook
    target = table.find(codebook.target)
    if (
        codebook.public
        or options.codebook
        or not target
        or table.find(options.target or target) != target
    ):
        return options
    positive = [each for each in codebook.positive if each in table.cells[target].keys]
    return replace(
        options, target=target, positive=options.positive or (positive if positive != ["1"] else [])
    )


def _refuse_other_codings(errors: dict[int, Any], table: Table) -> None:
    by_column: dict[str, list[tuple[int, str]]] = {}
    for row in sorted(errors):
        for problem in errors[row]:
            by_column.setdefault(problem.column, []).append((row, problem.message))
    for header in by_column.keys() & set(table.frame):
        cells, (row, message) = table.cells[header], by_column[header][0]
        if len(by_column[header]) > max(MOST_UNREADABLE * (cells.counts @ cells.filled), 2):
            raise InputError(
                f"The model cannot read {counted(len(by_column[header]), 'row')} of {header}. "
                f"Row {row + 1}: {message} "
                f"Explain the column in a {option('codebook')}, or leave it out with "
                f"{option('drop')}.",
                column=header,
                option="codebook",
            )


def _other_outcome(cohort: Cohort, model: Model) -> list[Finding]:
    if cohort.codebook.outcome == model.outcome:
        return []
    seen = f"The model predicts {model.outcome}; the outcome here is {cohort.codebook.outcome}."
    why = "The figures mean something only if those are the same thing."
    return [Finding("other-outcome", seen, why=why)]


def _overlap(cohort: Cohort, digest: str, model: Model) -> list[Finding]:
    origin, moves = model.specification.origin, model.specification.recalibrations
    known = origin.public_rows + [row for move in moves for row in move.public_rows]
    shared = int(np.isin(cohort.public_rows, known).sum())
    if digest == origin.digest:
        shared, seen = cohort.patients, "This is the model's own training table."
    elif any(digest == move.digest for move in moves):
        shared, seen = cohort.patients, "The model was recalibrated on this very table."
    elif shared:
        seen = f"The model was trained on {shared:,} of these {cohort.patients:,} public patients."
    else:
        return []
    done = "This is not an external test."
    why = "Figures on training patients are optimistic; the study's held-out figures are not."
    return [Finding("not-external", seen, done, why, shared, "warning")]
