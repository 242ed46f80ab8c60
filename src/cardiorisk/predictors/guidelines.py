"""A published score as the steps that compute it."""

from collections.abc import Sequence

import numpy as np

from cardiorisk.clinical.fields import FIELDS
from cardiorisk.clinical.guidelines import Guideline
from cardiorisk.common.errors import InputError
from cardiorisk.common.wording import listed
from cardiorisk.predictors.base import Step
from cardiorisk.predictors.columns import Discretise
from cardiorisk.predictors.lookup import Axis, Lookup


def guideline_steps(score: Guideline, fields: Sequence[str], X: np.ndarray) -> list[Step]:
    """The score for a table with these fields. A missing value counts as the mean in `X`."""
    if absent := [name for name in score.fields if name not in fields]:
        raise InputError(f"{score.label} needs {listed(absent)}, which the data lack.")
    steps: list[Step] = []
    axes = []
    for name in score.fields:
        field, column = FIELDS[name], fields.index(name)
        knots = np.arange(len(field.categories) or 4)
        if name == "age" and score.decades:
            edges = np.nextafter(score.decades, 0)
            at = np.full(len(edges), column)
            steps.append(Discretise(numbers=at[:1], column=at, edge=edges))
            X = steps[0].apply(X)
        elif name == "age":
            knots = np.array(field.possible)
        axis = Axis(column=column, knots=knots, if_missing=np.full(len(knots), 1 / len(knots)))
        known = X[~np.isnan(X[:, column])]
        if len(known):
            axis.if_missing = axis.weights(known).mean(axis=0)
        axes.append(axis)
    grid = np.meshgrid(*(axis.knots.astype(int) for axis in axes), indexing="ij")
    return [*steps, Lookup(axes=axes, log_odds=score.formula(*grid))]
