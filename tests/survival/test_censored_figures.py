"""Figures under censoring, against other libraries, plain sums over pairs, and the truth."""

import numpy as np
import pytest
from followed import followed

from cardiorisk.cohort.outcome import Outcome, TimeToEvent
from cardiorisk.common.follow_up import FollowUp
from cardiorisk.common.numerics import Z
from cardiorisk.common.time_steps import step_ends
from cardiorisk.metrics.calibration import observed_over_expected
from cardiorisk.metrics.curves import calibration_curve
from cardiorisk.metrics.discrimination import concordance_by_fold
from cardiorisk.metrics.heldout import HeldOut
from cardiorisk.metrics.net_benefit import net_benefit
from cardiorisk.metrics.risk_groups import incidence_by_risk
from cardiorisk.metrics.shares import observed_risk
from cardiorisk.metrics.summary import all_metrics
from cardiorisk.metrics.uno import uno_concordance


def held_out(outcome, repeats=1):
    outcome = TimeToEvent.of(outcome) if isinstance(outcome, FollowUp) else outcome
    patient = np.tile(np.arange(len(outcome)), repeats)
    repeat = np.repeat(np.arange(repeats), len(outcome))
    return HeldOut(patient, repeat, 0 * patient, patient, None, outcome[patient])


@pytest.fixture
def competing(patients, reference):
    return FollowUp(
        patients["month"].to_numpy(), patients["status"].to_numpy(), reference["horizon"]
    )


@pytest.fixture
def single(patients, reference):
    cause = (patients["status"] == 1).to_numpy(dtype=int)
    return FollowUp(patients["time"].to_numpy(), cause, reference["horizon"])


def test_curves_match_lifelines_and_statsmodels(competing, reference):
    times = np.array(reference["times"])
    assert competing.event_free(times) == pytest.approx(reference["event_free"])
    assert competing.incidence(times) == pytest.approx(reference["incidence"])
    assert TimeToEvent.of(competing).prevalence == pytest.approx(reference["incidence"][-1])


def test_errors_of_incidence_match_statsmodels(competing, single, reference):
    def error(follow_up):
        return np.linalg.norm(held_out(follow_up).mean(follow_up.event)[1])

    assert error(single) == pytest.approx(reference["kaplan_meier_error"])  # Greenwood's
    assert error(competing) == pytest.approx(reference["incidence_error"], rel=0.01)


def test_figures_match_scikit_survival_statsmodels_and_dcurves(single, patients, reference):
    risk, held = patients["risk"].to_numpy(), held_out(single)
    found = all_metrics(held, risk, reference["thresholds"][1])
    assert single.weights == pytest.approx(reference["weights"])
    assert held.outcome.prevalence == pytest.approx(reference["kaplan_meier"])
    for name in ("auroc", "brier", "concordance", "calibration_slope", "calibration_intercept"):
        assert found[name]["value"] == pytest.approx(reference[name]), name
    assert found["net_benefit"]["value"] == pytest.approx(reference["net_benefit"][1])
    assert net_benefit(held.outcome, risk, reference["thresholds"]) == pytest.approx(
        reference["net_benefit"]
    )


def plain_figures(follow_up, risk, counts):
    """AUROC, Brier score and concordance by definition, with each row taken `counts` times."""
    time, cause, horizon = follow_up.time, follow_up.cause, follow_up.horizon
    uncensored = np.ones(len(time))
    for at in np.unique(time[(cause == 0) & (time < horizon)]):
        staying = counts[time > at].sum()
        uncensored[time > at] *= staying / (staying + counts[(time == at) & (cause == 0)].sum())
    weight, y = follow_up.is_known / uncensored, follow_up.event
    in_order = (np.sign(risk[:, None] - risk) + 1) / 2
    cases, later = (counts * weight * y)[:, None], time > time[:, None]
    later |= (time == time[:, None]) & (cause != 1)
    rivals = later * weight[:, None] + (~later & (cause == 2)) * weight
    return np.array(
        [
            np.average(in_order, weights=cases * counts * weight * (1 - y)),
            np.average((risk - y) ** 2, weights=counts * weight),
            np.average(in_order, weights=cases * counts * rivals),
        ]
    )


def test_figures_and_influences_with_a_competing_event_and_ties(competing, patients):
    risk, held, ones = patients["risk"].to_numpy(), held_out(competing), np.ones(len(patients))
    auroc, uno = concordance_by_fold(held, risk), uno_concordance(risk, competing, held.fold)
    brier, of_brier = held.mean((risk - competing.event) ** 2)
    expected = plain_figures(competing, risk, ones)
    assert [auroc.value, brier, uno.value] == pytest.approx(expected)
    for row in range(30):
        nudged = plain_figures(competing, risk, ones + 1e-5 * (np.arange(len(ones)) == row))
        found = [auroc.influence[row], of_brier[row], uno.influence[row]]
        assert found == pytest.approx((nudged - expected) / 1e-5, abs=1e-7)


def test_repeats_add_no_certainty(competing, patients):
    risk = patients["risk"].to_numpy()
    once, thrice = (all_metrics(held_out(competing, n), np.tile(risk, n), 0.3) for n in (1, 3))
    for name, figure in once.items():
        assert thrice[name] == pytest.approx(figure), name


def test_whoever_is_last_seen_at_the_horizon_is_known_to_be_well(patients):
    risk, y = patients["risk"].to_numpy(), (patients["status"] == 1).to_numpy(dtype=int)
    follow_up = FollowUp(np.where(y, patients["month"].clip(upper=30), 30.0), y, horizon=30)
    over_time = all_metrics(held_out(follow_up), risk, 0.3)
    for name, figure in all_metrics(held_out(Outcome(y)), risk, 0.3).items():
        assert over_time[name] == pytest.approx(figure), name


def test_a_group_that_nobody_followed_to_the_horizon_has_no_figures():
    follow_up = FollowUp(np.arange(1.0, 41), np.arange(1, 41) % 2, horizon=50)
    figures = all_metrics(held_out(follow_up), np.linspace(0.9, 0.1, 40), 0.5)
    assert {each["value"] for each in figures.values()} == {None}


@pytest.mark.parametrize("has_rival", [False, True])
def test_intervals_cover_the_figures_of_an_uncensored_population(has_rival):
    def figures(cohort):
        held, risk = held_out(cohort.follow_up()), cohort.true_risk()
        return all_metrics(held, risk, 0.25) | {
            "observed": observed_risk(held),
            "ratio": observed_over_expected(held, risk),
        }

    truth = figures(followed(60_000, seed=999, competing=has_rival, censored=0.001))
    samples = [figures(followed(500, seed, competing=has_rival)) for seed in range(120)]
    for name, true in truth.items():
        found = [each[name] for each in samples]
        covered = np.mean([each["low"] <= true["value"] <= each["high"] for each in found])
        assert covered > 0.89, name  # three standard errors below 0.95
        width = np.mean([each["high"] - each["low"] for each in found])
        assert width < 1.2 * 2 * Z * np.std([each["value"] for each in found]), name


def test_calibration_and_risk_groups_follow_the_true_risks():
    cohort = followed(20_000, competing=True)
    held, risk = held_out(cohort.follow_up()), cohort.true_risk()
    for band in calibration_curve(held, risk):
        assert band["value"] == pytest.approx(band["predicted"], abs=0.03)
    found = incidence_by_risk(held, risk)
    assert sum(group["at_risk"][0] for group in found["groups"]) == 20_000
    for group in found["groups"]:
        assert group["incidence"][-1] == pytest.approx(group["predicted"], abs=0.02)
        assert group["incidence"][-1] == pytest.approx(group["observed"]["value"], abs=1e-4)


@pytest.mark.parametrize("seed", range(20))
def test_no_step_or_number_at_risk_shows_a_few_patients(seed):
    cohort = followed(40 + 10 * seed, seed)
    follow_up = cohort.follow_up(horizon=3.0)
    events = np.sort(follow_up.time[follow_up.cause == 1])
    ends = step_ends(follow_up)
    counts = np.diff(np.searchsorted(events, ends, side="right"), prepend=0).tolist()
    for group in incidence_by_risk(held_out(follow_up), cohort.true_risk(3.0))["groups"]:
        shown = [each for each in group["at_risk"] if each is not None]
        counts += [*shown, *-np.diff(shown)]
    assert not {1, 2, 3, 4} & set(counts)
    assert not set(ends) & set(events)


def test_several_rows_of_one_patient_do_not_pass_for_several_patients():
    once = followed(150).follow_up()
    person = np.repeat(np.arange(150), 5)
    visits = FollowUp(once.time[person], once.cause[person], once.horizon, person)
    passed = np.searchsorted(np.sort(once.time[once.cause == 1]), step_ends(visits), side="right")
    assert not {1, 2, 3, 4} & set(np.diff(passed, prepend=0))
    assert len(passed) > 3
