"""The saved method, fitted to all of the patients."""

from functools import partial

from cardiorisk.common.numerics import logit
from cardiorisk.methods.base import FittedMethod, Method
from cardiorisk.methods.recommended import Recommended, fit_additive
from cardiorisk.methods.training import TrainingSet
from cardiorisk.metrics.calibration import calibration_line
from cardiorisk.metrics.rule_out import rule_out_threshold
from cardiorisk.model.building import HeldOutResults, build_model
from cardiorisk.model.model import Model
from cardiorisk.predictors.additive import Additive
from cardiorisk.studies.context import Analysis, StudyContext


def _fit(method: Method, training: TrainingSet) -> tuple[FittedMethod, Additive | None]:
    """Any other method needs the recommended model beside it, to plan its tests."""
    return method.fit(training), None if isinstance(method, Recommended) else fit_additive(training)


def final_model(study: StudyContext) -> Analysis[Model]:
    name = study.saved.name
    risk = study.held.risks[name]

    def build(results: list[tuple[FittedMethod, Additive | None]]) -> Model:
        fitted, guide = results[0]
        line = calibration_line(study.held, logit(risk)) if guide else None
        held_out = HeldOutResults(
            study.metrics[name], study.threshold, rule_out_threshold(study.held, risk), line
        )
        model = build_model(study.cohort, name, fitted.pipeline, guide, held_out)
        return model.with_costs(study.config.costs)

    return Analysis([partial(_fit, study.saved)], build)
