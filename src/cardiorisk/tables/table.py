"""A raw table: cells as the file has them, under unique headers."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from cardiorisk.common.errors import InputError
from cardiorisk.common.findings import Finding
from cardiorisk.common.options import option
from cardiorisk.common.spelling import key, tidy, word
from cardiorisk.common.wording import counted, listed, quoted
from cardiorisk.tables.cells import Cells
from cardiorisk.tables.limits import check_shape


@dataclass
class Table:
    """Cells as the file has them, under unique headers. The index counts data rows from 0."""

    frame: pd.DataFrame
    findings: list[Finding] = field(default_factory=list)
    faults: dict[int, str] = field(default_factory=dict)  # rows that do not fit the header
    # What the file says of itself, by header: a column in words, and the meaning of its codes.
    variable_labels: dict[str, str] = field(default_factory=dict)
    value_labels: dict[str, dict[str, str]] = field(default_factory=dict)  # by a cell's `key`

    @cached_property
    def cells(self) -> dict[str, Cells]:
        return {header: Cells(series) for header, series in self.frame.items()}

    def find(self, name: str) -> str | None:
        """The header that is `name`, whatever its case and spacing."""
        if name in self.frame.columns:
            return name
        return next((each for each in self.frame if word(each) == word(name) != ""), None)

    def without_repeated_headers(self) -> "Table":
        """Files that were joined end to end repeat their header. Those rows become blank."""
        again = np.ones(len(self.frame), dtype=bool)
        for header in self.frame.columns[-2:]:
            cells = self.cells[header]
            again &= np.isin(
                cells.index, [at for at, text in cells.texts.items() if text == key(header)]
            )
        if not again.any() or self.frame.shape[1] < 2:
            return self
        seen = f"Skipped {counted(int(again.sum()), 'repeat')} of the header."
        blanked = self.frame.mask(np.broadcast_to(again[:, None], self.frame.shape))
        return replace(
            self, frame=blanked, findings=[*self.findings, Finding("repeated-header", seen)]
        )

    def require(self, name: str, keyword: str) -> str:
        """The header that is `name`, which the user gave through the option `keyword`."""
        header = self.find(name)
        if header is None:
            named_by = "The codebook" if keyword == "codebook" else option(keyword)
            raise InputError(
                f"{named_by} names {quoted(name)}, which is not a column. "
                f"The columns are {listed(self.frame.columns, most=30)}.",
                column=name,
                option=keyword,
            )
        return header


def table_of(frame: pd.DataFrame, headers: Sequence[object], findings: list[Finding]) -> Table:
    """Name the columns, dropping those with neither name nor content and exact repeats."""
    check_shape(0, len(headers))
    findings = list(findings)
    kept: dict[str, int] = {}
    first_spelt: dict[str, int] = {}
    for at, header in enumerate(map(tidy, headers)):
        series = frame.iloc[:, at]
        if not header and not Cells(series).filled.any():
            continue
        header = header or f"unnamed_{at + 1}"
        twin = first_spelt.setdefault(header.casefold(), at)
        if twin == at:
            kept[header] = at
        elif series.astype(object).equals(frame.iloc[:, twin].astype(object)):
            seen = f"Column {quoted(header)} appears twice with the same values."
            findings.append(Finding("repeated-column", seen, "It is read once."))
        else:
            raise InputError(
                f"Columns {twin + 1} and {at + 1} are both named {quoted(header)} but hold "
                "different values. Rename or remove one.",
                column=header,
            )
    return Table(frame.iloc[:, list(kept.values())].set_axis(list(kept), axis=1), findings)
