"""Whether the parts of an equation fit together. Each fault is named with its place in the file."""

from collections.abc import Collection, Iterable, Mapping
from difflib import get_close_matches
from itertools import pairwise

from cardiorisk.clinical.equations.schema import (
    CONSTANT,
    Bands,
    Condition,
    Form,
    Pathway,
    PublishedEquation,
    Value,
    Variable,
    factors,
)
from cardiorisk.clinical.fields import FIELDS
from cardiorisk.common.wording import listed, quoted

YES_OR_NO = ["no", "yes"]


def checked(equation: PublishedEquation) -> PublishedEquation:
    """The equation itself, or a `ValueError` for its first fault."""
    _Checker(equation).check()
    return equation


def _require(condition: object, place: str, problem: str) -> None:
    if not condition:
        raise ValueError(f"{place}: {problem}")


def _require_among(names: Iterable[str], known: Collection[str], place: str, kind: str) -> None:
    for name in names:
        if name not in known:
            close = get_close_matches(name, known, n=1)
            hint = f"; did you mean {close[0]}?" if close else ""
            raise ValueError(f"{place}: {quoted(name)} is not {kind}{hint}")


class _Checker:
    def __init__(self, equation: PublishedEquation) -> None:
        self.equation = equation
        self.inputs = {*FIELDS, *equation.inputs}
        self.defined = set(self.inputs)  # and each variable, once it has been checked

    def check(self) -> None:
        equation = self.equation
        for name, each in equation.inputs.items():
            self._new_name(name, FIELDS, f"inputs.{name}")
            is_distinct = len(set(each.categories)) == len(each.categories) != 1
            _require(is_distinct, f"inputs.{name}", "give two or more distinct categories, or none")
        for name, variable in equation.variables.items():
            self._new_name(name, self.inputs, f"variables.{name}")
            self._variable(variable, f"variables.{name}")
            self.defined.add(name)
        self._condition(equation.limits, "limits")
        for form in equation.forms:
            self._form(form, f"forms.{form.name}")
        for name, outcome in equation.further.items():
            self._condition(outcome.limits, f"further.{name}.limits")
        for bands in equation.bands:
            self._bands(bands, f"bands of {bands.guideline}")
        for assumed in equation.unless_given:
            self._values({assumed.input: assumed.value}, "unless_given")
            self._condition(assumed.when, "unless_given")
        self._values(equation.reference, "reference")
        if equation.pathway:
            self._pathway(equation.pathway)
        self._nothing_is_idle()

    def _new_name(self, name: str, taken: Collection[str], place: str) -> None:
        _require(name.isidentifier(), place, "a name has only letters, digits and underscores")
        is_free = name not in taken and name != CONSTANT
        _require(is_free, place, "that name is a field's or an input's already; choose another")

    def _variable(self, variable: Variable, place: str) -> None:
        for stratum in variable.strata:
            self._condition(stratum, f"{place}.strata")
        for name in (name for term in variable.terms for name in factors(term)):
            self._is_defined(name, place)
            categories = self.equation.categories(name)
            _require(
                categories in ([], YES_OR_NO),
                place,
                f"{name} is {listed(categories, last='or')}, which cannot be multiplied; define "
                "a variable with `when` for the category that counts",
            )
        survival = {"survival": variable.survival} if variable.survival else {}
        for key, numbers in (variable.terms | survival | {"mean": variable.mean}).items():
            _require(
                len(numbers) in (1, len(variable.strata)),
                place,
                f"{key} has {len(numbers)} numbers; give one, or one for each stratum "
                f"({len(variable.strata)})",
            )
        is_cox = variable.apply == "cox"
        belongs = bool(survival) if is_cox else not survival and variable.mean == [0]
        _require(belongs, place, '`survival`, and any `mean`, go with apply = "cox"')
        is_fraction = all(0 < each < 1 for each in variable.survival)
        _require(is_fraction, place, "`survival` is a fraction above 0 and below 1")
        _require(variable.scale, place, "`scale` cannot be 0")
        if variable.floor is not None and variable.ceiling is not None:
            _require(variable.floor < variable.ceiling, place, "`floor` must be below `ceiling`")

    def _is_defined(self, name: str, place: str) -> None:
        _require_among([name], self.defined, place, "a field, an input or an earlier variable")

    def _condition(self, condition: Condition, place: str) -> None:
        for name, requirement in condition.items():
            self._is_defined(name, place)
            if categories := self.equation.categories(name):
                fits = set(requirement.one_of) <= set(categories) and not requirement.has_bounds
                expected = listed(categories, most=12, last="or")
                _require(fits and requirement.one_of, place, f"{name} can only be {expected}")
            else:
                _require(
                    requirement.has_bounds and not requirement.one_of,
                    place,
                    f"{name} is a number; give one, or at_least, above, at_most or below",
                )

    def _values(self, values: Mapping[str, Value], place: str) -> None:
        _require_among(values, self.inputs, place, "a field or an input")
        for name, value in values.items():
            categories = self.equation.categories(name)
            fits = value in categories if categories else not isinstance(value, str)
            expected = listed(categories, most=12, last="or") or "a number"
            _require(fits, place, f"{name} can only be {expected}")

    def _form(self, form: Form, place: str) -> None:
        names = [each.name for each in self.equation.forms]
        _require(names.count(form.name) == 1, place, "two forms have this name")
        variables = [form.risk, *form.further.values()]
        _require_among(variables, self.equation.variables, place, "a variable")
        _require(self.equation.inputs_of(form.risk), place, "its risk depends on no input")
        _require_among(form.further, self.equation.further, place, "listed under [further]")
        _require_among(form.with_any, self.inputs, place, "a field or an input")
        for condition in (form.when, form.limits, form.usual):
            self._condition(condition, place)

    def _bands(self, bands: Bands, place: str) -> None:
        self._condition(bands.when, place)
        _require_among(bands.forms, [each.name for each in self.equation.forms], place, "a form")
        _require_among([bands.outcome], ["", *self.equation.further], place, "a further outcome")
        tops = [
            [top for top in (level.below, level.at_most) if top is not None]
            for level in bands.levels
        ]
        _require(
            [len(each) for each in tops] == [1] * (len(tops) - 1) + [0],
            place,
            "each level but the last needs either `below` or `at_most`",
        )
        edges = [0, *(each[0] for each in tops[:-1]), 1]
        rises = all(lower < upper for lower, upper in pairwise(edges))
        _require(rises, place, "the levels' tops must rise, as fractions above 0 and below 1")

    def _pathway(self, pathway: Pathway) -> None:
        bands = self.equation.bands
        is_general = bands and not (bands[0].outcome or bands[0].forms or bands[0].when)
        _require(is_general, "pathway", "the first [[bands]] must be for every patient's risk")
        levels = [level.name for level in bands[0].levels]
        _require(set(pathway.steps) == set(levels), "pathway.steps", f"give {listed(levels)}")
        for name, test in pathway.tests.items():
            place = f"pathway.tests.{name}"
            is_paired = bool(test.ratios) == bool(test.positive)
            _require(is_paired, place, "`ratios` and `positive` go together")
            for condition in (test.positive, *(each.when for each in test.contraindications)):
                self._condition(condition, place)
            _require_among(test.positive, self.inputs, place, "a field or an input")
            for given in test.results.values():
                self._values(given, place)
        for name, step in pathway.steps.items():
            place = f"pathway.steps.{name}"
            _require(bool(step.options) != bool(step.instead), place, "give `options` or `instead`")
            _require_among((each.test for each in step.options), pathway.tests, place, "a test")

    def _nothing_is_idle(self) -> None:
        equation, kind = self.equation, "an input that the equation reads"
        _require_among(equation.inputs, equation.input_names, "inputs", kind)
        _require_among(equation.hints, equation.input_names, "hints", kind)
        _require_among(equation.reference, equation.input_names, "reference", kind)
        assumed = (each.input for each in equation.unless_given)
        _require_among(assumed, equation.input_names, "unless_given", kind)
