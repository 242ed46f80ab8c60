"""From a matrix of patients to all that an equation says of them, after any recalibration."""

from collections.abc import Collection
from functools import cached_property
from typing import NamedTuple

import numpy as np

from cardiorisk.clinical.equations.advice import Adviser
from cardiorisk.clinical.equations.bands import Band, applies, band_between, levels_of
from cardiorisk.clinical.equations.estimates import (
    NO_FORM,
    estimate,
    further_outcome,
    single,
    with_assumptions,
)
from cardiorisk.clinical.equations.formulas import Values
from cardiorisk.clinical.equations.updating import Results, results_of_tests
from cardiorisk.common.numerics import expit, logit
from cardiorisk.model.published_specification import PublishedSpecification

NO_BAND = -1


class Banded(NamedTuple):
    """Patients in one table of bands."""

    outcome: str
    choices: list[Band]  # for each pair of levels that a range can span
    chosen: np.ndarray  # each patient's, or `NO_BAND` where the table does not apply


class Scored:
    """A block of patients. Each part is worked out when it is first asked for.

    Risks come as `ends`: each patient's lowest and highest, which are the same unless an answer
    that matters is unknown.
    """

    def __init__(
        self, specification: PublishedSpecification, given: np.ndarray, unavailable: Collection[str]
    ) -> None:
        self.specification, self.equation = specification, specification.equation
        self.given, self.X = given, with_assumptions(self.equation, given)
        self.values, self.unavailable = Values(self.equation, self.X), unavailable
        self.estimates = estimate(self.equation, self.X)
        self.form = self.estimates.form
        self.ends = self._recalibrated(self.estimates.ends)
        self.risk = single(self.ends)

    def _recalibrated(self, risks: np.ndarray) -> np.ndarray:
        if not self.specification.recalibrations:
            return risks
        return expit(self.specification.recalibrate(logit(risks)))

    def ends_of(self, X: np.ndarray) -> np.ndarray:
        """The risks of other patients, such as these with one more result."""
        return self._recalibrated(estimate(self.equation, X).ends)

    @cached_property
    def before_tests(self) -> np.ndarray:
        return self._recalibrated(self.estimates.before_tests)

    @cached_property
    def results(self) -> Results:
        return results_of_tests(self.values)

    @cached_property
    def further(self) -> dict[str, np.ndarray]:
        """The other outcomes' ends. Recalibrating says nothing of them, and so leaves none."""
        if self.specification.recalibrations:
            return {}
        forms = np.where(self.results.counted.any(axis=1), NO_FORM, self.form)
        return {
            name: further_outcome(self.equation, name, self.X, forms)
            for name in self.equation.further
        }

    @cached_property
    def adviser(self) -> Adviser | None:
        if not self.equation.pathway:
            return None
        return Adviser(self.equation, self.X, self.ends, self.unavailable)

    @cached_property
    def bands(self) -> list[Banded]:
        found = []
        for bands in self.equation.bands:
            ends = self.further.get(bands.outcome) if bands.outcome else self.ends
            if ends is None:
                continue
            count = len(bands.levels)
            choices = [band_between(bands, *divmod(at, count)) for at in range(count**2)]
            is_banded = applies(bands, self.values, self.form) & ~np.isnan(ends[:, 0])
            chosen = np.where(is_banded, levels_of(bands, ends) @ [count, 1], NO_BAND)
            found.append(Banded(bands.outcome, choices, chosen))
        return found

    @cached_property
    def band(self) -> np.ndarray:
        """The name of each patient's band in the first table that applies to the risk, or ''."""
        names = np.full(len(self.X), "", dtype=object)
        for table in reversed(self.bands):
            if not table.outcome:
                own = np.array([*(each["band"] for each in table.choices), ""], dtype=object)
                names = np.where(table.chosen == NO_BAND, names, own[table.chosen])
        return names

    def _by_form(self, inputs: list[set[str]]) -> np.ndarray:
        """By patient and input, whether it is among these inputs of the patient's form."""
        names = self.equation.input_names
        return np.array([[name in each for name in names] for each in [*inputs, set()]])[self.form]

    @cached_property
    def is_wanted(self) -> np.ndarray:
        """The unknown inputs of each patient's form."""
        equation = self.equation
        read = [equation.inputs_of(form.risk, *form.further.values()) for form in equation.forms]
        return self._by_form(read) & np.isnan(self.given)

    @cached_property
    def is_idle(self) -> np.ndarray:
        """The known inputs that have no part in a patient's risks or in the population."""
        equation = self.equation
        shared = equation.inputs_of(*equation.limits)
        shared = shared.union(*(test.positive for test in equation.tests.values()))
        read = [equation.inputs_of_form(form) | shared for form in equation.forms]
        return ~self._by_form(read) & ~np.isnan(self.given)

    @cached_property
    def form_label(self) -> np.ndarray:
        """Each patient's. A figure that has been moved is not the published one, and says so."""
        moved = ", recalibrated" if self.specification.recalibrations else ""
        labels = [
            [form.label + moved, f"{form.label}{moved}, then updated by tests"]
            for form in self.equation.forms
        ]
        is_updated = self.results.counted.any(axis=1).astype(int)
        return np.array([*labels, ["", ""]], dtype=object)[self.form, is_updated]
