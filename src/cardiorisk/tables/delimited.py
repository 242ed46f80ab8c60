"""Text tables: any usual separator, decimal mark and line end, read block by block."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice, repeat
from typing import TextIO

import pandas as pd

from cardiorisk.common.errors import InputError
from cardiorisk.common.findings import Finding
from cardiorisk.common.spelling import is_number
from cardiorisk.common.wording import quoted
from cardiorisk.tables.layout import (
    HEADER_SEARCH_ROWS,
    UCI_NAMES,
    Layout,
    Row,
    filled_width,
    find_layout,
    is_total,
    rows_under,
    without_footer,
)
from cardiorisk.tables.limits import MAX_LINE, check_shape
from cardiorisk.tables.table import Table, table_of

BLOCK_CHARACTERS = 2**22
_SEPARATORS = ("\t", ";", "|", ",", " ")  # on a tie, the one least likely to be part of a cell
# Spaces and decimal commas also occur inside cells, so they must be clearly more regular.
_SEPARATOR_WEIGHTS = {" ": 0.4, ",": 0.8}
MIN_NUMBERS_IN_A_ROW = 4  # a quoted remark seldom has so many between separators; lost rows do
CELLS_SEARCHED = 200  # of a quoted cell, which may hold the rest of the file
UCI_RECORD_FIELDS = 76  # the last is always the word "name"
UCI_RECORD_CHARACTERS = 500  # over one record's length; a comma within it means CSV
_UCI_76_FIELDS = (3, 4, 9, 10, 12, 16, 19, 32, 38, 40, 41, 44, 51, 58)  # counted from 1
_AMBIGUOUS_NUMBER = {
    mark: re.compile(rf"(?m)^ *-?[1-9]\d{{0,2}}[{mark}]\d{{3}} *$") for mark in ".,"
}
_DECIMAL_MARK = {
    mark: re.compile(rf"(?m)^ *-?(\d+[{mark}](\d\d?|\d{{4,}})|(0|\d{{4,}})[{mark}]\d+) *$")
    for mark in ".,"
}


def read_delimited(stream: TextIO) -> Iterator[Table]:
    """Yield a text file's table in blocks of rows."""
    blocks = _blocks(stream)
    head = re.sub(r"\A\ufeff?(```.*\n)?(sep=.\n)?", "", next(blocks, ""))
    if _is_uci_76(head):
        yield _uci_76(head + "".join(islice(blocks, 1)))
        return
    try:
        separator = _separator(head)
        first = io.StringIO(head)
        layout = find_layout(list(islice(_split(first, separator), HEADER_SEARCH_ROWS)))
        first.seek(0)
        for _ in islice(_split(first, separator), layout.first_data_row):
            pass
        yield from _tables(chain([first.read()], blocks), separator, layout)
    except csv.Error as error:
        raise InputError(
            f"The file is not a readable table ({error}). Look for a quotation mark left open."
        ) from error


def _blocks(stream: TextIO) -> Iterator[str]:
    """Text that ends at the end of a row, so never inside quotation marks."""
    while block := stream.read(BLOCK_CHARACTERS):
        rest: list[str] = []
        quotes, room = block.count('"'), MAX_LINE
        while (not rest or quotes % 2) and room > 0 and (line := stream.readline(room)):
            rest.append(line)
            quotes, room = quotes + line.count('"'), room - len(line)
        if room <= 0 and len(rest) == 1:
            raise InputError(f"The file has a line longer than the limit, {MAX_LINE:,} characters.")
        yield "".join([block, *rest]).replace("\x00", "")


def _split(text: TextIO, separator: str) -> Iterator[list[str]]:
    lines = (line.strip() + "\n" for line in text) if separator == " " else text
    # A stray quotation mark would silently swallow the rows after it.
    for row in csv.reader(lines, delimiter=separator, skipinitialspace=True):
        if "\n" in "".join(row) and any(_swallows_rows(cell, separator) for cell in row):
            raise csv.Error("a cell runs over several rows")
        yield row


def _swallows_rows(cell: str, separator: str) -> bool:
    numbers = map(is_number, cell.split(separator, CELLS_SEARCHED))
    return "\n" in cell and sum(numbers) >= MIN_NUMBERS_IN_A_ROW


def _separator(head: str) -> str:
    sample = "\n".join(head[:MAX_LINE].split("\n", HEADER_SEARCH_ROWS)[:HEADER_SEARCH_ROWS])

    def regularity(separator: str) -> float:
        rows = csv.reader(map(str.strip if separator == " " else str, sample.split("\n")),
                          delimiter=separator, skipinitialspace=True)  # fmt: skip
        try:
            widths = Counter(len(row) for row in rows if len(row) > 1)
        except csv.Error:
            return 0
        return max(widths.values(), default=0) * _SEPARATOR_WEIGHTS.get(separator, 1)

    return max(_SEPARATORS, key=regularity)


def _tables(blocks: Iterator[str], separator: str, layout: Layout) -> Iterator[Table]:
    start, decimal = 0, ""
    block: str | None = next(blocks)
    while block is not None:
        following = next(blocks, None)
        frame, faults = _parse(block, separator, layout, is_last=following is None)
        decimal = decimal or _decimal_mark(frame, separator)
        _settle_thousands(frame, decimal, layout.headers)
        frame.index = pd.RangeIndex(start, start + len(frame))
        table = table_of(frame, layout.headers, layout.findings)
        table.faults = {start + row: fault for row, fault in faults.items()}
        yield table
        start, block = start + len(frame), following


def _parse(
    block: str, separator: str, layout: Layout, is_last: bool
) -> tuple[pd.DataFrame, dict[int, str]]:
    width = len(layout.headers)
    lines = block.rstrip("\n").split("\n")
    is_regular = (
        separator != " "
        and width > 1
        and '"' not in block
        and set(map(str.count, lines, repeat(separator))) == {width - 1}
        and filled_width(last := lines[-1].split(separator)) > 1
        and not is_total(last)
    )
    if is_regular:  # several times faster, but it would pad a short row without a word
        frame = pd.read_csv(
            io.StringIO(block),
            sep=separator,
            names=range(width),
            nrows=len(lines),
            dtype=object,
            na_filter=False,
            skip_blank_lines=False,
            low_memory=False,
        )
        return _compact(frame), {}
    rows: list[Row] = [
        row for row in _split(io.StringIO(block), separator) if len(row) > 1 or filled_width(row)
    ]
    check_shape(len(rows), width)
    frame, faults = rows_under(layout, without_footer(rows, layout) if is_last else rows)
    return _compact(frame), faults


def _compact(frame: pd.DataFrame) -> pd.DataFrame:
    """Store each distinct text once."""
    return pd.DataFrame(
        {at: pd.Categorical.from_codes(*pd.factorize(texts)) for at, texts in frame.items()}
    )


def _distinct_text(series: pd.Series) -> str:
    return "\n".join(series.cat.categories.to_numpy(dtype=object))


def _decimal_mark(frame: pd.DataFrame, separator: str) -> str:
    """The mark that this file's unambiguous numbers use, or '' if they do not tell."""
    text = "\n".join(_distinct_text(series) for _, series in frame.items())
    used = [mark for mark in ".," if mark in text and _DECIMAL_MARK[mark].search(text)]
    return used[0] if len(used) == 1 else "." if separator == "," else ""


def _settle_thousands(frame: pd.DataFrame, decimal: str, headers: list[str]) -> None:
    """Rewrite numbers such as 1,234 and 1.234, which mean one thing here and another there."""
    for column, series in frame.items():
        text = _distinct_text(series)
        marks = [mark for mark in (",." if decimal == "," else ",") if mark in text]
        for mark in marks:
            if not (found := _AMBIGUOUS_NUMBER[mark].search(text)):
                continue
            if not decimal:
                raise InputError(
                    f"Column {quoted(headers[column])} holds {quoted(found[0])}, and nothing in "
                    "the file tells whether that comma marks decimals or thousands. Save the file "
                    "with decimal points and no thousands separators.",
                    column=headers[column],
                )
            # The extra digit keeps a decimal from being taken for a group of thousands.
            rewritten = {
                cell: f"{cell.strip()}0" if mark == decimal else cell.replace(mark, "")
                for cell in series.cat.categories
                if _AMBIGUOUS_NUMBER[mark].fullmatch(cell)
            }
            series = frame[column] = series.astype(object).replace(rewritten).astype("category")


def _is_uci_76(head: str) -> bool:
    last_field = head.split(maxsplit=UCI_RECORD_FIELDS)[UCI_RECORD_FIELDS - 1 : UCI_RECORD_FIELDS]
    return last_field == ["name"] and "," not in head[:UCI_RECORD_CHARACTERS]


def _uci_76(text: str) -> Table:
    """The original UCI layout: 76 fields over several lines, of which the last is 'name'."""
    records = [record.split() for record in text.split("name")[:-1]]
    for number, record in enumerate([*records, text.rpartition("name")[2].split()], start=1):
        if len(record) != (UCI_RECORD_FIELDS - 1 if number <= len(records) else 0):
            raise InputError(f"Record {number} of this 76-field UCI file is damaged or cut short.")
    frame = pd.DataFrame([[record[at - 1] for at in _UCI_76_FIELDS] for record in records])
    seen = "This is a 76-field UCI file."
    why = "Several of the others record the angiogram itself."
    finding = Finding("uci-76-fields", seen, "Its 14 usual fields are read.", why)
    return table_of(frame, UCI_NAMES.split(), [finding])
