"""The files of SPSS, Stata and SAS."""

import io
import re

from cardiorisk.tables import limits
from cardiorisk.tables.parsers import import_extra, parsing
from cardiorisk.tables.table import Table, table_of


def statistics_format(head: bytes) -> str:
    """pyreadstat's name for the format of a file that starts with these bytes, or ''."""
    if head.startswith((b"$FL2", b"$FL3")):
        return "sav"
    if head.startswith(b"<stata_dta>") or re.match(rb"[\x68-\x73][\x01\x02]\x01\x00", head):
        return "dta"
    if head.startswith(b"HEADER RECORD*"):
        return "xport"
    return "sas7bdat" if head[12:16] == b"\xc2\xea\x81\x60" else ""


def read_statistics_file(data: bytes, kind: str) -> Table:
    """The table, with each code replaced by its value label."""
    package = {"sav": "SPSS", "dta": "Stata"}.get(kind, "SAS")
    read = getattr(import_extra("pyreadstat", "stats", package), f"read_{kind}")
    with parsing(package):
        metadata = read(io.BytesIO(data), metadataonly=True)[1]
        limits.check_shape(metadata.number_rows or 0, metadata.number_columns)
        frame, metadata = read(io.BytesIO(data))
    for header, labels in metadata.variable_value_labels.items():
        frame[header] = frame[header].astype(object).replace(labels)
    return table_of(frame, list(frame.columns), [])
