"""Results as people read them in a terminal."""

from typing import Any

from cardiorisk.cli.terminal import show, show_table
from cardiorisk.report import wording
from cardiorisk.report.formats import METRICS, figure, percent

Results = dict[str, Any]


def show_study(results: Results) -> None:
    comparison = results["comparison"]
    metrics = list(dict.fromkeys([comparison["ranked_by"], "auroc", "accuracy", "brier"]))
    marks = {comparison["best"]: "best"} | dict.fromkeys(comparison["tied_with_best"], "tied")
    show_table(
        ["Method", *(METRICS[each] for each in metrics), ""],
        [
            [name]
            + [figure(results["methods"][name][each], each, each == metrics[0]) for each in metrics]
            + [marks.get(name, "")]
            for name in comparison["ranking"]
        ]
        + [[name, "failed"] for name in results["failures"]],
    )
    for sentence in wording.study_conclusion(results):
        show()
        show(sentence)


def show_validation(results: Results) -> None:
    rows = [[METRICS[name], figure(each, name)] for name, each in results["metrics"].items()]
    show_table(["Figure", "Value (95% interval)"], rows)
    for sentence in wording.validation_conclusion(results):
        show()
        show(sentence)


def show_papers(rows: list[Results]) -> None:
    figures = ("published", "replicated", "held_out")
    show_table(
        ["Paper", "Data", "Method", "Published", "Replicated", "Held out"],
        [
            [
                row["paper"],
                row["dataset"],
                row["method"],
                *(percent(row[each], 1, "–") for each in figures),
            ]
            for row in rows
        ],
    )
