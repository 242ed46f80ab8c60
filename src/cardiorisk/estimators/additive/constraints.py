"""Holding each field's expected direction, unless the data clearly contradict it: (19), (20)."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import lsq_linear

from cardiorisk.estimators.additive.expectation import Expectation
from cardiorisk.estimators.additive.prior import Prior
from cardiorisk.estimators.additive.trust import SET_ASIDE_BELOW

OVERRULING_Z = 3.5  # strict, because every stretch of every curve is tested


def required_signs(
    coefficients: np.ndarray,
    covariance: np.ndarray,
    prior: Prior,
    expectations: Sequence[Expectation | None],
) -> np.ndarray:
    """The sign that each coefficient must have, or 0."""
    signs = np.zeros(len(coefficients))
    for field, trust in zip(prior.fields, prior.trust, strict=True):
        at = slice(field.terms.start + 1, field.terms.stop + 1)  # after the intercept
        sign, expected = np.sign(prior.expected[field.terms]), expectations[field.column]
        firm = expected is not None and expected.firm
        is_overruled = _is_overruled(sign * coefficients[at], covariance[at, at], firm)
        is_reversed = trust < SET_ASIDE_BELOW and sign @ coefficients[at] < 0
        if not is_overruled and not is_reversed:
            signs[at] = sign
    return signs


def constrained_mode(mode: np.ndarray, hessian: np.ndarray, signs: np.ndarray) -> np.ndarray:
    """The most probable coefficients that have these signs, where a sign is not 0 (20)."""
    if (mode * signs >= 0).all():
        return mode
    root = np.linalg.cholesky(hessian).T
    bounds = np.where(signs > 0, 0, -np.inf), np.where(signs < 0, 0, np.inf)
    return np.clip(lsq_linear(root, root @ mode, bounds, method="bvls").x, *bounds)


def _is_overruled(signed_heights: np.ndarray, covariance: np.ndarray, firm: bool) -> bool:
    """Whether the whole curve, or unless it is firm any stretch of it, runs backward (19)."""
    pieces = np.arange(len(signed_heights))
    stretches = np.array(
        [(pieces >= start) & (pieces <= stop) for start in pieces for stop in pieces[start:]], float
    )
    stretches = np.ones((1, len(pieces))) if firm else stretches
    errors = np.sqrt(np.einsum("ij,jk,ik->i", stretches, covariance, stretches))
    return bool((stretches @ signed_heights < -OVERRULING_Z * errors).any())
