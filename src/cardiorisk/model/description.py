"""A model in words and tables."""

from typing import Any

import numpy as np

from cardiorisk.clinical.angina import ANGINA_QUESTIONS
from cardiorisk.cohort.codebook import Column
from cardiorisk.model.model import Model
from cardiorisk.predictors.additive import Additive, shrinkage
from cardiorisk.tables.export import csv_line


def setting(model: Model) -> str:
    """The population that the risks hold for."""
    origin, moves = model.contents.origin, model.contents.recalibrations
    who = origin.population or f"patients of {origin.name}"
    text = f"Trained on {origin.patients:,} {who}, of whom {origin.prevalence:.0%} had the outcome."
    if moves:
        text += f" Recalibrated to {', then to '.join(move.source for move in moves)}."
    if origin.as_is:
        text += " Its training file was not repaired (--as-is), so its risks may be wrong."
    return text


def describe(model: Model) -> dict[str, Any]:
    contents, costs = model.contents, model.costs
    tests = costs.columns_of(model.columns)
    test_of = {at: name for name, positions in tests.items() for at in positions}
    return {
        "method": contents.method,
        "outcome": model.outcome,
        "setting": setting(model),
        "prevalence": model.prevalence,
        "training": contents.origin.model_dump(exclude={"profiles", "public_rows", "digest"}),
        "holds_patient_rows": model.holds_rows,
        "made_by": contents.made_by,
        "fields": [
            _field(column) | {"test": test_of.get(at), "training_range": profile.range}
            for at, (column, profile) in enumerate(
                zip(model.columns, contents.origin.profiles, strict=True)
            )
        ],
        "tests": {name: costs.tests[name].model_dump(include={"label", "cost"}) for name in tests},
        "currency": costs.currency,
        "recalibrations": [
            each.model_dump(exclude={"covariance", "digest", "public_rows"})
            for each in contents.recalibrations
        ],
        "equation": equation(model.additive, model.columns) if model.additive else None,
    }


def _field(column: Column) -> dict[str, Any]:
    field = column.field
    return {
        "name": column.name,
        "label": column.label,
        "expected": (Column.of_field(field.name) if field else column).expected,
        "unit": field.unit if field else column.unit,
        "units": [field.unit, *field.other_units] if field and field.unit else [],
        "choices": [
            {"value": value, "label": column.show(code)}
            for code, value in enumerate(column.choices)
        ],
        "questions": {name: question for name, (question, _) in ANGINA_QUESTIONS.items()}
        if field and field.name == "angina_criteria"
        else {},
    }


def template(model: Model) -> str:
    """A blank CSV with the model's columns."""
    return csv_line(column.name for column in model.columns)


def equation(step: Additive, columns: list[Column]) -> dict[str, Any]:
    """The model for a fully measured patient: the intercept, each column's points, interactions."""
    ramps, heights = step.ramps, step.coefficients[1:]
    scale = float(shrinkage(step.site_variance))
    mains, curves = step.second < 0, []
    for at, column in enumerate(columns):
        own = mains & (ramps.column[step.first] == at)
        if not own.any():
            continue
        knots = np.unique([ramps.low[step.first[own]], ramps.high[step.first[own]]])
        knots = knots if column.is_measurement else np.arange(len(column.choices), dtype=float)
        X = np.full((len(knots), len(columns)), np.nan)
        X[:, at] = knots
        points = scale * step.terms(X)[:, own] @ heights[own]
        curves.append(
            {"name": column.name, "label": column.label, "is_curve": column.is_measurement}
            | {"values": knots.tolist(), "shown": [column.show(each) for each in knots]}
            | {"points": points.tolist()}
        )

    def factor(ramp: int) -> dict[str, Any]:
        arrays = {name: float(getattr(ramps, name)[ramp]) for name in ("low", "high", "centre")}
        return {"name": columns[ramps.column[ramp]].name} | arrays

    pairs = [
        {"points": scale * heights[at], "ramps": [factor(step.first[at]), factor(step.second[at])]}
        for at in np.flatnonzero(~mains)
    ]
    return {"intercept": scale * step.coefficients[0], "columns": curves, "interactions": pairs}


def in_full(model: Model) -> str:
    lines = [f"{model.contents.method}: the risk of {model.outcome}", setting(model)]
    if model.additive is None:
        kinds = ", ".join(
            step.model_dump(include={"kind"})["kind"] for step in model.contents.steps
        )
        return "\n".join([*lines, f"Steps: {kinds}. The model file holds their numbers."])
    terms = equation(model.additive, model.columns)
    lines += [
        "",
        "With every field measured, the log-odds is the sum of these points. Between two listed",
        "values of a number, interpolate; beyond the ends, use the nearest.",
        "",
        f"intercept: {terms['intercept']:+.4f}",
    ]
    for curve in terms["columns"]:
        pairs = zip(curve["shown"], curve["points"], strict=True)
        lines += [f"{curve['name']}:", *(f"  {points:+.4f}  {shown}" for shown, points in pairs)]
    if terms["interactions"]:
        lines.append("interactions, where ramp(x, a, b) rises from 0 at a to 1 at b, or is x == a:")
    for pair in terms["interactions"]:
        factors = (
            "(ramp({name}, {low:g}, {high:g}) - {centre:.4f})".format(**each)
            for each in pair["ramps"]
        )
        lines.append(f"  {pair['points']:+.4f} * {' * '.join(factors)}")
    for move in model.contents.recalibrations:
        lines.append(
            f"then the log-odds becomes {move.intercept:+.4f} + {move.slope:.4f} * log-odds"
        )
    return "\n".join(lines)
