"""Cox regression: a model to predict with, and hazard ratios with a test of their constancy."""

from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc

from cardiorisk.common.follow_up import FollowUp
from cardiorisk.estimators.hazards.causes import FittedScore, fit_incidence
from cardiorisk.estimators.hazards.likelihood import PartialLikelihood
from cardiorisk.estimators.newton import fit_newton, with_intercept
from cardiorisk.estimators.sample import Sample
from cardiorisk.predictors.hazard import LinearScore
from cardiorisk.predictors.incidence import Incidence

# Of each standardised coefficient. It weighs as much as one event, so it matters only where columns
# are collinear or a group has no events.
RIDGE_PRECISION = 1.0


def fit_cox(sample: Sample, follow_up: FollowUp) -> Incidence:
    """A Cox model of each cause on standardised columns. A missing value counts as the mean.

    Parameters
    ----------
    sample : Sample
        The training rows.
    follow_up : FollowUp

    Returns
    -------
    Incidence
    """
    design = with_intercept(sample.encoded.X)

    def fit_score(_: Sample, likelihood: PartialLikelihood, cause: int) -> FittedScore:
        fit = fit_newton(design, likelihood, RIDGE_PRECISION, tolerance=1e-4)
        score = LinearScore(
            encode=sample.encoder,
            coefficients=fit.coefficients,
            covariance=np.linalg.inv(fit.hessian),
        )
        return FittedScore(score, design, design @ fit.coefficients)

    return fit_incidence(sample, follow_up, fit_score)


class Proportionality(NamedTuple):
    """P-values of hazard ratios that stay the same over time."""

    by_term: np.ndarray
    overall: float


def proportionality_test(
    likelihood: PartialLikelihood, X: np.ndarray, coefficients: np.ndarray, covariance: np.ndarray
) -> Proportionality:
    """Grambsch and Therneau's (1994) test for a trend of the scaled Schoenfeld residuals.

    Time is taken as the events' ranks, so that a few late events cannot decide the test.

    Parameters
    ----------
    likelihood : PartialLikelihood
    X : ndarray of shape (n_rows, n_terms)
        With no intercept.
    coefficients, covariance : ndarray
        Of the fit.

    Returns
    -------
    Proportionality
    """
    residuals = X[likelihood.events] - likelihood.risk_set_means(X, X @ coefficients)
    times = likelihood.event_times
    ranks = (np.searchsorted(times, times) + np.searchsorted(times, times, side="right")) / 2
    trend, spread = (ranks - ranks.mean()) @ residuals, max(ranks.var(), 1e-12)
    scaled = covariance @ trend
    return Proportionality(
        by_term=chdtrc(1, scaled**2 / (np.diag(covariance) * spread)),
        overall=float(chdtrc(len(trend), trend @ scaled / spread)),
    )
