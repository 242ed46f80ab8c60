"""A hazard model as an equation: points for each cause, and a table of their baselines."""

from collections.abc import Sequence

import numpy as np

from cardiorisk.predictors.additive import Additive
from cardiorisk.predictors.equation import (
    Baselines,
    Equation,
    NamedColumn,
    equation_of,
    linear_equation,
)
from cardiorisk.predictors.hazard import Hazard
from cardiorisk.predictors.incidence import Incidence


def hazard_equation(step: Incidence, columns: Sequence[NamedColumn]) -> Equation:
    times = np.unique(np.concatenate([[step.horizon], *(each.times for each in step.hazards)]))
    times = times[times <= step.longest_horizon]
    competing = step.competing
    baselines = Baselines(
        times=times.tolist(),
        event=step.event.baseline(times).tolist(),
        competing=competing.baseline(times).tolist() if competing else None,
        competing_points=_points(competing, columns) if competing else None,
    )
    return {**_points(step.event, columns), "baselines": baselines}


def _points(hazard: Hazard, columns: Sequence[NamedColumn]) -> Equation:
    if isinstance(hazard.score, Additive):
        return equation_of(hazard.score, columns)
    return linear_equation(lambda X: hazard.mean_and_unknown_sd(X)[0], columns)
