import numpy as np
import patsy
import pytest
import statsmodels.api as sm
from scipy.special import expit, logit

from cardiorisk.cohort.outcome import Outcome
from cardiorisk.metrics.calibration import observed_over_expected, smooth_calibration
from cardiorisk.metrics.curves import decision_curves
from cardiorisk.metrics.heldout import HeldOut
from cardiorisk.metrics.rule_out import cross_fitted_thresholds, rule_out_threshold


def held_out(y, folds=1):
    rows = np.arange(len(y))
    return HeldOut(rows, 0 * rows, rows % folds, rows, None, Outcome(np.asarray(y)))


def test_the_smooth_curve_is_a_natural_spline_with_a_robust_band():
    rng = np.random.default_rng(0)
    x = rng.normal(-0.5, 1.3, 1500)
    y = rng.binomial(1, expit(0.6 * x + 0.2 * x**2 - 0.5))
    curve = smooth_calibration(held_out(y), expit(x))
    first, *inner, last = np.quantile(x, [0.05, 0.35, 0.65, 0.95])

    def basis(values):
        return patsy.cr(values, knots=inner, lower_bound=first, upper_bound=last)

    fit = sm.GLM(y, basis(x), sm.families.Binomial()).fit(cov_type="HC0")
    expected = fit.get_prediction(basis(logit(curve["predicted"]))).summary_frame()
    for ours, theirs in (("observed", "mean"), ("low", "mean_ci_lower"), ("high", "mean_ci_upper")):
        assert curve[ours] == pytest.approx(expected[theirs].to_numpy(), abs=1e-4)


def test_no_curve_is_drawn_through_a_few_events_or_one_risk():
    y = np.arange(200) % 2
    assert smooth_calibration(held_out(y), np.full(200, 0.4)) is None
    assert (
        smooth_calibration(held_out(y * (np.arange(200) < 20)), np.linspace(0.1, 0.9, 200)) is None
    )


def test_observed_over_expected_is_a_robust_poisson_intercept():
    rng = np.random.default_rng(1)
    risk = rng.uniform(0.02, 0.5, 800)
    y = rng.binomial(1, 1.4 * risk)
    fit = sm.GLM(y, np.ones(800), sm.families.Poisson(), exposure=risk).fit(cov_type="HC0")
    found = observed_over_expected(held_out(y), risk)
    assert list(found.values()) == pytest.approx(np.exp([*fit.params, *fit.conf_int()[0]]), 1e-4)


def test_a_risk_at_a_decision_threshold_is_positive():
    held = held_out([1, 0] * 10)
    for threshold in np.arange(1, 90) / 100:
        held.risks["m"] = np.where(held.outcome.event, float(f"{threshold:.2f}"), 0)
        curves = decision_curves(held, ["m"])
        assert curves["net_benefit"]["m"][curves["thresholds"].index(threshold)] == 0.5


def test_the_rule_out_threshold_reaches_its_sensitivity_and_is_reported_honestly():
    rng = np.random.default_rng(2)
    reached, reported = [], []
    for _ in range(300):
        held, risk = held_out(np.ones(130, dtype=int), folds=5), rng.uniform(size=130)
        reached.append(1 - rule_out_threshold(held, risk))
        reported.append(np.mean(risk >= cross_fitted_thresholds(held, risk)))
    assert 0.95 <= np.mean(reached) < 0.96
    assert np.mean(reported) == pytest.approx(np.mean(reached), abs=0.005)
