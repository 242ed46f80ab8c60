"""What an equation's TOML file holds. docs/equation-file.md describes it.

The file's shorthands are spelt out as it is read, so that a dump of these classes has one way to
say each thing, and a program in another language can evaluate it in a few lines.
"""

from functools import cached_property
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, model_validator

from cardiorisk.clinical.fields import FIELDS
from cardiorisk.common.documents import Strict

CONSTANT = "constant"  # the term that has no factor
MOST_VARIABLES = 200  # several times what PREVENT's ten outcomes take; it bounds the recursion
MOST_REFERENCE_VALUES = 10  # a patient's reasons try every subset of them


def _as_list(value: Any) -> Any:
    return value if isinstance(value, list) else [value]


Text = Annotated[str, Field(min_length=1)]
Positive = Annotated[float, Field(gt=0)]
ByStratum = Annotated[list[float], BeforeValidator(_as_list)]  # or one number for all strata
Value = str | float  # a category's name, or a number in its input's unit


class Requirement(Strict):
    """What one value must be: among some categories, or within some bounds."""

    one_of: list[str] = []
    at_least: float | None = None
    above: float | None = None
    at_most: float | None = None
    below: float | None = None
    why: str = ""

    @model_validator(mode="before")
    @classmethod
    def _spelt_out(cls, given: Any) -> Any:
        if isinstance(given, bool):
            raise ValueError('write "yes" or "no", in quotes')
        if isinstance(given, str | list):
            return {"one_of": _as_list(given)}
        return {"at_least": given, "at_most": given} if isinstance(given, int | float) else given

    @property
    def has_bounds(self) -> bool:
        return {self.at_least, self.above, self.at_most, self.below} != {None}


Condition = dict[str, Requirement]  # it holds if each named value meets its requirement


class Variable(Strict):
    """(apply(the sum of the terms, held between floor and ceiling) - centre) / scale.

    A term is a product of inputs and earlier variables. Its coefficient is that of the first
    stratum whose condition holds.
    """

    label: str = ""
    strata: Annotated[list[Condition], Field(min_length=1)] = [{}]
    terms: Annotated[dict[str, ByStratum], Field(min_length=1)]
    floor: float | None = None
    ceiling: float | None = None
    apply: Literal["log", "logistic", "cox", "cloglog", "inverse-cloglog"] | None = None
    survival: ByStratum = []  # for "cox": 1 - survival ^ exp(sum - mean)
    mean: ByStratum = [0]
    centre: float = 0
    scale: float = 1

    @model_validator(mode="before")
    @classmethod
    def _spelt_out(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        if len(given.keys() & {"of", "when", "terms"}) != 1 or {"when", "strata"} <= given.keys():
            raise ValueError("give exactly one of `of`, `when` and `terms`; `when` has no strata")
        rest = {key: value for key, value in given.items() if key not in ("of", "when")}
        if "when" in given:
            return rest | {"strata": [given["when"], {}], "terms": {CONSTANT: [1, 0]}}
        return rest | {"terms": {str(given["of"]): 1}} if "of" in given else rest

    @property
    def names(self) -> set[str]:
        """The inputs and variables that it is made from."""
        in_terms = {name for term in self.terms for name in factors(term)}
        return in_terms.union(*self.strata)


def factors(term: str) -> list[str]:
    return [] if term == CONSTANT else [name.strip() for name in term.split("*")]


class Input(Strict):
    """An input that is not one of cardiorisk's fields: a number, unless it has categories."""

    unit: str = ""
    categories: list[Text] = []


class Form(Strict):
    """One of an equation's alternatives. A patient gets the first that suits what is known."""

    name: Text
    label: Text
    risk: str  # the variable that is the risk
    further: dict[str, str] = {}  # a further outcome -> its variable
    when: Condition = {}
    with_any: list[str] = []  # it is passed over unless one of these inputs is known
    limits: Condition = {}
    usual: Condition = {}  # outside it the risk is given, with a warning
    note: str = ""
    source: str = ""  # if it is not the first of the equation's


class FurtherOutcome(Strict):
    label: Text
    limits: Condition = {}


class Assumption(Strict):
    """An answer that counts only if it is given, as a second symptom does."""

    input: str
    value: Value
    when: Condition = {}


class Level(Strict):
    """A band of risk and its top. The last has none."""

    name: Text
    below: float | None = None
    at_most: float | None = None


class Bands(Strict):
    guideline: Text
    levels: Annotated[list[Level], Field(min_length=2)]
    outcome: str = ""  # a further outcome, if they are not for the risk itself
    forms: list[str] = []  # if they are not for all
    when: Condition = {}


class LikelihoodRatios(Strict):
    positive: Annotated[float, Field(gt=1)]
    negative: Annotated[float, Field(gt=0, lt=1)]


class Contraindication(Strict):
    when: Condition
    why: Text


class DiagnosticTest(Strict):
    label: Text
    kind: str = ""  # tests of one kind look at the same thing
    preliminary: bool = False  # any test that is not so supersedes it
    ratios: LikelihoodRatios | None = None
    positive: Condition = {}  # each entry is one way to give the result
    results: dict[str, dict[str, Value]] = {}  # a result in words -> the inputs that record it
    contraindications: list[Contraindication] = []

    @property
    def inputs(self) -> list[str]:
        """Those that, if known, show that it was done."""
        recorded = (name for given in self.results.values() for name in given)
        return list(dict.fromkeys([*self.positive, *recorded]))


class Option(Strict):
    test: str
    grade: Text  # the class of recommendation and the level of evidence
    purpose: str = ""
    last_resort: bool = False  # only if no other test of its step can be had
    follows_up: bool = False  # only once its step's first test is done, and if `purpose` holds


class NextStep(Strict):
    """What a guideline advises in one band: tests in order of preference, or something else."""

    options: list[Option] = []
    instead: str = ""
    grade: str = ""  # of `instead`
    notes: list[str] = []


class Pathway(Strict):
    """Tests that update the risk, and the next step in each level of the first table of bands."""

    guideline: Text
    caveat: Text  # said whenever a likelihood ratio is used
    notes: list[str] = []  # said in every band
    tests: dict[str, DiagnosticTest]
    steps: dict[str, NextStep]


class PublishedEquation(Strict):
    """A whole equation. `checks.checked` says whether its parts fit together."""

    format: Literal[1]
    name: Text
    label: Text
    question: str = ""  # what a clinician asks that it answers
    outcome: Text  # what follows "the risk of"
    years: Positive | None = None  # within which the outcome happens; None if it is present now
    population: Text
    prevalence: Annotated[float, Field(gt=0, lt=1)] | None = None  # where it was derived
    sources: Annotated[list[Text], Field(min_length=1)]
    terms_of_use: Text
    notes: list[str] = []
    inputs: dict[str, Input] = {}
    hints: dict[str, str] = {}  # how the equation defines an input
    limits: Condition = {}
    unless_given: list[Assumption] = []
    reference: Annotated[dict[str, Value], Field(max_length=MOST_REFERENCE_VALUES)] = {}
    variables: Annotated[dict[str, Variable], Field(max_length=MOST_VARIABLES)]
    forms: Annotated[list[Form], Field(min_length=1)]
    further: dict[str, FurtherOutcome] = {}
    bands: list[Bands] = []
    pathway: Pathway | None = None

    @property
    def tests(self) -> dict[str, DiagnosticTest]:
        return self.pathway.tests if self.pathway else {}

    @cached_property
    def input_names(self) -> list[str]:
        """Every input that any part reads: fields in their usual order, then the file's own."""
        conditions = [
            self.limits,
            *(each.when for each in self.unless_given),
            *(each.when for each in self.bands),
            *(each.limits for each in self.further.values()),
            *(each.when for test in self.tests.values() for each in test.contraindications),
        ]
        named = set().union(*conditions, *(test.inputs for test in self.tests.values()))
        read = self.inputs_of(*named).union(*map(self.inputs_of_form, self.forms))
        return [name for name in (*FIELDS, *self.inputs) if name in read]

    @cached_property
    def _inputs_by_variable(self) -> dict[str, set[str]]:
        found: dict[str, set[str]] = {}
        for name, variable in self.variables.items():
            found[name] = set().union(*(found.get(each, {each}) for each in variable.names))
        return found

    def inputs_of(self, *names: str) -> set[str]:
        """The inputs that these variables, or inputs, come from in the end."""
        return set().union(*(self._inputs_by_variable.get(name, {name}) for name in names))

    def inputs_of_form(self, form: Form) -> set[str]:
        named = [*form.further.values(), *form.when, *form.with_any, *form.limits, *form.usual]
        return self.inputs_of(form.risk, *named)

    def categories(self, name: str) -> list[str]:
        """An input's categories in the order of their codes; none for a number."""
        if name in FIELDS:
            return list(FIELDS[name].categories)
        return self.inputs[name].categories if name in self.inputs else []

    def answers(self, name: str) -> int:
        """How many values an input can have, coded from 0; or 0 for a measurement."""
        if name in FIELDS and FIELDS[name].whole:
            return int(FIELDS[name].possible[1]) + 1
        return len(self.categories(name))

    def code(self, name: str, value: Value) -> float:
        """A value as a matrix of patients holds it."""
        return self.categories(name).index(value) if isinstance(value, str) else value
