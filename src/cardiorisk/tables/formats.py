"""From a file of any supported format to raw tables."""

import io
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd

from cardiorisk.common.errors import InputError
from cardiorisk.common.options import option
from cardiorisk.tables import limits
from cardiorisk.tables.archives import Opener, is_archive, read_whole, unpacked
from cardiorisk.tables.parquet import PARQUET_SIGNATURE, read_parquet
from cardiorisk.tables.statistics_packages import read_statistics_file, statistics_format
from cardiorisk.tables.table import Table, table_of
from cardiorisk.tables.text import read_text
from cardiorisk.tables.thousands import settled_by_column
from cardiorisk.tables.workbooks import is_workbook, read_workbook

SIGNATURE_BYTES = 4096  # more than any format needs to name itself
TableSource: TypeAlias = str | Path | bytes | pd.DataFrame


def read_blocks(
    source: TableSource,
    sheet: str | None = None,
    most_bytes: int = limits.MAX_UNPACKED,
    most_cells: int | None = None,
) -> Iterator[Table]:
    """Yield a table in blocks of rows. The format is told from the contents, not the name."""
    if isinstance(source, pd.DataFrame):
        _refuse_sheet(sheet)
        yield settled_by_column(table_of(source.reset_index(drop=True), list(source.columns), []))
        return
    name = "the file" if isinstance(source, bytes) else str(source)
    if not isinstance(source, bytes) and Path(source).is_fifo():
        source = Path(source).read_bytes()  # a pipe can be read only once
    opener: Any = (
        partial(io.BytesIO, source) if isinstance(source, bytes) else partial(open, source, "rb")
    )
    try:
        yield from _read(opener, sheet, most_bytes, most_cells, packed=False)
    except FileNotFoundError:
        raise InputError(f"There is no file {name}.") from None
    except UnicodeError as error:
        raise InputError(
            f"Cannot read {name}: its text is not all in UTF-8, UTF-16 or Windows-1252, or it is "
            "cut short. Save it again as UTF-8."
        ) from error
    except (OSError, EOFError, zlib.error, zipfile.BadZipFile) as error:
        reason = getattr(error, "strerror", None) or f"it is damaged or cut short ({error})"
        raise InputError(f"Cannot read {name}: {reason}.") from error


def read_table(source: TableSource, sheet: str | None = None) -> Table:
    """A whole table."""
    blocks: list[Table] = []
    for block in read_blocks(source, sheet, most_cells=limits.MAX_CELLS):
        blocks.append(block)
        limits.check_shape(sum(len(each.frame) for each in blocks), block.frame.shape[1])
    if len(blocks) == 1:
        return blocks[0]
    frames = [block.frame for block in blocks]
    for header in frames[0].select_dtypes("category"):
        union = pd.api.types.union_categoricals([frame[header][:0] for frame in frames]).categories
        for frame in frames:
            frame[header] = frame[header].cat.set_categories(union)
    faults = {row: fault for block in blocks for row, fault in block.faults.items()}
    return replace(blocks[-1], frame=pd.concat(frames), faults=faults)


def _read(
    opener: Opener, sheet: str | None, most_bytes: int, most_cells: int | None, packed: bool
) -> Iterator[Table]:
    with opener() as stream:
        head = stream.read(SIGNATURE_BYTES)
    most_whole = min(most_bytes, limits.MAX_DOCUMENT)
    if is_workbook(head, opener):
        yield read_workbook(read_whole(opener, most_whole), sheet, most_whole)
        return
    if is_archive(head):
        if packed:
            raise InputError("The archive holds another archive. Unpack it first.")
        with unpacked(head, opener, most_bytes) as member:
            yield from _read(member, sheet, most_bytes, most_cells, packed=True)
        return
    _refuse_sheet(sheet)
    if head.startswith(PARQUET_SIGNATURE):
        yield from read_parquet(opener, min(most_bytes // 2, most_cells or most_bytes))
    elif kind := statistics_format(head):
        yield read_statistics_file(read_whole(opener, most_whole), kind)
    else:
        yield from read_text(opener, most_whole, most_cells)


def _refuse_sheet(sheet: str | None) -> None:
    if sheet:
        raise InputError(
            f"Only a workbook has sheets, and this table is not one. Leave out {option('sheet')}.",
            option="sheet",
        )
