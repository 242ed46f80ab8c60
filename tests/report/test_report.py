import base64
import re
from html.parser import HTMLParser
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from simulated import private_cohort

import cardiorisk as cr
from cardiorisk.tables.export import csv_text

MARKUP = "<img src=x onerror=alert(1)>$\\frac{"


def tags(page):
    found, parser = [], HTMLParser()
    parser.handle_starttag = lambda tag, attributes: found.append((tag, dict(attributes)))
    parser.feed(page)
    return found


def test_the_report_opens_with_its_conclusion_and_loads_nothing(uci_study):
    page = uci_study.report
    assert page.index("scored best") < page.index("<h2")
    for heading in (
        "Distributions",
        "Correlations",
        "Confusion matrices",
        "Convergence",
        "Each hospital held out",
        "What each method is",
        "TRIPOD+AI",
    ):
        assert heading in page
    assert "cardiorisk study uci --quick --folds 3 --repeats 2 --seed 0" in page
    for tag, attributes in tags(page):
        assert tag not in ("script", "link", "iframe")
        assert attributes.get("href", "#").startswith("#")
        if tag == "img":
            assert ElementTree.fromstring(
                base64.b64decode(attributes["src"].split(",")[1])
            ).tag.endswith("svg")
    assert not re.search(r">\s*(nan|None)\b", page)


def test_users_text_stays_text_and_patients_stay_out(tmp_path):
    table = private_cohort(200).rename(columns={"marker": MARKUP, "disease": f"{MARKUP}y"})
    table = table.replace({"ward": {"north": MARKUP}}).assign(
        site=np.where(table.index % 2, "=HYPERLINK(1)", MARKUP),
        patient_id=[f"secret-{at}" for at in range(200)],
        remark=[f"secret note {at}" for at in range(200)],
    )
    cohort = cr.load(table, target=f"{MARKUP}y")
    result = cr.study(cohort, "recommended,nbtree,pso+knn", quick=True, jobs=1)
    for page in (result.report, cr.validate(cohort, result.model).report):
        assert "&lt;img src=x" in page
        assert not any("onerror" in attributes for _, attributes in tags(page))
    for path in result.save(tmp_path):
        assert "secret" not in path.read_text()
    assert "'=HYPERLINK(1)" in set(pd.read_csv(tmp_path / "predictions.csv")["site"])


@pytest.mark.parametrize("dtype", [object, "str", "category"])
def test_exported_formulas_become_text_and_numbers_stay(dtype):
    table = pd.DataFrame({"=a": ["=1+1", "-2.5", "@x", " +cmd", "-", "ok", None]}, dtype=dtype)
    assert csv_text(table).splitlines() == [
        "'=a",
        "'=1+1",
        "-2.5",
        "'@x",
        "' +cmd",
        "-",
        "ok",
        '""',
    ]
