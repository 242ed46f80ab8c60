"""A study: compare methods on a cohort, validate the one to be saved, and fit it to everyone."""

import shlex
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from cardiorisk.api.outputs import Results
from cardiorisk.audit.loading import load
from cardiorisk.clinical.costs import Costs, read_costs
from cardiorisk.clinical.guidelines import applicable
from cardiorisk.cohort.cohort import Cohort
from cardiorisk.common.errors import InputError
from cardiorisk.common.numerics import logit
from cardiorisk.common.progress import progress_bar
from cardiorisk.common.records import plain, versions
from cardiorisk.common.workers import Runner, workers
from cardiorisk.methods import choice, registry
from cardiorisk.methods.recommended import recommended
from cardiorisk.methods.registry import RECOMMENDED
from cardiorisk.methods.training import Calibration, FitOptions
from cardiorisk.methods.tuning import Fitted, fit_method
from cardiorisk.metrics.calibration import calibration_line
from cardiorisk.metrics.heldout import HeldOut
from cardiorisk.metrics.intervals import undefined
from cardiorisk.metrics.summary import all_metrics
from cardiorisk.model.building import build_model
from cardiorisk.model.file import model_text
from cardiorisk.model.model import Model
from cardiorisk.predictors.pipeline import Pipeline
from cardiorisk.resampling.comparison import compare
from cardiorisk.resampling.crossvalidation import CrossValidation, fold_tasks
from cardiorisk.resampling.plans import Data, SplitPlan, make_splits
from cardiorisk.studies.sections import importance
from cardiorisk.studies.sections import refitting as robustness
from cardiorisk.studies.sections.baseline import describe
from cardiorisk.studies.sections.clinical import clinical_validation
from cardiorisk.studies.sections.details import inspect, whole_nbtree
from cardiorisk.studies.sections.ordering import ordering_policies
from cardiorisk.studies.sections.refitting import Analysis
from cardiorisk.studies.sections.sample_size import sample_size
from cardiorisk.tables.export import csv_text


@dataclass(repr=False)
class Study(Results):
    """`results` is results.json, `predictions` is predictions.csv, and `model` can predict."""

    file_names = ("report.html", "results.json", "predictions.csv", "model.cardiorisk")

    results: dict[str, Any]
    predictions: pd.DataFrame
    model: Model
    inputs: tuple[Path, ...]

    @property
    def table(self) -> pd.DataFrame:
        """Each method's figures, best first."""
        methods = self.results["methods"]
        rows = {name: methods[name] for name in self.results["comparison"]["ranking"]}
        return pd.DataFrame(rows).T.map(lambda figure: figure["value"])

    @cached_property
    def report(self) -> str:
        from cardiorisk.report.pages import study_page

        return study_page(self.results)

    def _texts(self) -> list[str]:
        return [*super()._texts(), csv_text(self.predictions), model_text(self.model.contents)]

    def __repr__(self) -> str:
        return f"Study of {self.results['name']}\n{self.table.iloc[:, :5].round(3)}"


def study(
    cohort: Cohort | str | Path | pd.DataFrame = "uci",
    methods: str | Sequence[str] | None = None,
    *,
    quick: bool = False,
    folds: int | None = None,
    repeats: int = 1,
    seed: int = 0,
    threshold: float = 0.5,
    calibration: Calibration = "auto",
    save: str | None = None,
    costs: str | Path | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: bool = True,
    runner: Runner | None = None,
) -> Study:
    """Compare methods by nested cross-validation. The options are those of `cardiorisk study`.

    `runner` is a pool from `cardiorisk.common.workers` that is open already.

    Examples
    --------
    >>> result = study("cleveland", ["logistic", "naive-bayes"], quick=True, jobs=1)
    >>> bool(result.table.loc["logistic", "auroc"] > 0.85)
    True
    """
    check_threshold(threshold)
    cohort = cohort if isinstance(cohort, Cohort) else load(cohort)
    save = registry.parse_names([save])[0] if save else None
    names, notes = choice.chosen_methods(cohort, methods, save)
    prices = read_costs(costs, cohort.codebook.columns)
    data = Data.of(cohort, FitOptions(seed, quick, calibration))
    splits = make_splits(data, folds, repeats)
    baselines = applicable(data.fields, cohort.setting)
    unreduced = [registry.split_name(name)[1] for name in names]  # to see whether reducers help
    tried = list(dict.fromkeys(names + unreduced + baselines))
    savable = [save] if save else [RECOMMENDED] if RECOMMENDED in names else choice.savable(names)

    with nullcontext(runner) if runner else workers(jobs, scheduler) as run:
        tasks = fold_tasks(tried, savable, splits)
        with progress_bar("Cross-validating", len(tasks), progress) as advance:
            validated = CrossValidation.gather(data, splits, run(data, tasks, advance))
        held = validated.held
        metrics = {
            name: all_metrics(held, held.risks[name], threshold)
            for name in names
            if name in held.risks
        }
        if not (left := [name for name in savable if name in metrics]):
            raise InputError(f"{savable[0]} could not be fitted: {validated.failures[savable[0]]}")
        comparison = compare(held, metrics)
        saved = next(name for name in comparison["ranking"] if name in left)
        analyses = _analyses(cohort, data, splits, validated, saved, prices, threshold)
        sections = _run_analyses(analyses, run, data, progress)

    fitted, guide = sections.pop("final")
    line = calibration_line(held, logit(held.risks[saved])) if guide else None
    model = build_model(
        cohort, saved, Pipeline(fitted.pipeline), fitted.rule_out, guide, line, metrics[saved]
    ).with_costs(costs)
    columns = [column.name for column in cohort.codebook.columns]
    options: dict[str, Any] = {
        "methods": methods, "quick": quick, "folds": folds, "threshold": threshold,
        "repeats": repeats, "seed": seed, "calibration": calibration, "save": save, "costs": costs,
    }  # fmt: skip
    blank = dict.fromkeys(metrics[saved], undefined())
    clinical = clinical_validation(cohort, held, saved, threshold, validated.rule_out(saved))
    size = sample_size(cohort.codebook.columns, held.outcome, held.risks[saved], cohort.patients)
    results = cohort.summary() | {
        "methods": {name: metrics.get(name, blank) for name in names},
        "failures": {name: why for name, why in validated.failures.items() if name in names},
        "comparison": comparison,
        "test_ordering": sections.pop("test_ordering"),
        "costs": prices.model_dump(),
        "protocol": {
            "folds": splits.folds,
            "inner_folds": data.effort.inner_folds(
                cohort.patients * (splits.folds - 1) // splits.folds
            ),
            **{name: options[name] for name in ("repeats", "seed", "threshold", "quick")},
            "notes": notes + splits.notes,
            "command": _command(cohort, options),
            "versions": versions(),
        },
        "model": model.describe(),
        "nbtree": sections.pop("nbtree", None),
        "validation": clinical | sections | {"sample_size": size},
        "cohort": describe(cohort),
        "details": {
            name: inspect(validated, name, columns, comparison["ranked_by"], threshold)
            for name in metrics
        },
    }
    inputs = (*cohort.inputs, *([Path(costs)] if costs else []))
    return Study(plain(results), predictions_table(cohort, held, names), model, inputs)


def check_threshold(threshold: float) -> None:
    if not 0 < threshold < 1:
        raise InputError(f"--threshold is {threshold:g}; expected a risk above 0 and below 1.")


def _final_fit(name: str, data: Data) -> tuple[Fitted, Any]:
    guide = None if name == RECOMMENDED else recommended(data.fields).learn(data.sample)
    return fit_method(name, data.training()), guide


def _analyses(
    cohort: Cohort,
    data: Data,
    splits: SplitPlan,
    validated: CrossValidation,
    name: str,
    costs: Costs,
    threshold: float,
) -> dict[str, Analysis]:
    columns, trials = cohort.codebook.columns, validated.trials[name]
    analyses = {
        "final": Analysis.of(partial(_final_fit, name)),
        "odds_ratios": Analysis.of(partial(importance.odds_ratios, columns)),
        "test_ordering": ordering_policies(data, columns, costs, splits, trials),
        "importance": importance.importance(data, columns, costs, splits, trials),
    }
    if "nbtree" in validated.trials:
        analyses["nbtree"] = Analysis.of(partial(whole_nbtree, columns))
    if cohort.site is not None:
        labels = list(map(str, cohort.site.cat.categories))
        analyses["hospitals_held_out"] = robustness.hospitals_held_out(
            data, name, labels, threshold
        )
    if not data.effort.quick:
        analyses["learning_curve"] = robustness.learning_curve(data, name, splits, validated)
        analyses["stability"] = robustness.stability(data, name, threshold)
    return analyses


def _run_analyses(
    analyses: dict[str, Analysis], run: Runner, data: Data, progress: bool
) -> dict[str, Any]:
    tasks = [task for analysis in analyses.values() for task in analysis.tasks]
    with progress_bar("Validating the model", len(tasks), progress) as advance:
        results = iter(run(data, tasks, advance))
    return {
        name: analysis.summarise([next(results) for _ in analysis.tasks])
        for name, analysis in analyses.items()
    }


def predictions_table(cohort: Cohort, held: HeldOut, names: list[str]) -> pd.DataFrame:
    site = np.nan if cohort.site is None else cohort.site.array[held.patient]
    table = pd.DataFrame(
        {"row": cohort.rows[held.patient], "repeat": held.repeat, "fold": held.fold}
        | {"group": held.group, "site": site, "outcome": held.outcome}
        | {name: held.risks.get(name, np.nan) for name in names}
    )
    return table.sort_values(["repeat", "row"], ignore_index=True)


def _command(cohort: Cohort, options: dict[str, Any]) -> str:
    """The command that repeats this study, with files named without their folders."""
    defaults = {"threshold": 0.5, "repeats": 1, "calibration": "auto"}
    words = ["cardiorisk", "study", cohort.name]
    for name, value in (cohort.options | options).items():
        if value is None or value is False or value == defaults.get(name):
            continue
        words.append(f"--{name.replace('_', '-')}")
        if name in ("codebook", "costs"):
            words.append(Path(str(value)).name)
        elif value is not True:
            words.append(",".join(value) if isinstance(value, list | tuple) else str(value))
    return shlex.join(words)
