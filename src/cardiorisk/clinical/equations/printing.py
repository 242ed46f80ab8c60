"""An equation as lines that a reader can work by hand."""

from cardiorisk.clinical.equations.bands import band_between
from cardiorisk.clinical.equations.population import requirement_text
from cardiorisk.clinical.equations.schema import Condition, PublishedEquation, Variable

_FORMULAS = {
    None: "{sum}",
    "log": "ln({sum})",
    "logistic": "1 / (1 + exp(-({sum})))",
    "cox": "1 - {survival} ^ exp(({sum}) - ({mean}))",
    "cloglog": "ln(-ln(1 - ({sum})))",
    "inverse-cloglog": "1 - exp(-exp({sum}))",
}


def condition_text(equation: PublishedEquation, condition: Condition) -> str:
    return " and ".join(
        f"{name} is {requirement_text(equation, name, requirement)}"
        for name, requirement in condition.items()
    )


def equation_lines(equation: PublishedEquation) -> list[str]:
    lines = ["", "A patient gets the first of these forms that has what it needs."]
    for form in equation.forms:
        known = f"any of {', '.join(form.with_any)} is known" if form.with_any else ""
        where = " and ".join(filter(None, [condition_text(equation, form.when), known]))
        lines.append(f"  {form.label}{f', where {where}' if where else ''}: risk = {form.risk}")
        lines += [f"    {outcome} = {variable}" for outcome, variable in form.further.items()]
    lines += [
        "",
        "Yes counts as 1 and no as 0. Of a variable's lines, the first that holds applies.",
    ]
    for name, variable in equation.variables.items():
        for at, stratum in enumerate(variable.strata):
            where = f", where {condition_text(equation, stratum)}" if stratum else ""
            lines.append(f"  {name} = {_formula(variable, at)}{where}")
    for test in equation.tests.values():
        if test.ratios:
            positive, negative = test.ratios.positive, test.ratios.negative
            lines.append(f"{test.label} multiplies the odds by {positive:g}, or {negative:g}.")
    for bands in equation.bands:
        each = (band_between(bands, at, at) for at in range(len(bands.levels)))
        where = f", where {condition_text(equation, bands.when)}" if bands.when else ""
        levels = "; ".join(f"{band['band']}, {band['edges']}" for band in each)
        lines.append(
            f"Bands of {bands.outcome or 'the risk'} in {bands.guideline}{where}: {levels}."
        )
    return lines


def _formula(variable: Variable, stratum: int) -> str:
    def own(numbers: list[float]) -> float:
        return numbers[stratum if len(numbers) > 1 else 0]

    terms = (_term(own(numbers), term) for term, numbers in variable.terms.items())
    total = " ".join(filter(None, terms)).removeprefix("+ ") or "0"
    total = f"-{total[2:]}" if total.startswith("- ") else total
    if variable.floor is not None:
        total = f"max({total}, {variable.floor:g})"
    if variable.ceiling is not None:
        total = f"min({total}, {variable.ceiling:g})"
    text = _FORMULAS[variable.apply].format(
        sum=total, survival=own(variable.survival or [1]), mean=own(variable.mean)
    )
    if variable.centre:
        text += f" {_term(-variable.centre, 'constant')}"
    return text if variable.scale == 1 else f"({text}) / {variable.scale:.10g}"


def _term(coefficient: float, term: str) -> str:
    sign, size = "-" if coefficient < 0 else "+", f"{abs(coefficient):.10g}"
    if not coefficient:
        return ""
    if term == "constant":
        return f"{sign} {size}"
    return f"{sign} {term}" if size == "1" else f"{sign} {size} * {term}"
