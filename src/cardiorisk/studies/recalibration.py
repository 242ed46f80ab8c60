"""Moving a model to a new setting."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from cardiorisk.cohort.options import ReadingOptions
from cardiorisk.common.errors import InputError
from cardiorisk.common.numerics import logit
from cardiorisk.model.contents import Recalibration
from cardiorisk.model.file import load_model
from cardiorisk.model.model import Model

if TYPE_CHECKING:
    from cardiorisk.common.findings import Finding
    from cardiorisk.studies.validation import CohortSource

FEWEST_OF_AN_OUTCOME = 5
FEWEST_FOR_A_SLOPE = 100


def recalibrate(
    data: "CohortSource | None" = None,
    model: Model | str | Path | None = None,
    *,
    prevalence: float | None = None,
    **reading: Any,
) -> Model:
    """A copy of a model for a new prevalence, or fitted to local outcomes.

    With local outcomes the intercept moves, and the slope too if 100 patients have each outcome.
    `reading` takes the options of `load`.

    Examples
    --------
    >>> recalibrate(prevalence=0.15).prevalence
    0.15
    """
    return recalibrate_and_audit(data, model, prevalence, ReadingOptions.of(**reading))[0]


def recalibrate_and_audit(
    data: "CohortSource | None",
    model: Model | str | Path | None,
    prevalence: float | None,
    options: ReadingOptions,
) -> tuple[Model, list["Finding"]]:
    if (data is None) == (prevalence is None):
        raise InputError("Give either a table of local patients or --prevalence, and not both.")
    model = model if isinstance(model, Model) else load_model(model)
    if data is None:
        return model.at_prevalence(prevalence), []

    from cardiorisk.metrics.calibration import calibration_line
    from cardiorisk.studies.validation import scored_cohort

    cohort, held, digest = scored_cohort(data, model, options)
    rarer = min(cohort.events, cohort.patients - cohort.events)
    log_odds = logit(held.risks[model.contents.method])
    line = calibration_line(held, log_odds, with_slope=False)
    if line is None or rarer < FEWEST_OF_AN_OUTCOME:
        raise InputError(
            f"Recalibrating needs at least {FEWEST_OF_AN_OUTCOME} patients with each outcome, and "
            f"this table has {cohort.events} with disease of {cohort.patients}. Use --prevalence."
        )
    line = np.append(line[0], 1), np.diag([line[1].item(), 0])
    if rarer >= FEWEST_FOR_A_SLOPE:
        line = calibration_line(held, log_odds) or line
    (intercept, slope), covariance = line
    if slope <= 2 * np.sqrt(covariance[1, 1]):
        raise InputError(
            "The model's risks do not rise with the outcome in these patients, so recalibrating "
            "cannot mend it. Check --positive, or train on them with `cardiorisk study`."
        )
    move = Recalibration(
        intercept=intercept,
        slope=slope,
        covariance=covariance,
        prevalence=cohort.events / cohort.patients,
        source=f"the outcomes of {cohort.patients:,} patients of {cohort.name}",
        digest=digest,
        public_rows=cohort.public_patients,
    )
    return model.recalibrated(move, cohort.codebook.outcome), cohort.findings
