"""The equations that we ship, against other programs' figures and the papers' worked examples."""

import math
import random

import numpy as np
import pytest
from reference_patients import CRITERIA, REFERENCE_FILES, RISK_FACTORS, reference_cases, rows_of

from cardiorisk.clinical.equations.bands import levels_of
from cardiorisk.clinical.equations.estimates import estimate, further_outcome, with_assumptions
from cardiorisk.clinical.equations.files import PUBLISHED, published

REGIONS = ("low", "moderate", "high", "very-high")
WELL = {"smoking": "no", "diabetes": "no", "bp_treatment": "no"}
US = {"age": 55, "sex": "male", "cholesterol": 213, "hdl": 50, "resting_bp": 120} | WELL


def matrix(equation, *records):
    names = equation.input_names
    rows = [[equation.code(name, each.get(name, math.nan)) for name in names] for each in records]
    return with_assumptions(equation, np.array(rows, dtype=float))


def risk(name, record, outcome=""):
    equation = published(name)
    X = matrix(equation, record)
    found = estimate(equation, X)
    low, high = (further_outcome(equation, outcome, X, found.form) if outcome else found.ends)[0]
    if math.isnan(low):
        return None
    assert low == high
    return low


def mmol(cholesterol, hdl):
    return {"cholesterol": 38.67 * cholesterol, "hdl": 38.67 * hdl}


def with_factors(count):
    return {name: "yes" if at < count else "no" for at, name in enumerate(RISK_FACTORS)}


@pytest.mark.parametrize("file", REFERENCE_FILES)
def test_every_reference_patient(shared, file):
    cases = list(reference_cases(shared, file))
    assert len(cases) >= 30
    for record, expected in cases:
        found = {outcome: risk(REFERENCE_FILES[file][0], record, outcome) for outcome in expected}
        assert found == pytest.approx(expected, abs=1e-7)


def test_the_guidelines_chart_and_how_often_the_basic_form_is_in_another_band(shared):
    cells, bands = rows_of(shared.parent / "equations/esc-2024-chart.csv"), published("chest-pain")
    gaps, other_band = [], 0
    for cell in cells:
        record = {"sex": cell["sex"], "age": int(cell["age_from"]) + 5}
        record["angina_criteria"] = CRITERIA[cell["symptom"]]
        weighted = risk("chest-pain", record | with_factors(int(cell["risk_factors"][0])))
        gaps.append(abs(100 * weighted - int(cell["percent"])))
        levels = levels_of(bands.bands[0], np.array([weighted, risk("chest-pain", record)]))
        other_band += levels[0] != levels[1]
    assert (len(gaps), sum(gap <= 0.5 for gap in gaps)) == (90, 85)
    assert max(gaps) < 0.65
    assert other_band == 20


@pytest.mark.parametrize(
    ("outcome", "woman", "man"),
    [
        ("total_cvd_10", 14.68, 16.32),
        ("", 9.20, 10.19),
        ("heart_failure_10", 8.06, 10.59),
        ("chd_10", 4.41, 5.57),
        ("stroke_10", 5.40, 5.21),
        ("ascvd_30", 35.4, 34.9),
    ],
)
def test_prevents_worked_example(outcome, woman, man):
    record = {"age": 50, "cholesterol": 200, "hdl": 45, "resting_bp": 160, "bmi": 35, "egfr": 90}
    record |= {"bp_treatment": "yes", "diabetes": "yes", "smoking": "no", "statin": "no"}
    found = [100 * risk("prevent", record | {"sex": sex}, outcome) for sex in ("female", "male")]
    assert np.round(found, 1 if "30" in outcome else 2).tolist() == [woman, man]


@pytest.mark.parametrize(
    ("sex", "race", "percent"),
    [
        ("female", "white", 2.1),
        ("female", "black", 3.0),
        ("male", "black", 6.1),
        ("male", "white", 5.4),
        ("male", "other", 5.4),
    ],
)
def test_the_pooled_cohorts_worked_example(sex, race, percent):
    assert round(100 * risk("pooled-cohort", US | {"sex": sex, "race": race}), 1) == percent


SMOKER = {"age": 50, "smoking": "yes", "diabetes": "no", "resting_bp": 140} | mmol(6.3, 1.4)
OLDER = SMOKER | {"age": 75} | mmol(5.5, 1.3)
DIABETIC = OLDER | {"age": 60, "smoking": "no", "diabetes": "yes"}
NEW = DIABETIC | {"diabetes_age": 60, "hba1c": 50 / 10.929 + 2.15, "egfr": 90}
LONG = DIABETIC | {"diabetes_age": 50, "hba1c": 70 / 10.929 + 2.15, "egfr": 60}


@pytest.mark.parametrize(
    ("record", "man", "woman"),
    [
        (SMOKER, [6.3, 8.1, 8.8, 15.1], [4.3, 5.2, 7.1, 14.1]),
        (OLDER, [18.6], [15.2]),  # by the ESC's calculator; the supplement's example has a fault
        (NEW, [8.4, 11.0, 12.5, 20.3], [6.1, 7.6, 11.1, 20.6]),
        (LONG, [12.9, 17.2, 21.0, 31.2], [9.8, 12.7, 20.4, 34.0]),
    ],
)
def test_score2s_worked_examples(record, man, woman):
    for sex, percents in (("male", man), ("female", woman)):
        found = [risk("score2", record | {"sex": sex, "region": each}) for each in REGIONS]
        assert [round(100 * each, 1) for each in found[: len(percents)]] == percents


def test_framinghams_worked_examples():
    woman = {"sex": "female", "age": 61, "cholesterol": 180, "hdl": 47, "resting_bp": 124}
    man = {"age": 53, "cholesterol": 161, "hdl": 55, "resting_bp": 125, "bp_treatment": "yes"}
    assert round(100 * risk("framingham", US | woman | {"smoking": "yes"}), 2) == 10.48
    assert round(100 * risk("framingham", US | man | {"diabetes": "yes"}), 2) == 15.62


def test_risk_falls_where_the_equations_say_that_it_does():
    prevent = US | {"egfr": 90, "statin": "no"}
    by_pressure = [risk("prevent", prevent | {"resting_bp": each}) for each in (90, 110, 130)]
    assert by_pressure[0] > by_pressure[1] < by_pressure[2]
    man = {"age": 79, "sex": "male", "angina_criteria": 3}
    assert risk("chest-pain", man | with_factors(5)) < risk("chest-pain", man | with_factors(0))
    oldest = OLDER | {"age": 89, "sex": "male", "region": "low"}
    assert risk("score2", oldest) < risk("score2", oldest | {"smoking": "no"})
    young = SMOKER | {"age": 40, "sex": "male", "smoking": "no", "resting_bp": 110} | mmol(4, 1.8)
    assert risk("score2", young | {"region": "moderate"}) > risk(
        "score2", young | {"region": "high"}
    )


def test_the_likelihood_before_tests_never_reaches_the_top_band():
    worst = {"age": 80, "sex": "male", "angina_criteria": 3} | with_factors(0)
    assert risk("chest-pain", worst) == pytest.approx(0.5, abs=0.02)
    assert risk("chest-pain", worst | {"calcium_score": 5000}) == pytest.approx(0.73, abs=0.02)


def test_a_patients_risk_does_not_depend_on_the_rows_around_it():
    equation = published("score2")
    records = [
        each | {"sex": sex, "region": region}
        for each in (SMOKER, OLDER, LONG)
        for sex in ("female", "male")
        for region in REGIONS
    ]
    random.Random(0).shuffle(records)
    together = estimate(equation, matrix(equation, *records)).ends[:, 0]
    assert together == pytest.approx([risk("score2", each) for each in records], abs=1e-15)


@pytest.mark.parametrize("path", sorted(PUBLISHED.glob("*.toml")), ids=lambda path: path.stem)
def test_no_treatment_is_offered_as_a_reason_and_one_form_alone_is_called_esc_2024(path):
    equation = published(path.stem)
    assert not {"bp_treatment", "statin"} & set(equation.reference)
    assert equation.model_dump_json().count("ESC 2024") == (path.stem == "chest-pain")
    assert all(
        ("ESC 2024" in form.label) == (form.name == "risk-factors") for form in equation.forms
    )
