"""Running a paper's recipe, and measuring why its figure differs from an honest one."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from cardiorisk.common.numerics import expit
from cardiorisk.data.builtin import bundled
from cardiorisk.estimators.folds import patient_groups
from cardiorisk.estimators.sample import Sample
from cardiorisk.metrics.classification import classification
from cardiorisk.metrics.heldout import HeldOut
from cardiorisk.papers.recipes import Experiment, Recipe
from cardiorisk.predictors.base import apply_steps
from cardiorisk.resampling.crossvalidation import CrossValidation, fold_tasks, others
from cardiorisk.resampling.plans import Data, make_splits
from cardiorisk.selection.scorer import IndexPairs

HELD_OUT_FOLDS = 10


@dataclass
class Run:
    held: HeldOut  # with one method, "recipe"
    twins: float  # the share of test rows that have a copy in training
    errors_in_file: float  # of the last model, over all rows, its training rows too
    chosen: list[int] = field(default_factory=list)
    history: list[float] = field(default_factory=list)

    @property
    def accuracy(self) -> float:
        return float(np.mean((self.held.risks["recipe"] >= 0.5) == self.held.outcome))


def as_published(experiment: Experiment) -> tuple[Sample, list[str]]:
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


def run_recipe(recipe: Recipe, sample: Sample, splits: IndexPairs, seed: int) -> Run:
    everyone = None
    if recipe.selector is not None and recipe.chooses_on == "everyone":
        everyone = recipe.chosen(sample, seed, splits)
    group, risks, twins = patient_groups(sample.X), [], []
    for train, test in splits:
        selector = everyone or (recipe.selector and recipe.chosen(sample.rows(train), seed))
        columns = np.flatnonzero(selector.support_) if selector else np.arange(sample.X.shape[1])
        part = sample.columns(columns)
        risk = expit(apply_steps(recipe.steps(part.rows(train), seed), part.X)[:, 0])
        risks.append(risk[test])
        twins.append(np.isin(group[test], group[train]))
    held = HeldOut.of_one_test(sample.rows(np.concatenate([test for _, test in splits])))
    held.risks["recipe"] = np.concatenate(risks)
    return Run(
        held,
        twins=float(np.concatenate(twins).mean()),
        errors_in_file=int(np.sum((risk >= 0.5) != sample.y)),
        chosen=columns.tolist() if selector else [],
        history=[step["score"] for step in getattr(selector, "history_", []) if "score" in step],
    )


def replicate(
    experiment: Experiment,
    recipe: Recipe,
    seeds: list[int],
    is_faulty: bool,
    cohorts: dict[str, Data],
) -> dict[str, Any]:
    """The paper's protocol over several seeds, then without peeking, then on audited patients."""
    sample, _ = as_published(experiment)

    def runs(recipe: Recipe, sample: Sample) -> list[Run]:
        return [
            run_recipe(recipe, sample, experiment.split(sample.y, seed), seed) for seed in seeds
        ]

    fair = replace(recipe, chooses_on="training")
    audited = cohorts[experiment.dataset]
    return {
        "runs": runs(recipe, sample),
        "without_peeking": runs(fair, sample) if recipe.chooses_on == "everyone" else [],
        "on_audited": runs(fair, audited.sample) if is_faulty else [],
        "held_out": _held_out(recipe, audited),
    }


def _held_out(recipe: Recipe, data: Data) -> Any:
    """As in a study. A variant that has no name there keeps the paper's settings."""
    splits = make_splits(data, HELD_OUT_FOLDS, 1)
    if "(" in recipe.method:
        pairs = [(others(test, data), test) for test in splits.tests()]
        held = run_recipe(recipe, data.sample, pairs, 0).held
    else:
        trials = [task(data) for task in fold_tasks([recipe.method], [], splits)]
        held = CrossValidation.gather(data, splits, trials).held
    return classification(held, next(iter(held.risks.values())) >= 0.5)["accuracy"]
