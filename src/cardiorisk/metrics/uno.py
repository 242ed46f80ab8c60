"""Uno's concordance: how often the patient whose event came first had the higher risk.

A pair is a patient with the event by the horizon, and one who was still followed after it. Each
pair is weighted by the inverse of its chance of escaping censoring. As in Wolbers and others
(2014), a patient with an earlier competing event counts as never having the event. Ties count half.
Like the AUROC, it compares patients only within a fold, and averages the folds.
"""

import numpy as np

from cardiorisk.common.concordance import Concordance
from cardiorisk.common.follow_up import COMPETING, EVENT, FollowUp


def uno_concordance(risk: np.ndarray, follow_up: FollowUp, fold: np.ndarray) -> Concordance:
    """The concordance up to the horizon, in n log n time.

    Parameters
    ----------
    risk : ndarray
        Each patient's.
    follow_up : FollowUp
        The censoring weights come from all of the folds together.
    fold : ndarray of int

    Returns
    -------
    Concordance
        Its influences allow for the weights' being estimated.
    """
    # At one time, events come before everything else.
    turn = 2 * follow_up.table.position + (follow_up.cause != EVENT)
    cases = follow_up.weights * follow_up.event
    rivals = follow_up.weights * (follow_up.cause == COMPETING)
    sums = np.zeros((3, 2, len(risk)))
    for rows in (np.flatnonzero(fold == each) for each in np.unique(fold)):
        sums[:, :, rows] = _pair_sums(risk[rows], turn[rows], cases[rows], rivals[rows])

    in_order, pairs = (np.bincount(fold, each / 2) for each in sums.sum(axis=0))
    pairs = np.where(pairs > 0, pairs, np.nan)
    folds = np.count_nonzero(pairs > 0)
    value = np.nansum(in_order / pairs) / folds if folds else np.nan
    as_first, as_later, with_rival = np.nan_to_num(
        (sums[:, 0] - value * sums[:, 1]) / (pairs[fold] * max(folds, 1))
    )
    through_weights = follow_up.influence_through_weights(2 * as_first + with_rival)
    influence = as_first + as_later + with_rival + through_weights
    return Concordance(float(np.clip(value, 0, 1)), in_order / pairs, influence)


def _pair_sums(
    risk: np.ndarray, turn: np.ndarray, cases: np.ndarray, rivals: np.ndarray
) -> np.ndarray:
    """The weight of each patient's pairs that are in order, and of all of them, in three roles.

    The roles are the case before a later patient, that later patient, and either one of a case and
    an earlier competing event. `cases` and `rivals` hold the weights of those two kinds, or 0.
    """
    rank = np.unique(risk, return_inverse=True)[1]
    reverse = rank.max() - rank
    as_first = cases**2 * _later_and_lower(turn, rank, np.ones(len(risk)))
    as_later = _later_and_lower(-turn, reverse, cases**2)
    with_rival = np.zeros_like(as_first)
    if rivals.any():
        with_rival += cases * _later_and_lower(-turn, rank, rivals)
        with_rival += rivals * _later_and_lower(turn, reverse, cases)
    return np.array([as_first, as_later, with_rival])


def _later_and_lower(turn: np.ndarray, rank: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """For each row, the weight of the later rows of lower rank (ties half), and of all later rows.

    With the rows in order of time, a row's later ones are a range. Sorting stably by each bit of
    the rank in turn, from the highest, keeps together those of them that share its bits so far.
    Where its own bit is 1, those with a 0 are lower. This is a wavelet matrix.
    """
    order = np.argsort(turn, kind="stable")
    start, stop = np.searchsorted(turn[order], turn, side="right"), np.full(len(turn), len(turn))
    ranks, weights = rank[order], weights[order]
    later, lower = _range_sums(weights, start, stop), np.zeros(len(turn))
    for bit in reversed(range(int(rank.max()).bit_length())):
        is_zero, has_one = (ranks >> bit & 1) == 0, (rank >> bit & 1) == 1
        lower += has_one * _range_sums(weights * is_zero, start, stop)
        zeros = np.append(0, np.cumsum(is_zero))
        start, stop = (
            np.where(has_one, zeros[-1] + end - zeros[end], zeros[end]) for end in (start, stop)
        )
        order = np.argsort(~is_zero, kind="stable")
        ranks, weights = ranks[order], weights[order]
    return np.array([lower + _range_sums(weights, start, stop) / 2, later])


def _range_sums(values: np.ndarray, start: np.ndarray, stop: np.ndarray) -> np.ndarray:
    sums = np.append(0, np.cumsum(values))
    return sums[stop] - sums[start]
