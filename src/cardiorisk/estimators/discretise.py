"""Cutting numbers into bands: by quantile, and by entropy (Fayyad and Irani 1993)."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from cardiorisk.estimators.sample import Sample
from cardiorisk.predictors.columns import Discretise


def quantile_edges(values: np.ndarray, bins: int, fewest: int = 1) -> np.ndarray:
    """Midpoints that give at most `bins` bands of similar size, each of `fewest` values or more."""
    ordered = np.sort(values[~np.isnan(values)])
    rises = np.flatnonzero(ordered[1:] > ordered[:-1])
    if len(rises) >= bins:
        wanted = np.searchsorted(rises, np.arange(1, bins) * len(ordered) // bins - 1)
        rises = rises[np.unique(np.minimum(wanted, len(rises) - 1))]
    if fewest > 1:
        kept = [-1]
        for rise in rises[rises < len(ordered) - fewest].tolist():
            if rise - kept[-1] >= fewest:
                kept.append(rise)
        rises = np.array(kept[1:], dtype=int)
    return (ordered[rises] + ordered[rises + 1]) / 2


def discretised(sample: Sample, edges: Sequence[np.ndarray]) -> tuple[Discretise, Sample]:
    """The step that cuts a sample's numbers at `edges`, and the sample as categories."""
    numbers = np.flatnonzero(sample.levels == 0)
    counts = np.array([len(each) for each in edges], dtype=int)
    step = Discretise(
        numbers=numbers, column=np.repeat(numbers, counts), edge=np.concatenate([[], *edges])
    )
    levels = sample.levels.copy()
    levels[numbers] = counts + 1
    return step, replace(sample, X=step.apply(sample.X), levels=levels)


def information(counts: np.ndarray) -> np.ndarray:
    """Entropy over the first axis, in nats, times the total count."""
    total = counts.sum(axis=0)
    return total * np.log(total + 1e-30) - (counts * np.log(counts + 1e-30)).sum(axis=0)


def entropy_cuts(histograms: np.ndarray, by_values: bool = False) -> np.ndarray:
    """Where to cut many (class, histogram, bin) counts at once: True after each chosen bin.

    Every stretch is split where it gains most, if the gain pays for describing the cut: as one of
    the gaps between its rows or, with `by_values`, between its distinct values.
    """
    _, count, bins = histograms.shape
    below = np.zeros((len(histograms), count, bins + 1))
    np.cumsum(histograms, axis=2, out=below[:, :, 1:])
    occupied = np.cumsum(np.diff(below.sum(axis=0), prepend=0) > 0, axis=1) if by_values else below
    cuts = np.zeros((count, bins), dtype=bool)
    which, start, stop = np.arange(count), np.zeros(count, dtype=int), np.full(count, bins)
    while which.size and bins > 1:
        whole = below[:, which, stop] - below[:, which, start]
        left = below[:, which, 1:-1] - below[:, which, start][:, :, None]
        left = np.minimum(np.maximum(left, 0), whole[:, :, None])
        best = (information(left) + information(whole[:, :, None] - left)).argmin(axis=1)
        left = left[:, np.arange(len(which)), best]
        pieces = np.stack([whole, left, whole - left], axis=1)
        size, amount, classes = pieces.sum(axis=0), information(pieces), (pieces > 1e-9).sum(axis=0)
        entropies = classes * amount / np.maximum(size, 1e-9)
        gaps = (occupied[which, stop] - occupied[which, start] if by_values else size[0]) - 1
        cost = np.log(np.maximum(gaps, 1) * np.maximum(3.0 ** classes[0] - 2, 1))
        cost += entropies[1] + entropies[2] - entropies[0]
        pays = amount[0] - amount[1] - amount[2] > np.maximum(cost, 1e-6)
        which, start, stop, best = which[pays], start[pays], stop[pays], best[pays]
        cuts[which, best] = True
        which, start, stop = (
            np.tile(which, 2),
            np.append(start, best + 1),
            np.append(best + 1, stop),
        )
    return cuts


def entropy_edges(sample: Sample, bins: int = 1024) -> list[np.ndarray]:
    """The entropy cuts of each numeric column."""
    edges = []
    for values in sample.X.T[sample.levels == 0]:
        known = ~np.isnan(values)
        possible = quantile_edges(values, bins)
        histogram = np.zeros((sample.y.max() + 1, 1, len(possible) + 1))
        np.add.at(histogram, (sample.y[known], 0, np.searchsorted(possible, values[known])), 1)
        edges.append(possible[entropy_cuts(histogram, by_values=True)[0, :-1]])
    return edges
