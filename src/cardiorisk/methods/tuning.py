"""A classifier as a method: reduce, tune on inner folds, then calibrate on the same scores."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import product
from typing import Any

import numpy as np

from cardiorisk.estimators.base import Learner, Settings, Tuning
from cardiorisk.estimators.calibration import isotonic_calibration, sigmoid_calibration
from cardiorisk.estimators.sample import Sample
from cardiorisk.methods.base import FitDetails, FittedMethod, Method, censoring_sentences
from cardiorisk.methods.options import LONG_FROM, FitOptions
from cardiorisk.methods.reducers import (
    PrincipalComponents,
    Reducer,
    Reduction,
    with_counts_as_categories,
)
from cardiorisk.methods.training import TrainingSet
from cardiorisk.predictors.base import Step

Grid = dict[str, Sequence[Any]]


@dataclass(frozen=True)
class Classifier:
    """A grid's later settings vary fastest, and within each the simpler model comes first."""

    learner: Learner
    grid: Grid = field(default_factory=dict)
    long: Grid = field(default_factory=dict)  # replaces parts of the grid for a long table
    quick: Grid = field(default_factory=dict)  # and for --quick
    gives_risks: bool = False  # so that it needs no calibration
    holds_rows: bool = False
    drives_searches: bool = False  # so that the subset which won a search is its own best
    label: str = "a classifier"  # in a paper's words

    def candidates(self, rows: int, quick: bool) -> list[Settings]:
        grid = self.grid | (self.long if rows >= LONG_FROM else {}) | (self.quick if quick else {})
        return [dict(zip(grid, values, strict=True)) for values in product(*grid.values())]


@dataclass(frozen=True)
class TunedMethod(Method):
    name: str
    classifier: Classifier
    reducer: Reducer | None = None
    # As a paper ran it: the learner's own settings, the columns as typed, and no calibration.
    as_published: bool = False

    @property
    def holds_rows(self) -> bool:
        return self.classifier.holds_rows

    @property
    def is_calibrated(self) -> bool:
        return not self.as_published

    @property
    def unreduced(self) -> "TunedMethod":
        if self.reducer is None:
            return self
        return replace(self, name=self.name.removeprefix(f"{self.reducer.name}+"), reducer=None)

    def check(self, training: TrainingSet) -> None:
        super().check(training)
        if self.reducer:
            self.reducer.check(len(training.fields))

    def describe(self, training: TrainingSet) -> str:
        classifier, options = self.classifier, training.options
        sentences = [f"{classifier.label[0].upper()}{classifier.label[1:]}."]
        sentences += censoring_sentences(training)
        if self.reducer:
            sentences.append(self.reducer.describe())
        if classifier.learner.needs_numbers or isinstance(self.reducer, PrincipalComponents):
            sentences.append(
                "Numbers were standardised, categories became indicators, and a missing value "
                "was replaced by the training mean."
            )
        else:
            sentences.append("A missing value was left out of that patient's likelihood.")
        if self.as_published or training.inner_fold.max() < 0:
            return " ".join(sentences)
        if (count := len(classifier.candidates(len(training), options.quick))) > 1:
            sentences.append(
                f"The best of {count} settings was chosen by log loss on patients held out "
                "within the training data."
            )
        return " ".join(sentences + calibration_sentences(self._calibration(options)))

    def _calibration(self, options: FitOptions) -> str:
        usual = "none" if self.classifier.gives_risks else "sigmoid"
        return usual if options.calibration == "auto" else options.calibration

    def fit(self, training: TrainingSet) -> FittedMethod:
        training = training if self.as_published else training.yes_or_no.discreet
        classifier, options = self.classifier, training.options
        fold = np.full(len(training), -1) if self.as_published else training.inner_fold
        learner = classifier.learner.using({"random_state": options.seed})
        candidates = classifier.candidates(len(training), options.quick)
        scored = fold >= 0
        y = training.sample.y[scored]

        def tune(reduction: Reduction) -> tuple[float, int, Tuning, list[Step], FitDetails]:
            encoding, sample = self._prepared(reduction.sample)
            tuning = learner.tune(sample, fold, candidates)
            losses = [_loss(each[scored], y, classifier.gives_risks) for each in tuning.scores]
            steps = reduction.steps + encoding
            return min(losses), int(np.argmin(losses)), tuning, steps, reduction.details

        tuned = map(tune, self._finalists(training))
        _, best, tuning, steps, details = min(tuned, key=lambda result: result[0])
        fitted = FittedMethod(
            [*steps, tuning.finish(best)], details={"settings": dict(candidates[best]), **details}
        )
        if scored.any():
            calibrate(fitted, self._calibration(options), tuning.scores[best, scored], y)
        return fitted

    def _finalists(self, training: TrainingSet) -> list[Reduction]:
        """Naive Bayes drives every search. Another classifier takes the finalist that suits it."""
        if self.reducer is None:
            return [Reduction([], training.sample, {})]
        return self.reducer.reduce(training)[: 1 if self.classifier.drives_searches else None]

    def _prepared(self, sample: Sample) -> tuple[list[Step], Sample]:
        if not self.classifier.learner.needs_numbers:
            return [], sample if self.as_published else with_counts_as_categories(sample)
        return ([], sample) if sample.is_scaled else ([sample.encoder], sample.encoded)


def calibration_sentences(kind: str) -> list[str]:
    how = {"sigmoid": "Platt's method", "isotonic": "isotonic regression"}.get(kind)
    where = "on patients held out within the training data"
    return [f"Scores were calibrated by {how}, {where}."] if how else []


def calibrate(fitted: FittedMethod, kind: str, scores: np.ndarray, y: np.ndarray) -> None:
    """Fit every kind to held-out scores, so that a study can compare them, and use `kind`."""
    fitted.calibrations["sigmoid"] = [sigmoid_calibration(scores, y)]
    fitted.calibrations["isotonic"] = [isotonic_calibration(scores, y)]
    fitted.calibration = kind


def _loss(scores: np.ndarray, y: np.ndarray, gives_risks: bool) -> float:
    """Log loss, after calibration if the method will get that. It is steadier than AUROC."""
    if not len(y):
        return 0.0
    if not gives_risks:
        scores = sigmoid_calibration(scores, y).apply(scores[:, None])[:, 0]
    return float(np.mean(np.logaddexp(0, scores) - y * scores))
