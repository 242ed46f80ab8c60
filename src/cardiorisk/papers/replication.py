"""Running a paper's recipe, and measuring why its figure differs from an honest one."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from cardiorisk.data.builtin import bundled
from cardiorisk.estimators.folds import patient_groups
from cardiorisk.estimators.sample import Sample
from cardiorisk.methods.base import FitDetails, Method
from cardiorisk.methods.options import FitOptions
from cardiorisk.methods.reducers import Selection
from cardiorisk.methods.training import TrainingSet
from cardiorisk.metrics.classification import classification
from cardiorisk.metrics.heldout import HeldOut
from cardiorisk.metrics.intervals import Figure
from cardiorisk.papers.recipes import Experiment, Recipe
from cardiorisk.resampling.crossvalidation import cross_validate
from cardiorisk.resampling.plans import SplitPlan, stratified_folds
from cardiorisk.selection.scorer import IndexPairs

HELD_OUT_FOLDS = 10
PAPERS_THRESHOLD = 0.5  # none of them names another


@dataclass
class Run:
    """A recipe at one seed."""

    held: HeldOut
    risk: np.ndarray
    twins: float  # the share of test rows that have a copy in training
    accuracy_on_file: float  # of the last model, over all rows, its training rows too
    details: FitDetails  # of the last model

    @property
    def accuracy(self) -> float:
        return _accuracy(self.risk, self.held.outcome.event)


class Replication(NamedTuple):
    runs: list[Run]
    without_peeking: list[Run]  # empty unless the recipe peeks
    on_audited: list[Run]  # empty unless the file is faulty
    held_out: Figure


def _accuracy(risk: np.ndarray, event: np.ndarray) -> float:
    return float(np.mean((risk >= PAPERS_THRESHOLD) == event))


def published_file(experiment: Experiment) -> tuple[Sample, list[str]]:
    """A paper's file, unrepaired, with words numbered alphabetically, and its column names."""
    table = bundled(experiment.dataset)
    table = table.dropna() if experiment.complete_rows else table
    X, y = table.iloc[:, :-1].copy(), (table.iloc[:, -1] > 0).to_numpy(dtype=int)
    levels = []
    for name, values in X.items():
        codes, labels = pd.factorize(values, sort=True)
        if name in experiment.categories or values.dtype.kind not in "if":
            X[name] = np.where(codes < 0, np.nan, codes)
        levels.append(len(labels) if name in experiment.categories else 0)
    return Sample(X.to_numpy(dtype=float), y, np.array(levels)), list(X.columns)


def run_recipe(recipe: Recipe, sample: Sample, pairs: IndexPairs, seed: int) -> Run:
    method, details = recipe.method, None
    training = TrainingSet(sample, ("",) * sample.X.shape[1], FitOptions(seed))
    if recipe.peeks and isinstance(method.reducer, Selection):
        # A search then scores its subsets on the very rows that will test the result.
        peeking = replace(method.reducer, selector=method.reducer.selector.using({"cv": pairs}))
        reduction = peeking.reduce(training)[0]
        method, details = method.unreduced, reduction.details
        training = replace(training, sample=reduction.sample)
    validated = cross_validate([method], training, SplitPlan.of_pairs(pairs), {method.name})
    last, group = validated.fits[method.name][-1].fitted, patient_groups(sample.X)
    twins = [np.isin(group[test], group[train]) for train, test in pairs]
    return Run(
        validated.held.pooled(),
        validated.held.risks[method.name],
        twins=float(np.concatenate(twins).mean()),
        accuracy_on_file=_accuracy(last.pipeline.risk(training.sample.X), sample.y),
        details=details or last.details,
    )


def replicate(
    experiment: Experiment,
    recipe: Recipe,
    seeds: list[int],
    is_faulty: bool,
    audited: dict[str, TrainingSet],
) -> Replication:
    """The paper's protocol over several seeds, then without peeking, then on audited patients."""

    def runs(recipe: Recipe, sample: Sample) -> list[Run]:
        return [
            run_recipe(recipe, sample, experiment.split(sample.y, seed), seed) for seed in seeds
        ]

    sample, patients = published_file(experiment)[0], audited[experiment.dataset]
    fair = replace(recipe, peeks=False)
    return Replication(
        runs(recipe, sample),
        runs(fair, sample) if recipe.peeks else [],
        runs(fair, patients.sample) if is_faulty else [],
        _held_out_accuracy(recipe.tuned or recipe.method, patients),
    )


def _held_out_accuracy(method: Method, training: TrainingSet) -> Figure:
    held = cross_validate([method], training, stratified_folds(training, HELD_OUT_FOLDS, 1)).held
    return classification(held, held.risks[method.name] >= PAPERS_THRESHOLD)["accuracy"]
