"""The ramps of an additive model, and what is believed of their heights before seeing data."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from cardiorisk.estimators.sample import Sample
from cardiorisk.predictors.additive import Ramps

# Prior standard deviations, in log-odds. benchmarks/prior.py compares them with others.
SHARED_DOUBT = 0.3  # of one factor on all expected effects
OWN_DOUBT = 0.35  # of a further factor on each field's
LEAST_DOUBT = 0.08  # per standard deviation, however small the expected effect
UNKNOWN_SLOPE = 0.2  # per standard deviation of a column of which nothing is known
BEND = 0.15  # of a curve's departure from its expected shape, end to end
MOST_RAMPS = 600


@dataclass(frozen=True)
class Expectation:
    """What is known of a column: the log-odds per unit, or at each code."""

    effect: float | tuple[float, ...]
    span: tuple[float, float]  # the effect is taken to go on at least this far
    share: float = 1.0  # of the effect that the other columns leave to this one
    firm: bool = False  # only a reversal of the whole trend may break its order


@dataclass
class Basis:
    """Ramps, and their heights as `mean` + loadings @ independent normal variables."""

    column: list[int] = field(default_factory=list)
    low: list[float] = field(default_factory=list)
    high: list[float] = field(default_factory=list)
    mean: list[float] = field(default_factory=list)
    trend: list[float] = field(default_factory=list)  # a plausible curve, even where `mean` is 0
    # (first ramp, loadings, kind); the variables of one entry share a scale that the data adjust.
    doubts: list[tuple[int, np.ndarray, str]] = field(default_factory=list)

    def add(
        self, column: int, low: np.ndarray, high: np.ndarray, trend: Any = 0.0, share: float = 0.0
    ) -> int:
        first = len(self.column)
        self.column += [column] * len(low)
        self.low += list(low)
        self.high += list(high)
        self.trend += list(np.broadcast_to(trend, len(low)))
        self.mean += [share * each for each in self.trend[first:]]
        return first

    def ramps(self, X: np.ndarray) -> Ramps:
        arrays = {name: np.array(getattr(self, name)) for name in ("column", "low", "high")}
        ramps = Ramps(**arrays, centre=np.zeros(len(self.column)))
        values = ramps.at(X[:: max(1, len(X) // 20_000)])
        ramps.centre = np.nansum(values, axis=0) / np.maximum((~np.isnan(values)).sum(axis=0), 1)
        return ramps


def basis_for(sample: Sample, expectations: Sequence[Expectation | None]) -> Basis:
    basis = Basis()
    pieces = int(np.clip(min(np.sqrt(sample.rarer) / 3, MOST_RAMPS / len(expectations)), 1, 14))
    for column, (values, expected) in enumerate(zip(sample.X.T, expectations, strict=True)):
        values = values[~np.isnan(values)]
        if not values.size or (expected is None and values.min() == values.max()):
            continue
        if expected is not None:
            _add_known(basis, column, values, expected, pieces)
        elif sample.levels[column]:
            codes = np.unique(values)
            first = basis.add(column, codes, codes)
            basis.doubts.append((first, np.eye(len(codes)) * UNKNOWN_SLOPE * 1.4, "unknown"))
        else:
            _add_unknown_number(basis, column, values, pieces)
    if not basis.column:
        basis.doubts.append((basis.add(0, np.zeros(1), np.ones(1)), np.full((1, 1), 1e-3), "bend"))
    return basis


def _knots(values: np.ndarray, pieces: int) -> np.ndarray:
    distinct = np.unique(values)
    if len(distinct) <= pieces + 1:
        return distinct
    tail = max(0.002, 1.5 / len(values)) if len(values) > 20 else 0
    levels = np.clip(np.linspace(0, 1, pieces + 1), tail, 1 - tail)
    if pieces >= 8:  # with many patients, the tails can have shapes of their own
        levels = np.append(levels, [0.02, 0.98])
    knots = np.unique(np.quantile(values, levels, method="nearest"))
    knots = knots if len(knots) > 1 else distinct[[0, -1]]
    rounded = np.unique([float(f"{knot:.3g}") for knot in knots])  # so that none is a patient's
    return rounded if len(rounded) == len(knots) else knots


def _spread(values: np.ndarray, knots: np.ndarray, rises: np.ndarray) -> float:
    """The standard deviation of a curve with these rises, but at least a tenth of its range."""
    curve = np.interp(values[:20_000], knots, np.append(0, np.cumsum(rises)))
    return float(max(curve.std(), np.abs(rises).sum() / 10))


def _add_known(
    basis: Basis, column: int, values: np.ndarray, expected: Expectation, pieces: int
) -> None:
    if isinstance(expected.effect, tuple):
        knots, rises = np.arange(len(expected.effect), dtype=float), np.diff(expected.effect)
    else:
        knots = _knots(values, pieces)
        ends = min(knots[0], expected.span[0]), max(knots[-1], expected.span[1])
        knots = np.array([ends[0], *knots[1:-1], ends[1]])
        rises = expected.effect * np.diff(knots)
    doubt = np.hypot(OWN_DOUBT, LEAST_DOUBT / _spread(values, knots, rises))
    if rises.all():
        first = basis.add(column, knots[:-1], knots[1:], rises, expected.share)
    else:  # categories with no order among them are each compared with the first
        rises = np.cumsum(rises)
        first = basis.add(column, knots[1:], knots[1:], rises, expected.share)
    basis.doubts.append((first, rises[:, None] * doubt, "own"))
    if len(rises) > 1:
        basis.doubts.append((first, np.eye(len(rises)) * _bend(rises, expected), "bend"))


def _bend(rises: np.ndarray, expected: Expectation | None = None) -> float:
    """Steps between categories are less alike than the pieces of one curve."""
    is_coded = expected is not None and isinstance(expected.effect, tuple)
    return 2 * BEND if is_coded else 2 * BEND / np.sqrt(len(rises))


def _add_unknown_number(basis: Basis, column: int, values: np.ndarray, pieces: int) -> None:
    knots = _knots(values, pieces)
    # A straight line in the value, or in its rank, which suits a skewed measurement better.
    trends = [np.diff(knots) / np.ptp(knots), np.ones(len(knots) - 1)]
    loadings = np.column_stack([rises / _spread(values, knots, rises) for rises in trends])
    first = basis.add(column, knots[:-1], knots[1:], loadings.mean(axis=1))
    basis.doubts.append((first, loadings * UNKNOWN_SLOPE / np.sqrt(2), "unknown"))
    if len(knots) > 2:
        basis.doubts.append((first, np.eye(len(knots) - 1) * _bend(trends[0]), "bend"))
