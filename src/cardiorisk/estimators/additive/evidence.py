"""MacKay's (1992) evidence update, which widens the prior where the data insist: (11)-(13)."""

import numpy as np

from cardiorisk.estimators.additive.prior import Prior
from cardiorisk.estimators.newton import LogisticFit

# Weights are counted in well-determined parameters. A component has only one or a few, too few to
# estimate a variance, so it is drawn toward the pooled variance of its kind, and that toward 1.
POOLING_WEIGHT = {"field": 4.0, "unknown": 2.0, "bend": 1.5}
HYPERPRIOR_WEIGHT = 4
MOST_POOLED_RATIO = 10  # to its variance, so that one strong column does not widen all the others


def updated_variances(
    prior: Prior, fit: LogisticFit, mean: np.ndarray, precision: np.ndarray
) -> np.ndarray:
    """The components' next variances, given a fit under the joint prior `mean` and `precision`."""
    squares, determined = _component_statistics(prior, fit, mean, precision)
    capped = np.minimum(squares, MOST_POOLED_RATIO * prior.variances)
    kinds = np.array([each.kind for each in prior.components])
    variances = np.empty(len(kinds))
    for kind, weight in POOLING_WEIGHT.items():
        # Many idle columns show that the next is probably idle too.
        these = kinds == kind
        total = determined[these].sum() + HYPERPRIOR_WEIGHT
        pooled = (capped[these].sum() + HYPERPRIOR_WEIGHT) / total  # (12)
        variances[these] = (squares[these] + weight * pooled) / (determined[these] + weight)  # (13)
    return variances


def _component_statistics(
    prior: Prior, fit: LogisticFit, mean: np.ndarray, precision: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each component's squared posterior mean, and its well-determined parameters (11)."""
    gradient = precision @ (fit.coefficients - mean)
    marginal_precision = precision - precision @ np.linalg.solve(fit.hessian, precision)
    squares, determined = np.zeros((2, len(prior.components)))
    for at, (first, loadings, _) in enumerate(prior.components):
        block = slice(first + 1, first + 1 + len(loadings))  # after the intercept
        variance = prior.variances[at]
        squares[at] = np.sum((variance * gradient[block] @ loadings) ** 2)
        determined[at] = variance * np.sum(loadings * (marginal_precision[block, block] @ loadings))
    return squares, determined
