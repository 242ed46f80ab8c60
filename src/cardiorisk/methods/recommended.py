"""The recommended model: an additive logistic model whose prior is what medicine knows."""

from collections.abc import Sequence

from cardiorisk.clinical.effects import EFFECTS
from cardiorisk.clinical.fields import FIELDS
from cardiorisk.estimators import AdditiveLogistic
from cardiorisk.estimators.additive import Expectation
from cardiorisk.methods.base import FittedMethod, Method, uncalibrated
from cardiorisk.methods.training import TrainingSet
from cardiorisk.predictors.additive import Additive


class Recommended(Method):
    name = "recommended"
    uses_medical_knowledge = True

    def fit(self, training: TrainingSet) -> FittedMethod:
        return uncalibrated([fit_additive(training)], training)


RECOMMENDED = Recommended()


def fit_additive(training: TrainingSet) -> Additive:
    return _learner(training.fields).learn(training.sample)


def _learner(fields: Sequence[str]) -> AdditiveLogistic:
    """The learner for columns that are these fields; '' marks a column of unknown meaning."""
    has_calcium = "vessels" in fields  # fluoroscopy counts the calcified vessels
    return AdditiveLogistic([_expectation(name, has_calcium) for name in fields])


def _expectation(name: str, has_calcium: bool) -> Expectation | None:
    if (effect := EFFECTS.get(name)) is None:
        return None
    share = effect.beside_calcium if has_calcium else 1
    return Expectation(effect.log_odds, FIELDS[name].usual, share, effect.firm)
