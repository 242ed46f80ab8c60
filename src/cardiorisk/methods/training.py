"""One training set, prepared once for all the methods that are fitted to it."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, get_args

import numpy as np
from sklearn.decomposition import PCA

from cardiorisk.common.errors import InputError
from cardiorisk.common.wording import listed
from cardiorisk.estimators.folds import assign_folds
from cardiorisk.estimators.sample import Sample
from cardiorisk.methods.registry import LONG_FROM, REDUCERS
from cardiorisk.predictors.base import Step
from cardiorisk.predictors.columns import Affine, Select
from cardiorisk.selection.base import SubsetSearch

Calibration = Literal["auto", "sigmoid", "isotonic", "none"]
MOST_TUNING_ROWS = 10_000  # held back from a long table
MOST_SELECTING_ROWS = 10_000
MOST_SELECTING_CELLS = 1_000_000
VARIANCE_KEPT = 0.95
FINALISTS = 5


@dataclass(frozen=True)
class FitOptions:
    seed: int = 0
    quick: bool = False
    calibration: Calibration = "auto"

    def __post_init__(self) -> None:
        if not 0 <= self.seed < 2**32:
            raise InputError(f"--seed is {self.seed}; expected 0 to {2**32 - 1}.")
        if self.calibration not in get_args(Calibration):
            raise InputError(f"--calibration must be {listed(get_args(Calibration), last='or')}.")

    def inner_folds(self, rows: int) -> int:
        """1 stands for a single held-back part."""
        return 1 if rows >= LONG_FROM else 3 if self.quick or rows > 1000 else 5


@dataclass
class Reduction:
    steps: list[Step]
    sample: Sample
    details: dict[str, Any] = field(default_factory=dict)


class Training:
    def __init__(self, sample: Sample, fields: tuple[str, ...], effort: FitOptions) -> None:
        self.sample, self.fields, self.effort = sample, fields, effort
        self._reductions: dict[str, list[Reduction]] = {"": [Reduction([], sample)]}

    @cached_property
    def fold(self) -> np.ndarray:
        """Inner folds. Rows of fold -1 are never held out; in a tiny table that is all of them."""
        sample, count = self.sample, self.effort.inner_folds(len(self.sample))
        rng = np.random.default_rng(self.effort.seed)
        parts = count if count > 1 else max(5, len(sample) // MOST_TUNING_ROWS)
        fold = assign_folds(sample.y, parts, rng, sample.groups, sample.site)
        if min(len(np.unique(fold[sample.y == outcome])) for outcome in (0, 1)) < 2:
            return np.full(len(sample), -1)
        return fold if count > 1 else np.where(fold == 0, 0, -1)

    def reductions(self, reducer: str) -> list[Reduction]:
        """A reducer's result; for a search, its best subsets of a few sizes, the fittest first."""
        if reducer not in self._reductions:
            self._reductions[reducer] = self._reduce(reducer)
        return self._reductions[reducer]

    def _reduce(self, reducer: str) -> list[Reduction]:
        rows = min(MOST_SELECTING_ROWS, MOST_SELECTING_CELLS // self.sample.X.shape[1])
        part = self.sample.at_most(rows, np.random.default_rng(self.effort.seed))
        make = REDUCERS[reducer]
        if make is None:
            return [self._principal_components(part)]
        selector = make()
        if isinstance(selector, SubsetSearch):
            selector.set_params(random_state=self.effort.seed).fit_sample(
                with_counts_as_categories(part)
            )
            masks = list(selector.finalists_[:FINALISTS])
            details = {"history": [step["score"] for step in selector.history_]}
        else:
            masks, details = [selector.fit_sample(part).support_], {}
        return [
            Reduction(
                [Select(columns=kept)],
                self.sample.columns(kept),
                details | {"chosen": kept.tolist()},
            )
            for kept in map(np.flatnonzero, masks)
        ]

    def _principal_components(self, part: Sample) -> Reduction:
        encoder = self.sample.encoder
        points = encoder.apply(part.X)
        if not points.any():
            return Reduction([], self.sample)
        pca = PCA(svd_solver="covariance_eigh").fit(points)
        explained = np.cumsum(pca.explained_variance_ratio_)
        axes = pca.components_[: np.searchsorted(explained, VARIANCE_KEPT) + 1].T
        project = Affine(weights=axes, bias=-pca.mean_ @ axes)
        reduced = self.sample.with_numbers(project.apply(self.sample.encoded.X))
        details = {"explained": explained.tolist(), "components": axes.shape[1]}
        return Reduction([encoder, project], reduced, details)


def with_counts_as_categories(sample: Sample) -> Sample:
    """Flags and counts up to 3 are far from Gaussian, so naive Bayes does better to count them."""
    levels = sample.levels.copy()
    for column in np.flatnonzero(levels == 0):
        values = sample.X[:, column]
        if (np.isin(values, range(4)) | np.isnan(values)).all():
            levels[column] = 4
    return replace(sample, levels=levels)
