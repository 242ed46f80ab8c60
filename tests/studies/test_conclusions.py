"""Each conclusion, on a cohort that is built to provoke it."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit
from simulated import private_cohort
from sklearn.metrics import roc_auc_score

import cardiorisk as cr
from cardiorisk.report.conclusions import study_conclusion
from cardiorisk.report.patient import summarise

PATIENT = {"age": 60, "sex": "male", "chest_pain": "typical"}


def quick(table, methods="recommended", **options):
    return cr.study(table, methods, quick=True, jobs=1, progress=False, **options)


def opening(study):
    return " ".join(study_conclusion(study.results))


def uncommon_event(rows=1500, seed=0):
    table = private_cohort(rows, seed).drop(columns="disease")
    risk = expit(0.07 * (table["age"] - 56) + 0.5 * table["st_depression"] - 2.7)
    return table.assign(TenYearCHD=np.random.default_rng(seed).binomial(1, risk))


@pytest.fixture(scope="module")
def uncommon():
    return quick(uncommon_event(), target="TenYearCHD")


@pytest.fixture(scope="module")
def common():
    return quick(private_cohort())


def test_an_uncommon_outcome_gets_a_threshold_of_use_and_its_no_model_figures(uncommon):
    results, y = uncommon.results, uncommon.predictions["outcome"]
    risk, threshold = uncommon.predictions["recommended"], results["protocol"]["threshold"]
    assert (risk[y == 1] >= 0.5).mean() < 0.2
    assert threshold == round(y.mean(), 2)
    sensitivity = results["methods"]["recommended"]["sensitivity"]["value"]
    assert sensitivity == pytest.approx((risk[y == 1] >= threshold).mean())
    assert sensitivity > 0.6
    assert f"calling everybody negative scores {1 - y.mean():.1%}" in opening(uncommon)
    assert f"the same risk scores {y.var(ddof=0):.3f}" in opening(uncommon)


def test_a_common_outcome_keeps_one_half_and_a_stated_threshold_is_obeyed(common, tmp_path):
    assert common.results["protocol"]["threshold"] == common.model.threshold == 0.5
    stated = quick(uncommon_event(600), target="TenYearCHD", threshold=0.5)
    assert stated.model.at_prevalence(0.02).threshold == 0.5
    assert "misses most cases" in opening(stated)
    costs = tmp_path / "costs.toml"
    costs.write_text("missed_diagnosis = 3000\nfalse_diagnosis = 1000\n")
    assert quick(private_cohort(), costs=costs).model.threshold == 0.25


def test_one_threshold_runs_through_the_file_the_planner_and_validate(uncommon, tmp_path):
    uncommon.model.save(tmp_path / "m")
    model, threshold = cr.load_model(tmp_path / "m"), uncommon.results["protocol"]["threshold"]
    for each, expected in ((model, threshold), (model.at_prevalence(0.04), 0.04)):
        costs = each.engine.costs
        turn = costs.false_diagnosis / (costs.false_diagnosis + costs.missed_diagnosis)
        assert each.threshold == expected == pytest.approx(turn)
    same, other = (cr.validate(uncommon_event(seed=1), model, threshold=t) for t in (None, 0.3))
    assert same.results["protocol"]["threshold"] == threshold
    assert "sensitivity" in same.results["own_study"]
    assert "sensitivity" not in other.results["own_study"]


def test_a_future_event_is_worded_as_one(uncommon):
    summary = summarise(uncommon.model.assess(PATIENT), uncommon.model)
    assert summary["headline"].startswith("Risk of coronary heart disease within 10 years")
    assert "will have it" in summary["frequency"]
    assert "TenYearCHD = 1" not in opening(uncommon)
    deaths = quick(private_cohort().rename(columns={"disease": "died"}), target="died")
    assert "who died" in opening(deaths)
    assert "disease" not in opening(deaths)


def test_hospitals_held_out_are_set_against_the_same_average():
    """The hospitals differ in their patients' ages alone, so nothing is lost in a new one."""
    rng, site = np.random.default_rng(0), np.repeat([0, 1, 2], 300)
    age = rng.normal(44 + 12 * site, 6).round(1)
    table = pd.DataFrame({"age": age, "hospital": np.array(list("abc"))[site]})
    study = quick(table.assign(disease=rng.binomial(1, expit(0.13 * (age - 56)))))
    away = study.results["validation"]["hospitals_held_out"]
    by_site = study.predictions.groupby("site", observed=True)
    seen = np.mean([roc_auc_score(each["outcome"], each["recommended"]) for _, each in by_site])
    assert away["mean_auroc_seen"] == pytest.approx(seen)
    assert away["mean_auroc"] == pytest.approx(seen, abs=0.01)
    assert study.table.loc["recommended", "auroc"] > seen + 0.08
    assert f"from {away['lowest_auroc']:.3f} to {away['highest_auroc']:.3f}" in opening(study)
    assert f"in training is {seen:.3f}" in opening(study)


def test_the_rule_out_threshold_comes_from_held_out_risks():
    """A forest's risks for its own training patients would set it far too high."""
    study, new = quick(private_cohort(), "forest"), private_cohort(4000, seed=1)
    risks = np.sort(study.predictions.query("outcome == 1")["forest"])
    assert study.model.rule_out == pytest.approx(risks[(len(risks) + 1) // 20 - 1], abs=0.01)
    assert (
        study.model.predict(new.query("disease == 1"))["risk"] >= study.model.rule_out
    ).mean() > 0.92


def test_the_opening_holds_weighty_findings_and_says_what_a_tie_is_about(common):
    table = private_cohort()
    study = quick(pd.concat([table, table[:150]]), "recommended,logistic")
    repeated = next(each for each in study.results["findings"] if "repeat" in each["code"])
    assert repeated["headline"] in opening(study)
    assert "cannot be told apart from it by AUROC" in opening(study)
    assert "From the audit" not in opening(common)


def test_a_mere_relabelling_stays_out_of_the_opening():
    text = opening(quick("uci", "logistic"))
    assert "hospitals differ" in text
    assert "Chest pain is read" not in text


def test_riley_counts_the_saved_model_and_the_report_says_what_it_is(common):
    fitted = common.model.engine.pipeline.additive.coefficients
    assert common.results["validation"]["sample_size"]["parameters"] == len(fitted) - 1 > 11
    assert "Bayesian" in common.results["details"]["recommended"]["description"]
    assert "Bayesian" in common.report
    linear = quick(private_cohort(), "logistic").results["validation"]["sample_size"]
    assert linear["parameters"] == 11  # a term for each column, and two for the three wards


def test_the_opening_says_where_the_data_overrule_the_prior(common):
    table = private_cohort(1500)
    study = quick(table.assign(resting_bp=table["resting_bp"] - 20 * table["disease"]))
    assert "rather than the expected effect of Resting systolic pressure" in opening(study)
    assert "expected effect" not in opening(common)


def test_a_gap_that_moves_the_risk_is_told_and_listed_among_the_reasons():
    table = private_cohort(800)
    is_skipped = np.random.default_rng(0).random(800) < 0.55 - 0.4 * table["disease"]
    table = table.assign(marker=table["marker"].mask(is_skipped))
    study = quick(table, "ensemble", folds=2)
    assert "learnt from whether marker was measured" in opening(study)
    item = study.model.assess(table[is_skipped].iloc[0].drop(["disease", "marker"]))
    assert any(each.startswith("marker was not given") for each in item["warnings"])
    assert item["baseline"] + sum(item["contributions"].values()) == pytest.approx(
        logit(item["risk"])
    )
    reasons = summarise(item, study.model)["reasons"]
    assert "marker: not measured" in [each["label"] for each in reasons]


def test_guideline_scores_follow_the_setting_and_never_the_prevalence(common):
    def scores(model):
        return {each["name"]: each["risk"] for each in model.assess(PATIENT)["guidelines"]}

    assert {"cad-consortium", "cad-consortium-referred"} <= scores(common.model).keys()
    referred = quick(private_cohort(), setting="referred")
    assert "cad-consortium" not in referred.results["validation"]["guidelines"]
    assert scores(referred.model)["cad-consortium-referred"] == pytest.approx(
        expit(-6.917 + 0.063 * 60 + 1.358 + 1.975 + 1.065)
    )
    assert scores(referred.model.at_prevalence(0.1)) == scores(referred.model)


def test_a_model_no_better_than_chance_says_so_on_every_route(cli, common):
    table = private_cohort()
    study = quick(table.assign(disease=np.random.default_rng(1).permutation(table["disease"])))
    model, said = study.model, "no better than chance"
    model.save("m.cardiorisk")
    table[:3].drop(columns=["st_depression", "max_heart_rate"]).to_csv("new.csv", index=False)
    one = ("predict", "--model", "m.cardiorisk", "age=60", "sex=male")
    shown, item = cli(*one).out, cli(*one, "--json").json[0]
    assert said in shown
    assert "Reasons" not in shown
    assert "Next test" not in shown
    assert (item["beats_chance"], item["next_test"], item["tests"]) == (False, None, [])
    assert cli("predict", "--model", "m.cardiorisk", "new.csv").out.count(said) == 3
    assert model.at_prevalence(0.2).predict(table[:3])["warnings"].str.contains(said).all()
    with pytest.warns(UserWarning, match=said):
        model.risk(PATIENT)
    assert said in opening(study)
    assert common.model.assess(PATIENT)["beats_chance"]


def test_the_baseline_table_has_an_overall_column_signed_differences_and_round_bins(common):
    table, rows = private_cohort(), common.results["cohort"]["columns"]
    rate = next(row for row in rows if row["name"] == "max_heart_rate")
    values, groups = table["max_heart_rate"], table.groupby("disease")["max_heart_rate"]
    assert (rate["overall"]["mean"], rate["overall"]["sd"]) == pytest.approx(
        (values.mean(), values.std())
    )
    assert rate["difference"] == pytest.approx(groups.mean().diff()[1] / groups.var().mean() ** 0.5)
    assert rate["difference"] < 0
    assert not np.any(np.array(rate["edges"]) % 5)
    counts = pd.cut(values, [-np.inf, *rate["edges"][1:-1], np.inf], right=False).value_counts(
        sort=False
    )
    assert rate["overall"]["shares"] == pytest.approx(counts / len(table))


def outcomes_by(model, intercept, slope, rows=2000):
    table = private_cohort(rows, seed=5).drop(columns="disease")
    risk = expit(intercept + slope * logit(model.predict(table)["risk"]))
    return table.assign(disease=np.random.default_rng(0).binomial(1, risk))


@pytest.mark.parametrize(
    ("intercept", "slope", "verdict", "words"),
    [
        (0, 1, "holds", "The model holds here"),
        (-1.2, 1, "recalibrate", "too high"),
        (-1.2, 0, "fails", "does not hold here"),
        (-1.2, -1, "fails", "does not hold here"),
    ],
)
def test_validate_gives_a_verdict(common, cli, intercept, slope, verdict, words):
    common.save("trained")
    outcomes_by(common.model, intercept, slope).to_csv("new.csv", index=False)
    command = ("validate", "new.csv", "--model", "trained", "--positive", "1")
    shown, results = cli(*command).out, cli(*command, "--json").json
    assert results["verdict"] == verdict
    assert words in shown
    assert "from trained. Trained on 300 patients" in shown
    assert f"{common.table.loc['recommended', 'auroc']:.3f}" in shown
    assert ("recalibrat" in shown) == (verdict == "recalibrate")
    if verdict == "recalibrate":
        assert cli(*results["recalibrate_command"].split()[1:]).code == 0
        assert cr.validate("new.csv", "local.cardiorisk").results["verdict"] == "holds"


def test_validate_names_another_outcome_and_absent_predictors(common, cli):
    common.save("trained")
    table = outcomes_by(common.model, 0, 1).rename(columns={"disease": "died"})
    table.drop(columns="marker").to_csv("new.csv", index=False)
    shown = cli("validate", "new.csv", "--model", "trained", "--target", "died").out
    assert "gives the risk of disease, but is judged here on death" in shown
    assert "lack 1 of its 10 predictors, which count as unknown: marker" in shown


def test_recalibrate_says_what_it_left_alone_and_cross_validates_the_gain(common, cli):
    common.save("trained")

    def recalibrated(intercept, slope, rows):
        outcomes_by(common.model, intercept, slope, rows).to_csv("new.csv", index=False)
        return cli("recalibrate", "new.csv", "--model", "trained", "--out", "m", "--positive", "1")

    small = recalibrated(0, 1, 150)
    assert "slope is left at 1, since fitting it takes 100" in small.out
    assert "no clear gain" in small.out
    large = recalibrated(-2.5, 0.8, 2000)
    assert "slope is left" not in large.out
    assert "That is a clear gain" in large.out
    moved, table = cr.load_model("m"), pd.read_csv("new.csv")
    assert moved.threshold == pytest.approx(table["disease"].mean(), abs=0.005)
    apparent = ((moved.predict(table)["risk"] - table["disease"]) ** 2).mean()
    assert (
        apparent < moved.describe()["recalibrations"][0]["gain"]["brier_after"] < apparent + 0.001
    )
    assert "cannot mend" in recalibrated(0, 0, 150).err
