"""Our two methods against general-purpose learners, on the same folds and in CPU time."""

import json
import os
import subprocess
import time
from itertools import combinations
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from joblib import Parallel, delayed
from sklearn.metrics import roc_auc_score

import cardiorisk as cr
from benchmarks.cohorts import REAL, SHARED, clinic, real_cohort
from benchmarks.rivals.learners import LEARNERS
from benchmarks.timing import ROOT
from cardiorisk.clinical.costs import HISTORY, Costs
from cardiorisk.clinical.effects import EFFECTS
from cardiorisk.estimators.sample import balanced_subset
from cardiorisk.methods.training import TrainingSet
from cardiorisk.metrics.intervals import corrected_t
from cardiorisk.resampling.plans import stratified_folds

OURS, UNTRAINED = ("recommended", "ensemble"), "untrained prior"
AUTOML_PYTHON = os.environ.get("AUTOGLUON_PYTHON")
FOLDS, REPEATS = 5, 3  # AutoGluon and CatBoost run on the first repeat only
HUGE_FROM, HUGE_SPLITS = 20_000, 2  # rows; one test fold of such a cohort is precise already
SIMULATED_COHORTS, SIMULATED_TEST_ROWS = 30, 2000
SIMULATIONS = {  # training patients, and the share of effects that are reversed
    "50 patients, effects as expected": (50, 0.0),
    "200 patients, effects as expected": (200, 0.0),
    "200 patients, half of the effects reversed": (200, 0.5),
    "200 patients, all effects reversed": (200, 1.0),
}


def _automl(name, X, y, new):
    with TemporaryDirectory() as folder:
        train, test = Path(folder, "train.csv"), Path(folder, "test.csv")
        X.assign(y=y).to_csv(train, index=False)
        new.to_csv(test, index=False)
        command = [AUTOML_PYTHON, ROOT / "benchmarks/rivals/automl.py", name.lower(), train, test]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode:
        raise RuntimeError(f"{name} failed:\n{done.stderr[-2000:]}")
    found = json.loads(done.stdout.splitlines()[-1])
    return np.array(found["risks"]), found["seconds"]


def _untrained(cohort, test):
    """The sum of the expected effects. A missing value counts as the test patients' mean."""
    columns = zip(cohort.codebook.fields, cohort.matrix[test].T, strict=True)
    effects = np.ma.masked_invalid([EFFECTS[name].at(each) for name, each in columns])
    return (effects - effects.mean(axis=1, keepdims=True)).filled(0).sum(axis=0)


def _ours(name, cohort, X, train):
    site = None if cohort.site is None else cohort.site.to_numpy()[train]
    method = cr.method(name, coronary=cohort.outcome.is_coronary)
    return method.fit(X.iloc[train], cohort.outcome.event[train], site=site)


def score(name, cohort, train, test):
    """One split's AUROC, and the CPU seconds to fit and predict."""
    X, y, start = cohort.X, cohort.outcome.event, time.process_time()
    if name in ("AutoGluon", "CatBoost"):
        risks, seconds = _automl(name, X.iloc[train], y[train], X.iloc[test])
        return roc_auc_score(y[test], risks), seconds
    if name == UNTRAINED:
        risks = _untrained(cohort, test)
    elif name in OURS:
        risks = _ours(name, cohort, X, train).predict_proba(X.iloc[test])[:, 1]
    else:
        fitted = LEARNERS[name](X.iloc[train]).fit(X.iloc[train], y[train])
        risks = fitted.predict_proba(X.iloc[test])[:, 1]
    seconds = time.process_time() - start
    return roc_auc_score(y[test], risks), seconds


def scores(trials, names):
    """By method, the AUROC and seconds of each trial: a cohort, training rows and test rows."""
    jobs = (delayed(score)(name, *trial) for name in names for trial in trials)
    found = np.reshape(Parallel(-1)(jobs), (len(names), len(trials), 2))
    return {
        name: {"auroc": each[:, 0], "seconds": each[:, 1]}
        for name, each in zip(names, found, strict=True)
    }


def folds_of(cohort, folds, repeats):
    splits = stratified_folds(TrainingSet.of(cohort), folds, repeats).splits
    return [(cohort, split.training_rows(cohort.patients), split.test) for split in splits]


def real(name):
    print(f"  {name}", flush=True)
    cohort = real_cohort(name)
    is_huge = cohort.patients >= HUGE_FROM
    trials = (
        folds_of(cohort, FOLDS, 1)[:HUGE_SPLITS] if is_huge else folds_of(cohort, FOLDS, REPEATS)
    )
    methods = scores(trials, (*OURS, *LEARNERS))
    if AUTOML_PYTHON and not is_huge:
        methods |= scores(trials[:FOLDS], ("AutoGluon", "CatBoost"))
    return {
        "patients": cohort.patients,
        "chose_constants": REAL[name].chose_constants,
        "methods": methods,
    }


def simulated(patients, against):
    """The outcome is named coronary disease, so that directions are held against the truth."""
    rows, trials = np.arange(patients + SIMULATED_TEST_ROWS), []
    for seed in range(1000, 1000 + SIMULATED_COHORTS):  # other seeds chose the constants
        table = clinic(len(rows), seed, against=against).rename(columns={"disease": "cad"})
        cohort = cr.load(table, target="cad", positive="1", keep=list(table)[:-1], as_is=True)
        trials.append((cohort, rows[:patients], rows[patients : cohort.patients]))
    return scores(trials, (*OURS, "logistic", "forest"))


def public():
    cleveland, uci, rng = cr.load("cleveland"), cr.load("uci"), np.random.default_rng(0)
    folds, y = folds_of(cleveland, 10, REPEATS), cleveland.outcome.event
    protocols = {
        f"Cleveland, {REPEATS} × 10-fold": folds,
        "Cleveland, 50 training patients": [
            (cleveland, train[balanced_subset(y[train], 50, rng)], test) for _, train, test in folds
        ],
        "Each hospital held out": [
            (uci, np.flatnonzero(uci.site != each), np.flatnonzero(uci.site == each))
            for each in uci.site.unique()
        ],
    }
    names = (UNTRAINED, *OURS, "logistic", "forest")
    return {protocol: scores(trials, names) for protocol, trials in protocols.items()}


def _hiding_cost(cohort, train, test, hidden):
    """The Brier score with these columns hidden, less that of a refit without them."""
    X, y, without = cohort.X, cohort.outcome.event[test], cohort.X.drop(columns=hidden)
    blanked = X.iloc[test].assign(**dict.fromkeys(hidden, np.nan))
    risks = _ours("recommended", cohort, X, train).predict_proba(blanked)[:, 1]
    refitted = _ours("recommended", cohort, without, train).predict_proba(without.iloc[test])[:, 1]
    return np.mean((risks - y) ** 2 - (refitted - y) ** 2)


def hidden_tests(cohort):
    tests, folds, rows = Costs().columns_of(cohort.codebook.columns), folds_of(cohort, 10, 1), []
    del tests[HISTORY]
    for size in range(1, len(tests) + 1):
        for left_out in combinations(tests, size):
            hidden = [cohort.X.columns[at] for name in left_out for at in tests[name]]
            costs = Parallel(-1)(delayed(_hiding_cost)(*fold, hidden) for fold in folds)
            rows.append({"hidden": list(left_out)} | corrected_t(np.array(costs), 1 / 9))
    return rows


def measure():
    cleveland = cr.load("cleveland")
    present = [name for name, about in REAL.items() if (SHARED / "other" / about.file).exists()]
    study = cr.study(cleveland, ["recommended"], repeats=10, progress=False)
    return {
        "public": public(),
        "simulated": {name: simulated(*each) for name, each in SIMULATIONS.items()},
        "hidden_tests": hidden_tests(cleveland),
        "ordering": study.results["test_ordering"],
        "real": {name: real(name) for name in present},
    }
