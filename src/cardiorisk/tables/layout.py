"""Finding a table's header among the titles above it and the patients below it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import zip_longest
from statistics import median

import pandas as pd

from cardiorisk.clinical.units import is_unit
from cardiorisk.common.errors import InputError
from cardiorisk.common.findings import Finding
from cardiorisk.common.spelling import is_number, key, tidy, word
from cardiorisk.common.wording import counted
from cardiorisk.tables.contrast import (
    COLUMNS_COMPARED,
    Contrast,
    Row,
    column_of,
    holds_numbers,
    is_filled,
    is_word,
)
from cardiorisk.tables.limits import check_shape
from cardiorisk.tables.table import skipped_rows

UCI_NAMES = "age sex cp trestbps chol fbs restecg thalach exang oldpeak slope ca thal num"
HEADER_SEARCH_ROWS = 50  # far more than any title and notes above a table
MIN_UNIT_SHARE = 1 / 3  # the rest of a row of units holds remarks such as "yes/no"
MIN_DESCRIBED_NUMBERS = 3  # a patient may have "pending" and "refused", but hardly a third word
MIN_NUMBERED_COLUMNS = 3  # a patient may well start with 0 and 1
MIN_WIDTH_UNDER_A_CAPTION = 3  # a lone word above fewer columns may name the first of them


@dataclass
class Layout:
    """A table's headers, and where its data start."""

    headers: list[str]
    first_data_row: int
    findings: list[Finding] = field(default_factory=list)
    descriptions: list[str] = field(default_factory=list)  # of the columns, if a row gives them


def filled_width(row: Row) -> int:
    """The length of a row without the blank cells at its end."""
    return max((at + 1 for at, cell in enumerate(row) if is_filled(cell)), default=0)


def find_layout(rows: Sequence[Row]) -> Layout:
    """Find the header among a file's first rows, with the rows that belong to it."""
    rows = rows[:HEADER_SEARCH_ROWS]
    width = max(map(filled_width, rows), default=0)
    if not width:
        raise InputError("The file is empty.")
    check_shape(1, width)
    at = _header_row(rows)
    if at is None:
        return _without_header(rows)
    layout = Layout(_names(rows[at]), at + 1, _title_findings(rows[:at]))
    if at and sum(map(is_word, rows[at - 1])) > 1:
        layout.headers = _completed(layout.headers, rows[at - 1])[: len(rows[at])]
    while layout.first_data_row < len(rows) and _extend_header(layout, rows):
        layout.first_data_row += 1
    if _has_unnamed_row_numbers(layout.headers, rows[layout.first_data_row :]):
        layout.headers.insert(0, "")
    return layout


def _header_row(rows: Sequence[Row]) -> int | None:
    """Of the rows above the first patient, the first that names the most columns."""
    usual = median(
        min(sum(map(is_filled, row)), COLUMNS_COMPARED) for row in rows if filled_width(row)
    )
    header, named = None, 0
    for at, row in enumerate(rows):
        below = rows[at + 1 :]
        contrast = Contrast.of(row, below)
        if contrast.is_patient and not (contrast.words_over_numbers and _is_numbered(row)):
            if contrast.filled > usual / 2:
                break
        elif header is None or _names_more(row, below, contrast, named):
            header, named = at, len(set(map(tidy, row)) - {""})
    return None if named == 1 and usual >= MIN_WIDTH_UNDER_A_CAPTION else header


def _names_more(row: Row, below: Sequence[Row], contrast: Contrast, named: int) -> bool:
    """Whether `row` is a better header than one above it that has `named` names.

    A remark beside a patient names nothing, since no column lies below it.
    """
    in_use = {at for each in below for at, cell in enumerate(each) if is_filled(cell)}
    names = len({tidy(cell) for at, cell in enumerate(row) if at in in_use} - {""})
    is_under_a_title = named == 1 or named < names / 2
    return names > named and (is_under_a_title or contrast.for_header > contrast.for_patient)


def _is_numbered(row: Row) -> bool:
    """Whether the row's numbers count its columns, as in a table that was an array."""
    numbers = [key(cell) for cell in row if is_number(cell)]
    return len(numbers) >= MIN_NUMBERED_COLUMNS and _counts_up(numbers)


def _counts_up(keys: list[str]) -> bool:
    return keys == [str(int(keys[0] == "1") + count) for count in range(len(keys))]


def _names(row: Row) -> list[str]:
    return [key(cell) if isinstance(cell, float) else tidy(cell) for cell in row]


def _completed(lower: Row, upper: Row) -> list[str]:
    """A header on two rows: a column with no name in the lower one has it in the upper."""
    return [low or high for low, high in zip_longest(_names(lower), _names(upper), fillvalue="")]


def _title_findings(above: Sequence[Row]) -> list[Finding]:
    count = sum(filled_width(row) > 0 for row in above)
    return [skipped_rows("title-rows", "the titles above the table", count)] if count else []


def _extend_header(layout: Layout, rows: Sequence[Row]) -> bool:
    """Take the row below the header into it, if that row is no patient."""
    row, below = rows[layout.first_data_row], rows[layout.first_data_row + 1 :]
    if _is_rule(row, below):
        layout.findings.append(skipped_rows("header-rule", "the dashes below the header", 1))
        return True
    contrast = Contrast.of(row, below)
    if contrast.for_patient or contrast.words < contrast.filled or not contrast.words_over_numbers:
        return False
    if _gives_units(row, below):
        for at, unit in enumerate(row[: len(layout.headers)]):
            if word(key(unit)):
                layout.headers[at] += f" ({tidy(unit).strip('()[]')})"
        code, role = "units-row", "units"
    elif _fills_gaps(row, layout.headers, below):
        layout.headers = _completed(row, layout.headers)
        code, role = "second-header", "the names of columns in groups"
    elif contrast.words_over_numbers >= MIN_DESCRIBED_NUMBERS and _are_phrases(row):
        layout.descriptions = _names(row)
        code, role = "descriptions-row", "descriptions of the columns"
    else:
        return False
    layout.findings.append(Finding(code, f"The row below the header is read as {role}.", rows=1))
    return True


def _is_rule(row: Row, below: Sequence[Row]) -> bool:
    """A line of dashes, or a dash for "no unit" above each column of numbers and no other."""
    marks = {at: tidy(cell) for at, cell in enumerate(row) if is_filled(cell)}
    if not marks or any(word(mark) or "-" not in mark for mark in marks.values()):
        return False
    numeric = {at for at in range(len(row)) if holds_numbers(column_of(below, at))}
    is_unitless = marks.keys() == numeric and 1 < len(numeric) < len(row)
    return is_unitless or all("--" in mark for mark in marks.values())


def _are_phrases(row: Row) -> bool:
    """Whether every cell differs and starts with a letter, unlike results such as "<5"."""
    return len({text for cell in row if (text := key(cell))[:1].isalpha()}) == len(row)


def _gives_units(row: Row, below: Sequence[Row]) -> bool:
    texts = {at: text for at, cell in enumerate(row) if (text := key(cell))}
    units = [
        at for at, text in texts.items() if is_unit(text) and holds_numbers(column_of(below, at))
    ]
    return len(units) >= MIN_UNIT_SHARE * len(texts)


def _fills_gaps(row: Row, headers: list[str], below: Sequence[Row]) -> bool:
    """Whether the row names the columns that are in use and have a gap in the header."""
    gaps = [at for at, name in enumerate(headers[: len(row)]) if at and not name]
    in_use = [at for at in gaps if len(column_of(below, at)) > len(below) / 2]
    return bool(in_use) and all(is_word(row[at]) for at in in_use)


def _has_unnamed_row_numbers(headers: list[str], below: Sequence[Row]) -> bool:
    """R gives its row numbers no header."""
    body = [row for row in below if row]
    is_one_wider = len(body) > 1 and all(len(row) == len(headers) + 1 for row in body)
    return is_one_wider and _counts_up([key(row[0]) for row in body])


def _without_header(rows: Sequence[Row]) -> Layout:
    width = Counter(len(row) for row in rows if filled_width(row)).most_common(1)[0][0]
    first = next((at for at, row in enumerate(rows) if not _is_caption(row, width)), 0)
    first += [key(cell) for cell in rows[first]] == [str(count) for count in range(width)] != ["0"]
    names = UCI_NAMES.split()
    if width == len(names):
        done = f"Its 14 columns are taken in the UCI order: {', '.join(names)}."
    else:
        names = [f"column_{number}" for number in range(1, width + 1)]
        done = f"Its columns are called column_1 to column_{width}."
    finding = Finding("no-header", "The file has no header.", done)
    return Layout(names, first, [*_title_findings(rows[:first]), finding])


def _is_caption(row: Row, width: int) -> bool:
    """Only a caption may be skipped: any other short row is reported as a fault."""
    filled = list(filter(is_filled, row))
    if len(row) != width:
        return sum(map(is_number, row)) <= 1
    return len(filled) <= 1 and all(map(is_word, filled))


def rows_under(layout: Layout, rows: Sequence[Row]) -> tuple[pd.DataFrame, dict[int, str]]:
    """Data rows as a frame, with a fault for each that has too few or too many cells."""
    width, named = len(layout.headers), filled_width(layout.headers)
    faults = {}
    for at, row in enumerate(rows):
        if len(row) != width and (size := filled_width(row)) and (len(row) < named or size > width):
            faults[at] = (
                f"it has {counted(len(row), 'cell')} where the header has {named}, so its values "
                "cannot be matched to columns; look for a lost or unquoted separator"
            )
    padded = [row if len(row) == width else [*row, *[""] * width][:width] for row in rows]
    return pd.DataFrame(padded, columns=range(width), dtype=object), faults
