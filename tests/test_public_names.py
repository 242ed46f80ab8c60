"""What Python users meet is documented, and speaks their language."""

import inspect
import re

import pytest

import cardiorisk as cr
from cardiorisk.api.reproduce import Reproduction
from cardiorisk.api.study import Study
from cardiorisk.api.validate import Validation
from cardiorisk.model.model import Model

FUNCTIONS = [getattr(cr, name) for name in cr.__all__ if name != "InputError"]
METHODS = [
    method
    for owner, names in (
        (Model, "risk assess predict at_prevalence with_costs describe save"),
        (Study, "save"),
        (Validation, "save"),
        (Reproduction, "save"),
    )
    for method in (getattr(owner, name) for name in names.split())
]


@pytest.mark.parametrize("function", FUNCTIONS + METHODS, ids=lambda each: each.__qualname__)
def test_parameters_and_results_are_documented(function):
    text, signature = inspect.getdoc(function), inspect.signature(function)
    documented = set(re.findall(r"(?m)^\**(\w+)(?: : .*)?\n {4}\S", text))
    assert set(signature.parameters) - {"self"} <= documented
    assert "Returns\n-------" in text or signature.return_annotation is None


def test_errors_name_keywords_in_python_and_flags_in_commands(cli):
    with pytest.raises(cr.InputError, match="`patient_id` names 'nobody'"):
        cr.load("cleveland", patient_id="nobody")
    assert "--patient-id names 'nobody'" in cli("audit", "cleveland", "--patient-id", "nobody").err


@pytest.mark.parametrize(
    ("words", "ignored"),
    [
        ("recalibrate --prevalence 0.2 --target x --out new.cardiorisk", "--target"),
        ("study cleveland --methods recommended --calibration none", "--calibration"),
        ("audit cleveland --sheet first", "--sheet"),
        ("predict age=60 --positive 1", "--positive"),
    ],
)
def test_a_command_refuses_an_option_that_it_would_ignore(cli, words, ignored):
    done = cli(*words.split())
    assert done.code == 2
    assert ignored in done.err
