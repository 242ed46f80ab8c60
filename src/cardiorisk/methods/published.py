"""A published score as a method that learns nothing."""

from collections.abc import Sequence
from dataclasses import dataclass

from cardiorisk.clinical.guidelines import GUIDELINES, applicable
from cardiorisk.clinical.setting import Setting
from cardiorisk.methods.base import FittedMethod, Method
from cardiorisk.methods.training import TrainingSet
from cardiorisk.predictors.guidelines import guideline_steps


@dataclass(frozen=True)
class PublishedScore(Method):
    name: str
    outcomes = frozenset({"binary"})
    is_published = True
    uses_medical_knowledge = True

    def check(self, training: TrainingSet) -> None:
        super().check(training)
        guideline_steps(GUIDELINES[self.name], training.fields, training.sample.X[:0])

    def describe(self, training: TrainingSet) -> str:
        return (
            f"The published score {GUIDELINES[self.name].label}, applied without refitting. A "
            "missing input was averaged over the values seen in the training patients."
        )

    def fit(self, training: TrainingSet) -> FittedMethod:
        steps = guideline_steps(GUIDELINES[self.name], training.fields, training.sample.X)
        return FittedMethod(steps)


def baselines(fields: Sequence[str], setting: Setting) -> list[Method]:
    """The published scores that suit these fields and this setting."""
    return [PublishedScore(name) for name in applicable(fields, setting)]
