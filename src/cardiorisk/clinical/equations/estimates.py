"""From what is known of each patient to a form of the equation, and to its risk or range."""

from typing import NamedTuple

import numpy as np

from cardiorisk.clinical.equations.formulas import Values, positions, range_of
from cardiorisk.clinical.equations.schema import Form, PublishedEquation
from cardiorisk.clinical.equations.updating import results_of_tests
from cardiorisk.common.numerics import expit, logit

NO_FORM = -1


class Estimates(NamedTuple):
    """`before_tests` and `ends` hold each patient's lowest and highest risk, NaN with no form."""

    form: np.ndarray  # a position among the equation's forms, or `NO_FORM`
    before_tests: np.ndarray
    ends: np.ndarray


def single(ends: np.ndarray) -> np.ndarray:
    """The risk where every possible answer gives the same one, and NaN elsewhere."""
    return np.where(ends[:, 0] == ends[:, 1], ends[:, 0], np.nan)


def with_assumptions(equation: PublishedEquation, X: np.ndarray) -> np.ndarray:
    """The patients, with each answer that counts only if it is given."""
    if not equation.unless_given:
        return X
    given, X = Values(equation, X), X.copy()
    for each in equation.unless_given:
        rows = np.isnan(given[each.input]) & given.holds(each.when)
        X[rows, equation.input_names.index(each.input)] = equation.code(each.input, each.value)
    return X


def is_passed_over(form: Form, values: Values) -> np.ndarray:
    """Where a form is plainly not the one to use."""
    has_any = [~np.isnan(values[name]) for name in form.with_any] or [np.ones(values.rows, bool)]
    return values.fails(form.when) | ~np.any(has_any, axis=0)


def estimate(equation: PublishedEquation, X: np.ndarray, ranges: bool = True) -> Estimates:
    """Give each patient the first form that has what it needs. Limits are not looked at.

    Parameters
    ----------
    equation : PublishedEquation
    X : ndarray of shape (patients, inputs)
        After `with_assumptions`.
    ranges : bool
        Whether a form may answer with a range. If not, a later one gets its turn.

    Returns
    -------
    Estimates
    """
    values, waiting = Values(equation, X), np.ones(len(X), dtype=bool)
    chosen, before = np.full(len(X), NO_FORM), np.full((len(X), 2), np.nan)
    for at, form in enumerate(equation.forms):
        is_its_turn, suits = waiting & ~is_passed_over(form, values), values.holds(form.when)
        waiting &= ~is_its_turn | suits  # if it cannot be told whether it suits, no later one may
        rows = np.flatnonzero(is_its_turn & suits)
        ends = range_of(equation, form.risk, X[rows])
        answers = ~np.isnan(ends[:, 0] if ranges else single(ends))
        rows = rows[answers]
        chosen[rows], before[rows], waiting[rows] = at, ends[answers], False
    before[~((before >= 0) & (before <= 1)).all(axis=1)] = np.nan
    shift = results_of_tests(values).shift[:, None]
    return Estimates(chosen, before, np.where(shift == 0, before, expit(logit(before) + shift)))


def further_outcome(
    equation: PublishedEquation, outcome: str, X: np.ndarray, forms: np.ndarray
) -> np.ndarray:
    """Its lowest and highest risk; NaN outside its own limits, or if it lacks a measurement."""
    ends = np.full((len(X), 2), np.nan)
    is_within = ~Values(equation, X).fails(equation.further[outcome].limits)
    for at, form in enumerate(equation.forms):
        if outcome in form.further:
            rows = np.flatnonzero((forms == at) & is_within)
            ends[rows] = range_of(equation, form.further[outcome], X[rows])
    ends[~((ends >= 0) & (ends <= 1)).all(axis=1)] = np.nan
    return ends


def risk_for_all(equation: PublishedEquation, X: np.ndarray, typical: np.ndarray) -> np.ndarray:
    """One risk for every patient, as a comparison of methods needs.

    Where no form has what it needs, the unknown inputs of the last form take their `typical`
    values; and failing that, all that have one. A result of a test is never filled in.
    """
    risks, X = np.full(len(X), np.nan), with_assumptions(equation, X).copy()
    by_form = [equation.inputs_of(form.risk, *form.when) for form in equation.forms]
    for names in (set(), by_form[-1], set().union(*by_form)):
        rows, columns = np.flatnonzero(np.isnan(risks)), positions(equation, names)
        cells = np.ix_(rows, np.array(columns, dtype=int))
        X[cells] = np.where(np.isnan(X[cells]), typical[columns], X[cells])
        risks[rows] = estimate(equation, X[rows], ranges=False).ends[:, 0]
        if not np.isnan(risks).any():
            break
    return risks
