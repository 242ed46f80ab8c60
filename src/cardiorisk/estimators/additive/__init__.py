"""The Bayesian additive logistic model, with a file for each stage of its fit.

Numbers in brackets, such as (4), are the equations of docs/recommended.md.
"""

from cardiorisk.estimators.additive.estimator import AdditiveLogistic
from cardiorisk.estimators.additive.expectation import Expectation

__all__ = ["AdditiveLogistic", "Expectation"]
