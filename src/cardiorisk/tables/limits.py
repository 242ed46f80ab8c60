"""The largest input that is accepted. Each limit lies well above real use."""

from cardiorisk.common.errors import InputError

MAX_COLUMNS = 2_000
MAX_CATEGORIES = 100
MAX_CELLS = 100_000_000  # of a table held whole; `predict` streams text and Parquet past this
MAX_LINE = 1_000_000  # characters
MAX_UNPACKED = 2**30  # bytes of text inside a zip or gzip file
MAX_DOCUMENT = 256 * 2**20  # bytes, unpacked, of a format that is parsed whole, such as Excel


def check_shape(rows: int, columns: int, most_cells: int = MAX_CELLS) -> None:
    if columns > MAX_COLUMNS:
        raise InputError(f"The table has {columns:,} columns; the limit is {MAX_COLUMNS:,}.")
    if rows * columns > most_cells:
        raise InputError(
            f"The table has {rows:,} rows or more of {columns:,} columns; "
            f"the limit is {most_cells:,} cells. Use a sample of it."
        )


def check_size(size: int, limit: int) -> None:
    if size > limit:
        raise InputError(
            f"The file's contents exceed the limit of {limit // 2**20:,} MB for this kind of file. "
            "Save it as plain CSV, or split it."
        )
