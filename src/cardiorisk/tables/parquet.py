"""Parquet files, read block by block."""

from collections.abc import Iterator

from cardiorisk.common.errors import InputError
from cardiorisk.tables import limits
from cardiorisk.tables.archives import Opener
from cardiorisk.tables.parsers import import_extra, parsing
from cardiorisk.tables.table import Table, table_of

BLOCK_CELLS = 1_000_000
PARQUET_SIGNATURE = b"PAR1"


def read_parquet(opener: Opener, most_bytes: int) -> Iterator[Table]:
    """Yield the table in blocks of rows."""
    parquet = import_extra("pyarrow.parquet", "parquet", "Parquet")
    with opener() as stream, parsing("Parquet"):
        file = parquet.ParquetFile(stream)
        width = max(file.metadata.num_columns, 1)
        limits.check_shape(file.metadata.num_rows, width, most_bytes // 2)
        start = 0
        for batch in file.iter_batches(BLOCK_CELLS // width):
            frame = batch.to_pandas(ignore_metadata=True)
            frame = frame.astype(dict.fromkeys(frame.select_dtypes("category"), object))
            frame.index += start
            start += len(frame)
            headers = [name.replace("__index_level_0__", "index") for name in frame.columns]
            yield table_of(frame, headers, [])
        if not start:
            raise InputError("The file is empty.")
