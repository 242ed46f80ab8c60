"""Finding a table among the title rows and notes of a sheet."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from cardiorisk.clinical.units import is_unit
from cardiorisk.common.errors import InputError
from cardiorisk.common.findings import Finding
from cardiorisk.common.spelling import is_number, key, tidy, word
from cardiorisk.common.wording import counted
from cardiorisk.tables.limits import check_shape
from cardiorisk.tables.table import Table, table_of

UCI_NAMES = "age sex cp trestbps chol fbs restecg thalach exang oldpeak slope ca thal num"
HEADER_SEARCH_ROWS = 50  # far more than any title and notes above a table
MAX_HEADER_NUMBER_SHARE = 1 / 3  # a header may name a few columns by year; data has more numbers
MIN_UNIT_SHARE = 1 / 3  # the rest of a row of units holds remarks such as "yes/no"
Row = Sequence[object]


@dataclass
class Layout:
    """A table's headers, and where its data start."""

    headers: list[str]
    first_data_row: int
    findings: list[Finding]


def filled_width(row: Row) -> int:
    """The length of a row without the blank cells at its end."""
    return max((at + 1 for at, cell in enumerate(row) if str(cell).strip()), default=0)


def find_layout(rows: Sequence[Row]) -> Layout:
    """Find the header among the first rows: it is the first with the most words in it."""
    rows = rows[:HEADER_SEARCH_ROWS]
    width = max(map(filled_width, rows), default=0)
    if not width:
        raise InputError("The file is empty.")
    check_shape(1, width)
    words = [sum(_is_name(cell) for cell in row) for row in rows]
    # An index column has no name, and that must not count against its header.
    score = [
        count + (count > 1 and not key(row[0])) for count, row in zip(words, rows, strict=True)
    ]
    at = score.index(max(score))
    if at + 2 < len(rows) and _is_group_row(*rows[at : at + 3]):
        at += 1
    numbers = sum(is_number(cell) for cell in rows[at])
    if not words[at] or numbers > MAX_HEADER_NUMBER_SHARE * filled_width(rows[at]):
        return _without_header(rows)

    names = [tidy(cell) if not isinstance(cell, float) else key(cell) for cell in rows[at]]
    findings = []
    if above := sum(filled_width(row) > 0 for row in rows[:at]):
        findings.append(Finding("title-rows", f"Skipped {counted(above, 'row')} above the header."))
    if at + 1 < len(rows) and _is_units_row(rows[at + 1]):
        at += 1
        for column, unit in enumerate(rows[at][: len(names)]):
            if word(key(unit)):
                names[column] += f" ({tidy(unit).strip('()[]')})"
        findings.append(Finding("units-row", "The row below the header is read as units."))
    body = [row for row in rows[at + 1 :] if row]
    if len(body) > 1 and all(len(row) == len(names) + 1 for row in body):
        firsts = [key(row[0]) for row in body]
        if firsts == [str(int(firsts[0] == "1") + count) for count in range(len(body))]:
            names.insert(0, "")  # R gives its row numbers no header
    return Layout(names, at + 1, findings)


def _is_name(cell: object) -> bool:
    return isinstance(cell, str) and bool(key(cell)) and not is_number(cell)


def _is_group_row(row: Row, second: Row, third: Row) -> bool:
    """Whether `row` repeats group names above the real header."""
    return (
        len(set(map(key, second))) > len(set(map(key, row)))
        and not any(map(is_number, second))
        and any(map(is_number, third))
        and not _is_units_row(second)
    )


def _is_units_row(row: Row) -> bool:
    texts = [key(cell) for cell in row if key(cell)]
    if "-" in (marks := "".join(map(str, row))) and not word(marks):  # a rule of dashes
        return True
    units = [text for text in texts if is_unit(text) and len(word(text)) != 1]
    return (
        bool(units) and len(units) >= MIN_UNIT_SHARE * len(texts) and not any(map(is_number, texts))
    )


def _without_header(rows: Sequence[Row]) -> Layout:
    width = Counter(len(row) for row in rows if filled_width(row)).most_common(1)[0][0]
    first = next(at for at, row in enumerate(rows) if len(row) == width and filled_width(row))
    # Only a lone caption may be skipped: any other short row is reported as a fault.
    first = next((at for at in range(first) if sum(map(is_number, rows[at])) > 1), first)
    numbered = [key(cell) for cell in rows[first]] == [str(count) for count in range(width)]
    names = UCI_NAMES.split()
    if width == len(names):
        done = f"Its 14 columns are taken in the UCI order: {', '.join(names)}."
    else:
        names = [f"column_{number}" for number in range(1, width + 1)]
        done = f"Its columns are called column_1 to column_{width}."
    return Layout(names, first + numbered, [Finding("no-header", "The file has no header.", done)])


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


def is_total(row: Row) -> bool:
    first = next((word(str(cell)) for cell in row if str(cell).strip()), "")
    return first in ("total", "totals", "grandtotal", "sum", "mean", "average")


def without_footer(rows: list[Row], layout: Layout) -> list[Row]:
    """Drop the blank rows at the end, and notes there that stand alone in the first column."""
    end = len(rows)
    while end:
        row = rows[end - 1]
        size = filled_width(row)
        is_text = size == 1 < filled_width(layout.headers) and not is_number(row[0])
        if is_total(row) or (is_text and (len(row) == 1 or " " in tidy(row[0]))):
            layout.findings.append(Finding("footer", "Skipped a note or total below the table."))
        elif size:
            break
        end -= 1
    return rows[:end]


def table_from_sheet(rows: list[Row]) -> Table:
    layout = find_layout(rows)
    body = without_footer(rows[layout.first_data_row :], layout)
    frame, faults = rows_under(layout, body)
    table = table_of(frame, layout.headers, layout.findings)
    table.faults = faults
    return table
