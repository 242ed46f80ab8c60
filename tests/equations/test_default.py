"""The default model, and equations in validation, recalibration and studies."""

import pickle

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit
from simulated import private_cohort
from sklearn.metrics import roc_auc_score

import cardiorisk as cr
from cardiorisk.data.builtin import bundled

MAN = {"age": 58, "sex": "male", "chest_pain": "atypical"}
WORDS = [f"{name}={value}" for name, value in MAN.items()]


def primary_care(rows=1500, seed=0):
    """People whose ten-year events follow the Framingham equation, at twice its odds."""
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "age": rng.integers(35, 75, rows),
            "sex": rng.choice(["female", "male"], rows),
            "resting_bp": rng.normal(135, 18, rows).clip(95, 195).round(),
            "bmi": rng.normal(27, 4, rows).clip(18, 45).round(1),
        }
        | {name: rng.choice(["no", "no", "yes"], rows) for name in ("smoking", "diabetes")}
        | {"bp_treatment": rng.choice(["no", "yes"], rows)}
    )
    risk = cr.load_model("framingham").predict(table)["risk"]
    return table.assign(ten_year_cvd=rng.binomial(1, expit(logit(risk) + np.log(2))))


def test_the_command_gives_todays_risk_with_the_uci_figure_named_for_its_population(cli):
    text = cli("predict", *WORDS).out
    assert text.startswith("Risk of obstructive coronary artery disease: 11%\n")
    assert "52% The UCI model, for people referred for angiography in the 1980s" in text
    for words in ("Next step: CT angiography", "class I, level A", "Source: Winther", "Band: Low"):
        assert words in text
    assert "ESC 2024" not in text
    assert "52%" not in cli("predict", *WORDS, "--model", "chest-pain").out


def test_the_uci_figure_takes_all_that_it_can_use_and_ignores_no_result(model):
    default, more = cr.load_model(), MAN | {"cholesterol": 310, "thallium": "fixed"}
    assert default.assess(more)["other_models"]["uci"]["risk"] == model.risk(more)
    assert default.predict([MAN, more])["risk_by_uci"].tolist() == pytest.approx(
        [model.risk(MAN), model.risk(more)]
    )
    assert default.assess(MAN | {"ct_angiography": "negative"})["other_models"] == {}


def test_the_uci_patients_get_their_own_model_and_are_told_so(cli, model):
    bundled("kaggle-303").to_csv("heart.csv", index=False)
    result = cli("predict", "heart.csv", "--prevalence", 0.2, "--out", "risks.csv")
    risks, expected = pd.read_csv("risks.csv"), model.at_prevalence(0.2).predict("heart.csv")
    assert (result.code, "They get the model uci" in result.err) == (0, True)
    assert risks["risk"].tolist() == pytest.approx(expected["risk"].tolist())
    assert {*zip(risks["model"], risks["prevalence"], strict=True)} == {("uci", 0.2)}
    assert cr.load_model().predict("heart.csv")["risk"].equals(model.predict("heart.csv")["risk"])
    results = cr.validate("heart.csv").results
    assert results["model"]["name"] == "uci"
    assert "uci-model" in {each["code"] for each in results["findings"]}


def test_a_table_with_a_result_that_it_cannot_use_is_refused_row_by_row():
    table = pd.DataFrame([MAN] * 6).assign(vessels=[2, *[None] * 5], ca=9.4)
    errors = cr.load_model().predict(table, errors="mark")["error"]
    assert ("model='uci'" in errors[0], errors[1:].any()) == (True, False)
    assert cr.load_model().predict(table, drop="vessels")["risk"].notna().all()


def test_a_moved_equation_is_saved_and_pickled_with_its_risks(tmp_path):
    moved = cr.load_model().at_prevalence(0.15)
    moved.save(tmp_path / "clinic.cardiorisk")
    expected = expit(logit(cr.load_model().risk(MAN)) + logit(0.15) - logit(0.088))
    for each in (
        moved,
        cr.load_model(tmp_path / "clinic.cardiorisk"),
        pickle.loads(pickle.dumps(moved)),
    ):
        found = each.assess(MAN)
        assert (found["risk"], found["band"]) == (pytest.approx(expected), "moderate")
        assert found["form"].endswith("recalibrated")


def test_a_study_folder_with_a_built_in_name_is_still_that_study(cli, model):
    cr.load_model("uci").save("score2")
    assert cr.load_model("score2").risk(MAN) == model.risk(MAN)
    assert "framingham" in cli("describe", "--model", "framingam").err


def test_validating_leaves_out_whom_it_refuses_and_recalibrating_finds_the_shift():
    table = primary_care()
    table.loc[:19, "age"], table.loc[20:29, "smoking"] = 85, None
    validation = cr.validate(table, "framingham", target="ten_year_cvd")
    results, kept = validation.results, table[30:]
    risks = cr.load_model("framingham").predict(kept)["risk"]
    assert (results["patients"], results["verdict"]) == (len(kept), "recalibrate")
    assert results["metrics"]["auroc"]["value"] == pytest.approx(
        roc_auc_score(kept["ten_year_cvd"], risks)
    )
    assert "--model framingham" in results["recalibrate_command"]
    for words in ("no risk in 30 rows", "30 to under 75", "with BMI in place of lipids"):
        assert words in validation.report
    moved = cr.recalibrate(table, "framingham", target="ten_year_cvd")
    assert moved.predict(kept)["risk"].mean() == pytest.approx(
        kept["ten_year_cvd"].mean(), abs=1e-3
    )
    assert moved.describe()["recalibrations"][0]["slope"] == pytest.approx(1, abs=0.2)


def test_an_outcome_called_stroke_is_not_taken_for_a_past_one():
    table = primary_care(400).rename(columns={"ten_year_cvd": "stroke"})
    assert cr.validate(table, "framingham", target="stroke").results["patients"] == 400
    scored = cr.load_model("framingham").predict(
        table.assign(prev_stroke=[1] + [0] * 399), errors="mark"
    )
    assert scored["risk"].isna().tolist() == [True] + [False] * 399


def test_a_header_that_explains_its_codes_is_asked_nothing():
    table, model = primary_care(50), cr.load_model("framingham")
    coded = table.drop(columns="sex").assign(women=(table["sex"] == "female") * 1)
    assert model.predict(coded)["risk"].equals(model.predict(table)["risk"])
    with pytest.raises(cr.InputError, match="Which code is male"):
        model.predict(coded.rename(columns={"women": "sex"}))


def test_an_equation_that_can_score_nobody_says_what_it_needs():
    with pytest.raises(cr.InputError, match=r"needs cholesterol, .*hdl"):
        cr.validate(primary_care(200), "prevent", target="ten_year_cvd")


def test_the_default_is_judged_on_its_basic_form_where_risk_factors_are_incomplete():
    results = cr.validate(private_cohort()).results
    assert results["model"]["name"] == "chest-pain"
    assert any("basic form" in each["message"] for each in results["findings"])
    without_symptoms = cr.validate(private_cohort().drop(columns="chest_pain")).results
    assert without_symptoms["model"]["name"] == "uci"


def test_framingham_is_validated_on_the_first_visits_which_have_no_hdl(shared, cli):
    visits = pd.read_csv(shared / "other/framingham_visits.csv.gz").query("PERIOD == 1")
    visits.to_csv("first.csv", index=False)
    timing = ["--time", "TIMECVD", "--horizon", 3652, "--time-unit", "days"]
    result = cli(
        "validate", "first.csv", "--model", "framingham", "--target", "CVD", *timing, "--json"
    )
    suited = visits.query("PREVCHD == 0 and PREVSTRK == 0").dropna(subset=["BMI", "BPMEDS"])
    assert (result.code, result.json["patients"]) == (0, len(suited))
    assert 0.75 < result.json["metrics"]["auroc"]["value"] < 0.81


@pytest.mark.parametrize(
    ("outcome", "expected"),
    [("ten_year_cvd", ["framingham"]), ("five_year_cvd", []), ("cvd", []), ("death_10_years", [])],
)
def test_an_equation_is_a_baseline_where_the_outcome_suits_it(outcome, expected):
    table = primary_care(300).rename(columns={"ten_year_cvd": outcome})
    table.loc[:9, "bmi"] = None
    study = cr.study(
        cr.load(table, target=outcome), ["logistic"], quick=True, folds=3, repeats=1, jobs=1
    )
    assert list(study.results["validation"]["guidelines"]) == expected


def test_a_baseline_gives_the_models_own_risks_and_can_be_saved(tmp_path):
    table = primary_care(300)
    cohort = cr.load(table, target="ten_year_cvd")
    study = cr.study(
        cohort, ["framingham"], save="framingham", quick=True, folds=3, repeats=1, jobs=1
    )
    expected = cr.load_model("framingham").predict(table)["risk"].tolist()
    study.save(tmp_path)
    saved = cr.load_model(tmp_path)
    assert saved.predict(table)["risk"].tolist() == pytest.approx(expected)
    assert saved.assess({"age": 60})["tests"] == []  # no test is planned for a future event


def test_chest_pain_is_a_baseline_only_where_tests_set_it_apart_from_winther(uci_study):
    assert {"winther", "chest-pain"} <= set(uci_study.results["validation"]["guidelines"])
    history = private_cohort().drop(columns="st_depression")
    scores = cr.validate(history, "uci").results["validation"]["guidelines"]
    assert ("winther" in scores, "chest-pain" in scores) == (True, False)
