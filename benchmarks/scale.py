"""Default studies of ever longer tables."""

from benchmarks.cohorts import OTHER, clinic
from benchmarks.timing import CARDIORISK, process

LONG = ("cardio_train", "BRFSS")


def measure():
    tables = {}
    for rows in (100, 1000, 10_000, 100_000):
        clinic(rows, seed=rows).to_csv(f"{rows}.csv", index=False)
        tables[f"simulated, {rows:,} rows"] = f"{rows}.csv"
    clinic(1000, seed=1, noise_columns=487).to_csv("wide.csv", index=False)
    tables["simulated, 1,000 rows of 500 columns"] = "wide.csv"
    tables |= {name: path for name, path in OTHER.items() if name in LONG}
    runs = {name: process(*CARDIORISK, "study", path) for name, path in tables.items()}
    return [
        {"table": name, "seconds": run.seconds, "megabytes": run.megabytes}
        for name, run in runs.items()
    ]
