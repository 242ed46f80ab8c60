"""The options that settle how a table is read."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self


@dataclass
class ReadingOptions:
    """How to read the data.

    Parameters
    ----------
    target
        The outcome column, if its name does not show it.
    positive
        The outcome value that means disease. Separate several with commas.
    site
        The column that names each patient's hospital.
    patient_id
        The column that ties several rows to one patient.
    drop
        Columns to leave out. Separate several with commas.
    codebook
        A TOML file that explains columns and codes; `audit --write` drafts one.
    sheet
        The sheet of a workbook.
    as_is
        Report faults but repair none, to re-run published work.
    """

    target: str | None = None
    positive: list[str] = field(default_factory=list)
    site: str | None = None
    patient_id: str | None = None
    drop: list[str] = field(default_factory=list)
    codebook: Path | None = None
    sheet: str | None = None
    as_is: bool = False

    @classmethod
    def of(
        cls, positive: object = None, drop: object = None, codebook: Any = None, **rest: Any
    ) -> Self:
        """From Python's looser forms: one value or several, and any kind of path."""
        book = None if codebook is None else Path(codebook)
        return cls(positive=_as_list(positive), drop=_as_list(drop), codebook=book, **rest)


def _as_list(values: object) -> list[str]:
    if isinstance(values, list | tuple | set):
        return [str(value) for value in values]
    return [] if values is None else [str(values)]
