"""Simulated patients who are followed over time, and whose true risks are known."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.optimize import brentq

from cardiorisk.common.follow_up import FollowUp

HORIZON = 5.0  # years
# Weibull shapes, and cumulative hazards by the horizon at a score of 0. The two hazards are not
# proportional to each other.
EVENT_SHAPE, EVENT_HAZARD = 0.8, 0.25
DEATH_SHAPE, DEATH_HAZARD = 1.6, 0.15


@dataclass
class Followed:
    table: pd.DataFrame  # `status` is 0 if censored, 1 for the event and 2 for a competing death
    event_ratio: np.ndarray
    death_ratio: np.ndarray

    @property
    def predictors(self):
        return self.table.drop(columns=["years", "status"])

    def follow_up(self, horizon=HORIZON):
        return FollowUp(self.table["years"].to_numpy(), self.table["status"].to_numpy(), horizon)

    def true_risk(self, horizon=HORIZON):
        """The integral of exp(-both cumulative hazards) over the event's, by the midpoint rule."""
        whole = (horizon / HORIZON) ** EVENT_SHAPE
        middles = (np.arange(200) + 0.5) / 200 * whole
        events = EVENT_HAZARD * self.event_ratio[:, None]
        deaths = DEATH_HAZARD * self.death_ratio[:, None] * middles ** (DEATH_SHAPE / EVENT_SHAPE)
        return (events * np.exp(-events * middles - deaths)).mean(axis=1) * whole


def followed(rows, seed=0, competing=False, censored=0.5, bend=0.0):
    """A cohort with proportional hazards, of which the share `censored` leaves with no event.

    `bend` adds a U-shaped effect of the marker, which no straight line can follow.
    """
    rng = np.random.default_rng(seed)
    age = rng.normal(60, 9, rows).clip(30, 90).round()
    pressure = (rng.normal(132, 16, rows) + 0.5 * (age - 60)).clip(90, 210).round()
    is_male, smokes = rng.random(rows) < 0.5, rng.random(rows) < 0.3
    marker, idle = rng.normal(size=(2, rows)).round(2)
    event_ratio = np.exp(
        0.05 * (age - 60)
        + 0.015 * (pressure - 132)
        + 0.5 * (is_male - 0.5)
        + 0.6 * (smokes - 0.3)
        + 0.4 * marker
        + bend * (np.abs(marker) - 0.8)
    )
    death_ratio = np.exp(0.08 * (age - 60) + 0.5 * (smokes - 0.3) - 0.3 * marker)
    to_event, to_death, to_leave = rng.exponential(size=(3, rows))
    to_event = HORIZON * (to_event / (EVENT_HAZARD * event_ratio)) ** (1 / EVENT_SHAPE)
    to_death = HORIZON * (to_death / (DEATH_HAZARD * death_ratio)) ** (1 / DEATH_SHAPE)
    ends = np.minimum(to_event, to_death) if competing else to_event
    to_leave *= brentq(lambda mean: np.mean(mean * to_leave < ends) - censored, 1e-3, 1e9)
    table = pd.DataFrame(
        {
            "age": age,
            "sex": np.where(is_male, "male", "female"),
            "resting_bp": pressure,
            "smoking": np.where(smokes, "yes", "no"),
            "marker": marker,
            "idle": idle,
            "years": np.minimum(ends, to_leave).round(4),
            "status": np.where(to_leave < ends, 0, np.where(ends == to_event, 1, 2)),
        }
    )
    return Followed(table, event_ratio, death_ratio * competing)
