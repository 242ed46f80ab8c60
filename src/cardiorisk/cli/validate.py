"""`cardiorisk validate`."""

from typing import TYPE_CHECKING

from cardiorisk.cli.terminal import finding_line, show, show_table
from cardiorisk.report import wording
from cardiorisk.report.formats import METRICS, figure
from cardiorisk.studies.config import DEFAULT_THRESHOLD

if TYPE_CHECKING:
    from cardiorisk.studies.results import ValidationResult

from pathlib import Path

from cardiorisk.cli.parameters import Json, ModelFile, ReadingFlags, Threshold
from cardiorisk.cli.terminal import log, log_written, show_json
from cardiorisk.cohort.options import ReadingOptions


def validate(
    data: str,
    /,
    *,
    model: ModelFile = None,
    out: Path = Path("cardiorisk-validation"),
    threshold: Threshold = DEFAULT_THRESHOLD,
    json: Json = False,
    reading: ReadingFlags = None,
) -> None:
    """Test a saved model on other patients, and write a report.

    Parameters
    ----------
    data
        A file with known outcomes, or a built-in cohort's name.
    out
        The folder to write to.
    """
    from cardiorisk.api import validate as api

    api.Validation.check_folder(out, [])
    result = api.validate(data, model, threshold=threshold, **vars(reading or ReadingOptions()))
    for finding in result.results["findings"]:
        log(finding_line(finding), " " * 9)
    paths = result.save(out)
    (show_json if json else show_validation)(result.results)
    log_written(paths)


def show_validation(results: "ValidationResult") -> None:
    rows = [[METRICS[name], figure(each, name)] for name, each in results["metrics"].items()]
    show_table(["Figure", "Value (95% interval)"], rows)
    for sentence in wording.validation_conclusion(results):
        show()
        show(sentence)
