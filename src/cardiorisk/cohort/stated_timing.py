"""What the user's options and codebook say of follow-up."""

import re

from cardiorisk.cohort.codebook_file import CodebookFile
from cardiorisk.cohort.options import ReadingOptions, TimeUnit
from cardiorisk.cohort.timing import Timing
from cardiorisk.common.errors import InputError
from cardiorisk.common.options import option
from cardiorisk.tables.table import Table

CLEAN_TIME = "follow_up_time"  # what `audit --write` calls the span between two dates
_UNIT_WORDS: dict[TimeUnit, str] = {"days": "days", "months": "months|mths", "years": "years|yrs"}


def stated_timing(table: Table, options: ReadingOptions, book: CodebookFile) -> Timing | None:
    """None for a yes-or-no outcome. Its `event` is still empty, and its `competing` as typed."""
    columns = _time_columns(table, options, book)
    if not columns:
        _refuse_without_time(options)
        return None
    horizon = book.horizon if options.horizon is None else options.horizon
    if horizon is None:
        raise InputError(
            f"A follow-up time needs {option('horizon')}: the time by which the risk is judged, in "
            "the same unit.",
            option="horizon",
        )
    unit = options.time_unit or book.time_unit
    return Timing(
        event="",
        horizon=horizon,
        time_unit=unit or (unit_named_by(columns["time"]) if "time" in columns else "days"),
        date_format=book.date_format,
        competing=options.competing or list(map(str, book.competing)),
        **columns,
    )


def unit_named_by(header: str) -> TimeUnit | None:
    """
    >>> unit_named_by("survival_months"), unit_named_by("lenfol")
    ('months', None)
    """
    named = [unit for unit, words in _UNIT_WORDS.items() if re.search(words, header, re.I)]
    return named[0] if len(named) == 1 else None


def _time_columns(table: Table, options: ReadingOptions, book: CodebookFile) -> dict[str, str]:
    """The headers, by their keys in `Timing`."""
    if options.time:
        return {"time": table.require(options.time, "time")}
    named = book.model_dump(include={"time", "start_date", "end_date"}, exclude_defaults=True)
    if set(named) not in (set(), {"time"}, {"start_date", "end_date"}):
        raise InputError(
            "A codebook gives either `time`, or both `start_date` and `end_date`.",
            option="codebook",
        )
    if not named and (book.horizon is not None or book.competing):
        raise InputError("The codebook's `horizon` and `competing` need `time`.", option="codebook")
    if book.start_date and not table.find(book.start_date) and table.find(CLEAN_TIME):
        return {"time": CLEAN_TIME}
    return {role: table.require(name, "codebook") for role, name in named.items()}


def _refuse_without_time(options: ReadingOptions) -> None:
    for keyword in ("horizon", "time_unit", "competing"):
        if keyword in options.given():
            raise InputError(
                f"{option(keyword)} has no effect without {option('time', 'COLUMN')}, which names "
                "each patient's follow-up time.",
                option=keyword,
            )
