"""One patient's result in words. The terminal and the page only lay it out."""

import math
from collections.abc import Sequence

from typing_extensions import TypedDict

from cardiorisk.cohort.patients import CellError
from cardiorisk.cohort.timing import by_time, time_text
from cardiorisk.model.assessment import Assessment
from cardiorisk.model.horizons import listed_times
from cardiorisk.model.model import Model
from cardiorisk.model.next_test import CandidateTest
from cardiorisk.report.formats import percent

MOST_LISTED = 15  # reasons or unknown fields, so that a summary prints on one page
FULL_BAR = 1.0  # the least log-odds that fill a bar, so that weak reasons look weak
PLOT_TOPS = (0.1, 0.2, 0.5, 1.0)  # from 10%, so that a low risk looks low


class Reason(TypedDict):
    label: str
    log_odds: str
    odds_ratio: str
    bar: float  # from -1, the strongest that lowers the risk, to 1


class LabelledRisk(TypedDict):
    label: str
    risk: str


class RiskCurve(TypedDict):
    """One patient's risk over time. Positions run from 0 to 1 across the plot, and up it."""

    points: list[list[float]]
    horizon: list[float]
    top: str  # the risk at the top of the plot
    end: str  # the time at its right
    listed: list[LabelledRisk]


class PatientSummary(TypedDict):
    """An `Assessment` for a reader. A text is empty where there is nothing to say."""

    probability: float
    in_hundred: int
    risk: str
    interval: str
    title: str
    headline: str
    glance: str  # the headline, short enough for a phone
    frequency: str
    over_time: RiskCurve | None
    warnings: list[str]
    reasons: list[Reason]
    missing: str
    guidelines: list[LabelledRisk]
    next_test: str
    next_test_reason: str
    results: list[LabelledRisk]
    other_tests: str


class FormErrors(TypedDict):
    """Why a form has no risk."""

    headline: str
    fields: dict[str, str]  # what each faulty field expects


def summarise(assessment: Assessment, model: Model) -> PatientSummary:
    labels, risk = _labels(model), assessment["risk"]
    low, high = assessment["low"], assessment["high"]
    interval = "" if low is None or high is None else f"95% interval {_span(low, high)}"
    best = assessment["tests"][0] if assessment["next_test"] else None
    next_test, reason = _advice(best, model) if assessment["tests"] else ("", "")
    others = "; ".join(
        f"{test['label']}, {_span(test['lowest'], test['highest'])}"
        for test in assessment["tests"]
        if test is not best
    )
    title = f"Risk of {model.specification.meaning.name}"
    qualifier = interval if assessment["beats_chance"] else "No better than chance."
    return PatientSummary(
        probability=risk,
        in_hundred=round(100 * risk),
        risk=risk_text(risk),
        interval=interval,
        title=title,
        headline=f"{title}: {risk_text(risk)}" + (f" ({interval})" if interval else ""),
        glance=f"Risk {risk_text(risk)}. {qualifier}".strip(),
        frequency=_frequency(risk, model) if assessment["beats_chance"] else "",
        over_time=_risk_curve(assessment, model) if assessment["beats_chance"] else None,
        warnings=assessment["warnings"],
        reasons=_reasons(assessment, labels) if assessment["beats_chance"] else [],
        missing=_missing([labels[name] for name in assessment["missing"]]),
        guidelines=[
            {"label": score["label"], "risk": risk_text(score["risk"])}
            for score in assessment["guidelines"]
        ],
        next_test=next_test,
        next_test_reason=reason,
        results=[
            {"label": f"{labels[each['field']]}: {each['result']}", "risk": risk_text(each["risk"])}
            for each in (best["results"] if best else ())
        ],
        other_tests=f"Not yet done, best first: {others}." if others else "",
    )


def form_errors(errors: Sequence[CellError], model: Model) -> FormErrors:
    """A form shows labels and the typed values, so its messages need neither names nor values."""
    labels, fields, sentences = _labels(model), {}, ["No risk yet."]
    for error in errors:
        if error.expected and error.column in labels:
            fields[error.column] = f"{error.expected[0].upper()}{error.expected[1:]}."
            sentences.append(f"{labels[error.column]}: {error.expected}.")
        elif error.column == "angina_criteria":
            sentences.append("Answer all three chest pain questions.")
        else:
            sentences.append(error.message)
    return FormErrors(headline=" ".join(sentences), fields=fields)


def risk_text(risk: float) -> str:
    """Never 0% or 100%: no model is that sure.

    >>> risk_text(0.004), risk_text(0.52), risk_text(0.996)
    ('<1%', '52%', '>99%')
    """
    return {"0%": "<1%", "100%": ">99%"}.get(percent(risk), percent(risk))


def _labels(model: Model) -> dict[str, str]:
    return {column.name: column.label for column in model.columns}


def _span(low: float, high: float) -> str:
    return f"{risk_text(low)} to {risk_text(high)}"


def _frequency(risk: float, model: Model) -> str:
    count = round(100 * risk)
    many = {0: "Fewer than 1", 100: "More than 99"}.get(count, f"About {count}")
    is_local = bool(model.specification.recalibrations)
    share = "prevalence" if model.horizon is None else "incidence"
    where = f", where the {share} is {100 * model.prevalence:.3g}%" if is_local else ""
    return f"{many} in 100 such patients {model.specification.meaning.predicate}{where}."


def _risk_curve(assessment: Assessment, model: Model) -> RiskCurve | None:
    risks = {each["time"]: each["risk"] for each in assessment["over_time"]}
    if not risks or not (timing := model.specification.codebook.timing):
        return None
    end, unit = max(risks), timing.time_unit
    top = next(each for each in PLOT_TOPS if each >= max(risks.values()))
    return RiskCurve(
        points=[[0, 0], *([time / end, risk / top] for time, risk in risks.items())],
        horizon=[timing.horizon / end, assessment["risk"] / top],
        top=percent(top),
        end=time_text(end, unit),
        listed=[
            {"label": by_time(time, unit), "risk": risk_text(risks[time])}
            for time in listed_times(timing.horizon, end).tolist()
        ],
    )


def _reasons(assessment: Assessment, labels: dict[str, str]) -> list[Reason]:
    """Strongest first. Those beyond `MOST_LISTED` are summed, so that the list still adds up."""
    effects = [
        (f"{labels[name]}: {assessment['values'].get(name, 'not measured')}", effect)
        for name, effect in assessment["contributions"].items()
    ]
    effects.sort(key=lambda pair: -abs(pair[1]))
    if len(rest := effects[MOST_LISTED:]) > 1:
        effects[MOST_LISTED:] = [(f"{len(rest)} other fields", sum(each for _, each in rest))]
    strongest = max([FULL_BAR, *(abs(effect) for _, effect in effects)])
    return [
        Reason(
            label=label,
            log_odds=f"{effect:+.2f}",
            odds_ratio=_multiplier(effect),
            bar=effect / strongest,
        )
        for label, effect in effects
    ]


def _multiplier(log_odds: float) -> str:
    ratio = math.exp(min(log_odds, 700))  # any more overflows a float
    return f"× {ratio:#.2g}".removesuffix(".") if ratio < 99 else f"× {ratio:.3g}"


def _missing(labels: list[str]) -> str:
    if len(labels) > MOST_LISTED:
        labels = [*labels[:MOST_LISTED], f"{len(labels) - MOST_LISTED} more"]
    return f"Not known: {'; '.join(labels)}." if labels else ""


def _advice(best: CandidateTest | None, model: Model) -> tuple[str, str]:
    if best is None:
        costs = model.engine.costs
        turn = costs.false_diagnosis / (costs.false_diagnosis + costs.missed_diagnosis)
        return "None is worth its cost.", (
            "No result is likely enough to change the decision, which turns at a risk of "
            f"{100 * turn:.3g}%."
        )
    cost = f"{best['cost']:g} {model.engine.costs.currency}".strip()
    return f"{best['label']}.", (
        f"It costs {cost} and could move the risk to between {risk_text(best['lowest'])} and "
        f"{risk_text(best['highest'])}."
    )
