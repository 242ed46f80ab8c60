"""Which test is worth doing next.

Each test moves the log-odds by a roughly normal amount, whose variance the additive model gives.
So the best plan, with any number of later tests, is a small dynamic programme over the tests done
and the log-odds so far.
"""

from functools import lru_cache

import numpy as np

from cardiorisk.clinical.costs import HISTORY, Costs
from cardiorisk.cohort.codebook import Column
from cardiorisk.common.numerics import expit, mask_patterns
from cardiorisk.predictors.additive import Additive, attenuation

# Of the log-odds. Answers that would move it by less, about 0.3, are not worth asking for again.
TELLING_VARIANCE = 0.1
GRID = np.linspace(-12, 12, 161)  # log-odds; no test changes a decision beyond its ends
# In squared grid steps. A narrower normal curve falls between the grid's points.
NARROWEST_KERNEL = 0.6
_STEP = GRID[1] - GRID[0]


def _blurred(curves: np.ndarray, variance: float) -> list[np.ndarray]:
    """Each curve's mean after a normal move along `GRID`."""
    spread = max(variance, 0) / _STEP**2
    if spread < NARROWEST_KERNEL:  # only its variance is matched
        kernel = np.array([spread / 2, 1 - spread, spread / 2])
    else:
        radius = min(int(4 * spread**0.5) + 1, len(GRID))
        kernel = np.exp(-(np.arange(-radius, radius + 1) ** 2) / (2 * spread))
        kernel /= kernel.sum()
    places = np.arange(len(GRID) + len(kernel) - 1) - len(kernel) // 2
    return [np.convolve(each, kernel, "valid") for each in curves.take(places, axis=1, mode="clip")]


class Planner:
    def __init__(self, guide: Additive, columns: list[Column], costs: Costs) -> None:
        self.guide, self.costs = guide, costs
        self.columns = costs.columns_of(columns)
        self.tests = list(self.columns)
        self._is_tested = np.zeros(len(columns), dtype=bool)
        self._is_tested[[at for each in self.columns.values() for at in each]] = True
        self._curves = lru_cache(maxsize=4096)(self._solve)

    def net_values(self, X: np.ndarray, log_odds: np.ndarray) -> np.ndarray:
        """For each patient and test: the harm it avoids less its cost, with the best follow-up.

        A test that is done already, or not available, gets minus infinity.
        """
        values = np.full((len(X), len(self.tests)), -np.inf)
        missing = np.isnan(X) & self._is_tested
        rows = missing.any(axis=1).nonzero()[0]
        if rows.size:
            pattern = mask_patterns(missing[rows])[1]
            order = np.argsort(pattern, kind="stable")
            for alike in np.split(rows[order], np.cumsum(np.bincount(pattern))[:-1]):
                grid, curves = self._curves(missing[alike[0]].tobytes())
                for name, curve in curves.items():
                    values[alike, self.tests.index(name)] = np.interp(log_odds[alike], grid, curve)
        return values

    def best(self, X: np.ndarray, log_odds: np.ndarray) -> np.ndarray:
        """Each patient's best next test as a position in `tests`, or -1 if none is worth doing."""
        return np.column_stack([np.zeros(len(X)), self.net_values(X, log_odds)]).argmax(axis=1) - 1

    def _solve(self, key: bytes) -> tuple[np.ndarray, dict[str, np.ndarray]]:
        """For one set of missing columns: log-odds, and each remaining test's net value there."""
        missing = np.frombuffer(key, dtype=bool)
        tests = [
            name
            for name in self.tests
            if self.costs.tests[name].available and self._is_left(name, missing)
        ]
        states = np.tile(missing, (2 ** len(tests), 1))  # a state's bits are the tests done
        for bit, name in enumerate(tests):
            done = np.flatnonzero(np.arange(len(states)) >> bit & 1)
            states[done[:, None], self.columns[name]] = False
        variance = self.guide.variance_left(states)
        shrunk = attenuation(variance + self.guide.site_variance)[:, None] * GRID
        risk = expit(shrunk)
        stopping = self._harm(risk)
        loss = stopping.copy()
        going_on = np.zeros((len(tests), len(GRID)))
        for state in reversed(range(len(states))):
            for bit, name in enumerate(tests):
                if (after := state | 1 << bit) == state:
                    continue
                later = np.array([loss[after], risk[after]])
                later_loss, later_risk = _blurred(later, variance[state] - variance[after])
                # Taking the gain against the mean later risk cancels the error of `attenuation`.
                gain = self._harm(later_risk) - later_loss
                going_on[bit] = stopping[state] - gain + self.costs.tests[name].cost
                np.minimum(loss[state], going_on[bit], out=loss[state])
        return shrunk[0], dict(zip(tests, stopping[0] - going_on, strict=True))

    def _is_left(self, test: str, missing: np.ndarray) -> bool:
        """A test with any result is done, but a history is not while it lacks a telling answer."""
        at = self.columns[test]
        if test != HISTORY or missing[at].all() or not missing[at].any():
            return bool(missing[at].all())
        states = np.tile(missing, (2, 1))
        states[1, at] = False
        before, after = self.guide.variance_left(states)
        return bool(before - after > TELLING_VARIANCE)

    def _harm(self, risk: np.ndarray) -> np.ndarray:
        """The expected harm of the better diagnosis."""
        return np.minimum(
            self.costs.missed_diagnosis * risk, self.costs.false_diagnosis * (1 - risk)
        )
