"""Numbers as text, the same in reports and in the terminal."""

import math
from collections.abc import Mapping
from typing import Any

UNDEFINED = "undefined"
METRICS = {
    "auroc": "AUROC",
    "auroc_within_site": "AUROC within hospitals",
    "concordance": "Uno's concordance",
    "accuracy": "Accuracy",
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
    "precision": "Precision",
    "npv": "NPV",
    "f1": "F1",
    "brier": "Brier score",
    "log_loss": "Log loss",
    "calibration_intercept": "Calibration intercept",
    "calibration_slope": "Calibration slope",
    "net_benefit": "Net benefit",
}
_PERCENTAGES = ("accuracy", "sensitivity", "specificity", "precision", "npv")


def percent(share: float | None, digits: int = 0, undefined: str = UNDEFINED) -> str:
    return undefined if share is None else f"{share:.{digits}%}"


def share(part: float) -> str:
    """A whole percentage, with a decimal where it would otherwise read as none or all."""
    return percent(part, 1 if 0 < min(part, 1 - part) < 0.01 else 0)


def number(value: float | None, metric: str = "", signed: bool = False) -> str:
    if value is None:
        return UNDEFINED
    if metric in _PERCENTAGES:
        return percent(value, 1)
    digits = 2 if metric.startswith("calibration") or metric == "ratio" else 3
    return f"{round(value, digits) + 0.0:{'+' * signed}.{digits}f}".replace("-", "−")


def interval(shown: Mapping[str, Any], metric: str = "", signed: bool = False) -> str:
    if shown["value"] is None:
        return ""
    return " to ".join(number(shown[end], metric, signed) for end in ("low", "high"))


def figure(
    shown: Mapping[str, Any], metric: str = "", with_interval: bool = True, signed: bool = False
) -> str:
    """
    >>> figure({"value": 0.9, "low": 0.85, "high": 0.95})
    '0.900 (0.850 to 0.950)'
    """
    ends = interval(shown, metric, signed) if with_interval else ""
    return number(shown["value"], metric, signed) + (f" ({ends})" if ends else "")


def p_value(p: float | None) -> str:
    return UNDEFINED if p is None else "<0.001" if p < 0.001 else f"{p:.3f}"


def amount(value: float) -> str:
    """A measurement to about three digits."""
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}".replace("-", "−")


def doublings(ratio: Mapping[str, Any], most: float) -> dict[str, float]:
    """A ratio and its interval on a log scale that ends at `most` doublings either way."""
    return {end: max(-most, min(most, math.log2(ratio[end]))) for end in ("value", "low", "high")}
