"""`cardiorisk study`."""

from pathlib import Path
from typing import Literal

from cardiorisk.cli.parameters import CostsFile, Jobs, Json, ReadingFlags, Threshold
from cardiorisk.cli.terminal import log, log_findings, log_written, show_json
from cardiorisk.cohort.options import ReadingOptions


def study(
    data: str = "uci",
    /,
    *,
    out: Path = Path("cardiorisk-study"),
    methods: str | None = None,
    quick: bool = False,
    folds: int | None = None,
    repeats: int = 1,
    seed: int = 0,
    threshold: Threshold = 0.5,
    calibration: Literal["auto", "sigmoid", "isotonic", "none"] = "auto",
    save: str | None = None,
    costs: CostsFile = None,
    jobs: Jobs = None,
    scheduler: str | None = None,
    json: Json = False,
    reading: ReadingFlags = None,
) -> None:
    """Compare methods on a cohort; write a report, held-out predictions and a model.

    Parameters
    ----------
    data
        A file, or one of uci, cleveland, hungary, switzerland, long-beach and statlog.
    out
        The folder to write to.
    methods
        Names such as logistic,pso+naive-bayes, or all.
    quick
        Five folds and lighter tuning, with no learning curve or stability check.
    folds
        Outer folds; by default 10, or 5 above 2,000 patients.
    repeats
        Times to repeat the cross-validation with new folds.
    seed
        Fixes the folds and every other random choice.
    calibration
        For the tuned methods. auto is sigmoid for all but logistic regression.
    save
        The method to save; by default recommended, or else the best that embeds no patient.
    scheduler
        The address of a Dask scheduler to run on.
    """
    from cardiorisk.common.workers import workers

    with workers(jobs, scheduler) as runner:  # helpers start up while this process does
        from cardiorisk.audit.loading import load_with
        from cardiorisk.cli.views import show_study
        from cardiorisk.report.wording import HOLDS_ROWS, headcount
        from cardiorisk.studies import development as workflow

        cohort = load_with(data, reading or ReadingOptions())
        workflow.Study.check_folder(out, [*cohort.inputs, costs])
        log(headcount(cohort.summary()))
        log_findings(cohort.findings)
        log("")
        result = workflow.study(
            cohort,
            methods,
            quick=quick,
            folds=folds,
            repeats=repeats,
            seed=seed,
            threshold=threshold,
            calibration=calibration,
            save=save,
            costs=costs,
            runner=runner,
        )
    paths = result.save(out)
    (show_json if json else show_study)(result.results)
    if result.model.holds_rows:
        log(f"\nWarning: {HOLDS_ROWS}")
    log_written(paths)
