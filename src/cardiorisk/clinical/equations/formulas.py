"""The arithmetic of an equation: its variables and conditions, for many patients at once."""

import math
import operator
from collections.abc import Callable
from itertools import product

import numpy as np

from cardiorisk.clinical.equations.schema import (
    Condition,
    PublishedEquation,
    Requirement,
    Variable,
    factors,
)
from cardiorisk.common.numerics import expit, in_blocks, rows_by_pattern

MOST_COMBINATIONS = 1024  # of answers to unknown inputs; past it, a range would say nothing
WORTH_SORTING = 8  # combinations; fewer are tried faster than patients are compared
_FUNCTIONS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "log": np.log,
    "logistic": expit,
    "cloglog": lambda risk: np.log(-np.log1p(-risk)),
    "inverse-cloglog": lambda log_hazard: -np.expm1(-np.exp(log_hazard)),
}


class Values(dict[str, np.ndarray]):
    """Patients' inputs by name, and each variable when it is first asked for.

    `X` has a column for each of the equation's `input_names`. In it, and in every variable, NaN is
    unknown, and whatever is made from an unknown value is unknown.
    """

    def __init__(self, equation: PublishedEquation, X: np.ndarray) -> None:
        super().__init__(zip(equation.input_names, X.T, strict=True))
        self.equation, self.rows = equation, len(X)

    def __missing__(self, name: str) -> np.ndarray:
        with np.errstate(all="ignore"):  # such as the log of a negative number, which is NaN
            value = self._evaluate(self.equation.variables[name])
        self[name] = np.where(np.isfinite(value), value, np.nan)
        return self[name]

    def _evaluate(self, variable: Variable) -> np.ndarray:
        stratum = self._stratum(variable.strata)

        def own(numbers: list[float]) -> np.ndarray | float:
            return numbers[0] if len(numbers) == 1 else np.take(numbers, stratum)

        total = np.where(stratum < 0, np.nan, 0.0)
        for term, coefficients in variable.terms.items():
            total += math.prod((self[name] for name in factors(term)), start=own(coefficients))
        if variable.floor is not None or variable.ceiling is not None:
            total = np.clip(total, variable.floor, variable.ceiling)
        if variable.apply == "cox":
            total = 1 - own(variable.survival) ** np.exp(total - own(variable.mean))
        elif variable.apply:
            total = _FUNCTIONS[variable.apply](total)
        return (total - variable.centre) / variable.scale

    def _stratum(self, strata: list[Condition]) -> np.ndarray:
        """The first that holds; -1 if none does, or if an earlier one might."""
        stratum = np.full(self.rows, -1)
        for at, condition in reversed(list(enumerate(strata))):
            stratum[~self.fails(condition)] = -1
            stratum[self.holds(condition)] = at
        return stratum

    def meets(self, name: str, requirement: Requirement) -> np.ndarray:
        """Where a value is known, and is as required."""
        values, met = self[name], np.zeros(self.rows, dtype=bool)
        for category in requirement.one_of:
            met |= values == self.equation.code(name, category)
        if requirement.one_of:
            return met
        for bound, compare in (
            (requirement.at_least, operator.ge),
            (requirement.above, operator.gt),
            (requirement.at_most, operator.le),
            (requirement.below, operator.lt),
        ):
            if bound is not None:
                met |= ~compare(values, bound)
        return ~met

    def breaks(self, name: str, requirement: Requirement) -> np.ndarray:
        """Where a value is known, and is not as required."""
        return ~np.isnan(self[name]) & ~self.meets(name, requirement)

    def holds(self, condition: Condition) -> np.ndarray:
        """Where it is known to hold. With a value unknown it may neither hold nor fail."""
        held = np.ones(self.rows, dtype=bool)
        for name, requirement in condition.items():
            held &= self.meets(name, requirement)
        return held

    def fails(self, condition: Condition) -> np.ndarray:
        failed = np.zeros(self.rows, dtype=bool)
        for name, requirement in condition.items():
            failed |= self.breaks(name, requirement)
        return failed


def value_of(equation: PublishedEquation, variable: str, X: np.ndarray) -> np.ndarray:
    """One variable for each patient, in bounded memory."""
    return in_blocks(lambda block: Values(equation, block)[variable], X, X.shape[1])


def positions(equation: PublishedEquation, names: set[str] | list[str]) -> list[int]:
    """Where these inputs are in a matrix of patients."""
    return [at for at, name in enumerate(equation.input_names) if name in names]


def range_of(equation: PublishedEquation, variable: str, X: np.ndarray) -> np.ndarray:
    """Each patient's lowest and highest value, over every answer that the unknown inputs allow.

    Both are NaN where a measurement is unknown. Risk need not rise with each input, so every
    combination is tried, and not only the extremes.
    """
    columns = np.array(positions(equation, equation.inputs_of(variable)), dtype=int)
    ends = np.full((len(X), 2), np.nan)
    for unknown, rows in rows_by_pattern(np.isnan(X[:, columns])):
        counts = [equation.answers(equation.input_names[at]) for at in columns[unknown]]
        if 0 < math.prod(counts) <= MOST_COMBINATIONS:
            answers = np.array(list(product(*map(range, counts))))
            first, alike = _distinct(X[np.ix_(rows, columns[~unknown])], len(answers))
            found = _ends(equation, variable, X[rows[first]], columns[unknown], answers)
            ends[rows] = found[alike]
    return ends


def _distinct(known: np.ndarray, answers: int) -> tuple[np.ndarray, np.ndarray]:
    """One of each set of patients who are alike, and each patient's set, where that saves work."""
    if answers < WORTH_SORTING or len(known) == 1 or not known.size:
        return np.arange(len(known)), np.arange(len(known))
    keys = np.ascontiguousarray(known).view(f"V{known.itemsize * known.shape[1]}")[:, 0]
    return np.unique(keys, return_index=True, return_inverse=True)[1:]


def _ends(
    equation: PublishedEquation,
    variable: str,
    X: np.ndarray,
    unknown: np.ndarray,
    answers: np.ndarray,
) -> np.ndarray:
    def of_block(block: np.ndarray) -> np.ndarray:
        tried = np.repeat(block[:, None, :], len(answers), axis=1)
        tried[:, :, unknown] = answers
        found = Values(equation, tried.reshape(-1, X.shape[1]))[variable].reshape(len(block), -1)
        return np.column_stack([found.min(axis=1), found.max(axis=1)])

    return in_blocks(of_block, X, len(answers) * X.shape[1])
