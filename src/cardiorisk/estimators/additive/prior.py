"""The normal prior on the coefficients: its mean (4), covariance (5) and components (6)-(8)."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from cardiorisk.estimators.additive.basis import PLACEHOLDER, ColumnBasis
from cardiorisk.estimators.additive.expectation import Expectation
from cardiorisk.estimators.sample import Sample, mean_and_sd

# Prior standard deviations, in log-odds. benchmarks/prior.py compares these five with others.
SHARED_FACTOR_SD = 0.3  # of one factor on all expected effects
FIELD_FACTOR_SD = 0.35  # of a further factor on each field's
LEAST_EFFECT_SD = 0.08  # per standard deviation, however small the expected effect
UNKNOWN_SLOPE_SD = 0.2  # per standard deviation of a column of which nothing is known
BEND_SD = 0.15  # of a curve's departure from its expected shape, at its middle

# Two equally common categories lie two standard deviations apart, so each needs about √2 slopes.
CATEGORY_TO_SLOPE = 1.4
VAGUE_VARIANCE = 25  # of the intercept, and of interactions, which have passed a strict test
SITE_VARIANCE = 1  # hospitals' odds of disease commonly differ severalfold
PLACEHOLDER_SD = 1e-3  # as good as zero
JITTER = 1e-8  # keeps the covariance invertible
LEAST_SD_DIVISOR = 10  # a curve's standard deviation counts as at least a tenth of its range
SD_ROWS = 20_000  # enough for a standard deviation

ComponentKind = Literal["field", "unknown", "bend"]


class VarianceComponent(NamedTuple):
    """Adds `loadings` @ independent normal variables of one variance to a run of main terms."""

    first: int  # main term
    loadings: np.ndarray
    kind: ComponentKind


class _ColumnPrior(NamedTuple):
    mean: np.ndarray
    trend: np.ndarray
    loadings: dict[ComponentKind, np.ndarray]


@dataclass
class Prior:
    """What is believed of the main terms' coefficients, which are the heights of the ramps."""

    mean: np.ndarray
    trend: np.ndarray  # a plausible curve, even where `mean` is 0
    components: list[VarianceComponent]
    variances: np.ndarray  # of each component's variables; they start at 1 and the data adjust them

    def covariance(self) -> np.ndarray:
        """Of the main terms (5)."""
        covariance = SHARED_FACTOR_SD**2 * np.outer(self.mean, self.mean)
        covariance += JITTER * np.eye(len(self.mean))
        for (first, loadings, _), variance in zip(self.components, self.variances, strict=True):
            block = slice(first, first + len(loadings))
            covariance[block, block] += variance * loadings @ loadings.T
        return covariance

    def joint(self, intercept: float, pairs: int, sites: int) -> tuple[np.ndarray, np.ndarray]:
        """The mean and precision of the intercept, main terms, interactions and hospitals."""
        mean = np.concatenate([[intercept], self.mean, np.zeros(pairs + sites)])
        precision = np.eye(len(mean)) / VAGUE_VARIANCE
        mains, hospitals = slice(1, len(self.mean) + 1), np.arange(len(mean) - sites, len(mean))
        precision[mains, mains] = np.linalg.inv(self.covariance())
        precision[hospitals, hospitals] = 1 / SITE_VARIANCE
        return mean, precision


def initial_prior(
    sample: Sample, bases: Sequence[ColumnBasis], expectations: Sequence[Expectation | None]
) -> Prior:
    """The prior before any outcome is seen. It uses only the spread of each column's values."""
    columns = [_column_prior(sample, basis, expectations[basis.column]) for basis in bases]
    components, first = [], 0
    for each in columns:
        components += [VarianceComponent(first, own, kind) for kind, own in each.loadings.items()]
        first += len(each.mean)
    return Prior(
        mean=np.concatenate([each.mean for each in columns]),
        trend=np.concatenate([each.trend for each in columns]),
        components=components,
        variances=np.ones(len(components)),
    )


def _column_prior(sample: Sample, basis: ColumnBasis, expected: Expectation | None) -> _ColumnPrior:
    zeros = np.zeros(len(basis.low))
    if basis is PLACEHOLDER:
        return _ColumnPrior(zeros, zeros, {"bend": np.full((1, 1), PLACEHOLDER_SD)})
    if expected is not None:
        return _expected_curve(sample, basis, expected)
    if sample.levels[basis.column]:
        loadings = np.eye(len(zeros)) * UNKNOWN_SLOPE_SD * CATEGORY_TO_SLOPE  # (7)
        return _ColumnPrior(zeros, zeros, {"unknown": loadings})
    return _unknown_curve(sample, basis)


def _expected_curve(sample: Sample, basis: ColumnBasis, expected: Expectation) -> _ColumnPrior:
    rises = expected.rises(basis.knots)
    heights = rises if rises.all() else np.cumsum(rises)  # indicators rise from the first code
    factor_sd = np.hypot(FIELD_FACTOR_SD, LEAST_EFFECT_SD / _curve_sd(sample, basis, rises))
    loadings: dict[ComponentKind, np.ndarray] = {"field": heights[:, None] * factor_sd}  # (6)
    if len(heights) > 1:
        loadings["bend"] = _bends(len(heights), expected.is_coded)
    return _ColumnPrior(expected.share * heights, heights, loadings)  # (4)


def _unknown_curve(sample: Sample, basis: ColumnBasis) -> _ColumnPrior:
    # A straight line in the value, or in its rank, which suits a skewed measurement better.
    pieces = len(basis.low)
    lines = [np.diff(basis.knots) / np.ptp(basis.knots), np.ones(pieces)]
    standard = np.column_stack([rises / _curve_sd(sample, basis, rises) for rises in lines])
    loadings: dict[ComponentKind, np.ndarray] = {
        "unknown": standard * UNKNOWN_SLOPE_SD / np.sqrt(2)  # (7)
    }
    if pieces > 1:
        loadings["bend"] = _bends(pieces, is_coded=False)
    return _ColumnPrior(np.zeros(pieces), standard.mean(axis=1), loadings)


def _bends(pieces: int, is_coded: bool) -> np.ndarray:
    """Loadings (8). Steps between categories are less alike than the pieces of one curve."""
    return np.eye(pieces) * (2 * BEND_SD if is_coded else 2 * BEND_SD / np.sqrt(pieces))


def _curve_sd(sample: Sample, basis: ColumnBasis, rises: np.ndarray) -> float:
    """The standard deviation over the patients of a curve with these rises between its knots."""
    values, weights = sample.observed(basis.column)
    curve = np.interp(values[:SD_ROWS], basis.knots, np.append(0, np.cumsum(rises)))
    _, sd = mean_and_sd(curve, None if weights is None else weights[:SD_ROWS])
    return float(max(sd, np.abs(rises).sum() / LEAST_SD_DIVISOR))
