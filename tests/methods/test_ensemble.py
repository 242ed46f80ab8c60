from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit
from sklearn.metrics import roc_auc_score

import cardiorisk as cr
from cardiorisk.estimators.sample import Sample
from cardiorisk.methods.registry import parse_method
from cardiorisk.methods.training import TrainingSet
from cardiorisk.predictors.pipeline import Pipeline


def fitted(X, y, name="ensemble", site=None, **options):
    return Pipeline(cr.method(name, **options).fit(X, y, site=site).pipelines_[0])


def skipped_when_sick(effect=2.0, rows=3000):
    """Column 0 is left unmeasured in a quarter of the patients, who are sicker by `effect`."""
    rng = np.random.default_rng(0)
    X, skipped = rng.normal(size=(rows, 6)), rng.random(rows) < 0.25
    y = rng.binomial(1, expit(X[:, 1] + 0.5 * X[:, 2] + effect * skipped - 1.5))
    X[skipped, 0] = np.nan
    return X, y


def lead(X, y, patients=800):
    ours, plain = (
        roc_auc_score(y[patients:], fitted(X[:patients], y[:patients], name).risk(X[patients:]))
        for name in ("ensemble", "recommended")
    )
    return ours - plain


def test_it_finds_an_interaction_that_recommended_cannot():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(3000, 5))
    assert lead(X, rng.binomial(1, expit(X[:, 0] + 2 * X[:, 1] * X[:, 2]))) > 0.08


def test_it_loses_little_where_the_truth_is_additive():
    assert lead(*skipped_when_sick(effect=0)) > -0.01


def test_it_learns_from_informative_gaps_and_says_so():
    X, y = skipped_when_sick()
    assert lead(X, y) > 0.05
    pipeline = fitted(X[:800], y[:800])
    assert pipeline.gap_columns == [0]
    assert (pipeline.gaps_read(X) == np.isnan(X)).all()


def test_gaps_that_tell_nothing_or_only_the_hospital_are_not_read():
    X, y = skipped_when_sick(effect=0, rows=800)
    assert fitted(X, y).gap_columns == []
    X, y = skipped_when_sick(rows=800)
    pipeline = fitted(X, y, site=np.isnan(X[:, 0]))
    assert pipeline.gap_columns == []
    unmeasured = X[np.isnan(X[:, 0])]
    drawn = np.column_stack(
        [np.random.default_rng(0).normal(size=len(unmeasured)), unmeasured[:, 1:]]
    )
    assert pipeline.risk(unmeasured).mean() == pytest.approx(pipeline.risk(drawn).mean(), abs=0.03)


def test_a_value_not_entered_is_not_taken_for_one_not_measured():
    X, y = skipped_when_sick(rows=800)
    pipeline, few, most = fitted(X, y), X.copy(), X.copy()
    few[:, [0, 3, 4, 5]] = most[:, [0, 5]] = np.nan
    np.testing.assert_allclose(pipeline.risk(few), fitted(X, y, "recommended").risk(few))
    assert not pipeline.gaps_read(most).any()
    assert pipeline.risk(most).mean() == pytest.approx(y.mean(), abs=0.04)


@pytest.mark.parametrize("calibration", ["auto", "sigmoid", "isotonic"])
def test_reasons_sum_to_the_risk_and_credit_the_gap(calibration):
    X, y = skipped_when_sick(rows=600)
    pipeline = fitted(X, y, calibration=calibration, quick=True)
    X = X[:40].copy()
    X[30:, 3:5] = np.nan
    found = pipeline.explain(X, reasons=True).contributions
    baseline = pipeline.log_odds(np.full((1, 6), np.nan))
    np.testing.assert_allclose(baseline + found.sum(axis=1), logit(pipeline.risk(X)), atol=1e-7)
    read = pipeline.gaps_read(X)
    assert np.median(found[read]) > 0.7
    assert not found[np.isnan(X) & ~read].any()


def test_weights_reach_every_member():
    rng = np.random.default_rng(0)
    X, counts = rng.normal(size=(1000, 3)), rng.random(1000) < 0.5
    y = rng.binomial(1, expit(2 * X[:, 0] * np.where(counts, 1, -1)))
    sample = Sample(X, y, np.zeros(3, dtype=int))
    training = TrainingSet(replace(sample, weights=np.where(counts, 1, 0.01)), ("",) * 3)
    (stack,) = parse_method("ensemble").fit(training).steps
    members = [stack.apply(X), *(each.apply(stack.encode.apply(X)) for each in stack.forests)]
    assert all(np.corrcoef(each[:, 0], X[:, 0])[0, 1] > 0.8 for each in members)


def test_a_saved_model_reads_the_same_gaps(tmp_path):
    X, y = skipped_when_sick(rows=400)
    table = pd.DataFrame(X.round(2)).add_prefix("marker_")
    study = cr.study(table.assign(disease=y), ["ensemble"], quick=True, folds=2, jobs=1)
    study.model.save(tmp_path / "m")
    model = cr.load_model(tmp_path / "m")
    assert model.engine.pipeline.gap_columns == [0]
    np.testing.assert_allclose(
        model.predict(table)["risk"], fitted(table, y, quick=True).risk(X.round(2))
    )
