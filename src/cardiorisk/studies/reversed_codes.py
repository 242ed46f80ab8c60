"""Noticing that two codes were swapped, in a table that is laid out like the training file."""

from collections.abc import Iterator

import numpy as np

from cardiorisk.cohort.code_questions import codes_question
from cardiorisk.cohort.matching import ColumnMatch
from cardiorisk.cohort.review import is_inherited
from cardiorisk.common.questions import Question
from cardiorisk.model.model import Model
from cardiorisk.tables.table import Table

MIN_EFFECT = 0.3  # in log-odds; a model that expects less cannot say which way a column runs
MIN_Z = 3.3  # a column with no effect at all passes this once in 2,000 tables


def reversed_codes(
    model: Model, table: Table, matches: list[ColumnMatch], X: np.ndarray, y: np.ndarray
) -> Iterator[Question]:
    """Ask about each pair of inherited codes whose outcomes run clearly against the model."""
    for header, at, column, basis in matches:
        if basis != "training" or len(column.choices) != 2 or header in table.value_labels:
            continue
        codes = sorted(text for text in set(table.cells[header].keys) if is_inherited(column, text))
        known = ~np.isnan(X[:, at])
        if not codes or len(set(X[known, at])) < 2 or len(set(y[known])) < 2:
            continue
        both = np.full((2, X.shape[1]), np.nan)
        both[:, at] = 0, 1
        expected = np.diff(model.log_odds(both))[0]
        z = np.corrcoef(X[known, at], y[known])[0, 1] * np.sqrt(known.sum())
        if abs(expected) > MIN_EFFECT and z * np.sign(expected) < -MIN_Z:
            codes = sorted({*codes, *(each for each in ("1", "2") if each in column.codes)})
            cause = "read as in the training file, they go with the outcome the opposite way"
            yield codes_question(header, column, codes, cause)
