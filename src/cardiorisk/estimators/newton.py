"""Logistic regression with a Gaussian prior, by Newton's method."""

from typing import NamedTuple

import numpy as np
from scipy.special import expit

from cardiorisk.estimators.sample import weighted

MAX_STEPS = 60  # ten are usual; separated outcomes never converge
MAX_HALVINGS = 30  # of one step; by then it is a billionth of its length
BLOCK_ROWS = 4096  # few enough to stay in the cache


class LogisticFit(NamedTuple):
    """The posterior mode and the curvature there."""

    coefficients: np.ndarray
    hessian: np.ndarray  # of the penalised loss; its inverse is the coefficients' covariance
    loss: float  # negative log-likelihood plus penalty


def with_intercept(X: np.ndarray) -> np.ndarray:
    """`X` after a first column of ones."""
    return np.column_stack([np.ones(len(X)), X])


def weighted_gram(design: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """design' diag(weights) design, in blocks that stay in the cache."""
    gram = np.zeros((design.shape[1], design.shape[1]))
    roots = np.sqrt(weights).astype(design.dtype)[:, None]
    for start in range(0, len(design), BLOCK_ROWS):
        block = design[start : start + BLOCK_ROWS] * roots[start : start + BLOCK_ROWS]
        gram += block.T @ block
    return gram


def fit_logistic(
    design: np.ndarray,
    y: np.ndarray,
    precision: np.ndarray | float = 1e-8,
    *,
    mean: np.ndarray | float = 0.0,
    offset: np.ndarray | float = 0.0,
    weights: np.ndarray | None = None,
    start: np.ndarray | None = None,
    tolerance: float = 1e-9,
) -> LogisticFit:
    """Minimise the log loss plus (b - mean)' precision (b - mean) / 2.

    Parameters
    ----------
    design : ndarray of shape (n_rows, n_terms)
        It holds its own intercept column.
    y : ndarray of shape (n_rows,)
        Outcomes from 0 to 1.
    precision, mean : float or ndarray
        Of the normal prior. `precision` is a number, a diagonal or a matrix.
    offset : float or ndarray
        Added to each row's log-odds.
    weights : ndarray, optional
        Multiply each row's log loss.
    start : ndarray, optional
        The first coefficients; by default `mean`.
    tolerance : float
        Stop when a Newton step would lower the loss by less.

    Returns
    -------
    LogisticFit
        The coefficients, Hessian and loss.
    """
    width, events = design.shape[1], weighted(y, weights)
    penalty = np.asarray(precision) if np.ndim(precision) == 2 else np.eye(width) * precision

    def evaluate(coefficients: np.ndarray) -> tuple[np.ndarray, float]:
        scores = (design @ coefficients.astype(design.dtype)).astype(float) + offset
        distance = coefficients - mean
        softplus = np.log1p(np.exp(-np.abs(scores))) + np.maximum(scores, 0)
        log_loss = weighted(softplus, weights).sum() - scores @ events
        return scores, log_loss + distance @ penalty @ distance / 2

    coefficients = np.zeros(width) + (mean if start is None else start)
    scores, loss = evaluate(coefficients)
    for _ in range(MAX_STEPS):
        risk = expit(scores)
        residual = weighted(risk - y, weights).astype(design.dtype)
        gradient = residual @ design + penalty @ (coefficients - mean)
        hessian = weighted_gram(design, weighted(risk * (1 - risk) + 1e-12, weights)) + penalty
        step = np.linalg.solve(hessian, gradient)
        decrement = gradient @ step / 2
        if decrement < tolerance:
            return LogisticFit(coefficients - step, hessian, loss - decrement)
        for _ in range(MAX_HALVINGS):
            new_scores, new_loss = evaluate(coefficients - step)
            if new_loss < loss:
                break
            step /= 2
        else:
            break
        coefficients, scores, loss = coefficients - step, new_scores, new_loss
    return LogisticFit(coefficients, hessian, loss)
