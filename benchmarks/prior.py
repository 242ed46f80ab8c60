"""How the recommended model's few constants fare against half and double their values.

    python -m benchmarks.prior

It uses simulated clinics and the population cohorts, and never the built-in patients.
"""

from unittest.mock import patch

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

import cardiorisk as cr
from benchmarks.cohorts import OTHER, clinic
from cardiorisk.estimators.additive import prior
from cardiorisk.estimators.sample import balanced_subset
from cardiorisk.methods.options import FitOptions
from cardiorisk.methods.registry import parse_method
from cardiorisk.methods.training import TrainingSet
from cardiorisk.metrics.losses import log_losses

CONSTANTS = (
    "SHARED_FACTOR_SD",
    "FIELD_FACTOR_SD",
    "LEAST_EFFECT_SD",
    "UNKNOWN_SLOPE_SD",
    "BEND_SD",
    "ASIDE_FACTOR_SD",
    "CONTRAST_SD",
)
SIZES = (100, 300, 1000)
DRAWS = 12


def trials():
    rng = np.random.default_rng(0)
    real = {name: TrainingSet.of(cr.load(path), FitOptions()) for name, path in OTHER.items()}
    for draw in range(DRAWS):
        simulated = TrainingSet.of(cr.load(clinic(5000, draw, noise_columns=4)), FitOptions())
        for name, data in (real | {"simulated": simulated}).items():
            for size in SIZES:
                train = balanced_subset(data.sample.y, size, rng)
                test = np.setdiff1d(balanced_subset(data.sample.y, 4000, rng), train)
                yield name, data.rows(train), data.sample.rows(test)


def main():
    cases = list(trials())

    def loss(method="recommended"):
        losses = [
            (
                name,
                log_losses(parse_method(method).fit(training).pipeline.risk(test.X), test.y).mean(),
            )
            for name, training, test in cases
        ]
        return pd.DataFrame(losses).groupby(0)[1].mean()

    usual = loss()
    rows = {"plain logistic": loss("logistic") - usual}
    for name in CONSTANTS:
        for factor in (0.5, 2):
            with patch.object(prior, name, getattr(prior, name) * factor):
                rows[f"{name} × {factor}"] = loss() - usual
    table = pd.DataFrame(rows).T.rename_axis(columns=None)
    print("Change in held-out log loss, in thousandths; below zero is better than the constants.")
    print((1000 * table.assign(mean=table.mean(axis=1))).round(1))


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
