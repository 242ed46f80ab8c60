"""What every fitted step has in common.

A step maps a float matrix to another. In a table's matrix a missing value is NaN and a category
is its whole-number code. A classifier's step returns one column: the log-odds of disease.
"""

from collections.abc import Sequence
from typing import Annotated, Any, ClassVar, Protocol

import numpy as np
from pydantic import BaseModel, ConfigDict, PlainSerializer, PlainValidator


def _floats(value: Any) -> np.ndarray:
    array = np.asarray(value)
    if array.dtype.kind not in "iuf" or not np.isfinite(array).all():
        raise ValueError("expected an array of finite numbers")
    return array.astype(np.float64, copy=False)


def _integers(value: Any) -> np.ndarray:
    array = np.asarray(value)
    if array.size and array.dtype.kind not in "iu":
        raise ValueError("expected an array of whole numbers")
    return array.astype(np.intp, copy=False)


_AS_LISTS = PlainSerializer(lambda array: array.tolist())
Floats = Annotated[np.ndarray, PlainValidator(_floats), _AS_LISTS]
Integers = Annotated[np.ndarray, PlainValidator(_integers), _AS_LISTS]


class StoredData(BaseModel):
    """Data that is checked when loaded and never runs code."""

    model_config = ConfigDict(extra="forbid", defer_build=True, allow_inf_nan=False)


class Predictor(Protocol):
    """Anything that gives risks. One made of steps can also explain itself and be saved."""

    def risk(self, X: np.ndarray) -> np.ndarray: ...


class Step(StoredData):
    """A subclass names itself with `kind: Literal["..."]` and is listed in `STEP_KINDS`."""

    holds_rows: ClassVar[bool] = False  # whether it embeds training patients

    @property
    def parameter_count(self) -> int:
        """How many numbers were fitted to the outcome, apart from an intercept."""
        return 0

    def apply(self, X: np.ndarray) -> np.ndarray:
        raise NotImplementedError

    def check(self, width: int) -> int:
        """Check every shape and index for `width` input columns; return the output's width."""
        raise NotImplementedError


def require(condition: object, problem: str) -> None:
    if not condition:
        raise ValueError(problem)


def require_shape(name: str, array: np.ndarray, *shape: int) -> None:
    require(array.shape == shape, f"{name} has shape {array.shape}, expected {shape}")


def require_indices(name: str, array: np.ndarray, stop: int, start: int = 0) -> None:
    require(((array >= start) & (array < stop)).all(), f"{name} lies outside {start} to {stop - 1}")


def apply_steps(steps: Sequence[Step], X: np.ndarray) -> np.ndarray:
    for step in steps:
        X = step.apply(X)
    return X
