"""`cardiorisk validate`."""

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
    threshold: Threshold = 0.5,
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
    from cardiorisk.cli.terminal import finding_line
    from cardiorisk.cli.views import show_validation
    from cardiorisk.studies import validation as workflow

    result = workflow.validate(
        data, model, threshold=threshold, **vars(reading or ReadingOptions())
    )
    for finding in result.results["findings"]:
        log(finding_line(finding), " " * 9)
    paths = result.save(out)
    (show_json if json else show_validation)(result.results)
    log_written(paths)
