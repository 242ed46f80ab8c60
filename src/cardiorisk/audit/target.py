"""Finding the outcome column, where the table leaves no doubt of it."""

from cardiorisk.audit.outcome_values import OutcomeValues
from cardiorisk.audit.state import AuditState
from cardiorisk.clinical.headers import fields_named
from cardiorisk.cohort.names import OutcomeName, names_identifier, names_outcome, outcome_name

MOST_GRADES = 10  # a column with more values is a measurement, whatever its name
_EVENT_FIELDS = {"stroke"}  # history to a model, but the outcome of many a study


def outcome_candidates(state: AuditState) -> list[str]:
    """The headers that nothing else has claimed."""
    claimed = {*state.stated.dropped, *state.stated.trusted, *state.known_columns}
    return [header for header in state.cells_without_role() if header not in claimed]


def named_candidates(state: AuditState) -> dict[str, OutcomeName]:
    """The candidates whose header or label suggests an outcome, with the way that it does."""
    labels = state.table.variable_labels
    named = {
        header: kind
        for header in outcome_candidates(state)
        if (kind := outcome_name(header) or outcome_name(labels.get(header, "")))
    }
    graded = {
        header: kind
        for header, kind in named.items()
        if state.table.cells[header].cardinality <= MOST_GRADES
    }
    return graded or named


def is_risk_factor(header: str) -> bool:
    """Whether a column is named like something that is known before any outcome."""
    return any(field.name not in _EVENT_FIELDS for field in fields_named(header))


def find_target(state: AuditState) -> None:
    """Take the one column that is plainly the outcome. Otherwise a later stage asks."""
    if state.target:
        return
    named = named_candidates(state)
    if state.is_public:  # its other columns are known, so none of them is a rival
        named = {header: kind for header, kind in named.items() if names_outcome(header)}
    if "role" in named.values():
        named = {each: kind for each, kind in named.items() if kind not in ("condition", "death")}
    if len(named) != 1:
        return
    [(header, kind)] = named.items()
    if state.is_public or kind in ("role", "general") or _stands_as_outcome(state, header, kind):
        state.target = header


def _stands_as_outcome(state: AuditState, header: str, kind: OutcomeName) -> bool:
    """For a name that history or a clinical class could have too, the rest of the table decides."""
    is_yes_or_no = OutcomeValues(state.table, header).conventional is not None
    if kind == "vague" and not (is_yes_or_no or state.stated.positive):
        return False
    order = [each for each in state.cells_without_role() if not names_identifier(each)]
    if header not in order[:-1]:
        return True
    rivals = [
        each
        for each in outcome_candidates(state)
        if each != header and not is_risk_factor(each) and has_two_answers(state, each)
    ]
    # Outcomes are put last, or else first. History stands among the other predictors.
    if header == order[0]:
        return order[-1] not in rivals
    places = {order[0], *order[order.index(header) :]}
    return not any(each in places or fields_named(each) for each in rivals)


def has_two_answers(state: AuditState, header: str) -> bool:
    """Whether a column has two values, beside any codes for no answer."""
    is_graded = state.table.cells[header].cardinality <= MOST_GRADES
    return is_graded and len(OutcomeValues(state.table, header).answers) == 2
