"""A user's own equation: the manual's example, and the faults that people make in writing one."""

import math
import re
from pathlib import Path

import pytest

import cardiorisk as cr
from cardiorisk.clinical.equations.files import read_equation

PAGE = (Path(__file__).parents[2] / "docs/equation-file.md").read_text(encoding="utf-8")
EXAMPLE = re.search("(?s)```toml\n(.*?)```", PAGE)[1]
PATIENT = {"age": 70, "sex": "male", "smoking": "yes", "troponin": 8}
BY_HAND = 1 - 0.96 ** math.exp(0.5 + 0.7 - 0.1 + 0.3 * math.log(8))


@pytest.fixture
def written(tmp_path):
    def write(old="", new=""):
        assert old in EXAMPLE
        path = tmp_path / "mine.toml"
        path.write_text(EXAMPLE.replace(old, new, 1), encoding="utf-8")
        return path

    return write


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('of = "age"', 'of = "agee"', "variables.decades: 'agee' is not .* did you mean age"),
        ('of = "age"', 'of = "five_years"', "'five_years' is not a field, an input or an earlier"),
        ('of = "age"', "of = \"__import__('os')\"", "is not a field"),
        ('of = "age",', "", "variables.decades: give exactly one of"),
        ("centre", "center", "variables.decades.center: Extra inputs"),
        ("scale = 10", "scale = 0", "`scale` cannot be 0"),
        ("decades = {", "age = {", "variables.age: that name is a field's"),
        ("[0.6, 0.5]", "[0.6, 0.5, 0.4]", "decades has 3 numbers"),
        ("smoking = 0.7", "sex = 0.7", "sex is female or male, which cannot be multiplied"),
        ("smoking = 0.7", "smoking = nan", "finite"),
        ('"female"', '"woman"', "sex can only be female or male"),
        ('stroke = "no"', "stroke = false", 'write "yes" or "no"'),
        ("{ at_least = 40, below = 80 }", "[40, 80]", "limits.age"),
        ("{ at_least = 40, below = 80 }", '"old"', "age is a number"),
        ("[0.98, 0.96]", "[98, 96]", "`survival` is a fraction"),
        ('apply = "cox"', 'apply = "logistic"', 'go with apply = "cox"'),
        ('apply = "log"', 'apply = "sqrt"', "'log', 'logistic'"),
        ('risk = "five_years"', 'risk = "five"', "forms.only: 'five' is not a variable"),
        ("below = 0.1", "below = 10", "as fractions"),
        ('{ name = "high" }', '{ name = "high", below = 0.5 }', "each level but the last"),
        ("[inputs.troponin]", "[inputs.unread]\n[inputs.troponin]", "'unread' is not an input"),
        ('terms_of_use = "None."', "", "terms_of_use: Field required"),
        ("format = 1", "format = 2", "format"),
        ("format = 1", "format =", "not valid TOML"),
    ],
)
def test_a_fault_is_named_with_its_place(written, old, new, message):
    with pytest.raises(cr.InputError, match=message) as caught:
        read_equation(written(old, new))
    assert "mine.toml" in str(caught.value)


def test_another_kind_of_toml_is_called_no_equation(tmp_path):
    (tmp_path / "costs.toml").write_text('currency = "EUR"')
    with pytest.raises(cr.InputError, match="is not an equation"):
        read_equation(tmp_path / "costs.toml")


def test_it_is_a_model_in_python_and_in_the_command(written, cli):
    model = cr.load_model(written())
    assert model.risk(PATIENT) == pytest.approx(BY_HAND)
    model.save("mine.cardiorisk")
    for path in (written(), "mine.cardiorisk"):
        words = [f"{name}={value}" for name, value in PATIENT.items()]
        (item,) = cli("predict", "--model", path, *words, "--json").json
        assert (item["risk"], item["band"]) == (pytest.approx(BY_HAND), "high")
    assert "1 - 0.96 ^ exp((0.5 * decades + 0.7 * smoking" in str(model)


def test_a_value_that_it_cannot_compute_is_refused(written):
    with pytest.raises(cr.InputError, match="gives no risk for these values"):
        cr.load_model(written()).risk(PATIENT | {"troponin": 0})
    without_link = written('apply = "cox"\nstrata', "strata")
    without_link.write_text(without_link.read_text().replace("survival = [0.98, 0.96]", ""))
    with pytest.raises(cr.InputError, match="gives no risk for these values"):
        cr.load_model(without_link).risk(PATIENT)  # the sum is 1.7


def test_its_own_categories_are_read_and_ranged_over(written):
    path = written("[limits]", '[inputs.ward]\ncategories = ["day", "acute"]\n[limits]')
    text = path.read_text().replace("[variables]", '[variables]\nacute = { when.ward = "acute" }')
    path.write_text(text.replace("smoking = 0.7", "smoking = 0.7, acute = 1"))
    model, acute = cr.load_model(path), 1 - (1 - BY_HAND) ** math.e
    assert model.risk(PATIENT | {"ward": "Acute"}) == pytest.approx(acute)
    found = model.assess(PATIENT)
    assert (found["low"], found["high"]) == pytest.approx((BY_HAND, acute))
