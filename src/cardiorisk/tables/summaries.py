"""Telling a row of totals or means from a patient, by its arithmetic and not by its label."""

import math
from dataclasses import dataclass

import numpy as np

from cardiorisk.common.spelling import quantity

MIN_ROWS_SUMMARISED = 2
MIN_ROWS_TO_JUDGE_A_DIGIT = 10
MAX_SHARE_OF_A_RARE_VALUE = 0.2  # a patient often has a commoner value, so it proves nothing
MIN_TELLING_NUMBERS = 2  # one number may equal a statistic by chance


@dataclass(frozen=True)
class Tally:
    """Running sums of a column's numbers, so that a long file need not be held."""

    count: int = 0
    total: float = 0.0
    squares: float = 0.0
    low: float = math.inf
    high: float = -math.inf

    def plus(self, numbers: np.ndarray) -> "Tally":
        return Tally(
            self.count + len(numbers),
            self.total + float(numbers.sum()),
            self.squares + float(numbers @ numbers),
            min(self.low, float(numbers.min(initial=math.inf))),
            max(self.high, float(numbers.max(initial=-math.inf))),
        )

    def statistics(self) -> list[float]:
        """The sum, mean, count, extremes, and both forms of the standard deviation."""
        mean = self.total / self.count
        scatter = max(self.squares - self.total * mean, 0)
        deviations = [math.sqrt(scatter / max(self.count - lost, 1)) for lost in (0, 1)]
        return [self.total, mean, self.count, self.low, self.high, *deviations]


@dataclass(frozen=True)
class Match:
    """A number that equals a statistic of the numbers above it."""

    is_telling: bool  # few patients have this value
    is_alien: bool  # none could: it is far out of range, or has more decimals than any


def match_statistic(text: str, above: np.ndarray, earlier: Tally, rows: int) -> Match | None:
    """Compare a number, to the decimals that it shows, with the statistics of its column.

    `above` are the column's numbers in this block, `earlier` those of the blocks before it, and
    `rows` counts the rows above in all.
    """
    number, unit = quantity(text)
    tally = earlier.plus(above)
    if not len(above):
        return Match(is_telling=False, is_alien=False) if number in (0, rows) else None
    statistics = np.array([*tally.statistics(), np.median(above), rows])
    if unit == "%":
        statistics = np.append(statistics, 100 * tally.total / tally.count)
    decimals = len(np.format_float_positional(number).partition(".")[2])
    if not np.isclose(statistics, number, rtol=1e-9, atol=0.5001 * 10.0**-decimals).any():
        return None
    is_next_row_number = number == above[-1] + 1
    # Among a few rows, one statistic or another equals almost any grade or code.
    is_likely_code = not decimals and abs(number) < 10 and tally.count < MIN_ROWS_TO_JUDGE_A_DIGIT
    if is_next_row_number or is_likely_code:
        return Match(is_telling=False, is_alien=False)
    is_finer = decimals > 0 and (above.round(decimals - 1) == above).all()
    is_far = abs(number - (tally.low + tally.high) / 2) > tally.high - tally.low
    is_rare = bool(np.mean(above == number) <= MAX_SHARE_OF_A_RARE_VALUE)
    return Match(is_rare, bool(is_finer or is_far))


def proves_summary(matches: list[Match], has_label: bool, has_gaps: bool) -> bool:
    """Whether a row whose numbers all match is beyond a patient's coincidence.

    `has_label` is a word where its column has numbers or other categories, and `has_gaps` is a
    blank in a column that every patient fills.
    """
    telling = sum(match.is_telling for match in matches)
    is_alien = any(match.is_alien for match in matches)
    if has_label:
        return is_alien or telling >= MIN_TELLING_NUMBERS
    return is_alien and (has_gaps or telling >= MIN_TELLING_NUMBERS) and telling > len(matches) / 2
