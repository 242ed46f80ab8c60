"""The times at which a curve over follow-up may be shared.

A Kaplan-Meier curve or a baseline hazard steps at each patient's own event. Ours are given only at
round times, with at least five events, or none, between one and the next.
"""

import math

import numpy as np

from cardiorisk.common.follow_up import EVENT, FollowUp

MOST_EVEN_STEPS = 25  # a straight line between so many is within the curve's sampling error
# Of an even step. Hazards change fastest at the start, as after an infarction.
EARLY_FRACTIONS = (0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 1.5)


def round_times(end: float, most: int) -> np.ndarray:
    """Up to `most` multiples of 1, 2 or 5 times a power of ten, above 0 and up to `end`.

    >>> round_times(1095, 6).tolist()
    [200.0, 400.0, 600.0, 800.0, 1000.0]
    """
    power = math.floor(math.log10(end / most))
    step = next(size for each in (1, 2, 5, 10) if end / (size := each * 10.0**power) <= most)
    return np.round(step * np.arange(1, most + 1), 1 - power)[: int(end / step + 1e-9)]


def shareable_end(follow_up: FollowUp) -> float:
    """The longest horizon that follow-up supports, rounded down unless many patients share it."""
    end = follow_up.longest_horizon
    if end > 0 and np.count_nonzero(follow_up.time == end) < follow_up.smallest_cell:
        digits = 1 - math.floor(math.log10(end))
        end = round(math.floor(end * 10.0**digits) / 10.0**digits, digits)
    return max(end, follow_up.horizon)


def step_ends(follow_up: FollowUp, cause: int = EVENT, end: float | None = None) -> np.ndarray:
    """Where the steps of a curve of one cause's events end.

    Parameters
    ----------
    follow_up : FollowUp
        A step ends at its horizon, unless only one to four events come before that.
    cause : int
    end : float, optional
        Of the last step; by default `shareable_end`. If only one to four events follow the
        horizon, the last step ends there instead.

    Returns
    -------
    ndarray
        Rising times above 0.
    """
    horizon, fewest, end = (
        follow_up.horizon,
        follow_up.smallest_cell,
        end or shareable_end(follow_up),
    )
    event_times = follow_up.time[follow_up.cause == cause]
    even = round_times(end, MOST_EVEN_STEPS)
    grid = np.unique([*np.round(even[0] * np.array(EARLY_FRACTIONS), 12), *even, horizon, end])
    reached = np.searchsorted(np.sort(event_times), grid, side="right")
    is_early = grid <= horizon
    by_horizon = reached[is_early][-1]
    if 0 < by_horizon < fewest:
        return _merged(grid, reached, fewest)
    early = _merged(grid[is_early], reached[is_early], fewest)
    if end == horizon or 0 < reached[-1] - by_horizon < fewest:
        return early
    return np.append(early, _merged(grid[~is_early], reached[~is_early] - by_horizon, fewest))


def _merged(grid: np.ndarray, reached: np.ndarray, fewest: int) -> np.ndarray:
    """The last time, and each earlier one with enough events since the one before and after it."""
    kept, passed = [], 0
    for time, events in zip(grid[:-1], reached[:-1], strict=True):
        if events - passed >= fewest and not 0 < reached[-1] - events < fewest:
            kept.append(time)
            passed = events
    return np.array([*kept, grid[-1]])
