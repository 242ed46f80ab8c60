"""A loaded model. It needs NumPy alone; pandas is imported only for tables."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from cardiorisk.clinical.costs import Costs, read_costs
from cardiorisk.cohort.patients import NewPatients, PatientReader
from cardiorisk.common.errors import InputError
from cardiorisk.common.numerics import Z, expit, logit
from cardiorisk.common.wording import counted
from cardiorisk.model import explaining
from cardiorisk.model.contents import Contents, Recalibration
from cardiorisk.model.planner import Planner
from cardiorisk.predictors.additive import Additive
from cardiorisk.predictors.base import apply_steps

if TYPE_CHECKING:
    import pandas as pd

Record = Mapping[str, object]


@dataclass
class Estimates:
    log_odds: np.ndarray
    low: np.ndarray  # risks; NaN where the model has no interval
    high: np.ndarray
    contributions: np.ndarray | None

    @property
    def risk(self) -> np.ndarray:
        return expit(self.log_odds)


class Model:
    """Gives patients a risk, its interval, its reasons and the next test worth doing."""

    def __init__(self, contents: Contents, costs: Costs | None = None) -> None:
        self.contents = contents
        self.columns = contents.codebook.columns
        self.reader = PatientReader(contents.codebook)
        self.path: Path | None = None
        self._costs = costs
        only = contents.steps[0]
        self.additive = only if isinstance(only, Additive) and len(contents.steps) == 1 else None

    @property
    def outcome(self) -> str:
        """What a risk is the risk of."""
        return self.contents.codebook.outcome

    @property
    def prevalence(self) -> float:
        """The share with disease in the setting that the risks hold for."""
        moves = self.contents.recalibrations
        return moves[-1].prevalence if moves else self.contents.origin.prevalence

    @property
    def rule_out(self) -> float:
        """The threshold that had 95% sensitivity in training."""
        return float(expit(self._moved(logit(self.contents.rule_out))))

    @property
    def holds_rows(self) -> bool:
        return any(step.holds_rows for step in self.contents.steps)

    @cached_property
    def costs(self) -> Costs:
        return self._costs or Costs()

    @cached_property
    def planner(self) -> Planner | None:
        guide = self.additive or self.contents.guide
        return None if guide is None else Planner(guide, self.columns, self.costs)

    @cached_property
    def baseline(self) -> float:
        """The log-odds when nothing is known. With the contributions, it sums to a patient's."""
        return float(self.log_odds(np.full((1, len(self.columns)), np.nan))[0])

    @cached_property
    def _familiar(self) -> np.ndarray:
        everything, nothing = (-np.inf, np.inf), (np.inf, -np.inf)
        profiles = self.contents.origin.profiles
        return np.array(
            [each.range or (everything if each.measured else nothing) for each in profiles]
        ).T

    def unfamiliar(self, X: np.ndarray) -> np.ndarray:
        """Marks the values that the training patients give little or no experience of."""
        marked = (self._familiar[0] > X) | (self._familiar[1] < X)
        for at, profile in enumerate(self.contents.origin.profiles):
            if profile.rare:
                marked[:, at] |= np.isin(X[:, at], profile.rare)
        return marked

    def log_odds(self, X: np.ndarray) -> np.ndarray:
        return self._moved(apply_steps(self.contents.steps, X)[:, 0])

    def _moved(self, log_odds: np.ndarray) -> np.ndarray:
        for line in self.contents.recalibrations:
            log_odds = line.intercept + line.slope * log_odds
        return log_odds

    def estimate(self, X: np.ndarray, reasons: bool = False) -> Estimates:
        contents, contributions = self.contents, None
        if self.additive:
            log_odds, error, contributions = self.additive.explain(X, reasons)
            below = above = Z * error
        else:
            log_odds = apply_steps(contents.steps, X)[:, 0]
            below = above = np.full(len(X), np.nan)
            if contents.held_out_line:
                below, above = explaining.held_out_reach(contents.held_out_line, log_odds)
            if reasons:
                contributions = explaining.shapley(contents.steps, X)
        for line in contents.recalibrations:
            own = Z * np.sqrt(explaining.line_variance(line, log_odds))
            below, above = np.hypot(line.slope * below, own), np.hypot(line.slope * above, own)
            log_odds = line.intercept + line.slope * log_odds
            contributions = None if contributions is None else line.slope * contributions
        return Estimates(log_odds, expit(log_odds - below), expit(log_odds + above), contributions)

    def risk(self, patient: Record) -> float:
        """One patient's risk and nothing else, which is the fastest way to get it."""
        patients = self.read([patient])
        raise_first_error(patients)
        return float(expit(self.log_odds(patients.matrix)[0]))

    def assess(self, patient: Record) -> dict[str, Any]:
        """Everything about one patient, as `cardiorisk predict --json` gives it."""
        from cardiorisk.model.assessment import assessments

        patients = self.read([patient])
        raise_first_error(patients)
        return assessments(self, patients)[0]

    def predict(
        self,
        patients: "pd.DataFrame | Record | Sequence[Record] | str | Path",
        *,
        codebook: str | Path | None = None,
        errors: Literal["raise", "mark"] = "raise",
    ) -> "pd.DataFrame":
        """A row for each patient: `risk`, `low`, `high`, `next_test`, `missing` and `warnings`.

        A row that cannot be read raises `InputError`. With `errors="mark"` it gets no risk, and
        its reason in a further column, `error`.
        """
        from cardiorisk.model.tables import predict_table

        return predict_table(self, patients, codebook, errors)

    def read(self, records: Sequence[Record], codebook: str | Path | None = None) -> NewPatients:
        """Records as a matrix. A name that the model does not use is an error."""
        records = [_as_record(each) for each in records]
        patients = self.reader.read_records(records, strict=True)
        if codebook is None and not any(len(records[row]) > 5 for row in patients.errors):
            return patients
        from cardiorisk.model.tables import read_as_table

        # Only a table's reader can use a codebook, or see that these are public patients.
        return read_as_table(self, records, codebook, patients)

    def with_costs(self, path: str | Path | None) -> "Model":
        """This model with local prices, tests and harms from a TOML file."""
        return self if path is None else self._copy(self.contents, read_costs(path, self.columns))

    def recalibrated(self, line: Recalibration, outcome: str = "") -> "Model":
        changes = {
            "recalibrations": [*self.contents.recalibrations, line],
            "codebook": self.contents.codebook.model_copy(
                update={"outcome": outcome or self.outcome}
            ),
        }
        return self._copy(self.contents.model_copy(update=changes), self.costs)

    def at_prevalence(self, prevalence: float | None) -> "Model":
        """This model for a setting in which the given share of patients has disease."""
        if prevalence is None:
            return self
        if not 0 < prevalence < 1:
            raise InputError(
                f"The prevalence is {prevalence:g}; expected a fraction above 0 and below 1, "
                "such as 0.15 for 15%."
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
        moved.planner, moved.reader = self.planner, self.reader  # with what they have worked out
        return moved

    def _copy(self, contents: Contents, costs: Costs) -> "Model":
        copy = Model(contents, costs)
        copy.path = self.path
        return copy

    def describe(self) -> dict[str, Any]:
        """The fields, their units, the training population and the model itself."""
        from cardiorisk.model.description import describe

        return describe(self)

    def save(self, path: str | Path) -> None:
        from cardiorisk.common.files import write_files
        from cardiorisk.model.file import model_text

        write_files({Path(path): model_text(self.contents)})

    def __str__(self) -> str:
        from cardiorisk.model.description import in_full

        return in_full(self)

    def __repr__(self) -> str:
        origin = self.contents.origin
        return f"<Model {self.contents.method}, from {origin.patients:,} patients of {origin.name}>"


def _as_record(patient: Any) -> Record:
    if not hasattr(patient, "items") or getattr(patient, "ndim", 1) != 1:
        raise InputError("Give a patient as a dictionary or a Series, from field to value.")
    return {str(name): value for name, value in patient.items()}


def raise_first_error(patients: NewPatients) -> None:
    if not patients.errors:
        return
    row, more = min(patients.errors), len(patients.errors) - 1
    where = f"Row {row + 1}: " if len(patients.matrix) > 1 else ""
    others = f" {counted(more, 'more row')} cannot be scored either." if more else ""
    raise InputError(f"{where}{patients.error(row)}{others}")
