"""The small invented files in ../shared/cases, each against the result that its README gives."""

import shlex

import numpy as np
import pandas as pd
import pytest
from simulated import codes

import cardiorisk as cr
from cardiorisk.common.questions import QuestionsError


@pytest.fixture(scope="module")
def cases(shared):
    return shared.parent / "cases"


def quick_study(path, method, **options):
    return cr.study(path, method, save=method, quick=True, repeats=1, jobs=1, **options)


@pytest.mark.parametrize(
    ("file", "patients", "doubtful", "auroc"),
    [
        ("visits.csv", 150, "", 0.5),
        ("visits-text-id.csv", 150, "", 0.5),
        ("oversampled.csv", 500, "", 0.65),
        ("three-arteries.csv", 400, "LAD LCX RCA", 0.72),
        ("severe-subset.csv", 400, "three_vessel", 0.72),
        ("strong-marker.csv", 400, "hs_troponin", 0.71),
    ],
)
def test_a_leak_does_not_inflate_the_figure(cases, file, patients, doubtful, auroc):
    cohort = cr.load(cases / file)
    assert cohort.patients == patients
    assert [each.column.source for each in cohort.doubtful] == doubtful.split()
    method = "logistic" if doubtful else "forest"  # only a forest learns rows by heart
    results = quick_study(cohort, method).results
    assert results["methods"][method]["auroc"]["value"] == pytest.approx(auroc, abs=0.06)
    if doubtful:
        assert results["with_doubtful"]["auroc"]["value"] > 0.83


@pytest.mark.parametrize(
    ("file", "answer"),
    [
        ("history-as-outcome.csv", "target='stroke'"),
        ("nyha-class.csv", "target='died'"),
        ("graded-outcome.csv", "positive='3,4'"),
    ],
)
def test_an_unclear_outcome_is_asked(cases, file, answer):
    with pytest.raises(QuestionsError, match=answer):
        cr.load(cases / file)


def test_survey_codes(cases):
    cohort = cr.load(cases / "survey-codes.csv", positive=1)
    table = pd.read_csv(cases / "survey-codes.csv").query("chd <= 2")
    assert cohort.y.tolist() == (2 - table["chd"]).tolist()
    assert (cohort.X["smoking"] == "yes").tolist() == (table["smoker"] == 1).tolist()
    assert cohort.X["smoking"].isna().tolist() == (table["smoker"] > 2).tolist()


@pytest.mark.parametrize(
    ("file", "header", "name", "changes"),
    [
        ("true-zeros.csv", "years_smoked", "years_smoked", {}),
        ("true-99.csv", "carotid_stenosis", "carotid_stenosis", {}),
        ("low-glucose-and-shock.csv", "glucose", "glucose", {}),
        ("low-glucose-and-shock.csv", "sbp", "resting_bp", {}),
        ("children.csv", "age", "age", {}),
        ("negative-result.csv", "troponin", "troponin", {"negative": "0"}),
        ("codes-888.csv", "PHYSHLTH", "PHYSHLTH", dict.fromkeys(["77", "88", "99"], "nan")),
        ("codes-888.csv", "ef", "ef", {"888.0": "nan"}),
        ("codes-888.csv", "hba1c", "hba1c", {"777.0": "nan", "999.0": "nan"}),
        ("sas-zero.csv", "cigs", "cigarettes", {"5.397605346934028e-79": "0"}),
        ("dietary-cholesterol.csv", "Total_Colesterol", "cholesterol", {}),
    ],
)
def test_only_these_cells_change(cases, file, header, name, changes):
    cells = pd.read_csv(cases / file, dtype=str)[header]
    expected = cells.replace(changes).astype(float)
    np.testing.assert_array_equal(cr.load(cases / file).X[name], expected)


@pytest.mark.parametrize(
    ("file", "name", "values"),
    [
        ("region-na.csv", "region", {"NA", "EU", "APAC"}),
        ("yes-or-blank.csv", "diabetes", {"no", "yes"}),
        ("sas-zero.csv", "diabetes", {"no", "yes"}),
        ("former-smokers.csv", "former_smoker", {"no", "yes"}),
        ("variable-labels.sav", "sex", {"1", "2"}),
    ],
)
def test_categories(cases, file, name, values):
    assert set(cr.load(cases / file).X[name]) == values


@pytest.mark.parametrize(
    ("file", "header"),
    [
        ("dietary-cholesterol.csv", "Cholesterol"),
        ("ca-is-cancer.csv", "CA"),
        ("rescaled.csv", "oldpeak"),
    ],
)
def test_namesakes_are_plain(cases, file, header):
    columns = cr.load(cases / file).codebook.columns
    assert [each.is_field for each in columns if each.source == header] == [False]


@pytest.mark.parametrize("file", ["grams-per-litre.csv", "mixed-units.csv"])
def test_units(cases, file):
    in_mg = pd.read_csv(cases / "true-99.csv")["cholesterol"]  # the same patients
    np.testing.assert_allclose(cr.load(cases / file).X["cholesterol"], in_mg, atol=2)


@pytest.mark.parametrize(
    ("file", "patients", "predictors", "gaps", "finding"),
    [
        ("ends-in-average.csv", 400, 5, 0, None),
        ("note-with-numbers.csv", 400, 5, 0, None),
        ("date.arff", 300, 6, 0, None),
        ("latin-label.xpt", 300, 6, 0, None),
        ("partly-labelled.sav", 300, 7, 0, None),
        ("mixed-units.csv", 400, 9, 0, "mixed-units"),
        ("redcap-labels.csv", 400, 8, 0, "redcap-columns"),
        ("redcap-long.csv", 400, 9, 0, "redcap-events"),
        ("error-cells.xlsx", 300, 6, 20, "error-cells"),
        ("uncomputed-formulas.xlsx", 300, 5, 0, "uncomputed-formulas"),
        ("hidden-sheet.xlsx", 60, 6, 0, "sheet"),
        ("merged-cells.xlsx", 300, 6, 0, "merged-cells"),
        ("two-level-index.parquet", 300, 6, 0, "identifier-column"),
    ],
)
def test_rows_and_formats(cases, file, patients, predictors, gaps, finding):
    cohort = cr.load(cases / file)
    assert (*cohort.X.shape, cohort.X.isna().sum().sum()) == (patients, predictors, gaps)
    assert finding is None or finding in codes(cohort)


def test_numbers_and_hospitals_as_the_files_hold_them(cases):
    mean = cr.load(cases / "integer.arff").X["st_depression"].mean()
    assert mean == pytest.approx(1.06, abs=0.005)
    peptide = cr.load(cases / "thousands.xlsx").X["ntprobnp"]
    assert (peptide.isna().sum(), (peptide == 1406).any()) == (0, True)
    assert cr.load(cases / "merged-cells.xlsx").site.value_counts().tolist() == [100] * 3


def test_a_saved_model_reads_values_as_its_file_did(cases):
    model = quick_study(cases / "labels.sav", "recommended").model
    assert model.risk({"diabetes": 1}) == model.risk({"diabetes": "no"})
    assert model.risk({"diabetes": 1}) < model.risk({"diabetes": 2})
    model = quick_study(cases / "true-zeros.csv", "recommended").model
    assert model.risk({"years_smoked": 0}) < model.risk({"years_smoked": 20})
    model = quick_study(cases / "low-glucose-and-shock.csv", "recommended").model
    values = model.assess({"glucose": 18, "sbp": 48})["values"]
    assert (values["glucose"], values["resting_bp"]) == ("18 mg/dL", "48 mm Hg")


def test_predict_returns_every_row(cases, model):
    assert len(model.predict(cases / "ends-in-average.csv")) == 400
    assert len(model.predict(cases / "comment-in-first-row.csv")) == 4
    first = model.predict(cases / "minus-sign.csv")["risk"][0]
    assert first == pytest.approx(model.risk({"age": 58, "sex": "male", "oldpeak": -0.5}))


def test_a_long_redcap_export_validates_as_its_wide_table_does(cases):
    model = quick_study(cases / "true-zeros.csv", "logistic").model
    long, wide = (
        cr.validate(cases / file, model).results["metrics"]["auroc"]["value"]
        for file in ("redcap-long.csv", "redcap-labels.csv")
    )
    assert long == pytest.approx(wide)


@pytest.mark.parametrize(
    ("file", "answer", "auroc"),
    [
        ("cases/follow-up.csv", "yes or no, however long each patient was followed", 0.71),
        ("data/other/framingham_visits.csv.gz", "CVD, as yes or no", 0.78),
        ("data/other/whas500.csv", "fstat, as yes or no", 0.83),
        ("data/other/acath.csv", "sigdz", 0.79),
        ("data/other/stroke.csv", "stroke", 0.84),
    ],
)
def test_one_answer_as_printed_leads_to_an_honest_figure(shared, cli, file, answer, auroc):
    study = ("study", shared.parent / file, "--json", "--quick", "--methods", "logistic")
    study += ("--save", "logistic", "--folds", 3, "--jobs", 1)
    [question] = cli(*study).json["questions"]
    [typed] = [each["option"] for each in question["answers"] if each["answer"] == answer]
    figure = cli(*study, *shlex.split(typed)).json["methods"]["logistic"]["auroc"]["value"]
    assert figure == pytest.approx(auroc, abs=0.03)
