import base64
import re

import numpy as np
import pytest
from sklearn.model_selection import train_test_split
from sklearn.naive_bayes import GaussianNB

import cardiorisk as cr
from cardiorisk.data.builtin import bundled
from cardiorisk.papers import replication
from cardiorisk.papers.findings import main_finding
from cardiorisk.papers.recipes import PAPERS


def gaussian_naive_bayes_on_statlog(seed):
    """The paper's protocol, by scikit-learn alone."""
    table = bundled("statlog")
    train, test = train_test_split(table, test_size=91, random_state=seed)
    model = GaussianNB().fit(train.drop(columns="num"), train["num"])
    return model.score(test.drop(columns="num"), test["num"])


@pytest.mark.parametrize("paper", PAPERS)
def test_each_paper_is_re_run(paper, monkeypatch):
    monkeypatch.setattr(replication, "HELD_OUT_FOLDS", 2)
    result = cr.reproduce(paper, seeds=2, jobs=1)
    rows = {(row["dataset"], row["method"]): row for row in result.results}
    for row in rows.values():
        assert 0.7 < row["replicated"] <= 1
        assert 0.68 < row["held_out"] < 0.9
        assert row["note"].replace("'", "&#39;") in result.report
    assert main_finding(result.results).headline.replace("'", "&#39;") in result.report
    assert PAPERS[paper].citation.replace("'", "&#39;") in result.report
    drawn = b"".join(map(base64.b64decode, re.findall('base64,([^"]+)', result.report))).decode()
    for row in rows.values():
        assert (
            f">{row['method']}, {row['auroc']:.2f}<" in drawn
        )  # a legend lists only what is drawn
    if paper == "pca-mlp":
        repeated = rows["kaggle-1025", "forest"]
        assert repeated["replicated"] > 0.97 > 0.9 > repeated["on_audited"]
        assert "have a copy in training" in repeated["note"]
        assert "lies above" in rows["kaggle-918", "pca+deep-mlp"]["note"]
    if paper == "pso-naive-bayes":
        plain = rows["statlog", "naive-bayes"]
        accuracies = [gaussian_naive_bayes_on_statlog(seed) for seed in (0, 1)]
        assert plain["replicated"] == pytest.approx(np.mean(accuracies))
        assert [plain["spread"][end] for end in ("low", "high")] == pytest.approx(
            sorted(accuracies)
        )
        swarm = rows["statlog", "pso+naive-bayes"]
        assert swarm["replicated"] > swarm["without_peeking"]
        assert len(swarm["history"]) == 100


def test_an_unknown_paper_lists_the_known():
    with pytest.raises(cr.InputError, match="logistic-network"):
        cr.reproduce("nope")
