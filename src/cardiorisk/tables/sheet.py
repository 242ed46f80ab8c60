"""From one sheet of a workbook to a table."""

from typing import TYPE_CHECKING

import numpy as np

from cardiorisk.common.findings import Finding
from cardiorisk.common.wording import listed, quoted
from cardiorisk.tables.footer import Footer
from cardiorisk.tables.layout import filled_width, find_layout, rows_under
from cardiorisk.tables.limits import check_shape
from cardiorisk.tables.sheet_markup import UNCOMPUTED, Markup, Position
from cardiorisk.tables.table import Table, table_of
from cardiorisk.tables.thousands import settled_by_column

if TYPE_CHECKING:
    from python_calamine import CalamineSheet

Grid = list[list[object]]


def table_from_sheet(sheet: "CalamineSheet", markup: Markup) -> Table:
    """The table on a sheet. An error stands in its cell as text that no column can read."""
    corner = sheet.start or (0, 0)
    grid, errors = _grid(sheet, markup, corner)
    layout = find_layout(grid)
    body = grid[layout.first_data_row :]
    merged = _fill_merged(body, markup, (corner[0] + layout.first_data_row, corner[1]))
    frame, _ = rows_under(layout, body)
    table = table_of(frame, layout.headers, layout.findings, layout.descriptions)
    table = Footer().cut(settled_by_column(table))
    if merged:
        seen, done = "Some cells are merged over several rows.", "Each row takes their value."
        table.findings.append(Finding("merged-cells", seen, done, rows=merged))
    table.findings += _error_findings(table, errors)
    return table


def _grid(sheet: "CalamineSheet", markup: Markup, corner: Position) -> tuple[Grid, set[str]]:
    """The cells from `corner` on, and the texts that stand for errors among them."""
    from python_calamine import CellError

    grid: Grid = [list(row) for row in sheet.to_python(preserve_errors=True)]
    errors = {
        (row - corner[0], column - corner[1]): text
        for (row, column), text in markup.errors.items()
        if row >= corner[0] and column >= corner[1]
    }
    for row, cells in enumerate(grid):
        if CellError in map(type, cells):
            errors |= {
                (row, at): cell.value for at, cell in enumerate(cells) if type(cell) is CellError
            }
    if not errors:
        return grid, set()
    height = max(len(grid), *(row + 1 for row, _ in errors))
    width = max(sheet.width, *(column + 1 for _, column in errors))
    check_shape(height, width)
    grid = [[*row, *[""] * (width - len(row))] for row in grid + [[]] * (height - len(grid))]
    for (row, column), text in errors.items():
        grid[row][column] = _as_error(text)
    return grid, set(map(_as_error, errors.values()))


def _as_error(text: str) -> str:
    """Spelt as most errors are. A bare #N/A would be read as a test that was not done."""
    return text if text.endswith(("!", "?")) else f"#{text.lstrip('#')}!"


def _fill_merged(body: Grid, markup: Markup, corner: Position) -> int:
    """Copy each merged value down its rows, unless they are blank, and count the rows."""
    check_shape(sum(min(last[0] - first[0], len(body)) for first, last in markup.merged), 1)
    in_use = [filled_width(row) > 0 for row in body] if markup.merged else []
    filled = set()
    for first, last in markup.merged:
        top, column = first[0] - corner[0], first[1] - corner[1]
        if 0 <= top < len(body) and 0 <= column < len(body[top]) and body[top][column] != "":
            for row in range(top + 1, min(last[0] - corner[0] + 1, len(body))):
                if in_use[row]:
                    body[row][column] = body[top][column]
                    filled.add(row)
    return len(filled)


def _error_findings(table: Table, errors: set[str]) -> list[Finding]:
    kinds = {
        "error-cells": (errors - {UNCOMPUTED}, "errors such as #DIV/0!", "Mend the formulas."),
        "uncomputed-formulas": (
            errors & {UNCOMPUTED},
            "formulas that were never computed",
            "Open the workbook in a spreadsheet and save it, which stores their results.",
        ),
    }
    findings = []
    for code, (texts, what, advice) in kinds.items():
        if texts and (is_error := table.frame.isin(texts)).any(axis=None):
            headers = map(quoted, table.frame.columns[is_error.any()])
            seen = f"Some cells of {listed(headers, 12)} are unreadable: they hold {what}."
            rows = int(np.count_nonzero(is_error.any(axis=1)))
            findings.append(Finding(code, seen, why=advice, rows=rows, level="warning"))
    return findings
