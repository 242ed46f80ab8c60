"""Figures at a threshold. They pool the folds, and a risk at the threshold is positive."""

import numpy as np
from typing_extensions import TypedDict

from cardiorisk.metrics.grouping import is_few
from cardiorisk.metrics.heldout import HeldOut
from cardiorisk.metrics.intervals import Figure, figure, undefined
from cardiorisk.metrics.shares import share


class Classification(TypedDict):
    accuracy: Figure
    sensitivity: Figure
    specificity: Figure
    precision: Figure
    npv: Figure
    f1: Figure


def classification(held: HeldOut, called: np.ndarray) -> Classification:
    sick = held.outcome.event == 1

    def right_among(entries: np.ndarray) -> Figure:
        return share(held, called == sick, entries)

    overlap = right_among(called | sick)  # F1 is a rising function of this proportion
    shares = [overlap["value"], overlap["low"], overlap["high"]]
    f1 = [2 * each / (1 + each) for each in shares if each is not None]
    return {
        "accuracy": right_among(np.ones(len(sick), dtype=bool)),
        "sensitivity": right_among(sick),
        "specificity": right_among(~sick),
        "precision": right_among(called),
        "npv": right_among(~called),
        "f1": figure(*f1) if f1 else undefined(),
    }


def shareable_classification(held: HeldOut, called: np.ndarray) -> Classification:
    """Without the predictive value of a call that only a few patients get."""
    figures, known = classification(held, called), held.outcome.weights > 0
    if is_few(len(np.unique(held.group[called & known]))):
        figures["precision"] = undefined()
    if is_few(len(np.unique(held.group[~called & known]))):
        figures["npv"] = undefined()
    return figures


class Confusion(TypedDict):
    tn: float
    fp: float
    fn: float
    tp: float


def confusion(held: HeldOut, called: np.ndarray) -> Confusion:
    """Counts for one repeat, on average. With censoring they are estimates."""
    outcome = held.outcome
    counts = np.bincount(2 * outcome.event + called, outcome.weights, minlength=4) / held.repeats
    tn, fp, fn, tp = counts.tolist()
    return Confusion(tn=tn, fp=fp, fn=fn, tp=tp)
