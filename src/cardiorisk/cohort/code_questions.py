"""Asking what the codes of new patients' columns mean, with the lines that answer."""

from cardiorisk.cohort.codebook import MISSING, Column
from cardiorisk.cohort.codebook_file import entry_of, entry_text
from cardiorisk.cohort.labels import Codes
from cardiorisk.common.questions import Answer, Question
from cardiorisk.common.wording import listed, quoted

MOST_CODES_ASKED = 12


def codes_question(header: str, column: Column, codes: list[str], cause: str) -> Question:
    """Two codes for two values have two answers. More get one answer to edit."""
    codes, values = codes[:MOST_CODES_ASKED], column.choices
    if len(values) == 2 and len(codes) <= 2:
        orders, proviso = [values, values[::-1]], ""
    else:
        trained = [str(column.codes.get(code, "")) for code in codes]
        orders, proviso = [trained if all(trained) else values], " (edit these to suit)"
    gaps: Codes = {code: MISSING for code, meaning in column.codes.items() if meaning == MISSING}
    answers = []
    for order in orders:
        meanings: Codes = dict(zip(codes, [*order, *[MISSING] * len(codes)], strict=False))
        in_words = listed((f"{code} is {value}" for code, value in meanings.items()), most=12)
        answers.append(_entry(in_words + proviso, header, column, meanings | gaps))
    is_sex = column.is_field and column.name == "sex"
    asked = "Which code is male in" if is_sex else "What do the codes mean in"
    question = f"{asked} {quoted(header)}? It holds {listed(codes, most=12)}: {cause}."
    return Question(header, question, (*answers, _leave_out(header)))


def namesake_question(header: str, column: Column) -> Question:
    question = (
        f"Is {quoted(header)} the model's {column.name} ({column.label.lower()})? Its values "
        "suggest something else of the same name."
    )
    return Question(header, question, (_entry("It is", header, column, {}), _leave_out(header)))


def _entry(meaning: str, header: str, column: Column, codes: Codes) -> Answer:
    return Answer(meaning, codebook=entry_text(header, entry_of(column.changed(codes=codes))))


def _leave_out(header: str) -> Answer:
    return Answer("Do without it", option=("drop", header))
