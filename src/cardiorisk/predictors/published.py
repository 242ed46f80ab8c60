"""A published equation as a step, so that a study can compare it with its methods and save it."""

from collections.abc import Sequence
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import AfterValidator

from cardiorisk.clinical.equations.checks import checked
from cardiorisk.clinical.equations.estimates import risk_for_all
from cardiorisk.clinical.equations.schema import PublishedEquation
from cardiorisk.common.numerics import in_blocks, logit
from cardiorisk.predictors.base import Step, require

CheckedEquation = Annotated[PublishedEquation, AfterValidator(checked)]
ABSENT = -1  # in place of the column of an input that the table lacks


def columns_for(equation: PublishedEquation, fields: Sequence[str]) -> list[int]:
    """Where a table with these fields has each of the equation's inputs."""
    return [fields.index(name) if name in fields else ABSENT for name in equation.input_names]


def inputs_from(X: np.ndarray, columns: list[int]) -> np.ndarray:
    """A table's matrix as an equation's."""
    return np.where(np.array(columns) == ABSENT, np.nan, X[:, columns])


class Published(Step):
    """Unlike the equation as a model, it gives every patient one risk, as every method must."""

    kind: Literal["equation"] = "equation"
    equation: CheckedEquation
    columns: list[int]  # of each of the equation's inputs
    typical: list[float | None]  # what each counts as where the equation cannot do without it
    fallback: float  # the risk of a patient for whom the equation has no value even so

    @classmethod
    def of(
        cls, equation: PublishedEquation, fields: Sequence[str], X: np.ndarray, prevalence: float
    ) -> Self:
        """For a table with these fields, whose training patients are `X`."""
        columns = columns_for(equation, fields)
        inputs = zip(equation.input_names, inputs_from(X, columns).T, strict=True)
        typical = [_typical(each[~np.isnan(each)], equation.answers(name)) for name, each in inputs]
        return cls.model_construct(
            equation=equation, columns=columns, typical=typical, fallback=prevalence
        )

    def apply(self, X: np.ndarray) -> np.ndarray:
        return in_blocks(self._log_odds, X, len(self.columns))[:, None]

    def _log_odds(self, X: np.ndarray) -> np.ndarray:
        typical = np.array(self.typical, dtype=float)
        risks = risk_for_all(self.equation, inputs_from(X, self.columns), typical)
        return logit(np.nan_to_num(risks, nan=self.fallback))

    def check(self, width: int) -> int:
        count = len(self.equation.input_names)
        require(len(self.columns) == len(self.typical) == count, "there is not one column an input")
        require(all(ABSENT <= at < width for at in self.columns), "a column is out of range")
        return 1


def _typical(values: np.ndarray, answers: int) -> float | None:
    """The commonest answer, or a median that is rounded so as to be nobody's own value."""
    if not len(values):
        return None
    if answers:
        return float(np.bincount(values.astype(int)).argmax())
    return float(f"{np.median(values):.2g}")
