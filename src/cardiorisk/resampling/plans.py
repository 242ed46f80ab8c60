"""How a study splits its patients."""

from dataclasses import dataclass

import numpy as np

from cardiorisk.cohort.cohort import Cohort
from cardiorisk.common.errors import InputError
from cardiorisk.common.wording import counted
from cardiorisk.estimators.folds import assign_folds, patient_groups
from cardiorisk.estimators.sample import Sample
from cardiorisk.methods.registry import LONG_FROM
from cardiorisk.methods.training import FitOptions, Training

FEWEST_OF_AN_OUTCOME = 5
MOST_FOLDS, MOST_REPEATS = 100, 100


@dataclass
class Data:
    """A cohort as the arrays that workers need."""

    sample: Sample
    fields: tuple[str, ...]
    effort: FitOptions

    @classmethod
    def of(cls, cohort: Cohort, effort: FitOptions) -> "Data":
        columns = cohort.codebook.columns
        ids = None if cohort.patient_id is None else cohort.patient_id.to_numpy()
        sample = Sample(
            X=cohort.matrix,
            y=cohort.y.to_numpy(),
            levels=np.array([len(column.categories) for column in columns]),
            groups=patient_groups(cohort.matrix, ids),
            site=None if cohort.site is None else cohort.site.cat.codes.to_numpy(dtype=int),
        )
        return cls(sample, cohort.codebook.fields, effort)

    def training(self, rows: np.ndarray | None = None) -> Training:
        sample = self.sample if rows is None else self.sample.rows(rows)
        return Training(sample, self.fields, self.effort)


@dataclass
class SplitPlan:
    fold: np.ndarray  # each patient's, a row per repeat
    notes: list[str]  # how the protocol was adapted

    @property
    def folds(self) -> int:
        return int(self.fold.max()) + 1

    def tests(self) -> list[np.ndarray]:
        return [np.flatnonzero(row == number) for row in self.fold for number in range(self.folds)]


def make_splits(data: Data, folds: int | None, repeats: int) -> SplitPlan:
    sample, notes = data.sample, []
    if folds is not None and not 2 <= folds <= MOST_FOLDS:
        raise InputError(f"--folds is {folds}; expected 2 to {MOST_FOLDS}.")
    if not 1 <= repeats <= MOST_REPEATS:
        raise InputError(f"--repeats is {repeats}; expected 1 to {MOST_REPEATS}.")
    groups = sample.group_codes
    healthy, sick = (len(np.unique(groups[sample.y == outcome])) for outcome in (0, 1))
    if min(healthy, sick) < FEWEST_OF_AN_OUTCOME:
        raise InputError(
            f"A study needs at least {FEWEST_OF_AN_OUTCOME} distinct patients with disease and "
            f"{FEWEST_OF_AN_OUTCOME} without, and this table has {sick:,} with and {healthy:,} "
            "without (rows with identical predictors count once). If that is a surprise, check "
            "--target and --positive."
        )
    wanted = folds or (5 if data.effort.quick or len(sample) > 2000 else 10)
    if min(healthy, sick) < wanted:
        wanted = min(healthy, sick)
        notes.append(f"There are {counted(wanted, 'fold')}, so that each can hold both outcomes.")
    elif folds is None and len(sample) > 2000:
        notes.append("With over 2,000 patients, 5 folds and lighter tuning are enough.")
    training_rows = len(sample) * (wanted - 1) // wanted
    if training_rows > 1000:
        notes.append("Above 1,000 rows the SVM is a least-squares one on 250 landmark patients.")
    if training_rows >= LONG_FROM:
        notes.append(
            "Settings and calibration come from one held-back part of about 10,000 rows at most. "
            "Neighbour methods store 5,000 rows, the SVM learns from 30,000, each tree and each "
            "reducer from 10,000, and AdaBoost from a sample that depends on the columns."
        )
    rng = np.random.default_rng(data.effort.seed)
    fold = [assign_folds(sample.y, wanted, rng, groups, sample.site) for _ in range(repeats)]
    return SplitPlan(np.array(fold), notes)
