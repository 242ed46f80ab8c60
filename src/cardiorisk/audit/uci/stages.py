"""The stages that turn links to the public patients into evidence that any stage can use."""

import numpy as np
import pandas as pd

from cardiorisk.audit.direction import find_reversal
from cardiorisk.audit.state import AuditState, Identities
from cardiorisk.audit.target import outcome_candidates
from cardiorisk.audit.uci.findings import describe_recognition
from cardiorisk.audit.uci.linking import Links
from cardiorisk.audit.uci.outcome import (
    column_following_diagnosis,
    compare_outcomes,
    positive_in_source,
)
from cardiorisk.audit.uci.public import OUTCOME, POPULATION, public_patients, unambiguous_column
from cardiorisk.audit.uci.recognition import recognise
from cardiorisk.audit.uci.repairs import blank_filled_values, compare_with_source
from cardiorisk.audit.uci.sites import sites_from_source
from cardiorisk.cohort.names import names_outcome
from cardiorisk.common.errors import InputError
from cardiorisk.common.options import option
from cardiorisk.common.wording import listed

_OBVIOUS_IN_BUILT_IN = ("public-patients", "recoded", "outcome-codes")


class UciStages:
    """The stages of one audit. They share the links, which no other stage sees."""

    def __init__(self) -> None:
        self._links: Links | None = None  # set only if the table as a whole is a copy

    def recognise_patients(self, state: AuditState) -> None:
        """Link rows to public patients; in a copy, that shows its columns and who is who."""
        recognition = None if state.options.as_is else recognise(state.cells_without_role())
        if recognition is None:
            return
        state.findings += describe_recognition(recognition)
        state.public_rows = recognition.links.patient
        if recognition.is_copy:
            self._links = recognition.links
            state.known_columns |= recognition.columns
            state.identities = _identities(recognition.links)
            state.is_public, state.population, state.setting = True, POPULATION, "referred"

    def find_target(self, state: AuditState) -> None:
        """Where names do not settle it, the outcome is the column that follows the diagnosis."""
        if self._links is None or state.target:
            return
        candidates = outcome_candidates(state)
        named = [header for header in candidates if names_outcome(header)]
        if len(named) != 1:
            cells = {header: state.table.cells[header] for header in named or candidates}
            state.target = column_following_diagnosis(cells, self._links)

    def prove_positive_values(self, state: AuditState) -> None:
        """Learn which values mean disease, and stop if the user states others."""
        if self._links is None:
            return
        proven = positive_in_source(state.table.cells[state.target], self._links, state.positive)
        if proven is None:
            return
        if state.stated.positive and set(proven) != set(state.positive or ()):
            raise InputError(
                f"These are public UCI patients, and among them {state.target} = "
                f"{listed(proven, last='or')} means disease, not "
                f"{listed(state.stated.positive, last='or')}. Leave out {option('positive')}, or "
                f"the codebook's `positive`, or add {option('as_is', True)} to take the file at "
                "its word.",
                column=state.target,
                option="positive",
            )
        state.proven_positive, state.outcome_description = proven, OUTCOME

    def compare_outcomes(self, state: AuditState) -> None:
        """Report the outcomes that differ from the source's diagnosis."""
        if self._links is not None:
            is_diagnosis = state.proven_positive is not None
            state.findings += compare_outcomes(state.outcomes, self._links, is_diagnosis)

    def blank_filled_values(self, state: AuditState) -> None:
        """Set the results of tests that a patient never had back to missing."""
        if self._links is not None:
            state.findings += blank_filled_values(
                state.matrix, state.columns, self._links, state.outcomes
            )

    def compare_values(self, state: AuditState) -> None:
        """Report the predictors' values that differ from the source's."""
        if self._links is not None:
            state.findings += compare_with_source(state.matrix, state.columns, self._links)

    def check_added_rows(self, state: AuditState) -> None:
        """Stop if the rows added to a copy code their outcome the other way."""
        if self._links is None:
            return
        added = ~self._links.linked[state.rows]
        if added.any() and find_reversal(state.columns, state.matrix[added], state.y[added]):
            raise InputError(
                f"The file contradicts itself: in the {added.sum():,} rows that are not public "
                "patients, the outcome's codes seem to mean the opposite. Recode them, or study "
                "them apart.",
                column=state.target,
            )

    def correct_sites(self, state: AuditState) -> None:
        """Give public patients their own hospital, whether or not the file names one."""
        if self._links is not None:
            state.sites = sites_from_source(state.sites, self._links, bool(state.stated.site))

    def simplify_built_in(self, state: AuditState) -> None:
        """A built-in cohort's codes are no news to its user, and no guide to the user's files."""
        if state.is_built_in:
            state.columns = [
                unambiguous_column(column.name) if column.is_field else column
                for column in state.columns
            ]
            state.findings = [
                each for each in state.findings if each.code not in _OBVIOUS_IN_BUILT_IN
            ]


def _identities(links: Links) -> Identities:
    """Identical rows that fit several patients share a code, with room for that many."""
    person = np.where(links.tied, len(public_patients().site) + links.pattern, links.patient)
    capacity = pd.Series(links.patient).groupby(person).transform("nunique").to_numpy()
    return Identities(person, capacity)
