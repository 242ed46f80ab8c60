"""The audit: from a raw table to a cohort, with a finding for everything that was decided."""

from dataclasses import replace

import numpy as np
import pandas as pd

from cardiorisk.audit.checks import (
    check_added_rows,
    check_direction,
    check_sites,
    check_size,
    gives_outcome_away,
)
from cardiorisk.audit.outcome import find_target, read_outcome
from cardiorisk.audit.repairs import read_matrix
from cardiorisk.audit.repeats import find_repeats
from cardiorisk.audit.roles import choose_predictors, find_patient_id, find_site, read_site
from cardiorisk.audit.uci.findings import describe_recognition
from cardiorisk.audit.uci.linking import Links
from cardiorisk.audit.uci.public import OUTCOME, POPULATION
from cardiorisk.audit.uci.recognition import Recognition, recognise
from cardiorisk.audit.uci.repairs import blank_filled_values, compare_with_source
from cardiorisk.cohort.codebook import Codebook, Column
from cardiorisk.cohort.codebook_file import CodebookFile
from cardiorisk.cohort.cohort import Cohort, frame_of
from cardiorisk.cohort.options import ReadingOptions
from cardiorisk.cohort.stated import stated_columns, stated_roles
from cardiorisk.common.errors import InputError
from cardiorisk.common.findings import Finding
from cardiorisk.common.wording import counted, listed
from cardiorisk.tables.table import Table


def take_as_is(table: Table, options: ReadingOptions, book: CodebookFile) -> Cohort:
    """Take the file at its word, and still say what is wrong with it."""
    try:
        audited = audit(table, replace(options, as_is=False, positive=[]), book)
    except InputError as error:
        cohort = audit(table, options, book)
        cohort.findings.insert(0, Finding("audit-stopped", str(error), level="warning"))
    else:
        cohort = audit(table, replace(options, target=audited.codebook.target), book)
        if recognition := audited.codebook.public and recognise(table.cells):
            cohort.public_rows = recognition.links.patient[cohort.rows]
        made = {finding.code for finding in cohort.findings}
        cohort.findings += [
            replace(finding, done="It is not repaired, because of --as-is.", level="warning")
            for finding in audited.findings
            if finding.level == "repair" and finding.code not in made
        ]
    seen = "Repairs are off (--as-is), so figures and risks may be wrong."
    cohort.findings.insert(0, Finding("as-is", seen, level="warning"))
    return cohort


def audit(table: Table, options: ReadingOptions, book: CodebookFile) -> Cohort:
    stated = stated_roles(table, options, book)
    cells, findings = table.cells, list(table.findings)
    site_header = stated.site or find_site(table)
    site_header = "" if site_header in (*stated.dropped, stated.target) else site_header
    id_header = stated.patient_id or find_patient_id(table)
    aside = {stated.target, site_header, id_header}

    others = {each: cells[each] for each in cells if each not in aside}
    recognition = None if options.as_is else recognise(others)
    findings += describe_recognition(recognition) if recognition else []
    links = recognition.links if recognition and recognition.is_copy else None
    explained = stated_columns(table, book)
    known = _known_columns(recognition, explained)

    target = stated.target or find_target(table, {*aside, *stated.dropped, *known}, links)
    outcome = read_outcome(target, cells[target], stated.positive, links)
    candidates = {each: others[each] for each in others if each not in (target, *stated.dropped)}
    columns, notes = choose_predictors(candidates, known, options.as_is)
    matrix, repaired = read_matrix(cells, columns)
    findings += outcome.findings + notes + repaired

    ids = cells[id_header].labels if id_header else None
    keep, notes = _rows_to_keep(matrix, outcome.values, links, ids, options.as_is)
    findings += notes
    if links is not None:
        findings += blank_filled_values(matrix, columns, links, outcome.values)
        findings += compare_with_source(matrix, columns, links)
    matrix, y = matrix[keep], outcome.values[keep].astype(int)
    if not options.as_is:
        columns, matrix, notes = _without_leaks(columns, matrix, y, explained)
        findings += notes

    meaning = f"{target} = {listed(outcome.positive, last='or') or 'disease'}"
    is_confirmed = bool(stated.positive) or options.as_is or outcome.is_public
    findings += check_direction(columns, matrix, y, meaning, is_confirmed)
    if links is not None and not links.linked[keep].all():
        check_added_rows(columns, matrix[~links.linked[keep]], y[~links.linked[keep]])
    site = patient_id = None
    names, notes = read_site(site_header, table, links, bool(stated.site))
    if names is not None and len(set(names[keep])) > 1:
        site = pd.Series(names[keep], name="site", dtype="category")
        findings += notes + check_sites(site, matrix, y)
    if id_header:
        patient_id, notes = _patient_ids(id_header, table, keep)
        findings += notes
    findings += check_size(columns, y)

    used = {column.source for column in columns} | {target, site_header, id_header}
    codebook = Codebook(
        columns=columns,
        outcome=book.outcome or (OUTCOME if outcome.is_public else meaning),
        target=target,
        positive=outcome.positive,
        site=site_header,
        patient_id=id_header,
        dropped=[each for each in cells if each not in used],
        public=links is not None,
    )
    return Cohort(
        X=frame_of(matrix, columns),
        y=pd.Series(y, name="disease"),
        codebook=codebook,
        name="",
        rows=np.flatnonzero(keep),
        public_rows=recognition.links.patient[keep] if recognition else np.full(len(y), -1),
        site=site,
        patient_id=patient_id,
        findings=findings,
        population=POPULATION if codebook.public else "",
        setting="referred" if codebook.public else "unstated",
    )


def _known_columns(
    recognition: Recognition | None, explained: dict[str, Column]
) -> dict[str, Column]:
    """A user's codebook overrules what was learnt from public patients."""
    learnt = recognition.columns if recognition and recognition.is_copy else {}
    fields = {column.name for column in explained.values() if column.is_field}
    return {
        each: column for each, column in learnt.items() if column.name not in fields
    } | explained


def _rows_to_keep(
    matrix: np.ndarray, y: np.ndarray, links: Links | None, ids: np.ndarray | None, as_is: bool
) -> tuple[np.ndarray, list[Finding]]:
    keep, findings = ~np.isnan(y), []
    if lacking := int((~keep & ~np.isnan(matrix).all(axis=1)).sum()):
        seen = f"The outcome is missing in {counted(lacking, 'row')}."
        why = "A patient with no known outcome can neither train nor test a model."
        findings.append(Finding("no-outcome", seen, "They are left out.", why, lacking, "repair"))
    if as_is:
        return keep, findings
    repeat, notes = find_repeats(matrix, y, links, ids)
    return keep & ~repeat, findings + notes


def _without_leaks(
    columns: list[Column], matrix: np.ndarray, y: np.ndarray, explained: dict[str, Column]
) -> tuple[list[Column], np.ndarray, list[Finding]]:
    leaks = {
        at: finding
        for at, column in enumerate(columns)
        if column.source not in explained
        and (finding := gives_outcome_away(column, matrix[:, at], y))
    }
    if len(leaks) == len(columns):
        raise InputError(f"{leaks[0].seen} No other column is left to predict from.")
    kept = [at for at in range(len(columns)) if at not in leaks]
    return [columns[at] for at in kept], matrix[:, kept] if leaks else matrix, list(leaks.values())


def _patient_ids(header: str, table: Table, keep: np.ndarray) -> tuple[pd.Series, list[Finding]]:
    cells = table.cells[header]
    labels = cells.labels[keep]
    # One spelling for each patient, so that "P1" and "p1 " stay together.
    first = pd.Series(cells.index[keep]).groupby(labels).transform("first")
    ids = pd.Series(cells.distinct[first], name=header).mask(labels < 0)
    seen = f"{header} identifies patients."
    done = "It is no predictor."
    if again := int(ids.dropna().duplicated().sum()):
        done += f" {counted(again, 'further row')} of the same patients stay in the same folds."
    return ids, [Finding("patient-id", seen, done, rows=again)]
