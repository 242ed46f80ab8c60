"""Conclusions in plain words."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from cardiorisk.common.options import option
from cardiorisk.common.wording import counted, listed
from cardiorisk.report.formats import METRICS, figure, number, percent

if TYPE_CHECKING:
    from cardiorisk.metrics.intervals import Figure
    from cardiorisk.studies.results import StudyResult, ValidationResult

LOW_SENSITIVITY = 0.3  # below it, the threshold is of little use
NOT_A_DEVICE = "cardiorisk is a research tool, not a medical device."
HOLDS_ROWS = "This model file embeds training patients' rows. Protect it as you do the data."


def headcount(summary: Mapping[str, Any]) -> str:
    return (
        f"{summary['name']}: {counted(summary['patients'], 'patient')}, "
        f"{summary['events']:,} with disease ({summary['outcome']})."
    )


def study_conclusion(results: "StudyResult") -> list[str]:
    comparison, saved = results["comparison"], results["model"]["method"]
    best, metric, tied = comparison["best"], comparison["ranked_by"], comparison["tied_with_best"]
    others = len(comparison["ranking"]) - 1
    top = results["methods"][best]
    label = METRICS[metric]
    text = f"On patients held out from training, the method “{best}” " + (
        "scored best, with" if others else "has"
    )
    text += f" {'an' if label[0] == 'A' else 'a'} {label} of {figure(top[metric], metric)}."
    if tied:
        names = f"The other {others}" if len(tied) == others > 1 else listed(tied, most=4)
        names = f"{len(tied)} of the other {others} methods" if 4 < len(tied) < others else names
        text += f" {names} cannot be told apart from it with this many patients."
    elif others:
        text += " It is clearly ahead of the rest."
    if metric != "brier" and (top[metric]["low"] or 0) <= 0.5:
        text += " No method clearly beats chance, so no model from this table should be used."
    sentences = [
        text,
        f"The saved model is “{saved}”. {_performance(results['methods'][saved], results)}",
    ]

    validation, cautions = results["validation"], []
    if (away := validation["hospitals_held_out"]) and away["mean_auroc"] is not None:
        cautions.append(
            f"In a hospital that it never saw, expect an AUROC of about {away['mean_auroc']:.2f}."
        )
    size = validation["sample_size"]
    if size["needed"] > size["patients"]:
        cautions.append(
            f"A model of this size calls for {size['needed']:,} patients by Riley's criteria, and "
            f"the cohort has {size['patients']:,}."
        )
    if any(each["code"] == "as-is" for each in results["findings"]):
        cautions.append(
            f"The file was not repaired ({option('as_is', True)}), so these figures may be "
            "inflated."
        )
    cautions += [f"{name} failed: {why}" for name, why in results["failures"].items()]
    return [*sentences, *([" ".join(cautions)] if cautions else [])]


def _performance(metrics: Mapping[str, "Figure"], results: "StudyResult | ValidationResult") -> str:
    text = (
        f"At a threshold of {100 * results['protocol']['threshold']:g}% it is right for "
        f"{percent(metrics['accuracy']['value'])} of patients"
    )
    found, cleared = metrics["sensitivity"]["value"], metrics["specificity"]["value"]
    if found is None or cleared is None:
        return text + "."
    text += f": it finds {percent(found)} of those with disease"
    text += f" and clears {percent(cleared)} of those without."
    if found < LOW_SENSITIVITY:
        text += " Few patients reach that threshold; the report's table shows lower ones."
    return text


def _excludes(interval: "Figure", value: float) -> bool:
    low, high = interval["low"], interval["high"]
    return low is not None and high is not None and not low <= value <= high


def validation_conclusion(results: "ValidationResult") -> list[str]:
    metrics = results["metrics"]
    sentences = [each["message"] for each in results["findings"] if each["code"] == "not-external"]
    sentences.append(
        f"On these {results['patients']:,} patients the model has an AUROC of "
        f"{figure(metrics['auroc'])}. {_performance(metrics, results)}"
    )
    text = (
        f"Its mean risk is {percent(results['mean_risk'], 1)}, and "
        f"{percent(results['events'] / results['patients'], 1)} have the outcome."
    )
    shift, slope = metrics["calibration_intercept"], metrics["calibration_slope"]
    if shift["value"] is not None and _excludes(shift, 0):
        text += f" It {'understates' if shift['value'] > 0 else 'overstates'} risk here;"
        text += " recalibrating corrects that."
    if slope["value"] is not None and _excludes(slope, 1):
        text += f" Its risks are too {'extreme' if slope['value'] < 1 else 'cautious'}"
        text += f" (calibration slope {number(slope['value'], 'calibration')})."
    return [*sentences, text]
