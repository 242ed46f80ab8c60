import numpy as np
import pandas as pd
import pytest

import cardiorisk as cr
from cardiorisk.clinical.guidelines import GUIDELINES, equation_of
from cardiorisk.common.numerics import expit
from cardiorisk.predictors.published import Published

FIELDS = ("age", "sex", "angina_criteria")
FIELDS += ("diabetes", "hypertension", "dyslipidaemia", "smoking", "family_history")


# Age, male, angina criteria; then diabetes, hypertension, dyslipidaemia, smoking, family history.
# The risks are those on which independent transcriptions of each score agree.
@pytest.mark.parametrize(
    ("name", "patient", "risk"),
    [
        ("diamond-forrester", (39.9, 1, 3), 0.697),
        ("diamond-forrester", (40, 0, 0), 0.010),
        ("diamond-forrester", (69, 0, 2), 0.544),
        ("cad-consortium", (30, 1, 3), 0.15525),
        ("cad-consortium", (79, 0, 3), 0.50875),
        ("cad-consortium", (59, 0, 1), 0.03917),
        ("cad-consortium-referred", (30, 1, 3), 0.34774),
        ("cad-consortium-clinical", (45, 0, 3, 1), 0.08907),
        ("cad-consortium-clinical", (60, 1, 3, 0, 1), 0.46232),
        ("winther", (40, 1, 3), 0.14302),
        ("winther", (40, 0, 2), 0.01091),
        ("winther", (40, 1, 1), 0.02218),
        ("winther-risk-factors", (30, 0, 2), 0.00275),
        ("winther-risk-factors", (39, 1, 0, 1, 1, 1, 1, 1), 0.05913),
    ],
)
def test_published_values(name, patient, risk):
    row = np.array([[*patient, 0, 0, 0, 0, 0][:8]], dtype=float)
    step = Published.of(equation_of(name), FIELDS, row, prevalence=0.5)
    assert expit(step.apply(row)).item() == pytest.approx(risk, abs=1e-5)


@pytest.mark.parametrize("name", GUIDELINES)
def test_only_the_form_with_risk_factors_is_called_the_guidelines(name):
    assert ("ESC 2024" in GUIDELINES[name].label) == (name == "winther-risk-factors")


def test_a_score_names_the_fields_that_it_lacks():
    with pytest.raises(cr.InputError, match="needs sex and angina_criteria"):
        cr.method("winther").fit(pd.DataFrame({"age": [50.0, 60.0]}), [0, 1])
