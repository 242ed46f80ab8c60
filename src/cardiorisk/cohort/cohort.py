"""A table of patients, read and audited."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from cardiorisk.clinical.setting import Setting
from cardiorisk.cohort.codebook import Codebook, Column
from cardiorisk.cohort.outcome import Outcome
from cardiorisk.common.findings import Finding


@dataclass(repr=False, eq=False)
class Cohort:
    """Predictors, outcomes and what the audit found."""

    X: pd.DataFrame  # float and `category` columns, as `codebook.columns` lists them
    y: pd.Series  # 1 for disease
    codebook: Codebook
    name: str  # a built-in name or a file's name, without its folder
    rows: np.ndarray  # each patient's data row in the source, from 0
    public_rows: np.ndarray  # each patient's position in `uci`, or -1
    site: pd.Series | None = None
    patient_id: pd.Series | None = None
    findings: list[Finding] = field(default_factory=list)
    population: str = ""  # who these patients are, where that is known
    setting: Setting = "unstated"
    inputs: tuple[Path, ...] = ()  # the files that were read
    options: dict[str, object] = field(default_factory=dict)  # the reading options given

    @property
    def outcome(self) -> Outcome:
        return Outcome(self.y.to_numpy(), self.codebook.outcome)

    @property
    def patients(self) -> int:
        return len(self.y)

    @property
    def events(self) -> int:
        return self.outcome.events

    @cached_property
    def matrix(self) -> np.ndarray:
        """`X` as floats: a category is its position, and NaN is missing."""
        columns = [
            values.cat.codes.where(values.notna()) if values.dtype == "category" else values
            for _, values in self.X.items()
        ]
        return np.column_stack(columns).astype(float, copy=False)

    @property
    def public_patients(self) -> list[int]:
        return sorted(set(self.public_rows.tolist()) - {-1})

    def summary(self) -> dict[str, object]:
        return {
            "name": self.name,
            "patients": self.patients,
            "events": self.events,
            "outcome": self.codebook.outcome,
            "population": self.population,
            "findings": [finding.to_dict() for finding in self.findings],
        }

    def __repr__(self) -> str:
        return (
            f"<Cohort {self.name}: {self.outcome.tally()}, "
            f"{self.X.shape[1]} predictors, {len(self.findings)} findings>"
        )


def frame_of(matrix: np.ndarray, columns: list[Column]) -> pd.DataFrame:
    """The inverse of `Cohort.matrix`."""
    return pd.DataFrame(
        {
            column.name: pd.Categorical.from_codes(
                np.nan_to_num(values, nan=-1).astype(int), column.categories
            )
            if column.categories
            else values
            for column, values in zip(columns, matrix.T, strict=True)
        }
    )
