"""Numbers that are typed as text: bounds, units and the word for a negative result."""

import re
from collections import Counter

import numpy as np

from cardiorisk.clinical.units import is_unit
from cardiorisk.common.spelling import LARGEST, quantity, word
from cardiorisk.tables.cells import Cells

_BOUND = re.compile(r"[<>≤≥]=? ?(.+)|(\d+) ?\+")
_NOTHING_FOUND = re.compile(
    r"neg(ati[a-z]*)?|(un|in|no[nt]?)detect[a-z]*|below[a-z]*|nil|none|absent|zero|<(lod|loq|dl)"
    r"|nichtnachweisbar"
)
MIN_MEASURED_VALUES = 10  # with no more distinct numbers, words beside them are categories too
MIN_UNIT_AGREEMENT = 0.7
MIN_NUMBERS, MIN_NUMBERS_AMONG_WORDS = 0.9, 0.5  # shares of the filled cells


def worded_numbers(cells: Cells) -> dict[str, float]:
    """A bound such as "<0.01" or "20+" as that bound, and "negative" as 0.

    They are the extremes of the column, so to drop them would bias it.
    """
    numbers = {}
    for text in cells.texts.values():
        if bound := _BOUND.fullmatch(text):
            numbers[text] = quantity(bound[1] or bound[2])[0]
        if _NOTHING_FOUND.fullmatch(word(text)) and not (cells.numbers < 0).any():
            numbers[text] = 0.0
    return {text: number for text, number in numbers.items() if abs(number) < LARGEST}


def typed_unit(cells: Cells) -> str:
    """The unit that is typed after the numbers, or ''."""
    units = Counter(quantity(text)[1] for text in cells.texts.values())
    del units[""]
    unit, count = max(units.items(), key=lambda pair: pair[1], default=("", 0))
    return unit if is_unit(unit) and count > MIN_UNIT_AGREEMENT * units.total() else ""


def is_spreadsheet_error(text: str) -> bool:
    return text.startswith("#") and text.endswith(("!", "?"))


def is_numeric(cells: Cells) -> bool:
    numeric = ~np.isnan(cells.amounts if typed_unit(cells) else cells.numbers)
    is_measured = numeric.sum() > MIN_MEASURED_VALUES
    worded = worded_numbers(cells) if is_measured else {}
    for at, text in cells.texts.items():
        numeric[at] |= text in worded or (is_spreadsheet_error(text) and numeric.any())
    strays = cells.counts @ (cells.filled & ~numeric)
    share = cells.share(numeric)
    return share >= MIN_NUMBERS or (
        share >= MIN_NUMBERS_AMONG_WORDS and (strays <= 2 or bool(is_measured))
    )
