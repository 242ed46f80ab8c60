"""Each paper's experiments: its file, its splits, its methods and its published accuracies."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
from sklearn.model_selection import StratifiedKFold, train_test_split

from cardiorisk import estimators
from cardiorisk.estimators.base import Learner
from cardiorisk.methods.base import Method
from cardiorisk.methods.reducers import Selection
from cardiorisk.methods.registry import parse_method
from cardiorisk.methods.tuning import Classifier, TunedMethod
from cardiorisk.selection import CFSSelector, GeneticSelector, PSOSelector, PValueSelector
from cardiorisk.selection.base import Selector
from cardiorisk.selection.scorer import IndexPairs


@dataclass(frozen=True)
class Recipe:
    """One method as a paper ran it."""

    method: TunedMethod
    published: float | None = None  # its accuracy
    # Whether its features were chosen on all patients, the test patients too.
    peeks: bool = False
    # What is cross-validated for the held-out figure: our tuned method of that name, if any.
    tuned: Method | None = None


def _as_in_a_study(name: str) -> Recipe:
    method = parse_method(name)
    assert isinstance(method, TunedMethod)
    return Recipe(method, tuned=method)


def _fixed(
    name: str, published: float | None, learner: Learner, selector: Selector | None = None
) -> Recipe:
    """Our method of this name, with the paper's settings in place of tuning and calibration.

    Every paper that selects features does so on all of its patients.
    """
    tuned = _as_in_a_study(name).method
    reducer = tuned.reducer
    if reducer and selector:
        reducer = Selection(reducer.name, selector, as_published=True)
    method = TunedMethod(name, Classifier(learner), reducer, as_published=True)
    return Recipe(method, published, peeks=selector is not None, tuned=tuned)


@dataclass(frozen=True)
class Experiment:
    dataset: str  # a bundled file
    split: Callable[[np.ndarray, int], IndexPairs]
    recipes: list[Recipe]
    categories: tuple[str, ...] = ()  # the columns that it one-hot encodes; the rest are numbers
    complete_rows: bool = False
    seed: int | None = None  # if the paper states one


@dataclass(frozen=True)
class Paper:
    citation: str
    protocol: str
    deviations: str
    experiments: list[Experiment]
    published: dict[str, Any] = field(default_factory=dict)  # beyond the accuracies


def _one_split(test_size: float, y: np.ndarray, seed: int) -> IndexPairs:
    train, test = train_test_split(np.arange(len(y)), test_size=test_size, random_state=seed)
    return [(train, test)]


def _ten_folds(y: np.ndarray, seed: int) -> IndexPairs:
    return list(StratifiedKFold(10, shuffle=True, random_state=seed).split(y, y))


_BAYES = estimators.NaiveBayes()
_PLAIN_SEARCH: dict[str, Any] = {"refine": False, "size_penalty": 0}
_SIX = ("knn", "svm", "naive-bayes", "adaboost", "forest", "mlp")
_PCA_LEARNERS = {
    "svm": estimators.SupportVectors(),
    "naive-bayes": _BAYES,
    "logistic": estimators.Logistic(),
    "forest": estimators.Forest(100, 1),
    "adaboost": estimators.AdaBoost(),
    "deep-mlp": estimators.Network((64, 64, 32, 32, 16, 16), 1e-4, updates=400, loss="squared"),
}


def _with_and_without_pca(dataset: str, published: dict[str, float]) -> Experiment:
    recipes = [
        _fixed(prefix + name, published.get(prefix + name), learner)
        for name, learner in _PCA_LEARNERS.items()
        for prefix in ("", "pca+")
    ]
    return Experiment(dataset, partial(_one_split, 0.25), recipes, complete_rows=True, seed=10)


PAPERS = {
    "six-classifiers": Paper(
        "Acharya A. Comparative Study of Machine Learning Algorithms for Heart Disease Prediction. "
        "Bachelor's thesis, Helsinki Metropolia University of Applied Sciences, 2017.",
        "The outcome made binary, categories one-hot encoded, numbers scaled, a 70/30 split, a "
        "grid search and probability calibration.",
        "The text that we have stops before its results, and says only that the network and the "
        "SVM were best. We use Cleveland and our own grids, and pair each reducer with the SVM.",
        [
            Experiment(
                "cleveland",
                partial(_one_split, 0.3),
                [
                    _as_in_a_study(name)
                    for name in (*_SIX, "forward+svm", "backward+svm", "pca+svm")
                ],
                categories=("cp", "restecg", "slope", "thal"),
            )
        ],
    ),
    "nbtree": Paper(
        "Sharma C, Shambhu S, Das P, Jain S, Sakshi. Features Contributing Towards Heart Disease "
        "Prediction Using Machine Learning. CEUR Workshop Proceedings, volume 2823, paper 11.",
        "Naive Bayes against NBTree in WEKA, on two public copies.",
        "It gives one pair of figures for two files, and no protocol. We set the pair beside both "
        "and use WEKA's defaults: 10 folds, with every code read as a number. Its discussion also "
        "mentions 88%.",
        [
            Experiment(
                dataset,
                _ten_folds,
                [
                    _fixed("naive-bayes", 0.8058, _BAYES),
                    _fixed("nbtree", 0.846, estimators.NBTree()),
                ],
            )
            for dataset in ("kaggle-303", "comprehensive-1190")
        ],
    ),
    "pso-naive-bayes": Paper(
        "Dulhare UN. Prediction System for Heart Disease Using Naive Bayes and Particle Swarm "
        "Optimization. Biomedical Research 2018;29(12):2646–9. "
        "doi:10.4066/biomedicalresearch.29-18-620.",
        "A particle swarm picks the features for Gaussian naive Bayes on Statlog, against a "
        "genetic search and four other published methods.",
        "It does not state its splits. 79.12% and 87.91% are 72 and 80 of 91, so we test those "
        "two on 91 patients, and the rest by 10 folds. It describes no patients kept from the "
        "search, so the searches score subsets on the patients that they are tested on. Swarm and "
        "population sizes are the usual ones. Jelinek-Mercer smoothing acts on the coded columns.",
        [
            Experiment(
                "statlog",
                partial(_one_split, 91),
                [
                    _fixed("naive-bayes", 0.7912, _BAYES),
                    _fixed("pso+naive-bayes", 0.8791, _BAYES, PSOSelector(**_PLAIN_SEARCH)),
                ],
            ),
            Experiment(
                "statlog",
                _ten_folds,
                [
                    _fixed("ga+naive-bayes", 0.8629, _BAYES, GeneticSelector(**_PLAIN_SEARCH)),
                    _fixed("cfs+naive-bayes", 0.855, _BAYES, CFSSelector()),
                    _fixed("cluster-naive-bayes", 0.845, estimators.ClusterNaiveBayes()),
                    _fixed("local-naive-bayes", 0.8592, estimators.LocalNaiveBayes()),
                ],
            ),
            Experiment(
                "statlog",
                _ten_folds,
                [
                    Recipe(
                        TunedMethod(
                            "naive-bayes (Jelinek-Mercer)",
                            Classifier(estimators.NaiveBayes("jelinek-mercer")),
                            as_published=True,
                        ),
                        0.86,
                    )
                ],
                categories=("sex", "cp", "fbs", "restecg", "exang", "slope", "ca", "thal"),
            ),
        ],
        {"pso+naive-bayes": ["cp", "restecg", "thalach", "exang", "oldpeak", "ca", "thal"]},
    ),
    "pca-mlp": Paper(
        "Predicting Cardiovascular Diseases with PCA and Artificial Neural Networks. The text that "
        "we have names no author, journal or year.",
        "Six classifiers, each with and without PCA, on two files; scaled inputs and a 75/25 "
        "split with random_state=10. The winner has the best mean over the two: 93% for PCA with "
        "the network.",
        "Incomplete rows are dropped, as it says, though neither file has a blank cell. The "
        "network has six ReLU layers and the squared-error loss that it names; their sizes (64, "
        "64, 32, 32, 16, 16), the 95% of variance that PCA keeps and the other settings are ours. "
        "Its figures are set beside the files in the order in which it cites them.",
        [
            _with_and_without_pca(
                "kaggle-1025",
                {"deep-mlp": 0.84, "pca+deep-mlp": 0.86, "naive-bayes": 0.84, "forest": 0.84},
            ),
            _with_and_without_pca("kaggle-918", {"deep-mlp": 0.85, "pca+deep-mlp": 0.99}),
        ],
    ),
    "logistic-network": Paper(
        "Uma Maheswari K, Jasmine J. Neural Network based Heart Disease Prediction. Anna "
        "University, Tiruchirappalli.",
        "Logistic p-values (in below 0.05, out above 0.1) pick the inputs of a network with three "
        "hidden units, on Cleveland's 297 complete rows with a 75/25 split. It reports a "
        "sensitivity of 91.4% and a specificity of 77.5%.",
        "It selects before it splits, and so do we here. It gives no seed or training settings. "
        "The network has as many inputs as the selection keeps.",
        [
            Experiment(
                "cleveland",
                partial(_one_split, 0.25),
                [
                    _fixed(
                        "p-value+small-mlp",
                        0.84,
                        estimators.Network((3,), 0.1, "tanh", learning_rate=0.02),
                        PValueSelector(),
                    )
                ],
                complete_rows=True,
            )
        ],
        {"p-value+small-mlp": ["sex", "cp", "trestbps", "fbs", "exang", "slope", "ca", "thal"]},
    ),
}
