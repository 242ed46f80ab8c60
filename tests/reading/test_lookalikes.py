"""Honest columns that look like something else, and identifiers that do not look like one."""

import numpy as np
import pytest
from simulated import codes, private_cohort

import cardiorisk as cr

TABLE = private_cohort(400)
ROWS = np.arange(400)


@pytest.fixture
def rng():
    return np.random.default_rng(3)


@pytest.mark.parametrize("own_id", [{}, {"patient_id": ROWS}])
@pytest.mark.parametrize("header", ["doctor_id", "WardID"])
def test_the_patients_of_one_doctor_are_not_one_patient(rng, header, own_id):
    cohort = cr.load(TABLE.assign(**own_id, **{header: rng.integers(100, 130, 400)}))
    assert cohort.patients == 400
    assert header not in cohort.X


def test_an_id_of_any_name_ties_visits_though_each_row_has_its_own(rng):
    visits = TABLE.loc[ROWS // 2].assign(marker=rng.normal(size=400), member_id=ROWS // 2, id=ROWS)
    assert cr.load(visits).patients == 200


def test_large_counts_predict_and_long_codes_do_not(rng):
    table = TABLE.assign(
        germs=rng.lognormal(18, 2.5, 400).round(),
        akte=rng.integers(10**9, size=400),
    )
    assert set(cr.load(table).X) - set(cr.load(TABLE).X) == {"germs"}


def test_an_age_in_months_loses_no_cell_and_a_slip_in_years_does(rng):
    months = rng.gamma(1.6, 28, 400).round() + 1
    cohort = cr.load(TABLE.assign(age=months))
    assert cohort.X["age"].tolist() == months.tolist()
    assert "age" not in cohort.codebook.fields
    slips = cr.load(TABLE.assign(age=np.where(ROWS < 6, 140 + ROWS, TABLE["age"])))
    assert slips.X["age"].isna().tolist() == (ROWS < 6).tolist()


@pytest.mark.parametrize(
    ("answers", "sevens", "gaps"),
    [([0, 1, 2, 3, 4, 5], 16, 0), ([1, 2, 3], 80, 0), ([1, 2, 3], 8, 8), ([0, 1], 8, 8)],
)
def test_a_lone_seven_may_be_every_day_of_the_week(rng, answers, sevens, gaps):
    values = np.where(sevens > ROWS, 7, rng.choice(answers, 400))
    assert cr.load(TABLE.assign(days=values)).X["days"].isna().sum() == gaps


def test_yes_or_no_under_hospital_is_no_site(rng):
    cohort = cr.load(TABLE.assign(hospital=rng.choice(["yes", "no"], 400)))
    assert "hospital" in cohort.X
    assert "site-column" not in codes(cohort)


def test_an_arff_file_may_leave_spaces_unquoted(tmp_path):
    grades = np.resize(["well formed", "poorly formed", "other"], 400)
    rows = zip(TABLE["marker"], grades, TABLE["disease"], strict=True)
    (tmp_path / "a.arff").write_text(
        "@relation x\n@attribute marker real\n@attribute grade {well formed,poorly formed,other}\n"
        "@attribute disease {0,1}\n@data\n" + "".join(f"{a},{b},{c}\n" for a, b, c in rows)
    )
    assert cr.load(tmp_path / "a.arff").X["grade"].tolist() == grades.tolist()


@pytest.mark.parametrize("minus", "−–—‑")
def test_any_dash_before_a_number_is_a_minus(rng, minus):
    values = rng.normal(size=400).round(1)
    typed = [str(each).replace("-", minus) for each in values]
    assert cr.load(TABLE.assign(z=typed)).X["z"].tolist() == values.tolist()
