"""Fitting a model's intercept and slope to local outcomes."""

import numpy as np

from cardiorisk.cohort.options import ReadingOptions
from cardiorisk.common.errors import InputError
from cardiorisk.common.findings import Finding
from cardiorisk.common.numerics import logit
from cardiorisk.common.options import option
from cardiorisk.metrics.calibration import calibration_line
from cardiorisk.model.model import Model
from cardiorisk.model.specification import Recalibration
from cardiorisk.studies.external import CohortSource, scored_cohort

FEWEST_FOR_AN_INTERCEPT = 5  # patients of each outcome
FEWEST_FOR_A_SLOPE = 100  # the usual least for a calibration slope (Vergouwe 2005)


def fit_to_outcomes(
    data: CohortSource, model: Model, options: ReadingOptions
) -> tuple[Model, list[Finding]]:
    """The recalibrated model, and what the audit found in the local table."""
    cohort, held, digest = scored_cohort(data, model, options)
    rarer = cohort.outcome.rarer
    log_odds = logit(held.risks[model.specification.method])
    line = calibration_line(held, log_odds, with_slope=False)
    if line is None or rarer < FEWEST_FOR_AN_INTERCEPT:
        raise InputError(
            f"Recalibrating needs at least {FEWEST_FOR_AN_INTERCEPT} patients with each "
            "outcome, and "
            f"this table has {cohort.events} with disease of {cohort.patients}. "
            f"Use {option('prevalence')}."
        )
    line = np.append(line[0], 1), np.diag([line[1].item(), 0])
    if rarer >= FEWEST_FOR_A_SLOPE:
        line = calibration_line(held, log_odds) or line
    (intercept, slope), covariance = line
    if slope <= 2 * np.sqrt(covariance[1, 1]):
        raise InputError(
            "The model's risks do not rise with the outcome in these patients, so recalibrating "
            f"cannot mend it. Check {option('positive')}, or train on them with a study."
        )
    move = Recalibration(
        intercept=intercept,
        slope=slope,
        covariance=covariance,
        prevalence=cohort.outcome.prevalence,
        source=f"the outcomes of {cohort.patients:,} patients of {cohort.name}",
        digest=digest,
        public_rows=cohort.public_patients,
    )
    return model.recalibrated(move, cohort.codebook.outcome), cohort.findings
