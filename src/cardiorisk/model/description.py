"""A model in words and tables."""

from dataclasses import asdict
from typing import cast

from typing_extensions import TypedDict

from cardiorisk.clinical.angina import ANGINA_QUESTIONS
from cardiorisk.cohort.codebook import Column
from cardiorisk.cohort.options import TimeUnit
from cardiorisk.cohort.outcome_meaning import outcome_meaning
from cardiorisk.cohort.timing import by_time
from cardiorisk.common.options import option
from cardiorisk.model.horizons import longest_horizon
from cardiorisk.model.scoring import RiskEngine
from cardiorisk.model.specification import ColumnProfile, Specification
from cardiorisk.predictors.equation import Equation


class TrainingDescription(TypedDict):
    name: str
    population: str
    patients: int
    events: int
    prevalence: float
    sites: int
    as_is: bool
    held_out: dict[str, dict[str, float | None]]
    threshold: float | None  # at which those were taken, if that is on record


class OutcomeWords(TypedDict):
    """As `OutcomeMeaning` describes them."""

    name: str
    with_it: str
    without: str
    label_with: str
    label_without: str
    predicate: str
    is_coronary: bool
    is_future: bool


class CategoryDescription(TypedDict):
    value: str
    label: str


class FieldDescription(TypedDict):
    name: str
    label: str
    expected: str
    unit: str
    units: list[str]
    choices: list[CategoryDescription]
    questions: dict[str, str]
    test: str | None
    training_range: list[float] | None


class PricedTest(TypedDict):
    label: str
    cost: float


class RecalibrationDescription(TypedDict):
    intercept: float
    slope: float
    prevalence: float
    source: str
    is_from_outcomes: bool
    gain: dict[str, float] | None  # as in `RecalibrationGain`


class TimingDescription(TypedDict):
    horizon: float
    time_unit: TimeUnit | None
    studied_horizon: float  # at which the training figures were taken
    longest_horizon: float | None  # None if the model gives a risk at its horizon only
    has_competing: bool


class ModelDescription(TypedDict):
    """A model, as `cardiorisk describe --json` gives it."""

    method: str
    outcome: str
    outcome_words: OutcomeWords
    timing: TimingDescription | None  # None for a yes-or-no outcome
    beats_chance: bool
    threshold: float
    setting: str  # the population statement
    prevalence: float
    training: TrainingDescription
    holds_patient_rows: bool
    telling_gaps: list[str]  # the labels of the fields whose being missing moves its risks
    made_by: str
    fields: list[FieldDescription]
    tests: dict[str, PricedTest]
    currency: str
    recalibrations: list[RecalibrationDescription]
    equation: Equation | None


def words_for(description: str) -> OutcomeWords:
    return cast(OutcomeWords, asdict(outcome_meaning(description)))


def population_statement(specification: Specification) -> str:
    """The patients that the risks hold for."""
    origin, lines = specification.origin, specification.recalibrations
    who = origin.population or f"patients of {origin.name}"
    had = f"{origin.prevalence:.0%} had the outcome"
    if (timing := specification.codebook.timing) and origin.over_time:
        had = f"an estimated {had} {by_time(origin.over_time.horizon, timing.time_unit)}"
    text = f"Trained on {origin.patients:,} {who}, of whom {had}."
    if timing and timing.competing:
        text += " Its risks allow for a competing event."
    if not specification.beats_chance:
        text += " Among them it was no better than chance."
    if lines:
        text += f" Recalibrated to {', then to '.join(line.source for line in lines)}."
    if origin.as_is:
        as_is = option("as_is", True)
        text += f" Its training file was not repaired ({as_is}), so its risks may be wrong."
    return text


def describe(engine: RiskEngine) -> ModelDescription:
    specification, costs, origin = engine.specification, engine.costs, engine.specification.origin
    tests = costs.columns_of(engine.columns)
    test_of = {at: name for name, positions in tests.items() for at in positions}
    training = origin.model_dump(include=set(TrainingDescription.__annotations__))
    return ModelDescription(
        method=specification.method,
        outcome=specification.codebook.outcome,
        outcome_words=words_for(specification.codebook.outcome),
        timing=_timing(specification),
        beats_chance=specification.beats_chance,
        threshold=specification.threshold.risk,
        setting=population_statement(specification),
        prevalence=specification.prevalence,
        training=cast(TrainingDescription, training),
        holds_patient_rows=engine.pipeline.holds_rows,
        telling_gaps=[engine.columns[at].label for at in engine.pipeline.gap_columns],
        made_by=specification.made_by,
        fields=[
            _field(column, test_of.get(at), origin.profiles[at])
            for at, column in enumerate(engine.columns)
        ],
        tests={
            name: PricedTest(label=costs.tests[name].label, cost=costs.tests[name].cost)
            for name in tests
        },
        currency=costs.currency,
        recalibrations=[
            RecalibrationDescription(
                intercept=line.intercept,
                slope=line.slope,
                prevalence=line.prevalence,
                source=line.source,
                is_from_outcomes=bool(line.digest),
                gain=line.gain.model_dump() if line.gain else None,
            )
            for line in specification.recalibrations
        ],
        equation=engine.pipeline.equation(engine.columns),
    )


def _timing(specification: Specification) -> TimingDescription | None:
    if (timing := specification.codebook.timing) is None:
        return None
    studied = specification.origin.over_time or timing
    return TimingDescription(
        horizon=timing.horizon,
        time_unit=timing.time_unit,
        studied_horizon=studied.horizon,
        longest_horizon=longest_horizon(specification),
        has_competing=bool(timing.competing),
    )


def _field(column: Column, test: str | None, profile: ColumnProfile) -> FieldDescription:
    field = column.field
    return {
        "name": column.name,
        "label": column.label,
        "expected": (Column.of_field(field.name) if field else column).expected,
        "unit": field.unit if field else column.unit,
        "units": [field.unit, *field.other_units] if field and field.unit else [],
        "choices": [
            {"value": value, "label": column.show(code)}
            for code, value in enumerate(column.choices)
        ],
        "questions": {name: question for name, (question, _) in ANGINA_QUESTIONS.items()}
        if field and field.name == "angina_criteria"
        else {},
        "test": test,
        "training_range": list(profile.range) if profile.range else None,
    }


def in_full(engine: RiskEngine) -> str:
    specification = engine.specification
    return "\n".join(
        [
            f"{specification.method}: the risk of {specification.meaning.name}",
            population_statement(specification),
            *engine.pipeline.printed(engine.columns),
            *(
                f"then the log-odds becomes {line.intercept:+.4f} + {line.slope:.4f} * log-odds"
                for line in specification.recalibrations
            ),
        ]
    )
