"""Steps in a row, and every kind of step that a model file can hold."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

import numpy as np
from pydantic import Field

from cardiorisk.common.numerics import expit
from cardiorisk.predictors.additive import Additive
from cardiorisk.predictors.base import Step, apply_steps, require
from cardiorisk.predictors.bayes import Bayes, BayesTree, ClusterBayes
from cardiorisk.predictors.columns import Affine, Curve, Discretise, Encode, Select
from cardiorisk.predictors.lookup import Lookup
from cardiorisk.predictors.neighbours import Kernel, LocalBayes, Vote
from cardiorisk.predictors.network import Layers
from cardiorisk.predictors.trees import Trees

AnyStep = Annotated[
    Additive
    | Affine
    | Bayes
    | BayesTree
    | ClusterBayes
    | Curve
    | Discretise
    | Encode
    | Kernel
    | Layers
    | LocalBayes
    | Lookup
    | Select
    | Trees
    | Vote,
    Field(discriminator="kind"),
]


def check_steps(steps: Sequence[Step], width: int) -> None:
    for step in steps:
        width = step.check(width)
    require(steps and width == 1, "the steps do not end in one score")


@dataclass(frozen=True)
class Pipeline:
    """The `Predictor` that applies steps in turn, from a table's matrix to the log-odds."""

    steps: Sequence[Step]

    def log_odds(self, X: np.ndarray) -> np.ndarray:
        return apply_steps(self.steps, X)[:, 0]

    def risk(self, X: np.ndarray) -> np.ndarray:
        return expit(self.log_odds(X))
