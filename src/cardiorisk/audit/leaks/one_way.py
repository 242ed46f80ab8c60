"""A column with values that occur with one outcome only, as a subset of the disease does.

The extreme values of any strong predictor have one outcome too, but there the risk rises smoothly.
A leak has a cliff. So the run of one outcome at a column's end is compared with the values next to
it, and must differ from them by more than a strong risk factor would explain.
"""

import math

import numpy as np

from cardiorisk.audit.leaks.suspects import Leak, Suspect, Suspects
from cardiorisk.common.privacy import SMALLEST_CELL
from cardiorisk.common.wording import quoted

# The run must be this unlikely under this odds ratio. By simulation, that finds a subset of some
# twenty patients, and passes flags with an odds ratio of 10.
STRONG_ODDS_RATIO, SIGNIFICANCE = 4.0, 0.001
# A run may hold a few slips, if its odds ratio is still beyond those of real risk factors.
MOST_SLIPS, LEAK_ODDS_RATIO = 0.02, 50.0
MOST_SLIPS_IN_GAPS = 0.1  # shock may be that deadly, but a gap in the notes is not
LEAST_SHARE = 0.05  # of the patients with the run's outcome; fewer could hardly move a figure


def find_one_way_leaks(suspects: Suspects) -> list[Leak]:
    """The columns whose values, or gaps, prove the outcome or rule it out."""
    return [leak for each in suspects.columns if (leak := _one_way_leak(each, suspects.y))]


def _one_way_leak(suspect: Suspect, y: np.ndarray) -> Leak | None:
    name, known = quoted(suspect.header), ~np.isnan(suspect.scores)
    if side := _side_with_cliff(suspect.scores[known], y[known], MOST_SLIPS):
        seen = f"Some values of {name} occur only, or almost only, {side} the outcome."
        return Leak([suspect.header], "one-way", seen)
    if not known.all() and (side := _side_with_cliff(known, y, MOST_SLIPS_IN_GAPS)):
        seen = f"Whether {name} is filled in picks out patients {side} the outcome."
        return Leak([suspect.header], "filled-in", seen)
    return None


def _side_with_cliff(scores: np.ndarray, y: np.ndarray, most_slips: float) -> str:
    """Whether a run at either end is of patients "with" the outcome or "without"; else ''."""
    _, level, sizes = np.unique(scores, return_inverse=True, return_counts=True)
    if len(sizes) < 2:
        return ""
    events = np.bincount(level, y).astype(int)
    for side, exceptions in (("with", sizes - events), ("without", events)):
        if any(
            _starts_with_cliff(sizes[::step], exceptions[::step], most_slips) for step in (1, -1)
        ):
            return side
    return ""


def _starts_with_cliff(sizes: np.ndarray, exceptions: np.ndarray, most_slips: float) -> bool:
    """Given, for each value in order, its rows and how many of them have the other outcome."""
    rows, others = np.cumsum(sizes), np.cumsum(exceptions)
    fewest = max(SMALLEST_CELL, LEAST_SHARE * (rows[-1] - others[-1]))
    for allowed in (0.0, most_slips):
        # A run ends on a value that is itself nearly pure, and leaves something to compare with.
        ends = np.flatnonzero(((others <= allowed * rows) & (exceptions <= allowed * sizes))[:-1])
        if not len(ends) or rows[end := ends[-1]] < fewest:
            continue
        run, slips = int(rows[end]), int(others[end])
        beside = min(np.searchsorted(rows, 2 * run), len(rows) - 1)
        # It must differ from all the rest too, or it is the band beside it that is odd.
        if all(
            _is_cliff(run, slips, int(rows[last]) - run, int(others[last]) - slips)
            for last in (beside, -1)
        ):
            return True
    return False


def _is_cliff(run: int, slips: int, band: int, band_others: int) -> bool:
    """Fisher's exact test of the run against the band beside it, with a strong factor as null."""
    if (run - slips) * band_others < LEAK_ODDS_RATIO * slips * (band - band_others):
        return False
    others = slips + band_others
    # The noncentral hypergeometric law of the slips, from the ratios of its successive terms.
    least = max(0, others - band)
    k = np.arange(least, min(run, others))
    ratios = (run - k) * (others - k) / ((k + 1) * (band - others + k + 1) * STRONG_ODDS_RATIO)
    log_terms = np.concatenate([[0.0], np.cumsum(np.log(ratios))])
    log_p = np.logaddexp.reduce(log_terms[: slips - least + 1]) - np.logaddexp.reduce(log_terms)
    return bool(log_p < math.log(SIGNIFICANCE))
