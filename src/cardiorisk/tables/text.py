"""Files of text: telling JSON, ARFF and delimited tables apart, and reading JSON."""

import io
import json
import re
from collections.abc import Iterator
from functools import partial

import pandas as pd

from cardiorisk.common.errors import InputError
from cardiorisk.tables import limits
from cardiorisk.tables.archives import BLOCK_BYTES, Opener
from cardiorisk.tables.arff import read_arff
from cardiorisk.tables.delimited import read_delimited
from cardiorisk.tables.encoding import encoding_of
from cardiorisk.tables.parsers import parsing
from cardiorisk.tables.table import Table, table_of
from cardiorisk.tables.thousands import settled_by_column


def read_text(opener: Opener, most_whole: int, most_cells: int | None) -> Iterator[Table]:
    """Yield the table in blocks. JSON and ARFF are parsed whole, up to `most_whole` characters."""
    with _decoded(opener) as text:
        start = text.read(BLOCK_BYTES)
        text.seek(0)
        if re.match(r"\ufeff?\s*(\[\s*[{\[\]]|\{\s*\")", start):
            yield _json(text, most_whole)
        elif re.search(r"(?im)^[ \t]*@attribute\s", start):
            yield read_arff(_document(text, most_whole))
        elif re.search(r"[\x01-\x08]|\A\s*(%PDF|<!?[?a-zA-Z]+[ >])", start[:4096]):
            raise _not_a_table()
        else:
            yield from read_delimited(text, most_cells)


def _not_a_table() -> InputError:
    return InputError(
        "The file is not a table in a known format: CSV or other text in UTF-8, UTF-16 or "
        "Windows-1252, Excel, ARFF, JSON records, Parquet, SPSS, Stata or SAS."
    )


def _decoded(opener: Opener) -> io.TextIOWrapper:
    # A file may not fit in memory, and only a stretch that is not ASCII shows its encoding.
    with opener() as stream:
        stretches = iter(partial(stream.read, BLOCK_BYTES), b"")
        sample = next((each for each in stretches if not each.isascii()), b"")
    if not (encoding := encoding_of(sample)):
        raise _not_a_table()
    return io.TextIOWrapper(opener(), encoding=encoding)


def _document(text: io.TextIOWrapper, limit: int) -> str:
    document = text.read(limit + 1)
    limits.check_size(len(document), limit)
    return document.lstrip("\ufeff")


def _json(text: io.TextIOWrapper, limit: int) -> Table:
    document = _document(text, limit).strip()
    with parsing("JSON"):
        is_lines = document.startswith("{") and re.search(r"\}\s*\n\s*\{", document)
        lines = filter(str.strip, document.split("\n"))
        records = json.loads(f"[{','.join(lines)}]" if is_lines else document)
    if isinstance(records, dict):
        lists = [value for value in records.values() if isinstance(value, list)]
        is_nested = lists or all(isinstance(value, dict) for value in records.values())
        records = lists[0] if len(lists) == 1 else None if is_nested else [records]
    if not isinstance(records, list) or not all(isinstance(each, dict) for each in records):
        raise InputError("JSON must be a list of records, one object for each patient.")
    limits.check_shape(len(records), len({name for each in records for name in each}))
    frame = pd.DataFrame(records, dtype=object)
    return settled_by_column(table_of(frame, list(frame.columns), []))
