"""Censored follow-up as a yes-or-no sample, so that any classifier can learn the risk by then."""

from dataclasses import replace

import numpy as np

from cardiorisk.common.follow_up import FollowUp, rows_of_enough
from cardiorisk.estimators.sample import Sample


def sample_at_horizon(sample: Sample, follow_up: FollowUp, rng: np.random.Generator) -> Sample:
    """Each patient as many times as their censoring weight, rounded up or down at random.

    Most learners take no weights, but all take rows. Whoever left before the horizon is left out,
    and everybody else is there at least once. Rounding is systematic, in order of outcome and time,
    so each outcome keeps its total weight to within one row. A patient's copies share a group, so
    no inner split separates them.

    Parameters
    ----------
    sample : Sample
        The training rows.
    follow_up : FollowUp
        Theirs. The weights are learnt from it alone.
    rng : Generator

    Returns
    -------
    Sample
    """
    known = follow_up.is_known
    weights, event = follow_up.weights[known], follow_up.event[known]
    order, copies = np.lexsort((rng.random(len(event)), weights, event)), np.empty_like(event)
    copies[order] = np.diff(np.floor(np.cumsum(weights[order]) + rng.random()), prepend=0)
    discreet = replace(sample, groups=sample.group_codes).rows(known).without_rare_values()
    # Copies must not make a few patients pass for enough to describe.
    discreet = replace(discreet, y=event, smallest_cell=rows_of_enough(copies))
    return discreet.rows(np.repeat(np.arange(len(event)), copies))
