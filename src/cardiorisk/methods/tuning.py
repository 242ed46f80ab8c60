"""Fitting a named method: reduce, tune, calibrate."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from cardiorisk.clinical.guidelines import GUIDELINES
from cardiorisk.common.numerics import expit
from cardiorisk.estimators.base import Learner, Tuning
from cardiorisk.estimators.calibration import isotonic_calibration, sigmoid_calibration
from cardiorisk.estimators.sample import Sample
from cardiorisk.methods.recommended import recommended
from cardiorisk.methods.registry import CLASSIFIERS, RECOMMENDED, split_name
from cardiorisk.methods.training import Reduction, Training, with_counts_as_categories
from cardiorisk.predictors.base import Step, apply_steps
from cardiorisk.predictors.guidelines import guideline_steps

RULE_OUT_SENSITIVITY = 0.95


@dataclass
class Fitted:
    steps: list[Step]  # from the table to a score
    calibrations: dict[str, list[Step]] = field(default_factory=lambda: {"none": []})
    calibration: str = "none"  # the one in use
    rule_out: float = 0.0  # the risk below which training would have missed 5% of the sick
    details: dict[str, Any] = field(default_factory=dict)

    @property
    def pipeline(self) -> list[Step]:
        return self.steps + self.calibrations[self.calibration]

    def risk(self, X: np.ndarray) -> np.ndarray:
        return expit(apply_steps(self.pipeline, X)[:, 0])


def fit_method(name: str, training: Training) -> Fitted:
    reducer, classifier = split_name(name)
    sample = training.sample
    if classifier in CLASSIFIERS:
        return _tuned(reducer, classifier, training)
    if name == RECOMMENDED:
        fitted = Fitted([recommended(training.fields).learn(sample)])
    else:
        fitted = Fitted(guideline_steps(GUIDELINES[name], training.fields, sample.X))
    fitted.rule_out = _rule_out(fitted.risk(sample.X[sample.y == 1]))
    return fitted


def _tuned(reducer: str, name: str, training: Training) -> Fitted:
    classifier, effort, fold = CLASSIFIERS[name], training.effort, training.fold
    learner = classifier.learner.using({"random_state": effort.seed})
    candidates = classifier.candidates(len(training.sample), effort.quick)
    scored = fold >= 0
    y = training.sample.y[scored]

    def tune(reduction: Reduction) -> tuple[float, int, Tuning, Reduction]:
        tuning = learner.tune(_prepared(learner, reduction.sample)[1], fold, candidates)
        losses = [_loss(each[scored], y, classifier.gives_risks) for each in tuning.scores]
        return min(losses), int(np.argmin(losses)), tuning, reduction

    # Naive Bayes drives every search, since it needs no refitting. Another classifier then takes
    # the finalist that suits it best.
    finalists = training.reductions(reducer)[: 1 if name == "naive-bayes" else None]
    _, best, tuning, reduction = min(map(tune, finalists), key=lambda result: result[0])
    steps = [*reduction.steps, *_prepared(learner, reduction.sample)[0], tuning.finish(best)]
    fitted = Fitted(steps, details={"settings": dict(candidates[best]), **reduction.details})
    if scored.any():
        scores = tuning.scores[best, scored]
        fitted.calibrations["sigmoid"] = [sigmoid_calibration(scores, y)]
        fitted.calibrations["isotonic"] = [isotonic_calibration(scores, y)]
        usual = "none" if classifier.gives_risks else "sigmoid"
        fitted.calibration = usual if effort.calibration == "auto" else effort.calibration
        sick = apply_steps(fitted.calibrations[fitted.calibration], scores[y == 1, None])
        fitted.rule_out = _rule_out(expit(sick[:, 0]))
    return fitted


def _prepared(learner: Learner, sample: Sample) -> tuple[list[Step], Sample]:
    if not learner.needs_numbers:
        return [], with_counts_as_categories(sample)
    return ([], sample) if sample.is_scaled else ([sample.encoder], sample.encoded)


def _loss(scores: np.ndarray, y: np.ndarray, gives_risks: bool) -> float:
    """Log loss, after calibration if the method will get that. It is steadier than AUROC."""
    if not len(y):
        return 0.0
    if not gives_risks:
        scores = sigmoid_calibration(scores, y).apply(scores[:, None])[:, 0]
    return float(np.mean(np.logaddexp(0, scores) - y * scores))


def _rule_out(risks_of_the_sick: np.ndarray) -> float:
    """The order statistic that a new sick patient exceeds with the wanted probability."""
    missed = int((len(risks_of_the_sick) + 1) * (1 - RULE_OUT_SENSITIVITY))
    return float(np.sort(risks_of_the_sick)[missed - 1]) if missed else 0.0
