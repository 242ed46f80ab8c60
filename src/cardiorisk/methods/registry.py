"""Every method's name, and the candidate settings that it is tuned over."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from itertools import product
from typing import Any

from cardiorisk import estimators, selection
from cardiorisk.clinical.guidelines import GUIDELINES
from cardiorisk.common.errors import InputError
from cardiorisk.common.wording import listed, quoted
from cardiorisk.estimators.base import Learner, Settings
from cardiorisk.selection.base import Selector

RECOMMENDED = "recommended"
LONG_FROM = 5000  # training rows
Grid = dict[str, Sequence[Any]]


@dataclass(frozen=True)
class Classifier:
    """A grid's later settings vary fastest, and within each the simpler model comes first."""

    learner: Learner
    grid: Grid = field(default_factory=dict)
    long: Grid = field(default_factory=dict)  # replaces parts of the grid for a long table
    quick: Grid = field(default_factory=dict)  # and for --quick
    gives_risks: bool = False  # so that it needs no calibration
    holds_rows: bool = False

    def candidates(self, rows: int, quick: bool) -> list[Settings]:
        grid = self.grid | (self.long if rows >= LONG_FROM else {}) | (self.quick if quick else {})
        return [dict(zip(grid, values, strict=True)) for values in product(*grid.values())]


CLASSIFIERS = {
    "logistic": Classifier(
        estimators.Logistic(), {"C": (0.001, 0.01, 0.1, 1, 10, 100)}, gives_risks=True
    ),
    "naive-bayes": Classifier(
        estimators.NaiveBayes(), {"smoothing": ("laplace", "jelinek-mercer")}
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

REDUCERS: dict[str, Callable[[], Selector] | None] = {
    "pso": selection.PSOSelector,
    "ga": selection.GeneticSelector,
    "forward": selection.ForwardSelector,
    "backward": selection.BackwardSelector,
    "exhaustive": selection.ExhaustiveSelector,
    "cfs": selection.CFSSelector,
    "p-value": selection.PValueSelector,
    "pca": None,  # a projection, not a selection
}

DEFAULT = (
    *(RECOMMENDED, "logistic", "naive-bayes", "knn", "svm", "adaboost", "forest", "mlp"),
    *("nbtree", "pso+naive-bayes", "pca+deep-mlp", "p-value+small-mlp"),
)
EVERY = tuple(
    dict.fromkeys(
        [*DEFAULT, *CLASSIFIERS]
        + [f"{reducer}+naive-bayes" for reducer in REDUCERS if reducer not in ("p-value", "pca")]
    )
)


def split_name(name: str) -> tuple[str, str]:
    """A method's reducer, or '', and its classifier."""
    reducer, _, classifier = name.rpartition("+")
    alone = (RECOMMENDED, *GUIDELINES)
    if name in alone or (classifier in CLASSIFIERS and (reducer in REDUCERS or name == classifier)):
        return reducer, classifier
    pairs = map("+".join, product(REDUCERS, CLASSIFIERS))
    close = get_close_matches(name, [*alone, *CLASSIFIERS, *pairs], n=1, cutoff=0.75)
    raise InputError(
        f"There is no method {quoted(name)}.{f' Did you mean {close[0]}?' if close else ''} "
        f"A method is [reducer+]classifier. Classifiers: {listed(CLASSIFIERS, 99)}. "
        f"Reducers: {listed(REDUCERS, 99)}. Standing alone: {listed(alone, 99)}."
    )


def parse_names(names: str | Iterable[str]) -> list[str]:
    parts = names.split(",") if isinstance(names, str) else names
    return ["".join(part.lower().replace("_", "-").split()) for part in parts if part.strip()]


def holds_rows(name: str) -> bool:
    classifier = CLASSIFIERS.get(split_name(name)[1])
    return classifier is not None and classifier.holds_rows
