"""The published pre-test scores that stand beside a trained model's risk."""

from collections import defaultdict
from functools import lru_cache

import numpy as np
from typing_extensions import TypedDict

from cardiorisk.clinical.equations.estimates import estimate, with_assumptions
from cardiorisk.clinical.equations.formulas import Values
from cardiorisk.clinical.guidelines import PRETEST_SCORES, equation_of
from cardiorisk.model.specification import TrainedSpecification
from cardiorisk.predictors.published import columns_for, inputs_from


class GuidelineScore(TypedDict):
    name: str
    label: str
    risk: float


@lru_cache(maxsize=256)
def _has_inputs(score: str, fields: tuple[str, ...]) -> bool:
    """Whether a model with these fields can ever give the score; trying one takes a millisecond."""
    equation = equation_of(score)
    assumed = {each.input for each in equation.unless_given}
    return set(equation.inputs_of(equation.forms[0].risk)) <= {*fields, *assumed}


def guideline_scores(
    specification: TrainedSpecification, X: np.ndarray
) -> dict[int, list[GuidelineScore]]:
    """For each row, the scores whose population it is in and whose inputs it has."""
    scores: dict[int, list[GuidelineScore]] = defaultdict(list)
    fields = specification.codebook.fields
    if specification.meaning.is_future or "angina_criteria" not in fields:
        return scores
    for name, score in PRETEST_SCORES.items():
        if score.suits(specification.setting) and _has_inputs(name, fields):
            equation = equation_of(name)
            inputs = with_assumptions(equation, inputs_from(X, columns_for(equation, fields)))
            risks = estimate(equation, inputs, ranges=False).ends[:, 0]
            applies = ~np.isnan(risks) & ~Values(equation, inputs).fails(equation.limits)
            for row in np.flatnonzero(applies).tolist():
                scores[row].append({"name": name, "label": score.label, "risk": float(risks[row])})
    return scores
