"""Held-out figures of the saved method when it is fitted to fewer patients."""

from functools import partial
from itertools import product
from typing import Any

import numpy as np
from typing_extensions import TypedDict

from cardiorisk.common.workers import Task
from cardiorisk.estimators.sample import balanced_subset
from cardiorisk.metrics.discrimination import concordance_by_fold
from cardiorisk.metrics.heldout import HeldOut
from cardiorisk.metrics.losses import squared_errors
from cardiorisk.resampling.crossvalidation import refitted_risks
from cardiorisk.resampling.plans import Split
from cardiorisk.studies.context import Analysis, StudyContext
from cardiorisk.studies.sections.refitting import most_rows_refitted

DIVISORS = (16, 8, 4, 2)  # of the training rows
FEWEST_PATIENTS, FEWEST_EVENTS = 25, 4  # a smaller part cannot be split again for tuning


class LearningPoint(TypedDict):
    patients: int
    auroc: float | None
    brier: float


def learning_curve(study: StudyContext) -> Analysis[list[LearningPoint]]:
    if study.config.quick:
        return Analysis.known([])
    outcome, splits = study.training.outcome, study.plan.first_repeat
    full = len(outcome) - len(outcome) // len(splits)
    fewest = max(FEWEST_PATIENTS, FEWEST_EVENTS * len(outcome) / outcome.rarer)
    largest = min(full, 2 * most_rows_refitted(study.training))
    sizes = [largest // divisor for divisor in DIVISORS if largest // divisor >= fewest]
    rng = np.random.default_rng(study.config.seed)
    tasks: list[Task] = []
    for size, split in product(sizes, splits):
        rest = split.training_rows(len(outcome))
        train = rest[balanced_subset(outcome.strata[rest], size, rng)]
        tasks.append(partial(refitted_risks, study.saved, Split(split.test, train)))

    def summarise(results: list[Any]) -> list[LearningPoint]:
        held, points = study.held.where(study.held.repeat == 0), []
        for at, size in enumerate(sizes):
            parts = results[at * len(splits) : (at + 1) * len(splits)]
            if all(part is not None for part in parts):
                points.append(_point(size, held, np.concatenate(parts)))
        return [*points, _point(full, held, held.risks[study.saved.name])]

    return Analysis(tasks, summarise)


def _point(size: int, held: HeldOut, risk: np.ndarray) -> LearningPoint:
    brier = held.mean(squared_errors(risk, held.outcome.event))[0]
    return LearningPoint(patients=size, auroc=concordance_by_fold(held, risk).value, brier=brier)
