"""From a file of any supported format to raw tables."""

import gzip
import io
import json
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import IO, Any, TypeAlias

import charset_normalizer
import pandas as pd

from cardiorisk.common.errors import InputError
from cardiorisk.common.findings import Finding
from cardiorisk.common.wording import listed, quoted
from cardiorisk.tables import limits
from cardiorisk.tables.delimited import read_delimited
from cardiorisk.tables.layout import table_from_sheet
from cardiorisk.tables.table import Table, table_of

BLOCK_BYTES = 2**20
BLOCK_CELLS = 1_000_000
TableSource: TypeAlias = str | Path | bytes | pd.DataFrame
Opener = Callable[[], IO[bytes]]


def read_blocks(
    source: TableSource, sheet: str | None = None, most_bytes: int = limits.MAX_UNPACKED
) -> Iterator[Table]:
    """Yield a table in blocks of rows. The format is told from the contents, not the name."""
    if isinstance(source, pd.DataFrame):
        yield table_of(source.reset_index(drop=True), list(source.columns), [])
        return
    name = "the file" if isinstance(source, bytes) else str(source)
    if not isinstance(source, bytes) and Path(source).is_fifo():
        source = Path(source).read_bytes()  # a pipe can be read only once
    opener: Any = (
        partial(io.BytesIO, source) if isinstance(source, bytes) else partial(open, source, "rb")
    )
    try:
        yield from _read(opener, sheet, most_bytes, packed=False)
    except FileNotFoundError:
        raise InputError(f"There is no file {name}.") from None
    except (OSError, EOFError, zlib.error, zipfile.BadZipFile, UnicodeError) as error:
        reason = getattr(error, "strerror", None) or f"it is damaged or cut short ({error})"
        raise InputError(f"Cannot read {name}: {reason}.") from error


def read_table(source: TableSource, sheet: str | None = None) -> Table:
    """A whole table."""
    blocks: list[Table] = []
    for block in read_blocks(source, sheet):
        blocks.append(block)
        limits.check_shape(sum(len(each.frame) for each in blocks), block.frame.shape[1])
    if len(blocks) == 1:
        return blocks[0]
    frames = [block.frame for block in blocks]
    for header in frames[0].select_dtypes("category"):
        parts = [frame for frame in frames if header in frame]
        union = pd.api.types.union_categoricals([frame[header][:0] for frame in parts]).categories
        for frame in parts:
            frame[header] = frame[header].cat.set_categories(union)
    faults = {row: fault for block in blocks for row, fault in block.faults.items()}
    return Table(pd.concat(frames), blocks[-1].findings, faults)


def _read(opener: Opener, sheet: str | None, most_bytes: int, packed: bool) -> Iterator[Table]:
    with opener() as stream:
        head = stream.read(4096)
    is_zip = head.startswith(b"PK\x03\x04")
    most_whole = min(most_bytes, limits.MAX_DOCUMENT)
    if head.startswith(b"\xd0\xcf\x11\xe0") or (is_zip and _is_workbook(opener)):
        yield _excel(_whole(opener, most_whole), sheet, most_whole)
    elif is_zip or head.startswith(b"\x1f\x8b"):
        if packed:
            raise InputError("The archive holds another archive. Unpack it first.")
        with opener() as stream:
            inner = _zip_member(stream, most_bytes) if is_zip else partial(_gunzip, stream)
            with inner() as unpacked:
                size = 0
                while block := unpacked.read(BLOCK_BYTES):
                    limits.check_size(size := size + len(block), most_bytes)
            yield from _read(inner, sheet, most_bytes, packed=True)
    elif head.startswith(b"PAR1"):
        yield from _parquet(opener, most_bytes)
    elif kind := _statistics_package(head):
        yield _statistics_file(_whole(opener, most_whole), kind)
    else:
        with _text(opener) as text:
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


def _whole(opener: Opener, limit: int) -> bytes:
    with opener() as stream:
        limits.check_size(stream.seek(0, io.SEEK_END), limit)
        stream.seek(0)
        return stream.read()


def _text(opener: Opener) -> io.TextIOWrapper:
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


def _gunzip(stream: IO[bytes]) -> Any:
    stream.seek(0)
    return gzip.GzipFile(fileobj=stream)


def _is_workbook(opener: Opener) -> bool:
    with opener() as stream, zipfile.ZipFile(stream) as archive:
        return any(name.startswith(("xl/", "content.xml")) for name in archive.namelist())


def _zip_member(stream: IO[bytes], most_bytes: int) -> Opener:
    archive = zipfile.ZipFile(stream)
    clutter = re.compile(r"(?i)(^|/)(__MACOSX|\.|readme|licen[cs]e)|/$|\.(md|pdf|names)$")
    members = [each for each in archive.infolist() if not clutter.search(each.filename)]
    if len(members) != 1:
        names = listed(quoted(each.filename) for each in members) or "no table"
        raise InputError(f"The archive holds {names}. Unpack it and name one table.")
    if members[0].flag_bits & 1 or members[0].compress_type not in (0, 8, 12, 14):
        raise InputError("The archive has a password or an unusual compression. Unpack it first.")
    limits.check_size(members[0].file_size, most_bytes)
    return partial(archive.open, members[0])


@contextmanager
def _parsing(kind: str) -> Iterator[None]:
    """Other libraries' parsers raise errors of many types for a damaged file."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        raise InputError(f"The file is not valid {kind}: {str(error)[:200]}") from error


def _extra(module: str, extra: str, kind: str) -> Any:
    try:
        return import_module(module)
    except ImportError:
        raise InputError(
            f"Reading {kind} files needs the extra '{extra}': install cardiorisk[{extra}]."
        ) from None


def _excel(data: bytes, sheet: str | None, most_bytes: int) -> Table:
    from python_calamine import CalamineWorkbook

    if data.startswith(b"PK"):
        _check_workbook_size(data, most_bytes)
    with _parsing("Excel"):
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = {
            name: book.get_sheet_by_name(name, load_merged_cells=False) for name in book.sheet_names
        }
        sizes = {name: each.height * each.width for name, each in sheets.items()}
        tables = [name for name, size in sizes.items() if size * 4 > max(sizes.values())]
        if (sheet is None and len(tables) > 1) or (sheet is not None and sheet not in sheets):
            raise InputError(
                f"The workbook has the sheets {listed(map(quoted, sheets))}. Name one with --sheet."
            )
        name = sheet or max(sizes, key=sizes.__getitem__)
        table = table_from_sheet(list(sheets[name].to_python()))
    if len(sheets) > 1:
        table.findings.append(Finding("sheet", f"Read the sheet {quoted(name)}."))
    return table


def _check_workbook_size(data: bytes, most_bytes: int) -> None:
    """The reader allocates a sheet's whole rectangle, however few of its cells are filled."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        limits.check_size(sum(each.file_size for each in archive.infolist()), most_bytes)
        for name in archive.namelist():
            if name.startswith("xl/worksheets/"):
                xml = archive.read(name)
                letters = set(re.findall(rb'<(?:\w+:)?c r="([A-Z]+)\d+"[^>/]*>', xml)) or {b"A"}
                last = max(letters, key=lambda each: (len(each), each))
                columns = sum((letter - 64) * 26**at for at, letter in enumerate(last[::-1]))
                rows = re.findall(rb'row r="(\d+)"', xml[: xml.rfind(b"</c>")][-BLOCK_BYTES:])
                limits.check_shape(max(map(int, rows), default=0), columns, most_bytes // 16)


def _parquet(opener: Opener, most_bytes: int) -> Iterator[Table]:
    parquet = _extra("pyarrow.parquet", "parquet", "Parquet")
    with opener() as stream, _parsing("Parquet"):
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


def _statistics_package(head: bytes) -> str:
    if head.startswith((b"$FL2", b"$FL3")):
        return "sav"
    if head.startswith(b"<stata_dta>") or re.match(rb"[\x68-\x73][\x01\x02]\x01\x00", head):
        return "dta"
    if head.startswith(b"HEADER RECORD*"):
        return "xport"
    return "sas7bdat" if head[12:16] == b"\xc2\xea\x81\x60" else ""


def _statistics_file(data: bytes, kind: str) -> Table:
    package = {"sav": "SPSS", "dta": "Stata"}.get(kind, "SAS")
    read = getattr(_extra("pyreadstat", "stats", package), f"read_{kind}")
    with _parsing(package):
        about = read(io.BytesIO(data), metadataonly=True)[1]
        limits.check_shape(about.number_rows or 0, about.number_columns)
        frame, about = read(io.BytesIO(data))
    for header, labels in about.variable_value_labels.items():
        frame[header] = frame[header].astype(object).replace(labels)
    return table_of(frame, list(frame.columns), [])


def _document(text: io.TextIOWrapper, limit: int) -> str:
    document = text.read(limit + 1)
    limits.check_size(len(document), limit)
    return document.lstrip("\ufeff")


def _json(text: io.TextIOWrapper, limit: int) -> Table:
    document = _document(text, limit).strip()
    with _parsing("JSON"):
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

    with _parsing("ARFF"):
        document = arff.loads(_document(text, limit))
    names = [name for name, _ in document["attributes"]]
    return table_of(pd.DataFrame(document["data"], columns=names, dtype=object), names, [])
