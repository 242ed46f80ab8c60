"""A table in Word, ruled as journals rule them: above and below the header, and at the foot."""

from collections.abc import Sequence
from typing import Any

from docx.document import Document
from docx.enum.table import WD_CELL_VERTICAL_ALIGNMENT
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Cm, Emu, Pt

from cardiorisk.report.blocks import Cell, Table

TABLE_POINTS = 8.5
LETTER = Pt(0.47 * TABLE_POINTS)  # the mean width of one in Times
PADDING = Pt(2.5)  # on each side of a cell
LONGEST_LINE = 70  # letters; longer text is expected to wrap
MOST_STRETCH = 1.6  # of a narrow table; further, the eye loses the row
MOST_KEPT_TOGETHER = 30  # rows; a longer table may run over pages, and repeats its header


def element(name: str, /, *children: Any, **attributes: object) -> Any:
    """An element of Word's XML, for what python-docx has no property."""
    made = OxmlElement(f"w:{name}", {qn(f"w:{key}"): str(each) for key, each in attributes.items()})
    made.extend(children)
    return made


def add_table(document: Document, table: Table, width: int) -> None:
    rows = [[Cell(heading) for heading in table.header], *map(table.cells, table.rows)]
    widths, is_tight = _widths(rows, width)
    shown = document.add_table(len(rows), len(widths))
    shown.autofit = False
    padding = (element(side, w=PADDING.twips, type="dxa") for side in ("left", "right"))
    shown._tbl.tblPr.insert_element_before(element("tblCellMar", *padding), "w:tblLook")
    for column, each in zip(shown.columns, widths, strict=True):
        column.width = Emu(each)
    style = document.styles["Table Text"].style_id
    stays_whole = len(rows) <= MOST_KEPT_TOGETHER and not table.prose
    for at, (row, cells) in enumerate(zip(shown.rows, rows, strict=True)):
        is_header, is_last = at == 0, at == len(rows) - 1
        source = None if is_header else table.rows[at - 1]
        leads = source is None or not source.cells  # it only heads the rows below
        row._tr.get_or_add_trPr().extend(map(element, ["cantSplit", *["tblHeader"] * is_header]))
        for column, (box, cell) in enumerate(zip(row.cells, cells, strict=True)):
            box.width = Emu(widths[column])
            if is_header or is_last:
                sides = ("top", "bottom") if is_header else ("bottom",)
                rules = (element(side, val="single", sz=6) for side in sides)
                box._tc.get_or_add_tcPr().append(element("tcBorders", *rules))
            if is_header:
                box.vertical_alignment = WD_CELL_VERTICAL_ALIGNMENT.BOTTOM
            paragraph = box.paragraphs[0]
            paragraph._p.style = style  # by its id: looking a name up takes longer than all else
            layout = paragraph.paragraph_format
            layout.keep_with_next = stays_whole or leads or is_last or None
            if column and column not in table.prose:
                layout.alignment = WD_ALIGN_PARAGRAPH.RIGHT
            if source and source.indented and not column:
                layout.left_indent = Cm(0.35)
            text = f"{cell.text}\n({cell.interval})" if is_tight and cell.interval else str(cell)
            paragraph.add_run(text).bold = (
                source is None or (source.highlighted and not column) or None
            )


def _widths(rows: Sequence[Sequence[Cell]], total: int) -> tuple[list[int], bool]:
    """Each column's width, and whether intervals need a line of their own.

    A column gets room for its longest word first, and a share of the rest by what it would fill.
    """

    def room(letters: int) -> int:
        return LETTER * min(letters, LONGEST_LINE) + 2 * PADDING

    def longest_word(cell: Cell) -> int:
        return max(map(len, [*cell.text.split(" "), f"({cell.interval})"]))

    columns = list(zip(*rows, strict=True))
    least = [room(max(longest_word(head) + 1, *map(longest_word, rest))) for head, *rest in columns]
    full = [
        max(need, *(room(len(str(cell)) + 1) for cell in column[1:]))
        for need, column in zip(least, columns, strict=True)
    ]
    is_tight = sum(full) > total
    if is_tight:
        full = [
            max(need, *(room(len(cell.text) + 1) for cell in column[1:]))
            for need, column in zip(least, columns, strict=True)
        ]
    if sum(least) < total < sum(full):
        share = (total - sum(least)) / (sum(full) - sum(least))
        full = [int(low + share * (high - low)) for low, high in zip(least, full, strict=True)]
    width = min(total, int(MOST_STRETCH * sum(full)))
    return [each * width // sum(full) for each in full], is_tight
