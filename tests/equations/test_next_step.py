"""Updating the chest-pain likelihood by tests, and the guideline's step for each band."""

from itertools import product

import pytest
from reference_patients import RISK_FACTORS

import cardiorisk as cr

MAN = {"age": 58, "sex": "male", "chest_pain": "atypical"}  # low
WOMAN = MAN | {"sex": "female", "age": 45}  # very low
TYPICAL = MAN | {"chest_pain": "typical"}  # moderate
OLD = TYPICAL | {"age": 80}  # high, by a little
STRESS_IMAGING = ["stress_echo", "pet", "spect", "stress_cmr"]


@pytest.fixture(scope="module")
def chest_pain():
    return cr.load_model("chest-pain")


def ratio(model, results):
    before, after = model.risk(MAN), model.risk(MAN | results)
    return after / (1 - after) / (before / (1 - before))


def advised(model, record):
    return [each["test"] for each in model.assess(record)["advice"]["tests"]]


@pytest.mark.parametrize(
    ("results", "expected"),
    [
        ({"ct_angiography": "positive"}, 4.44),
        ({"ct_angiography": "negative"}, 0.04),
        ({"stress_echo": "positive"}, 4.67),
        ({"stress_echo": "negative"}, 0.18),
        ({"pet": "positive"}, 5.87),
        ({"pet": "negative"}, 0.12),
        ({"stress_cmr": "positive"}, 4.54),
        ({"stress_cmr": "negative"}, 0.13),
        ({"spect": "positive"}, 2.88),
        ({"thallium": "fixed"}, 2.88),
        ({"thallium": "normal"}, 0.19),
        ({"st_depression": 1}, 1.53),
        ({"st_depression": 0.9}, 0.68),
        # Tests that overlap
        ({"thallium": "reversible", "spect": "positive"}, 2.88),
        ({"thallium": "reversible", "st_depression": 2}, 2.88),
        ({"ct_angiography": "negative", "st_depression": 2}, 0.04),
        ({"spect": "positive", "pet": "negative"}, 0.12),
        ({"spect": "positive", "ct_angiography": "positive"}, 4.44),
        (dict.fromkeys([*STRESS_IMAGING, "ct_angiography"], "negative"), 0.04),
        ({"spect": "negative", "ct_angiography": "positive"}, 4.44 * 0.19),
    ],
)
def test_results_multiply_the_odds_by(chest_pain, results, expected):
    assert ratio(chest_pain, results) == pytest.approx(expected)


def test_no_mixture_of_results_is_surer_than_the_best_single_test(chest_pain):
    tests = [*STRESS_IMAGING, "ct_angiography"]
    for results in product([None, "negative", "positive"], repeat=len(tests)):
        assert 0.0399 < ratio(chest_pain, dict(zip(tests, results, strict=True))) < 5.871


def test_it_says_what_it_did_with_the_results(chest_pain):
    found = chest_pain.assess(MAN | {"spect": "positive", "pet": "negative"})
    said = " ".join(found["warnings"])
    for words in ("The tests disagree", "counts PET and not SPECT", "not validated as a whole"):
        assert words in said
    assert found["before_tests"]["risk"] == chest_pain.risk(MAN)
    with pytest.raises(cr.InputError, match="one test"):
        chest_pain.risk(MAN | {"spect": "positive", "thallium": "normal"})


@pytest.mark.parametrize(
    ("record", "band", "tests", "grade"),
    [
        (WOMAN, "very low", [], "class IIa, level B"),
        (MAN, "low", ["ct_angiography", "calcium_score"], "class I, level A"),
        (TYPICAL, "moderate", ["ct_angiography", *STRESS_IMAGING], "class I, level A"),
        (OLD, "high", STRESS_IMAGING, "class I, level B"),
        (OLD | {"pet": "positive"}, "very high", ["invasive_angiography"], "class I, level C"),
        (MAN | {"ct_angiography": "positive"}, "moderate", STRESS_IMAGING, "class I, level B"),
        (MAN | {"spect": "positive"}, "moderate", ["ct_angiography"], "class I, level A"),
    ],
)
def test_the_step_is_the_guidelines_for_the_band(chest_pain, record, band, tests, grade):
    found = chest_pain.assess(record)
    assert (found["band"], found["advice"]["grade"]) == (band, grade)
    assert advised(chest_pain, record) == tests
    assert found["next_test"] == next(iter(tests), None)
    assert chest_pain.predict(record)["next_test"][0] == next(iter(tests), "")


def test_each_result_shown_is_the_risk_that_it_would_give(chest_pain):
    known = MAN | dict.fromkeys(RISK_FACTORS, "no")
    for model in (chest_pain, chest_pain.at_prevalence(0.1)):
        ct, calcium = model.assess(known)["advice"]["tests"]
        assert [each["lowest"] for each in ct["results"]] == pytest.approx(
            [model.risk(known | {"ct_angiography": each}) for each in ("positive", "negative")]
        )
        assert [each["highest"] for each in calcium["results"]] == pytest.approx(
            [model.risk(known | {"calcium_score": each}) for each in (0, 5, 50, 200, 500, 2000)]
        )


@pytest.mark.parametrize("value", [{"egfr": 29}, {"bmi": 43}])
def test_a_known_contraindication_removes_the_test(chest_pain, value):
    assert advised(chest_pain, TYPICAL | value) == STRESS_IMAGING
    (excluded,) = chest_pain.assess(TYPICAL | value)["advice"]["excluded"]
    assert excluded.startswith("CT angiography: not advised")


def test_the_exercise_ecg_is_a_last_resort(chest_pain):
    assert advised(chest_pain.without_tests("ct_angiography"), TYPICAL) == STRESS_IMAGING
    remote = chest_pain.without_tests(["ct_angiography", *STRESS_IMAGING])
    assert advised(remote, TYPICAL) == ["exercise_ecg"]
    assert advised(remote, TYPICAL | {"resting_ecg": "st-t"}) == []
    assert "cannot be done" in remote.assess(OLD)["advice"]["step"]
    with pytest.raises(cr.InputError, match="ct_angiography"):
        chest_pain.without_tests("ct")


def test_tests_are_not_deferred_after_a_positive_one(chest_pain):
    found = chest_pain.assess(WOMAN | {"age": 35, "ct_angiography": "positive"})
    assert found["band"] == "very low"
    assert "positive test" in found["advice"]["step"]


def test_after_stress_imaging_the_high_band_goes_on_by_what_it_showed(chest_pain):
    found = chest_pain.assess(TYPICAL | {"thallium": "reversible"})
    assert (found["band"], found["next_test"]) == ("high", None)
    for words in (
        "Invasive angiography if it showed a high risk",
        "CT angiography if it was unclear",
    ):
        assert words in found["advice"]["step"]


def test_a_range_across_bands_asks_for_the_history(chest_pain):
    found = chest_pain.assess(MAN | {"diabetes": "yes"})
    assert (found["band"], found["next_test"]) == ("low up to moderate", "history")
