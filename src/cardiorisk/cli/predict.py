"""`cardiorisk predict`."""

from pathlib import Path

from cardiorisk.cli.parameters import CostsFile, Json, ModelFile, ReadingFlags
from cardiorisk.cohort.options import ReadingOptions


def predict(
    *patients: str,
    model: ModelFile = None,
    out: Path | None = None,
    prevalence: float | None = None,
    costs: CostsFile = None,
    json: Json = False,
    reading: ReadingFlags = None,
) -> int:
    """Give patients a risk, its reasons and the next test worth doing.

    Parameters
    ----------
    patients
        A file of patients, or one patient as field=value pairs: age=61 sex=male chest_pain=typical.
    out
        Write the table with its risks to this CSV or JSON file.
    prevalence
        The local share with disease, as a fraction, if it differs from the model's.
    """
    from cardiorisk.cli.scoring import predict_patients
    from cardiorisk.model.file import load_model

    loaded = load_model(model).with_costs(costs).at_prevalence(prevalence)
    return predict_patients(loaded, patients, reading or ReadingOptions(), out, json, costs)
