"""What a fitted method says of itself, and that it describes no single patient."""

import numpy as np
import pytest
from simulated import private_cohort

import cardiorisk as cr
from cardiorisk.methods.registry import EVERY, parse_method
from cardiorisk.methods.training import TrainingSet
from cardiorisk.predictors.bayes import Leaf
from cardiorisk.predictors.trees import Trees

COHORT = cr.load(private_cohort(150))
TRAINING = TrainingSet.of(COHORT)
LONE, CARRIER = 5123.0, -1


def with_single_patients():
    """An outlier, a column measured in three patients and a flag that two carry."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(120, 5))
    y = (X[:, 0] + rng.normal(size=120) > 0).astype(int)
    X[0, 1], X[3:, 3], X[:, CARRIER] = LONE, np.nan, np.arange(120) < 2
    y[:2] = 1
    return X, y


@pytest.mark.parametrize("name", ["recommended", "ensemble", "logistic", "naive-bayes", "nbtree"])
def test_a_column_known_in_a_few_patients_moves_no_risk(name):
    X, y = with_single_patients()
    fitted, changed = cr.method(name, quick=True).fit(X, y), X.copy()
    changed[:3, 3], changed[:, CARRIER] = 7, 1 - X[:, CARRIER]
    np.testing.assert_allclose(fitted.predict_proba(changed), fitted.predict_proba(X))


def test_no_knot_is_a_patients_value_or_lies_among_the_outer_few():
    X, y = with_single_patients()
    ramps = cr.method().fit(X, y).pipelines_[0][0].ramps
    for knots in (ramps.low, ramps.high):
        values = X[:, ramps.column]
        assert not (values == knots).any()
        assert min((values < knots).sum(axis=0).min(), (values > knots).sum(axis=0).min()) >= 5


@pytest.mark.parametrize("name", ["tree", "forest", "boosting", "adaboost"])
def test_every_leaf_holds_five_patients(name):
    X, y = with_single_patients()
    encode, trees, *_ = cr.method(name, quick=True).fit(X, y).pipelines_[0]
    assert isinstance(trees, Trees)
    assert np.unique(trees.leaves(encode.apply(X)), return_counts=True)[1].min() >= 5


def test_nbtrees_leaves_and_bands_hold_five_patients():
    rng = np.random.default_rng(0)
    X = np.column_stack([np.append([2, 2], rng.integers(2, size=298)), rng.normal(size=300)])
    tree = cr.method("nbtree").fit(X, (X[:, 0] == 1) ^ (X[:, 1] > 0)).pipelines_[0][0]
    sizes = [node.patients for node in tree.nodes if isinstance(node, Leaf)]
    assert len(sizes) > 1
    assert min(sizes) >= 5


@pytest.mark.parametrize("name", ["logistic", "cfs+logistic", "pca+logistic"])
@pytest.mark.parametrize("calibration", ["none", "sigmoid"])
def test_a_linear_models_equation_gives_its_risks(name, calibration):
    fitted = parse_method(name).fit(TRAINING)
    fitted.calibration = calibration
    equation, X = fitted.pipeline.equation(COHORT.codebook.columns), COHORT.matrix
    total = np.full(len(X), equation["intercept"])
    for each in equation["columns"]:
        values = X[:, list(COHORT.X).index(each["name"])]
        if each["per_unit"] is None:
            total += np.array(each["points"])[values.astype(int)]
        else:
            total += each["per_unit"] * values
    np.testing.assert_allclose(total, fitted.pipeline.log_odds(X), atol=1e-9)


def test_logistic_regression_counts_its_parameters_as_a_statistician_would():
    expected = sum(max(len(each.categories) - 1, 1) for each in COHORT.codebook.columns)
    assert parse_method("logistic").fit(TRAINING).pipeline.parameter_count == expected
    assert parse_method("winther").fit(TRAINING).pipeline.parameter_count == 0


def test_each_method_has_a_description_of_its_own():
    assert len({parse_method(name).describe(TRAINING) for name in EVERY}) == len(EVERY)


def test_the_description_says_directions_were_fixed_only_where_they_were(cleveland):
    recommended = parse_method("recommended")
    assert "directions were fixed" in recommended.describe(TrainingSet.of(cleveland))
    assert "directions" not in recommended.describe(TRAINING)
