"""Write tests/fixtures/survival: a small made-up cohort, and what other libraries make of it.

Run it in an environment of its own, with scikit-survival, lifelines, statsmodels and dcurves. It
imports nothing of ours.
"""

import json
from importlib.metadata import version
from pathlib import Path

import numpy as np
import pandas as pd
import statsmodels.api as sm
from dcurves import dca
from lifelines import CoxPHFitter, KaplanMeierFitter
from lifelines.statistics import proportional_hazard_test
from sksurv import metrics
from sksurv.linear_model import CoxPHSurvivalAnalysis
from sksurv.nonparametric import CensoringDistributionEstimator
from sksurv.util import Surv
from statsmodels.duration.survfunc import CumIncidenceRight, SurvfuncRight

FOLDER = Path(__file__).resolve().parents[1] / "tests" / "fixtures" / "survival"
PREDICTORS = ["a", "b", "flag"]
HORIZON, TIMES, THRESHOLDS = 10.5, [2.0, 6.0, 10.5], [0.2, 0.3, 0.45]


def cohort(rows=240):
    """`month` has ties of every kind. In `time`, no censoring ties with an event: libraries differ
    on which of the two a censoring weight should put first."""
    rng = np.random.default_rng(15)
    a, b = rng.normal(size=(2, rows)).round(2)
    flag = rng.integers(2, size=rows)
    score = 0.8 * a - 0.4 * b + 0.5 * flag
    ends = rng.exponential([np.full(rows, 22), 25 / np.exp(score), 40 / np.exp(0.5 * b)])
    month, status = np.ceil(ends.min(axis=0)), ends.argmin(axis=0)
    risk = (1 - np.exp(-0.35 * np.exp(score + rng.normal(0, 0.4, rows)))).round(2).clip(0.01, 0.99)
    columns = {"a": a, "b": b, "flag": flag, "risk": risk + 0.001, "status": status}
    return pd.DataFrame(columns | {"month": month, "time": month - 0.25 * (status != 1)}).round(3)


def curves(table):
    any_event = table["status"] > 0
    free = KaplanMeierFitter().fit(table["month"], any_event).survival_function_at_times(TIMES)
    incidence = CumIncidenceRight(table["month"], table["status"])
    greenwood = SurvfuncRight(table["time"], table["status"] == 1)
    at = np.searchsorted(incidence.times, TIMES, side="right") - 1
    last = np.searchsorted(greenwood.surv_times, HORIZON) - 1
    return {
        "event_free": free.tolist(),
        "incidence": incidence.cinc[0][at].tolist(),
        "incidence_error": incidence.cinc_se[0][at[-1]],
        "kaplan_meier": 1 - greenwood.surv_prob[last],
        "kaplan_meier_error": greenwood.surv_prob_se[last],
    }


def figures(table):
    """With the competing event as censoring, which is all that these libraries can score."""
    event, risk = table["status"] == 1, table["risk"]
    y = Surv.from_arrays(event, table["time"])
    censoring = CensoringDistributionEstimator().fit(y)
    by_horizon, known = event & (table["time"] <= HORIZON), event | (table["time"] > HORIZON)
    weights = known / censoring.predict_proba(np.minimum(table["time"], HORIZON))
    log_odds, weighted = np.log(risk / (1 - risk)), {"freq_weights": weights}
    slope = sm.GLM(by_horizon, sm.add_constant(log_odds), sm.families.Binomial(), **weighted)
    level = sm.GLM(by_horizon, np.ones(len(y)), sm.families.Binomial(), offset=log_odds, **weighted)
    benefit = dca(
        table.assign(event=event.astype(int)),
        outcome="event",
        modelnames=["risk"],
        thresholds=THRESHOLDS,
        time=HORIZON,
        time_to_outcome_col="time",
    )
    return {
        "weights": weights.round(10).tolist(),
        "auroc": metrics.cumulative_dynamic_auc(y, y, risk, [HORIZON])[0][0],
        "brier": metrics.brier_score(y, y, 1 - risk, [HORIZON])[1][0],
        "concordance": metrics.concordance_index_ipcw(y, y, risk, tau=HORIZON)[0],
        "calibration_slope": slope.fit().params.iloc[1],
        "calibration_intercept": level.fit().params.iloc[0],
        "net_benefit": benefit.query("model == 'risk'")["net_benefit"].tolist(),
    }


def cox(table):
    X, event = table[PREDICTORS], table["status"] == 1
    plain = sm.PHReg(table["month"], X, event, ties="efron").fit()
    standard = (X - X.mean()) / X.std(ddof=0)
    # Without ties, every library has the same baseline hazard.
    untied = table["month"] - np.arange(len(table)) / 1000
    ridge = CoxPHSurvivalAnalysis(alpha=1.0).fit(standard, Surv.from_arrays(event, untied))
    survival = ridge.predict_survival_function(standard[:8])
    frame = X.assign(time=untied, event=event)
    trend = proportional_hazard_test(CoxPHFitter().fit(frame, "time", "event"), frame, "rank")
    return {
        "coefficients": plain.params.tolist(),
        "errors": plain.bse.tolist(),
        "log_likelihood": plain.llf,
        "ridge_risks": [1 - each(HORIZON) for each in survival],
        "proportionality": trend.summary.loc[PREDICTORS, "p"].tolist(),
    }


if __name__ == "__main__":
    patients = cohort()
    libraries = ("scikit-survival", "lifelines", "statsmodels", "dcurves")
    references = {
        "versions": {name: version(name) for name in libraries},
        **{"horizon": HORIZON, "times": TIMES, "thresholds": THRESHOLDS},
        **curves(patients),
        **figures(patients),
        **cox(patients),
    }
    patients.to_csv(FOLDER / "patients.csv", index=False)
    lines = (f" {json.dumps(name)}: {json.dumps(value)}" for name, value in references.items())
    (FOLDER / "references.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")
