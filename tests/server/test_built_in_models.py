"""The published equations by every route, and the choice of model over HTTP."""

import io
import json

import httpx
import pandas as pd
import pytest
from pydantic import TypeAdapter
from reference_patients import REFERENCE_FILES, reference_cases

import cardiorisk as cr
from cardiorisk.data.builtin import bundled
from cardiorisk.model.description import ModelDescription
from cardiorisk.model.file import BUILT_IN_MODELS
from cardiorisk.model.published.assessment import PublishedAssessment

MAN = {"age": 58, "sex": "male", "chest_pain": "atypical"}


@pytest.fixture(scope="module")
def api(default_server):
    with httpx.Client(base_url=default_server.url, timeout=60, trust_env=False) as client:
        yield client


def in_european_units(record):
    typed = {name: f"{record[name] / 38.67:.6g} mmol/L" for name in ("cholesterol", "hdl")}
    if "hba1c" in record:
        typed["hba1c"] = f"{10.929 * (record['hba1c'] - 2.15):.6g} mmol/mol"
    return record | typed


@pytest.mark.parametrize("file", REFERENCE_FILES)
def test_every_reference_patient_by_the_library_the_command_and_http(shared, api, cli, file):
    name, cases = REFERENCE_FILES[file][0], list(reference_cases(shared, file))
    records = [in_european_units(each) if name == "score2" else each for each, _ in cases]
    model, table = cr.load_model(name), pd.DataFrame(records)
    table.to_csv("patients.csv", index=False)
    pairs = [[f"{field}={value}" for field, value in each.items()] for each in records]
    for items in (
        [model.assess(each) for each in records],
        [cli("predict", "--model", name, *each, "--json").json[0] for each in pairs],
        cli("predict", "patients.csv", "--model", name, "--json").json,
        api.post("/predict", params={"model": name}, json=records).json(),
    ):
        for item, (_, expected) in zip(items, cases, strict=True):
            found = {"": item["risk"]} | {k: v["risk"] for k, v in item["other_outcomes"].items()}
            assert {each: found.get(each) for each in expected} == pytest.approx(expected, abs=1e-7)
    upload = api.post("/predict/file", params={"model": name}, content=table.to_csv(index=False))
    for scored in (model.predict(table), pd.read_csv(io.StringIO(upload.text))):
        assert scored["risk"].tolist() == pytest.approx([each[""] for _, each in cases], abs=1e-7)


def test_the_default_is_the_same_by_every_route(api, cli):
    item = api.post("/predict", json=MAN).json()
    words = [f"{name}={value}" for name, value in MAN.items()]
    assert item == cr.load_model().assess(MAN) == cli("predict", *words, "--json").json[0]
    assert item == TypeAdapter(PublishedAssessment).validate_python(item)
    assert (item["model"], round(item["risk"], 2)) == ("chest-pain", 0.11)
    assert item["other_models"]["uci"]["risk"] == cr.load_model("uci").risk(MAN)
    assert api.post("/predict?unavailable=ct_angiography", json=MAN).json()["next_test"] == (
        "calcium_score"
    )


@pytest.mark.parametrize("name", BUILT_IN_MODELS)
def test_each_model_is_described_and_reads_its_own_blank_table(api, name):
    about = api.get("/model", params={"model": name}).json()
    assert about == TypeAdapter(ModelDescription).validate_python(about)
    assert about == json.loads(json.dumps(cr.load_model(name).describe()))
    blank = api.get("/template.csv", params={"model": name}).text
    assert blank.startswith("\ufeffage (years),sex (female / male),")
    typical = {"age": 60, "resting_bp": 130, "cholesterol": 200, "hdl": 50, "egfr": 90}
    headers, cells, record = blank.strip().split(","), [], {}
    for header in headers:
        field, _, remark = header.lstrip("\ufeff").partition(" (")
        is_choice = " / " in remark and field not in ("spect", "thallium")
        cells.append(remark.split(" / ")[0] if is_choice else typical.get(field, ""))
        record[field] = cells[-1]
    filled = blank + f"{','.join(map(str, cells))}\n" * 6
    reply = api.post("/predict/file", params={"model": name}, content=filled.encode())
    risks = pd.read_csv(io.StringIO(reply.text))["risk"].tolist()
    assert risks == pytest.approx([cr.load_model(name).risk(record)] * 6)


def test_a_file_of_the_uci_patients_gets_their_model_and_is_told_so(api):
    reply = api.post("/predict/file", content=bundled("kaggle-303").to_csv(index=False))
    assert set(pd.read_csv(io.StringIO(reply.text))["model"]) == {"uci"}
    assert "They get the model uci" in reply.headers["X-Findings"]


@pytest.mark.parametrize(
    ("query", "place"),
    [
        ("model=qrisk", "model"),
        ("model=pyproject.toml", "model"),
        ("model=prevent&prevalence=0.1", "prevalence"),
        ("model=prevent&horizon=5", "horizon"),
        ("unavailable=mri", "unavailable"),
    ],
)
def test_a_parameter_that_cannot_be_met_is_refused(api, query, place):
    reply = api.post(f"/predict?{query}", json=MAN)
    assert (reply.status_code, reply.json()["detail"][0]["loc"]) == (422, ["query", place])
    assert "--" not in reply.text


def test_a_server_that_was_given_a_model_offers_no_other(server, api):
    for path in ("", "model", "template.csv"):
        assert httpx.get(f"{server.url}{path}?model=prevent", trust_env=False).status_code == 422
        assert api.get(f"/{path}?model=prevent").status_code == 200
