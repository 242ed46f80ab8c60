"""Censored follow-up as a yes-or-no sample, so that any classifier can learn the risk by then."""

from dataclasses import replace

import numpy as np
from scipy.special import chdtrc

from cardiorisk.common.follow_up import CENSORED, LEAST_UNCENSORED, FollowUp, rows_of_enough
from cardiorisk.estimators.hazards.cox import RIDGE_PRECISION
from cardiorisk.estimators.hazards.likelihood import PartialLikelihood
from cardiorisk.estimators.newton import fit_newton
from cardiorisk.estimators.sample import Sample

UNEVEN_BELOW = 0.001  # the p-value at which the predictors are taken to tell who leaves


def training_weights(sample: Sample, follow_up: FollowUp) -> np.ndarray:
    """Censoring weights by Kaplan-Meier or, if the predictors clearly tell who leaves, by Cox."""
    has_left = ~follow_up.is_known
    if not has_left.any():
        return follow_up.weights
    # An event comes before a censoring at the same time.
    turn = 2 * follow_up.table.position + (follow_up.cause == CENSORED)
    leaving, X = PartialLikelihood(turn, has_left), sample.encoded.X[:, sample.is_contrast]
    fit = fit_newton(X, leaving, RIDGE_PRECISION, tolerance=1e-3)
    gain = leaving.loss(np.zeros(len(X))) - fit.loss
    if not chdtrc(X.shape[1], max(2 * gain, 0)) < UNEVEN_BELOW:
        return follow_up.weights
    uncensored = np.exp(-leaving.expected(X @ fit.coefficients))
    return follow_up.is_known / np.maximum(uncensored, LEAST_UNCENSORED)


def sample_at_horizon(sample: Sample, follow_up: FollowUp, rng: np.random.Generator) -> Sample:
    """Each patient as many times as their censoring weight, rounded up or down at random.

    Most learners take no weights, but all take rows. Whoever left before the horizon is left out,
    and everybody else is there at least once. Rounding is systematic, in order of outcome and time,
    so each outcome keeps its total weight to within one row. A patient's copies share a group, so
    no inner split separates them.

    Parameters
    ----------
    sample : Sample
        The training rows.
    follow_up : FollowUp
        Theirs. The weights are learnt from these rows alone.
    rng : Generator

    Returns
    -------
    Sample
    """
    known = follow_up.is_known
    weights, event = training_weights(sample, follow_up)[known], follow_up.event[known]
    order, copies = np.lexsort((rng.random(len(event)), weights, event)), np.empty_like(event)
    copies[order] = np.diff(np.floor(np.cumsum(weights[order]) + rng.random()), prepend=0)
    discreet = replace(sample, groups=sample.group_codes).rows(known).without_rare_values()
    # Copies must not make a few patients pass for enough to describe.
    discreet = replace(discreet, y=event, smallest_cell=rows_of_enough(copies))
    return discreet.rows(np.repeat(np.arange(len(event)), copies))
