"""How far the expected effects apply, as a whole and field by field: (13a), (13b)."""

import numpy as np
from scipy.special import expit, logit, softmax

from cardiorisk.estimators.additive.evidence import Evidence
from cardiorisk.estimators.additive.prior import (
    APPLYING_PROBABILITIES,
    APPLYING_SHARES,
    SHARED_FACTOR_SD,
    FieldPrior,
    Prior,
)

SET_ASIDE_BELOW = 0.5  # trust: the expected effect more probably does not apply than does


def updated_trust(prior: Prior, evidence: Evidence) -> np.ndarray:
    """For each field, the posterior probability that its expected effect applies (13b)."""
    mean = prior.mean
    log_factors = np.array(
        [
            _log_bayes_factor(prior, evidence, mean, field, trust)
            for field, trust in zip(prior.fields, prior.trust, strict=True)
        ]
    )
    shares = APPLYING_SHARES[:, None]
    by_field = np.logaddexp(np.log(shares) + log_factors, np.log1p(-shares))
    cases = softmax(np.log(APPLYING_PROBABILITIES) + by_field.sum(axis=1))
    return cases @ expit(logit(shares) + log_factors)


def _log_bayes_factor(
    prior: Prior, evidence: Evidence, mean: np.ndarray, field: FieldPrior, trust: float
) -> float:
    """For this field's effect applying against its not applying, with the others as they are."""
    # Its trust moves the prior only along its own terms and, through the shared factor, along the
    # other fields' mean. So the work is done in those few directions.
    expected = prior.expected[field.terms]
    directions = np.zeros((len(mean), len(expected) + 1))
    directions[:, -1] = mean
    directions[field.terms] = np.eye(len(expected), len(expected) + 1)
    within = Evidence(evidence.slope @ directions, directions.T @ evidence.curvature @ directions)

    def moments(trust: float) -> tuple[np.ndarray, np.ndarray]:
        centre = np.append(trust * expected, 1)
        covariance = SHARED_FACTOR_SD**2 * np.outer(centre, centre)
        covariance[:-1, :-1] += prior.field_covariance(field, trust)
        return centre, covariance

    centre, covariance = moments(trust)
    applies, does_not = (
        log_evidence_change(within, other - centre, wider - covariance)
        for other, wider in (moments(1), moments(0))
    )
    return applies - does_not


def log_evidence_change(evidence: Evidence, shift: np.ndarray, widening: np.ndarray) -> float:
    """What the log marginal likelihood gains when these are added to the prior's moments (13a)."""
    slope = evidence.slope - evidence.curvature @ shift
    ratio = np.eye(len(shift)) + widening @ evidence.curvature
    moved = shift @ (evidence.slope + slope)
    widened = slope @ np.linalg.solve(ratio, widening @ slope) - np.linalg.slogdet(ratio)[1]
    return float(moved + widened) / 2
