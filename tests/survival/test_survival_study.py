"""A time-to-event outcome through the study, the model file, and everything that uses the model."""

import json
import re

import numpy as np
import pandas as pd
import pytest
from docx import Document
from followed import followed
from pydantic import TypeAdapter

import cardiorisk as cr
from cardiorisk.common.follow_up import FollowUp
from cardiorisk.common.numerics import Z
from cardiorisk.estimators.hazards.horizon import sample_at_horizon
from cardiorisk.estimators.sample import Sample
from cardiorisk.methods.registry import parse_method
from cardiorisk.methods.training import TrainingSet
from cardiorisk.model.format import checksum
from cardiorisk.server.choice import Choice
from cardiorisk.server.scoring import RiskQuery, answer, score_json
from cardiorisk.studies.results import StudyResult

TIMED = {"target": "status", "time": "years", "horizon": 5, "competing": 2}
QUICK = {"quick": True, "jobs": 1}
COHORT, NEW = followed(1500, competing=True), followed(3000, seed=1, competing=True)
PATIENT = {"age": 68, "sex": "male", "resting_bp": 150, "smoking": "yes", "marker": 0.5, "idle": 0}


@pytest.fixture(scope="module")
def study():
    methods = "recommended,cox,ensemble,logistic,knn,forest,pso+naive-bayes"
    return cr.study(cr.load(COHORT.table, **TIMED), methods, **QUICK)


@pytest.fixture(scope="module")
def classifier():
    return cr.study(cr.load(COHORT.table, **TIMED), "logistic", **QUICK).model


def test_every_method_gives_the_cumulative_incidence(study):
    truth, results = COHORT.true_risk(), study.results
    TypeAdapter(StudyResult).validate_python(results, strict=True)
    assert not results["failures"]
    for name, figures in results["methods"].items():
        assert study.predictions[name].mean() == pytest.approx(truth.mean(), abs=0.025), name
        assert 0.6 < figures["concordance"]["value"] < 0.8, name
    # Taking deaths for censoring gives more, and taking censored patients for healthy gives less.
    status, years = COHORT.table["status"].to_numpy(), COHORT.table["years"].to_numpy()
    assert results["prevalence"] == pytest.approx(COHORT.follow_up().incidence(5))
    assert FollowUp(years, status % 2, 5).incidence(5) > results["prevalence"]
    assert results["events"] / results["patients"] < results["prevalence"]


def test_figures_can_be_recomputed_from_the_predictions(study):
    table = study.predictions
    assert table["time"].tolist() == COHORT.table["years"].tolist()
    event = (table["outcome"] == 1) & (table["time"] <= 5)
    brier = np.average((table["cox"] - event) ** 2, weights=table["weight"])
    assert study.results["methods"]["cox"]["brier"]["value"] == pytest.approx(brier)


def test_hazard_ratios_hold_the_true_ones(study):
    ratios = study.results["validation"]["hazard_ratios"]
    terms = {each["name"]: each for each in ratios["terms"]}
    for name, log_ratio in {"age": 0.5, "sex": 0.5, "smoking": 0.6, "marker": 0.4}.items():
        error = np.log(terms[name]["high"] / terms[name]["value"]) / Z
        assert np.log(terms[name]["value"]) == pytest.approx(log_ratio, abs=3 * error)
        assert error < 0.12
    assert ratios["p_proportional"] > 0.01


def test_shuffled_outcomes_give_chance():
    found = []
    for seed in range(4):
        table = followed(600, seed, competing=True).table
        order = np.random.default_rng(seed).permutation(600)
        table[["years", "status"]] = table[["years", "status"]].to_numpy()[order]
        methods = cr.study(cr.load(table, **TIMED), "recommended,cox,knn", **QUICK).results[
            "methods"
        ]
        found.append(
            [each[name]["value"] for each in methods.values() for name in ("auroc", "concordance")]
        )
    assert np.mean(found, axis=0) == pytest.approx(0.5, abs=0.04)


def test_copies_stand_for_the_censored_and_stay_together():
    follow_up = COHORT.follow_up()
    rows = Sample(np.arange(1500.0)[:, None], follow_up.event, np.zeros(1, int))
    copied = sample_at_horizon(rows, follow_up, np.random.default_rng(0))
    copies = np.bincount(copied.groups, minlength=1500)
    assert np.abs(copies - follow_up.weights).max() < 1
    assert copied.y.mean() == pytest.approx(follow_up.incidence(5), abs=1 / 1500)
    assert copied.smallest_cell > np.sort(copies)[-4:].sum()


def test_methods_allow_for_censoring_that_depends_on_a_predictor():
    cohort = followed(6000, censored=0.001)
    table = cohort.table
    leaving = np.random.default_rng(0).exponential(8 / np.exp(0.06 * (table["age"] - 60)))
    status = table["status"] * (table["years"] <= leaving)
    table = table.assign(status=status, years=np.minimum(table["years"], leaving))
    training = TrainingSet.of(cr.load(table, **TIMED | {"competing": None}))
    is_old = table["age"] > 68
    for name in ("recommended", "logistic"):
        risk = parse_method(name).fit(training).pipeline.risk(training.sample.X)
        assert risk[is_old].mean() == pytest.approx(cohort.true_risk()[is_old].mean(), abs=0.04)


def test_methods_that_do_not_suit_are_named():
    table = COHORT.table.assign(chest_pain=np.resize(["typical", "atypical", "none"], 1500))
    with pytest.raises(cr.InputError, match="present now, not of a later event"):
        cr.study(cr.load(table, **TIMED), "diamond-forrester", **QUICK)
    with pytest.raises(cr.InputError, match="cox needs each patient's follow-up"):
        cr.study("cleveland", "cox", **QUICK)


def test_the_saved_model_gives_any_horizon_within_follow_up(study, tmp_path):
    study.model.save(tmp_path / "model.cardiorisk")
    model = cr.load_model(tmp_path / "model.cardiorisk")
    for horizon in (0.5, 5, 9):
        risk = model.predict(NEW.predictors, horizon=horizon)["risk"]
        assert np.abs(risk - NEW.true_risk(horizon)).mean() < 0.035
    found = model.at_horizon(2).assess(PATIENT)
    assert (found["horizon"], found["tests"]) == (2, [])
    assert "within 2 years" in found["outcome"]
    assert found["low"] < found["risk"] < found["high"]
    assert {each["time"]: each["risk"] for each in found["over_time"]}[5] == pytest.approx(
        model.risk(PATIENT)
    )
    with pytest.raises(cr.InputError, match="where this model's follow-up ends"):
        model.at_horizon(model.longest_horizon + 0.1)


def test_other_models_refuse_another_horizon(classifier, study, model):
    assert classifier.at_horizon(5).assess(PATIENT)["over_time"] == []
    for other, message in (
        (classifier, "only by 5 years, since logistic is a classifier"),
        (study.model.at_prevalence(0.1), "holds only there"),
        (model, "yes or no"),
    ):
        with pytest.raises(cr.InputError, match=message):
            other.at_horizon(2)


def sum_of(points):
    total = points["intercept"]
    for each in points["columns"]:
        value = PATIENT[each["name"]]
        if each["per_unit"] is not None:
            total += each["per_unit"] * value
        elif each["is_curve"]:
            total += np.interp(value, each["values"], each["points"])
        else:
            total += each["points"][each["shown"].index(value)]
    return total


@pytest.mark.parametrize("method", ["recommended", "cox"])
def test_the_printed_equation_gives_the_risk(method):
    model = cr.study(cr.load(COHORT.table[:600], **TIMED), method, **QUICK).model
    equation = model.describe()["equation"]
    baselines, risk, free = equation["baselines"], 0, 1
    steps = baselines["times"].index(5) + 1
    rises = np.diff([baselines["event"][:steps], baselines["competing"][:steps]], prepend=0)
    for h, k in rises.T * np.exp([sum_of(equation), sum_of(baselines["competing_points"])]):
        risk += free * (1 - np.exp(-h - k)) * h / (h + k)
        free *= np.exp(-h - k)
    assert model.risk(PATIENT) == pytest.approx(risk)
    assert "log hazard ratio" in str(model)


def test_no_time_of_a_patient_is_shared(study):
    shared = json.dumps(study.results) + study.model.to_json()
    times = COHORT.table["years"]
    curves = [json.loads(each) for each in re.findall(r'"times": ?(\[.*?\])', shared)]
    assert len(curves) > 6
    assert not set(np.concatenate(curves)) & set(times[times.round(2) != times])
    hazard = study.model.engine.pipeline.incidence.event
    events = np.sort(times[COHORT.table["status"] == 1])
    assert not {1, 2, 3, 4} & set(
        np.diff(np.searchsorted(events, hazard.times, "right"), prepend=0)
    )


@pytest.mark.parametrize(
    "damage",
    [
        lambda step: step["event"]["cumulative"].reverse(),
        lambda step: step["event"]["times"].pop(),
        lambda step: step.update(horizon=2.0),
        lambda step: step.update(shared_effects=[[1.0]]),
    ],
)
def test_a_damaged_hazard_is_refused(study, tmp_path, damage):
    document = json.loads(study.model.to_json())
    damage(document["model"]["steps"][0])
    document["sha256"] = checksum(document["model"])
    (tmp_path / "model").write_text(json.dumps(document))
    with pytest.raises(cr.InputError, match="is damaged"):
        cr.load_model(tmp_path / "model")


def test_validation_reads_follow_up_as_the_study_did(study):
    found = cr.validate(NEW.table, model=study.model).results
    assert (found["verdict"], found["follow_up"]["has_competing"]) == ("holds", True)
    in_days = NEW.table.assign(years=NEW.table["years"] * 365.25).rename(columns={"years": "t"})
    with pytest.raises(cr.InputError, match="follow-up time"):
        cr.validate(in_days, model=study.model)
    with pytest.raises(cr.InputError, match="counts time in years"):
        cr.validate(in_days, model=study.model, time="t")
    converted = cr.validate(in_days, model=study.model, time="t", time_unit="days").results
    assert converted["metrics"]["brier"] == pytest.approx(found["metrics"]["brier"])
    early = cr.validate(NEW.table, model=study.model, horizon=2).results
    assert early["mean_risk"] == pytest.approx(NEW.true_risk(2).mean(), abs=0.02)
    assert not early["own_study"]


def test_recalibration_holds_at_other_horizons(study):
    # Where everything happens twice as fast, the risk by t is the usual risk by 2 t.
    faster = NEW.table.assign(years=NEW.table["years"] / 2)
    assert cr.validate(faster, model=study.model).results["verdict"] == "recalibrate"
    moved = cr.recalibrate(faster, model=study.model)
    for horizon in (1, 5, 7):
        risk = moved.predict(NEW.predictors, horizon=horizon)["risk"]
        assert risk.mean() == pytest.approx(NEW.true_risk(2 * horizon).mean(), abs=0.02)
        assert moved.at_horizon(horizon).prevalence == pytest.approx(risk.mean(), abs=0.01)


def test_a_yes_or_no_model_is_validated_as_its_study_read_the_table():
    table = followed(400).table.rename(columns={"years": "followup_years"})
    model = cr.study(
        cr.load(table, target="status", drop="followup_years"), "logistic", **QUICK
    ).model
    assert cr.validate(table, model=model).results["follow_up"] is None
    assert cr.validate(table, model=model, time="followup_years", horizon=5).results["follow_up"]


def test_the_command_and_the_server_take_a_horizon(study, cli, tmp_path):
    study.model.save(tmp_path / "model.cardiorisk")
    expected = study.model.at_horizon(2).risk(PATIENT)
    words = ["predict", *(f"{name}={value}" for name, value in PATIENT.items())]
    words += ["--model", "model.cardiorisk", "--horizon", 2]
    assert cli(*words, "--json").json[0]["risk"] == pytest.approx(expected)
    assert f"{expected:.0%} within 2 years" in cli(*words).out
    for horizon, status in ((200, 422), (2, 200)):
        reply = answer(
            Choice(study.model),
            score_json,
            RiskQuery(horizon=horizon),
            json.dumps(PATIENT).encode(),
        )
        assert reply.status == status
    assert json.loads(reply.body)["risk"] == pytest.approx(expected)


def test_the_report_and_the_manuscript_tell_of_time(study, tmp_path):
    study.save(tmp_path / "study")
    cr.export(tmp_path / "study", to="manuscript", out=tmp_path / "paper")
    prose = " ".join(each.text for each in Document(tmp_path / "paper/manuscript.docx").paragraphs)
    concordance = study.results["methods"]["recommended"]["concordance"]["value"]
    for text in (prose, study.report):
        for wanted in (
            f"{concordance:.3f}",
            f"{study.results['prevalence']:.1%}",
            "Aalen-Johansen",
        ):
            assert wanted in text
        assert "odds ratio" not in text
    files = " ".join(each.name for each in (tmp_path / "paper").rglob("*"))
    for name in ("incidence.pdf", "hazard-ratios.csv", "baseline-hazard.csv", "competing-equation"):
        assert name in files


def test_a_hospital_that_joined_late_has_no_figures():
    table = followed(600).table.assign(hospital=np.resize(["A", "B", "C"], 600))
    cut = (table["hospital"] == "C") & (table["years"] > 2)
    table.loc[cut, ["years", "status"]] = 2, 0
    options = TIMED | {"competing": None}
    study = cr.study(cr.load(table, **options), "cox", **QUICK)
    sites = study.results["validation"]["hospitals_held_out"]["sites"]
    assert [each["observed"]["value"] is None for each in sites] == [False, False, True]
    assert [each["brier"]["value"] is None for each in sites] == [False, False, True]
    assert "Each hospital held out" in study.report


def test_a_ten_year_equation_is_a_baseline_at_ten_years(shared):
    visits = pd.read_csv(shared / "other" / "framingham_visits.csv.gz")
    first = visits.query("PERIOD == 1 and PREVCHD == 0 and PREVSTRK == 0")
    options = {"target": "CVD", "time": "TIMECVD", "keep": [*first.loc[:, "WOMEN":"GLUCOSE"]]}
    for horizon, expected in ((3652, ["framingham"]), (1826, [])):
        study = cr.study(cr.load(first, **options, horizon=horizon), "cox", **QUICK)
        assert list(study.results["validation"]["guidelines"]) == expected
        assert "chest pain" not in study.report
