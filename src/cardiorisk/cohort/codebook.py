"""How a file's columns and codes become the columns of a cohort."""

import math
import re
from functools import cached_property
from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, model_validator

from cardiorisk.clinical.fields import FIELDS, Field, vocabulary
from cardiorisk.clinical.units import unit_named
from cardiorisk.common.spelling import LARGEST, key, quantity, word
from cardiorisk.common.wording import listed

MISSING = "missing"
_PRESSURE_PAIR = re.compile(r"(\d{2,3}) ?/ ?\d{2,3}(?: ?mm ?hg)?")


class Unreadable(ValueError):
    """A cell that is no possible value of its column. The message says what was expected."""


class Column(BaseModel):
    """One predictor, and how to read its cells. In a matrix a category is its position."""

    model_config = ConfigDict(extra="forbid", defer_build=True, allow_inf_nan=False)

    name: str  # in `Cohort.X`
    source: str  # its header in the file
    kind: Literal["number", "flag", "category"]  # a flag is a number that is 0 or 1
    is_field: bool = False
    categories: list[str] = []
    unit: str = ""  # of the file's numbers
    scale: float = 1.0  # for numbers saved in no unit, such as tenths of a millimetre
    codes: dict[str, str | int | float] = {}  # a cell's key -> a category, a number or "missing"

    @classmethod
    def of_field(cls, name: str, source: str = "", **reading: object) -> Self:
        categories = list(FIELDS[name].categories)
        return cls.model_validate(
            {"name": name, "source": source or name, "is_field": True, "categories": categories}
            | {"kind": "category" if categories else "number"}
            | reading
        )

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if self.is_field and self.name not in FIELDS:
            raise ValueError(f"{self.name!r} is not a field")
        if (self.kind == "category") != bool(self.categories):
            raise ValueError(f"{self.name!r} must have categories if and only if it is a category")
        if self.field and tuple(self.categories) != self.field.categories:
            raise ValueError(f"{self.name!r} has other categories than its field")
        if self.field and self.unit not in ("", self.field.unit, *self.field.other_units):
            raise ValueError(f"{self.name!r} cannot be in {self.unit}")
        for code, meaning in self.codes.items():
            try:
                if meaning != MISSING:
                    self.read_uncoded(key(meaning, True))
            except Unreadable as error:
                raise ValueError(f"{self.source}: code {code} is {meaning!r}; {error}") from None
        return self

    @property
    def field(self) -> Field | None:
        return FIELDS[self.name] if self.is_field else None

    @property
    def label(self) -> str:
        return self.field.label if self.field else self.name

    @property
    def possible(self) -> tuple[float, float]:
        # The outer bound keeps squares and sums of any column finite.
        return self.field.possible if self.field else (-LARGEST, LARGEST)

    @property
    def is_measurement(self) -> bool:
        """Whether any number in a range is a possible value."""
        return self.kind == "number" and not (self.field and self.field.whole)

    @property
    def choices(self) -> list[str]:
        """The values of a column that is no measurement, in the order of their codes."""
        if self.kind != "number":
            return self.categories or ["no", "yes"]
        return [] if self.is_measurement else list(map(str, range(int(self.possible[1]) + 1)))

    @property
    def factor(self) -> float:
        """What turns the file's numbers into the field's unit."""
        return self.scale * (self.field.other_units.get(self.unit, 1) if self.field else 1)

    @property
    def hides_own_unit(self) -> bool:
        """Whether a number in the field's own unit could pass for one in the file's scale."""
        low, high = self.possible
        return self.scale != 1 and low <= high * self.scale and low * self.scale <= high

    @property
    def expected(self) -> str:
        if self.kind != "number":
            return listed(self.categories or ["0", "1", "no", "yes"], most=12, last="or")
        if not self.field:
            return "a number"
        low, high = self.possible
        if self.field.whole:
            return f"a whole number from {low:g} to {high:g}"
        if self.factor == 1:
            return f"a number from {low:g} to {high:g} {self.field.unit}"
        unit = self.unit if self.scale == 1 else "in the training file's scale"
        return f"a number from {low / self.factor:.3g} to {high / self.factor:.3g} {unit}"

    def read(self, cell: object) -> tuple[float, str]:
        """A cell's value in a matrix, NaN if blank, and a remark if it took a repair."""
        text = key(cell, "-" in self.codes or "-" in self.categories)
        if not text:
            return math.nan, ""
        if text not in self.codes:
            return self.read_uncoded(text)
        if self.codes[text] == MISSING:
            return math.nan, "stands for a missing value"
        return self.read_uncoded(key(self.codes[text], True))

    def read_uncoded(self, text: str) -> tuple[float, str]:
        if self.is_measurement:
            return self._measurement(text)
        # A minus sign or a decimal point matters in a number, but not in a word.
        spelling = word(text) if self.kind == "flag" or self.is_field else text
        value = self._values.get(text if text[:1] in "-0123456789" else spelling)
        if value is None and self.name == "angina_criteria":
            raise Unreadable(
                f"expected none, non-anginal, atypical or typical, or {self.name} 0 to 3"
            )
        if value is None:
            raise Unreadable(f"expected {self.expected}")
        return value, ""

    def show(self, value: float) -> str:
        """A value in a matrix, in words."""
        if self.field and self.field.captions:
            return self.field.captions[int(value)]
        if self.kind != "number":
            return self.choices[int(value)]
        digits, unit = (4, self.field.unit) if self.field else (6, self.unit)
        return f"{value:.{digits}g} {unit}".strip()

    @cached_property
    def _values(self) -> dict[str, float]:
        if self.kind == "flag":
            return vocabulary("")
        if not self.field:
            return {key(name, True): float(code) for code, name in enumerate(self.categories)}
        return vocabulary(self.name) | {name: float(code) for code, name in enumerate(self.choices)}

    def _measurement(self, text: str) -> tuple[float, str]:
        field = self.field
        if self.name == "resting_bp" and (pair := _PRESSURE_PAIR.fullmatch(text)):
            text = pair[1]
        number, typed_unit = quantity(text)
        low, high = self.possible
        if not field:
            if low <= number <= high and word(typed_unit) in ("", word(self.unit)):
                return number * self.scale, ""
            raise Unreadable(f"expected {self.expected}")
        factors = {field.unit: 1.0, **field.other_units}
        factor = factors.get(unit_named(typed_unit), math.nan) if typed_unit else self.factor
        if low <= number * factor <= high:
            return number * factor, ""
        if not typed_unit and not self.hides_own_unit:
            for unit, factor in factors.items():
                least, most = field.possible if factor == 1 else field.usual
                if least <= number * factor <= most:
                    return number * factor, f"is read as {unit}"
        others = listed((unit for unit in factors if factors[unit] != self.factor), last="or")
        hint = (
            f"; for {others}, type the unit after the number" if others and not typed_unit else ""
        )
        raise Unreadable(f"expected {self.expected}{hint}")


class Codebook(BaseModel):
    """Everything that was decided about a file's columns."""

    model_config = ConfigDict(extra="forbid", defer_build=True)

    columns: list[Column]  # in the order of `Cohort.X`
    outcome: str  # what a risk is the risk of, in words
    target: str = ""
    positive: list[str] = []  # keys of the outcome's values that mean disease
    site: str = ""
    patient_id: str = ""
    dropped: list[str] = []
    public: bool = False  # whether the file holds the public UCI patients

    @property
    def fields(self) -> tuple[str, ...]:
        """Each column's field, or '' for a plain column."""
        return tuple(column.name if column.is_field else "" for column in self.columns)
