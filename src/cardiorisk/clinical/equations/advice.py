"""The guideline's next step for each patient's band, and where each result would move the risk."""

from collections.abc import Callable, Collection
from functools import cached_property

import numpy as np
from typing_extensions import TypedDict

from cardiorisk.clinical.costs import HISTORY
from cardiorisk.clinical.equations.bands import levels_of
from cardiorisk.clinical.equations.formulas import Values
from cardiorisk.clinical.equations.schema import NextStep, Option, Pathway, PublishedEquation
from cardiorisk.clinical.equations.updating import is_done, is_positive

RiskEnds = Callable[[np.ndarray], np.ndarray]  # from patients to their lowest and highest risks

ASK_FIRST = "Complete the history first: the band, and so the test, depends on what is not known."
NONE_LEFT = "Every test that the guideline lists for this band is done, or cannot be done."
GO_BY_FINDINGS = "Go by the findings of the positive test, and do not dismiss them for the band."
FOLLOW_UP = "The guideline's test for this band is done, so the next depends on what it showed"


class MovedRisk(TypedDict):
    result: str
    lowest: float
    highest: float  # the same as `lowest`, unless an input is unknown


class AdvisedTest(TypedDict):
    test: str
    label: str
    grade: str
    purpose: str
    results: list[MovedRisk]


class Advice(TypedDict):
    """`step` is the first of `tests`, or what to do instead."""

    guideline: str
    step: str
    grade: str  # the class of recommendation and level of evidence, if the step is the guideline's
    tests: list[AdvisedTest]
    excluded: list[str]  # the band's tests that this patient cannot have, each with its reason
    notes: list[str]


class Adviser:
    """Advice for a block of patients.

    Parameters
    ----------
    equation : PublishedEquation
        It must have a pathway.
    X : ndarray of shape (patients, inputs)
    ends : ndarray of shape (patients, 2)
        Their lowest and highest risks.
    unavailable : collection of str
        The tests that cannot be done.
    """

    def __init__(
        self,
        equation: PublishedEquation,
        X: np.ndarray,
        ends: np.ndarray,
        unavailable: Collection[str] = (),
    ) -> None:
        assert equation.pathway
        self.pathway: Pathway = equation.pathway
        self.equation, self.X, self.values = equation, X, Values(equation, X)
        self.unavailable = unavailable
        self.steps = [self.pathway.steps[level.name] for level in equation.bands[0].levels]
        self.level, highest = levels_of(equation.bands[0], ends).T
        self.spans_bands = self.level != highest

    @cached_property
    def _is_redundant(self) -> dict[str, np.ndarray]:
        """Where each test is done, or has been superseded by another."""
        tests = self.pathway.tests
        done = {name: is_done(test, self.values) for name, test in tests.items()}
        return {
            name: np.any(
                [
                    done[other]
                    for other, each in tests.items()
                    if other == name
                    or (not each.preliminary and (test.preliminary or each.kind == test.kind))
                ],
                axis=0,
            )
            for name, test in tests.items()
        }

    @cached_property
    def _obstacles(self) -> dict[str, np.ndarray]:
        """Why each patient cannot have each test, or ''."""
        found = {}
        for name, test in self.pathway.tests.items():
            reason = "it cannot be done" if name in self.unavailable else ""
            found[name] = np.full(len(self.X), reason, dtype=object)
            for each in reversed(test.contraindications):
                found[name][self.values.holds(each.when)] = each.why
        return found

    @cached_property
    def _offers(self) -> list[list[np.ndarray]]:
        """By level and option, the patients who are offered that test."""
        return [self._offered(at, step) for at, step in enumerate(self.steps)]

    def _offered(self, level: int, step: NextStep) -> list[np.ndarray]:
        can_have = {each.test: self._obstacles[each.test] == "" for each in step.options}
        has_better = np.zeros(len(self.X), dtype=bool)
        for each in step.options:
            if not self.pathway.tests[each.test].preliminary and not each.last_resort:
                has_better |= can_have[each.test]
        return [
            (self.level == level)
            & ~self.spans_bands
            & can_have[each.test]
            & ~self._is_redundant[each.test]
            & ~(has_better & each.last_resort)
            & (self._is_redundant[step.options[0].test] | (not each.follows_up))
            for each in step.options
        ]

    @cached_property
    def _has_positive_test(self) -> np.ndarray:
        found = np.zeros(len(self.X), dtype=bool)
        for test in self.pathway.tests.values():
            if test.ratios and not test.preliminary:
                found |= is_positive(test, self.values)
        return found

    @cached_property
    def next_tests(self) -> np.ndarray:
        """The name of each patient's first test, or '' if none is advised."""
        names = np.full(len(self.X), "", dtype=object)
        for step, offers in zip(self.steps, self._offers, strict=True):
            for option, rows in reversed(list(zip(step.options, offers, strict=True))):
                if not option.follows_up:
                    names[rows] = option.test
        names[self.spans_bands] = HISTORY
        return names

    def advice(self, risk_ends: RiskEnds) -> list[Advice]:
        """Each patient's advice in full. `risk_ends` scores the results that a test might have."""
        advised: list[list[AdvisedTest]] = [[] for _ in self.X]
        for step, offers in zip(self.steps, self._offers, strict=True):
            for option, is_offered in zip(step.options, offers, strict=True):
                rows = np.flatnonzero(is_offered)
                for row, test in zip(rows, self._tried(option, rows, risk_ends), strict=True):
                    advised[row].append(test)
        return [self._advice(row, tests) for row, tests in enumerate(advised)]

    def _tried(self, option: Option, rows: np.ndarray, risk_ends: RiskEnds) -> list[AdvisedTest]:
        test, equation = self.pathway.tests[option.test], self.equation
        tried = np.repeat(self.X[rows, None, :], len(test.results), axis=1)
        for at, given in enumerate(test.results.values()):
            for name, value in given.items():
                tried[:, at, equation.input_names.index(name)] = equation.code(name, value)
        ends = risk_ends(tried.reshape(-1, tried.shape[2])) if tried.size else np.empty(0)
        return [
            AdvisedTest(
                test=option.test,
                label=test.label,
                grade=option.grade,
                purpose=option.purpose,
                results=[
                    MovedRisk(result=result, lowest=lowest, highest=highest)
                    for result, (lowest, highest) in zip(test.results, own, strict=True)
                    if not np.isnan(lowest)
                ],
            )
            for own in ends.reshape(len(rows), len(test.results), 2).tolist()
        ]

    def _advice(self, row: int, tests: list[AdvisedTest]) -> Advice:
        step, pathway = self.steps[self.level[row]], self.pathway
        notes, options, grade = step.notes, step.options, ""
        if self.spans_bands[row]:
            text, notes, options = ASK_FIRST, [], []
        elif self.next_tests[row]:
            text, grade = tests[0]["label"], tests[0]["grade"]
        elif tests:
            ways = (f"{each['label']} {each['purpose']} ({each['grade']})." for each in tests)
            text = f"{FOLLOW_UP}. {' '.join(ways)}"
        elif self._has_positive_test[row]:
            text = GO_BY_FINDINGS
        else:
            text, grade = step.instead or NONE_LEFT, step.grade
        return Advice(
            guideline=pathway.guideline,
            step=text,
            grade=grade,
            tests=tests,
            excluded=[
                f"{pathway.tests[each.test].label}: {self._obstacles[each.test][row]}."
                for each in options
                if not each.follows_up
                and self._obstacles[each.test][row]
                and not self._is_redundant[each.test][row]
            ],
            notes=[*notes, *pathway.notes],
        )
