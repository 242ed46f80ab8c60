"""Files of text: telling JSON, ARFF and delimited tables apart, and reading the first two."""

import io
import json
import re
from collections.abc import Iterator
from functools import partial

import charset_normalizer
import pandas as pd

from cardiorisk.common.errors import InputError
from cardiorisk.tables import limits
from cardiorisk.tables.archives import BLOCK_BYTES, Opener
from cardiorisk.tables.delimited import read_delimited
from cardiorisk.tables.parsers import parsing
from cardiorisk.tables.table import Table, table_of


def read_text(opener: Opener, most_whole: int) -> Iterator[Table]:
    """Yield the table in blocks. JSON and ARFF are parsed whole, up to `most_whole` characters."""
    with _decoded(opener) as text:
        start = text.read(BLOCK_BYTES)
        text.seek(0)
        if re.match(r"\ufeff?\s*(\[\s*[{\[\]]|\{\s*\")", start):
            yield _json(text, most_whole)
        elif re.search(r"(?im)^[ \t]*@attribute\s", start):
            yield _arff(text, most_whole)
        elif re.search(r"[\x01-\x08]|\A\s*(%PDF|<!?[?a-zA-Z]+[ >])", start[:4096]):
            raise _not_a_table()
        else:
            yield from read_delimited(text)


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
        while not sample[-1:].isascii() and (more := stream.read(2)) and len(sample) < 2**21:
            sample += more
    best = charset_normalizer.from_bytes(sample, cp_isolation=["utf_8", "utf_16", "cp1252"]).best()
    if best is None:
        raise _not_a_table()
    return io.TextIOWrapper(opener(), encoding=best.encoding)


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
        records = lists[0] if len(lists) == 1 else None if lists else [records]
    if not isinstance(records, list) or not all(isinstance(each, dict) for each in records):
        raise InputError("JSON must be a list of records, one object for each patient.")
    limits.check_shape(len(records), len({name for each in records for name in each}))
    frame = pd.DataFrame(records, dtype=object)
    return table_of(frame, list(frame.columns), [])


def _arff(text: io.TextIOWrapper, limit: int) -> Table:
    import arff

    with parsing("ARFF"):
        document = arff.loads(_document(text, limit))
    names = [name for name, _ in document["attributes"]]
    return table_of(pd.DataFrame(document["data"], columns=names, dtype=object), names, [])
