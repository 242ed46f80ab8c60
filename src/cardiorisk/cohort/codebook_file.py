"""The codebook as a TOML file that people can edit."""

from pathlib import Path
from typing import Literal

from pydantic import ValidationError

from cardiorisk.clinical.fields import FIELDS
from cardiorisk.clinical.setting import Setting
from cardiorisk.clinical.units import unit_named
from cardiorisk.cohort.codebook import Codebook, Column
from cardiorisk.common.documents import Strict, first_problem, read_toml
from cardiorisk.common.errors import InputError
from cardiorisk.common.spelling import key
from cardiorisk.common.wording import listed, quoted

FORMAT = 1
_PREFACE = """\
# How cardiorisk reads one file. Edit it, then pass it with --codebook.
# A column is either a `field` or has a `kind`: "number", "flag" or "category".
# `codes` turns the file's values into the field's; "missing" marks one that means no value.

"""


class Entry(Strict):
    field: str = ""
    kind: Literal["number", "flag", "category"] | None = None
    categories: list[str] = []
    unit: str = ""
    scale: float = 1.0
    codes: dict[str, str | int | float] = {}

    def column(self, header: str, categories: list[str]) -> Column:
        """This entry's column; `categories` serve where it lists none."""
        codes = {key(code, True): meaning for code, meaning in self.codes.items()}
        reading = {"unit": unit_named(self.unit) or self.unit, "scale": self.scale, "codes": codes}
        if self.field and self.field not in FIELDS:
            raise InputError(
                f"The codebook gives {quoted(header)} the field {quoted(self.field)}. "
                f"The fields are {listed(FIELDS, most=99)}.",
                column=header,
                option="codebook",
            )
        try:
            if self.field:
                return Column.of_field(self.field, header, **reading)
            kind = self.kind or ("category" if self.categories else "number")
            categories = (self.categories or categories) if kind == "category" else []
            named = {"name": header, "source": header, "kind": kind, "categories": categories}
            return Column.model_validate(named | reading)
        except ValidationError as error:
            raise InputError(
                f"The codebook is wrong: {first_problem(error)}.", option="codebook"
            ) from None


class CodebookFile(Strict):
    format: int = FORMAT
    target: str = ""
    positive: list[str | int] = []
    outcome: str = ""
    site: str = ""
    patient_id: str = ""
    drop: list[str] = []
    keep: list[str] = []
    setting: Setting = "unstated"
    columns: dict[str, Entry] = {}


def read_codebook(path: str | Path | None) -> CodebookFile:
    if path is None:
        return CodebookFile()
    document = read_toml(path)
    if document.get("format", FORMAT) != FORMAT:
        raise InputError(
            f"{path} is a codebook of a newer format. Upgrade cardiorisk to read it.",
            option="codebook",
        )
    try:
        return CodebookFile.model_validate(document)
    except ValidationError as error:
        raise InputError(
            f"The codebook {path} is wrong: {first_problem(error)}.", option="codebook"
        ) from None


def codebook_text(codebook: Codebook) -> str:
    import tomli_w

    entries = {
        column.source: ({"field": column.name} if column.is_field else {"kind": column.kind})
        | column.model_dump(
            include={"unit", "scale", "codes"} | (set() if column.is_field else {"categories"}),
            exclude_defaults=True,
        )
        for column in codebook.columns
    }
    roles = codebook.model_dump(include={"target", "positive", "outcome", "site", "patient_id"})
    document = {"format": FORMAT, **roles, "drop": codebook.dropped, "columns": entries}
    return _PREFACE + tomli_w.dumps({name: value for name, value in document.items() if value})
