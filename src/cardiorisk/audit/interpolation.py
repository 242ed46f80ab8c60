"""Finding rows that lie on the straight line between two others, as SMOTE and its kin make them.

A real patient is hardly ever in line with two others in many measurements at once. Rounding blurs
the line, so each fit is weighed by the digits that it explains.
"""

from typing import NamedTuple

import numpy as np

NEIGHBOURS = 24  # by each distance; SMOTE takes one of 5, but the rows that it made crowd in
PAIRS_TRIED = 8  # those most nearly opposite each other, as seen from the row
BLOCK_CELLS = 2**21  # of scratch space
TREE_FROM = 5 * 10**7  # distances; fewer are quicker to work out than SciPy's tree is to import


class Points(NamedTuple):
    """Measurements as a file has them."""

    values: np.ndarray  # a row for each row of the table
    last_digit: np.ndarray  # of each column, such as 0.1


def evidence_of_interpolation(points: Points, rows: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """For each of `rows`, the evidence that it lies between two of `ends`.

    Parameters
    ----------
    points : Points
    rows, ends : ndarray of int
        Positions in `points.values`.

    Returns
    -------
    ndarray
        In nats: minus the log of the chance of so good a fit. It is 0 where no pair fits.
    """
    evidence = np.zeros(len(rows))
    if len(ends) < 3:
        return evidence
    spread = points.values[ends].std(axis=0)
    centred = points.values - points.values[ends].mean(axis=0)
    scaled = centred / np.where(spread > 0, spread, 1)
    # Some scale their columns before they oversample, and some do not.
    near = ends[np.hstack([nearest(each[rows], each[ends]) for each in (centred, scaled)])]
    digits = centred / points.last_digit
    step = BLOCK_CELLS // near.shape[1] ** 2
    for block in (slice(start, start + step) for start in range(0, len(rows), step)):
        middle = rows[block, None]
        first, second = _most_opposite(scaled[near[block]] - scaled[middle], near[block])
        fits = _evidence(digits[first] - digits[middle], digits[second] - digits[middle])
        evidence[block] = fits.max(axis=1)
    return evidence


def nearest(queries: np.ndarray, points: np.ndarray) -> np.ndarray:
    """For each query, the positions of its neighbours among the points, in no order."""
    count = min(NEIGHBOURS, len(points))
    if len(queries) * len(points) >= TREE_FROM:
        from scipy.spatial import KDTree

        return KDTree(points).query(queries, count, eps=1)[1]
    lengths = np.einsum("ij,ij->i", points, points)
    parts = np.array_split(queries, -(-len(queries) * len(points) // BLOCK_CELLS))
    return np.vstack(
        [np.argpartition(lengths - 2 * part @ points.T, count - 1)[:, :count] for part in parts]
    )


def _most_opposite(offsets: np.ndarray, near: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Of each row's neighbours, the pairs with the lowest cosine between their directions."""
    lengths = np.linalg.norm(offsets, axis=2, keepdims=True)
    directions = offsets / np.where(lengths > 0, lengths, 1)
    first, second = np.triu_indices(near.shape[1], 1)
    cosines = (directions @ directions.transpose(0, 2, 1))[:, first, second]
    count = min(PAIRS_TRIED, len(first))
    best = np.argpartition(cosines, count - 1)[:, :count]
    return np.take_along_axis(near, first[best], 1), np.take_along_axis(near, second[best], 1)


def _evidence(to_first: np.ndarray, to_second: np.ndarray) -> np.ndarray:
    """Given the offsets from a row to two others, with the columns on the last axis."""
    # The row is `share` of the way along if |to_first + share * span| < 1 in every column. Each
    # column allows an interval of shares, and one share must suit them all.
    span = to_second - to_first
    span = np.where(span == 0, 1e-9, span)
    limits = np.stack([(slack - to_first) / span for slack in (-0.999, 0.999)])
    low, high = limits.min(axis=0).max(axis=-1), limits.max(axis=0).min(axis=-1)
    fits = (low <= high) & (low > 0) & (high < 1)
    # The nearer end could have been anywhere within its distance, and is within one digit of the
    # line. One column is spent on finding the share.
    nats = np.log1p(np.minimum(np.abs(to_first), np.abs(to_second)) / 2)
    return np.where(fits, nats.sum(axis=-1) - nats.max(axis=-1), 0.0)
