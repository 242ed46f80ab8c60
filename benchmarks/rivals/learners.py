"""General-purpose learners from scikit-learn, as a careful user would set them up."""

from functools import partial

import numpy as np
from sklearn.compose import make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegressionCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler


def prepared(X, classifier, marks_gaps=True):
    numbers = list(X.select_dtypes(np.number))
    categories = [name for name in X if name not in numbers]
    encoder = OneHotEncoder(handle_unknown="ignore", sparse_output=False)
    columns = make_column_transformer(
        (
            make_pipeline(
                SimpleImputer(
                    strategy="median", add_indicator=marks_gaps, keep_empty_features=True
                ),
                StandardScaler(),
            ),
            numbers,
        ),
        (encoder, categories),  # a gap is a category of its own
    )
    return make_pipeline(columns, classifier)


def _logistic(X, marks_gaps):
    tuned = LogisticRegressionCV(
        Cs=np.logspace(-3, 3, 7),
        l1_ratios=(0,),
        cv=5 if len(X) < 10_000 else 3,
        scoring="neg_log_loss",
        solver="newton-cholesky",
        use_legacy_attributes=False,
    )
    return prepared(X, tuned, marks_gaps)


def _forest(X):
    leaf = 3 if len(X) < 2000 else 20
    bag = 30_000 if len(X) > 30_000 else None
    forest = RandomForestClassifier(200, min_samples_leaf=leaf, max_samples=bag, random_state=0)
    return prepared(X, forest)


def _boosting(X):
    is_small = len(X) < 10_000
    booster = HistGradientBoostingClassifier(
        learning_rate=0.05,
        max_iter=100 if is_small else 400,
        max_leaf_nodes=4 if is_small else 16,
        min_samples_leaf=10,
        random_state=0,
    )
    return prepared(X, booster)


LEARNERS = {
    "logistic": partial(_logistic, marks_gaps=False),
    "logistic with gaps": partial(_logistic, marks_gaps=True),
    "forest": _forest,
    "boosting": _boosting,
}
