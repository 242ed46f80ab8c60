"""A recalibrated hazard model's intercept at each time, so that it holds at other horizons too."""

from dataclasses import replace

import numpy as np
from scipy.optimize import brentq

from cardiorisk.cohort.cohort import Cohort
from cardiorisk.common.numerics import expit, logit
from cardiorisk.common.time_steps import shareable_end, step_ends
from cardiorisk.model.model import Model
from cardiorisk.model.specification import InterceptsOverTime
from cardiorisk.model.trained import TrainedModel

MOST_ROWS = 20_000  # enough for a mean risk
DECIMALS = 9  # so that a converted time at the horizon is still exactly there
WIDEST_SHIFT = 100  # of the log-odds; it brackets any intercept


def intercepts_over_time(
    model: Model, X: np.ndarray, cohort: Cohort, intercept: float, slope: float
) -> InterceptsOverTime | None:
    """The slope holds throughout. The intercept moves so that the mean risk follows the incidence.

    At the horizon it is the fitted one. None if the model has one horizon only.
    """
    local, timing = cohort.follow_up, model.specification.codebook.timing
    if (longest := model.longest_horizon) is None or local is None or timing is None:
        return None
    assert isinstance(model, TrainedModel)
    horizon = timing.horizon
    in_models_unit = np.round(local.time * (horizon / local.horizon), DECIMALS)
    follow_up = replace(local, time=in_models_unit, horizon=horizon)
    times = step_ends(follow_up, end=min(longest, shareable_end(follow_up)))
    log_odds = slope * model.engine.log_odds_over_time(X[:: 1 + len(X) // MOST_ROWS], times)
    incidence = expit(logit(follow_up.incidence(times)))  # never quite 0 or 1
    shifts = np.array([_shift_to(*each) for each in zip(log_odds.T, incidence, strict=True)])
    shifts += intercept - np.interp(horizon, times, shifts)
    return InterceptsOverTime(times=times, incidence=incidence, intercepts=shifts)


def _shift_to(log_odds: np.ndarray, mean_risk: float) -> float:
    return brentq(lambda by: expit(log_odds + by).mean() - mean_risk, -WIDEST_SHIFT, WIDEST_SHIFT)
