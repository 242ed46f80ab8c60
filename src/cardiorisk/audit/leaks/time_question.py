"""Asking whether a column that looks like follow-up time makes this a time-to-event study."""

import numpy as np

from cardiorisk.audit.leaks.suspects import Suspect
from cardiorisk.common.follow_up import FollowUp
from cardiorisk.common.questions import Answer, Question
from cardiorisk.common.time_steps import round_times
from cardiorisk.common.wording import quoted

HORIZONS_TRIED = 10


def is_it_follow_up(times: list[Suspect], y: np.ndarray) -> Question:
    """The first of `times` is the likeliest to be this outcome's."""
    headers = [each.header for each in times]
    over_time = (
        Answer(
            f"the risk by a horizon in {quoted(each.header)}, which you may change",
            ("time", each.header),
            further=(("horizon", _example_horizon(each.values, y)),),
        )
        for each in times
    )
    return Question(
        headers[0],
        f"{quoted(headers[0])} looks like follow-up time. Read as yes or no, the outcome counts "
        "whoever left early as healthy. What is to be predicted?",
        (
            *over_time,
            Answer(
                "yes or no, however long each patient was followed", ("drop", ",".join(headers))
            ),
            Answer(
                "yes or no, with it as a predictor known at the start", ("trust", ",".join(headers))
            ),
        ),
    )


def _example_horizon(times: np.ndarray, y: np.ndarray) -> float:
    """A round time that about half of those without the event reached."""
    known = ~np.isnan(times)
    longest = FollowUp(times[known], y[known], 0).longest_horizon
    free = times[known & (y == 0)]
    end = min(longest, np.median(free)) if free.size else longest
    horizon = float(round_times(end, HORIZONS_TRIED)[-1]) if end > 0 else 1.0
    return int(horizon) if horizon.is_integer() else horizon
