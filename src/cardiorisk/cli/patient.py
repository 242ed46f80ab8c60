"""One patient's result in a terminal."""

from cardiorisk.cli.terminal import show
from cardiorisk.report.patient import PatientSummary, Reason
from cardiorisk.report.wording import NOT_A_DEVICE

BAR = 12  # characters in a full bar


def show_patient(summary: PatientSummary, population: str) -> None:
    show(summary["headline"])
    show(population)
    for warning in summary["warnings"]:
        show(f"Warning: {warning}", "  ")
    if summary["over_time"]:
        show("\nRisk over time:")
        for each in summary["over_time"]["listed"]:
            show(f"  {each['risk']:>4} {each['label']}")
    if summary["reasons"]:
        _show_reasons(summary["reasons"])
    if summary["missing"]:
        show(summary["missing"], "  ")
    for score in summary["guidelines"]:
        show(f"Guideline score, {score['label']}: {score['risk']}")
    if summary["next_test"]:
        show()
        show(f"Next test: {summary['next_test']} {summary['next_test_reason']}")
    for result in summary["results"]:
        show(f"  {result['risk']:>4} if {result['label']}")
    show(f"\n{NOT_A_DEVICE}")


def _show_reasons(reasons: list[Reason]) -> None:
    show("\nReasons, in log-odds from the average patient in this population:")
    width = max(len(reason["label"]) for reason in reasons)
    for reason in reasons:
        bar = ("+" if reason["bar"] > 0 else "-") * round(abs(reason["bar"]) * BAR)
        show(f"  {reason['label']:<{width}}  {reason['log_odds']} {bar}".rstrip())
    show()
