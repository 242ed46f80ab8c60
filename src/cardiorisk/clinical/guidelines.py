"""Published pre-test probability scores. They learn nothing from the data."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from cardiorisk.clinical.setting import Setting
from cardiorisk.common.numerics import logit

Values = np.ndarray
BASIC = ("age", "sex", "angina_criteria")
RISK_FACTORS = ("diabetes", "hypertension", "dyslipidaemia", "smoking", "family_history")

# Percent, by decade from the 30s, sex (women first) and number of angina criteria.
_DIAMOND_FORRESTER = [
    [[0.3, 0.8, 4.2, 25.8], [1.9, 5.2, 21.8, 69.7]],
    [[1.0, 2.8, 13.3, 55.2], [5.5, 14.1, 46.1, 87.3]],
    [[3.2, 8.4, 32.4, 79.4], [9.7, 21.5, 58.9, 92.0]],
    [[7.5, 18.6, 54.4, 90.6], [12.3, 28.1, 67.1, 94.3]],
]


def _diamond_forrester(decade: Values, male: Values, criteria: Values) -> Values:
    return logit(np.array(_DIAMOND_FORRESTER)[decade, male, criteria] / 100)


def _consortium(referred: bool, age: Values, male: Values, criteria: Values) -> Values:
    pain = 0.658 * (criteria == 2) + 1.975 * (criteria == 3)
    return -6.917 + 0.063 * age + 1.358 * male + pain + 1.065 * referred


def _consortium_clinical(
    referred: bool, age: Values, male: Values, criteria: Values, *factors: Values
) -> Values:
    diabetes, hypertension, dyslipidaemia, smoking = factors
    pain = 0.633 * (criteria == 2) + (1.998 - 0.402 * diabetes) * (criteria == 3)
    history = 0.828 * diabetes + 0.338 * hypertension + 0.422 * dyslipidaemia + 0.461 * smoking
    return -7.539 + 0.062 * age + 1.332 * male + pain + history + 1.049 * referred


def _winther(age: Values, male: Values, criteria: Values) -> Values:
    pain = (2.2501 - 0.0191 * age) * (criteria == 3) - 0.5095 * (criteria < 2)
    return -7.0753 + 1.2308 * male + 0.0642 * age + pain


def _winther_risk_factors(age: Values, male: Values, criteria: Values, *factors: Values) -> Values:
    band = 1 + sum(factors) // 2
    pain = (2.7112 - 0.0187 * age - 0.2799 * band) * (criteria == 3) - 0.4675 * (criteria < 2)
    history = (1.4940 - 0.0131 * age - 0.2091 * male) * band
    return -9.5260 + 1.6128 * male + 0.0844 * age + pain + history


@dataclass(frozen=True)
class Guideline:
    label: str
    formula: Callable[..., Values]
    fields: tuple[str, ...] = BASIC
    referred: bool | None = None  # the setting it is for, if it tells them apart
    decades: tuple[float, ...] = ()  # where age is banded; ages outside use the nearest band


_CLINICAL = (*BASIC, *RISK_FACTORS[:4])
GUIDELINES = {
    "diamond-forrester": Guideline("Diamond-Forrester", _diamond_forrester, decades=(40, 50, 60)),
    "cad-consortium": Guideline("CAD Consortium", partial(_consortium, False), BASIC, False),
    "cad-consortium-referred": Guideline(
        "CAD Consortium, referred", partial(_consortium, True), BASIC, True
    ),
    "cad-consortium-clinical": Guideline(
        "CAD Consortium clinical", partial(_consortium_clinical, False), _CLINICAL, False
    ),
    "cad-consortium-clinical-referred": Guideline(
        "CAD Consortium clinical, referred", partial(_consortium_clinical, True), _CLINICAL, True
    ),
    "winther": Guideline("Winther (ESC 2024)", _winther),
    "winther-risk-factors": Guideline(
        "Winther with risk factors (ESC 2024)", _winther_risk_factors, (*BASIC, *RISK_FACTORS)
    ),
}


def applicable(fields: Sequence[str], setting: Setting) -> list[str]:
    """The scores whose fields all exist, for patients in this setting.

    Where it is unstated, a score that tells settings apart is given for each, since the one for the
    wrong setting would be too easy to beat.
    """
    return [
        name
        for name, score in GUIDELINES.items()
        if set(score.fields) <= set(fields)
        and (setting == "unstated" or score.referred in (None, setting == "referred"))
    ]
