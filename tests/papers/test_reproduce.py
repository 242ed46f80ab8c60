import pytest

import cardiorisk as cr
from cardiorisk.papers import replication
from cardiorisk.papers.recipes import PAPERS


@pytest.mark.parametrize("paper", PAPERS)
def test_each_paper_is_re_run(paper, monkeypatch):
    monkeypatch.setattr(replication, "HELD_OUT_FOLDS", 2)
    result = cr.reproduce(paper, seeds=2, jobs=1)
    rows = {(row["dataset"], row["method"]): row for row in result.results}
    for row in rows.values():
        assert row["spread"]["low"] <= row["replicated"] <= row["spread"]["high"]
        assert 0.68 < row["held_out"] < 0.9
        assert row["note"].replace("'", "&#39;") in result.report
    if paper == "pca-mlp":
        repeated = rows["kaggle-1025", "forest"]
        assert repeated["replicated"] > 0.97 > 0.9 > repeated["on_audited"]
        assert "have a copy in training" in repeated["note"]
        assert "lies above" in rows["kaggle-918", "pca+deep-mlp"]["note"]
    if paper == "pso-naive-bayes":
        swarm = rows["statlog", "pso+naive-bayes"]
        assert swarm["replicated"] > swarm["without_peeking"]
        assert len(swarm["history"]) == 100


def test_an_unknown_paper_lists_the_known():
    with pytest.raises(cr.InputError, match="logistic-network"):
        cr.reproduce("nope")
