"""Fitting a model's intercept and slope to local outcomes."""

from dataclasses import replace

import numpy as np

from cardiorisk.cohort.cohort import Cohort
from cardiorisk.cohort.options import ReadingOptions
from cardiorisk.common.errors import InputError
from cardiorisk.common.findings import Finding
from cardiorisk.common.numerics import expit, logit
from cardiorisk.common.options import option
from cardiorisk.estimators.folds import assign_folds
from cardiorisk.metrics.calibration import calibration_line
from cardiorisk.metrics.discrimination import auroc
from cardiorisk.metrics.heldout import HeldOut
from cardiorisk.metrics.intervals import corrected_t
from cardiorisk.metrics.losses import MARGIN, squared_errors
from cardiorisk.metrics.summary import all_metrics
from cardiorisk.model.model import Model
from cardiorisk.model.specification import (
    CHANCE,
    FEWEST_FOR_A_SLOPE,
    Recalibration,
    RecalibrationGain,
)
from cardiorisk.model.threshold import default_threshold
from cardiorisk.studies.external import CohortSource, scored_cohort
from cardiorisk.studies.recalibration_over_time import intercepts_over_time
from cardiorisk.studies.verdict import verdict

FEWEST_FOR_AN_INTERCEPT = 5  # patients of each outcome
FOLDS = 10  # for the gain

Line = tuple[np.ndarray, np.ndarray]  # intercept and slope, and their covariance


def fit_to_outcomes(
    data: CohortSource, model: Model, options: ReadingOptions
) -> tuple[Model, list[Finding]]:
    """The recalibrated model, and what the audit found in the local table."""
    cohort, model, X, held, digest = scored_cohort(data, model, options)
    risk, rarer = held.risks[model.specification.method], min(held.outcome.distinct(held.group))
    log_odds, with_slope = logit(risk, MARGIN), rarer >= FEWEST_FOR_A_SLOPE
    line = _line(held, log_odds, with_slope)
    if line is None or cohort.outcome.rarer < FEWEST_FOR_AN_INTERCEPT:
        raise InputError(
            f"Recalibrating needs at least {FEWEST_FOR_AN_INTERCEPT} patients with each "
            f"outcome, and this table has {cohort.outcome.tally()}. Use {option('prevalence')}."
        )
    (intercept, slope), covariance = line
    findings = [*cohort.findings, *_check_discrimination(held, risk, slope, model)]
    move = Recalibration(
        intercept=intercept,
        slope=slope,
        covariance=covariance,
        prevalence=cohort.outcome.prevalence,
        source=f"the outcomes of {cohort.patients:,} patients of {cohort.name}",
        digest=digest,
        public_rows=cohort.public_patients,
        setting=cohort.setting,
        gain=_cross_validated_gain(cohort, held, log_odds, with_slope),
        over_time=intercepts_over_time(model, X, cohort, intercept, slope),
    )
    threshold = model.specification.threshold
    if not threshold.is_users:
        threshold = default_threshold(move.prevalence, expit(intercept + slope * log_odds))
    return model.recalibrated(move, cohort.codebook, threshold), findings


def _line(held: HeldOut, log_odds: np.ndarray, with_slope: bool) -> Line | None:
    if with_slope and (line := calibration_line(held, log_odds)):
        return line
    if (shift := calibration_line(held, log_odds, with_slope=False)) is None:
        return None
    return np.append(shift[0], 1), np.diag([shift[1].item(), 0])


def _check_discrimination(
    held: HeldOut, risk: np.ndarray, slope: float, model: Model
) -> list[Finding]:
    """Refuse a model that ranks these patients no better than chance, and warn of a poor one."""
    found = auroc(held, risk)
    fails = verdict(all_metrics(held, risk, model.threshold), model.specification.origin) == "fails"
    if slope <= 0 or (fails and (found["low"] or 0) <= CHANCE):
        raise InputError(
            "The model's risks do not rise with the outcome in these patients, so recalibrating "
            f"cannot mend it. Check {option('positive')}, or train on them with a study."
        )
    if not fails:
        return []
    seen = f"The model ranks these patients poorly, with an AUROC of {found['value']:.2f}."
    why = "Recalibrating cannot mend that; a study of these patients may."
    return [Finding("poor-discrimination", seen, why=why, level="warning")]


def _cross_validated_gain(
    cohort: Cohort, held: HeldOut, log_odds: np.ndarray, with_slope: bool
) -> RecalibrationGain | None:
    """Each fold is scored by the line of the other folds. None if one of them has no line."""
    folds = min(FOLDS, *held.outcome.distinct(held.group))
    fold = assign_folds(cohort.outcome.strata, folds, np.random.default_rng(0), held.group, None)
    moved = np.empty(len(fold))
    for number in range(folds):
        rest = fold != number
        if not rest.any() or not (line := _line(held.where(rest), log_odds[rest], with_slope)):
            return None
        intercept, slope = line[0]
        moved[~rest] = intercept + slope * log_odds[~rest]
    before, after = (squared_errors(expit(each), held.outcome.event) for each in (log_odds, moved))
    change = corrected_t(replace(held, fold=fold).mean_by_split(after - before), 1 / (folds - 1))
    if change["low"] is None or change["high"] is None:
        return None
    return RecalibrationGain(
        brier_before=held.mean(before)[0],
        brier_after=held.mean(after)[0],
        low=change["low"],
        high=change["high"],
    )
