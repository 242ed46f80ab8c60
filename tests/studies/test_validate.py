import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit
from simulated import private_cohort
from sklearn.metrics import roc_auc_score

import cardiorisk as cr
from cardiorisk.data.builtin import bundled


def coded(table):
    return table.assign(
        sex=table["sex"].map({"male": 1, "female": 2}), disease=table["disease"] + 1
    )


TRAINING, NEW = coded(private_cohort(300)), coded(private_cohort(3000, seed=1))


@pytest.fixture(scope="module")
def own():
    return cr.study(cr.load(TRAINING, positive=2), ["recommended"], quick=True, jobs=1).model


def test_new_patients_are_read_as_the_training_file_was(own):
    result = cr.validate(NEW, own)
    assert result.results["is_external"]
    expected = roc_auc_score(NEW["disease"] == 2, own.predict(NEW)["risk"])
    assert result.results["metrics"]["auroc"]["value"] == pytest.approx(expected)


def test_the_training_table_is_no_external_test(own):
    result = cr.validate(TRAINING.iloc[::-1, ::-1], own)
    assert not result.results["is_external"]
    assert "not an external test" in result.report
    assert "The model holds here" not in result.report


def test_public_training_patients_are_no_external_test(cleveland):
    model = cr.study(cleveland, ["recommended"], quick=True, jobs=1).model
    assert not cr.validate("statlog", model).results["is_external"]
    assert not cr.validate(bundled("kaggle-1025"), model).results["is_external"]
    assert cr.validate("hungary", model).results["is_external"]
    assert not cr.validate("hungary", cr.recalibrate("hungary", model)).results["is_external"]


def test_a_column_in_other_codes_stops_the_validation():
    with pytest.raises(cr.InputError, match=r"(?s)Which code is male in 'sex'.*`codebook`"):
        cr.validate(NEW, positive=2)


def test_a_new_prevalence_follows_the_formula(model, tmp_path):
    patient = {"age": 60, "sex": "female", "angina_criteria": 3}
    cr.recalibrate(model=model.at_prevalence(0.459), prevalence=0.15).save(tmp_path / "m")
    moved = cr.load_model(tmp_path / "m")
    assert moved.risk(patient) == pytest.approx(
        expit(logit(model.risk(patient)) + logit(0.15) - logit(508 / 918))
    )
    assert expit(logit(0.6) + moved.specification.recalibrations[-1].intercept) == pytest.approx(
        0.2378, abs=1e-4
    )
    assert "15%" in moved.describe()["setting"]


def test_local_outcomes_mend_intercept_and_slope(model):
    table = private_cohort(6000).drop(columns="disease")
    table["disease"] = np.random.default_rng(0).binomial(
        1, expit(0.7 * logit(model.predict(table)["risk"]) - 1)
    )
    line = cr.recalibrate(table, model).specification.recalibrations[0]
    assert (line.intercept, line.slope) == pytest.approx((-1, 0.7), abs=0.1)
    assert cr.recalibrate(table[:150], model).specification.recalibrations[0].slope == 1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "either"),
        ({"data": "hungary", "prevalence": 0.1}, "not both"),
        ({"prevalence": 15}, "0.15 for 15%"),
        ({"data": private_cohort(6)}, "at least 5"),
        ({"data": pd.DataFrame({"x": [1, 5, 2], "disease": [0, 1, 0]})}, "None of the columns"),
    ],
)
def test_a_recalibration_that_cannot_work_is_refused(options, message):
    with pytest.raises(cr.InputError, match=message):
        cr.recalibrate(**options)


def test_codes_that_the_audit_finds_are_missing_for_the_model_too(own):
    risks = [
        cr.validate(NEW.assign(marker=NEW["marker"].where(NEW.index > 50, gap)), own).predictions[
            "recommended"
        ]
        for gap in (-999, np.nan)
    ]
    assert risks[0].equals(risks[1])


def test_dropping_a_column_does_not_make_the_training_table_external(own):
    assert not cr.validate(TRAINING, own, drop="marker").results["is_external"]


def test_a_model_refitted_to_another_outcome_takes_its_name():
    table = private_cohort().rename(columns={"disease": "TenYearCHD"})
    assert cr.recalibrate(table).outcome == "TenYearCHD = 1"


def test_a_handful_of_patients_gets_no_verdict_and_fewer_get_no_report(own):
    few = pd.concat([NEW[NEW["disease"] == each][:3] for each in (1, 2)])
    assert cr.validate(few, own).results["verdict"] == "undecided"
    with pytest.raises(cr.InputError, match="at least 5 patients"):
        cr.validate(few[1:5], own)
