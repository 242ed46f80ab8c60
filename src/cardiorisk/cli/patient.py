"""One patient's result in a terminal."""

from typing import Any

from cardiorisk.cli.terminal import show
from cardiorisk.report import wording
from cardiorisk.report.formats import percent

BAR = 12  # characters for the strongest reason
MOST_REASONS = 15


def show_patient(item: dict[str, Any], labels: dict[str, str], setting: str, currency: str) -> None:
    interval = (
        f" (95% interval {_risk(item['low'])} to {_risk(item['high'])})" if item["low"] else ""
    )
    show(f"Risk of {item['outcome']}: {_risk(item['risk'])}{interval}")
    show(setting)
    for warning in item["warnings"]:
        show(f"Warning: {warning}", "  ")

    reasons = sorted(item["contributions"].items(), key=lambda pair: -abs(pair[1]))[:MOST_REASONS]
    scale = BAR / max(abs(reasons[0][1]), 1)
    show("\nReasons, in log-odds from the average patient in this population:")
    width = max(len(labels[name] + item["values"][name]) for name, _ in reasons) + 2
    for name, effect in reasons:
        bar = ("+" if effect > 0 else "-") * round(abs(effect) * scale)
        show(
            f"  {labels[name] + ': ' + item['values'][name]:<{width}}  {effect:+.2f} {bar}".rstrip()
        )
    show()
    if item["missing"]:
        show(f"Not known: {', '.join(item['missing'])}.", "  ")
    for score in item["guidelines"]:
        show(f"Guideline score, {score['label']}: {_risk(score['risk'])}")
    if item["next_test"]:
        test = item["tests"][0]
        cost = f"{test['cost']:g} {currency}".strip()
        show()
        show(
            f"Next test: {test['label']}, at a cost of {cost}. Its result could "
            f"move the risk to between {_risk(test['lowest'])} and {_risk(test['highest'])}:"
        )
        for result in test["results"]:
            show(f"  {_risk(result['risk']):>4} if {labels[result['field']]}: {result['result']}")
    elif item["tests"]:
        show("\nNext test: none is likely enough to change the decision to be worth its cost.")
    show(f"\n{wording.NOT_A_DEVICE}")


def _risk(risk: float) -> str:
    """Never 0% or 100%: no model is that sure."""
    return "<1%" if risk < 0.005 else ">99%" if risk >= 0.995 else percent(risk)
