"""Fields that patients have, and that a model has no column for."""

from collections.abc import Mapping

import numpy as np

from cardiorisk.clinical.angina import angina_question
from cardiorisk.clinical.fields import FIELDS, Field
from cardiorisk.clinical.headers import fields_listed_as
from cardiorisk.cohort.codebook import Column
from cardiorisk.cohort.records import AnyCells, distinct_cells, interpret
from cardiorisk.common.spelling import key

ROUTINE_TESTS = ("history", "blood", "resting_ecg")  # the others are done to find coronary disease


def is_test_result(field: Field) -> bool:
    return field.test not in ROUTINE_TESTS


def unused_field(header: str) -> Field | None:
    if angina_question(header):
        return FIELDS["angina_criteria"]
    return next(iter(fields_listed_as(header)), None)


def given_fields(cells: Mapping[str, AnyCells], headers: list[str]) -> dict[str, np.ndarray]:
    """For each field that these names of records stand for, the rows that are not blank."""
    given: dict[str, np.ndarray] = {}
    for header in headers:
        if field := unused_field(header):
            distinct, index = distinct_cells(cells[header])
            is_filled = np.array([bool(key(cell)) for cell in distinct])[index]
            given[field.name] = given.get(field.name, False) | is_filled
    return given


def given_test_results(cells: Mapping[str, AnyCells], headers: list[str]) -> dict[str, np.ndarray]:
    """Likewise for a table, where `ca` or `pet` is a test only if its cells read as one."""
    given: dict[str, np.ndarray] = {}
    for header in headers:
        if (field := unused_field(header)) and is_test_result(field):
            is_read = ~np.isnan(interpret(cells[header], Column.of_field(field.name))[0])
            given[field.name] = given.get(field.name, False) | is_read
    return given
