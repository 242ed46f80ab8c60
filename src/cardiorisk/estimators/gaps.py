"""Finding the columns in which a value's being missing tells of the outcome."""

import numpy as np
from scipy.special import expit, ndtr
from scipy.stats import false_discovery_control

from cardiorisk.common.privacy import SMALLEST_CELL
from cardiorisk.estimators.sample import Sample
from cardiorisk.predictors.base import Step
from cardiorisk.predictors.stack import Gaps

FALSE_DISCOVERY_RATE = 0.05
UNUSUAL_SHARE = 0.01  # of the training records: those with the most surprising gaps
ROWS = 20_000  # a gap that tells nothing in this many patients is not worth reading


def learn_gaps(sample: Sample, blind: Step) -> Gaps:
    """`blind` gives these patients' log-odds without reading any gap."""
    sample = sample.thinned(ROWS)
    missing = np.isnan(sample.X)
    counts = missing.sum(axis=0)
    counts[counts < SMALLEST_CELL] = 0
    surprise = np.log((len(sample) + 1) / (counts + 0.5))
    unusual = max(SMALLEST_CELL, int(UNUSUAL_SHARE * len(sample)))
    by_record = np.sort(missing @ surprise)
    columns = np.flatnonzero((counts > 0) & (counts <= len(sample) - SMALLEST_CELL))
    if columns.size:
        p_values = _p_values(sample, missing[:, columns], blind.apply(sample.X)[:, 0])
        columns = columns[false_discovery_control(p_values) < FALSE_DISCOVERY_RATE]
    # A record that lacks only one value that is read is usual, however rare that gap.
    most = max(by_record[-min(unusual, len(sample))], surprise[columns].max(initial=0))
    return Gaps(surprise=surprise, most_surprise=np.ceil(most * 10) / 10, columns=columns)


def _p_values(sample: Sample, missing: np.ndarray, log_odds: np.ndarray) -> np.ndarray:
    """Score tests within hospitals, so that a gap is not credited with marking a hospital."""
    weights, risk = sample.row_weights, expit(log_odds)
    marks, residual = missing.astype(float), sample.y - risk
    site = np.zeros(len(sample)) if sample.site is None else sample.site
    for each in np.unique(site):
        here = site == each
        marks[here] -= np.average(marks[here], axis=0, weights=weights[here])
        residual[here] -= np.average(residual[here], weights=weights[here])
    # The larger of the model's variance and the observed one, since few patients may have a gap.
    variance = np.maximum(
        (weights**2 * risk * (1 - risk)) @ marks**2, (weights * residual) ** 2 @ marks**2
    )
    score = (weights * residual) @ marks
    return 2 * ndtr(-np.abs(score) / np.sqrt(variance + 1e-12))


def with_gaps_drawn(sample: Sample, rng: np.random.Generator) -> np.ndarray:
    """`sample.X` with each gap filled from a random other patient, so that no tree can find it."""
    X = sample.X.copy()
    for values in X.T:
        missing = np.isnan(values)
        if missing.any() and not missing.all():
            values[missing] = rng.choice(values[~missing], missing.sum())
    return X
