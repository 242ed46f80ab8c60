"""Excel and OpenDocument workbooks."""

import io
import re
import zipfile

from cardiorisk.common.errors import InputError
from cardiorisk.common.findings import Finding
from cardiorisk.common.options import option
from cardiorisk.common.wording import listed, quoted
from cardiorisk.tables import limits
from cardiorisk.tables.archives import BLOCK_BYTES, ZIP_SIGNATURE, Opener
from cardiorisk.tables.parsers import parsing
from cardiorisk.tables.sheet import table_from_sheet
from cardiorisk.tables.sheet_markup import column_number, is_open_document, read_markup
from cardiorisk.tables.table import Table

_XLS_SIGNATURE = b"\xd0\xcf\x11\xe0"
NOTES_SIZE_RATIO = 4  # a sheet this many times smaller than the largest holds notes, not data


def is_workbook(head: bytes, opener: Opener) -> bool:
    """Whether the file, which starts with `head`, is a workbook. Most are zip archives."""
    if not head.startswith(ZIP_SIGNATURE):
        return head.startswith(_XLS_SIGNATURE)
    with opener() as stream, zipfile.ZipFile(stream) as archive:
        return any(name.startswith(("xl/", "content.xml")) for name in archive.namelist())


def read_workbook(data: bytes, sheet: str | None, most_bytes: int) -> Table:
    """The named sheet, or else the only visible one that is large enough to be the table."""
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    if data.startswith(ZIP_SIGNATURE):
        _check_workbook_size(data, most_bytes)
    with parsing("Excel"):
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        listing = [each for each in book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
        names = [each.name for each in listing]
        hidden = [each.name for each in listing if each.visible != SheetVisibleEnum.Visible]
        has_merges = not is_open_document(data)  # calamine finds none there
        sheets = {
            name: book.get_sheet_by_name(name, load_merged_cells=has_merges)
            for name in names
            if name == sheet or (sheet is None and name not in hidden)
        }
        name = _only_table({name: each.height * each.width for name, each in sheets.items()}, names)
        table = table_from_sheet(sheets[name], read_markup(data, sheets[name]))
    if len(names) > 1:
        unread = [quoted(each) for each in hidden if each != name]
        done = f"Hidden sheets are not read: {listed(unread)}." if unread else ""
        table.findings.append(Finding("sheet", f"Read the sheet {quoted(name)}.", done))
    return table


def _only_table(sizes: dict[str, int], names: list[str]) -> str:
    largest = max(sizes.values(), default=0)
    tables = [name for name, size in sizes.items() if size * NOTES_SIZE_RATIO > largest]
    if len(tables) == 1 or len(names) == len(sizes) == 1:
        return max(sizes, key=sizes.__getitem__)
    raise InputError(
        f"The workbook has the sheets {listed(map(quoted, names))}. "
        f"Name one with {option('sheet')}.",
        option="sheet",
    )


def _check_workbook_size(data: bytes, most_bytes: int) -> None:
    """The reader allocates a sheet's whole rectangle, however few of its cells are filled."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        limits.check_size(sum(each.file_size for each in archive.infolist()), most_bytes)
        for name in archive.namelist():
            if name.startswith("xl/worksheets/"):
                xml = archive.read(name)
                letters = set(re.findall(rb'<(?:\w+:)?c r="([A-Z]+)\d+"[^>/]*>', xml)) or {b"A"}
                last = max(letters, key=lambda each: (len(each), each))
                columns = column_number(last)
                rows = re.findall(rb'row r="(\d+)"', xml[: xml.rfind(b"</c>")][-BLOCK_BYTES:])
                limits.check_shape(max(map(int, rows), default=0), columns, most_bytes // 16)
