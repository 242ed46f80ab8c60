"""`cardiorisk predict`."""

from pathlib import Path

from cardiorisk.cli.parameters import CostsFile, Json, ModelFile, Unavailable
from cardiorisk.cohort.options import ReadingOptions


def predict(
    *patients: str,
    model: ModelFile = None,
    out: Path | None = None,
    horizon: float | None = None,
    prevalence: float | None = None,
    costs: CostsFile = None,
    unavailable: Unavailable = None,
    json: Json = False,
    codebook: Path | None = None,
    drop: list[str] | None = None,
    sheet: str | None = None,
    as_is: bool = False,
) -> int:
    """Give patients a risk, its reasons and the next test worth doing.

    Parameters
    ----------
    patients
        A file of patients, or one patient as field=value pairs: age=61 sex=male chest_pain=typical.
    out
        Write the table with its risks to this CSV or JSON file.
    horizon
        For a time-to-event model: the time by which the risk holds, if not its study's.
    prevalence
        The local share with the outcome, as a fraction, if it differs from the model's.
    codebook
        A TOML file that explains columns and codes; `audit --write` drafts one.
    drop
        Columns of the file to leave out. Separate several with commas.
    sheet
        The sheet of a workbook.
    as_is
        Do not recognise and repair a copy of the public patients.
    """
    from cardiorisk.cli.scoring import predict_patients
    from cardiorisk.model.file import load_model

    loaded = load_model(model).with_costs(costs).without_tests(unavailable or [])
    loaded = loaded.at_horizon(horizon).at_prevalence(prevalence)
    options = ReadingOptions(codebook=codebook, drop=drop or [], sheet=sheet, as_is=as_is)
    return predict_patients(loaded, patients, options, out, json, costs)
