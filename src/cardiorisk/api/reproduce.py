"""`cardiorisk.reproduce`."""

from dataclasses import dataclass
from functools import cached_property

from cardiorisk.api.outputs import Outputs
from cardiorisk.papers.reproduction import run_papers
from cardiorisk.papers.rows import PaperRow


@dataclass(repr=False)
class Reproduction(Outputs):
    """The result of `reproduce`. In a notebook it shows its report.

    Attributes
    ----------
    results : list of dict
        A row for each paper, file and method, as papers.json holds them.
    """

    file_names = ("papers.html", "papers.json")

    results: list[PaperRow]

    @cached_property
    def report(self) -> str:
        """The HTML report."""
        from cardiorisk.report.papers_page import papers_page  # matplotlib is slow to load

        return papers_page(self.results)


def reproduce(
    paper: str | None = None, *, seeds: int = 10, jobs: int | None = None, progress: bool = True
) -> Reproduction:
    """Re-run the papers, for their published, replicated and held-out accuracies.

    Parameters
    ----------
    paper : str, optional
        One of six-classifiers, nbtree, pso-naive-bayes, pca-mlp and logistic-network; by default
        all.
    seeds : int
        How many seeds, from 0, show each figure's spread.
    jobs : int, optional
        Processes to use; by default one per core, up to 8.
    progress : bool
        Whether to show progress on stderr.

    Returns
    -------
    Reproduction
        The figures and the report.
    """
    return Reproduction(run_papers(paper, seeds, jobs, progress))
