"""Cox regression against other libraries, and both hazard models against true risks."""

import numpy as np
import pandas as pd
import pytest
from followed import followed

from cardiorisk.common.follow_up import COMPETING, EVENT, FollowUp
from cardiorisk.common.numerics import Z, expit, logit
from cardiorisk.estimators import AdditiveLogistic
from cardiorisk.estimators.hazards.additive import fit_additive_hazards
from cardiorisk.estimators.hazards.cox import fit_cox, proportionality_test
from cardiorisk.estimators.hazards.likelihood import PartialLikelihood
from cardiorisk.estimators.newton import fit_newton
from cardiorisk.estimators.sample import Sample

PREDICTORS = ["a", "b", "flag"]


def fit_additive(sample, follow_up):
    learners = dict.fromkeys((EVENT, COMPETING), AdditiveLogistic())
    return fit_additive_hazards(learners, sample, follow_up)


def matrix(cohort):
    return pd.get_dummies(cohort.predictors, drop_first=True).to_numpy(dtype=float)


def fitted(fit, X, follow_up, site=None):
    return fit(Sample(X, follow_up.event, np.zeros(X.shape[1], int), site=site), follow_up)


def plain_cox(X, time, is_event):
    X, likelihood = X - X.mean(axis=0), PartialLikelihood(time, is_event)
    fit = fit_newton(X, likelihood)
    covariance = np.linalg.inv(fit.hessian)
    return fit, covariance, proportionality_test(likelihood, X, fit.coefficients, covariance)


def test_cox_with_ties_matches_statsmodels(patients, reference):
    columns = patients[PREDICTORS], patients["month"], patients["status"] == 1
    fit, covariance, _ = plain_cox(*(each.to_numpy() for each in columns))
    assert fit.coefficients == pytest.approx(reference["coefficients"])
    assert np.sqrt(np.diag(covariance)) == pytest.approx(reference["errors"], rel=1e-4)
    assert -fit.loss == pytest.approx(reference["log_likelihood"])


def test_risks_match_scikit_survival_and_proportionality_lifelines(patients, reference):
    X, is_event = patients[PREDICTORS].to_numpy(), (patients["status"] == 1).to_numpy()
    time = patients["month"].to_numpy() - np.arange(len(X)) / 1000
    model = fitted(fit_cox, X, FollowUp(time, is_event.astype(int), reference["horizon"]))
    assert expit(model.apply(X[:8]))[:, 0] == pytest.approx(reference["ridge_risks"], abs=1e-5)
    found = plain_cox(X, time, is_event)[2]
    assert found.by_term == pytest.approx(reference["proportionality"], abs=1e-4)


def test_proportionality_finds_an_effect_that_fades():
    rng = np.random.default_rng(0)
    X = rng.integers(2, size=(600, 2)).astype(float)
    time = rng.weibull(np.where(X[:, 0], 0.6, 1.5))
    found = plain_cox(X, time, np.ones(600, bool))[2]
    assert found.by_term[0] < 1e-6 < 0.05 < found.by_term[1]
    assert found.overall < 1e-6


@pytest.mark.parametrize("competing", [False, True])
@pytest.mark.parametrize("fit", [fit_cox, fit_additive])
def test_risks_are_near_the_truth_at_any_horizon_and_intervals_cover(fit, competing):
    new, errors, covered = followed(500, 99, competing), [], []
    for seed in range(8):
        cohort = followed(4000, seed, competing)
        model = fitted(fit, matrix(cohort), cohort.follow_up())
        for horizon in (1.0, 5.0, 8.3):
            log_odds, error, _ = model.at(horizon).explain(matrix(new), reasons=False)
            errors.append(np.abs(expit(log_odds) - new.true_risk(horizon)).mean())
            covered.append(np.abs(log_odds - logit(new.true_risk(horizon))) < Z * error)
    assert np.reshape(errors, (-1, 3)).mean(axis=0).max() < 0.02
    assert 0.9 < np.mean(covered) < 0.998


def test_many_columns_bring_an_interaction_only_where_there_is_one():
    rng, errors = np.random.default_rng(0), []
    for product in (0, 0, 0, 0.4):
        X = rng.normal(size=(4000, 10))
        hazard = 0.08 * np.exp(X[:, :4] @ [0.6, -0.5, 0.4, 0.2] + product * X[:, 0] * X[:, 1])
        time, leaving = rng.exponential(1 / hazard), rng.exponential(12, 4000)
        model = fitted(
            fit_additive, X, FollowUp(np.minimum(time, leaving), (time < leaving) * 1, 5)
        )
        pairs = model.event.score.part_columns.T[10:].tolist()
        assert {tuple(each) for each in pairs} == ({(0, 1)} if product else set())
        errors.append(np.abs(expit(model.apply(X))[:, 0] + np.expm1(-5 * hazard)).mean())
    assert np.mean(errors[:3]) < 0.02


def test_curves_follow_a_bend_that_cox_cannot():
    cohort = followed(4000, bend=0.8)
    X, truth = matrix(cohort), cohort.true_risk()
    additive, cox = (
        np.abs(expit(fitted(fit, X, cohort.follow_up()).apply(X))[:, 0] - truth).mean()
        for fit in (fit_additive, fit_cox)
    )
    assert additive < 0.025 < 0.05 < cox


@pytest.mark.parametrize("competing", [False, True])
def test_unknown_values_give_the_mean_risk_of_such_patients(competing):
    cohort = followed(12_000, 1, competing)
    X, truth = matrix(cohort), cohort.true_risk()
    gappy = np.where(np.random.default_rng(0).random(X.shape) < 0.3, np.nan, X)
    model = fitted(fit_additive, gappy, cohort.follow_up())
    assert np.abs(expit(model.apply(X))[:, 0] - truth).mean() < 0.02
    sex_alone = np.where(np.arange(X.shape[1]) == 4, X, np.nan)
    for sex in (0, 1):
        risk = expit(model.apply(sex_alone[X[:, 4] == sex][:1])).item()
        assert risk == pytest.approx(truth[X[:, 4] == sex].mean(), abs=0.015)


def test_risks_hold_across_hospitals_that_differ():
    cohort, rng = followed(8000, 2), np.random.default_rng(0)
    site = rng.integers(12, size=8000)
    ratio = cohort.event_ratio * np.exp(np.linspace(-1.2, 1.2, 12))[site]
    time = rng.exponential(12 / ratio)
    follow_up = FollowUp(np.minimum(time, 8), (time < 8).astype(int), 5.0)
    risk = expit(fitted(fit_additive, matrix(cohort), follow_up, site).apply(matrix(cohort)))[:, 0]
    for fifth in np.array_split(np.argsort(risk), 5):
        assert risk[fifth].mean() == pytest.approx(follow_up.event[fifth].mean(), abs=0.03)


@pytest.mark.parametrize("fit", [fit_cox, fit_additive])
def test_reasons_add_up_and_risk_never_falls_with_time(fit):
    cohort = followed(800, competing=True)
    X = matrix(cohort)
    model = fitted(fit, X, cohort.follow_up())
    X = np.where(np.random.default_rng(0).random(X.shape) < 0.3, np.nan, X)
    log_odds, _, reasons = model.explain(X, reasons=True)
    assert log_odds == pytest.approx(model.apply(X)[:, 0])
    assert reasons.sum(axis=1) + model.apply(X[:1] * np.nan).item() == pytest.approx(log_odds)
    assert not reasons[np.isnan(X)].any()
    assert np.diff(model.risks(X, np.linspace(0.01, model.longest_horizon, 50))).min() > -1e-12


@pytest.mark.parametrize("fit", [fit_cox, fit_additive])
def test_separation_copied_columns_and_a_lone_competing_event_give_finite_risks(fit):
    time = np.arange(60.0)
    cause = np.where(time < 20, EVENT, 0) + COMPETING * (time == 41)
    X = np.column_stack([-time, -time, time < 20, np.ones(60)])
    model = fitted(fit, X, FollowUp(time, cause, 30.0))
    log_odds, error, _ = model.explain(X, reasons=False)
    assert np.isfinite([log_odds, error]).all()
    assert log_odds[0] > 0 > log_odds[-1]
    assert not model.competing.score.coefficients.any()
    assert len(model.competing.times) == 1
    model.check(4)
