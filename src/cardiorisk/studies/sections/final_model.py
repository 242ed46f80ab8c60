"""The saved method, fitted to all of the patients."""

from functools import partial

from cardiorisk.common.numerics import logit
from cardiorisk.methods.base import FittedMethod, Method
from cardiorisk.methods.recommended import Recommended, fit_additive
from cardiorisk.methods.training import TrainingSet
from cardiorisk.metrics.calibration import calibration_line
from cardiorisk.model.building import build_model
from cardiorisk.model.model import Model
from cardiorisk.predictors.additive import Additive
from cardiorisk.studies.context import Analysis, StudyContext


def _fit(method: Method, training: TrainingSet) -> tuple[FittedMethod, Additive | None]:
    """Any other method needs the recommended model beside it, to plan its tests."""
    return method.fit(training), None if isinstance(method, Recommended) else fit_additive(training)


def final_model(study: StudyContext) -> Analysis[Model]:
    name = study.saved.name

    def build(results: list[tuple[FittedMethod, Additive | None]]) -> Model:
        fitted, guide = results[0]
        line = calibration_line(study.held, logit(study.held.risks[name])) if guide else None
        model = build_model(
            study.cohort, name, fitted.pipeline, fitted.rule_out, guide, line, study.metrics[name]
        )
        return model.with_costs(study.config.costs)

    return Analysis([partial(_fit, study.saved)], build)
