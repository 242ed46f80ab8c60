"""REDCap's exports, raw and labelled, wide and long, give the cohort of the plain table."""

import numpy as np
import pandas as pd
import pytest

import cardiorisk as cr

COUNT = 120
RNG = np.random.default_rng(0)
BASELINE = pd.DataFrame(
    {
        "kennung": np.arange(COUNT) + 500,
        "age": RNG.integers(35, 80, COUNT),
        "sbp": RNG.integers(100, 180, COUNT),
        "bmi": RNG.normal(27, 3, COUNT).round(1),
        "comorb___1": RNG.integers(0, 2, COUNT),
        "intake_complete": RNG.choice([0, 2], COUNT),
    }
)
DISEASE = (RNG.random(COUNT) < (BASELINE["age"] - 25) / 60).astype(int)
FOLLOW_UP = BASELINE[["kennung"]].assign(
    sbp=BASELINE["sbp"] - 9, stents=RNG.integers(0, 4, COUNT), disease=DISEASE, cath_complete=2
)
PREDICTORS = ["age", "sbp", "bmi", "comorb___1"]
LABELS = {
    "kennung": "Kennung",
    "redcap_event_name": "Event Name",
    "redcap_repeat_instrument": "Repeat Instrument",
    "redcap_repeat_instance": "Repeat Instance",
    "intake_complete": "Complete?",
    "cath_complete": "Complete?",
}


def at(event, part, instrument=None, instance=None):
    own = {"event_name": event, "repeat_instrument": instrument, "repeat_instance": instance}
    own = {f"redcap_{name}": value for name, value in own.items()}
    return pd.concat([part[["kennung"]].assign(**own), part.drop(columns="kennung")], axis=1)


def export(*parts):
    return pd.concat(parts).sort_values("kennung", kind="stable", ignore_index=True)


def loaded(tmp_path, table, **options):
    table.to_csv(tmp_path / "export.csv", index=False)
    return cr.load(tmp_path / "export.csv", **options)


def sources(cohort):
    return [column.source for column in cohort.codebook.columns]


def assert_is_the_baseline(cohort, table):
    rows = table.iloc[cohort.rows]
    patients = rows.iloc[:, 0].to_numpy() - 500
    assert sorted(patients) == list(range(COUNT))
    assert sorted(sources(cohort)) == sorted(PREDICTORS)
    pressure = cohort.X.iloc[:, sources(cohort).index("sbp")]
    assert pressure.tolist() == rows["sbp"].tolist() == BASELINE["sbp"][patients].tolist()
    assert cohort.y.tolist() == DISEASE[patients].tolist()


FIRST, LAST = at("aufnahme_arm_1", BASELINE), at("jahr_1_arm_1", FOLLOW_UP)
DRUGS = BASELINE[["kennung"]].assign(dose=RNG.integers(1, 9, COUNT))
LONG = {
    "two events": export(FIRST, LAST),
    "shuffled": export(FIRST, LAST).sample(frac=1, random_state=0),
    "two arms": export(FIRST[:60], at("aufnahme_arm_2", BASELINE[60:]), LAST),
    "labelled": export(at("Aufnahme (Arm 1: A)", BASELINE), LAST).rename(columns=LABELS),
    "a repeating form": export(
        FIRST, *(at("aufnahme_arm_1", DRUGS, "drugs", number) for number in (1, 2)), LAST
    ),
    "no events": export(
        at(None, BASELINE.assign(disease=DISEASE)), at(None, DRUGS, "drugs", 1)
    ).drop(columns="redcap_event_name"),
    "the outcome at the start": export(FIRST.assign(disease=DISEASE), LAST.drop(columns="disease")),
}


@pytest.mark.parametrize("way", LONG)
def test_baseline_rows_join_their_outcomes(tmp_path, way):
    cohort = loaded(tmp_path, LONG[way])
    assert_is_the_baseline(cohort, LONG[way])
    counts = {finding.code: finding.rows for finding in cohort.findings}
    assert counts["redcap-events"] == len(LONG[way]) - COUNT
    assert "no-outcome" not in counts


def test_an_earlier_event_adds_its_columns(tmp_path):
    screening = at("screening_arm_1", BASELINE[["kennung", "age"]])
    table = export(screening, FIRST.drop(columns="age"), LAST)
    cohort = loaded(tmp_path, table)
    assert_is_the_baseline(cohort, table)
    assert cohort.X["age"].tolist() == BASELINE["age"].tolist()


def test_an_outcome_at_any_visit_counts(tmp_path):
    table = export(FIRST, LAST, at("jahr_2_arm_1", FOLLOW_UP.assign(disease=0)))
    assert_is_the_baseline(loaded(tmp_path, table), table)


def test_a_later_column_can_be_trusted(tmp_path):
    cohort = loaded(tmp_path, export(FIRST, LAST), trust="stents")
    assert cohort.X["stents"].tolist() == FOLLOW_UP["stents"].tolist()


def test_every_row_is_accounted_for(tmp_path):
    cohort = loaded(tmp_path, export(FIRST[7:], LAST[:-10]))
    counts = {finding.code: finding.rows for finding in cohort.findings}
    found = [counts[code] for code in ("redcap-events", "redcap-no-baseline", "no-outcome")]
    assert [cohort.patients, *found] == [103, 103, 7, 10]


def test_visits_that_each_have_everything_stay_rows_of_one_patient(tmp_path):
    visit = BASELINE.assign(disease=DISEASE)
    later = visit.assign(age=visit["age"] + 1, sbp=visit["sbp"] - 5)
    cohort = loaded(tmp_path, export(at("v1_arm_1", visit), at("v2_arm_1", later)))
    assert (len(cohort.y), cohort.patient_id.nunique()) == (2 * COUNT, COUNT)


def test_an_outcome_that_comes_first_needs_a_baseline_so_named(tmp_path):
    with pytest.raises(cr.InputError, match="may be the baseline"):
        loaded(tmp_path, export(LAST, FIRST))
    table = export(LAST, at("baseline_arm_1", BASELINE))
    assert_is_the_baseline(loaded(tmp_path, table), table)


def test_an_unclear_baseline_stops_the_audit(tmp_path):
    twin = at("woche_2_arm_1", BASELINE.assign(sbp=BASELINE["sbp"] + 3))
    with pytest.raises(cr.InputError, match="may be the baseline"):
        loaded(tmp_path, export(FIRST, twin, LAST).sample(frac=1, random_state=0))


def test_a_wide_export_has_a_site_and_no_statuses(tmp_path):
    table = BASELINE.assign(disease=DISEASE, cath_complete=2 * DISEASE)
    table.insert(1, "redcap_data_access_group", ["nord", "sued"] * 60)
    cohort = loaded(tmp_path, table)
    assert_is_the_baseline(cohort, table)
    assert cohort.site.value_counts().tolist() == [60, 60]


def test_a_labelled_export_repeats_its_status_column(tmp_path):
    statuses = RNG.choice(["Complete", "Incomplete"], (2, COUNT))
    table = BASELINE.assign(disease=DISEASE, intake_complete=statuses[0], cath_complete=statuses[1])
    table["comorb___1"] = table["comorb___1"].map({0: "Unchecked", 1: "Checked"})
    names = LABELS | {"comorb___1": "Comorbidities (choice=COPD)"}
    cohort = loaded(tmp_path, table.rename(columns=names))
    assert sources(cohort) == ["age", "sbp", "bmi", "Comorbidities (choice=COPD)"]


def test_an_answer_named_like_a_status_is_a_predictor(tmp_path):
    table = BASELINE.assign(bypass_complete=RNG.integers(0, 2, COUNT), disease=DISEASE)
    assert "bypass_complete" in sources(loaded(tmp_path, table))


def test_records_of_one_row_are_all_kept(tmp_path):
    table = export(FIRST[:60], at("other_arm_1", BASELINE[60:].drop(columns="bmi")))
    assert loaded(tmp_path, table.assign(disease=DISEASE)).patients == COUNT
