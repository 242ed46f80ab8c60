"""Save small models of every kind in the current format, with their risks, as test fixtures.

Run it once for each new format version. The fixtures of a released version never change.
"""

import sys
from pathlib import Path

import pandas as pd

import cardiorisk as cr
from cardiorisk.model.format import VERSION

TESTS = Path(__file__).parents[1] / "tests"
METHODS = "recommended pca+logistic cfs+naive-bayes nbtree cluster-naive-bayes local-naive-bayes"
METHODS += " knn svm tree adaboost small-mlp ensemble diamond-forrester"
CODEBOOK = 'format = 1\n\n[columns.sex]\nfield = "sex"\ncodes = { 1 = "male", 2 = "female" }\n'


def main() -> None:
    sys.path.insert(0, str(TESTS))
    from simulated import private_cohort

    folder = TESTS / "fixtures" / f"format-{VERSION}"
    folder.mkdir()
    book, patients = folder / "patients.codebook.toml", folder / "patients.csv"
    book.write_text(CODEBOOK)
    table = private_cohort(92).drop(columns=["resting_bp", "max_heart_rate", "smoking"])
    table["sex"] = table["sex"].map({"male": 1, "female": 2})
    table.loc[::3, "marker"] = table.loc[::4, "ward"] = table.loc[::5, "st_depression"] = None
    table[80:].to_csv(patients, index=False)
    cohort, risks = cr.load(table[:80], codebook=book), []
    for name in METHODS.split():
        calibration = "isotonic" if name == "tree" else "auto"
        model = cr.study(cohort, [name], save=name, calibration=calibration, jobs=1).model
        model = model.at_prevalence(0.2) if name == "adaboost" else model
        model.save(folder / f"{name}.cardiorisk")
        risks.append(model.predict(patients)[["risk", "low", "high"]].assign(model=name))
    pd.concat(risks).to_csv(folder / "risks.csv", index=False)


if __name__ == "__main__":
    main()
