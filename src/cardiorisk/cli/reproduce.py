"""`cardiorisk reproduce`."""

from pathlib import Path

from cardiorisk.cli.parameters import Jobs, Json
from cardiorisk.cli.terminal import log_written, show_json


def reproduce(
    paper: str | None = None,
    /,
    *,
    out: Path = Path("cardiorisk-papers"),
    seeds: int = 10,
    jobs: Jobs = None,
    json: Json = False,
) -> None:
    """Re-run the five papers: their published, replicated and held-out accuracies.

    Parameters
    ----------
    paper
        One of six-classifiers, nbtree, pso-naive-bayes, pca-mlp and logistic-network.
    out
        The folder to write to.
    seeds
        How many seeds, from 0, show each figure's spread.
    """
    from cardiorisk.cli.views import show_papers
    from cardiorisk.papers import reproduction as workflow

    workflow.Reproduction.check_folder(out, [])
    result = workflow.reproduce(paper, seeds=seeds, jobs=jobs)
    paths = result.save(out)
    (show_json if json else show_papers)(result.results)
    log_written(paths)
