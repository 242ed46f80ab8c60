"""Splitting text into rows and cells."""

import csv
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from cardiorisk.common.spelling import is_number, key
from cardiorisk.tables.layout import HEADER_SEARCH_ROWS
from cardiorisk.tables.limits import MAX_LINE

ONE_COLUMN = "\x00"  # as a separator it splits nothing, since it is removed from every text
_SEPARATORS = ("\t", ";", "|", ",", " ")  # on a tie, the one least likely to be part of a cell
# Spaces and decimal commas also occur inside cells, so they must be clearly more regular.
_WEIGHTS = {" ": 0.4, ",": 0.8}
MIN_TELLING_WIDTH = 3  # two cells on every line may be a phrase of two words


def find_separator(head: str) -> str:
    """The separator that splits most of the first lines into equally many cells."""
    lines = head[:MAX_LINE].split("\n", HEADER_SEARCH_ROWS)[:HEADER_SEARCH_ROWS]
    scores = {each: _regular_share(lines, each) * _WEIGHTS.get(each, 1) for each in _SEPARATORS}
    best = max(scores, key=scores.__getitem__)
    return best if scores[best] else ONE_COLUMN


def _regular_share(lines: list[str], separator: str) -> float:
    """The share of rows of the usual width, or 0 if they look like one column of phrases."""
    try:
        rows = list(filter(None, _reader(lines, separator)))
    except csv.Error:
        return 0
    widths = list(map(len, rows))
    if max(widths, default=0) < 2:
        return 0
    width, count = Counter(each for each in widths if each > 1).most_common(1)[0]
    above = widths.index(width)
    if widths[above:].count(1) > count or count == 1 == widths[0]:
        return 0
    if separator == " ":
        has_numbers = any(is_number(cell) for row in rows for cell in row)
        is_even = count == len(rows) and width >= MIN_TELLING_WIDTH
        is_wide = widths[0] > 1 or width >= MIN_TELLING_WIDTH
        if not is_even and not (has_numbers and is_wide and count > len(rows) / 2):
            return 0
    return count / len(rows)


def _reader(lines: Sequence[str], separator: str, strict: bool = False) -> Any:
    trimmed = (line.strip() + "\n" for line in lines) if separator == " " else lines
    return csv.reader(trimmed, delimiter=separator, skipinitialspace=True, strict=strict)


def split_rows(lines: Sequence[str], separator: str) -> Iterator[tuple[list[str], int]]:
    """Each row's cells, and how many lines are used up with it."""
    reader, start = _reader(lines, separator), 0
    for row in reader:
        if reader.line_num > start + 1:
            _check_quotation(lines[start : reader.line_num], separator)
        start = reader.line_num
        yield row, start


def _check_quotation(lines: Sequence[str], separator: str) -> None:
    """A remark may run over several lines, but a stray quotation mark swallows patients."""
    list(_reader(lines, separator, strict=True))  # fails unless the mark is closed at a cell's end
    first, *others = (line.replace('"', "").split(separator) for line in lines)
    if len(first) >= MIN_TELLING_WIDTH and any(_are_alike(first, each) for each in others):
        raise csv.Error("a cell runs over several rows")


def _are_alike(one: list[str], other: list[str]) -> bool:
    """Whether two lines have as many cells, with numbers in the same places."""
    if len(one) != len(other):
        return False
    pairs = zip(one, other, strict=True)
    kinds = [(is_number(a), is_number(b)) for a, b in pairs if key(a) and key(b)]
    return (True, True) in kinds and all(a == b for a, b in kinds)
