"""Whether a saved model holds on other patients."""

from collections.abc import Mapping
from typing import Literal

from cardiorisk.metrics.intervals import Figure
from cardiorisk.model.specification import CHANCE, Origin, discrimination_metric

# "undecided": the patients are too few to tell a good model from a useless one.
Verdict = Literal["holds", "recalibrate", "fails", "undecided"]

LEAST_SHARE_KEPT = 0.5  # of the model's own lead over chance; with less it is another model
LEAST_USEFUL_AUROC = 0.6  # where the model's own figure is no better, or unknown
# With thousands of patients any model is detectably off. Less than this changes few decisions.
TOLERATED_MISCALIBRATION = 0.1  # in the intercept, and in the slope


def verdict(metrics: Mapping[str, Figure], origin: Origin) -> Verdict:
    """Discrimination comes first, because no recalibration can mend it."""
    here = metrics[discrimination_metric(metrics)]
    if here["value"] is None or here["low"] is None or here["high"] is None:
        return "undecided"
    own = origin.held_out.get(discrimination_metric(origin.held_out), {}).get("value") or CHANCE
    needed = max(CHANCE + LEAST_SHARE_KEPT * (own - CHANCE), LEAST_USEFUL_AUROC)
    if here["low"] <= CHANCE and here["high"] >= max(own, needed):
        return "undecided"
    if here["low"] <= CHANCE or (here["value"] < needed and here["high"] < max(own, needed)):
        return "fails"
    return "recalibrate" if miscalibration(metrics) else "holds"


def _departs(found: Figure, ideal: float) -> bool:
    """Whether a calibration figure is off by more than chance, and by enough to matter."""
    value, low, high = found["value"], found["low"], found["high"]
    if value is None or low is None or high is None:
        return False
    return not low <= ideal <= high and abs(value - ideal) > TOLERATED_MISCALIBRATION


def miscalibration(metrics: Mapping[str, Figure]) -> list[str]:
    """How the risks are off, if they are: "too low" or "too high", "too extreme" or "too timid"."""
    shift, slope = metrics["calibration_intercept"], metrics["calibration_slope"]
    faults = []
    if _departs(shift, 0):
        faults.append("too low" if (shift["value"] or 0) > 0 else "too high")
    if _departs(slope, 1):
        faults.append("too extreme" if (slope["value"] or 0) < 1 else "too timid")
    return faults
