"""Holding each field's expected direction, unless the data clearly contradict it: (19), (20)."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import lsq_linear

from cardiorisk.estimators.additive.expectation import Expectation

OVERRULING_Z = 3.5  # strict, because every stretch of every curve is tested


def required_signs(
    coefficients: np.ndarray,
    covariance: np.ndarray,
    prior_mean: np.ndarray,
    columns: np.ndarray,
    expectations: Sequence[Expectation | None],
) -> np.ndarray:
    """The sign that each coefficient must have, or 0. `columns` holds each main term's column."""
    signs = np.zeros(len(coefficients))
    for column, expected in enumerate(expectations):
        mains = np.flatnonzero(columns == column)
        if expected is not None and mains.size:
            at, sign = mains + 1, np.sign(prior_mean[mains])
            if not _is_overruled(
                sign * coefficients[at], covariance[np.ix_(at, at)], expected.firm
            ):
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
