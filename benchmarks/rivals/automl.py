"""AutoGluon or CatBoost on one split. It runs in an environment of its own.

    python automl.py autogluon|catboost train.csv test.csv

The outcome is the column `y`. It prints the test rows' risks and the CPU seconds, as JSON. Loading
the libraries is not timed.
"""

import json
import sys
import time
from tempfile import TemporaryDirectory

import pandas as pd
from catboost import CatBoostClassifier

BAGGED_FOLDS = 5


def autogluon():
    import lightgbm  # noqa: F401 (loaded before the clock starts)
    import xgboost  # noqa: F401
    from autogluon.tabular import TabularPredictor

    def risks(train, test):
        with TemporaryDirectory() as folder:
            predictor = TabularPredictor("y", eval_metric="roc_auc", path=folder, verbosity=0).fit(
                train,
                hyperparameters={name: {} for name in ("GBM", "CAT", "XGB", "RF", "XT", "LR")},
                num_bag_folds=BAGGED_FOLDS,
                num_cpus=1,
                ag_args_ensemble={"fold_fitting_strategy": "sequential_local"},
            )
            return predictor.predict_proba(test)[1]

    return risks


def catboost():
    def risks(train, test):
        words = list(test.select_dtypes(exclude="number"))
        train, test = (each.fillna(dict.fromkeys(words, "missing")) for each in (train, test))
        model = CatBoostClassifier(
            cat_features=words, thread_count=1, verbose=0, allow_writing_files=False
        )
        return model.fit(train.drop(columns="y"), train["y"]).predict_proba(test)[:, 1]

    return risks


if __name__ == "__main__":
    learner = {"autogluon": autogluon, "catboost": catboost}[sys.argv[1]]()
    tables = [pd.read_csv(path) for path in sys.argv[2:]]
    start = time.process_time()
    found = learner(*tables)
    print(json.dumps({"risks": list(map(float, found)), "seconds": time.process_time() - start}))
