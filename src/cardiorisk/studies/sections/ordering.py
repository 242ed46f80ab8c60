"""Trying ways of ordering tests on held-out patients who had all of them."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import combinations
from typing import Literal, NamedTuple

import numpy as np
from typing_extensions import TypedDict

from cardiorisk.clinical.costs import HISTORY, Costs
from cardiorisk.cohort.codebook import Column
from cardiorisk.common.numerics import logit
from cardiorisk.common.workers import Task
from cardiorisk.methods.recommended import fit_additive
from cardiorisk.methods.training import TrainingSet
from cardiorisk.metrics.intervals import proportion
from cardiorisk.model.planner import Planner
from cardiorisk.predictors.additive import Additive
from cardiorisk.predictors.pipeline import Pipeline
from cardiorisk.resampling.plans import Split
from cardiorisk.studies.context import MOST_ROWS_SCORED, Analysis, StudyContext

FEWEST_PATIENTS = 20  # with fewer, the policies' accuracies cannot be told apart
HARM_FACTORS = (0.1, 0.2, 0.5, 1, 2)  # on both harms, to trace accuracy against cost


class PolicyFigures(TypedDict):
    policy: str
    kind: Literal["adaptive", "fixed"]
    mean_cost: float
    accuracy: float
    low: float
    high: float
    patients: int


class Workup(NamedTuple):
    """What one policy gave each patient."""

    cost: np.ndarray
    called: np.ndarray


def _paid_tests(columns: list[Column], costs: Costs) -> dict[str, list[int]]:
    found = costs.columns_of(columns)
    return {
        name: at for name, at in found.items() if name != HISTORY and costs.tests[name].available
    }


@dataclass
class _Clinic:
    """Patients whose results are all on record, and are revealed as their tests are ordered."""

    columns: list[Column]
    costs: Costs
    predictor: Pipeline
    results: np.ndarray

    def history_alone(self) -> np.ndarray:
        X = self.results.copy()
        for name, positions in self.costs.columns_of(self.columns).items():
            if name != HISTORY:
                X[:, positions] = np.nan
        return X

    def diagnose(self, X: np.ndarray) -> np.ndarray:
        """At the risk from which a missed diagnosis does more harm than a false one."""
        false, missed = self.costs.false_diagnosis, self.costs.missed_diagnosis
        return self.predictor.risk(X) >= false / (false + missed)

    def fixed_panels(self) -> Iterator[tuple[str, Workup]]:
        tests, start = _paid_tests(self.columns, self.costs), self.history_alone()
        for size in range(len(tests) + 1):
            for panel in combinations(tests, size):
                X, known = start.copy(), [at for name in panel for at in tests[name]]
                X[:, known] = self.results[:, known]
                cost = sum(self.costs.tests[name].cost for name in (HISTORY, *panel))
                policy = "all" if size == len(tests) else "+".join(panel) or "none"
                yield policy, Workup(np.full(len(X), cost), self.diagnose(X))

    def adaptive(self, guide: Additive, harm_factor: float) -> Workup:
        costs = self.costs
        # The history is already taken, whatever gaps it has.
        history = costs.tests[HISTORY].model_copy(update={"available": False})
        changes = {
            "missed_diagnosis": harm_factor * costs.missed_diagnosis,
            "false_diagnosis": harm_factor * costs.false_diagnosis,
            "tests": costs.tests | {HISTORY: history},
        }
        planner = Planner(guide, self.columns, costs.model_copy(update=changes))
        X, spent = self.history_alone(), np.full(len(self.results), history.cost)
        while (best := planner.best(X, logit(self.predictor.risk(X)))).max() >= 0:
            for at, name in enumerate(planner.tests):
                cells = np.ix_(best == at, planner.columns[name])
                X[cells] = self.results[cells]
                spent[best == at] += costs.tests[name].cost
        return Workup(spent, self.diagnose(X))


def _try_policies(clinic: _Clinic, split: Split, training: TrainingSet) -> dict[str, Workup]:
    guide = clinic.predictor.steps[0]
    if not isinstance(guide, Additive):
        guide = fit_additive(training.rows(split.training_rows(len(training))))
    return dict(clinic.fixed_panels()) | {
        "adaptive" if factor == 1 else f"adaptive, harms × {factor:g}": clinic.adaptive(
            guide, factor
        )
        for factor in HARM_FACTORS
    }


def ordering_policies(study: StudyContext) -> Analysis[list[PolicyFigures]]:
    """Cost and accuracy with no test, all tests, the best fixed panels and the adaptive policy."""
    X, tests = study.training.sample.X, _paid_tests(study.columns, study.costs)
    complete = ~np.isnan(X[:, [at for each in tests.values() for at in each]]).any(axis=1)
    if study.cohort.outcome.is_future or not tests or complete.sum() < FEWEST_PATIENTS:
        return Analysis.known([])
    tasks: list[Task] = []
    tried = []
    for fit, split in zip(study.saved_fits, study.plan.splits, strict=True):
        rows = split.test[complete[split.test]][:: 1 + len(split.test) // MOST_ROWS_SCORED]
        if rows.size:
            clinic = _Clinic(study.columns, study.costs, fit.fitted.pipeline, X[rows])
            tasks.append(partial(_try_policies, clinic, split))
            tried.append(rows)
    return Analysis(tasks, partial(_summarise, study, np.concatenate(tried)))


def _summarise(
    study: StudyContext, rows: np.ndarray, results: list[dict[str, Workup]]
) -> list[PolicyFigures]:
    event, group = study.training.outcome.event[rows], study.training.sample.group_codes[rows]
    table = []
    for policy in results[0]:
        cost, called = map(np.concatenate, zip(*(each[policy] for each in results), strict=True))
        right = proportion(called == event, rows >= 0, group, study.plan.repeats)
        table.append(
            PolicyFigures(
                policy=policy,
                kind="adaptive" if policy.startswith("adaptive") else "fixed",
                mean_cost=float(cost.mean()),
                accuracy=right["value"] or 0.0,
                low=right["low"] or 0.0,
                high=right["high"] or 0.0,
                patients=len(set(rows)),
            )
        )
    return _without_beaten_panels(table)


def _without_beaten_panels(table: list[PolicyFigures]) -> list[PolicyFigures]:
    """Keep a fixed panel only if every cheaper one is less accurate."""
    kept, best = [], -1.0
    for row in sorted(table, key=lambda row: row["mean_cost"]):
        if row["kind"] == "adaptive" or row["policy"] == "all" or row["accuracy"] > best:
            kept.append(row)
        if row["kind"] == "fixed":
            best = max(best, row["accuracy"])
    return kept
