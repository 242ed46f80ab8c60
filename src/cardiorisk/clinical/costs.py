"""Diagnostic tests, their prices, and the harm of a wrong diagnosis."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Annotated, Protocol

from pydantic import Field, ValidationError

from cardiorisk.clinical.fields import FIELDS
from cardiorisk.common.documents import Strict, first_problem, read_toml
from cardiorisk.common.errors import InputError
from cardiorisk.common.wording import listed, quoted

HISTORY = "history"
MOST_TESTS = 10  # every order of them is weighed
Amount = Annotated[float, Field(ge=0, le=1e12)]
Harm = Annotated[float, Field(gt=0, le=1e12)]


class NamedColumn(Protocol):
    """What the costs need to know of a predictor."""

    name: str
    is_field: bool


class Test(Strict):
    label: str = ""
    cost: Amount
    fields: list[str] = Field(default_factory=list)
    available: bool = True
    is_local: bool = False  # the user listed its fields, so a plain namesake of a field counts


def _standard(name: str, label: str, cost: float) -> tuple[str, Test]:
    fields = [field.name for field in FIELDS.values() if field.test == name]
    return name, Test(label=label, cost=cost, fields=fields)


def _standard_tests() -> dict[str, Test]:
    """Turney's prices, in Canadian dollars of 1995."""
    return dict(
        [
            _standard(HISTORY, "History and examination", 4.00),
            _standard("blood", "Blood tests", 10.37),
            _standard("resting_ecg", "Resting ECG", 15.50),
            _standard("exercise_ecg", "Exercise ECG", 90.30),
            _standard("thallium_scan", "Thallium scan", 102.90),
            _standard("fluoroscopy", "Fluoroscopy", 100.90),
        ]
    )


class Costs(Strict):
    currency: str = "CAD (1995)"
    missed_diagnosis: Harm = 10_000.0
    false_diagnosis: Harm = 10_000.0
    tests: dict[str, Test] = Field(default_factory=_standard_tests)

    def columns_of(self, columns: Sequence[NamedColumn]) -> dict[str, list[int]]:
        """The tests that yield any of these columns, with those columns' positions."""
        found = {
            name: [
                at
                for at, column in enumerate(columns)
                if column.name in test.fields and (column.is_field or test.is_local)
            ]
            for name, test in self.tests.items()
        }
        return {name: positions for name, positions in found.items() if positions}


def without_tests(costs: Costs, names: Sequence[str], others: Iterable[str]) -> Costs:
    """The costs, with these tests unavailable. Each is a field's test, or one of the `others`."""
    known = [*dict.fromkeys([*others, *costs.tests, *(each.test for each in FIELDS.values())])]
    if unknown := [name for name in names if name not in known]:
        raise InputError(
            f"There is no test {quoted(unknown[0])}. The tests are {listed(known, most=30)}.",
            option="unavailable",
        )
    closed = {
        name: costs.tests.get(name, Test(cost=0)).model_copy(update={"available": False})
        for name in names
    }
    return costs.model_copy(update={"tests": costs.tests | closed})


def read_costs(path: str | Path | None, columns: Sequence[NamedColumn]) -> Costs:
    """The standard costs, with whatever a TOML file changes or adds."""
    if path is None:
        return Costs()
    document = read_toml(path)
    changes = document.get("tests", {})
    if not isinstance(changes, dict) or not all(
        isinstance(each, dict) for each in changes.values()
    ):
        raise InputError(f"{path}: each test needs a table of its own, such as [tests.blood].")
    tests = {name: test.model_dump() for name, test in _standard_tests().items()}
    tests |= {name: tests.get(name, {"label": name}) | each for name, each in changes.items()}
    try:
        costs = Costs.model_validate({"currency": ""} | document | {"tests": tests})
    except ValidationError as error:
        raise InputError(f"The costs in {path} are wrong: {first_problem(error)}.") from None
    known = [*FIELDS, *(column.name for column in columns)]
    for name in changes:
        fields, costs.tests[name].is_local = costs.tests[name].fields, "fields" in changes[name]
        if unknown := [each for each in fields if each not in known] if fields else ["no fields"]:
            raise InputError(
                f"{path}: test {quoted(name)} lists {listed(unknown)}. Its `fields` must be among "
                f"{listed((column.name for column in columns), most=30)}."
            )
        for other in costs.tests.values() if "fields" in changes[name] else ():
            if other is not costs.tests[name]:
                other.fields = [each for each in other.fields if each not in fields]
    if len(costs.columns_of(columns)) > MOST_TESTS:
        raise InputError(f"{path} gives this model more tests than the limit of {MOST_TESTS}.")
    return costs
