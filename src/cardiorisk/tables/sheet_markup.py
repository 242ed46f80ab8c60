"""What a workbook says of a sheet beside its values: merged cells, and formulas with no result.

calamine gives a formula that was never computed as a blank, so those are found in the XML.
"""

import io
import posixpath
import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import product
from typing import TYPE_CHECKING
from xml.etree import ElementTree

from cardiorisk.tables.archives import ZIP_SIGNATURE
from cardiorisk.tables.limits import check_shape

if TYPE_CHECKING:
    from python_calamine import CalamineSheet

UNCOMPUTED = "#UNCOMPUTED!"
Position = tuple[int, int]  # row and column on the sheet, from 0
_FORMULA_CELL = re.compile(
    rb"<(?:\w+:)?c ([^<>]*)>\s*<(?:\w+:)?f\b(?:[^<>]*/>|[^<>]*>[^<]*<[^<>]*>)"
    rb"\s*(?:<(?:\w+:)?v>([^<]*))?"
)


@dataclass
class Markup:
    merged: list[tuple[Position, Position]] = field(default_factory=list)  # first and last cell
    errors: dict[Position, str] = field(default_factory=dict)  # that calamine does not report


def _members(data: bytes) -> list[str]:
    return zipfile.ZipFile(io.BytesIO(data)).namelist() if data.startswith(ZIP_SIGNATURE) else []


def is_open_document(data: bytes) -> bool:
    return "content.xml" in _members(data)


def read_markup(data: bytes, sheet: "CalamineSheet") -> Markup:
    """The markup of one sheet of the workbook whose bytes are `data`."""
    if is_open_document(data):
        content = zipfile.ZipFile(io.BytesIO(data)).read("content.xml")
        return _open_document_markup(content, sheet.name)
    markup = Markup(sheet.merged_cell_ranges)
    if "xl/workbook.xml" in _members(data):
        positions = _uncomputed(zipfile.ZipFile(io.BytesIO(data)), sheet.name)
        markup.errors = dict.fromkeys(positions, UNCOMPUTED)
    return markup


def column_number(letters: bytes) -> int:
    """A is 1, and AA is 27."""
    return sum((letter - ord("A") + 1) * 26**at for at, letter in enumerate(letters[::-1]))


def _attributes(element: ElementTree.Element) -> dict[str, str]:
    return {name.rpartition("}")[2]: value for name, value in element.attrib.items()}


def _uncomputed(archive: zipfile.ZipFile, name: str) -> Iterator[Position]:
    book = ElementTree.fromstring(archive.read("xl/workbook.xml"))
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    sheets = map(_attributes, book.iterfind(".//{*}sheet"))
    link = next(each["id"] for each in sheets if each["name"] == name)
    target = next(each.attrib["Target"] for each in links if each.get("Id") == link)
    xml = archive.read(posixpath.join("/xl", target).lstrip("/"))
    formulas = _FORMULA_CELL.findall(xml) if re.search(rb"[<:]f[ >]", xml) else []
    # Some writers store 0 for every formula, and ask the spreadsheet to compute them on opening.
    is_deferred = book.find("{*}calcPr[@fullCalcOnLoad]") is not None
    are_placeholders = is_deferred and all(result in (b"0", b"") for _, result in formulas)
    for attributes, result in formulas:
        place = re.search(rb'\br="([A-Z]+)(\d+)"', attributes)
        is_empty_text = not result and b't="str"' in attributes
        if place and not is_empty_text and (are_placeholders or not result):
            yield int(place[2]) - 1, column_number(place[1]) - 1


def _open_document_markup(content: bytes, name: str) -> Markup:
    markup = Markup()
    if not re.search(rb"rows-spanned|:formula=", content):
        return markup
    tables = ElementTree.fromstring(content).iterfind(".//{*}table")
    table = next(each for each in tables if _attributes(each).get("name") == name)
    for rows, columns, cell in _open_document_cells(table):
        attributes = _attributes(cell)
        if (span := int(attributes.get("number-rows-spanned", 1))) > 1:
            markup.merged.append(((rows[0], columns[0]), (rows[0] + span - 1, columns[0])))
        shown, kind = "".join(cell.itertext()).strip(), attributes.get("value-type")
        if "formula" in attributes and (kind == "error" or not (kind or len(cell))):
            check_shape(len(markup.errors) + len(rows) * len(columns), 1)
            markup.errors |= dict.fromkeys(product(rows, columns), shown or UNCOMPUTED)
    return markup


def _open_document_cells(
    table: ElementTree.Element,
) -> Iterator[tuple[range, range, ElementTree.Element]]:
    """Each cell's element, with the rows and columns that it is repeated over."""
    rows = range(0)
    for row in table.iterfind(".//{*}table-row"):
        rows = range(rows.stop, rows.stop + int(_attributes(row).get("number-rows-repeated", 1)))
        columns = range(0)
        for cell in row:
            repeats = int(_attributes(cell).get("number-columns-repeated", 1))
            columns = range(columns.stop, columns.stop + repeats)
            yield rows, columns, cell
