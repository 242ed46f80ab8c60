"""Telling a field from another quantity that goes by its name and lies in its range."""

from collections.abc import Iterable

import numpy as np

from cardiorisk.clinical.fields import Field
from cardiorisk.clinical.headers import fields_listed_as
from cardiorisk.common.spelling import word

MIN_ROWS = 30  # fewer say little of a column's shape
MOST_TENTHS = 11  # a true column that stays within 0 to 1 has no more values
STANDARD_TOLERANCE = 0.05  # of a standardised column's mean from 0, and its deviation from 1
NEAR_LIMIT, MIN_VALUES_PAST_LIMIT = 1.25, 5  # a ratio, and different values within it
_CARDIAC_TESTS = ("exercise_ecg", "thallium_scan")


def has_other_shape(field: Field, values: np.ndarray) -> bool:
    """Whether a column, in the field's unit, is too wide, or holds grades, or was rescaled."""
    values = values[~np.isnan(values)]
    if len(values) < MIN_ROWS or not field.unit:
        return False
    lower, upper = np.quantile(values, [0.25, 0.75])
    if lower > 0 and upper > field.spread * lower:
        return True
    distinct = np.unique(values)
    if distinct[-1] <= field.exceeds:
        is_graded = len(distinct) > 1 and not (distinct % 1).any()
        return len(distinct) > MOST_TENTHS or is_graded
    return max(abs(values.mean()), abs(values.std() - 1)) < STANDARD_TOLERANCE


def runs_past_limit(field: Field, values: np.ndarray) -> bool:
    """Whether a column tails on through the highest possible value, as an age in months does.

    Slips of the pen land far from the other values, and leave the stretch below the limit empty.
    """
    limit = field.possible[1]
    below = np.sum((values > limit / NEAR_LIMIT) & (values <= limit))
    above = np.unique(values[(values > limit) & (values < limit * NEAR_LIMIT)])
    return bool(below >= len(above) >= MIN_VALUES_PAST_LIMIT)


def lacks_company(header: str, headers: Iterable[str]) -> bool:
    """`ca` is cancer or calcium, unless the table holds other cardiac tests."""
    return word(header) == "ca" and not any(
        field.test in _CARDIAC_TESTS for other in headers for field in fields_listed_as(other)
    )
