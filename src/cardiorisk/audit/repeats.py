"""Telling repeated patients from different people who gave the same answers."""

import numpy as np
import pandas as pd

from cardiorisk.audit.uci.linking import Links
from cardiorisk.common.errors import InputError
from cardiorisk.common.findings import Finding
from cardiorisk.common.patterns import row_patterns
from cardiorisk.common.wording import counted, listed

COLUMNS_COMPARED = 4


def find_repeats(
    matrix: np.ndarray, y: np.ndarray, links: Links | None, ids: np.ndarray | None
) -> tuple[np.ndarray, list[Finding]]:
    """Mark the rows that repeat an earlier patient. Rows with no outcome are left out of it."""
    pattern = row_patterns(matrix)
    person, findings = np.arange(len(y)), []
    room = np.ones(len(y), dtype=int)  # how many patients a person's rows may be
    strangers = ~np.isnan(y) if links is None else ~np.isnan(y) & ~links.linked
    # Nearly empty rows are alike by accident.
    known = (~np.isnan(matrix)).sum(axis=1)
    telling = strangers & (known >= 2 / 3 * np.median(known))
    if alike := int(pd.Index(pattern[telling]).duplicated().sum()):
        if _are_copies(matrix[telling], pattern[telling]):
            person[telling] = len(y) + pattern[telling]
        else:
            findings.append(_different_people(alike))
            if ids is not None:
                same = strangers & (ids >= 0)
                person[same] = len(y) + row_patterns(np.column_stack([ids, pattern]))[same]
    if links is not None:
        person[links.linked] = -1 - links.patient[links.linked]
        person[links.tied] = 2 * len(y) + links.pattern[links.tied]
        room = pd.Series(links.patient).groupby(person).transform("nunique").to_numpy()

    rows = pd.DataFrame({"person": person, "y": y, "room": room}).dropna()
    rows["again"] = rows.duplicated(["person", "y"])
    turn = rows.sort_values("again", kind="stable").groupby("person").cumcount().sort_index()
    extra = turn >= rows["room"]
    findings += _conflicts(rows.index[extra & ~rows["again"]], rows["person"][extra].nunique())
    repeat = np.zeros(len(y), dtype=bool)
    repeat[rows.index[extra & rows["again"]]] = True
    if count := int(repeat.sum()):
        seen = f"Repeats of a patient already in the table: {count:,} of {len(y):,} rows."
        why = (
            "Repeats overstate the evidence, and a model tested on copies of its training "
            "patients can score 100% by memory."
        )
        findings.append(
            Finding("repeated-rows", seen, "Each patient counts once.", why, count, "repair")
        )
    return repeat, findings


def _pairs(pattern: np.ndarray) -> float:
    counts = np.bincount(pattern).astype(float)
    return float(counts @ (counts - 1) / 2)


def _are_copies(matrix: np.ndarray, pattern: np.ndarray) -> bool:
    """Whether identical rows are far more common than rows that differ in one column.

    Where people coincide on every answer, many more coincide on all but one. Copying makes only
    exact twins. This holds however the columns are correlated.
    """
    distinct = matrix[np.unique(pattern, return_index=True)[1]]
    if len(distinct) < 10 or matrix.shape[1] < 2:
        return False
    shares = [np.unique(column, return_counts=True)[1] / len(column) for column in distinct.T]
    agree = np.array([each @ each for each in shares])
    varied = np.argsort(agree)[:COLUMNS_COMPARED]
    near = sum(_pairs(row_patterns(np.delete(distinct, column, axis=1))) for column in varied)
    by_chance = (near + 1) / np.sum(1 / agree[varied] - 1)
    twinned = np.sum(np.bincount(pattern) > 1)
    return bool(twinned > 10 * by_chance)


def _different_people(rows: int) -> Finding:
    return Finding(
        "identical-rows",
        f"Rows with the same predictors as another: {rows:,}, about as many as "
        "coincidence gives in a table like this.",
        "They are kept as different people, and never split between training and testing.",
        rows=rows,
    )


def _conflicts(rows: pd.Index, repeated_patients: int) -> list[Finding]:
    if not len(rows):
        return []
    seen = f"{counted(len(rows), 'patient')} appear both with and without disease"
    seen += f" (rows {listed(rows + 1)})."
    if len(rows) >= max(5, repeated_patients / 10):
        raise InputError(
            f"The file contradicts itself: {seen} It was probably stacked from copies with "
            "opposite outcome codes, so no figure from it can be trusted. Use one of the "
            "original tables."
        )
    why = "At least one outcome of each pair is wrong."
    done = "Both rows are kept, on the same side of every split."
    return [Finding("conflicting-outcomes", seen, done, why, len(rows), "warning")]
