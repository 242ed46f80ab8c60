"""The published scores that a model is compared with. They learn nothing from the data."""

from functools import cache
from typing import NamedTuple

from cardiorisk.clinical.equations.files import published
from cardiorisk.clinical.equations.schema import PublishedEquation
from cardiorisk.clinical.setting import Setting


class Guideline(NamedTuple):
    label: str
    file: str
    form: str = ""  # if it is one form of its file's equation
    referred: bool | None = None  # the setting it is for, if it tells them apart

    def suits(self, setting: Setting) -> bool:
        """Where it is unstated both suit, since the score of the wrong one is too easy to beat."""
        return setting == "unstated" or self.referred in (None, setting == "referred")


# Of coronary disease now, from the history alone.
PRETEST_SCORES = {
    "diamond-forrester": Guideline("Diamond-Forrester", "diamond-forrester"),
    "cad-consortium": Guideline("CAD Consortium", "cad-consortium", "basic", False),
    "cad-consortium-referred": Guideline(
        "CAD Consortium, referred", "cad-consortium", "basic-referred", True
    ),
    "cad-consortium-clinical": Guideline(
        "CAD Consortium clinical", "cad-consortium", "clinical", False
    ),
    "cad-consortium-clinical-referred": Guideline(
        "CAD Consortium clinical, referred", "cad-consortium", "clinical-referred", True
    ),
    "winther": Guideline("Winther's basic form", "chest-pain", "basic"),
    "winther-risk-factors": Guideline(
        "Winther with risk factors (ESC 2024)", "chest-pain", "risk-factors"
    ),
}
TEN_YEAR_SCORES = {
    "framingham": Guideline("Framingham 2008", "framingham"),
    "pooled-cohort": Guideline("Pooled Cohort Equations", "pooled-cohort"),
    "prevent": Guideline("PREVENT", "prevent"),
    "score2": Guideline("SCORE2", "score2"),
}
GUIDELINES = {
    **PRETEST_SCORES,
    "chest-pain": Guideline("Winther, updated by tests", "chest-pain"),
    **TEN_YEAR_SCORES,
}


@cache
def equation_of(name: str) -> PublishedEquation:
    score = GUIDELINES[name]
    equation = published(score.file)
    return _only(equation, score.form) if score.form else equation


def _only(equation: PublishedEquation, name: str) -> PublishedEquation:
    """One form's risk for every patient, with no tests and no advice."""
    form = next(each for each in equation.forms if each.name == name)
    read = equation.inputs_of(form.risk)
    parts = {field: getattr(equation, field) for field in PublishedEquation.model_fields}
    parts |= {"hints": {}, "reference": {}, "further": {}, "bands": [], "pathway": None}
    parts["forms"] = [form.model_copy(update={"with_any": [], "further": {}})]
    parts["unless_given"] = [each for each in equation.unless_given if each.input in read]
    return PublishedEquation.model_construct(**parts)
