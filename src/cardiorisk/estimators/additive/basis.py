"""The basis: ramps between each column's knots (1), and the hospitals' indicators (3)."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cardiorisk.estimators.additive.expectation import Expectation
from cardiorisk.estimators.sample import Sample, weighted
from cardiorisk.predictors.additive import Ramps

MOST_RAMPS = 600  # in all, since a Newton step's time grows with their square
ROOT_EVENTS_PER_PIECE = 3  # a first bend takes 36 of the rarer outcome, and a second 81
MOST_PIECES = 14  # of one curve; finer ones are too alike to tell apart
# The outer knots lie a patient and a half, or this share, inside the extremes, so that one outlier
# does not stretch a ramp. A very small sample has no patient to spare.
LEAST_TAIL, TAIL_PATIENTS, TRIMMED_ABOVE = 0.002, 1.5, 20
TAIL_KNOTS_FROM, TAIL_QUANTILES = 8, (0.02, 0.98)  # with this many pieces, tails can have shapes
CENTRING_ROWS = 20_000  # enough for a mean
MOST_SITES = 200  # the smallest beyond these share an intercept


class ColumnBasis(NamedTuple):
    """One column's ramps. Where `low` equals `high`, a ramp is the indicator of that code."""

    column: int
    knots: np.ndarray
    low: np.ndarray
    high: np.ndarray


# Where no column varies, the model still needs one term. The prior holds it at zero.
PLACEHOLDER = ColumnBasis(0, np.zeros(0), np.zeros(1), np.ones(1))


def column_bases(sample: Sample, expectations: Sequence[Expectation | None]) -> list[ColumnBasis]:
    """The ramps of each column that varies or has an expected effect."""
    affordable = min(np.sqrt(sample.rarer) / ROOT_EVENTS_PER_PIECE, MOST_RAMPS / len(expectations))
    pieces = int(np.clip(affordable, 1, MOST_PIECES))
    bases = []
    for column, expected in enumerate(expectations):
        values, weights = sample.observed(column)
        if not values.size or (expected is None and values.min() == values.max()):
            continue
        if expected is not None:
            knots = _expected_knots(values, weights, pieces, expected)
            # Categories with no order among them are each compared with the first.
            low = knots[:-1] if expected.rises(knots).all() else knots[1:]
            bases.append(ColumnBasis(column, knots, low, knots[1:]))
        elif sample.levels[column]:
            codes = np.unique(values)
            bases.append(ColumnBasis(column, codes, codes, codes))
        else:
            knots = _knots(values, weights, pieces)
            bases.append(ColumnBasis(column, knots, knots[:-1], knots[1:]))
    return bases or [PLACEHOLDER]


def whole_ramps(bases: Sequence[ColumnBasis]) -> list[ColumnBasis]:
    """One ramp across each curve, to serve in interactions that are straight lines."""
    return [
        ColumnBasis(each.column, each.knots[[0, -1]], each.low[:1], each.high[-1:])
        for each in bases
        if len(each.low) > 1 and (each.low < each.high).any()
    ]


def centred_ramps(bases: Sequence[ColumnBasis], sample: Sample) -> Ramps:
    """All the ramps in a row, each less its mean among the patients who have it (1)."""
    column = np.repeat([each.column for each in bases], [len(each.low) for each in bases])
    ramps = Ramps(
        column=column,
        low=np.concatenate([each.low for each in bases]),
        high=np.concatenate([each.high for each in bases]),
        centre=np.zeros(len(column)),
    )
    part = sample.thinned(CENTRING_ROWS)
    values = ramps.at(part.X)
    counts = weighted(~np.isnan(values), part.weights).sum(axis=0)
    ramps.centre = np.nansum(weighted(values, part.weights), axis=0) / np.where(counts, counts, 1)
    return ramps


def site_indicators(sample: Sample) -> np.ndarray:
    """Centred indicators (3), so that the intercept is that of the average patient's hospital."""
    site = sample.site
    if site is None or site.min() == site.max():
        return np.zeros((len(sample), 0), np.float32)
    sizes = np.bincount(site, sample.weights)
    largest = np.argsort(-sizes, kind="stable")[: min(MOST_SITES, np.count_nonzero(sizes))]
    return (site[:, None] == largest) - (sizes[largest] / sample.patients).astype(np.float32)


def _expected_knots(
    values: np.ndarray, weights: np.ndarray | None, pieces: int, expected: Expectation
) -> np.ndarray:
    if isinstance(expected.effect, tuple):
        return np.arange(len(expected.effect), dtype=float)
    knots = _knots(values, weights, pieces)
    first, last = min(knots[0], expected.span[0]), max(knots[-1], expected.span[1])
    return np.array([first, *knots[1:-1], last])


def _knots(values: np.ndarray, weights: np.ndarray | None, pieces: int) -> np.ndarray:
    distinct = np.unique(values)
    if len(distinct) <= pieces + 1:
        return distinct
    patients = len(values) if weights is None else weights.sum()
    tail = max(LEAST_TAIL, TAIL_PATIENTS / patients) if patients > TRIMMED_ABOVE else 0
    levels = np.clip(np.linspace(0, 1, pieces + 1), tail, 1 - tail)
    if pieces >= TAIL_KNOTS_FROM:
        levels = np.append(levels, TAIL_QUANTILES)
    knots = np.unique(_nearest_quantiles(values, weights, levels))
    knots = knots if len(knots) > 1 else distinct[[0, -1]]
    rounded = np.unique([float(f"{knot:.3g}") for knot in knots])  # so that none is a patient's
    return rounded if len(rounded) == len(knots) else knots


def _nearest_quantiles(
    values: np.ndarray, weights: np.ndarray | None, levels: np.ndarray
) -> np.ndarray:
    """NumPy's "nearest" quantiles, as if each value were repeated by its weight."""
    if weights is None:
        return np.quantile(values, levels, method="nearest")
    order = np.argsort(values)
    reached = np.cumsum(weights[order])
    ranks = np.round(levels * (reached[-1] - 1))
    return values[order[np.searchsorted(reached[:-1], ranks, side="right")]]
