import numpy as np
import pandas as pd
import pytest
from simulated import codes, private_cohort

import cardiorisk as cr
from cardiorisk.audit.export import write_clean

TABLE = private_cohort(400)
RNG = np.random.default_rng(1)


def test_a_clean_table_is_left_alone():
    cohort = cr.load(TABLE)
    assert cohort.findings == []
    assert cohort.X["angina_criteria"].eq(3).equals(TABLE["chest_pain"] == "typical")
    assert cohort.codebook.fields[-3:] == ("smoking", "", "")


def test_codes_and_impossible_cells_become_missing():
    table = TABLE.astype({"age": object, "marker": object})
    table.loc[:4, "cholesterol"] = 0
    table.loc[5, ["age", "marker", "sex"]] = 580, "1O.2", "mael"
    table.loc[6:8, "marker"] = -999
    table.loc[9, "age"] = "see Mr Smith's notes"
    cohort = cr.load(table)
    gaps = cohort.X.isna().sum()
    assert gaps[gaps > 0].to_dict() == {"age": 2, "sex": 1, "cholesterol": 5, "marker": 4}
    assert {each.code: each.rows for each in cohort.findings} == {
        "disguised-missing": 8,
        "impossible-value": 2,
    }
    assert "Smith" not in str(cohort.findings)


def test_units_are_converted_only_where_sure():
    in_mmol = (TABLE["cholesterol"] / 38.67).round(2)
    for table in (
        TABLE.assign(cholesterol=in_mmol),
        TABLE.assign(cholesterol=in_mmol.where(TABLE.index < 150, TABLE["cholesterol"])),
        TABLE.drop(columns="cholesterol").assign(**{"Chol (mmol/L)": in_mmol}),
    ):
        cohort = cr.load(table)
        assert "units" in codes(cohort)
        np.testing.assert_allclose(cohort.X["cholesterol"], TABLE["cholesterol"], atol=0.2)


def test_a_namesake_is_a_plain_column():
    table = TABLE.assign(
        age=TABLE["age"] * 365, cholesterol=RNG.integers(1, 6, 400), sex=RNG.integers(1, 3, 400)
    )
    cohort = cr.load(table.assign(chest_pain=RNG.integers(4, size=400)))
    assert not {"age", "cholesterol", "sex", "angina_criteria"} & set(cohort.codebook.fields)
    assert cohort.X["age"].equals(table["age"])
    assert cohort.X["chest_pain"].dtype == "category"


def test_a_header_can_explain_its_codes():
    male = (TABLE["sex"] == "male").astype(int)
    for header, values in {
        "male": male,
        "female": 1 - male,
        "Sex (1=male, 2=female)": 2 - male,
    }.items():
        assert (
            cr.load(TABLE.drop(columns="sex").assign(**{header: values})).X["sex"].tolist()
            == TABLE["sex"].tolist()
        )


def test_three_answers_are_the_angina_criteria():
    answers = pd.DataFrame(
        RNG.integers(2, size=(400, 3)), columns=["substernal", "exertional", "relieved by rest"]
    )
    cohort = cr.load(TABLE.drop(columns="chest_pain").join(answers))
    assert cohort.X["angina_criteria"].tolist() == answers.sum(axis=1).tolist()


def test_ids_dates_and_text_never_predict():
    extra = {
        "Unnamed: 0": range(400),
        "nummer": RNG.permutation(400) + 1000,
        "seen": pd.date_range("2020-01-01", periods=400),
        "typed": pd.date_range("2020-01-01", periods=400).strftime("%d/%m/%Y"),
        "remark": [f"note {at}" for at in range(400)],
        "nothing": np.nan,
        "same": 1,
    }
    cohort = cr.load(TABLE.assign(**extra))
    assert list(cohort.X) == list(cr.load(TABLE).X)
    assert codes(cohort) == {
        f"{kind}-column" for kind in ("identifier", "date", "text", "empty", "constant")
    }


@pytest.mark.parametrize(
    "leak",
    [
        TABLE["disease"] * 10 + RNG.normal(size=400),
        TABLE["disease"].map({0: "home", 1: "stent"}),
        pd.Series(RNG.normal(size=400)).where(TABLE["disease"] == 1),
    ],
)
def test_a_column_that_gives_the_outcome_away_is_left_out(leak):
    cohort = cr.load(TABLE.assign(later=leak))
    assert "later" not in cohort.X
    assert "outcome-leak" in codes(cohort)
    assert "later" in cr.load(TABLE.assign(later=leak), as_is=True).X


def test_an_inverted_outcome_stops_until_confirmed():
    inverted = TABLE.assign(disease=1 - TABLE["disease"])
    with pytest.raises(cr.InputError, match=r"(?s)inverted.*positive="):
        cr.load(inverted)
    assert cr.load(inverted, positive=0).y.tolist() == TABLE["disease"].tolist()
    assert "against-medicine" in codes(cr.load(inverted, positive=1))


@pytest.mark.parametrize("words", [("No", "Yes"), ("absence", "presence"), (False, True), (-1, 1)])
def test_usual_outcome_words_need_no_option(words):
    assert (
        cr.load(TABLE.assign(disease=TABLE["disease"].map(dict(enumerate(words))))).events
        == TABLE["disease"].sum()
    )


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        (TABLE.assign(disease=TABLE["disease"] + 1), {}, "positive='VALUE'"),
        (TABLE.assign(disease=["yse", *TABLE["disease"][1:]]), {}, r"'yse' \(row 1\)"),
        (TABLE.assign(disease=[2, *TABLE["disease"][1:]]), {}, r"'2' \(row 1\)"),
        (TABLE.rename(columns={"disease": "z"}), {}, "target='COLUMN'"),
        (TABLE.assign(label=RNG.integers(2, size=400)), {}, "Several columns"),
        (TABLE, {"target": "nope"}, "not a column"),
        (TABLE, {"positive": "sick"}, "`positive` names 'sick'"),
        (TABLE[["disease"]], {}, "no column that can predict"),
        (pd.concat([TABLE, TABLE.assign(disease=1 - TABLE["disease"])]), {}, "contradicts itself"),
    ],
)
def test_ambiguity_names_the_way_out(table, options, message):
    with pytest.raises(cr.InputError, match=message):
        cr.load(table, **options)


@pytest.mark.parametrize("copies", [1, 40, 1200])
def test_repeated_patients_count_once(copies):
    cohort = cr.load(pd.concat([TABLE, TABLE.sample(copies, replace=True, random_state=0)]))
    assert cohort.rows.tolist() == list(range(400))


def test_a_survey_of_few_answers_keeps_everyone():
    frailty = RNG.normal(size=(20_000, 1))
    survey = pd.DataFrame(
        np.digitize(frailty + RNG.normal(size=(20_000, 14)) / 2, [0.5, 1.5])
    ).add_prefix("q")
    cohort = cr.load(survey.assign(disease=(frailty[:, 0] + RNG.normal(size=20_000) > 1) * 1))
    assert cohort.patients == 20_000
    assert "identical-rows" in codes(cohort)


def test_hospitals_and_few_events_are_reported():
    site = np.where(RNG.random(400) < 0.2 + 0.6 * TABLE["disease"], "A", "B")
    cohort = cr.load(TABLE.assign(hospital=site))
    assert "hospital" not in cohort.X
    assert "sites-differ" in codes(cohort)
    assert "few-events" in codes(cr.load(TABLE[:40]))


def test_rows_with_no_outcome_are_left_out_and_counted():
    cohort = cr.load(TABLE.assign(disease=TABLE["disease"].where(TABLE.index >= 7)))
    assert (cohort.rows[0], cohort.findings[0].code, cohort.findings[0].rows) == (
        7,
        "no-outcome",
        7,
    )


def test_an_edited_codebook_explains_a_file(tmp_path):
    source = tmp_path / "raw.csv"
    TABLE.assign(sex=TABLE["sex"].map({"male": 1, "female": 2})).to_csv(source, index=False)
    clean, book = write_clean(cr.load(source), tmp_path / "clean.csv")
    pd.testing.assert_frame_equal(cr.load(clean).X, cr.load(source).X)
    pd.testing.assert_frame_equal(cr.load(source, codebook=book).X, cr.load(source).X)
    book.write_text('[columns.sex]\nfield = "sex"\ncodes = {1 = "male", 2 = "female"}')
    pd.testing.assert_frame_equal(cr.load(source, codebook=book).X, cr.load(TABLE).X)
    assert write_clean(cr.load(source), clean)[1] != book  # the edits are not overwritten


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("format = 2", "newer format"),
        ("tagret = 'x'", "tagret"),
        ("[columns.sex]\nfield = 'gender'", "The fields are"),
        ("[columns.sex]\nfield = 'sex'\ncodes = {1 = 'boy'}", "expected female or male"),
        ("[columns.nope]\nkind = 'number'", "not a column"),
        ("drop = ['makrer']", "not a column"),
        ("target = 'dis'", "not a column"),
        ("[columns", "not valid TOML"),
    ],
)
def test_a_wrong_codebook_is_refused(tmp_path, text, message):
    (tmp_path / "book.toml").write_text(text)
    with pytest.raises(cr.InputError, match=message):
        cr.load(TABLE, codebook=tmp_path / "book.toml")


@pytest.mark.parametrize("name", ["patient_id", "USUBJID", "hospital number", "unique_id"])
def test_the_id_that_repeats_ties_rows_together(name):
    ids = [str(10**17 + at // 2) for at in range(400)]
    cohort = cr.load(TABLE.assign(id=range(400), study_id=TABLE.index % 8, **{name: ids}))
    assert (cohort.codebook.patient_id, cohort.patient_id.nunique()) == (name, 200)


def test_sparse_remarks_and_long_numbers_never_reach_a_model():
    extra = {
        "kin": ["Ann Example", "Bo Example", *[""] * 398],
        "comment": ["seen with her son", *["none"] * 399],
        "reference": RNG.integers(4 * 10**9, 5 * 10**9, 400),
        "AdmissionDate": RNG.integers(43_000, 44_000, 400),
    }
    assert list(cr.load(TABLE.assign(**extra)).X) == list(cr.load(TABLE).X)


def test_signs_stages_and_sorted_measurements_are_kept_whole():
    extra = {
        "protein": RNG.choice(["-", "+", "++"], 400),
        "stage": RNG.choice(["1", "2", "3a", "3b", "4"], 400),
        "bnp": np.sort(RNG.choice(30_000, 400, replace=False)),
        "NO": RNG.normal(30, 5, 400),
    }
    cohort = cr.load(TABLE.assign(**extra, disease=TABLE["disease"].map({0: "-", 1: "+"})))
    assert cohort.y.tolist() == TABLE["disease"].tolist()
    for name, values in extra.items():
        assert cohort.X[name].tolist() == values.tolist()


def test_spikes_at_the_usual_codes_are_missing():
    creatinine = RNG.normal(90, 12, 400).round()
    creatinine[:40] = 0
    table = TABLE.assign(age=TABLE["age"].where(TABLE.index >= 40, 99), creatinine=creatinine)
    gaps = (
        cr.load(table.assign(calcium=RNG.exponential(200, 400).round() * (TABLE.index % 2)))
        .X.isna()
        .sum()
    )
    assert gaps[gaps > 0].to_dict() == {"age": 40, "creatinine": 40}


def test_a_stated_positive_does_not_make_everything_else_healthy():
    words = TABLE["disease"].map({0: "no", 1: "yes"})
    assert cr.load(TABLE.assign(disease=["Y", *words[1:]]), positive="yes").y[0] == 1
    with pytest.raises(cr.InputError, match="also holds 'pending'"):
        cr.load(TABLE.assign(disease=["pending", *words[1:]]), positive="yes")


def test_a_repeated_header_is_no_patient(tmp_path):
    (tmp_path / "both.csv").write_text(
        TABLE[:99].to_csv(index=False) + TABLE[99:].to_csv(index=False)
    )
    pd.testing.assert_frame_equal(cr.load(tmp_path / "both.csv").X, cr.load(TABLE).X)


def test_predictors_named_like_roles_survive_the_clean_table(tmp_path):
    table = TABLE.assign(site=RNG.choice(["-front", "=back"], 400), result=RNG.normal(size=400))
    cohort = cr.load(table, site="ward", target="disease")
    again = cr.load(write_clean(cohort, tmp_path / "clean.csv")[0])
    np.testing.assert_allclose(again.matrix, cohort.matrix)
    assert again.site.equals(cohort.site)


def test_an_enormous_number_is_just_unreadable():
    cohort = cr.load(
        TABLE.assign(age=[4e302, *TABLE["age"][1:]], marker=[*TABLE["marker"][1:], 1e200])
    )
    assert cohort.X.isna().sum().sum() == 2
