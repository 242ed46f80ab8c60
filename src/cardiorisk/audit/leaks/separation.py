"""Whether a score separates the outcomes beyond doubt, and whether two columns agree."""

from typing import NamedTuple

import numpy as np

from cardiorisk.common.concordance import auroc_with_null_error

NEAR_PERFECT = 0.98  # an AUROC that clinical data known before the outcome hardly ever reach
CHANCE_Z = 4.5  # so that none of 2,000 meaningless columns passes, in 99 tables of 100
BOUND_Z = 2  # standard errors below an AUROC that it is sure to exceed
FEWEST_PAIRS = 10  # fewer correlate by chance


class Separation(NamedTuple):
    """An AUROC, how far it is from chance, and the least that it could be."""

    auroc: float
    z: float
    lower_bound: float

    @classmethod
    def of(cls, score: np.ndarray, y: np.ndarray) -> "Separation":
        auroc, null_error = auroc_with_null_error(score, y)
        known = y[~np.isnan(score)]
        rarer = max(min(known.sum(), len(known) - known.sum()), 1)
        # An AUROC varies at most as a share of the rarer class does, and usually half as much.
        error = np.sqrt(max(auroc * (1 - auroc), 0) / (2 * rarer))
        return cls(auroc, (auroc - 0.5) / null_error, auroc - BOUND_Z * error)

    @classmethod
    def either_way(cls, score: np.ndarray, y: np.ndarray) -> "Separation":
        """With the score reversed, if it is the low values that go with the outcome."""
        found = cls.of(score, y)
        auroc = max(found.auroc, 1 - found.auroc)
        return cls(auroc, abs(found.z), auroc - (found.auroc - found.lower_bound))

    def reaches(self, auroc: float, at_least: float = 0.0) -> bool:
        return self.auroc >= auroc and self.lower_bound >= at_least and self.z >= CHANCE_Z


def correlation(first: np.ndarray, second: np.ndarray) -> float:
    """Pearson's, over the rows that have both values; 0 if they are too few or do not vary."""
    known = ~np.isnan(first + second)
    first, second = first[known], second[known]
    if len(first) < FEWEST_PAIRS or not (np.ptp(first) and np.ptp(second)):
        return 0.0
    return float(np.corrcoef(first, second)[0, 1])
