"""Weights against repeated rows and against scikit-learn."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.preprocessing import StandardScaler

from cardiorisk.estimators import AdditiveLogistic, Expectation, Logistic, NaiveBayes

EXPECTED = AdditiveLogistic([Expectation(0.5, (-1, 1)), None, None, None])


def cohort(rows):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(rows, 3)), columns=["a", "b", "c"])
    site = rng.integers(3, size=rows)
    y = rng.binomial(1, expit(X["a"] + 2 * X["a"] * X["b"] + site - 1))
    X["c"] = (X["c"] + X["a"]).where(rng.random(rows) < 0.7)
    X["scan"] = ["rare", *rng.choice(["clear", "spot", "shadow"], rows - 1)]
    return X, y, site, np.append(0, rng.integers(4, size=rows - 1))


@pytest.mark.parametrize("rows", [150, 1300])  # the larger passes 1,500 patients only by weight
@pytest.mark.parametrize("estimator", [Logistic(), NaiveBayes(), EXPECTED], ids=type)
def test_whole_weights_equal_repeated_rows(estimator, rows):
    X, y, site, weights = cohort(rows)
    again = np.repeat(np.arange(rows), weights)
    weighted = clone(estimator).fit(X, y, weights, site=site)
    repeated = clone(estimator).fit(X.iloc[again], y[again], site=site[again])
    np.testing.assert_allclose(weighted.predict_proba(X), repeated.predict_proba(X), atol=1e-8)


def test_weights_count_toward_interactions():
    X, y, _, weights = cohort(1300)
    plain, weighted = (clone(EXPECTED).fit(X, y, each).pipelines_[0][0] for each in (None, weights))
    assert plain.second.max() < 0 <= weighted.second.max()


def test_fractional_weights_match_scikit_learns():
    X, y, _, _ = cohort(300)
    X, weights = X[["a", "b"]], np.random.default_rng(1).exponential(size=300)
    scaled = StandardScaler().fit_transform(X, sample_weight=weights)
    ridge = LogisticRegression(tol=1e-9).fit(scaled, y, 0.1 * weights)  # as C = 0.1
    ours = Logistic(C=0.1).fit(X, y, weights)
    np.testing.assert_allclose(ours.predict_proba(X), ridge.predict_proba(scaled), atol=1e-5)
    ours, theirs = (each.fit(X, y, weights) for each in (NaiveBayes(), GaussianNB()))
    np.testing.assert_allclose(ours.predict_proba(X), theirs.predict_proba(X), atol=1e-6)
