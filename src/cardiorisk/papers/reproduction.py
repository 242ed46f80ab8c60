"""Re-running the five papers."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np

from cardiorisk.api.outputs import Results
from cardiorisk.audit.loading import load
from cardiorisk.cohort.cohort import Cohort
from cardiorisk.common.errors import InputError
from cardiorisk.common.progress import progress_bar
from cardiorisk.common.records import plain, versions
from cardiorisk.common.wording import listed, quoted
from cardiorisk.common.workers import workers
from cardiorisk.data.builtin import bundled
from cardiorisk.methods.training import FitOptions
from cardiorisk.metrics import curves
from cardiorisk.metrics.classification import confusion
from cardiorisk.metrics.discrimination import concordance
from cardiorisk.papers.recipes import PAPERS, Experiment, Recipe
from cardiorisk.papers.replication import Run, as_published, replicate
from cardiorisk.resampling.plans import Data

FAULTS = {"repeated-rows": "repeated rows", "filled-values": "values filled in from the outcome"}
NOTABLE = 0.01  # a smaller gap in accuracy is not worth explaining


@dataclass(repr=False)
class Reproduction(Results):
    """`results` has a row for each paper, file and method."""

    file_names = ("papers.html", "papers.json")

    results: list[dict[str, Any]]

    @cached_property
    def report(self) -> str:
        from cardiorisk.report.pages import papers_page

        papers = {row["paper"]: PAPERS[row["paper"]] for row in self.results}
        return papers_page(self.results, papers, versions())


def reproduce(
    paper: str | None = None, *, seeds: int = 10, jobs: int | None = None, progress: bool = True
) -> Reproduction:
    """Re-run one paper, or all, with seeds from 0."""
    if paper not in (None, "all", *PAPERS):
        raise InputError(f"There is no paper {quoted(paper)}. The papers are {listed(PAPERS)}.")
    if not 2 <= seeds <= 1000:
        raise InputError(f"--seeds is {seeds}; expected 2 to 1000.")
    cases = [
        (name, experiment, recipe)
        for name, each in PAPERS.items()
        for experiment in each.experiments
        for recipe in experiment.recipes
        if paper in (None, "all", name)
    ]
    with workers(jobs) as run, progress_bar("Re-running", len(cases), progress) as advance:
        cohorts = {name: load(bundled(name)) for name in {each.dataset for _, each, _ in cases}}
        tasks = [
            partial(
                replicate,
                experiment,
                recipe,
                _seeds(experiment, seeds),
                bool(_faults(cohorts[experiment.dataset])),
            )
            for _, experiment, recipe in cases
        ]
        measured = run(
            {name: Data.of(each, FitOptions()) for name, each in cohorts.items()}, tasks, advance
        )
    rows = [
        _row(*case, cohorts[case[1].dataset], each)
        for case, each in zip(cases, measured, strict=True)
    ]
    return Reproduction(plain(rows))


def _seeds(experiment: Experiment, count: int) -> list[int]:
    """The paper's own seed comes first."""
    return list(dict.fromkeys([experiment.seed or 0, *range(count)]))[:count]


def _faults(cohort: Cohort) -> list[str]:
    many = cohort.patients / 50
    return [
        FAULTS[each.code] for each in cohort.findings if each.code in FAULTS and each.rows > many
    ]


def _mean(runs: list[Run]) -> float | None:
    return float(np.mean([run.accuracy for run in runs])) if runs else None


def _row(
    paper: str, experiment: Experiment, recipe: Recipe, cohort: Cohort, measured: dict[str, Any]
) -> dict[str, Any]:
    runs: list[Run] = measured["runs"]
    accuracies, names = [run.accuracy for run in runs], as_published(experiment)[1]
    first, risk = runs[0].held, runs[0].held.risks["recipe"]
    picks = Counter(names[at] for run in runs for at in run.chosen)
    row = {
        "paper": paper,
        "dataset": experiment.dataset,
        "method": recipe.method,
        "published": recipe.published,
        "replicated": np.mean(accuracies) if experiment.seed is None else accuracies[0],
        "held_out": measured["held_out"]["value"],
        "held_out_interval": measured["held_out"],
        "seeds": len(runs),
        "spread": {
            "low": min(accuracies),
            "high": max(accuracies),
            "sd": np.std(accuracies, ddof=1),
        },
        "without_peeking": _mean(measured["without_peeking"]),
        "on_audited": _mean(measured["on_audited"]),
        "confusion": confusion(first, risk >= 0.5),
        "auroc": concordance(first, risk).value,
        "curves": curves.roc_and_precision(first, risk),
        "chosen": {name: picks[name] / len(runs) for name in names if name in picks},
        "history": np.mean([run.history for run in runs], axis=0),
    }
    return row | {"note": " ".join(_notes(row, runs, cohort, experiment))}


def _notes(
    row: dict[str, Any], runs: list[Run], cohort: Cohort, experiment: Experiment
) -> list[str]:
    """Why the three figures differ, from what was measured."""
    published, low, high = row["published"], row["spread"]["low"], row["spread"]["high"]
    spread = f"the {low:.1%} to {high:.1%} of {len(runs)} seeds"
    if published is None:
        notes = [f"No published figure; {len(runs)} seeds give {low:.1%} to {high:.1%}."]
    elif low - 0.0005 <= published <= high + 0.0005:
        notes = [f"The published figure lies within {spread}."]
    else:
        side = "above" if published > high else "below"
        side = f"just {side}" if low - 0.01 < published < high + 0.01 else side
        notes = [f"The published figure lies {side} {spread}."]
    if published is not None and published > high + 0.05:
        size = len(bundled(experiment.dataset))
        notes.append(
            f"Scored on the whole file, training rows too, this model gets "
            f"{1 - runs[0].errors_in_file / size:.1%}."
        )
    mean = fair = np.mean([run.accuracy for run in runs])
    if row["without_peeking"] is not None:
        fair = row["without_peeking"]
        notes.append(
            f"Choosing features without the test patients gives {fair:.1%} on average, "
            f"against {mean:.1%}."
        )
    if row["on_audited"] is not None:
        twins = np.mean([run.twins for run in runs])
        copies = f", so {twins:.0%} of test rows have a copy in training" if twins > 0.01 else ""
        notes.append(
            f"The file has {listed(_faults(cohort))}{copies}. On its {cohort.patients} audited "
            f"patients the same protocol gives {row['on_audited']:.1%}."
        )
        fair = row["on_audited"]
    interval = row["held_out_interval"]
    if abs(fair - row["held_out"]) > NOTABLE:
        within = interval["low"] <= fair <= interval["high"]
        notes.append(
            "The held-out figure is of the tuned method on clinical fields, with every patient "
            f"tested; its 95% interval, {interval['low']:.1%} to {interval['high']:.1%}, "
            f"{'covers' if within else 'does not cover'} {fair:.1%}."
        )
    return notes
