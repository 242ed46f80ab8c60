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
    """Predictors, outcomes and what the audit found. `cardiorisk.load` makes one.

    Attributes
    ----------
    X : DataFrame
        The predictors, as float and `category` columns in the order of `codebook.columns`.
    y : Series of int
        1 for each patient with disease, and 0 for the rest.
    codebook : Codebook
        How the file's columns and codes were read.
    name : str
        A built-in name, or a file's name without its folder.
    rows : ndarray of int
        Each patient's data row in the source, from 0.
    public_rows : ndarray of int
        Each patient's position in the built-in cohort `uci`, or -1.
    site : Series or None
        Each patient's hospital, if there is more than one.
    patient_id : Series or None
        The id that ties one patient's rows together, if the table has one.
    findings : list of Finding
        What the audit saw and did.
    population : str
        Who these patients are, where that is known.
    setting : str
        The clinical setting that they come from, or "unstated".
    inputs : tuple of Path
        The files that were read.
    options : dict
        The reading options that were given.
    """

    X: pd.DataFrame
    y: pd.Series
    codebook: Codebook
    name: str
    rows: np.ndarray
    public_rows: np.ndarray
    site: pd.Series | None = None
    patient_id: pd.Series | None = None
    findings: list[Finding] = field(default_factory=list)
    population: str = ""
    setting: Setting = "unstated"
    inputs: tuple[Path, ...] = ()
    options: dict[str, object] = field(default_factory=dict)

    @property
    def outcome(self) -> Outcome:
        """`y` together with what it means."""
        return Outcome(self.y.to_numpy(), self.codebook.outcome)

    @property
    def patients(self) -> int:
        """The number of rows in `X`."""
        return len(self.y)

    @property
    def events(self) -> int:
        """The number of patients with disease."""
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
        """The positions in `uci` of the public patients who are here, each once and in order."""
        return sorted(set(self.public_rows.tolist()) - {-1})

    def summary(self) -> dict[str, object]:
        """Describe the cohort in plain values that JSON can hold.

        Returns
        -------
        dict
            `name`, `patients`, `events`, `outcome`, `population` and `findings`.
        """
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
