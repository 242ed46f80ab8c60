"""Finding the blank rows, notes and totals below a table's last patient."""

import math
import re
from collections import Counter, defaultdict
from dataclasses import replace

import numpy as np

from cardiorisk.common.spelling import key, quantity
from cardiorisk.tables.cells import Cells
from cardiorisk.tables.summaries import (
    MIN_ROWS_SUMMARISED,
    MIN_TELLING_NUMBERS,
    Match,
    Tally,
    match_statistic,
    proves_summary,
)
from cardiorisk.tables.table import Table, skipped_rows

FOOTER_SEARCH_ROWS = 30  # more than any notes and totals below a table
ROWS_COMPARED = 500  # enough to show what a column of text holds
MIN_ROWS_OF_A_FORM = 30  # fewer cannot show what every patient has
MIN_GAPS_OF_A_FORM = 2  # a patient may well lack one answer
MIN_EXTRA_WORDS_OF_A_NOTE = 3  # a name or a category may be a word or two longer than the rest


class Footer:
    """Is shown a table's blocks in turn, and cuts the last one short."""

    def __init__(self) -> None:
        self._tallies: dict[str, Tally] = defaultdict(Tally)
        self._rows = 0

    def pass_over(self, block: Table) -> Table:
        """Add up a block that is not the last."""
        self._rows += len(block.frame)
        for header, cells in block.cells.items():
            self._tallies[header] = self._tallies[header].plus(_numbers(cells, len(cells.index)))
        return block

    def cut(self, block: Table) -> Table:
        """The last block without its footer, which findings account for."""
        if block.frame.empty:
            return block
        ending = _Ending(block, self._tallies, self._rows)
        start = ending.footer_start()
        if start == len(block.frame):
            return block
        skipped = int(ending.is_filled[start:].sum())
        blank = len(block.frame) - start - skipped
        findings = list(block.findings)
        if skipped:
            findings.append(skipped_rows("footer", "the notes or totals below the table", skipped))
        if blank:
            findings.append(skipped_rows("blank-footer", "the blank rows below the table", blank))
        faults = {row: text for row, text in block.faults.items() if row < self._rows + start}
        return replace(block, frame=block.frame.iloc[:start], findings=findings, faults=faults)


def _numbers(cells: Cells, stop: int) -> np.ndarray:
    numbers = cells.numbers[cells.index[:stop]]
    return numbers[~np.isnan(numbers)]


def _shape(text: str) -> str:
    """What the ids of one column have in common."""
    return re.sub(r"\d+", "0", text)


def _is_prose(text: str, column_words: Counter[str]) -> bool:
    """Whether this is a caption with a colon, a phrase among numbers, or a sentence among words."""
    if re.search(r"\w:( |$)", text):
        return True
    if not column_words:
        return " " in text
    longest = max(each.count(" ") for each in column_words)
    return text.count(" ") - longest >= MIN_EXTRA_WORDS_OF_A_NOTE


class _Ending:
    """The last rows of a block, each judged against the rows above `start`, the footer's first."""

    def __init__(self, block: Table, tallies: dict[str, Tally], earlier_rows: int) -> None:
        self._cells, self._faults = block.cells, block.faults
        self._tallies, self._earlier_rows = tallies, earlier_rows
        self.is_filled = np.any([_typed(each) for each in self._cells.values()], axis=0)

    def footer_start(self) -> int:
        """The earliest row from which no row is a patient."""
        end = int(np.flatnonzero(self.is_filled).max(initial=-1)) + 1
        if len(self._cells) == 1:  # a note could not be told from a value, nor a blank from a gap
            return len(self.is_filled)
        starts = range(self._after_plain_patients(max(end - FOOTER_SEARCH_ROWS, 1), end), end)
        return next((start for start in starts if self._is_footer(start, end)), end)

    def _after_plain_patients(self, first: int, end: int) -> int:
        """Past the rows that need no arithmetic: those with a word from further up, and those of
        numbers alone, but for the last."""
        has_echo, is_numeric = np.zeros(end, dtype=bool)[first:], np.arange(first, end) < end - 1
        for cells in self._cells.values():
            positions = cells.index[first:end]
            is_number = ~np.isnan(cells.numbers[positions])
            is_numeric &= is_number
            if not is_number.all():
                is_word = ~is_number & [bool(key(cell)) for cell in cells.distinct[positions]]
                has_echo |= is_word & np.isin(positions, cells.index[:first])
        return first + int(np.flatnonzero(has_echo | is_numeric).max(initial=-1)) + 1

    def _is_footer(self, start: int, end: int) -> bool:
        is_set_apart = is_below_summary = False
        for row in range(start, end):
            if not self.is_filled[row]:
                is_set_apart = True
            elif self._is_summary(row, start, is_below_summary) or self._is_labelled(row, start):
                is_set_apart = is_below_summary = True
            elif not self._is_note(row, start, is_set_apart):
                return False
        return True

    def _texts(self, row: int) -> dict[str, str]:
        keys = ((name, key(each.distinct[each.index[row]])) for name, each in self._cells.items())
        return {header: text for header, text in keys if text}

    def _words_above(self, header: str, start: int) -> Counter[str]:
        cells = self._cells[header]
        positions = cells.index[max(start - ROWS_COMPARED, 0) : start]
        positions = positions[np.isnan(cells.numbers[positions])]
        return Counter(filter(None, map(key, cells.distinct[positions])))

    def _is_summary(self, row: int, start: int, is_below_summary: bool) -> bool:
        rows = self._earlier_rows + start
        if rows < MIN_ROWS_SUMMARISED:
            return False
        matches: list[Match] = []
        has_label, gaps = False, []
        for header, cells in self._cells.items():
            text = key(cells.distinct[cells.index[row]])
            if not text:
                gaps.append(cells)
            elif not math.isnan(quantity(text)[0]):
                match = match_statistic(text, _numbers(cells, start), self._tallies[header], rows)
                if match is None:
                    return False
                matches.append(match)
            else:
                shapes = set(map(_shape, self._words_above(header, start)))
                if _shape(text) in shapes:
                    return False
                has_label |= len(shapes) <= min(start, ROWS_COMPARED) / 2
        has_gaps = any(cells.filled[cells.index[:start]].all() for cells in gaps)
        return bool(matches) and (is_below_summary or proves_summary(matches, has_label, has_gaps))

    def _is_labelled(self, row: int, start: int) -> bool:
        """Figures that do not add up still show by their form: a word where every patient
        starts with a number, and a blank wherever every patient has a word."""
        texts, first = self._texts(row), next(iter(self._cells))
        words = [header for header, text in texts.items() if math.isnan(quantity(text)[0])]
        if start < MIN_ROWS_OF_A_FORM or words != [first] or self._words_above(first, start):
            return False
        gaps = [header for header in self._cells if header not in texts]
        compared = min(start, ROWS_COMPARED)
        of_words = [each for each in gaps if self._words_above(each, start).total() == compared]
        return len(texts) > MIN_TELLING_NUMBERS and len(of_words) >= MIN_GAPS_OF_A_FORM

    def _is_note(self, row: int, start: int, is_set_apart: bool) -> bool:
        """A note is a few cells that start with words unlike any in their column."""
        texts = self._texts(row)
        if not 0 < len(texts) <= len(self._cells) / 2:
            return False
        header, text = next(iter(texts.items()))
        words = self._words_above(header, start)
        is_value = not math.isnan(quantity(text)[0]) and text.count(" ") <= 1  # as "5 mg" is
        if is_value or _shape(text) in map(_shape, words):
            return False
        is_prose = _is_prose(text, words)
        is_set_apart |= self._earlier_rows + row in self._faults
        if len(texts) > 1:
            return is_prose and is_set_apart
        cells = self._cells[header]
        is_first_column = header == next(iter(self._cells))
        is_in_use = bool(cells.filled[cells.index[:start]].any())
        return is_set_apart or (is_prose and is_first_column and is_in_use)


def _typed(cells: Cells) -> np.ndarray:
    """For each row, whether anything is typed in the cell. A patient may be all "NA"."""
    is_typed = ~np.isnan(cells.numbers)
    is_typed[~is_typed] = [bool(str(cell).strip()) for cell in cells.distinct[~is_typed]]
    return is_typed[cells.index]
