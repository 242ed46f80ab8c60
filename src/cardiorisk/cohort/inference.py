"""Deciding what a column is from its name and its values."""

import re
from collections import Counter

import numpy as np

from cardiorisk.clinical.fields import Field, vocabulary
from cardiorisk.clinical.headers import explained_codes, fields_named, split_unit
from cardiorisk.clinical.units import is_unit, unit_named
from cardiorisk.cohort.codebook import MISSING, Column
from cardiorisk.cohort.names import names_date, names_follow_up, names_identifier
from cardiorisk.cohort.values import read_column
from cardiorisk.common.spelling import LARGEST, key, quantity, tidy, word
from cardiorisk.tables.cells import Cells
from cardiorisk.tables.limits import MAX_CATEGORIES

MISSING_CODES = (-9999, -999, -99, -9, -1, 99, 999, 9999)
_DATE = re.compile(
    r"\d{4}[-/]\d\d?|\d{4}[-/.]\d\d?[-/.]\d\d?([ t].*)?|\d\d?[-/.]\d\d?[-/.]\d{2,4}( .*)?"
    r"|(\d\d?[ -])?(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*[ ,-]+[\d ,]+"
    r"|\d\d?:\d\d.*"
)
_BOUND = re.compile(r"[<>≤≥]=? ?(.+)")


def why_not_a_predictor(header: str, cells: Cells) -> str:
    """The kind of column that no model should see, or ''."""
    if cells.cardinality < 2:
        return "constant" if cells.cardinality else "empty"
    dates = np.zeros(len(cells.distinct), dtype=bool)
    dates[[at for at, text in cells.texts.items() if _DATE.fullmatch(text)]] = True
    if cells.share(dates) > 0.5 or names_date(header):
        return "date"
    if is_identifier(header, cells):
        return "identifier"
    if names_follow_up(header):
        return "follow-up"
    return "text" if not _is_numeric(cells) and _is_free_text(cells) else ""


def is_identifier(header: str, cells: Cells) -> bool:
    """By its name, or as whole numbers that are very long, or count the rows."""
    numbers, rows = cells.numbers[~np.isnan(cells.numbers)], len(cells.index)
    if (numbers % 1).any():
        return False
    if names_identifier(header) or (len(numbers) >= 10 and np.median(numbers) > 1e7):
        return True
    if len(numbers) < max(rows, 10):
        return False
    gaps = np.ptp(numbers) + 1 - rows
    # Measurements repeat by chance long before they fill their range as densely as this.
    return bool(gaps == 0 or (rows >= 40 and gaps < rows * max(1, rows / 100) and gaps < 10 * rows))


def _is_free_text(cells: Cells) -> bool:
    """Many values, or mostly phrases that occur once, as names and remarks do."""
    filled, cardinality = cells.counts @ cells.filled, cells.cardinality
    if cardinality > MAX_CATEGORIES or cardinality > max(filled / 2, 9) or cardinality == filled:
        return True
    lone = [text for at, text in cells.texts.items() if cells.counts[at] == 1]
    return sum(" " in text or len(text) > 12 for text in lone) >= cardinality / 2


def as_field(header: str, cells: Cells) -> Column | None:
    """The field that this column is, if its values fit as well as its name."""
    for field in fields_named(header):
        is_coded = field.categories or field.whole
        if column := (_coded_field if is_coded else _measured_field)(field, header, cells):
            return column
    return None


def _coded_field(field: Field, header: str, cells: Cells) -> Column | None:
    name, meanings = split_unit(header)[0], explained_codes(field, header)
    if cells.cardinality > 20:
        return None
    present = set(cells.keys)
    codes = {text: meaning for text, meaning in meanings.items() if text in present}
    codes |= {text: MISSING for text in present if quantity(text)[0] in MISSING_CODES}
    numbers = {text for text in present if text not in codes and quantity(text)[1] == ""} - {""}
    numbers = {text for text in numbers if not np.isnan(quantity(text)[0])}
    # A number under `cp` is a code of unknown meaning, and so is 1 where no 0 goes with it.
    if field.name == "angina_criteria" and numbers and name != word(field.name):
        return None
    if field.categories and "2" in numbers and "0" not in numbers:
        return None
    column = Column.of_field(field.name, header, codes=codes)
    strays = cells.counts[list(read_column(cells, column).unreadable)]
    filled = cells.counts @ cells.filled
    are_typos = strays.sum() <= filled / 7 and strays.max(initial=0) <= 2 + filled / 1000
    return column if are_typos else None


def missing_codes(field: Field, cells: Cells, scale: float = 1) -> np.ndarray:
    """The usual stand-ins for a missing value that are in this column and cannot be real."""
    codes = np.intersect1d(cells.numbers, (0, *MISSING_CODES))
    is_impossible = (codes * scale < field.possible[0]) | (codes * scale > field.possible[1])
    return np.union1d(codes[is_impossible], _spike_at_nines(cells))


def _spike_at_nines(cells: Cells) -> list[float]:
    """99, 999 or 9999, if it is the highest value, is common, and stands clear of the next."""
    values = np.unique(cells.numbers[~np.isnan(cells.numbers)])
    if len(values) < 5 or values[-1] not in MISSING_CODES or values[-2] > 0.9 * values[-1]:
        return []
    return [values[-1]] if cells.counts @ (cells.numbers == values[-1]) >= 3 else []


def _measured_field(field: Field, header: str, cells: Cells) -> Column | None:
    remark = split_unit(header)[1]
    stated = unit_named(remark)
    factors = {field.unit: 1.0, **field.other_units}
    if remark and is_unit(remark) and stated not in factors:
        return None
    numbers = cells.numbers
    low, high = field.possible
    is_code = np.isin(numbers, missing_codes(field, cells))
    codes = _bounds(cells) | dict.fromkeys(map(key, numbers[is_code]), MISSING)
    has_fractions = bool((numbers % 1 > 0).any())
    for unit in sorted(factors, key=lambda unit: unit != stated):
        if unit not in (field.unit, stated) and not has_fractions:
            continue  # whole numbers in the range of mmol/L are more likely grades
        in_range = {
            text: meaning
            for text, meaning in codes.items()
            if meaning == MISSING or low <= float(meaning) * factors[unit] <= high
        }
        column = Column.of_field(field.name, header, unit=unit, codes=in_range)
        reading = read_column(cells, column)
        counts = cells.counts * (cells.filled & ~is_code)
        direct = ~np.isnan(reading.values)
        direct[list(reading.remarks)] = False
        if not counts.any():
            return column if cells.cardinality < 2 else None
        readable = counts @ ~np.isnan(reading.values)
        is_grade = reading.remarks and not has_fractions and counts @ direct < readable * 0.9
        if readable >= 0.8 * counts.sum() and counts @ direct >= readable / 2 and not is_grade:
            median = np.median(np.repeat(reading.values[direct], counts[direct]))
            if field.usual[0] <= median <= field.usual[1]:
                return column
    return None


def _bounds(cells: Cells) -> dict[str, str | float]:
    """Results such as "<0.01" are read as their bound: dropping them would drop the extremes."""
    found = ((text, _BOUND.fullmatch(text)) for text in cells.texts.values())
    bounds = {text: quantity(match[1])[0] for text, match in found if match}
    return {text: bound for text, bound in bounds.items() if abs(bound) < LARGEST}


def _typed_unit(cells: Cells) -> str:
    units = Counter(quantity(text)[1] for text in cells.texts.values())
    del units[""]
    unit, count = max(units.items(), key=lambda pair: pair[1], default=("", 0))
    return unit if is_unit(unit) and count > 0.7 * units.total() else ""


def _is_numeric(cells: Cells) -> bool:
    numeric = ~np.isnan(cells.amounts if _typed_unit(cells) else cells.numbers)
    bounds = _bounds(cells) if numeric.sum() > 10 else {}
    numeric[[at for at, text in cells.texts.items() if text in bounds]] = True
    strays = cells.counts @ (cells.filled & ~numeric)
    share = cells.share(numeric)
    return share >= 0.9 or (share >= 0.5 and (strays <= 2 or numeric.sum() > 10))


def as_plain(header: str, cells: Cells) -> Column:
    """A column of unknown meaning, as a number, a yes-or-no flag or a category."""
    fields = fields_named(header)
    holds_codes = cells.cardinality <= 8 and any(
        field.categories or field.name == "angina_criteria" for field in fields
    )
    if holds_codes or not _is_numeric(cells):
        is_flag = all(word(text) in vocabulary("") for text in cells.keys[cells.filled])
        if is_flag and not holds_codes:
            return Column(name=header, source=header, kind="flag")
        return as_category(header, cells)
    missing = _outlying_codes(cells)
    rest = cells.amounts[~np.isnan(cells.amounts) & ~np.isin(cells.amounts, missing)]
    return Column(
        name=header,
        source=header,
        kind="flag" if set(rest[:10]) == {0, 1} and len(rest) <= 10 else "number",
        unit=_typed_unit(cells),
        codes=_bounds(cells) | dict.fromkeys(map(key, missing), MISSING),
    )


def as_category(header: str, cells: Cells) -> Column:
    missing = set(map(key, _outlying_codes(cells)))
    spellings: dict[str, str] = {}
    for at in np.argsort(-cells.counts, kind="stable"):
        if (text := cells.keys[at]) and text not in missing:
            is_word = np.isnan(cells.numbers[at])
            spellings.setdefault(text, tidy(cells.distinct[at]) if is_word else text)
    order = sorted(spellings, key=lambda text: (np.nan_to_num(quantity(text)[0]), text))
    return Column(
        name=header,
        source=header,
        kind="category",
        categories=[spellings[text] for text in order],
        codes=dict.fromkeys(sorted(missing), MISSING),
    )


def _outlying_codes(cells: Cells) -> list[float]:
    """Values such as -9 or 999 that stand well apart from all the others."""
    values = np.unique(cells.numbers[~np.isnan(cells.numbers)])
    rest = values[~np.isin(values, MISSING_CODES)]
    if len(rest) < 2:
        return []
    spread = np.ptp(rest)
    # Zero is no reading of a measurement whose other values all lie far above it.
    is_zero_apart = len(rest) > 20 and rest[0] == 0 and rest[1] > np.median(rest) / 3
    # -1 is a real value of a scale such as -1, 0, 1; a long tail can really reach 99 or 999.
    return (
        [0.0] * bool(is_zero_apart)
        + _spike_at_nines(cells)
        + [
            code
            for code in values[np.isin(values, MISSING_CODES)]
            if code > rest[-1] + 2 * spread
            or code < rest[0] - 2 * spread
            or (rest[0] >= 0 and (code < -1 or (code == -1 and (rest[0] > 1 or len(rest) > 20))))
        ]
    )
