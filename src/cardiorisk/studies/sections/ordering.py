"""Trying ways of ordering tests on held-out patients who had all of them."""

from functools import partial
from itertools import combinations
from typing import Any

import numpy as np

from cardiorisk.clinical.costs import HISTORY, Costs
from cardiorisk.cohort.codebook import Column
from cardiorisk.common.numerics import logit
from cardiorisk.methods.recommended import recommended
from cardiorisk.methods.tuning import Fitted
from cardiorisk.metrics.intervals import proportion
from cardiorisk.model.planner import Planner
from cardiorisk.predictors.additive import Additive
from cardiorisk.resampling.crossvalidation import Trial, others
from cardiorisk.resampling.plans import Data, SplitPlan
from cardiorisk.studies.sections.refitting import MOST_ROWS_SCORED, Analysis

FEWEST_PATIENTS = 20
HARM_FACTORS = (0.1, 0.2, 0.5, 1, 2)
Outcomes = dict[str, tuple[np.ndarray, np.ndarray]]  # by policy: each patient's cost and diagnosis


def _paid_tests(columns: list[Column], costs: Costs) -> dict[str, list[int]]:
    found = costs.columns_of(columns)
    return {
        name: at for name, at in found.items() if name != HISTORY and costs.tests[name].available
    }


def _try_policies(
    columns: list[Column],
    costs: Costs,
    fitted: Fitted,
    test: np.ndarray,
    rows: np.ndarray,
    data: Data,
) -> Outcomes:
    tests, full = _paid_tests(columns, costs), data.sample.X[rows]
    threshold = costs.false_diagnosis / (costs.false_diagnosis + costs.missed_diagnosis)
    start = full.copy()
    start[
        :,
        [at for name, each in costs.columns_of(columns).items() if name != HISTORY for at in each],
    ] = np.nan
    outcomes = {}
    for size in range(len(tests) + 1):
        for panel in combinations(tests, size):
            X, known = start.copy(), [at for name in panel for at in tests[name]]
            X[:, known] = full[:, known]
            cost = sum(costs.tests[name].cost for name in (HISTORY, *panel))
            policy = "all" if size == len(tests) else "+".join(panel) or "none"
            outcomes[policy] = np.full(len(X), cost), fitted.risk(X) >= threshold

    guide = fitted.steps[0]
    if not isinstance(guide, Additive):
        guide = recommended(data.fields).learn(data.sample.rows(others(test, data)))
    # The history is already taken, whatever gaps it has.
    asked = costs.tests | {HISTORY: costs.tests[HISTORY].model_copy(update={"available": False})}
    for factor in HARM_FACTORS:
        harms = {
            name: factor * getattr(costs, name) for name in ("missed_diagnosis", "false_diagnosis")
        }
        planner = Planner(guide, columns, costs.model_copy(update=harms | {"tests": asked}))
        X, spent = start.copy(), np.full(len(start), costs.tests[HISTORY].cost)
        while (best := planner.best(X, logit(fitted.risk(X)))).max() >= 0:
            for at, name in enumerate(planner.tests):
                cells = np.ix_(best == at, planner.columns[name])
                X[cells] = full[cells]
                spent[best == at] += costs.tests[name].cost
        policy = "adaptive" if factor == 1 else f"adaptive, harms × {factor:g}"
        outcomes[policy] = spent, fitted.risk(X) >= threshold
    return outcomes


def ordering_policies(
    data: Data, columns: list[Column], costs: Costs, splits: SplitPlan, trials: list[Trial]
) -> Analysis:
    """Cost and accuracy with no test, all tests, the best fixed panels and the adaptive policy."""
    sample, tests = data.sample, _paid_tests(columns, costs)
    complete = ~np.isnan(sample.X[:, [at for each in tests.values() for at in each]]).any(axis=1)
    if not tests or complete.sum() < FEWEST_PATIENTS:
        return Analysis([], lambda _: [])
    folds = [
        (trial.fitted, test, test[complete[test]][:: 1 + len(test) // MOST_ROWS_SCORED])
        for trial, test in zip(trials, splits.tests(), strict=True)
        if complete[test].any()
    ]
    rows = np.concatenate([each for *_, each in folds])
    group = sample.group_codes[rows]

    def summarise(results: list[Outcomes]) -> list[dict[str, Any]]:
        table = []
        for policy in results[0]:
            cost, called = map(
                np.concatenate, zip(*(each[policy] for each in results), strict=True)
            )
            right = proportion(called == sample.y[rows], rows >= 0, group, len(splits.fold))
            kind = "adaptive" if policy.startswith("adaptive") else "fixed"
            table.append(
                {"policy": policy, "kind": kind, "mean_cost": float(cost.mean())}
                | {"accuracy": right["value"], "low": right["low"], "high": right["high"]}
                | {"patients": len(set(rows))}
            )
        return _without_beaten_panels(table)

    return Analysis([partial(_try_policies, columns, costs, *each) for each in folds], summarise)


def _without_beaten_panels(table: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Keep a fixed panel only if every cheaper one is less accurate."""
    kept, best = [], -1.0
    for row in sorted(table, key=lambda row: row["mean_cost"]):
        if row["kind"] == "adaptive" or row["policy"] == "all" or row["accuracy"] > best:
            kept.append(row)
        if row["kind"] == "fixed":
            best = max(best, row["accuracy"])
    return kept
