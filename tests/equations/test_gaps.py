"""An equation invents nothing: it gives a range, names what it needs, or refuses."""

from itertools import product

import pandas as pd
import pytest
from reference_patients import RISK_FACTORS
from scipy.special import logit

import cardiorisk as cr

MAN = {"age": 58, "sex": "male", "chest_pain": "atypical"}
NO_FACTORS = dict.fromkeys([*RISK_FACTORS, "former_smoker"], "no")
ADULT = {"age": 55, "sex": "female", "cholesterol": 213, "hdl": 50, "resting_bp": 130}
ADULT |= {"smoking": "no", "diabetes": "no", "bp_treatment": "no", "statin": "no", "egfr": 90}
ADULT |= {"race": "white", "region": "low", "bmi": 27}
DIABETIC = {"diabetes": "yes", "diabetes_age": 50, "hba1c": 7}


def without(record, *names):
    return {name: value for name, value in record.items() if name not in names}


def assess(name, record):
    return cr.load_model(name).assess(record)


@pytest.mark.parametrize(
    ("name", "record", "form"),
    [
        ("chest-pain", MAN, "Winther's basic form"),
        ("chest-pain", MAN | NO_FACTORS, "Winther with risk factors (ESC 2024)"),
        ("chest-pain", MAN | NO_FACTORS | {"calcium_score": 0}, "weighted by the calcium score"),
        ("framingham", ADULT, "with lipids"),
        ("framingham", without(ADULT, "hdl"), "with BMI in place of lipids"),
        ("score2", ADULT | {"age": 69.9}, "SCORE2"),
        ("score2", ADULT | {"age": 70}, "for older people"),
        ("score2", ADULT | DIABETIC, "SCORE2-Diabetes"),
        ("score2", ADULT | DIABETIC | {"age": 70}, "for older people"),
    ],
)
def test_the_form_follows_what_is_known_and_has_no_interval(name, record, form):
    found = assess(name, record)
    assert found["form"].endswith(form)
    assert (found["low"], found["high"]) == (None, None)
    assert logit(found["risk"]) == pytest.approx(
        found["baseline"] + sum(found["contributions"].values())
    )


@pytest.mark.parametrize(
    ("name", "record", "answers"),
    [
        ("score2", ADULT, {"region": ("low", "moderate", "high", "very-high")}),
        ("pooled-cohort", ADULT, {"race": ("black", "white"), "smoking": ("no", "yes")}),
        ("prevent", ADULT, {"statin": ("no", "yes"), "sex": ("female", "male")}),
        ("chest-pain", MAN | NO_FACTORS, dict.fromkeys(RISK_FACTORS[:4], ("no", "yes"))),
        # Here more risk factors give a lower risk.
        (
            "chest-pain",
            MAN | NO_FACTORS | {"age": 80, "chest_pain": "typical"},
            dict.fromkeys(RISK_FACTORS[:4], ("no", "yes")),
        ),
    ],
)
def test_unknown_answers_give_the_range_over_all_of_them(name, record, answers):
    model = cr.load_model(name)
    risks = [
        model.risk(record | dict(zip(answers, each, strict=True)))
        for each in product(*answers.values())
    ]
    found = model.assess(without(record, *answers))
    assert found["risk"] is None
    assert (found["low"], found["high"]) == pytest.approx((min(risks), max(risks)))
    assert set(answers) <= set(found["missing"])
    with pytest.raises(cr.InputError, match=f"a range, .*{next(iter(answers))}"):
        model.risk(without(record, *answers))


def test_a_table_is_told_of_its_ranges_and_each_form_names_its_source():
    scored = cr.load_model("score2").predict([ADULT, without(ADULT, "region")])
    assert scored[["risk", "low"]].isna().to_numpy().tolist() == [[False, True], [True, False]]
    assert "no answer for region. They get no single risk" in scored.attrs["findings"][0]
    assert "For one figure, answer: Cardiovascular risk region." in scored["warnings"][1]
    assert "findings" not in cr.load_model().predict(pd.DataFrame([MAN] * 6)).attrs
    assert "ehad260" in assess("score2", ADULT | DIABETIC)["source"]


def test_an_unknown_answer_that_cannot_matter_leaves_one_figure():
    four = dict.fromkeys(RISK_FACTORS[:4], "yes")
    assert assess("chest-pain", MAN | four)["risk"] == cr.load_model().risk(
        MAN | four | {"diabetes": "no"}
    )


def test_past_smoking_and_breathlessness_count_and_are_not_assumed_in_silence():
    model, one = cr.load_model("chest-pain"), MAN | NO_FACTORS | {"diabetes": "yes"}
    smoker = model.risk(one | {"smoking": "yes"})
    assert model.risk(one | {"former_smoker": "yes"}) == smoker > model.risk(one)
    assert model.risk(one | {"former_smoker": "yes", "smoking": "yes"}) == smoker
    assert "7.6% to 12%" in model.assess(without(one, "former_smoker"))["warnings"][0]
    assert model.assess(without(MAN | NO_FACTORS, "former_smoker"))["warnings"] == []
    breathless = without(MAN, "chest_pain") | {"breathless": "yes"}
    assert model.risk(breathless) == model.risk(breathless | {"chest_pain": "none"})
    assert model.risk(breathless) == model.risk(MAN)
    assert model.risk(breathless | {"chest_pain": "typical"}) > model.risk(MAN)


@pytest.mark.parametrize(
    ("name", "record", "message"),
    [
        ("chest-pain", without(MAN, "age"), "needs age"),
        ("prevent", without(ADULT, "hdl", "egfr"), "needs hdl and egfr"),
        ("framingham", without(ADULT, "hdl", "bmi"), "needs hdl; or bmi"),
        ("score2", without(ADULT, "diabetes"), "needs diabetes"),
        ("score2", ADULT | {"diabetes": "yes"}, "needs diabetes_age and hba1c"),
        ("chest-pain", MAN | {"age": 29}, "holds only for 30 to 80 years"),
        ("chest-pain", MAN | {"known_coronary_disease": "yes"}, "known_coronary_disease is yes"),
        ("prevent", ADULT | {"age": 80}, "30 to under 80 years"),
        ("prevent", ADULT | {"cholesterol": 321}, "130 to 320 mg/dL"),
        ("prevent", ADULT | {"known_heart_failure": "yes"}, "holds only for"),
        ("pooled-cohort", ADULT | {"age": 39}, "40 to under 80"),
        ("pooled-cohort", {"age": 39}, "40 to under 80 years.$"),
        ("framingham", ADULT | {"stroke": "yes"}, "stroke is yes"),
        ("score2", ADULT | {"age": 90}, "40 to under 90"),
        ("score2", ADULT | {"egfr": 40}, "chronic kidney disease"),
        ("score2", ADULT | DIABETIC | {"egfr": 44}, "very high risk without any score"),
        ("score2", ADULT | DIABETIC | {"diabetes_age": 60}, "cannot be above the age"),
    ],
)
def test_it_refuses_with_the_reason(name, record, message):
    model = cr.load_model(name)
    with pytest.raises(cr.InputError, match=message):
        model.assess(record)
    marked = model.predict([record], errors="mark").iloc[0]
    assert marked[["risk", "low", "high"]].isna().all()
    assert marked["error"]


def test_a_further_outcome_has_its_own_needs_and_limits():
    def outcomes(record):
        return set(assess("prevent", record)["other_outcomes"])

    assert len(outcomes(ADULT)) == 9
    assert outcomes(ADULT | {"age": 60}) == {each for each in outcomes(ADULT) if "10" in each}
    for record in (without(ADULT, "bmi"), ADULT | {"bmi": 41}):
        assert outcomes(ADULT) - outcomes(record) == {"heart_failure_10", "heart_failure_30"}


def test_beyond_score2s_charts_it_warns_and_its_bands_follow_age_and_form():
    assert "100 to under 180" in assess("score2", ADULT | {"resting_bp": 190})["warnings"][0]
    smoker = ADULT | {"sex": "male", "smoking": "yes"}
    for age, edges in ((48, "2.5% to under 7.5%"), (55, "5% to under 10%")):
        band = assess("score2", smoker | {"age": age})["bands"][0]
        assert (band["band"], band["edges"]) == ("high", edges)
    (band,) = assess("score2", smoker | DIABETIC)["bands"]
    assert "diabetes" in band["guideline"]


def test_values_with_no_part_in_the_risk_are_listed():
    assert assess("framingham", ADULT)["unused"][0] == "bmi"
    assert set(assess("framingham", without(ADULT, "hdl"))["unused"]) == {
        *("cholesterol", "statin", "egfr", "race", "region")
    }
    assert assess("uci", MAN | {"smoking": "yes"})["unused"] == ["smoking"]
    with pytest.raises(cr.InputError, match="Did you mean smoking"):
        assess("chest-pain", MAN | {"smokxingg": "yes"})


@pytest.mark.parametrize(
    ("name", "result", "able"),
    [
        ("chest-pain", {"vessels": 2}, "uci"),
        ("chest-pain", {"exercise_angina": "yes"}, "uci"),
        ("uci", {"ct_angiography": "positive"}, "chest-pain"),
        ("uci", {"calcium_score": 0}, "chest-pain"),
        ("prevent", {"calcium_score": 400}, "chest-pain"),
    ],
)
def test_a_result_that_a_model_cannot_use_is_refused_with_the_model_that_can(name, result, able):
    with pytest.raises(cr.InputError, match=f"model='{able}'"):
        assess(name, ADULT | MAN | result)
    assert next(iter(result)) in assess(able, MAN | NO_FACTORS | result)["values"]
