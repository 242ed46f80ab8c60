"""What every model does, whether trained or published. Only tables need more than NumPy."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Self, cast

import numpy as np

from cardiorisk.clinical.costs import Costs, read_costs, without_tests
from cardiorisk.cohort.codebook import Codebook
from cardiorisk.cohort.options import ReadingOptions
from cardiorisk.cohort.patients import NewPatients, PatientReader
from cardiorisk.cohort.records import Record, as_record
from cardiorisk.common.errors import InputError
from cardiorisk.common.files import write_files
from cardiorisk.common.findings import Finding
from cardiorisk.common.numerics import expit, logit
from cardiorisk.common.options import option
from cardiorisk.model.assessment import Assessment, UnscoredRow
from cardiorisk.model.description import ModelDescription
from cardiorisk.model.format import to_json
from cardiorisk.model.reading import Reads, Screened, new_intake
from cardiorisk.model.results import Results
from cardiorisk.model.specification import Recalibration, Specification
from cardiorisk.model.threshold import Threshold
from cardiorisk.model.unusable import refuse_unusable_results
from cardiorisk.tables.limits import MAX_UNPACKED

if TYPE_CHECKING:
    import pandas as pd

    from cardiorisk.tables.formats import TableSource
    from cardiorisk.tables.table import Table

_NO_OPTIONS = ReadingOptions()


class Model(ABC):
    """Gives patients a risk, its reasons and the next test.

    `load_model`, `study` and `recalibrate` make one, which is a `TrainedModel` or a
    `PublishedModel`. It can be pickled and copied.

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
    built_in : str
        Its name, if it is a built-in model.
    """

    is_published: ClassVar[bool] = False

    def __init__(self, specification: Specification, costs: Costs | None = None) -> None:
        self.specification, self.local_costs = specification, costs
        self.columns = specification.codebook.columns
        self.reader = PatientReader(specification.codebook, is_published=self.is_published)
        self.path: Path | None = None
        self.built_in = ""

    @property
    def name(self) -> str:
        """A built-in name, a study's folder or a file's name. A whole path could name a person."""
        if self.built_in or self.path is None:
            return self.built_in or self.specification.method
        is_a_study = self.path.name == "model.cardiorisk" and self.path.parent.name
        return self.path.parent.name if is_a_study else self.path.name

    @property
    @abstractmethod
    def population(self) -> str:
        """The patients that the risks hold for, in sentences."""

    @property
    def outcome(self) -> str:
        """What a risk is the risk of."""
        return self.specification.codebook.outcome

    @property
    def prevalence(self) -> float | None:
        """The share with the outcome among the patients that the risks hold for, if known."""
        return self.specification.prevalence

    @property
    def threshold(self) -> float:
        """The risk from which a patient is called positive, and for which tests are planned."""
        return self.specification.threshold.risk

    @property
    def rule_out(self) -> float:
        """The threshold that was set for 95% sensitivity in its study."""
        risk = self.specification.rule_out
        return risk and float(expit(self.specification.recalibrate(logit(risk))))

    @property
    def horizon(self) -> float | None:
        """The time by which a risk holds; None for a yes-or-no outcome."""
        timing = self.specification.codebook.timing
        return timing.horizon if timing else None

    @property
    def longest_horizon(self) -> float | None:
        """The latest that `at_horizon` takes; None if the model has no other horizon."""
        return None

    @property
    def holds_rows(self) -> bool:
        """Whether it embeds training patients' rows, so that its file needs protecting."""
        return False

    @abstractmethod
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
            If a value cannot be read, or the model cannot use it. An equation also raises it for a
            patient outside its population, and where it needs more to give one figure.

        Warns
        -----
        UserWarning
            If the model is no better than chance.
        """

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
        return cast(Assessment, self.assessments(patients)[0])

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
            A table may have any other columns too; a dictionary may only have fields.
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
            An equation adds `form`, `band` and its other outcomes.
        """
        import pandas as pd

        from cardiorisk.model import tables

        if errors not in ("raise", "mark"):
            raise InputError(f"errors is {errors!r}, not 'raise' or 'mark'.", option="errors")
        options = ReadingOptions.of(codebook=codebook, drop=drop)
        model, read = self.at_horizon(horizon)._read_any(patients, options)
        if errors == "raise":
            read.raise_first_error()
        index = patients.index if isinstance(patients, pd.DataFrame) else None
        return tables.result_frame(model.results(read), read, index, errors == "mark")

    def _read_any(self, given: Any, options: ReadingOptions) -> tuple["Model", NewPatients]:
        import pandas as pd

        from cardiorisk.model import tables

        is_frame = isinstance(given, pd.DataFrame)
        if is_frame and (records := tables.as_records(given)):
            return self, self.intake(options).read_table(records)
        if is_frame or isinstance(given, str | Path):
            model, blocks = self.read_file(given, options)
            return model, NewPatients.joined([patients for _, patients in blocks])
        given = [given] if isinstance(given, Mapping | pd.Series) else given
        if not isinstance(given, list | tuple):
            raise InputError(
                "Give patients as a DataFrame, a path, a dictionary or a list of them."
            )
        return self, self.read_records(given, options)

    @abstractmethod
    def assessments(self, patients: NewPatients) -> list[Assessment | UnscoredRow]:
        """Everything about patients who have been read already.

        Parameters
        ----------
        patients : NewPatients

        Returns
        -------
        list of dict
        """

    @abstractmethod
    def results(self, patients: NewPatients) -> Results:
        """The columns of a table of results, for patients who have been read already.

        Parameters
        ----------
        patients : NewPatients

        Returns
        -------
        Results
        """

    def scored_csv(self, table: "Table", patients: NewPatients, header: bool) -> str:
        """A block of a file with its results, each row naming the model that gave them.

        Parameters
        ----------
        table : Table
        patients : NewPatients
        header : bool
            Whether to begin with the columns' names.

        Returns
        -------
        str
        """
        from cardiorisk.model.tables import scored_csv  # loads pandas

        labels = {"risk_of": self.specification.meaning.name, "model": self.name}
        labels["prevalence"] = f"{self.prevalence:.4g}" if self.prevalence else ""
        return scored_csv(self.results(patients), labels, table, patients, header)

    @abstractmethod
    def log_odds(self, X: np.ndarray) -> np.ndarray:
        """Score patients who have been read already.

        Parameters
        ----------
        X : ndarray of shape (patients, columns)
            A category is its position, and NaN is unknown.

        Returns
        -------
        ndarray of shape (patients,)
            NaN where an equation gives no single risk.
        """

    def intake(self, options: ReadingOptions = _NO_OPTIONS) -> Reads:
        """A reader of one source of patients, which marks those whom the model must refuse.

        Parameters
        ----------
        options : ReadingOptions, optional

        Returns
        -------
        Reads
        """
        return Screened(new_intake(self.reader, options), self._screen)

    def _screen(self, patients: NewPatients) -> NewPatients:
        refuse_unusable_results(patients, self.columns)
        return patients

    def suited_to(
        self, table: "Table", options: ReadingOptions = _NO_OPTIONS
    ) -> tuple["Model", list[Finding]]:
        """The model that is to score a table: this one, unless nobody chose it.

        Parameters
        ----------
        table : Table
            Its first block.
        options : ReadingOptions, optional

        Returns
        -------
        model : Model
        findings : list of Finding
            Why it is another.
        """
        return self, []

    def read_records(
        self, records: Sequence[Record], options: ReadingOptions = _NO_OPTIONS
    ) -> NewPatients:
        """Read records, in which a name that is no field is an error.

        Parameters
        ----------
        records : list of dict
        options : ReadingOptions, optional

        Returns
        -------
        NewPatients
            Their matrix, with each row's errors and warnings.
        """
        return self.intake(options).read_records([as_record(each) for each in records])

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
        return self.intake(options).read_table(table)

    def read_file(
        self,
        source: "TableSource",
        options: ReadingOptions = _NO_OPTIONS,
        most_bytes: int = MAX_UNPACKED,
    ) -> tuple["Model", Iterator[tuple["Table", NewPatients]]]:
        """Read a file block by block, so that it need not fit in memory.

        Parameters
        ----------
        source : path, built-in name or bytes
        options : ReadingOptions, optional
        most_bytes : int, optional
            The limit on an archive's unpacked size.

        Returns
        -------
        model : Model
            As `suited_to` chooses it.
        blocks : iterator of (Table, NewPatients)
        """
        from cardiorisk.model.tables import blocks_of, read_in_blocks  # loads pandas

        first, blocks = blocks_of(source, options.sheet, most_bytes)
        model, findings = self.suited_to(first, options)
        return model, read_in_blocks(model.intake(options), blocks, findings)

    def with_costs(self, path: str | Path | None) -> Self:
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

    def with_costs_of(self, other: "Model") -> Self:
        """Take another model's local prices, harms and unavailable tests.

        Parameters
        ----------
        other : Model

        Returns
        -------
        Model
        """
        return self._copy(self.specification, other.local_costs)

    def without_tests(self, names: str | Sequence[str]) -> Self:
        """Advise none of these tests, since they cannot be done.

        Parameters
        ----------
        names : str or list of str
            Such as "ct_angiography". A text may hold several, with commas between.

        Returns
        -------
        Model
        """
        words = ",".join([names] if isinstance(names, str) else names).split(",")
        if not (tests := [each.strip() for each in words if each.strip()]):
            return self
        costs = without_tests(self.local_costs or Costs(), tests, self.describe()["tests"])
        return self._copy(self.specification, costs)

    def recalibrated(
        self, line: Recalibration, local: Codebook | None = None, threshold: Threshold | None = None
    ) -> Self:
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
        return self._copy(old.model_copy(update=changes), self.local_costs)

    @abstractmethod
    def at_horizon(self, horizon: float | None) -> Self:
        """Give a time-to-event model's risks by another time.

        Parameters
        ----------
        horizon : float or None
            In the unit of its study, up to `longest_horizon`; None changes nothing.

        Returns
        -------
        Model
        """

    def at_prevalence(self, prevalence: float | None) -> Self:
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
        if self.prevalence is None:
            raise InputError(
                f"{self.name} has no published prevalence to move from, so it cannot take "
                f"{option('prevalence')}. Recalibrate it on local patients' outcomes instead.",
                option="prevalence",
            )
        return self.recalibrated(
            Recalibration(
                intercept=logit(prevalence) - logit(self.prevalence),
                slope=1,
                covariance=np.zeros((2, 2)),
                prevalence=prevalence,
                source=f"a stated prevalence of {100 * prevalence:.3g}%",
            )
        )

    def _copy(self, specification: Specification, costs: Costs | None) -> Self:
        copy = type(self)(specification, costs)
        copy.path, copy.built_in = self.path, self.built_in
        if copy.columns is self.columns:
            copy.reader = self.reader  # with the headers that it has matched
        return copy

    @abstractmethod
    def describe(self) -> ModelDescription:
        """The fields, their units, the population and the equation.

        Returns
        -------
        ModelDescription
            A dictionary, as `cardiorisk describe --json` gives it.
        """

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
        state = {"path": self.path, "built_in": self.built_in}
        return type(self), (self.specification, self.local_costs), state

    @abstractmethod
    def _printed(self) -> list[str]:
        """The arithmetic, before any recalibration."""

    def __str__(self) -> str:
        specification = self.specification
        return "\n".join(
            [
                f"{specification.method}: the risk of {specification.meaning.name}",
                self.population,
                *self._printed(),
                *(
                    f"then the log-odds becomes {line.intercept:+.4f} + {line.slope:.4f} * log-odds"
                    for line in specification.recalibrations
                ),
            ]
        )
