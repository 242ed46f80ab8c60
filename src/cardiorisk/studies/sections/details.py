"""Each method in detail: its curves, and the settings and features that it chose in the folds."""

from collections import Counter
from typing import Any

import numpy as np

from cardiorisk.cohort.codebook import Column
from cardiorisk.estimators.nbtree import NBTree, tree_text
from cardiorisk.methods.registry import split_name
from cardiorisk.methods.training import with_counts_as_categories
from cardiorisk.metrics.classification import confusion
from cardiorisk.metrics.curves import calibration_curve, roc_and_precision
from cardiorisk.metrics.intervals import corrected_t
from cardiorisk.resampling.comparison import difference
from cardiorisk.resampling.crossvalidation import CrossValidation, Trial
from cardiorisk.resampling.plans import Data


def inspect(
    run: CrossValidation, name: str, columns: list[str], metric: str, threshold: float
) -> dict[str, Any]:
    trials = run.trials[name]
    details = [trial.fitted.details for trial in trials]
    risk = run.held.risks[name]
    found: dict[str, Any] = {
        "confusion": confusion(run.held, risk >= threshold),
        "curves": roc_and_precision(run.held, risk),
        "calibration_curve": calibration_curve(run.held, risk),
        "calibration": trials[0].fitted.calibration,
    }
    settings = Counter(tuple(each.get("settings", {}).items()) for each in details)
    found["settings"] = dict(settings.most_common(1)[0][0])
    if all(len(trial.risks) > 1 for trial in trials):
        found["calibration_effect"] = _calibration_effect(run, trials)
    if all("chosen" in each for each in details):
        counts = Counter(at for each in details for at in each["chosen"])
        found["chosen"] = {columns[at]: counts[at] / len(details) for at in sorted(counts)}
    for curve in ("history", "explained"):
        if all(curve in each for each in details):
            found[curve] = _mean_curve([each[curve] for each in details])
    if all("components" in each for each in details):
        found["components"] = int(np.median([each["components"] for each in details]))
    reducer, classifier = split_name(name)
    if reducer and classifier in run.trials:
        found["against_no_reduction"] = difference(run.held, name, classifier, metric)
    return found


def whole_nbtree(columns: list[Column], data: Data) -> str:
    """The tree grown on all patients, as text."""
    tree = NBTree(random_state=data.effort.seed).learn(with_counts_as_categories(data.sample))
    return tree_text(tree, [each.name for each in columns], [each.choices for each in columns])


def _mean_curve(curves: list[list[float]]) -> list[float]:
    """A shorter curve stays at its last value."""
    length = max(map(len, curves))
    padded = [np.pad(each, (0, length - len(each)), mode="edge") for each in curves]
    return np.mean(padded, axis=0).round(5).tolist()


def _calibration_effect(run: CrossValidation, trials: list[Trial]) -> dict[str, Any]:
    """The Brier score with no calibration, and its paired change under each kind."""
    held = run.held
    sizes = np.bincount(held.split)
    errors = {
        kind: (np.concatenate([trial.risks[kind] for trial in trials]) - held.outcome) ** 2
        for kind in trials[0].risks
    }
    raw = errors.pop("none")
    return {"uncalibrated": float(raw.mean())} | {
        kind: corrected_t(np.bincount(held.split, each - raw) / sizes, 1 / held.fold.max())
        for kind, each in errors.items()
    }
