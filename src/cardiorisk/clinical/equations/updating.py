"""Updating a risk by the likelihood ratios of tests.

The odds after a test are the odds before it times its ratio. Tests of one heart overlap, so the
product of several ratios would be far too sure. Instead:

1. a preliminary test is set aside once any other is done;
2. of the tests of one kind, only the most accurate counts;
3. of the results that are left, only the strongest for disease and the strongest against it count.

So results that agree are never multiplied, and results that disagree offset each other.
"""

from typing import NamedTuple

import numpy as np

from cardiorisk.clinical.equations.formulas import Values
from cardiorisk.clinical.equations.schema import DiagnosticTest


class Results(NamedTuple):
    """Each is by patient and by test, in the order of the pathway's tests."""

    log_ratios: np.ndarray  # of each result on its own; 0 where there is none
    counted: np.ndarray

    @property
    def shift(self) -> np.ndarray:
        """What each patient's results add to the log-odds."""
        return (self.log_ratios * self.counted).sum(axis=1)


def is_done(test: DiagnosticTest, values: Values) -> np.ndarray:
    done = np.zeros(values.rows, dtype=bool)
    for name in test.inputs:
        done |= ~np.isnan(values[name])
    return done


def is_positive(test: DiagnosticTest, values: Values) -> np.ndarray:
    return np.any([values.meets(*each) for each in test.positive.items()], axis=0)


def is_contradicted(test: DiagnosticTest, values: Values) -> np.ndarray:
    """Where two ways to give one test's result say opposite things."""
    return is_positive(test, values) & values.fails(test.positive)


def _diagnostic_odds_ratio(test: DiagnosticTest) -> float:
    return test.ratios.positive / test.ratios.negative if test.ratios else 1


def results_of_tests(values: Values) -> Results:
    """Every result's ratio, and which of them count."""
    tests = list(values.equation.tests.values())
    log_ratios = np.zeros((values.rows, len(tests)))
    for at, test in enumerate(tests):
        if test.ratios and (done := is_done(test, values)).any():
            ratio = np.where(is_positive(test, values), test.ratios.positive, test.ratios.negative)
            log_ratios[done, at] = np.log(ratio[done])
    stands = log_ratios != 0
    if not stands.any():
        return Results(log_ratios, stands)
    is_preliminary = np.array([test.preliminary for test in tests])
    stands &= ~(stands[:, ~is_preliminary].any(axis=1, keepdims=True) & is_preliminary)
    by_accuracy = sorted(range(len(tests)), key=lambda at: -_diagnostic_odds_ratio(tests[at]))
    for rank, at in enumerate(by_accuracy):
        better = [each for each in by_accuracy[:rank] if tests[each].kind == tests[at].kind]
        stands[:, at] &= ~stands[:, better].any(axis=1)
    counted, rows = np.zeros_like(stands), np.arange(values.rows)
    for direction in (1, -1):
        strength = direction * log_ratios * stands
        strongest = strength.argmax(axis=1)
        counted[rows, strongest] |= strength[rows, strongest] > 0
    return Results(log_ratios, counted)
