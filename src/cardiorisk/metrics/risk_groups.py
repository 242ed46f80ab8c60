"""Observed incidence over time in groups of predicted risk, with the numbers at risk."""

import numpy as np
from typing_extensions import TypedDict

from cardiorisk.common.follow_up import FollowUp
from cardiorisk.common.time_steps import round_times, step_ends
from cardiorisk.metrics.curves import PATIENTS_PER_BAND
from cardiorisk.metrics.grouping import SafeGrouping, patient_weights
from cardiorisk.metrics.heldout import HeldOut
from cardiorisk.metrics.intervals import Figure
from cardiorisk.metrics.shares import observed_risk

MOST_GROUPS = 4  # more curves than these cannot be told apart
MOST_COUNTED_TIMES = 6  # as many as fit under a plot


class RiskGroup(TypedDict):
    lowest: float  # risks from this one
    highest: float  # to below this one
    patients: int
    predicted: float  # the mean risk by the horizon
    observed: Figure
    times: list[float]  # round ones, with at least five events or none between two
    incidence: list[float]
    at_risk: list[int | None]  # None where that would count, or differ by, a few patients


class IncidenceByRisk(TypedDict):
    counted_at: list[float]  # the times of `at_risk`
    groups: list[RiskGroup]  # of rising risk


def incidence_by_risk(held: HeldOut, risk: np.ndarray) -> IncidenceByRisk | None:
    """Up to four groups of about equal size, in the first repeat. None for a yes-or-no outcome."""
    if (follow_up := held.outcome.follow_up) is None:
        return None
    counted_at = np.append(0, round_times(follow_up.horizon, MOST_COUNTED_TIMES))
    held, risk = held.where(held.repeat == 0), risk[held.repeat == 0]
    count = int(np.clip(len(risk) // (2 * PATIENTS_PER_BAND), 2, MOST_GROUPS))
    cuts = [float(f"{each:.2g}") for each in np.quantile(risk, np.arange(1, count) / count)]
    grouping = SafeGrouping(held.outcome.strata, patient_weights(held.group))
    edges, codes = grouping.bins(risk, np.unique([0, *cuts, 1]))
    groups = [
        _group(held.where(codes == at), risk[codes == at], edges[at : at + 2], counted_at)
        for at in range(len(edges) - 1)
    ]
    return IncidenceByRisk(counted_at=counted_at.tolist(), groups=groups)


def _group(held: HeldOut, risk: np.ndarray, edges: np.ndarray, counted_at: np.ndarray) -> RiskGroup:
    follow_up = held.outcome.follow_up
    assert follow_up is not None
    times = step_ends(follow_up, end=follow_up.horizon)
    times = np.append(0, times if follow_up.reaches_horizon else times[:-1])
    return RiskGroup(
        lowest=float(edges[0]),
        highest=float(edges[1]),
        patients=len(risk),
        predicted=float(risk.mean()),
        observed=observed_risk(held),
        times=times.tolist(),
        incidence=[0.0, *follow_up.incidence(times[1:]).round(4).tolist()],
        at_risk=_shareable_at_risk(follow_up, counted_at),
    )


def _shareable_at_risk(follow_up: FollowUp, times: np.ndarray) -> list[int | None]:
    counts: list[int | None] = []
    last_shown, fewest = len(follow_up), follow_up.smallest_cell
    for count in follow_up.at_risk(times).tolist():
        is_hidden = any(0 < each < fewest for each in (count, last_shown - count))
        counts.append(None if is_hidden else count)
        last_shown = last_shown if is_hidden else count
    return counts
