"""Tables for benchmarks: simulated ones, and the real ones that may lie beside the checkout."""

from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit

from cardiorisk.clinical.effects import EFFECTS
from cardiorisk.clinical.fields import FIELDS

SHARED = Path(__file__).resolve().parents[2] / "shared" / "data"
OTHER = {
    name: SHARED / "other" / file
    for name, file in {
        "Framingham": "framingham.csv",
        "cardio_train": "cardio_train.csv",
        "BRFSS": "brfss_2015.csv.zip",
    }.items()
    if (SHARED / "other" / file).exists()
}


def clinic(rows: int, seed: int, noise_columns: int = 0, surprise: float = 0.5) -> pd.DataFrame:
    """A simulated chest-pain clinic. Each field's effect is the expected one times a random
    factor whose log has the standard deviation `surprise`."""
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
