"""The options that settle how a table is read."""

from dataclasses import asdict, dataclass, field, fields
from pathlib import Path
from typing import Any, Self

from cardiorisk.common.errors import InputError
from cardiorisk.common.options import option
from cardiorisk.common.wording import listed


@dataclass
class ReadingOptions:
    """How to read the data.

    Parameters
    ----------
    target : str, optional
        The outcome column, if its name does not show it.
    positive : value or list, optional
        The outcome value that means disease. Separate several with commas.
    site : str, optional
        The column that names each patient's hospital.
    patient_id : str, optional
        The column that ties several rows to one patient.
    drop : str or list, optional
        Columns to leave out. Separate several with commas.
    codebook : path, optional
        A TOML file that explains columns and codes; `audit --write` drafts one.
    sheet : str, optional
        The sheet of a workbook.
    as_is : bool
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
    def of(cls, **keywords: Any) -> Self:
        """From Python's looser forms: one value or several, and any kind of path."""
        names = [each.name for each in fields(cls)]
        if unknown := [name for name in keywords if name not in names]:
            raise InputError(
                f"There is no option {option(unknown[0])}. "
                f"The reading options are {listed(map(option, names), most=len(names))}.",
                option=unknown[0],
            )
        given = {name: value for name, value in keywords.items() if value is not None}
        for name in given.keys() & {"positive", "drop"}:
            given[name] = _as_list(given[name])
        if "codebook" in given:
            given["codebook"] = Path(given["codebook"])
        return cls(**given)

    def given(self) -> dict[str, object]:
        """The options that are set, by keyword."""
        return {name: value for name, value in asdict(self).items() if value}


def _as_list(values: object) -> list[str]:
    if isinstance(values, list | tuple | set):
        return [str(value) for value in values]
    return [str(values)]
