"""A loaded model. It needs NumPy alone; pandas is imported only for tables."""

import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, cast

import numpy as np

from cardiorisk.clinical.costs import Costs, read_costs
from cardiorisk.cohort.codebook import Codebook
from cardiorisk.cohort.options import ReadingOptions
from cardiorisk.cohort.patients import NewPatients, PatientReader
from cardiorisk.cohort.records import Record, as_record
from cardiorisk.common.errors import InputError
from cardiorisk.common.files import write_files
from cardiorisk.common.numerics import expit, logit
from cardiorisk.model.assessment import NO_BETTER_THAN_CHANCE, Assessment, assessments
from cardiorisk.model.description import ModelDescription, describe, in_full
from cardiorisk.model.format import to_json
from cardiorisk.model.horizons import at_horizon, longest_horizon
from cardiorisk.model.reading import new_intake
from cardiorisk.model.scoring import RiskEngine
from cardiorisk.model.specification import Recalibration, Specification
from cardiorisk.model.threshold import Threshold
from cardiorisk.tables.limits import MAX_UNPACKED

if TYPE_CHECKING:
    import pandas as pd

    from cardiorisk.tables.formats import TableSource
    from cardiorisk.tables.table import Table

_NO_OPTIONS = ReadingOptions()


class Model:
    """Gives patients a risk, its interval, its reasons and the next test worth doing.

    `load_model`, `study` and `recalibrate` make one. It can be pickled and copied.

    Parameters
    ----------
    specification : Specification
        What a model file holds.
    costs : Costs, optional
        The tests' prices and the harms of wrong diagnoses, if not the default ones.

    Attributes
    ----------
    columns : list of Column
        The predictors, in the order of a matrix of patients.
    path : Path or None
        The file that it was loaded from.
    """

    def __init__(self, specification: Specification, costs: Costs | None = None) -> None:
        self.specification = specification
        self.columns = specification.codebook.columns
        self.engine = RiskEngine(specification, costs)
        self.reader = PatientReader(specification.codebook)
        self.path: Path | None = None

    @property
    def outcome(self) -> str:
        """What a risk is the risk of."""
        return self.specification.codebook.outcome

    @property
    def prevalence(self) -> float:
        """The share with the outcome among the patients that the risks hold for."""
        return self.specification.prevalence

    @property
    def threshold(self) -> float:
        """The risk from which a patient is called positive, and for which tests are planned."""
        return self.specification.threshold.risk

    @property
    def rule_out(self) -> float:
        """The threshold that was set for 95% sensitivity in its study."""
        risk = self.specification.rule_out
        return risk and float(expit(self.engine.recalibrate(logit(risk))))

    @property
    def horizon(self) -> float | None:
        """The time by which a risk holds; None for a yes-or-no outcome."""
        timing = self.specification.codebook.timing
        return timing.horizon if timing else None

    @property
    def longest_horizon(self) -> float | None:
        """The latest that `at_horizon` takes; None if the model has no other horizon."""
        return longest_horizon(self.specification)

    @property
    def holds_rows(self) -> bool:
        """Whether it embeds training patients' rows, so that its file needs protecting."""
        return self.engine.pipeline.holds_rows

    def risk(self, patient: Record) -> float:
        """One patient's risk and nothing else, which is the fastest way to get it.

        Parameters
        ----------
        patient : dict or Series
            From field to value. Leave out what is not known.

        Returns
        -------
        float
            The probability of `outcome`.

        Raises
        ------
        InputError
            If a value cannot be read, or the model has no such field.

        Warns
        -----
        UserWarning
            If the model is no better than chance.
        """
        if not self.specification.beats_chance:
            warnings.warn(NO_BETTER_THAN_CHANCE, stacklevel=2)
        patients = self.read_records([patient])
        patients.raise_first_error()
        return float(expit(self.engine.log_odds(patients.matrix)[0]))

    def assess(self, patient: Record) -> Assessment:
        """Everything about one patient.

        Parameters
        ----------
        patient : dict or Series
            As for `risk`.

        Returns
        -------
        Assessment
            A dictionary, as `cardiorisk predict --json` gives it.
        """
        patients = self.read_records([patient])
        patients.raise_first_error()
        return cast(Assessment, assessments(self.engine, patients)[0])

    def predict(
        self,
        patients: "pd.DataFrame | Record | Sequence[Record] | str | Path",
        *,
        codebook: str | Path | None = None,
        drop: str | Sequence[str] = (),
        errors: Literal["raise", "mark"] = "raise",
        horizon: float | None = None,
    ) -> "pd.DataFrame":
        """Score any number of patients.

        Parameters
        ----------
        patients : DataFrame, path, dict or list of dict
            A table may have columns that the model does not use; a dictionary may not.
        codebook : path, optional
            A TOML file that explains columns and codes.
        drop : str or list of str, optional
            Columns to leave out.
        errors : {"raise", "mark"}
            Whether a row that cannot be read raises `InputError`, or gets no risk and has its
            reason in a further column, `error`.
        horizon : float, optional
            As in `at_horizon`.

        Returns
        -------
        DataFrame
            A row for each patient: `risk`, `low`, `high`, `next_test`, `missing` and `warnings`.
        """
        from cardiorisk.model import tables  # loads pandas

        if errors not in ("raise", "mark"):
            raise InputError(f"errors is {errors!r}, not 'raise' or 'mark'.", option="errors")
        options = ReadingOptions.of(codebook=codebook, drop=drop)
        read, index = tables.read_any(new_intake(self.reader, options), patients)
        if errors == "raise":
            read.raise_first_error()
        engine = self.at_horizon(horizon).engine
        return tables.result_frame(engine, read, index, with_errors=errors == "mark")

    def log_odds(self, X: np.ndarray) -> np.ndarray:
        """Score patients who have been read already.

        Parameters
        ----------
        X : ndarray of shape (patients, columns)
            A category is its position, and NaN is unknown.

        Returns
        -------
        ndarray of shape (patients,)
        """
        return self.engine.log_odds(X)

    def read_records(
        self, records: Sequence[Record], options: ReadingOptions = _NO_OPTIONS
    ) -> NewPatients:
        """Read records, in which a name that the model does not use is an error.

        Parameters
        ----------
        records : list of dict
        options : ReadingOptions, optional

        Returns
        -------
        NewPatients
            Their matrix, with each row's errors and warnings.
        """
        return new_intake(self.reader, options).read_records([as_record(each) for each in records])

    def read_table(self, table: "Table", options: ReadingOptions = _NO_OPTIONS) -> NewPatients:
        """Read a whole table, which may have other columns too.

        Parameters
        ----------
        table : Table
        options : ReadingOptions, optional

        Returns
        -------
        NewPatients
        """
        return new_intake(self.reader, options).read_table(table)

    def read_file(
        self,
        source: "TableSource",
        options: ReadingOptions = _NO_OPTIONS,
        most_bytes: int = MAX_UNPACKED,
    ) -> Iterator[tuple["Table", NewPatients]]:
        """Read a file block by block, so that it need not fit in memory.

        Parameters
        ----------
        source : path, built-in name or bytes
        options : ReadingOptions, optional
        most_bytes : int, optional
            The limit on an archive's unpacked size.

        Returns
        -------
        iterator of (Table, NewPatients)
        """
        from cardiorisk.model.tables import read_in_blocks  # loads pandas

        return read_in_blocks(new_intake(self.reader, options), source, options.sheet, most_bytes)

    def with_costs(self, path: str | Path | None) -> "Model":
        """Plan tests by local prices and harms.

        Parameters
        ----------
        path : path or None
            A TOML file of costs; None changes nothing.

        Returns
        -------
        Model
        """
        if path is None:
            return self
        return self._copy(self.specification, read_costs(path, self.columns))

    def recalibrated(
        self, line: Recalibration, local: Codebook | None = None, threshold: Threshold | None = None
    ) -> "Model":
        """Pass the log-odds through a further line.

        Parameters
        ----------
        line : Recalibration
        local : Codebook, optional
            Of the patients whose outcome the risks are then of.
        threshold : Threshold, optional
            By default it stays, unless it was the prevalence, which it then follows.

        Returns
        -------
        Model
        """
        old = self.specification
        changes = {
            "recalibrations": [*old.recalibrations, line],
            "threshold": threshold or old.threshold.at_prevalence(line.prevalence),
            "codebook": old.codebook.with_outcome_of(local) if local else old.codebook,
        }
        return self._copy(old.model_copy(update=changes), self.engine.local_costs)

    def at_horizon(self, horizon: float | None) -> "Model":
        """Give a time-to-event model's risks by another time.

        Parameters
        ----------
        horizon : float or None
            In the unit of its study, up to `longest_horizon`; None changes nothing.

        Returns
        -------
        Model
        """
        if horizon is None:
            return self
        moved = self._copy(at_horizon(self.specification, horizon), self.engine.local_costs)
        moved.reader = self.reader
        return moved

    def at_prevalence(self, prevalence: float | None) -> "Model":
        """Move the intercept to patients among whom the outcome is more or less common.

        Parameters
        ----------
        prevalence : float or None
            Their share with the outcome, above 0 and below 1; None changes nothing.

        Returns
        -------
        Model
        """
        if prevalence is None:
            return self
        if not 0 < prevalence < 1:
            raise InputError(
                f"The prevalence is {prevalence:g}; expected a fraction above 0 and below 1, "
                "such as 0.15 for 15%.",
                option="prevalence",
            )
        moved = self.recalibrated(
            Recalibration(
                intercept=logit(prevalence) - logit(self.prevalence),
                slope=1,
                covariance=np.zeros((2, 2)),
                prevalence=prevalence,
                source=f"a stated prevalence of {100 * prevalence:.3g}%",
            )
        )
        # What these two have worked out holds at any prevalence.
        moved.reader = self.reader
        if moved.threshold == self.threshold:
            moved.engine.planner = self.engine.planner
        return moved

    def _copy(self, specification: Specification, costs: Costs | None) -> "Model":
        copy = Model(specification, costs)
        copy.path = self.path
        return copy

    def describe(self) -> ModelDescription:
        """The fields, their units, the training population and the equation.

        Returns
        -------
        ModelDescription
            A dictionary, as `cardiorisk describe --json` gives it.
        """
        return describe(self.engine)

    def to_json(self) -> str:
        """The model as its file holds it.

        Returns
        -------
        str
        """
        return to_json(self.specification)

    def save(self, path: str | Path) -> None:
        """Write the model file, whole or not at all. Local costs are not part of it.

        Parameters
        ----------
        path : path
            By custom it ends in `.cardiorisk`.
        """
        write_files({Path(path): self.to_json()})

    def __reduce__(self) -> tuple[Any, ...]:
        # The planner's and the reader's caches are left behind.
        return Model, (self.specification, self.engine.local_costs), {"path": self.path}

    def __str__(self) -> str:
        return in_full(self.engine)

    def __repr__(self) -> str:
        method, origin = self.specification.method, self.specification.origin
        return f"<Model {method}, from {origin.patients:,} patients of {origin.name}>"
