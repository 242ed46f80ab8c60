"""How one patient's risk varies over models fitted to bootstrap samples."""

from functools import partial

import numpy as np
from typing_extensions import TypedDict

from cardiorisk.estimators.sample import balanced_subset
from cardiorisk.methods.base import Method
from cardiorisk.methods.training import TrainingSet
from cardiorisk.metrics.curves import band_count
from cardiorisk.resampling.crossvalidation import refitted_risks
from cardiorisk.resampling.plans import Split
from cardiorisk.studies.context import MOST_ROWS_SCORED, Analysis, StudyContext
from cardiorisk.studies.sections.refitting import most_rows_refitted

REFITS, REFITS_IF_LARGE = 30, 10
LARGE_ABOVE = 50_000  # cells
FEWEST_MODELS = 5  # that must be fitted for their spread to mean anything


class Stability(TypedDict):
    models: int
    is_scaled: bool  # from refits on fewer rows than the cohort has
    mean_change: float
    reclassified: float
    risk: list[float]  # by band of the usual risk
    low: list[float]
    high: list[float]


def _bootstrap_risks(
    method: Method, number: int, scored: np.ndarray, training: TrainingSet
) -> np.ndarray | None:
    rng, groups = (
        np.random.default_rng([training.options.seed, number]),
        training.sample.group_codes,
    )
    count = groups.max() + 1
    draws = min(count, max(1, most_rows_refitted(training) * count // len(groups)))
    times = np.bincount(rng.integers(count, size=draws), minlength=count)[groups]
    return refitted_risks(method, Split(scored, np.repeat(np.arange(len(groups)), times)), training)


def stability(study: StudyContext) -> Analysis[Stability | None]:
    if study.config.quick:
        return Analysis.known(None)
    training, threshold = study.training, study.threshold.risk
    scored = balanced_subset(training.outcome.strata, MOST_ROWS_SCORED, np.random.default_rng(0))
    share_refitted = min(1, most_rows_refitted(training) / len(training))

    def summarise(results: list[np.ndarray | None]) -> Stability | None:
        risks = np.array([each for each in results if each is not None])
        if len(risks) < FEWEST_MODELS:
            return None
        usual = np.median(risks, axis=0)
        bands = np.array_split(np.argsort(usual), band_count(len(usual)))
        # A long table is refitted on fewer rows, and spread falls with the root of their number.
        moves = (risks - usual) * np.sqrt(share_refitted)
        centres = np.array([usual[band].mean() for band in bands])
        low, high = (
            centres + np.array([np.quantile(moves[:, band], [0.025, 0.975]) for band in bands]).T
        )
        return Stability(
            models=len(risks),
            is_scaled=share_refitted < 1,
            mean_change=float(np.abs(moves).mean()),
            reclassified=float(np.mean((usual + moves >= threshold) != (usual >= threshold))),
            risk=centres.tolist(),
            low=low.tolist(),
            high=high.tolist(),
        )

    count = REFITS if training.sample.X.size <= LARGE_ABOVE else REFITS_IF_LARGE
    return Analysis(
        [partial(_bootstrap_risks, study.saved, at, scored) for at in range(count)], summarise
    )
