"""Asking which of an outcome's values are the event, censoring and a competing event."""

from cardiorisk.audit.outcome_values import OutcomeValues
from cardiorisk.cohort.outcome_words import means_disease
from cardiorisk.common.options import option
from cardiorisk.common.questions import Answer, Question
from cardiorisk.common.wording import listed, quoted


def censoring_values(values: OutcomeValues) -> list[str]:
    """Those that plainly say that nothing happened."""
    return [each for each in values.answers if means_disease(values.meaning(each)) is False]


def which_event(values: OutcomeValues) -> Question | None:
    """None unless censoring is plain, and several other values could be the event."""
    censored = censoring_values(values)
    ends = [each for each in values.answers if each not in censored]
    if not censored or len(ends) < 2:
        return None
    alone = (
        Answer(
            f"{values.shown(event)}, with which the rest compete",
            ("positive", event),
            further=(("competing", ",".join(values.set_aside + [x for x in ends if x != event])),),
        )
        for event in ends
    )
    return Question(
        values.header,
        f"Which values of {quoted(values.header)} are the event? It holds "
        f"{values.tally(values.seen)}.",
        (*alone, Answer(f"any of {listed(ends, last='and')}", ("positive", ",".join(ends)))),
    )


def censored_or_competing(values: OutcomeValues, rest: list[str]) -> Question | None:
    """A death that is taken for censoring makes every risk too high."""
    unclear = [each for each in rest if each not in censoring_values(values)]
    if len(rest) < 2 or not unclear:
        return None
    choices = [unclear] if len(unclear) < len(rest) else [[each] for each in unclear]
    competing = (
        Answer(
            f"{listed(map(values.shown, each))} is a competing event, such as a death",
            ("competing", ",".join(values.set_aside + each)),
        )
        for each in choices
    )
    return Question(
        values.header,
        f"Besides the event, {quoted(values.header)} holds {values.tally(rest)}. Could the event "
        f"still happen after each? For another choice, use {option('competing', 'VALUES')}.",
        (*competing, Answer("yes: all are censoring", ("negative", ",".join(rest)))),
    )
