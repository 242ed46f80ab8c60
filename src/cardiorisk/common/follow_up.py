"""How long each patient was followed and why that ended, and what can be estimated from it alone.

One convention holds throughout: a patient who is censored at the time of an event was still at risk
of it. So whoever is last seen well exactly at the horizon is known to be free of the event by then.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from cardiorisk.common.privacy import SMALLEST_CELL

CENSORED, EVENT, COMPETING = 0, 1, 2
# Follow-up supports a horizon while this many patients reach it, and while censoring has left this
# share. Past that, one patient would stand for more than twenty.
FEWEST_AT_RISK, LEAST_UNCENSORED = 10, 0.05


class LifeTable(NamedTuple):
    """Counts at each distinct time of follow-up."""

    times: np.ndarray
    at_risk: np.ndarray
    censored: np.ndarray
    events: np.ndarray
    competing: np.ndarray
    position: np.ndarray  # of each patient's own time

    @property
    def staying(self) -> np.ndarray:
        """How many are followed for longer."""
        return self.at_risk - self.censored - self.events - self.competing

    @property
    def censoring_hazard(self) -> np.ndarray:
        return self.censored / np.maximum(self.censored + self.staying, 1)


@dataclass(frozen=True, eq=False)
class FollowUp:
    """Right-censored times, and the horizon at which a risk is judged.

    Attributes
    ----------
    time : ndarray of float
        When each patient's follow-up ended.
    cause : ndarray of int
        Why: `CENSORED`, `EVENT` or `COMPETING`.
    horizon : float
        In the unit of `time`.
    person : ndarray of int, optional
        A code that the rows of one patient share, where some have several.
    """

    time: np.ndarray
    cause: np.ndarray
    horizon: float
    person: np.ndarray | None = None

    def __len__(self) -> int:
        return len(self.time)

    def __getitem__(self, rows: np.ndarray | slice) -> Self:
        person = None if self.person is None else self.person[rows]
        return replace(self, time=self.time[rows], cause=self.cause[rows], person=person)

    @property
    def smallest_cell(self) -> int:
        """The fewest rows that are sure to be of enough patients to describe."""
        return SMALLEST_CELL if self.person is None else rows_of_enough(np.bincount(self.person))

    @cached_property
    def table(self) -> LifeTable:
        times, position = np.unique(self.time, return_inverse=True)
        counts = np.bincount(3 * position + self.cause, minlength=3 * len(times)).reshape(-1, 3)
        censored, events, competing = counts.T
        at_risk = sums_from(counts.sum(axis=1))
        return LifeTable(times, at_risk, censored, events, competing, position)

    @property
    def event(self) -> np.ndarray:
        """1 for each patient who was seen to have the event by the horizon."""
        return ((self.cause == EVENT) & (self.time <= self.horizon)).astype(int)

    @property
    def has_competing(self) -> bool:
        return bool((self.cause == COMPETING).any())

    @property
    def is_known(self) -> np.ndarray:
        """Whether it is known if each patient had the event by the horizon."""
        return (self.cause != CENSORED) | (self.time >= self.horizon)

    @property
    def reaches_horizon(self) -> bool:
        """False if the last patients left before the horizon, so that no risk by then is known."""
        return bool(len(self) and self.is_known[self.time == self.time.max()].all())

    def at_risk(self, times: np.ndarray) -> np.ndarray:
        """How many patients were followed at least until each time."""
        return np.append(self.table.at_risk, 0)[np.searchsorted(self.table.times, times)]

    def event_free(self, times: np.ndarray) -> np.ndarray:
        """The Kaplan-Meier estimate of having had no event of either kind by each time."""
        table = self.table
        free = np.cumprod(1 - (table.events + table.competing) / table.at_risk)
        return np.append(1, free)[np.searchsorted(table.times, times, side="right")]

    def incidence(self, times: np.ndarray) -> np.ndarray:
        """The Aalen-Johansen estimate of the event's cumulative incidence by each time.

        With no competing event it is one minus the Kaplan-Meier estimate.

        >>> follow_up = FollowUp(np.array([1.0, 2, 3, 4]), np.array([1, 0, 2, 1]), horizon=4)
        >>> follow_up.incidence(np.array([1, 3, 4])).tolist()
        [0.25, 0.25, 0.625]
        """
        table = self.table
        free_before = np.append(1, self.event_free(table.times)[:-1])
        incidence = np.cumsum(free_before * table.events / table.at_risk)
        return np.append(0, incidence)[np.searchsorted(table.times, times, side="right")]

    @property
    def longest_horizon(self) -> float:
        """The latest time that enough patients were followed to; 0 if there is none."""
        table = self.table
        uncensored = _products_before(1 - table.censoring_hazard)
        supported = (table.at_risk >= FEWEST_AT_RISK) & (uncensored >= LEAST_UNCENSORED)
        return float(table.times[supported].max(initial=0))

    @property
    def _censoring_hazard(self) -> np.ndarray:
        """Censoring from the horizon on hides nothing."""
        return self.table.censoring_hazard * (self.table.times < self.horizon)

    @property
    def uncensored(self) -> float:
        """The chance of not being censored before the horizon."""
        return float(np.prod(1 - self._censoring_hazard))

    @property
    def expected_censoring(self) -> np.ndarray:
        """The cumulative hazard of censoring that each patient faced before the horizon."""
        hazard, position = self._censoring_hazard, self.table.position
        return np.cumsum(hazard)[position] - hazard[position] * (self.cause != CENSORED)

    @cached_property
    def weights(self) -> np.ndarray:
        """Inverse-probability-of-censoring weights: how many patients each one stands for.

        Whoever left before the horizon gets 0, and hands an equal share to all who stayed longer.
        The weighted mean of `event` is then the Aalen-Johansen estimate.

        >>> FollowUp(np.array([1.0, 2, 3, 4]), np.array([1, 0, 2, 1]), horizon=4).weights
        array([1. , 0. , 1.5, 1.5])
        """
        uncensored = _products_before(1 - self._censoring_hazard)
        return self.is_known / uncensored[self.table.position]

    def influence_through_weights(self, sensitivity: np.ndarray) -> np.ndarray:
        """Each patient's influence on a weighted figure by way of everybody's weights.

        The weights are estimates too. Leaving this out makes most intervals too wide.

        Parameters
        ----------
        sensitivity : ndarray
            The figure's derivative with respect to the log of each patient's weight.

        Returns
        -------
        ndarray
            To be added to the influences that hold for fixed weights.
        """
        table, hazard = self.table, self._censoring_hazard
        own = np.bincount(table.position, sensitivity)
        # What one more patient censored at each time would add, through those who stay longer.
        handed_on = (sums_from(own) - own) / np.maximum(table.staying, 1)
        expected = handed_on * hazard
        expected_before = np.cumsum(expected) - expected
        on_leaving = (handed_on - expected)[table.position] * ~self.is_known
        return on_leaving - expected_before[table.position]


def sums_from(values: np.ndarray) -> np.ndarray:
    """For each row, the sum of it and all later rows."""
    return np.cumsum(values[::-1], axis=0)[::-1]


def _products_before(factors: np.ndarray) -> np.ndarray:
    return np.cumprod(np.append(1, factors[:-1]))


def rows_of_enough(rows_by_patient: np.ndarray) -> int:
    """One row more than any too few patients have between them.

    >>> rows_of_enough(np.array([1, 1, 1, 1, 1, 1])), rows_of_enough(np.array([1, 1, 3, 1, 2, 1]))
    (5, 8)
    """
    return max(int(np.sort(rows_by_patient)[1 - SMALLEST_CELL :].sum()) + 1, SMALLEST_CELL)
