"""Re-running the five papers."""

from functools import partial

from cardiorisk.audit.loading import load
from cardiorisk.common.errors import InputError
from cardiorisk.common.options import option
from cardiorisk.common.progress import progress_bar
from cardiorisk.common.records import plain
from cardiorisk.common.wording import listed, quoted
from cardiorisk.common.workers import workers
from cardiorisk.data.builtin import bundled
from cardiorisk.methods.training import TrainingSet
from cardiorisk.papers.recipes import PAPERS, Experiment
from cardiorisk.papers.replication import replicate
from cardiorisk.papers.rows import PaperRow, faults, paper_row

MOST_SEEDS = 1000


def run_papers(paper: str | None, seeds: int, jobs: int | None, progress: bool) -> list[PaperRow]:
    if paper not in (None, "all", *PAPERS):
        raise InputError(f"There is no paper {quoted(paper)}. The papers are {listed(PAPERS)}.")
    if not 2 <= seeds <= MOST_SEEDS:
        raise InputError(
            f"{option('seeds')} is {seeds}; expected 2 to {MOST_SEEDS}.", option="seeds"
        )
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
                replicate, each, recipe, _seeds(each, seeds), bool(faults(cohorts[each.dataset]))
            )
            for _, each, recipe in cases
        ]
        audited = {name: TrainingSet.of(cohort) for name, cohort in cohorts.items()}
        measured = run(audited, tasks, advance)
    return plain(
        [
            paper_row(*case, cohorts[case[1].dataset], each)
            for case, each in zip(cases, measured, strict=True)
        ]
    )


def _seeds(experiment: Experiment, count: int) -> list[int]:
    """The paper's own seed comes first."""
    return list(dict.fromkeys([experiment.seed or 0, *range(count)]))[:count]
