"""A published equation as a method that learns nothing."""

from dataclasses import dataclass

import numpy as np

from cardiorisk.clinical.equations.estimates import estimate, with_assumptions
from cardiorisk.clinical.equations.formulas import Values
from cardiorisk.clinical.guidelines import GUIDELINES, TEN_YEAR_SCORES, equation_of
from cardiorisk.clinical.setting import Setting
from cardiorisk.cohort.codebook import Codebook
from cardiorisk.cohort.outcome_meaning import outcome_meaning
from cardiorisk.cohort.timing import SAME_HORIZON, Timing, unit_ratio
from cardiorisk.common.errors import InputError
from cardiorisk.common.wording import listed
from cardiorisk.methods.base import FittedMethod, Method
from cardiorisk.methods.training import TrainingSet
from cardiorisk.predictors.published import Published, columns_for, inputs_from

LEAST_SUITED = 0.5  # of the patients; with fewer, a baseline would not be the equation's own work
ROWS_TRIED = 2000  # enough to tell that share
_CARDIOVASCULAR = ("cardiovascular", "mace")


@dataclass(frozen=True)
class PublishedScore(Method):
    name: str
    is_published = True
    uses_medical_knowledge = True

    def check(self, training: TrainingSet) -> None:
        super().check(training)
        label = GUIDELINES[self.name].label
        if training.follow_up is not None and self.name not in TEN_YEAR_SCORES:
            raise InputError(f"{label} is of disease that is present now, not of a later event.")
        if absent := self._absent(training):
            raise InputError(f"{label} needs {listed(absent, most=12)}, which the data lack.")

    def _absent(self, training: TrainingSet) -> list[str]:
        """What the table lacks of the form that it comes nearest to having."""
        equation = equation_of(self.name)
        absent: list[str] = []
        for name in equation.input_names:
            # An answer that counts only if given is not needed once the one before it is.
            conditions = [each.when for each in equation.unless_given if each.input == name]
            had = {*training.fields, *absent}
            if name not in training.fields and not any(each.keys() <= had for each in conditions):
                absent.append(name)
        needs = (equation.inputs_of(form.risk, *form.when) for form in equation.forms)
        return min(([name for name in absent if name in each] for each in needs), key=len)

    def suits_most(self, training: TrainingSet) -> bool:
        """Whether it gives most of these patients a risk, with nothing filled in or stretched."""
        equation, X = equation_of(self.name), training.sample.X
        X = inputs_from(X[:: 1 + len(X) // ROWS_TRIED], columns_for(equation, training.fields))
        if self._absent(training):
            return False
        X = with_assumptions(equation, X)
        has_risk = ~np.isnan(estimate(equation, X, ranges=False).ends[:, 0])
        return bool((has_risk & ~Values(equation, X).fails(equation.limits)).mean() >= LEAST_SUITED)

    def describe(self, training: TrainingSet) -> str:
        equation = equation_of(self.name)
        return (
            f"The published score {GUIDELINES[self.name].label} ({equation.sources[0]}), of "
            f"{equation.outcome}, applied without refitting to every patient, whether or not in "
            "its population. Where it could not do without a missing input, that took its median "
            "or commonest value in the training patients."
        )

    def fit(self, training: TrainingSet) -> FittedMethod:
        self.check(training)
        equation, prevalence = equation_of(self.name), training.outcome.prevalence
        return FittedMethod(
            [Published.of(equation, training.fields, training.sample.X, prevalence)]
        )


def baselines(training: TrainingSet, setting: Setting, codebook: Codebook) -> list[Method]:
    """The published scores that suit this outcome, this setting and these patients."""
    names = [name for name in _of_this_outcome(codebook) if GUIDELINES[name].suits(setting)]
    if "chest-pain" in names and not _has_test_results(training):
        names.remove("chest-pain")  # it would only repeat one of Winther's forms
    return [score for score in map(PublishedScore, names) if score.suits_most(training)]


def _of_this_outcome(codebook: Codebook) -> list[str]:
    meaning = outcome_meaning(codebook.outcome)
    if not meaning.is_future:
        return [name for name in GUIDELINES if name not in TEN_YEAR_SCORES]
    words = meaning.name.lower()
    is_cardiovascular = meaning.is_coronary or any(each in words for each in _CARDIOVASCULAR)
    is_at_ten_years = (
        _is_ten_years(codebook.timing)
        if codebook.timing
        else any(each in words.replace("-", " ") for each in ("10 year", "ten year"))
    )
    return list(TEN_YEAR_SCORES) if is_cardiovascular and is_at_ten_years else []


def _is_ten_years(timing: Timing) -> bool:
    """With no unit stated, only 3,650 or so can be told to be that."""
    years = timing.horizon * unit_ratio(timing.time_unit or "days", "years")
    return abs(years / 10 - 1) < SAME_HORIZON


def _has_test_results(training: TrainingSet) -> bool:
    tests = equation_of("chest-pain").tests.values()
    return any(name in training.fields for test in tests for name in test.inputs)
