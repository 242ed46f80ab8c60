"""All that is said about each patient, as plain data."""

import math
from collections import defaultdict
from functools import lru_cache
from typing import Any

import numpy as np

from cardiorisk.clinical.guidelines import GUIDELINES, applicable
from cardiorisk.cohort.patients import NewPatients
from cardiorisk.common.numerics import expit
from cardiorisk.model.model import Model
from cardiorisk.predictors.base import Step, apply_steps
from cardiorisk.predictors.guidelines import guideline_steps


def warnings_by_row(model: Model, patients: NewPatients) -> dict[int, list[str]]:
    """Repairs, and values that the training patients give little or no experience of."""
    warnings = defaultdict(list, {row: list(each) for row, each in patients.warnings.items()})
    X, marked = patients.matrix, model.unfamiliar(patients.matrix)
    for at in np.flatnonzero(marked.any(axis=0)).tolist():
        column, profile = model.columns[at], model.contents.origin.profiles[at]
        if not profile.measured:
            remark = "is ignored, because no training patient had it measured"
        elif profile.range:
            low, high = profile.range
            remark = f"is unlike the training patients, nearly all of whom had {low:g} to {high:g}"
        else:
            remark = "is unlike the training patients, of whom fewer than 5 had that"
        rows = marked[:, at].nonzero()[0]
        values = X[rows, at].tolist()
        texts = {each: f"{column.label}, {column.show(each)}, {remark}." for each in set(values)}
        for row, value in zip(rows.tolist(), values, strict=True):
            warnings[row].append(texts[value])
    return warnings


def assessments(model: Model, patients: NewPatients) -> list[dict[str, Any]]:
    """An item per row. One that could not be read has an `error` and no risk."""
    X, names = patients.matrix, [column.name for column in model.columns]
    found = model.estimate(X, reasons=True)
    assert found.contributions is not None
    warnings = warnings_by_row(model, patients)
    tests, scores = _tests(model, X, found.log_odds), _guidelines(model, X)
    figures = np.column_stack([found.risk, found.low, found.high]).tolist()
    items = []
    for row, (values, effects) in enumerate(
        zip(X.tolist(), found.contributions.tolist(), strict=True)
    ):
        item: dict[str, Any] = dict.fromkeys(("risk", "low", "high", "next_test", "error"))
        item |= {"outcome": model.outcome, "missing": [], "contributions": {}, "warnings": []}
        if row in patients.errors:
            items.append(item | {"error": patients.error(row)})
            continue
        known = [at for at, value in enumerate(values) if not math.isnan(value)]
        items.append(
            item
            | {
                name: x
                for name, x in zip(("risk", "low", "high"), figures[row], strict=True)
                if not math.isnan(x)
            }
            | {
                "baseline": model.baseline,
                "contributions": {names[at]: effects[at] for at in known},
                "values": {names[at]: model.columns[at].show(values[at]) for at in known},
                "missing": [
                    name for name, value in zip(names, values, strict=True) if math.isnan(value)
                ],
                "next_test": next(
                    (each["test"] for each in tests[row] if each["net_value"] > 0), None
                ),
                "tests": tests[row],
                "guidelines": scores[row],
                "warnings": warnings.get(row, []),
            }
        )
    return items


def _tests(model: Model, X: np.ndarray, log_odds: np.ndarray) -> dict[int, list[dict[str, Any]]]:
    """Each row's tests not yet done, best first, and where each result would move the risk."""
    tests: dict[int, list[dict[str, Any]]] = defaultdict(list)
    planner = model.planner
    if planner is None:
        return tests
    values = planner.net_values(X, log_odds)
    for name, worth in zip(planner.tests, values.T, strict=True):
        rows = np.flatnonzero(worth > -np.inf)
        if not rows.size:
            continue
        results = [(at, value) for at in planner.columns[name] for value in _results(model, at)]
        if not results:
            continue
        positions, outcomes = map(np.array, zip(*results, strict=True))
        tried = np.repeat(X[rows, None, :], len(results), axis=1)
        tried[:, np.arange(len(results)), positions] = outcomes
        risks = expit(model.log_odds(tried.reshape(-1, X.shape[1]))).reshape(len(rows), -1)
        extremes = np.repeat(X[None, rows], 2, axis=0)
        for at in set(positions.tolist()):
            own, unknown = risks[:, positions == at], np.isnan(X[rows, at])
            picks = outcomes[positions == at][[own.argmin(axis=1), own.argmax(axis=1)]]
            extremes[:, unknown, at] = picks[:, unknown]
        lowest, highest = (expit(model.log_odds(each)).tolist() for each in extremes)
        shown = [(model.columns[at].name, model.columns[at].show(value)) for at, value in results]
        test = model.costs.tests[name]
        for at, row in enumerate(rows.tolist()):
            moves = zip(shown, risks[at].tolist(), np.isnan(X[row, positions]), strict=True)
            tests[row].append(
                {"test": name, "label": test.label, "cost": test.cost}
                | {"net_value": float(worth[row])}
                | {"lowest": lowest[at], "highest": highest[at]}
                | {
                    "results": [
                        {"field": f, "result": r, "risk": p} for (f, r), p, new in moves if new
                    ]
                }
            )
    for options in tests.values():
        options.sort(key=lambda each: -each["net_value"])
    return tests


def _results(model: Model, at: int) -> list[float]:
    """Each category or count, or a typical low and high value."""
    column, profile = model.columns[at], model.contents.origin.profiles[at]
    if not profile.measured:
        return []
    if column.is_measurement:
        return list(dict.fromkeys(profile.middle or ()))
    return list(map(float, range(min(len(column.choices), 12))))


@lru_cache(maxsize=32)
def _guideline_steps(name: str, fields: tuple[str, ...]) -> list[Step]:
    return guideline_steps(GUIDELINES[name], fields, np.zeros((0, len(fields))))


def _guidelines(model: Model, X: np.ndarray) -> dict[int, list[dict[str, Any]]]:
    codebook, scores = model.contents.codebook, defaultdict(list)
    fields = codebook.fields
    is_referred = codebook.public and not model.contents.recalibrations
    for name in applicable(fields, "referred" if is_referred else "unstated"):
        score = GUIDELINES[name]
        applies = ~np.isnan(X[:, [fields.index(each) for each in score.fields]]).any(axis=1)
        if score.decades:
            age = X[:, fields.index("age")]
            applies &= (age >= score.decades[0] - 10) & (age < score.decades[-1] + 10)
        risks = expit(apply_steps(_guideline_steps(name, fields), X[applies])[:, 0])
        for row, risk in zip(np.flatnonzero(applies).tolist(), risks.tolist(), strict=True):
            scores[row].append({"name": name, "label": score.label, "risk": risk})
    return scores
