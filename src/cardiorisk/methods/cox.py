"""Cox regression as a method."""

from cardiorisk.estimators.hazards.cox import fit_cox
from cardiorisk.methods.base import FittedMethod, Method
from cardiorisk.methods.training import TrainingSet


class Cox(Method):
    name = "cox"
    outcomes = frozenset({"time-to-event"})

    def describe(self, training: TrainingSet) -> str:
        return (
            "Cox's proportional-hazards regression, linear in each measurement, with Efron's "
            "handling of ties and a ridge penalty of 1 on standardised predictors. A missing value "
            f"counted as the mean. {baseline_sentence(training)}"
        )

    def fit(self, training: TrainingSet) -> FittedMethod:
        assert training.follow_up is not None
        return FittedMethod([fit_cox(training.discreet.sample, training.follow_up)])


COX = Cox()


def baseline_sentence(training: TrainingSet) -> str:
    """How any hazard model's scores become risks."""
    text = (
        "It was fitted to all of the follow-up, and its baseline hazard was constant between "
        "round times."
    )
    if training.follow_up is not None and training.follow_up.has_competing:
        text += (
            " The competing event had a cause-specific model of the same kind, and the two were "
            "joined into the cumulative incidence."
        )
    return text
