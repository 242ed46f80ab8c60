"""Each paper's finding follows the measured figures, whichever way they fall."""

import pytest

from cardiorisk.papers.findings import main_finding


def row(paper, dataset, method, held_out, published=0.8, replicated=0.8, **more):
    return {
        "paper": paper,
        "dataset": dataset,
        "method": method,
        "published": published,
        "replicated": replicated,
        "held_out": held_out,
        "held_out_interval": {"value": held_out, "low": held_out - 0.04, "high": held_out + 0.04},
        "spread": {"low": replicated - 0.02, "high": replicated + 0.02},
        "on_audited": None,
        **more,
    }


@pytest.mark.parametrize(
    ("held_out", "verdict"),
    [(0.79, "vanishes"), (0.82, "is too small to tell from chance"), (0.9, "holds")],
)
def test_a_claimed_gain_is_judged_on_held_out_patients(held_out, verdict):
    for paper, dataset, method, plain in (
        ("nbtree", "kaggle-303", "nbtree", "naive-bayes"),
        ("pso-naive-bayes", "statlog", "pso+naive-bayes", "naive-bayes"),
        ("pca-mlp", "kaggle-918", "pca+deep-mlp", "deep-mlp"),
    ):
        ours = row(paper, dataset, method, held_out, 0.88, 0.87, without_peeking=0.81)
        headline, evidence = main_finding([row(paper, dataset, plain, 0.8), ours])
        assert headline.endswith(f"{verdict}.")
        assert "+8.0 points. Replicated, it is +7.0" in evidence
        assert ("81.0% when it does not" in evidence) == (paper == "pso-naive-bayes")


def test_a_figure_beyond_every_seed_and_a_faulty_file_are_named():
    ours = row("pca-mlp", "kaggle-918", "pca+deep-mlp", 0.8, 0.99, 0.84, on_audited=0.79)
    headline, evidence = main_finding([row("pca-mlp", "kaggle-918", "deep-mlp", 0.8), ours])
    assert "Its 99% does not replicate: our best seed gives 86.0%" in headline
    assert "from 84.0% to 79.0%" in evidence


@pytest.mark.parametrize(
    ("network", "svm", "words"),
    [(0.82, 0.81, "no classifier stands out"), (0.9, 0.9, "as it says"), (0.9, 0.8, "not clearly")],
)
def test_the_six_classifiers(network, svm, words):
    held_out = {"mlp": network, "svm": svm, "knn": 0.8, "forest": 0.81, "pca+svm": 0.99}
    rows = [row("six-classifiers", "cleveland", *each) for each in held_out.items()]
    assert words in main_finding(rows).headline


@pytest.mark.parametrize(("held_out", "side"), [(0.83, "in line with"), (0.7, "above")])
def test_the_logistic_network(held_out, side):
    rows = [row("logistic-network", "cleveland", "p-value+small-mlp", held_out, 0.84)]
    assert f"Its 84% is {side} the {held_out:.1%}" in main_finding(rows).headline
