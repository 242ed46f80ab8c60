"""Bayesian additive logistic regression that starts from expected effects."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.optimize import lsq_linear
from scipy.special import expit

from cardiorisk.estimators import ramps as prior
from cardiorisk.estimators.base import Learner
from cardiorisk.estimators.newton import BLOCK_ROWS, LogisticFit, fit_logistic
from cardiorisk.estimators.ramps import Basis, Expectation, basis_for
from cardiorisk.estimators.sample import Sample
from cardiorisk.predictors.additive import Additive, shrinkage

ROUNDS = 4  # of re-estimating the prior's scales and what missing values imply
PRIOR_WEIGHT = {"own": 4.0, "unknown": 2.0, "bend": 1.5}  # in observed coefficients
OVERRULING_Z = 3.5  # evidence at which the data may reverse an expected direction
INTERACTIONS_FROM = 1500  # patients
INTERACTION_ROUNDS, INTERACTIONS_PER_ROUND = 6, 12
MOST_SITES = 200  # the smallest beyond these share an intercept


class AdditiveLogistic(Learner):
    """A curve for each column, drawn toward its expected shape until the data say otherwise.

    Parameters
    ----------
    expectations : for each column an `Expectation`, or None where nothing is known.

    Each hospital in `site` gets an intercept while fitting. Long tables also get the pairwise
    interactions that pass a score test.
    """

    needs_numbers = False

    def __init__(self, expectations: Sequence[Expectation | None] | None = None) -> None:
        self.expectations = expectations

    def learn(self, sample: Sample) -> Additive:
        expectations = self.expectations or [None] * sample.X.shape[1]
        fitting = _Fitting(sample, basis_for(sample, expectations))
        for _ in range(ROUNDS):
            fitting.refit()
        for _ in range(INTERACTION_ROUNDS if len(sample) >= INTERACTIONS_FROM else 0):
            if not fitting.add_interactions():
                break
            fitting.refit()
        return fitting.finished(expectations)


class _Fitting:
    """Coefficients are ordered: intercept, main terms, interactions, hospitals."""

    def __init__(self, sample: Sample, basis: Basis) -> None:
        self.sample, self.basis = sample, basis
        self.mains = len(basis.column)
        self.scales = np.ones(len(basis.doubts))  # learnt factors on the prior variances
        self.missing = np.isnan(sample.X)
        self.sites = _site_columns(sample.site, len(sample))
        if len(sample) >= INTERACTIONS_FROM:
            _add_whole_ramps(basis)
        part = np.unique(basis.column[: self.mains], return_inverse=True)[1]
        self.model = Additive(
            ramps=basis.ramps(sample.X),
            first=np.arange(self.mains),
            second=np.full(self.mains, -1),
            part=part,
            coefficients=np.array([sample.base_log_odds, *basis.mean[: self.mains]]),
            covariance=np.zeros(0),
            shape=np.zeros(0),
            loading=np.zeros(0),
            precision=np.zeros(0),
            measured=np.zeros(0),
            directed=np.zeros(0, dtype=int),
        )
        self.coefficients = np.append(self.model.coefficients, np.zeros(self.sites.shape[1]))
        self.fit: LogisticFit
        self.design = np.zeros((0, 0), np.float32)
        self._describe_parts()

    def _update(self, **changes: Any) -> None:
        fields = {name: getattr(self.model, name) for name in Additive.model_fields}
        self.model = Additive(**fields | changes)

    def refit(self) -> None:
        if self.missing.any() or self.design.shape[1] != len(self.coefficients):
            self.design = self._design()
        mean, precision = self._prior()
        y = self.sample.y.astype(float)
        self.fit = fit_logistic(
            self.design, y, precision, mean=mean, start=self.coefficients, tolerance=0.02
        )
        self.coefficients = self.fit.coefficients
        self._update(coefficients=self.coefficients[: len(self.model.part) + 1])
        self._rescale_prior(mean, precision)
        if self.missing.any():
            self._describe_parts()

    def _design(self) -> np.ndarray:
        X, model = self.sample.X, self.model
        terms = len(model.part) + 1
        design = np.ones((len(X), len(self.coefficients)), np.float32 if len(X) > 5000 else float)
        design[:, terms:] = self.sites
        for start in range(0, len(X), BLOCK_ROWS):
            rows = slice(start, start + BLOCK_ROWS)
            found = model.completed(X[rows])
            design[rows, :terms] = found.design
            if found.variance.any():
                design[rows] *= shrinkage(found.variance)[:, None]
        return design

    def _prior(self) -> tuple[np.ndarray, np.ndarray]:
        """The coefficients' prior mean and precision."""
        mean = np.zeros(len(self.coefficients))
        mean[0], mean[1 : self.mains + 1] = self.sample.base_log_odds, self.basis.mean[: self.mains]
        expected = mean[1 : self.mains + 1]
        covariance = prior.SHARED_DOUBT**2 * np.outer(expected, expected) + 1e-8 * np.eye(
            self.mains
        )
        for (first, loadings, _), scale in zip(self.basis.doubts, self.scales, strict=True):
            block = slice(first, first + len(loadings))
            covariance[block, block] += scale * loadings @ loadings.T
        precision = np.eye(len(mean))
        precision[0, 0] = 1 / 25
        precision[1 : self.mains + 1, 1 : self.mains + 1] = np.linalg.inv(covariance)
        pairs = np.arange(self.mains + 1, len(self.model.part) + 1)
        precision[pairs, pairs] = 1 / 25  # they have passed a strict test
        return mean, precision

    def _rescale_prior(self, mean: np.ndarray, precision: np.ndarray) -> None:
        """One step of MacKay's evidence update, which widens the prior where the data insist."""
        pull = precision @ (self.coefficients - mean)
        resolved = precision - precision @ np.linalg.solve(self.fit.hessian, precision)
        size, evidence = np.zeros((2, len(self.scales)))
        for at, (first, loadings, _) in enumerate(self.basis.doubts):
            block = slice(first + 1, first + 1 + len(loadings))
            size[at] = np.sum((self.scales[at] * pull[block] @ loadings) ** 2)
            evidence[at] = self.scales[at] * np.sum(loadings * (resolved[block, block] @ loadings))
        kinds = np.array([kind for *_, kind in self.basis.doubts])
        for kind, weight in PRIOR_WEIGHT.items():
            # Many idle columns show that the next is probably idle too.
            these = kinds == kind
            usual = (np.minimum(size, 10 * self.scales)[these].sum() + 4) / (
                evidence[these].sum() + 4
            )
            self.scales[these] = (size[these] + weight * usual) / (evidence[these] + weight)

    def _describe_parts(self) -> None:
        """Estimate how the parts vary together, each pair from the patients who have both."""
        model, every = self.model, max(1, len(self.sample) // 10_000)
        terms = model.terms(self.sample.X[::every])
        known = (~model.unknown_parts(self.missing[::every])).astype(float)
        counts = np.maximum(known.sum(axis=0), 1)
        shape = model.coefficients[1:].copy()
        # A column that adds nothing beside the others can still stand in for them, by its trend.
        trend, part = np.array(self.basis.trend[: self.mains]), model.part[: self.mains]
        agrees = np.bincount(part, trend * shape[: self.mains])[part] >= 0
        shape[: self.mains] += np.where(agrees, trend, -trend) / 2
        parts = np.add.reduceat(terms * shape, model.starts, axis=1)
        spread = np.sqrt((parts**2).sum(axis=0) / counts)
        scale = np.where(spread > 1e-9, 1 / np.maximum(spread, 1e-9), 0)
        parts *= scale
        both = known.T @ known
        sums, squares = parts.T @ known, (parts**2).T @ known
        variances = np.maximum(squares - sums**2 / np.maximum(both, 1), 0)
        products = parts.T @ parts - sums * sums.T / np.maximum(both, 1)
        correlation = products / (np.sqrt(variances * variances.T) + 1e-9) * both / (both + 20)
        np.fill_diagonal(correlation, 1)
        values, vectors = np.linalg.eigh(correlation)
        self._update(
            measured=counts,
            shape=shape * scale[model.part],
            loading=(terms * parts[:, model.part]).sum(axis=0) / counts[model.part],
            precision=vectors / np.maximum(values, 0.05) @ vectors.T,
        )

    def add_interactions(self) -> bool:
        """Add the products of ramps that the residuals call for, one for each pair of columns."""
        model, X = self.model, self.sample.X
        risk = expit(self.design @ self.coefficients.astype(self.design.dtype))
        residual, weight = (self.sample.y - risk).astype(np.float32), risk * (1 - risk)
        score, variance = np.zeros((2, len(model.ramps.column), len(model.ramps.column)))
        for start in range(0, len(X), BLOCK_ROWS):
            rows = slice(start, start + BLOCK_ROWS)
            ramps = np.nan_to_num(model.ramps.at(X[rows]).astype(np.float32), copy=False)
            score += (ramps * residual[rows, None]).T @ ramps
            squares = ramps**2 * np.sqrt(weight[rows, None], dtype=np.float32)
            variance += squares.T @ squares
        column = model.ramps.column
        strength = score**2 / (variance + 1) * (column[:, None] < column)
        strength[model.first[self.mains :], model.second[self.mains :]] = 0
        columns = len(set(column))
        passing = np.argwhere(strength > 2 * np.log(columns**2) + 5)
        chosen: dict[tuple[int, int], np.ndarray] = {}
        for pair in sorted(passing, key=lambda pair: -strength[tuple(pair)]):
            chosen.setdefault(tuple(column[pair]), pair)
        if not chosen:
            return False
        first, second = np.array(list(chosen.values())[:INTERACTIONS_PER_ROUND]).T
        zeros = np.zeros(len(first))
        self.coefficients = np.insert(self.coefficients, len(model.part) + 1, zeros)
        self._update(
            first=np.append(model.first, first),
            second=np.append(model.second, second),
            part=np.append(model.part, len(model.starts) + np.arange(len(first))),
            coefficients=np.append(model.coefficients, zeros),
        )
        self._describe_parts()
        return True

    def finished(self, expectations: Sequence[Expectation | None]) -> Additive:
        covariance = np.linalg.inv(self.fit.hessian)
        signs = np.zeros(len(self.coefficients))
        columns = np.array(self.basis.column[: self.mains])
        for column, expected in enumerate(expectations):
            at = 1 + np.flatnonzero(columns == column)
            if expected is not None and at.size:
                sign = np.sign(np.array(self.basis.mean)[at - 1])
                toward = sign * self.coefficients[at]
                if not _is_overruled(toward, covariance[np.ix_(at, at)], expected.firm):
                    signs[at] = sign
        coefficients = _with_signs(self.coefficients, self.fit.hessian, signs)
        terms = len(self.model.part) + 1
        self._update(
            coefficients=coefficients[:terms],
            covariance=covariance[:terms, :terms],
            directed=np.unique(self.model.part[signs[1:terms] != 0]),
            site_variance=float(np.var(self.sites @ coefficients[terms:])),
        )
        self._describe_parts()
        return self.model


def _site_columns(site: np.ndarray | None, rows: int) -> np.ndarray:
    """Centred indicators, so that the intercept stays that of the average patient's hospital."""
    if site is None or site.min() == site.max():
        return np.zeros((rows, 0), np.float32)
    sizes = np.bincount(site)
    largest = np.argsort(-sizes, kind="stable")[: min(MOST_SITES, np.count_nonzero(sizes))]
    return (site[:, None] == largest) - (sizes[largest] / rows).astype(np.float32)


def _add_whole_ramps(basis: Basis) -> None:
    """One ramp across each curve, to serve in interactions that are straight lines."""
    column, low, high = map(np.array, (basis.column, basis.low, basis.high))
    for each in np.unique(column[low < high]):
        if (pieces := column == each).sum() > 1:
            basis.add(each, low[pieces][:1], high[pieces][-1:])


def _is_overruled(toward: np.ndarray, covariance: np.ndarray, firm: bool) -> bool:
    """Whether the whole curve, or unless it is firm any stretch of it, clearly runs backward."""
    pieces = np.arange(len(toward))
    stretches = np.array(
        [(pieces >= start) & (pieces <= stop) for start in pieces for stop in pieces[start:]], float
    )
    stretches = np.ones((1, len(toward))) if firm else stretches
    errors = np.sqrt(np.einsum("ij,jk,ik->i", stretches, covariance, stretches))
    return bool((stretches @ toward < -OVERRULING_Z * errors).any())


def _with_signs(coefficients: np.ndarray, hessian: np.ndarray, signs: np.ndarray) -> np.ndarray:
    """The most probable coefficients that have these signs, where a sign is not 0."""
    if (coefficients * signs >= 0).all():
        return coefficients
    root = np.linalg.cholesky(hessian).T
    bounds = np.where(signs > 0, 0, -np.inf), np.where(signs < 0, 0, np.inf)
    return np.clip(lsq_linear(root, root @ coefficients, bounds, method="bvls").x, *bounds)
