"""Tables for benchmarks: simulated ones, and the real ones that may lie beside the checkout."""

import os
import re
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit

import cardiorisk as cr
from cardiorisk.clinical.effects import EFFECTS
from cardiorisk.clinical.fields import FIELDS
from cardiorisk.cohort.cohort import Cohort

SHARED = Path(os.environ.get("BENCHMARK_DATA", Path(__file__).resolve().parents[2] / "shared/data"))
OTHER = {
    name: SHARED / "other" / file
    for name, file in {
        "Framingham": "framingham.csv",
        "cardio_train": "cardio_train.csv",
        "BRFSS": "brfss_2015.csv.zip",
    }.items()
    if (SHARED / "other" / file).exists()
}


class RealCohort(NamedTuple):
    file: str
    outcome: str  # the file's column; any value above 0 is an event
    meaning: str  # the outcome in words, as its owner would name it
    predictors: str = ".*"  # a pattern of the columns known at baseline
    male_is_zero: str = ""  # the column that codes sex so
    chose_constants: bool = True


REAL = {
    "acath": RealCohort(
        "acath.csv", "sigdz", "coronary_disease", "sex|age|cad.dur|choleste", "sex", False
    ),
    "stroke": RealCohort("stroke.csv", "stroke", "had_stroke", "(?!id$).*", chose_constants=False),
    "whas500": RealCohort(
        "whas500.csv",
        "fstat",
        "death",
        "age|gender|hr|sysbp|diasbp|bmi|cvd|afb|sho|chf|av3|miord|mitype",
        "gender",
        False,
    ),
    "evans": RealCohort("evans.csv", "chd", "chd", "(?!id$).*"),
    "infarction": RealCohort(
        "infarction.csv", "LET_IS", "death", r"(?!ID$|(R_AB|NA_R|NOT_NA)_\d_n).*"
    ),
    "Framingham": RealCohort("framingham.csv", "TenYearCHD", "TenYearCHD"),
    "cardio_train": RealCohort("cardio_train.csv", "cardio", "cardio", "(?!id$).*"),
    "BRFSS": RealCohort("brfss_2015.csv.zip", "HeartDiseaseorAttack", "heart_disease"),
}
FIRST_LATER_COLUMN = "FIBR_PREDS"  # of infarction; it and those after it are outcomes


def real_cohort(name: str) -> Cohort:
    """Its baseline columns, read as any user's table is."""
    about = REAL[name]
    separator = {"evans": r"\s+", "cardio_train": ";"}.get(name, ",")
    whole = pd.read_csv(SHARED / "other" / about.file, sep=separator)
    before = takewhile(lambda column: column != FIRST_LATER_COLUMN, whole)
    kept = [
        each for each in before if each != about.outcome and re.fullmatch(about.predictors, each)
    ]
    table = whole[kept].copy()
    if about.male_is_zero:
        table[about.male_is_zero] = table[about.male_is_zero].map({0: "male", 1: "female"})
    table[about.meaning] = (whole[about.outcome] > 0).astype(int)
    return cr.load(table, target=about.meaning, keep=kept)


def clinic(
    rows: int, seed: int, noise_columns: int = 0, surprise: float = 0.5, against: float = 0.0
) -> pd.DataFrame:
    """A simulated chest-pain clinic. Each field's effect is the expected one times a random
    factor whose log has the standard deviation `surprise`, reversed with probability `against`."""
    rng = np.random.default_rng(seed)
    factors = dict(zip(FIELDS, rng.lognormal(-0.2, surprise, len(FIELDS)), strict=True))
    severity = rng.normal(size=rows)

    def around(mean, spread, loading):
        return mean + spread * (
            loading * severity + rng.normal(size=rows) * (1 - loading**2) ** 0.5
        )

    def graded(loading, *cuts):
        return np.digitize(around(0, 1, loading), cuts)

    values = {
        "age": around(58, 10, 0.3).clip(25, 90).round(),
        "sex": graded(0.2, -0.3),
        "angina_criteria": graded(0.5, -1.2, -0.4, 0.3),
        "resting_bp": around(134, 18, 0.15).clip(85, 220).round(),
        "cholesterol": around(215, 42, 0.1).clip(100, 480).round(),
        "high_fasting_sugar": graded(0.1, 1),
        "resting_ecg": graded(0.15, 0.3, 1),
        "max_heart_rate": around(145, 22, -0.5).clip(70, 205).round(),
        "exercise_angina": graded(0.6, 0.5),
        "st_depression": around(0.7, 1.2, 0.6).clip(0, 6).round(1),
        "st_slope": graded(0.6, 0, 1.4),
        "vessels": graded(0.5, 0.1, 0.8, 1.5),
        "thallium": graded(0.6, 0.1, 0.35),
    }
    if against:
        factors = {
            name: -each if rng.random() < against else each for name, each in factors.items()
        }
    log_odds = sum(factors[name] * EFFECTS[name].at(each) for name, each in values.items())
    table = pd.DataFrame(
        {
            name: np.array(FIELDS[name].categories)[each] if FIELDS[name].categories else each
            for name, each in values.items()
        }
        | {f"marker_{at}": around(0, 1, 0.1).round(2) for at in range(noise_columns)}
    )
    return table.assign(disease=rng.binomial(1, expit(log_odds - log_odds.mean() - 0.3)))


def crossed(rows: int) -> pd.DataFrame:
    """A table in which each effect depends on other columns, so that a tree must grow deep."""
    rng = np.random.default_rng(0)
    numbers, codes = rng.normal(size=(rows, 6)).round(2), rng.integers(3, size=(rows, 7))
    log_odds = sum(
        1.5 * (codes[:, at] - 0.8) * (numbers[:, at] if at < 4 else codes[:, at + 1] - 1)
        for at in range(6)
    )
    table = (
        pd.DataFrame(numbers).add_prefix("x").join(pd.DataFrame(codes.astype(str)).add_prefix("c"))
    )
    return table.assign(y=rng.binomial(1, expit(log_odds)).astype(str))
