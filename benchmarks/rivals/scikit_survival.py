"""scikit-survival's Cox model, forest and boosting on given folds, as its user guide has them.

    python scikit_survival.py TABLE.csv

The table has `time`, `event`, `fold` and the predictors. It prints each model's held-out scores,
and the CPU seconds that fitting and scoring took.
"""

import json
import sys
import time

import numpy as np
import pandas as pd
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sksurv.ensemble import GradientBoostingSurvivalAnalysis, RandomSurvivalForest
from sksurv.linear_model import CoxPHSurvivalAnalysis
from sksurv.util import Surv

MODELS = {
    "Cox": CoxPHSurvivalAnalysis(alpha=1.0),
    # With low_memory it keeps no curves, which makes it faster and changes no ranking.
    "forest": RandomSurvivalForest(200, min_samples_leaf=15, low_memory=True, random_state=0),
    "boosting": GradientBoostingSurvivalAnalysis(max_depth=2, subsample=0.5, random_state=0),
}

table = pd.read_csv(sys.argv[1])
y, fold = Surv.from_arrays(table.pop("event") == 1, table.pop("time")), table.pop("fold")
results = {}
for name, model in MODELS.items():
    pipeline = make_pipeline(SimpleImputer(strategy="median"), StandardScaler(), model)
    scores, start = np.empty(len(table)), time.process_time()
    for test in (fold == each for each in fold.unique()):
        scores[test] = pipeline.fit(table[~test], y[~test]).predict(table[test])
    results[name] = {"seconds": time.process_time() - start, "scores": scores.tolist()}
print(json.dumps(results))
