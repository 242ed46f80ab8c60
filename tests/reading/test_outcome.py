"""Which column is the outcome, which of its values are disease, and what is asked."""

import re
import shlex

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from simulated import codes, private_cohort

import cardiorisk as cr
from cardiorisk.common.questions import QuestionsError

TABLE = private_cohort(400)
Y, PREDICTORS = TABLE["disease"], TABLE.drop(columns="disease")
RNG = np.random.default_rng(3)
FLAG, GRADE = RNG.integers(2, size=400), RNG.integers(5, size=400)


def questions(table, **options):
    with pytest.raises(QuestionsError) as raised:
        cr.load(table, **options)
    return raised.value.questions


@pytest.mark.parametrize(
    ("columns", "target"),
    [
        ({"disease": Y, "prior_mi": FLAG}, "disease"),
        ({"TenYearCHD": Y, "x": FLAG}, "TenYearCHD"),
        ({"stroke": FLAG, "chd": Y}, "chd"),
        ({"chd": Y, "diabetes": FLAG}, "chd"),
        ({"heart_disease": FLAG, "target": Y}, "target"),
        ({"x": FLAG, "class": Y}, "class"),
        ({"x": FLAG, "died": Y}, "died"),
    ],
)
def test_a_plainly_named_outcome_is_asked_nothing(columns, target):
    assert cr.load(PREDICTORS.assign(**columns)).codebook.target == target


@pytest.mark.parametrize(
    "columns",
    [
        {"cvd": FLAG, "ictus": Y},
        {"stroke": Y, "heart_disease": FLAG, "weight": RNG.normal(80, 9, 400)},
        {"verstorben": Y, "Class": GRADE},
        {"died": Y, "cad": FLAG},
        {"Ergebnis der OP": Y.map({0: "gut", 1: "schlecht"})},
        {"z": 1 - Y},
        {"z": np.where(Y, 3 + FLAG, GRADE % 3)},
        {"cad": np.where(Y, 2 + FLAG, FLAG)},
        {"disease": 2 - Y},
        {"disease": 1 - Y},
    ],
)
def test_one_round_of_questions_leads_to_the_right_outcome(columns, cli, tmp_path):
    PREDICTORS.assign(**columns).to_csv(tmp_path / "a.csv", index=False)
    asked = cli("audit", "a.csv", "--json")
    [question] = asked.json["questions"]
    runs = [
        cli("audit", "a.csv", "--json", *shlex.split(each["option"]))
        for each in question["answers"]
    ]
    assert (asked.code, {run.code for run in runs}) == (2, {0})
    assert Y.sum() in [run.json["events"] for run in runs]


def test_grades_are_presumed_only_for_public_patients(shared):
    [question] = questions(PREDICTORS.assign(disease=GRADE))
    assert question.column == "disease"
    path = shared / "uci" / "processed.cleveland.data"
    assert cr.load(path).events == cr.load(path, as_is=True).events == 139


def test_codes_for_no_answer_are_not_healthy():
    coded = np.concatenate([[7] * 3, [9] * 9, 2 - Y[12:]])
    cohort = cr.load(PREDICTORS.assign(chd=coded), positive=1)
    assert cohort.y.tolist() == Y[12:].tolist()
    assert len(cr.load(PREDICTORS.assign(chd=coded), positive=1, negative="2,7,9").y) == 400


def test_other_values_are_never_silently_healthy():
    table = PREDICTORS.assign(disease=np.where(GRADE == 0, "unclear", np.where(Y, "mi", "well")))
    [finding] = [each for each in cr.load(table, positive="mi").findings if each.level == "warning"]
    assert "negative=" in finding.done
    assert cr.load(table, positive="mi", negative="well").y.tolist() == Y[GRADE > 0].tolist()


def test_a_files_labels_name_the_outcome_and_its_values(tmp_path):
    pyreadstat.write_sav(
        PREDICTORS.assign(v9=np.where(TABLE.index < 6, 3, 2 - Y)),
        tmp_path / "a.sav",
        column_labels={"v9": "Disease"},
        variable_value_labels={"v9": {1: "Yes", 2: "No", 3: "Refused"}},
    )
    for options in ({}, {"positive": "yes"}, {"positive": 1}):
        assert cr.load(tmp_path / "a.sav", **options).y.tolist() == Y[6:].tolist()


def messy():
    table = TABLE.assign(hospital=["St Nobody"] * 2 + ["A", "B"] * 199, disease=Y.astype(float))
    table.loc[:1, "disease"] = 1
    table.loc[[210, 211], "disease"] = np.nan
    table.loc[220, "disease"] = 9
    only_a_name = pd.DataFrame({"hospital": ["A"]})
    blank = pd.DataFrame(np.nan, range(3), table.columns[:1])
    conflict = table[300:301].assign(disease=1 - Y[300])
    return pd.concat([table[:99], blank, table[99:], only_a_name, table[50:70], conflict])


def test_every_row_is_a_patient_or_is_counted_in_a_finding():
    cohort = cr.load(messy())
    counts = {each.code: each.rows for each in cohort.findings}
    left_out = [counts[code] for code in ("blank-rows", "no-outcome", "repeated-rows")]
    assert left_out == [3, 4, 20]
    assert len(cohort.y) + sum(left_out) == len(messy())


def test_shared_findings_single_nobody_out():
    cohort = cr.load(messy())
    assert codes(cohort) >= {"one-class-site", "conflicting-outcomes", "outcome-codes"}
    assert "St Nobody" in str(cohort.findings)
    shared = " ".join(each.shareable().message for each in cohort.findings)
    assert not re.search(r"St Nobody|rows? \d|\b[1-4] (blank )?(row|patient)", shared)


@pytest.mark.parametrize("options", [{"drop": "age"}, {"target": "age"}, {"patient_id": "age"}])
def test_a_kept_column_has_no_other_role(options):
    with pytest.raises(cr.InputError, match="Give it one role"):
        cr.load(TABLE, keep="age", **options)


def test_a_setting_is_recorded_and_checked():
    assert cr.load(TABLE, setting="referred").setting == "referred"
    with pytest.raises(cr.InputError, match="expected referred"):
        cr.load(TABLE, setting="ward")
