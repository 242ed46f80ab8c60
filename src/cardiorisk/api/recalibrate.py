"""`cardiorisk.recalibrate`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from cardiorisk.cohort.options import ReadingOptions
from cardiorisk.common.errors import InputError
from cardiorisk.common.findings import Finding
from cardiorisk.common.keywords import takes_keywords_of
from cardiorisk.common.options import option
from cardiorisk.model.file import load_model
from cardiorisk.model.model import Model
from cardiorisk.studies.ignored import refuse_options

if TYPE_CHECKING:
    from cardiorisk.studies.external import CohortSource


def recalibrate_with(
    data: "CohortSource | None", model: Model, prevalence: float | None, options: ReadingOptions
) -> tuple[Model, list[Finding]]:
    """`recalibrate`, with what the audit found in the local table."""
    if (data is None) == (prevalence is None):
        raise InputError(
            f"Give either a table of local patients or {option('prevalence')}, and not both.",
            option="prevalence",
        )
    if data is None:
        refuse_options(options, "no table is read")
        return model.at_prevalence(prevalence), []

    from cardiorisk.studies.recalibration import fit_to_outcomes  # it loads scikit-learn

    return fit_to_outcomes(data, model, options)


@takes_keywords_of(ReadingOptions)
def recalibrate(
    data: "CohortSource | None" = None,
    model: Model | str | Path | None = None,
    *,
    prevalence: float | None = None,
    **reading: Any,
) -> Model:
    """Move a model to a new setting, from local outcomes or from a prevalence.

    Parameters
    ----------
    data : Cohort, DataFrame, path or str, optional
        Local patients with known outcomes. They move the intercept, and the slope too if 100
        patients have each outcome.
    model : Model or path, optional
        As `load_model` takes it. By default chest-pain, or uci for the UCI patients.
    prevalence : float, optional
        The local share with the outcome, instead of `data`.

    Returns
    -------
    Model
        A copy that records the change; `describe` gives it with its cross-validated gain.

    Examples
    --------
    >>> recalibrate(prevalence=0.15).prevalence
    0.15
    """
    model = model if isinstance(model, Model) else load_model(model)
    return recalibrate_with(data, model, prevalence, ReadingOptions.of(**reading))[0]
