"""The recommended model against general-purpose learners, on the same folds."""

from itertools import combinations

import numpy as np
from joblib import Parallel, delayed

import cardiorisk as cr
from benchmarks.cohorts import OTHER
from benchmarks.rivals.learners import LEARNERS
from cardiorisk.clinical.costs import HISTORY, Costs
from cardiorisk.cohort.outcome import Outcome
from cardiorisk.estimators.sample import balanced_subset
from cardiorisk.methods.training import TrainingSet
from cardiorisk.metrics.discrimination import concordance_by_fold
from cardiorisk.metrics.heldout import HeldOut
from cardiorisk.metrics.intervals import corrected_t
from cardiorisk.resampling.comparison import difference
from cardiorisk.resampling.plans import Split, SplitPlan, stratified_folds

OURS = "recommended"


def _risk(name, X, y, site, train, test, hidden=()):
    if name == OURS:
        model = cr.method(OURS).fit(
            X.iloc[train], y[train], site=None if site is None else site[train]
        )
    else:
        model = LEARNERS[name](X).fit(X.iloc[train], y[train])
    rows = X.iloc[test]
    return model.predict_proba(
        rows.assign(**{each: rows[each].mask(rows.index >= 0) for each in hidden})
    )[:, 1]


def held_out(cohort, pairs, folds, names=(OURS, *LEARNERS)):
    y = cohort.y.to_numpy()
    patient = np.concatenate([test for _, test in pairs])
    split = np.repeat(range(len(pairs)), [len(test) for _, test in pairs])
    held = HeldOut(patient, *np.divmod(split, folds), patient, None, Outcome(y[patient]))
    for name in names:
        jobs = (delayed(_risk)(name, cohort.X, y, cohort.site, *pair) for pair in pairs)
        held.risks[name] = np.concatenate(Parallel(-1)(jobs))
    return held


def folds_of(cohort, folds, repeats):
    splits = stratified_folds(TrainingSet.of(cohort), folds, repeats).splits
    return [(split.training_rows(cohort.patients), split.test) for split in splits]


def figures(held):
    """Each method's mean over folds, and our paired lead."""

    plan = SplitPlan([Split(held.patient[held.fold == at], fold=at) for at in np.unique(held.fold)])

    def mean(values):
        return held.mean_by_split(values).mean()

    return {
        name: {
            "auroc": concordance_by_fold(held, risk).value,
            "accuracy": mean((risk >= 0.5) == held.outcome.event),
            "brier": mean((risk - held.outcome.event) ** 2),
            "lead": difference(plan, held, OURS, name, "auroc"),
        }
        for name, risk in held.risks.items()
    }


def hidden_tests(cohort, pairs):
    """For each set of tests: the Brier score with the rest hidden, less that of a refit."""
    tests = Costs().columns_of(cohort.codebook.columns)
    del tests[HISTORY]
    X, y, rows = cohort.X, cohort.y.to_numpy(), []
    for size in range(1, len(tests) + 1):
        for left_out in combinations(tests, size):
            hidden = [X.columns[at] for name in left_out for at in tests[name]]
            gaps = [
                np.mean(
                    (_risk(OURS, X, y, None, train, test, hidden) - y[test]) ** 2
                    - (_risk(OURS, X.drop(columns=hidden), y, None, train, test) - y[test]) ** 2
                )
                for train, test in pairs
            ]
            rows.append({"hidden": list(left_out)} | corrected_t(np.array(gaps), 1 / 9))
    return rows


def measure():
    cleveland, uci = cr.load("cleveland"), cr.load("uci")
    pairs, rng, y = folds_of(cleveland, 10, 10), np.random.default_rng(0), cleveland.y.to_numpy()
    small = [(train[balanced_subset(y[train], 50, rng)], test) for train, test in pairs]
    sites = [
        (np.flatnonzero(uci.site != each), np.flatnonzero(uci.site == each))
        for each in uci.site.unique()
    ]
    protocols = {
        "Cleveland, 10 × 10-fold": figures(held_out(cleveland, pairs, 10)),
        "Cleveland, 50 training patients": figures(held_out(cleveland, small, 10)),
        "Each hospital held out": figures(held_out(uci, sites, len(sites))),
    }
    for name, path in OTHER.items():
        cohort = cr.load(path)
        protocols[f"{name}, 5-fold"] = figures(held_out(cohort, folds_of(cohort, 5, 1), 5))
    return {
        "protocols": protocols,
        "hidden_tests": hidden_tests(cleveland, pairs[:30]),
        "ordering": cr.study(cleveland, [OURS], repeats=10, progress=False).results[
            "test_ordering"
        ],
    }
