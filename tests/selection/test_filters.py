import numpy as np
import pytest
import statsmodels.api as sm
from simulated import planted

from cardiorisk.data.builtin import bundled
from cardiorisk.selection import CFSSelector, PValueSelector

COMPLETE = bundled("cleveland").dropna()
X, y = COMPLETE.drop(columns="num"), COMPLETE["num"] > 0


@pytest.mark.parametrize("name", ["cleveland", "statlog"])
def test_cfs_picks_wekas_subset(name):
    table = bundled(name)
    chosen = CFSSelector().fit(table.drop(columns="num"), table["num"] > 0).get_feature_names_out()
    assert list(chosen) == ["cp", "restecg", "thalach", "exang", "oldpeak", "ca", "thal"]


def test_p_values_and_odds_ratios_match_statsmodels():
    ours = PValueSelector(enter=1, remove=1).fit(X, y).summary_
    theirs = sm.Logit(y, sm.add_constant(X)).fit(disp=0)
    np.testing.assert_allclose(ours["p"], theirs.pvalues[1:], atol=1e-5)
    np.testing.assert_allclose(ours[["low", "high"]], np.exp(theirs.conf_int()[1:]), rtol=1e-4)


def test_stepwise_stops_where_its_rules_say():
    kept = list(PValueSelector().fit(X, y).get_feature_names_out())
    full = sm.Logit(y, sm.add_constant(X[kept])).fit(disp=0)
    assert full.pvalues[1:].max() < 0.1
    for other in X.columns.difference(kept):
        assert sm.Logit(y, sm.add_constant(X[[*kept, other]])).fit(disp=0).pvalues[other] > 0.05


def test_a_perfect_predictor_is_kept_with_a_finite_ratio():
    values, outcome = planted(0, signal=2, noise=3)
    values[:, 4] = outcome
    fitted = PValueSelector().fit(values, outcome)
    assert fitted.get_support()[4]
    assert fitted.summary_["separated"].all()
    assert fitted.summary_["high"].max() < 1e9
