"""Why a patient's risk differs from that of the equation's reference person.

That person is the patient with the values under `[reference]`, and like them in all else. Each
input's share of the difference in log-odds is its exact Shapley value. Treatments are in no
reference of ours: their coefficients mark who gets treated, not what treatment does.
"""

from math import comb
from typing import NamedTuple

import numpy as np

from cardiorisk.clinical.equations.formulas import positions, range_of
from cardiorisk.clinical.equations.schema import PublishedEquation
from cardiorisk.common.numerics import in_blocks, logit, rows_by_pattern


class Reasons(NamedTuple):
    """With the reference's log-odds, a patient's shares sum to the log-odds before any test."""

    baseline: np.ndarray
    shares: np.ndarray  # by patient and input; NaN for an input that is not compared


def reasons(equation: PublishedEquation, X: np.ndarray, forms: np.ndarray) -> Reasons:
    """For patients who have a form and a single risk; the others get NaN."""
    reference = np.full(X.shape[1], np.nan)
    for name, value in equation.reference.items():
        reference[equation.input_names.index(name)] = equation.code(name, value)
    baseline, shares = np.full(len(X), np.nan), np.full(X.shape, np.nan)
    for at, form in enumerate(equation.forms):
        own = np.flatnonzero(forms == at)
        is_read = np.isin(np.arange(X.shape[1]), positions(equation, equation.inputs_of(form.risk)))
        is_compared = is_read & ~np.isnan(reference) & ~np.isnan(X[own])
        shares[own] = np.where(is_compared, 0, np.nan)
        for differs, alike in rows_by_pattern(is_compared & (X[own] != reference)):
            rows, columns = own[alike], np.flatnonzero(differs)
            log_odds = _every_mixture(equation, form.risk, X[rows], reference, columns)
            baseline[rows] = log_odds[:, 0]
            shares[np.ix_(rows, columns)] = log_odds @ _shapley_weights(len(columns))
    return Reasons(baseline, shares)


def _subsets(count: int) -> np.ndarray:
    """A row for each subset, from the empty one to the whole."""
    return (np.arange(2**count)[:, None] >> np.arange(count) & 1).astype(bool)


def _every_mixture(
    equation: PublishedEquation,
    risk: str,
    X: np.ndarray,
    reference: np.ndarray,
    columns: np.ndarray,
) -> np.ndarray:
    """The log-odds with each subset of these columns the patient's own, and the rest not."""
    subsets = _subsets(len(columns))

    def of_block(block: np.ndarray) -> np.ndarray:
        mixed = np.repeat(block[:, None, :], len(subsets), axis=1)
        mixed[:, :, columns] = np.where(subsets, mixed[:, :, columns], reference[columns])
        # An unknown answer that leaves the patient's risk alone may matter in a mixture.
        lowest = range_of(equation, risk, mixed.reshape(-1, X.shape[1]))[:, 0]
        return logit(lowest).reshape(len(block), -1)

    return in_blocks(of_block, X, len(subsets) * X.shape[1])


def _shapley_weights(count: int) -> np.ndarray:
    """By subset and member: a member's value is the sum of the subsets' values times these."""
    subsets = _subsets(count)
    by_others = np.array([1 / (count * comb(count - 1, others)) for others in range(count)])
    others = subsets.sum(axis=1, keepdims=True) - subsets
    return np.where(subsets, 1, -1) * by_others[others]
