"""Finding the outcome column and which of its values mean disease."""

from collections.abc import Sequence

import numpy as np

from cardiorisk.audit.state import AuditState
from cardiorisk.clinical.fields import vocabulary
from cardiorisk.cohort.names import names_outcome
from cardiorisk.cohort.outcome_words import disease_values
from cardiorisk.common.errors import InputError
from cardiorisk.common.findings import Finding
from cardiorisk.common.options import option
from cardiorisk.common.spelling import key
from cardiorisk.common.wording import counted, listed, quoted
from cardiorisk.tables.cells import Cells

_NO_OUTCOME = ("", "-9", "-99", "-999")


def outcome_candidates(state: AuditState) -> list[str]:
    """The headers that nothing else has claimed."""
    claimed = {*state.stated.dropped, *state.known_columns}
    return [header for header in state.cells_without_role() if header not in claimed]


def outcome_keys(cells: Cells) -> np.ndarray:
    """The key of each distinct cell, or '' where it gives no outcome."""
    return np.where(np.isin(cells.keys, _NO_OUTCOME), "", cells.keys)


def find_target(state: AuditState) -> None:
    """Unless the outcome column is settled, take the one that is named like an outcome."""
    if state.target:
        return
    candidates = outcome_candidates(state)
    named = [header for header in candidates if names_outcome(header)]
    named = [header for header in named if state.table.cells[header].cardinality <= 10] or named
    if len(named) == 1:
        state.target = named[0]
        return
    if named:
        cause = f"Several columns could be the outcome: {listed(map(quoted, named))}."
    else:
        cause = f"No column is named like an outcome: there are {listed(candidates, most=30)}."
    raise InputError(f"{cause} Name it with {option('target', 'COLUMN')}.", option="target")


def presume_positive_values(state: AuditState) -> None:
    """Take the values that the user calls disease, or else those that convention does."""
    header, stated = state.target, state.stated.positive
    seen = sorted(set(outcome_keys(state.table.cells[header])) - {""})
    if not seen:
        raise InputError(f"The outcome column {quoted(header)} is empty.", column=header)
    state.positive = _stated(header, seen, stated) if stated else disease_values(seen)


def read_outcomes(state: AuditState) -> None:
    """Read each row's outcome, by the proven values if there are any, else by the presumed."""
    header, presumed, proven = state.target, state.positive, state.proven_positive
    cells = state.table.cells[header]
    keys = outcome_keys(cells)
    positive = state.positive = presumed if proven is None else proven
    if positive is None:
        raise InputError(
            f"Cannot tell which values of {quoted(header)} mean disease: it holds "
            f"{_tally(cells, keys)}. Name them with {option('positive', 'VALUE')}, or name "
            f"another column with {option('target')}.",
            column=header,
            option="positive",
        )
    state.outcomes = np.where(keys == "", np.nan, np.isin(keys, positive))[cells.index]
    rows, values = len(state.outcomes), len(set(keys) - {""})
    meaning = f"Disease is {state.disease_rule}." if positive else "None is sick."
    if presumed and proven is not None and not set(presumed) & set(proven):
        seen = (
            f"The outcome is inverted: {header} = {listed(presumed, last='or')} marks the patients "
            "who were healthy in the source."
        )
        why = "A model trained on the file as it stands gives the sickest people the lowest risk."
        state.findings.append(Finding("inverted-outcome", seen, meaning, why, rows, "repair"))
    elif values > 2 or positive != ["1"]:
        seen = f"The outcome holds {_tally(cells, keys)}. {meaning}"
        pools_the_rest = state.stated.positive and values - len(positive) > 1
        state.findings.append(
            Finding("outcome-codes", seen, rows=rows, level="warning" if pools_the_rest else "note")
        )


def _tally(cells: Cells, keys: np.ndarray) -> str:
    if cells.cardinality > 20:
        return f"{cells.cardinality:,} different values"
    parts = []
    for text in sorted(set(keys) - {""}):
        rows = cells.rows_of(list(np.flatnonzero(keys == text)))
        where = f"row {rows[0] + 1}" if len(rows) == 1 else counted(len(rows), "row")
        parts.append(f"{quoted(text)} ({where})")
    return listed(parts, most=8)


def _stated(header: str, seen: list[str], positive: Sequence[str]) -> list[str]:
    wanted = sorted({key(value, True) for value in positive})
    if absent := [text for text in wanted if text not in seen]:
        raise InputError(
            f"{option('positive')} names {listed(map(quoted, absent))}, but {quoted(header)} "
            f"holds {listed(map(quoted, seen))}.",
            column=header,
            option="positive",
        )
    answers = {text: vocabulary("").get(text) for text in seen}
    same = {answers[text] for text in wanted}
    if len(same - {None}) != 1 or not set(answers.values()) >= {0, 1}:
        return wanted
    # In a column of yes and no, "Y" is a yes, and "pending" is neither.
    if strays := [text for text in seen if answers[text] is None and text not in wanted]:
        raise InputError(
            f"{quoted(header)} also holds {listed(map(quoted, strays))}. Add those that mean "
            f"disease to {option('positive')}, and correct or blank the rest.",
            column=header,
            option="positive",
        )
    return [text for text in seen if answers[text] in same]
