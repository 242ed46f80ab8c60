"""Reading a raw column's cells as the values of a `Column`."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from cardiorisk.cohort.codebook import Column, Unreadable
from cardiorisk.common.spelling import quantity

if TYPE_CHECKING:
    from cardiorisk.tables.cells import Cells


@dataclass
class ColumnValues:
    """A column read under one `Column`. The dictionaries are keyed by distinct value."""

    values: np.ndarray
    unreadable: dict[int, str] = field(default_factory=dict)
    remarks: dict[int, str] = field(default_factory=dict)


def read_column(cells: "Cells", column: Column) -> ColumnValues:
    """Interpret each distinct cell once."""
    reading = ColumnValues(np.full(len(cells.distinct), np.nan))
    todo = np.ones(len(cells.distinct), dtype=bool)
    if column.is_measurement:
        # Bare numbers in range need no interpreting, and a column may hold millions.
        reading.values = np.array(column.converted(cells.numbers))
        todo = ~((reading.values >= column.plausible[0]) & (reading.values <= column.plausible[1]))
        todo |= np.isin(cells.numbers, [quantity(code)[0] for code in column.codes])
    for position in map(int, np.flatnonzero(todo)):
        try:
            reading.values[position], remark = column.read(cells.distinct[position])
        except Unreadable as error:
            reading.values[position], reading.unreadable[position] = np.nan, str(error)
        else:
            if remark:
                reading.remarks[position] = remark
    return reading
