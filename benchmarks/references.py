"""Our NBTree and CFS against WEKA's, and our own learners against scikit-learn's."""

import warnings
from pathlib import Path

import arff
import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn.model_selection import (
    GridSearchCV,
    StratifiedKFold,
    StratifiedShuffleSplit,
    cross_val_score,
)
from threadpoolctl import threadpool_limits

import cardiorisk as cr
from benchmarks.cohorts import SHARED
from benchmarks.rivals import weka
from benchmarks.rivals.grid_search import GRIDS
from benchmarks.timing import call
from cardiorisk.data.builtin import bundled
from cardiorisk.estimators import NBTree
from cardiorisk.methods.options import FitOptions
from cardiorisk.methods.registry import parse_method
from cardiorisk.methods.training import TrainingSet
from cardiorisk.selection import CFSSelector

SEEDS = range(1, 6)
MOST_ROWS_FOR_FOLDS = 2000  # WEKA takes minutes for each seed above this, so one split is used


def heart_table(name, nominal):
    table = bundled(name).rename(columns=lambda each: each.replace(" ", "_"))
    table.isetitem(-1, (table.iloc[:, -1] > 0).astype(str))
    return table.astype({each: str for each in table if nominal and table[each].nunique() < 6})


def _our_accuracy(table, seed):
    splits = StratifiedKFold(10, shuffle=True, random_state=seed)
    if len(table) > MOST_ROWS_FOR_FOLDS:
        splits = StratifiedShuffleSplit(1, train_size=0.66, random_state=seed)
    return cross_val_score(
        NBTree(random_state=seed), table.iloc[:, :-1], table.iloc[:, -1], cv=splits
    ).mean()


def nbtree():
    tables = {
        f"{name}, codes as {'categories' if nominal else 'numbers'}": heart_table(name, nominal)
        for name in ("cleveland", "statlog", "comprehensive-1190")
        for nominal in (True, False)
    }
    for path in sorted(SHARED.glob("nbtree/*.arff")):
        tables[path.stem] = pd.DataFrame(arff.loads(path.read_text())["data"]).add_prefix("x")
    for name, table in tables.items():
        path = weka.write_arff(table, Path("table.arff").resolve())
        options = ["-split-percentage", "66"] if len(table) > MOST_ROWS_FOR_FOLDS else []
        theirs = Parallel(-1, prefer="threads")(
            delayed(weka.nbtree_accuracy)(path, seed, *options) for seed in SEEDS
        )
        ours = Parallel(-1)(delayed(_our_accuracy)(table, seed) for seed in SEEDS)
        yield {"table": name, "ours": np.mean(ours), "theirs": np.mean(theirs)}


def cfs_agrees(name, nominal):
    table = heart_table(name, nominal)
    ours = CFSSelector().fit(table.iloc[:, :-1], table.iloc[:, -1]).get_support(indices=True)
    return ours.tolist() == weka.cfs_columns(weka.write_arff(table, Path("table.arff")))


def own_learners():
    data = TrainingSet.of(cr.load("cleveland"), FitOptions())
    sample = data.sample.encoded
    for name in ("logistic", "knn", "adaboost", "mlp"):
        search = GridSearchCV(*GRIDS[name], scoring="roc_auc", cv=5)
        with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
            ours, _ = call(lambda name=name: parse_method(name).fit(TrainingSet(sample, ())), 5)
            theirs, _ = call(lambda search=search: search.fit(sample.X, sample.y))
        yield {"method": name, "ours": ours, "theirs": theirs}


def measure():
    return {
        "nbtree": list(nbtree()),
        "cfs": [
            cfs_agrees(name, nominal)
            for name in ("cleveland", "statlog")
            for nominal in (True, False)
        ],
        "learners": list(own_learners()),
    }
