"""Riley's minimum sample size for developing a model with a binary outcome."""

import math
from typing import Any

import numpy as np

from cardiorisk.cohort.codebook import Column
from cardiorisk.metrics.losses import log_losses


def highest_r2(prevalence: float) -> float:
    return 1 - (prevalence**prevalence * (1 - prevalence) ** (1 - prevalence)) ** 2


def riley(parameters: int, prevalence: float, r2: float) -> int:
    """Enough for shrinkage of 0.9, optimism of 0.05, and the overall risk within 0.05.

    >>> riley(24, 0.174, 0.288)
    662
    """

    def for_shrinkage(factor: float) -> float:
        return parameters / ((factor - 1) * math.log(1 - r2 / factor))

    optimism = for_shrinkage(r2 / (r2 + 0.05 * highest_r2(prevalence)))
    overall = (1.96 / 0.05) ** 2 * prevalence * (1 - prevalence)
    return math.ceil(max(for_shrinkage(0.9), optimism, overall))


def sample_size(
    columns: list[Column], y: np.ndarray, risk: np.ndarray, patients: int
) -> dict[str, Any]:
    """At the held-out Cox-Snell R², or at 15% of the highest possible if there is no signal."""
    prevalence = float(y.mean())
    gain = log_losses(np.full(len(y), prevalence), y).mean() - log_losses(risk, y).mean()
    measured = 1 - math.exp(-2 * gain)
    is_assumed = measured < 0.01 * highest_r2(prevalence)
    r2 = 0.15 * highest_r2(prevalence) if is_assumed else measured
    parameters = sum(max(len(column.categories) - 1, 1) for column in columns)
    return {
        "parameters": parameters,
        "r2": r2,
        "r2_is_assumed": bool(is_assumed),
        "needed": riley(parameters, prevalence, r2),
        "patients": patients,
    }
