"""Columns that are worked out from others, by rules that are data and never code."""

from collections.abc import Sequence

import numpy as np

from cardiorisk.clinical.fields import NEVER_SMOKED, SMOKED_FORMERLY
from cardiorisk.cohort.codebook import Column, Rule, Unreadable
from cardiorisk.cohort.records import AnyCells, distinct_cells
from cardiorisk.cohort.unit_choice import interpret_in_unit
from cardiorisk.common.errors import InputError
from cardiorisk.common.spelling import key, word
from cardiorisk.common.wording import quoted

UNREADABLE = "#INPUT!"  # the derived cell where a cell that it needs cannot be read


def derived_cells(column: Column, inputs: Sequence[tuple[AnyCells, Column]]) -> np.ndarray:
    """Each row's cell, given for each rule its column's cells and how to read them.

    A row that meets no rule is blank if one of its inputs is, since that rule might have held.
    """
    otherwise = "no" if column.otherwise == "" and "no" in column.choices else column.otherwise
    rows = len(distinct_cells(inputs[0][0])[1])
    cells, is_open = np.full(rows, str(otherwise), dtype=object), np.ones(rows, dtype=bool)
    for rule, (given, reading) in zip(column.derive, inputs, strict=True):
        values, unreadable, _ = interpret_in_unit(given, reading)
        holds = _holds(rule, reading, np.asarray(values)) & is_open
        is_bad = np.isin(distinct_cells(given)[1], list(unreadable)) & is_open
        cells[np.isnan(values) & is_open] = ""
        cells[holds], cells[is_bad] = str(rule.value), UNREADABLE
        is_open &= ~holds & ~is_bad
    return cells


def _holds(rule: Rule, reading: Column, values: np.ndarray) -> np.ndarray:
    is_compared = rule.above is not None or rule.below is not None
    try:
        if is_compared and reading.kind != "number":
            raise Unreadable("expected a column of numbers")
        among = [reading.read(each)[0] for each in rule.among or ["yes"] * (not is_compared)]
    except Unreadable as error:
        raise InputError(
            f"The codebook's rule on {quoted(rule.column)} does not fit that column: {error}.",
            column=rule.column,
            option="codebook",
        ) from None
    holds = np.isin(values, among) if among else ~np.isnan(values)
    if rule.above is not None:
        holds &= values > rule.above
    if rule.below is not None:
        holds &= values < rule.below
    return holds


def former_smokers(cells: AnyCells, smoking: Column) -> np.ndarray:
    """For each row of a smoking column, "yes", "no", or '' where it does not say."""
    distinct, index = distinct_cells(cells)
    said = [word(str(smoking.codes.get(key(cell), key(cell)))) for cell in distinct]
    is_former = np.isin(said, SMOKED_FORMERLY.split())
    smokes = np.array(
        [smoking.read(cell)[0] if smoking.can_read(cell) else -1 for cell in distinct]
    )
    # A bare "no" is "never" only in a column that has a word for former smokers.
    is_not = np.isin(said, NEVER_SMOKED.split()) | (smokes == 1) | (is_former.any() & (smokes == 0))
    return np.where(is_former, "yes", np.where(is_not, "no", "")).astype(object)[index]
