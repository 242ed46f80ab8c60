"""The values of a column that is, or could be, the outcome."""

from collections.abc import Collection, Sequence
from functools import cached_property

import numpy as np

from cardiorisk.cohort.missing import missing_keys, says_no_answer
from cardiorisk.cohort.outcome_words import disease_values, means_disease
from cardiorisk.common.privacy import SMALLEST_CELL
from cardiorisk.common.spelling import key, quantity
from cardiorisk.common.wording import counted, listed, quoted
from cardiorisk.tables.cells import Cells
from cardiorisk.tables.table import Table

MOST_VALUES = 20  # a column with more is a measurement, and its values are not worth listing
_NO_OUTCOME = ("", "-9", "-99", "-999")


def outcome_keys(cells: Cells) -> np.ndarray:
    """The key of each distinct cell, or '' where it gives no outcome."""
    return np.where(np.isin(cells.keys, _NO_OUTCOME), "", cells.keys)


class OutcomeValues:
    """One column, read as an outcome. Values are the keys of its cells."""

    def __init__(self, table: Table, header: str, set_aside: Sequence[str] = ()) -> None:
        self.set_aside = list(set_aside)  # competing events, which are neither yes nor no
        self.header, self.cells = header, table.cells[header]
        self.keys = outcome_keys(self.cells)
        self.seen = sorted(set(self.keys) - {""})
        self._labels = table.value_labels.get(header, {})

    def meaning(self, value: str) -> str:
        """The key of the file's label for a value, or else the value."""
        return key(self._labels[value], True) if value in self._labels else value

    def named(self, text: str) -> str | None:
        """The value that the user means by a code or a label."""
        wanted = key(text, True)
        if wanted in self.seen:
            return wanted
        return next((value for value in self.seen if self.meaning(value) == wanted), None)

    @cached_property
    def no_answer(self) -> list[str]:
        """Values labelled as unknown, and codes such as 7 and 9 that stand clear of the scale."""
        codes = missing_keys(self.cells, self._labels)
        return [value for value in self.seen if value in codes or says_no_answer(value)]

    @cached_property
    def answers(self) -> list[str]:
        """The values that give an outcome, with numbers in their order."""
        values = [value for value in self.seen if value not in self.no_answer + self.set_aside]
        return sorted(values, key=lambda value: np.nan_to_num(quantity(value)[0], nan=np.inf))

    @cached_property
    def conventional(self) -> list[str] | None:
        """The values that mean disease by their labels or by convention, if that is clear."""
        meanings = {value: self.meaning(value) for value in sorted(self.answers)}
        if (sick := disease_values(sorted(set(meanings.values())))) is not None:
            return [value for value, meaning in meanings.items() if meaning in sick]
        by_code = disease_values(list(meanings))
        labels_agree = all(
            means_disease(meaning) in (None, value in (by_code or ()))
            for value, meaning in meanings.items()
        )
        return by_code if labels_agree else None

    def outcomes(self, positive: Collection[str], negative: Collection[str]) -> np.ndarray:
        """For each row, 1, 0, or NaN if its value is in neither list."""
        is_in = [np.isin(self.keys, list(values)) for values in (positive, negative)]
        return np.select(is_in, [1.0, 0.0], np.nan)[self.cells.index]

    def rows(self, value: str) -> int:
        """How many rows hold a value."""
        return int(self.cells.counts @ (self.keys == value))

    def shown(self, value: str) -> str:
        """A value, with its label if it has one."""
        return f"{value} = {self._labels[value]}" if value in self._labels else value

    def tally(self, values: Sequence[str]) -> str:
        """Values with their counts. A lone one has its row, since it may be a slip."""
        if len(values) > MOST_VALUES:
            return f"{len(values):,} different values"
        parts = []
        for value in values:
            rows = self.cells.rows_of(list(np.flatnonzero(self.keys == value)))
            where = f"row {rows[0] + 1}" if len(rows) == 1 else counted(len(rows), "row")
            parts.append(f"{quoted(self.shown(value))} ({where})")
        return listed(parts, most=8)

    def tally_safely(self, values: Sequence[str]) -> tuple[str, str]:
        """A tally that is fit to share, and a private sentence on the values that it hides."""
        if len(values) > MOST_VALUES:
            return self.tally(values), ""
        rare = [value for value in values if self.rows(value) < SMALLEST_CELL]
        if not rare:
            return self.tally(values), ""
        # The other counts would give the small ones away by subtraction.
        common = [quoted(self.shown(value)) for value in values if value not in rare]
        return listed([*common, "rare values"], most=MOST_VALUES), f"They are {self.tally(values)}."
