"""How a row differs from the rows below it, which is what tells a header from a patient."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from cardiorisk.common.spelling import is_number, key, quantity

Row = Sequence[object]
COLUMNS_COMPARED = 100  # more add time and no evidence
MIN_VALUES_FOR_A_RANGE = 5
# A header can echo a value or two, as "smoker" does above "smoker" and "non-smoker".
MIN_ECHOES_OF_A_PATIENT = 3


def is_word(cell: object) -> bool:
    """Whether a cell is text that says something and is no number."""
    return isinstance(cell, str) and bool(key(cell)) and not is_number(cell)


def is_filled(cell: object) -> bool:
    return bool(str(cell).strip())


def column_of(rows: Sequence[Row], at: int) -> list[str]:
    """The keys of the cells that say something in one column."""
    return [text for row in rows if at < len(row) and (text := key(row[at]))]


def holds_numbers(column: list[str]) -> bool:
    return sum(map(is_number, column)) > len(column) / 2


@dataclass
class Contrast:
    """A row's cells, counted by how each compares with the column below it."""

    filled: int = 0
    words: int = 0
    # Signs of a header.
    words_over_numbers: int = 0
    words_over_categories: int = 0  # that are none of those categories
    # Signs of a patient.
    numbers: int = 0  # of about the column's size, unlike a year that names it
    echoes: int = 0  # words that the column holds again

    @classmethod
    def of(cls, row: Row, below: Sequence[Row]) -> "Contrast":
        """Compare `row` with the rows below it, less its copies: joined files repeat a header."""
        contrast, below = cls(), [each for each in below if each != row]
        for at, cell in enumerate(row[:COLUMNS_COMPARED]):
            if text := key(cell):
                contrast.filled += 1
                contrast._count(text, is_word(cell), column_of(below, at))
        return contrast

    def _count(self, text: str, is_a_word: bool, column: list[str]) -> None:
        if not is_a_word:
            self.numbers += _could_be_among(text, column)
            return
        self.words += 1
        if text in column:
            self.echoes += 1
        elif holds_numbers(column):
            self.words_over_numbers += 1
        elif len(set(column)) <= len(column) / 2 and column:
            self.words_over_categories += 1

    @property
    def for_header(self) -> int:
        return self.words_over_numbers + self.words_over_categories

    @property
    def for_patient(self) -> int:
        return self.numbers + self.echoes

    @property
    def is_patient(self) -> bool:
        if not self.words:
            return True
        if self.numbers:
            return self.for_patient >= self.for_header
        return self.echoes == self.filled >= MIN_ECHOES_OF_A_PATIENT


def _could_be_among(text: str, column: list[str]) -> bool:
    """Whether this is a bare number, no further from the column's range than that is wide."""
    number, unit = quantity(text)
    if unit or math.isnan(number):
        return False
    others = [value for value, _ in map(quantity, column) if not math.isnan(value)]
    if len(others) < MIN_VALUES_FOR_A_RANGE:
        return bool(others) or not column
    low, high = min(others), max(others)
    return low - (high - low) <= number <= high + (high - low)
