"""What a file's value labels make of a column's codes."""

from collections.abc import Mapping

from cardiorisk.cohort.codebook import MISSING, Column
from cardiorisk.cohort.missing import LONG_CODES, says_no_answer
from cardiorisk.common.spelling import is_number, key, quantity, tidy, word

Codes = dict[str, str | int | float]


def labelled_codes(column: Column, labels: Mapping[str, str]) -> Codes:
    """The meaning of each labelled code, where the column can read its label."""
    codes: Codes = {}
    for code, label in labels.items():
        if says_no_answer(label):
            codes[code] = MISSING
        elif column.is_measurement:
            # A label describes a number and does not replace it, but surveys write 88 for none.
            is_none = word(label) in ("none", "zero") and quantity(code)[0] in LONG_CODES
            codes |= {code: 0} if is_none and column.can_read(0) else {}
        elif not is_number(label) and key(label) in column.codes:
            codes[code] = column.codes[key(label)]
        elif column.changed(codes={}).can_read(label):
            codes[code] = tidy(label)
    return codes


def with_labels(column: Column, labels: Mapping[str, str]) -> Column:
    """A column that a codebook describes, with labels for the codes that it leaves out."""
    if not labels:
        return column
    return column.changed(codes=labelled_codes(column, labels) | column.codes)
