"""Fitting methods to each training part and gathering their held-out predictions."""

from dataclasses import dataclass, field
from functools import partial

import numpy as np

from cardiorisk.common.errors import InputError
from cardiorisk.common.numerics import expit
from cardiorisk.common.workers import Task
from cardiorisk.methods.tuning import Fitted, fit_method
from cardiorisk.metrics.heldout import HeldOut
from cardiorisk.predictors.base import apply_steps
from cardiorisk.resampling.plans import Data, SplitPlan


@dataclass
class Trial:
    """One method, fitted to one training part."""

    fitted: Fitted
    risks: dict[str, np.ndarray]  # of the held-out patients, under each calibration

    @property
    def risk(self) -> np.ndarray:
        return self.risks[self.fitted.calibration]


Trials = dict[str, Trial | str]  # by method; a string says why it failed


def others(test: np.ndarray, data: Data) -> np.ndarray:
    return np.delete(np.arange(len(data.sample)), test)


def try_methods(
    names: list[str],
    kept: list[str],
    test: np.ndarray,
    data: Data,
    train: np.ndarray | None = None,
) -> Trials:
    """Fit on `train`, by default all but `test`. Only the methods in `kept` keep their steps."""
    training = data.training(others(test, data) if train is None else train)
    trials: Trials = {}
    for name in names:
        try:
            fitted = fit_method(name, training)
            scores = apply_steps(fitted.steps, data.sample.X[test])
            risks = {
                kind: expit(apply_steps(steps, scores)[:, 0])
                for kind, steps in fitted.calibrations.items()
            }
            if not np.isfinite(risks[fitted.calibration]).all():
                raise InputError("it gave risks that are not numbers")
        except (ValueError, ArithmeticError, MemoryError) as error:
            trials[name] = str(error) or type(error).__name__
        else:
            fitted.steps = fitted.steps if name in kept else []
            trials[name] = Trial(fitted, risks)
    return trials


def fold_tasks(names: list[str], kept: list[str], splits: SplitPlan) -> list[Task]:
    return [partial(try_methods, names, kept, test) for test in splits.tests()]


@dataclass
class CrossValidation:
    held: HeldOut
    trials: dict[str, list[Trial]] = field(default_factory=dict)  # by method, then by fold
    failures: dict[str, str] = field(default_factory=dict)

    @classmethod
    def gather(cls, data: Data, splits: SplitPlan, results: list[Trials]) -> "CrossValidation":
        sample, tests = data.sample, splits.tests()
        patient = np.concatenate(tests)
        repeat, fold = np.divmod(np.repeat(range(len(tests)), list(map(len, tests))), splits.folds)
        part = sample.rows(patient)
        gathered = cls(HeldOut(patient, repeat, fold, part.group_codes, part.site, part.y))
        for name in results[0]:
            attempts = [each[name] for each in results]
            trials = [each for each in attempts if isinstance(each, Trial)]
            if len(trials) < len(attempts):
                gathered.failures[name] = next(each for each in attempts if isinstance(each, str))
            else:
                gathered.trials[name] = trials
                gathered.held.risks[name] = np.concatenate([each.risk for each in trials])
        return gathered

    def rule_out(self, name: str) -> np.ndarray:
        trials = self.trials[name]
        return np.repeat(
            [each.fitted.rule_out for each in trials], [len(each.risk) for each in trials]
        )
