"""Asking which column is the outcome and which of its values are disease, in one round."""

import numpy as np

from cardiorisk.audit.direction import find_reversal
from cardiorisk.audit.follow_up_questions import which_event
from cardiorisk.audit.outcome_values import MOST_VALUES, OutcomeValues
from cardiorisk.audit.state import AuditState
from cardiorisk.audit.target import (
    MOST_GRADES,
    is_risk_factor,
    named_candidates,
    outcome_candidates,
)
from cardiorisk.cohort.outcome_words import means_disease
from cardiorisk.common.errors import InputError
from cardiorisk.common.options import option
from cardiorisk.common.questions import Answer, Question, QuestionsError
from cardiorisk.common.spelling import is_number
from cardiorisk.common.wording import listed, quoted

MOST_CANDIDATES = 12  # more would bury the likely ones


def require_outcome(state: AuditState) -> None:
    """Stop with every question so far if the outcome is unsettled: all later stages need it."""
    if state.positive is None:
        question = _which_values(state) if state.target else _which_column(state)
        raise QuestionsError([question, *state.questions])


def _which_values(state: AuditState) -> Question:
    values = OutcomeValues(state.table, state.target, state.competing)
    if len(values.answers) > MOST_VALUES or not values.answers:
        raise InputError(
            f"The outcome must be yes or no, but {quoted(state.target)} holds "
            f"{values.tally(values.seen)}. Name those that mean disease with "
            f"{option('positive', 'VALUE')}, or another column with {option('target')}.",
            column=state.target,
            option="positive",
        )
    if state.stated.timing and (question := which_event(values)):
        return question
    return Question(
        state.target,
        f"Which values of {quoted(state.target)} mean disease? It holds "
        f"{values.tally(values.seen)}. For another choice, use {option('positive', 'VALUE')}.",
        tuple(
            Answer(_worded(values, positive), first, further=tuple(further))
            for positive in _readings(values)
            for first, *further in [_value_options(values, positive)]
        ),
    )


def _which_column(state: AuditState) -> Question:
    named = list(named_candidates(state))
    if len(named) > 1:
        cause = f"Several columns could be the outcome: {listed(map(quoted, named))}."
    elif named:
        cause = f"{quoted(named[0])} could be the outcome, but as well history or a clinical class."
    else:
        cause = "No column is named like an outcome."
    answers = [each for header in _likeliest(state, named) for each in _answers_for(state, header)]
    if not answers:
        raise InputError(
            f"{cause} There are {listed(outcome_candidates(state), most=30)}. "
            f"Name it with {option('target', 'COLUMN')}.",
            option="target",
        )
    return Question(
        named[0] if named else "",
        f"Which column is the outcome? {cause} For one that is not listed, use "
        f"{option('target', 'COLUMN')}.",
        tuple(answers),
    )


def _likeliest(state: AuditState, named: list[str]) -> list[str]:
    """The named columns, then those with few values, from the ends of the table inward."""
    graded = [
        header
        for header in outcome_candidates(state)
        if 2 <= state.table.cells[header].cardinality <= MOST_GRADES
    ]
    others = [header for header in graded if not is_risk_factor(header)] or graded
    ordered = [
        *(each for each in named if each in graded),
        *others[-1:],
        *others[:1],
        *others[::-1],
    ]
    return list(dict.fromkeys(ordered))[:MOST_CANDIDATES]


def _answers_for(state: AuditState, header: str) -> list[Answer]:
    """An answer for each reading of a column, so that choosing it raises no further question."""
    values, target = OutcomeValues(state.table, header), ("target", header)
    is_stated = state.stated.positive and all(map(values.named, state.stated.positive))
    if is_stated or (values.conventional and not _seems_inverted(state, values)):
        return [Answer(header, target)]
    return [
        Answer(
            f"{header}, where disease is {_worded(values, positive)}",
            target,
            further=tuple(_value_options(values, positive)),
        )
        for positive in _readings(values)
    ]


def _seems_inverted(state: AuditState, values: OutcomeValues) -> bool:
    positive = values.conventional or []
    outcomes = values.outcomes(positive, set(values.answers) - set(positive))
    rows = np.flatnonzero(~np.isnan(outcomes))
    factors = [at for at, column in enumerate(state.columns) if column.source != values.header]
    matrix, y = state.matrix[rows][:, factors], outcomes[rows].astype(int)
    return find_reversal([state.columns[at] for at in factors], matrix, y) is not None


def _readings(values: OutcomeValues) -> list[list[str]]:
    """The sets of values that could mean disease."""
    answers = values.answers
    if len(answers) > 2 and all(map(is_number, answers)):
        # Grades from some point up; or the first code that is no zero, as in 1 yes, 2 no, 3 unsure.
        first = answers[1] if answers[0] == "0" else answers[0]
        return [*(answers[at:] for at in range(1, len(answers))), [first]]
    singles = [[value] for value in reversed(answers)]
    if len(answers) <= 2:
        return singles
    unhealthy = [each for each in answers if means_disease(values.meaning(each)) is not False]
    if 1 < len(unhealthy) < len(answers):
        return [unhealthy, *(each for each in singles if each[0] in unhealthy)]
    return singles + [[each for each in answers if each != healthy] for healthy in answers]


def _value_options(values: OutcomeValues, positive: list[str]) -> list[tuple[str, object]]:
    """Where several values are left, the answer says outright that they are no disease."""
    rest = [value for value in values.answers if value not in positive]
    lists = {"positive": positive} | ({"negative": rest} if len(rest) > 1 else {})
    return [(keyword, ",".join(each)) for keyword, each in lists.items()]


def _worded(values: OutcomeValues, positive: list[str]) -> str:
    return listed(map(values.shown, positive), most=MOST_GRADES, last="or")
