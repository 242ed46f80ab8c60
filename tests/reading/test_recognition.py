import numpy as np
import pandas as pd
import pytest
from simulated import codes, private_cohort

import cardiorisk as cr
from cardiorisk.audit.export import write_clean
from cardiorisk.data.builtin import bundled

CODED = ("sex", "cp", "fbs", "restecg", "exang", "slope", "ca", "thal")


def assert_same_patients(cohort, uci):
    """Every cell is the original's, with rows compared as a set."""
    original = uci.X.assign(y=uci.y).iloc[cohort.public_rows][[*cohort.X, "y"]]
    assert cohort.public_rows.min() >= 0
    found = cohort.X.assign(y=cohort.y)
    ordered = [
        each.round(6).sort_values(list(each), ignore_index=True) for each in (found, original)
    ]
    pd.testing.assert_frame_equal(*ordered)


@pytest.mark.parametrize(
    ("name", "patients", "events"),
    [("uci", 918, 508), ("cleveland", 303, 139), ("hungary", 293, 106), ("switzerland", 123, 115),
     ("long-beach", 199, 148), ("statlog", 270, 120)],
)  # fmt: skip
def test_built_in_cohorts(name, patients, events):
    cohort = cr.load(name)
    assert (cohort.patients, cohort.events, cohort.X.shape[1]) == (patients, events, 13)
    assert not (cohort.X[["cholesterol", "resting_bp"]] == 0).any(axis=None)


def test_uci_equals_the_original_files(shared, uci):
    files = [
        shared / f"uci/processed.{each}.data"
        for each in ("cleveland", "hungarian", "switzerland", "va")
    ]
    raw = pd.concat(
        pd.read_csv(each, header=None, na_values="?") for each in files
    ).drop_duplicates()
    raw[[3, 4]] = raw[[3, 4]].replace(0, np.nan)
    raw[2] -= 1
    raw[10] -= 1
    raw[12] = raw[12].map({3: 0, 6: 1, 7: 2})
    ours = pd.DataFrame(uci.matrix)
    theirs = raw.iloc[:, :13].astype(float).set_axis(ours.columns, axis=1)
    pd.testing.assert_frame_equal(
        *(each.sort_values(list(each), ignore_index=True) for each in (ours, theirs))
    )


@pytest.mark.parametrize(
    ("file", "patients", "events", "faults"),
    [
        ("uci/processed.cleveland.data", 303, 139, "no-header"),
        ("uci/processed.va.data", 199, 148, "disguised-missing"),
        ("uci/reprocessed.hungarian.data", 293, 106, "disguised-missing"),
        ("uci/hungarian.data", 293, 106, "uci-76-fields"),
        ("uci/switzerland.data", 123, 115, "uci-76-fields"),
        ("uci/long-beach-va.data", 199, 148, "uci-76-fields"),
        ("uci/statlog.dat", 270, 120, "public-patients"),
        ("copies/statlog_named.csv", 270, 120, "public-patients"),
        ("copies/heart-statlog.arff", 270, 120, "public-patients"),
        ("copies/statlog_french.txt", 270, 120, "units recoded"),
        ("copies/kaggle_303.csv", 302, 138, "inverted-outcome recoded disguised-missing"),
        ("copies/heart-c.arff", 302, 138, "repeated-rows"),
        ("copies/kaggle_1025.csv", 302, 138, "inverted-outcome repeated-rows"),
        ("copies/kaggle_1025.sas7bdat", 302, 138, "inverted-outcome repeated-rows"),
        ("copies/worded_1025.csv", 302, 138, "inverted-outcome recoded"),
        ("copies/kaggle_920.csv", 918, 508, "wrong-site repeated-rows"),
        ("copies/kaggle_918.csv", 918, 508, "filled-values"),
        ("copies/indexed_918.xlsx", 918, 508, "filled-values identifier-column"),
        ("copies/comprehensive_1190.csv", 918, 508, "filled-values repeated-rows"),
    ],
)
def test_the_files_that_people_have(shared, uci, file, patients, events, faults):
    cohort = cr.load(shared / file)
    assert (cohort.patients, cohort.events) == (patients, events)
    assert codes(cohort) >= set(faults.split())
    assert_same_patients(cohort, uci)


def test_stacked_copies_are_stopped(shared):
    with pytest.raises(cr.InputError, match="contradicts itself"):
        cr.load(shared / "copies/merged_1888.csv")


@pytest.mark.parametrize(
    ("file", "rows", "fields", "plain"),
    [
        ("framingham.csv", 4240, "sex age cholesterol resting_bp smoking", "education"),
        ("cardio_train.csv", 70_000, "resting_bp smoking", "age cholesterol gender gluc"),
        ("brfss_2015.csv.zip", 253_680, "bmi hypertension smoking", "Age Diabetes Sex"),
    ],
)
def test_other_tables_lose_no_row(shared, file, rows, fields, plain):
    cohort = cr.load(shared / "other" / file)
    assert cohort.patients == rows
    assert set(fields.split()) <= set(cohort.codebook.fields)
    assert set(plain.split()) <= set(cohort.X) - set(cohort.codebook.fields)


@pytest.mark.parametrize("seed", range(30))
def test_any_copy_gives_the_same_patients_back(seed, uci, tmp_path):
    rng = np.random.default_rng(seed)
    source = bundled("uci").drop_duplicates().drop(columns="site").reset_index(drop=True)
    pool = 303 if seed % 2 else 918
    picked = rng.choice(pool, rng.integers(120, pool), replace=False)
    table = source.iloc[np.concatenate([picked, rng.choice(picked, rng.integers(200))])].copy()
    table["num"] = np.where(table["num"] > 0, *rng.permutation(["p", "q"]))
    for name in CODED:
        values = table[name].dropna().unique()
        new = rng.permutation(len(values)) if rng.random() < 0.5 else rng.permutation(list("wxyz"))
        table[name] = table[name].map(dict(zip(values, new, strict=False)))
    table["oldpeak"] = (table["oldpeak"] * rng.choice([1, 10])).round(1)
    table = table.drop(columns=rng.choice(table.columns[1:-1], rng.integers(3), replace=False))
    table = table.sample(frac=1, random_state=seed).sample(frac=1, axis=1, random_state=seed)
    table.columns = [f"столбец {at}" for at in range(table.shape[1])]
    table.to_csv(tmp_path / "copy.csv", sep=rng.choice(list(",;\t")), index=seed % 3 == 0)

    cohort = cr.load(tmp_path / "copy.csv")
    assert cohort.X.shape[1] == table.shape[1] - 1
    ties = sum(each.rows for each in cohort.findings if each.code == "tied-links")
    assert len(set(picked) ^ set(cohort.public_rows)) <= 2 * ties
    if not ties:
        assert cohort.patients == len(picked)
        assert_same_patients(cohort, uci)


def test_a_large_private_cohort_is_left_alone():
    table = private_cohort(100_000).drop(columns=["marker", "ward"])
    cohort = cr.load(table)
    assert not cohort.codebook.public
    assert (cohort.patients, cohort.public_patients) == (100_000, [])


def test_a_few_public_rows_change_nothing():
    public = bundled("cleveland")
    rng = np.random.default_rng(0)
    strangers = pd.DataFrame({name: rng.choice(values, 1200) for name, values in public.items()})
    cohort = cr.load(pd.concat([strangers, public[:60]]), positive="1,2,3,4")
    assert not cohort.codebook.public
    assert cohort.patients == len(strangers) + 60
    assert "cp" in cohort.X


def test_too_few_columns_are_not_linked():
    assert not cr.load(
        bundled("cleveland")[["age", "sex", "cp", "num"]], positive="1,2,3,4"
    ).codebook.public


def test_single_outcomes_are_reported_not_overwritten():
    table = bundled("cleveland")
    table.loc[[0, 3, 4], "num"] = 1
    cohort = cr.load(table)
    assert cohort.events == 142
    assert [each.rows for each in cohort.findings if each.code == "outcome-disagrees"] == [3]


def test_shuffled_outcomes_are_kept_and_not_called_the_diagnosis():
    table = bundled("cleveland").assign(num=np.random.default_rng(0).integers(2, size=303))
    cohort = cr.load(table)
    assert cohort.y.tolist() == table["num"].tolist()
    assert cohort.codebook.outcome == "num = 1"


def test_copies_with_other_codes_cannot_be_stacked():
    first, second = bundled("cleveland"), bundled("hungary")
    with pytest.raises(cr.InputError, match="contradicts itself"):
        cr.load(pd.concat([first, second.assign(num=1 - second["num"])]))
    with pytest.raises(cr.InputError, match="contradicts itself"):
        cr.load(pd.concat([first, second.assign(cp=second["cp"] - 1)]))


def test_one_hot_columns_lose_their_filled_values_too():
    cohort = cr.load(pd.get_dummies(bundled("kaggle-918"), columns=["ST_Slope"], dtype=int))
    assert cohort.X["ST_Slope_Flat"].isna().sum() == 307


def test_as_is_repairs_nothing_and_says_so():
    cohort = cr.load(bundled("kaggle-1025"), as_is=True)
    assert (cohort.patients, cohort.events, cohort.X["ca"].max()) == (1025, 526, 4)
    assert {"as-is", "inverted-outcome", "repeated-rows"} <= codes(cohort)
    assert not any(each.level == "repair" for each in cohort.findings)


def test_a_stated_positive_that_is_wrong_is_refused():
    with pytest.raises(cr.InputError, match="target = 0 means disease"):
        cr.load(bundled("kaggle-303"), positive=1)


@pytest.mark.parametrize("name", ["kaggle-1025", "comprehensive-1190"])
def test_the_clean_table_and_codebook_read_back(tmp_path, name):
    cohort = cr.load(bundled(name))
    clean, book = write_clean(cohort, tmp_path / "clean.csv")
    for again in (
        cr.load(clean),
        cr.load(clean, codebook=book),
        cr.load(bundled(name), codebook=book),
    ):
        pd.testing.assert_frame_equal(again.X, cohort.X)
        assert again.y.equals(cohort.y)
    assert not any(each.level == "repair" for each in cr.load(clean).findings)


def test_two_measurements_and_the_codes_are_enough(uci):
    cohort = cr.load(
        bundled("kaggle-303")[["sex", "cp", "chol", "thalach", "ca", "thal", "slope", "target"]]
    )
    assert (cohort.patients, cohort.events) == (302, 138)
    assert_same_patients(cohort, uci)


def test_a_standardised_copy_is_stopped_by_its_directions():
    table = bundled("kaggle-303")
    with pytest.raises(cr.InputError, match="probably inverted"):
        cr.load(((table - table.mean()) / table.std()).assign(target=table["target"]))


def test_added_rows_with_the_opposite_outcome_code_are_stopped():
    public = bundled("kaggle-303")
    added = public[::3].assign(
        age=public["age"] + 2, chol=public["chol"] + 3, trestbps=public["trestbps"] + 1
    )
    assert "unlinked-rows" in codes(cr.load(pd.concat([public, added])))
    with pytest.raises(cr.InputError, match="not public patients"):
        cr.load(pd.concat([public, added.assign(target=1 - added["target"])]))
