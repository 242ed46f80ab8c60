"""Every method's name, and the candidate settings that it is tuned over."""

from difflib import get_close_matches
from itertools import product

from cardiorisk import estimators, selection
from cardiorisk.clinical.guidelines import GUIDELINES
from cardiorisk.common.errors import InputError
from cardiorisk.common.wording import listed, quoted
from cardiorisk.methods.base import Method
from cardiorisk.methods.published import PublishedScore
from cardiorisk.methods.recommended import RECOMMENDED
from cardiorisk.methods.reducers import PrincipalComponents, Reducer, Selection
from cardiorisk.methods.tuning import Classifier, TunedMethod

CLASSIFIERS = {
    "logistic": Classifier(
        estimators.Logistic(), {"C": (0.001, 0.01, 0.1, 1, 10, 100)}, gives_risks=True
    ),
    "naive-bayes": Classifier(
        estimators.NaiveBayes(), {"smoothing": ("laplace", "jelinek-mercer")}, drives_searches=True
    ),
    "nbtree": Classifier(estimators.NBTree()),
    "cluster-naive-bayes": Classifier(estimators.ClusterNaiveBayes(), {"n_clusters": (2, 3, 4)}),
    "local-naive-bayes": Classifier(
        estimators.LocalNaiveBayes(), {"n_neighbors": (200, 100, 50)}, holds_rows=True
    ),
    "tree": Classifier(
        estimators.Tree(),
        {"max_depth": (2, 3, 5, 8), "min_samples_leaf": (20, 5)},
        long={"max_depth": (5, 8, 12), "min_samples_leaf": (200,)},
    ),
    "knn": Classifier(
        estimators.Neighbours(),
        {"weights": ("uniform", "distance"), "n_neighbors": range(29, 0, -2)},
        long={"n_neighbors": (150, 100, 60, 30, 15, 7)},
        holds_rows=True,
    ),
    "svm": Classifier(
        estimators.SupportVectors(),
        {"gamma": (0.001, 0.01, 0.1), "C": (0.1, 1, 10, 100)},
        quick={"gamma": (0.01,), "C": (0.1, 1, 10)},
        holds_rows=True,
    ),
    "forest": Classifier(
        estimators.Forest(),
        {"min_samples_leaf": (8, 3, 1)},
        long={"min_samples_leaf": (50, 20, 8), "n_estimators": (100,)},
        quick={"n_estimators": (60,)},
    ),
    "adaboost": Classifier(
        estimators.AdaBoost(),
        {"learning_rate": (0.1, 1), "n_estimators": (25, 50, 100, 200)},
        quick={"learning_rate": (0.3,), "n_estimators": (25, 50, 100)},
    ),
    "boosting": Classifier(
        estimators.Boosting(),
        {"max_depth": (2,), "n_estimators": (25, 50, 100, 150)},
        long={"max_depth": (4,), "n_estimators": (50, 100, 200)},
        quick={"n_estimators": (25, 50, 75)},
    ),
    "mlp": Classifier(estimators.Network(), {"alpha": (10, 1, 0.01)}, quick={"alpha": (10,)}),
    "small-mlp": Classifier(
        estimators.Network((3,), activation="tanh", updates=150, learning_rate=0.02),
        {"alpha": (3, 0.3)},
        quick={"alpha": (1,)},
    ),
    "deep-mlp": Classifier(
        estimators.Network((24, 16, 16, 12, 8, 8), updates=120, learning_rate=0.005),
        {"alpha": (3, 1)},
        quick={"alpha": (3,)},
    ),
}

REDUCERS: dict[str, Reducer] = {
    reducer.name: reducer
    for reducer in (
        Selection("pso", selection.PSOSelector()),
        Selection("ga", selection.GeneticSelector()),
        Selection("forward", selection.ForwardSelector()),
        Selection("backward", selection.BackwardSelector()),
        Selection("exhaustive", selection.ExhaustiveSelector()),
        Selection("cfs", selection.CFSSelector()),
        Selection("p-value", selection.PValueSelector()),
        PrincipalComponents(),
    )
}
STANDING_ALONE: dict[str, Method] = {
    method.name: method for method in (RECOMMENDED, *map(PublishedScore, GUIDELINES))
}

DEFAULT = (
    *("recommended", "logistic", "naive-bayes", "knn", "svm", "adaboost", "forest", "mlp"),
    *("nbtree", "pso+naive-bayes", "pca+deep-mlp", "p-value+small-mlp"),
)
EVERY = tuple(
    dict.fromkeys(
        [*DEFAULT, *CLASSIFIERS]
        + [f"{reducer}+naive-bayes" for reducer in REDUCERS if reducer not in ("p-value", "pca")]
    )
)


def parse_method(name: str) -> Method:
    """The method with this name, whatever its case and spacing. Nothing else parses a name."""
    name = normal_name(name)
    if name in STANDING_ALONE:
        return STANDING_ALONE[name]
    reducer, _, classifier = name.rpartition("+")
    if classifier in CLASSIFIERS and (reducer in REDUCERS or name == classifier):
        return TunedMethod(name, CLASSIFIERS[classifier], REDUCERS.get(reducer))
    pairs = map("+".join, product(REDUCERS, CLASSIFIERS))
    close = get_close_matches(name, [*STANDING_ALONE, *CLASSIFIERS, *pairs], n=1, cutoff=0.75)
    raise InputError(
        f"There is no method {quoted(name)}.{f' Did you mean {close[0]}?' if close else ''} "
        f"A method is [reducer+]classifier. Classifiers: {listed(CLASSIFIERS, 99)}. "
        f"Reducers: {listed(REDUCERS, 99)}. Standing alone: {listed(STANDING_ALONE, 99)}.",
        option="methods",
    )


def normal_name(name: str) -> str:
    return "".join(name.lower().replace("_", "-").split())
