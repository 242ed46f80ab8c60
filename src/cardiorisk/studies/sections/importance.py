"""The rise in held-out log loss when a field, or all of a test's fields, is unknown."""

from collections.abc import Iterable
from functools import partial

import numpy as np
from typing_extensions import TypedDict

from cardiorisk.estimators.sample import Sample, balanced_subset
from cardiorisk.methods.training import TrainingSet
from cardiorisk.metrics.intervals import Difference
from cardiorisk.metrics.losses import log_losses
from cardiorisk.predictors.base import Predictor
from cardiorisk.studies.context import MOST_ROWS_SCORED, Analysis, StudyContext

MOST_COLUMNS = 60  # of a wider table, those most correlated with the outcome
ROWS_TO_RANK_COLUMNS = 20_000


class LossRise(Difference):
    name: str


class Importance(TypedDict):
    fields: list[LossRise]
    tests: list[LossRise]


def strongest_columns(sample: Sample, count: int) -> np.ndarray:
    """The positions of the columns most correlated with the outcome."""
    if sample.X.shape[1] <= count:
        return np.arange(sample.X.shape[1])
    sample = sample.at_most(ROWS_TO_RANK_COLUMNS, np.random.default_rng(0))
    X, strength = sample.encoded.X, np.zeros(sample.X.shape[1])
    np.maximum.at(strength, sample.encoder.source, np.abs(sample.y @ X) / (X.std(axis=0) + 1e-12))
    return np.sort(np.argsort(-strength, kind="stable")[:count])


def _losses_when_hidden(
    predictor: Predictor, test: np.ndarray, hidden: list[list[int]], training: TrainingSet
) -> list[float]:
    rng = np.random.default_rng(0)
    part = training.rows(test[balanced_subset(training.sample.y[test], MOST_ROWS_SCORED, rng)])
    outcome = part.outcome
    if not outcome.weights.any():  # nobody in this fold reached the horizon
        return [np.nan] * len(hidden)
    losses = []
    for columns in [[], *hidden]:
        X = part.sample.X.copy()
        X[:, columns] = np.nan
        losses.append(np.mean(log_losses(predictor.risk(X), outcome.event) * outcome.weights))
    return [loss - losses[0] for loss in losses[1:]]


def importance(study: StudyContext) -> Analysis[Importance]:
    columns, costs = study.columns, study.costs
    strongest = strongest_columns(study.training.sample, MOST_COLUMNS)
    fields = {columns[at].label: [int(at)] for at in strongest}
    tests = {costs.tests[name].label: at for name, at in costs.columns_of(columns).items()}
    tests = tests if len(tests) > 1 else {}
    hidden = [*fields.values(), *tests.values()]

    def ranked(names: Iterable[str], by_fold: np.ndarray) -> list[LossRise]:
        rises: list[LossRise] = [
            {"name": name, **study.plan.test_over_folds(each)}
            for name, each in zip(names, by_fold, strict=True)
        ]
        return sorted(rises, key=lambda rise: -(rise["value"] or 0))

    def summarise(results: list[list[float]]) -> Importance:
        of_fields, of_tests = np.split(np.array(results).T, [len(fields)])
        return Importance(fields=ranked(fields, of_fields), tests=ranked(tests, of_tests))

    pairs = zip(study.saved_fits, study.plan.first_repeat, strict=False)
    return Analysis(
        [
            partial(_losses_when_hidden, fit.fitted.pipeline, split.test, hidden)
            for fit, split in pairs
        ],
        summarise,
    )
