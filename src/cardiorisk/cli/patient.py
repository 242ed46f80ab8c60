"""One patient's result in a terminal."""

from cardiorisk.cli.terminal import show
from cardiorisk.report.next_step import NextStep
from cardiorisk.report.patient import LabelledRisk, PatientSummary, Reason
from cardiorisk.report.wording import NOT_A_DEVICE

BAR = 12  # characters in a full bar


def show_patient(summary: PatientSummary) -> None:
    show(summary["headline"])
    show(summary["basis"])
    for band in summary["bands"]:
        show(f"Band: {band}", "  ")
    for warning in summary["warnings"]:
        show(f"Warning: {warning}", "  ")
    for gap in summary["gaps"]:
        show(gap, "  ")
    if summary["over_time"]:
        _show_risks("Risk over time", summary["over_time"]["listed"])
    for figures in summary["beside"]:
        _show_risks(figures["title"], figures["rows"])
    if summary["reasons"]:
        _show_reasons(summary["reasons"], summary["compared_with"])
    if summary["next"]:
        _show_next(summary["next"])
    show()
    for note in (*summary["notes"], NOT_A_DEVICE):
        show(note)


def _show_risks(title: str, rows: list[LabelledRisk]) -> None:
    show(f"\n{title}:")
    for each in rows:
        show(f"  {each['risk']:>4} {each['label']}", " " * 7)


def _show_reasons(reasons: list[Reason], compared_with: str) -> None:
    show()
    show(f"Reasons, in log-odds from {compared_with}:")
    width = max(len(reason["label"]) for reason in reasons)
    for reason in reasons:
        bar = ("+" if reason["bar"] > 0 else "-") * round(abs(reason["bar"]) * BAR)
        show(f"  {reason['label']:<{width}}  {reason['log_odds']} {bar}".rstrip())


def _show_next(step: NextStep) -> None:
    show()
    show(f"{step['title']}: {step['step']} {step['reason']}".rstrip())
    for each in step["what_if"]:
        show(f"  {each['label']}: {each['outcomes']}", " " * 4)
    for note in step["notes"]:
        show(note)
