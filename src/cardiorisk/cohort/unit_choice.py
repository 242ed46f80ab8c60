"""Deciding a column's unit. It is decided for the column, and one patient is a column of one."""

import numpy as np

from cardiorisk.clinical.fields import Field, Range
from cardiorisk.cohort.codebook import Column, SmallNumbers
from cardiorisk.cohort.records import AnyCells, ByRow, bare_numbers, distinct_cells, interpret
from cardiorisk.common.spelling import quantity

# Values in g/L or mV pass for values in another unit, so a few cells never show those.
_TELLING_UNITS = ("mmol/L", "mmol/mol")
# A second unit is that of a group of rows. Fewer are slips of the pen.
MIN_GROUP_ROWS, MIN_GROUP_SHARE, LARGE_GROUP_SHARE = 3, 0.01, 0.1

# In a plain column, two units show as two narrow groups with nothing between them.
MIN_PLAIN_GROUP_ROWS, MIN_PLAIN_GROUP_VALUES = 10, 6
MIN_UNIT_RATIO = 8  # between the groups' medians
MIN_EMPTY_RATIO = 2.5  # between the ends of the gap
MAX_SPREAD_RATIO = 2.5  # a change of unit keeps the spread of the logarithms


def within(value: float, limits: Range) -> bool:
    return bool(limits[0] <= value <= limits[1])


def measurements(cells: AnyCells, column: Column) -> np.ndarray:
    """The bare numbers of the rows, less the column's codes."""
    numbers = bare_numbers(cells)[distinct_cells(cells)[1]]
    codes = [quantity(code)[0] for code in column.codes]
    return numbers[~np.isnan(numbers) & ~np.isin(numbers, codes)]


def in_fitting_unit(column: Column, numbers: np.ndarray) -> Column:
    """The column itself, unless its numbers show that they are in another unit, or in two."""
    field, numbers = column.field, numbers[numbers > 0]
    if field is None or not column.is_measurement or column.small or not len(numbers):
        return column
    if column.scale == 1 and (mixed := in_two_units(column, numbers)):
        return mixed
    median = float(np.median(numbers))
    if within(column.converted(median), field.plausible):
        return column
    is_rare = column.factor == 1 and within(median, field.possible) and not (numbers % 1).any()
    if column.unit_is_known and is_rare:
        return column
    for unit in (field.unit, *_telling_units(field)):
        other = column.model_copy(update={"unit": unit, "scale": 1.0})
        if within(other.converted(median), field.usual if other.factor != 1 else field.plausible):
            return other
    return column


def _telling_units(field: Field) -> list[str]:
    return [unit for unit in field.other_units if unit in _TELLING_UNITS]


def in_two_units(column: Column, numbers: np.ndarray) -> Column | None:
    """The reading of a field whose small numbers are in one unit and large ones in another."""
    field, numbers = column.field, numbers[numbers > 0]
    if field is None or not (others := _telling_units(field)):
        return None
    readings = (column.model_copy(update={"unit": unit}) for unit in (field.unit, others[0]))
    large, small = sorted(readings, key=lambda each: each.factor)
    # Midway, on a log scale, between the top of one unit's range and the foot of the other's.
    top = (field.usual[1] - small.converted(0)) / small.factor
    foot = (field.usual[0] - large.converted(0)) / large.factor
    limit = float(f"{np.sqrt(top * foot):.3g}")
    groups = ((small, numbers[numbers < limit]), (large, numbers[numbers >= limit]))
    fewest = min(len(group) for _, group in groups)
    enough = min(
        max(MIN_GROUP_ROWS, MIN_GROUP_SHARE * len(numbers)), LARGE_GROUP_SHARE * len(numbers)
    )
    if fewest < max(enough * column.unit_is_known, 1):
        return None
    if not all(within(each.converted(np.median(group)), field.usual) for each, group in groups):
        return None
    if large.factor == 1 and np.median(groups[0][1]) >= field.possible[0]:
        return None  # they may be real, as in hypoglycaemia
    return large.model_copy(update={"small": SmallNumbers(below=limit, unit=small.unit)})


def interpret_in_unit(
    cells: AnyCells, column: Column
) -> tuple[ByRow, dict[int, str], dict[int, str]]:
    """As `interpret`, but a column that does not fit its unit is read in the one that it fits."""
    found = interpret(cells, column)
    if not (found[1] or found[2]) or not column.is_measurement:
        return found
    fitting = in_fitting_unit(column, measurements(cells, column))
    if fitting is column:
        return found
    values, unreadable, remarks = interpret(cells, fitting)
    numbers = bare_numbers(cells)
    for at in np.flatnonzero(np.abs(fitting.converted(numbers) - column.converted(numbers)) > 0):
        small = fitting.small
        unit = small.unit if small and numbers[at] < small.below else fitting.unit
        if at not in unreadable:
            remarks.setdefault(int(at), f"is read as {unit}")
    return values, unreadable, remarks


def two_scales(values: np.ndarray, counts: np.ndarray) -> tuple[float, float] | None:
    """The limit between two groups of a plain column's numbers, and their ratio, if it has two."""
    logs, counts = np.log(values[values > 0]), counts[values > 0]
    inner = np.diff(logs)[MIN_PLAIN_GROUP_VALUES - 1 : 1 - MIN_PLAIN_GROUP_VALUES]
    if not len(inner) or inner.max() < np.log(MIN_EMPTY_RATIO):
        return None
    cut = int(inner.argmax()) + MIN_PLAIN_GROUP_VALUES
    low, high = np.repeat(logs[:cut], counts[:cut]), np.repeat(logs[cut:], counts[cut:])
    distance = np.median(high) - np.median(low)
    narrow, wide = sorted([low.std(), high.std()])
    if (
        min(len(low), len(high)) < MIN_PLAIN_GROUP_ROWS
        or distance < np.log(MIN_UNIT_RATIO)
        or wide > MAX_SPREAD_RATIO * narrow
    ):
        return None
    return float(f"{np.exp(logs[cut - 1 : cut + 1].mean()):.1g}"), float(f"{np.exp(distance):.2g}")
