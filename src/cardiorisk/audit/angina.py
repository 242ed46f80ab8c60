"""Counting the three angina answers into one predictor."""

import numpy as np

from cardiorisk.audit.state import AuditState
from cardiorisk.clinical.angina import ANGINA_QUESTIONS, angina_question
from cardiorisk.clinical.headers import fields_named
from cardiorisk.cohort.codebook import Column
from cardiorisk.cohort.values import read_column
from cardiorisk.common.findings import Finding
from cardiorisk.common.wording import listed
from cardiorisk.tables.table import Table

MAX_UNREADABLE_SHARE = 0.1  # with more, the column is no yes-or-no answer


def count_criteria(state: AuditState) -> None:
    """Replace the three angina answers, where a table has them, by their count."""
    table = state.table
    answers = {angina_question(header): header for header in table.frame}
    named = {field.name for header in table.frame for field in fields_named(header)}
    if not answers.keys() >= ANGINA_QUESTIONS.keys() or "angina_criteria" in named:
        return
    sources = [answers[name] for name in ANGINA_QUESTIONS]
    flag = Column(name="", source="", kind="flag")
    count = np.zeros(len(table.frame))
    for header in sources:
        cells = table.cells[header]
        values = read_column(cells, flag).values
        if cells.share(np.isnan(values)) > MAX_UNREADABLE_SHARE:
            return
        count += values[cells.index]
    state.table = Table(table.frame.drop(columns=sources).assign(angina_criteria=count))
    seen = f"{listed(sources)} are the three angina criteria."
    done = "They are counted into angina_criteria, which is missing where an answer is."
    state.findings.append(Finding("angina-criteria", seen, done))
