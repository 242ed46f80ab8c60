"""Time-to-event models: against scikit-survival, against true risks, and at scale."""

import json
import os
import sys
import time

import numpy as np
import pandas as pd
from sklearn.model_selection import StratifiedKFold
from threadpoolctl import threadpool_limits

import cardiorisk as cr
from benchmarks.cohorts import SHARED
from benchmarks.timing import CARDIORISK, ROOT, process
from cardiorisk.common.numerics import Z, expit
from cardiorisk.methods.registry import parse_method
from cardiorisk.methods.training import TrainingSet
from cardiorisk.metrics.discrimination import auroc
from cardiorisk.resampling.crossvalidation import cross_validate
from cardiorisk.resampling.plans import SplitPlan

sys.path.append(str(ROOT / "tests"))
from followed import HORIZON, followed

METHODS = ("recommended", "cox")
SIMULATIONS, SIMULATED_PATIENTS, LARGE = 20, 4000, 100_000
FOLLOWED = {"target": "status", "positive": 1, "time": "years", "horizon": HORIZON}


def real_cohorts():
    """Each with the columns known at the start, and its codes put into words."""
    if not (SHARED / "other").is_dir():
        return {}
    whas = pd.read_csv(SHARED / "other" / "whas500.csv")
    whas["gender"] = np.where(whas["gender"], "female", "male")
    visits = pd.read_csv(SHARED / "other" / "framingham_visits.csv.gz")
    first = visits.query("PERIOD == 1 and PREVCHD == 0 and PREVSTRK == 0")
    known = [*first.loc[:, "WOMEN":"EDUC"], "PREVHYP"]
    return {
        "whas500, death by 1,095 days": cr.load(
            whas, target="fstat", time="lenfol", horizon=1095, keep=[*whas.loc[:, "age":"mitype"]]
        ),
        "Framingham, CVD by 3,652 days": cr.load(
            first, target="CVD", time="TIMECVD", horizon=3652, keep=known
        ),
    }


def against_rivals(cohort):
    """Every model's held-out scores, on the same folds, go through the same AUROC."""
    training, cause = TrainingSet.of(cohort), cohort.follow_up.cause
    plan = SplitPlan.of_pairs(StratifiedKFold(5, shuffle=True, random_state=7).split(cause, cause))
    held, rows = plan.held_out(training), {}
    for name in METHODS:
        start = time.process_time()
        risk = cross_validate([parse_method(name)], training, plan).held.risks[name]
        rows[name] = {"seconds": time.process_time() - start, "auroc": auroc(held, risk)["value"]}
    if python := os.environ.get("SKSURV_PYTHON"):
        table = pd.DataFrame(cohort.matrix).assign(time=cohort.follow_up.time, event=cause)
        table.iloc[held.patient].assign(fold=held.fold).to_csv("folds.csv", index=False)
        run = process(python, ROOT / "benchmarks/rivals/scikit_survival.py", "folds.csv")
        for name, found in json.loads(run.output).items():
            value = auroc(held, np.array(found["scores"]))["value"]
            rows[f"scikit-survival's {name}"] = {"seconds": found["seconds"], "auroc": value}
    return rows


def against_truth(competing):
    """The mean absolute error of new patients' risks, and how often their intervals cover."""
    options = FOLLOWED | ({"competing": 2} if competing else {})
    new = followed(2000, SIMULATIONS, competing)
    X, truth = cr.load(new.table, **options).matrix, new.true_risk()
    found = {name: [] for name in METHODS}
    for seed in range(SIMULATIONS):
        training = TrainingSet.of(
            cr.load(followed(SIMULATED_PATIENTS, seed, competing).table, **options)
        )
        for name, results in found.items():
            log_odds, error, _ = parse_method(name).fit(training).pipeline.explain(X, False)
            low, high = expit(log_odds - Z * error), expit(log_odds + Z * error)
            results.append([np.abs(expit(log_odds) - truth), (low <= truth) & (truth <= high)])
    return {
        name: dict(zip(("error", "coverage"), np.mean(results, axis=(0, 2)), strict=True))
        for name, results in found.items()
    }


def large_study():
    followed(LARGE, competing=True).table.to_csv("large.csv", index=False)
    flags = [word for name, value in FOLLOWED.items() for word in (f"--{name}", value)]
    run = process(*CARDIORISK, "study", "large.csv", *flags, "--competing", 2)
    return {"patients": LARGE, "seconds": run.seconds, "megabytes": run.megabytes}


def measure():
    with threadpool_limits(1):  # so that CPU time counts no waiting threads
        real = {name: against_rivals(cohort) for name, cohort in real_cohorts().items()}
        simulated = {"no": against_truth(False), "yes": against_truth(True)}
    return {"real": real, "simulated": simulated, "large": large_study()}
