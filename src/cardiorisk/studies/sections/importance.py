"""What matters: the cost of hiding each field or test, and adjusted odds ratios."""

from functools import partial
from typing import Any

import numpy as np

from cardiorisk.clinical.costs import Costs
from cardiorisk.cohort.codebook import Column
from cardiorisk.common.numerics import Z
from cardiorisk.methods.tuning import Fitted
from cardiorisk.metrics.intervals import corrected_t, figure
from cardiorisk.metrics.losses import log_losses
from cardiorisk.resampling.crossvalidation import Trial
from cardiorisk.resampling.plans import Data, SplitPlan
from cardiorisk.selection.stepwise import logistic_table
from cardiorisk.studies.sections.refitting import MOST_ROWS_SCORED, Analysis

MOST_COLUMNS = 60  # of a wider table, those most correlated with the outcome


def _strongest(data: Data, count: int) -> np.ndarray:
    sample = data.sample.at_most(20_000, np.random.default_rng(0))
    if sample.X.shape[1] <= count:
        return np.arange(sample.X.shape[1])
    X, strength = sample.encoded.X, np.zeros(sample.X.shape[1])
    np.maximum.at(strength, sample.encoder.source, np.abs(sample.y @ X) / (X.std(axis=0) + 1e-12))
    return np.sort(np.argsort(-strength, kind="stable")[:count])


def _losses_when_hidden(
    fitted: Fitted, test: np.ndarray, hidden: list[list[int]], data: Data
) -> list[float]:
    part = data.sample.rows(test).at_most(MOST_ROWS_SCORED, np.random.default_rng(0))
    losses = []
    for columns in [[], *hidden]:
        X = part.X.copy()
        X[:, columns] = np.nan
        losses.append(log_losses(fitted.risk(X), part.y).mean())
    return [loss - losses[0] for loss in losses[1:]]


def importance(
    data: Data, columns: list[Column], costs: Costs, splits: SplitPlan, trials: list[Trial]
) -> Analysis:
    """The rise in held-out log loss when a field, or all of a test's fields, is unknown."""
    fields = {columns[at].label: [int(at)] for at in _strongest(data, MOST_COLUMNS)}
    tests = {costs.tests[name].label: at for name, at in costs.columns_of(columns).items()}
    tests = tests if len(tests) > 1 else {}
    hidden = [*fields.values(), *tests.values()]

    def summarise(results: list[list[float]]) -> dict[str, Any]:
        rises = (corrected_t(each, 1 / (splits.folds - 1)) for each in np.array(results).T)
        return {
            kind: sorted(
                ({"name": name} | next(rises) for name in names), key=lambda row: -row["value"]
            )
            for kind, names in (("fields", fields), ("tests", tests))
        }

    pairs = zip(trials[: splits.folds], splits.tests(), strict=False)
    return Analysis(
        [partial(_losses_when_hidden, trial.fitted, test, hidden) for trial, test in pairs],
        summarise,
    )


def odds_ratios(columns: list[Column], data: Data) -> dict[str, Any]:
    """From one ordinary logistic regression, with the hospital as a further adjustment."""
    sample = data.sample
    kept = _strongest(data, int(np.clip(sample.rarer // 3, 2, MOST_COLUMNS)))
    part = sample.columns(kept)
    by_site = sample.site is not None and sample.site.max() < 50
    if sample.site is not None and by_site:
        part.X = np.column_stack([part.X, sample.site])
        part.levels = np.append(part.levels, sample.site.max() + 1)
    table = logistic_table(part)
    rows = []
    for term in table[table["column"] < len(kept)].itertuples():
        column, values = columns[kept[term.column]], part.X[:, term.column]
        step = 1.0
        if term.level >= 0:
            contrast = f"{column.show(term.level)} against {column.show(np.nanmin(values))}"
        elif column.kind == "flag":
            contrast = "yes against no"
        else:
            if column.is_measurement:
                step = 10.0 ** round(float(np.log10(np.nanstd(values) + 1e-100)))
            unit = column.field.unit if column.field else column.unit
            contrast = f"per {step:g} {unit}".strip()
        log_ratios = step * (term.coefficient + np.array([0, -Z, Z]) * term.error)
        ratio = figure(*np.exp(np.clip(log_ratios, -50, 50)))
        rows.append(
            {"name": column.name, "label": column.label, "contrast": contrast, "p": term.p} | ratio
        )
    return {
        "terms": rows,
        "adjusted_for_site": bool(by_site),
        "separated": bool(table["separated"].any()),
        "columns_left_out": len(columns) - len(kept),
    }
