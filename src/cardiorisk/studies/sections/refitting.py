"""Refitting one method under harder conditions: new hospitals, fewer patients, other samples."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from cardiorisk.common.workers import Task
from cardiorisk.estimators.sample import balanced_subset
from cardiorisk.metrics.discrimination import concordance
from cardiorisk.metrics.heldout import HeldOut
from cardiorisk.resampling.crossvalidation import CrossValidation, Trial, others, try_methods
from cardiorisk.resampling.plans import Data, SplitPlan
from cardiorisk.studies.sections.clinical import group_figures

MOST_SITES = 20  # the largest are held out
MOST_ROWS_REFITTED = 20_000  # for the learning curve and stability
MOST_CELLS_REFITTED = 500_000
MOST_ROWS_SCORED = 5000


@dataclass
class Analysis:
    """Tasks that can run anywhere, and what makes a section of the results out of theirs."""

    tasks: list[Task]
    summarise: Callable[[list[Any]], Any]

    @classmethod
    def of(cls, task: Task) -> "Analysis":
        return cls([task], lambda results: results[0])


def _risks(name: str, train: np.ndarray, test: np.ndarray, data: Data) -> np.ndarray | None:
    if len(np.unique(data.sample.y[train])) < 2:
        return None
    trial = try_methods([name], [], test, data, train)[name]
    return trial.risk if isinstance(trial, Trial) else None


def _one_test(data: Data, test: np.ndarray, name: str, risk: np.ndarray) -> HeldOut:
    held = replace(HeldOut.of_one_test(data.sample.rows(test)), site=None)
    held.risks[name] = risk
    return held


def hospitals_held_out(data: Data, name: str, labels: list[str], threshold: float) -> Analysis:
    site, groups = np.asarray(data.sample.site), data.sample.group_codes
    sizes = np.bincount(site)
    chosen = sorted(at for at in np.argsort(-sizes, kind="stable")[:MOST_SITES] if sizes[at] >= 5)
    tests = [np.flatnonzero(site == at) for at in chosen]

    def summarise(results: list[np.ndarray | None]) -> dict[str, Any]:
        rows = [
            {"name": labels[at]} | group_figures(_one_test(data, test, name, risk), name, threshold)
            for at, test, risk in zip(chosen, tests, results, strict=True)
            if risk is not None
        ]
        values = {
            metric: [row[metric]["value"] for row in rows if row[metric]["value"] is not None]
            for metric in ("auroc", "brier")
        }
        means = {
            f"mean_{metric}": np.mean(each) if each else None for metric, each in values.items()
        }
        return {"sites": rows} | means

    trains = (np.flatnonzero(~np.isin(groups, groups[test])) for test in tests)
    return Analysis(
        [partial(_risks, name, *pair) for pair in zip(trains, tests, strict=True)], summarise
    )


def _most_rows(data: Data) -> int:
    return min(MOST_ROWS_REFITTED, MOST_CELLS_REFITTED // data.sample.X.shape[1])


def learning_curve(data: Data, name: str, splits: SplitPlan, run: CrossValidation) -> Analysis:
    rng, y = np.random.default_rng(data.effort.seed), data.sample.y
    tests = splits.tests()[: splits.folds]
    full = len(y) - len(y) // splits.folds
    fewest = max(25, 4 / min(y.mean(), 1 - y.mean()))
    sizes = [
        size
        for size in (min(full, 2 * _most_rows(data)) // part for part in (16, 8, 4, 2))
        if size >= fewest
    ]
    tasks: list[Task] = []
    for size in sizes:
        for test in tests:
            rest = others(test, data)
            tasks.append(partial(_risks, name, rest[balanced_subset(y[rest], size, rng)], test))

    def summarise(results: list[np.ndarray | None]) -> list[dict[str, Any]]:
        held, points = run.held.where(run.held.repeat == 0), []
        for at, size in enumerate([*sizes, full]):
            parts = results[at * len(tests) : (at + 1) * len(tests)] or [held.risks[name]]
            if len(risks := [part for part in parts if part is not None]) == len(parts):
                risk = np.concatenate(risks)
                points.append(
                    {
                        "patients": int(size),
                        "auroc": concordance(held, risk).value,
                        "brier": float(np.mean((risk - held.outcome) ** 2)),
                    }
                )
        return points

    return Analysis(tasks, summarise)


def _resampled_risks(name: str, number: int, scored: np.ndarray, data: Data) -> np.ndarray | None:
    rng, groups = np.random.default_rng([data.effort.seed, number]), data.sample.group_codes
    count = groups.max() + 1
    draws = min(count, max(1, _most_rows(data) * count // len(groups)))
    times = np.bincount(rng.integers(count, size=draws), minlength=count)[groups]
    return _risks(name, np.repeat(np.arange(len(groups)), times), scored, data)


def stability(data: Data, name: str, threshold: float) -> Analysis:
    """How one patient's risk varies over models fitted to bootstrap samples."""
    rows = len(data.sample)
    scored = balanced_subset(data.sample.y, MOST_ROWS_SCORED, np.random.default_rng(0))

    def summarise(results: list[np.ndarray | None]) -> dict[str, Any] | None:
        risks = np.array([each for each in results if each is not None])
        if len(risks) < 5:
            return None
        usual = np.median(risks, axis=0)
        bands = np.array_split(np.argsort(usual), int(np.clip(len(usual) // 25, 2, 10)))
        # A long table is refitted on fewer rows, and spread falls with the root of their number.
        moves = (risks - usual) * np.sqrt(min(1, _most_rows(data) / rows))
        return {
            "models": len(risks),
            "is_scaled": rows > _most_rows(data),
            "mean_change": float(np.abs(moves).mean()),
            "reclassified": float(np.mean((usual + moves >= threshold) != (usual >= threshold))),
            "risk": [float(usual[band].mean()) for band in bands],
            "low": [
                float(usual[band].mean() + np.quantile(moves[:, band], 0.025)) for band in bands
            ],
            "high": [
                float(usual[band].mean() + np.quantile(moves[:, band], 0.975)) for band in bands
            ],
        }

    count = 30 if data.sample.X.size <= 50_000 else 10
    return Analysis([partial(_resampled_risks, name, at, scored) for at in range(count)], summarise)
