"""Every clinical measurement that cardiorisk knows, described once.

Reading, checking, the form and the docs derive from this list.
Aliases and words are matched without case, spaces or punctuation.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache

from cardiorisk.common.spelling import word


@dataclass(frozen=True)
class Field:
    """One measurement: a number with a unit and a range, a small count, or a set of categories."""

    name: str
    label: str
    test: str  # the test that yields it
    aliases: str = ""
    unit: str = ""
    possible: tuple[float, float] = (-math.inf, math.inf)
    usual: tuple[float, float] = (-math.inf, math.inf)  # tells units, and namesakes, apart
    whole: bool = False
    other_units: Mapping[str, float] = field(default_factory=dict)  # factor that gives `unit`
    categories: tuple[str, ...] = ()
    words: Mapping[str | int, str] = field(default_factory=dict)  # other ways to write each value
    captions: tuple[str, ...] = ()  # each category or count in plain words

    def value_of(self, code: float) -> str | float:
        """How a codebook writes the category or count with this code."""
        return self.categories[int(code)] if self.categories else int(code)


YES_NO_WORDS: Mapping[str | int, str] = {
    "no": "0 n false f absent negative non nein never",
    "yes": "1 y true t present positive oui ja si",
}
MMOL_CHOLESTEROL = {"mmol/L": 38.67}


def _yes_no(
    name: str,
    label: str,
    test: str,
    aliases: str,
    no: str = "",
    yes: str = "",
) -> Field:
    words: dict[str | int, str] = {
        "no": f"{YES_NO_WORDS['no']} {no}",
        "yes": f"{YES_NO_WORDS['yes']} {yes}",
    }
    return Field(
        name,
        label,
        test,
        aliases,
        categories=("no", "yes"),
        words=words,
    )


_ALL = (
    Field(
        "age", "Age", "history", "ageyears ageinyears patientage alter edad",
        unit="years", possible=(15, 115), usual=(20, 95),
    ),
    Field(
        "sex", "Sex", "history", "gender sexe sexo geschlecht male ismale sexmale sexm female",
        categories=("female", "male"),
        words={"female": "f woman women w feminin femme", "male": "m man men masculin homme"},
    ),
    Field(
        "angina_criteria", "Angina criteria", "history",
        "chestpain cp chestpaintype chest cptype anginatype",
        possible=(0, 3), whole=True,
        words={
            0: "none nopain nochestpain asymptomatic asympt asy",
            1: "nonanginal nonanginalpain nonanginalchestpain nonangina nap",
            2: "atypical atypicalangina atypangina ata",
            3: "typical typicalangina typangina ta",
        },
        captions=("none", "one (non-anginal pain)", "two (atypical)", "three (typical angina)"),
    ),
    Field(
        "resting_bp", "Resting systolic pressure", "history",
        "trestbps trestbp sysbp sbp bp restingbps restbp restingbloodpressure bloodpressure "
        "systolic systolicbp systolicbloodpressure systolicpressure aphi",
        unit="mm Hg", possible=(60, 300), usual=(90, 200),
    ),
    Field(
        "cholesterol", "Total cholesterol", "blood",
        "chol totchol totalchol totalcholesterol serumcholesterol cholestoral serumcholestoral "
        "serumcholestrol cholestrol cholesterollevel",
        unit="mg/dL", possible=(50, 900), usual=(100, 480), other_units=MMOL_CHOLESTEROL,
    ),
    _yes_no(
        "high_fasting_sugar", "Fasting sugar above 120 mg/dL", "blood",
        "fbs fastingbs fastingbloodsugar fbsover120",
        no="lowerthan120mgml lowerthan120mgdl <120 <120mgdl",
        yes="greaterthan120mgml greaterthan120mgdl >120 >120mgdl",
    ),
    Field(
        "resting_ecg", "Resting ECG", "resting_ecg",
        "restecg ecg ekg ekgresults restingelectrocardiographicresults restingrelectro",
        categories=("normal", "st-t", "lvh"),
        words={
            "st-t": "st sttabnormality sttwaveabnormality",
            "lvh": "lvhypertrophy leftventhyper leftventricularhypertrophy hypertrophy",
        },
        captions=("normal", "ST-T abnormality", "left ventricular hypertrophy"),
    ),
    Field(
        "max_heart_rate", "Maximum heart rate", "exercise_ecg",
        "thalach thalch thalachh maxhr hrmax peakheartrate maximumheartrate "
        "maximumheartrateachieved maxheartrateachieved",
        unit="beats/min", possible=(40, 250), usual=(70, 210),
    ),
    _yes_no(
        "exercise_angina", "Angina during the exercise test", "exercise_ecg",
        "exang exng exerciseinducedangina exerciseangia",
    ),
    Field(
        "st_depression", "ST depression on exercise", "exercise_ecg", "oldpeak stdep",
        unit="mm", possible=(-5, 10), usual=(0, 5), other_units={"mV": 10},
    ),
    Field(
        "st_slope", "ST slope at peak exercise", "exercise_ecg", "slope slp slopeofst",
        categories=("up", "flat", "down"),
        words={"up": "upsloping upslope", "flat": "horizontal", "down": "downsloping downslope"},
        captions=("upsloping", "flat", "downsloping"),
    ),
    Field(
        "vessels", "Vessels seen on fluoroscopy", "fluoroscopy",
        "ca caa numvessels majorvessels nummajorvessels numberofmajorvessels noofmajorvessels "
        "numberofvesselsfluro vesselscoloredbyflourosopy",
        possible=(0, 3), whole=True,
        words={0: "zero none", 1: "one", 2: "two", 3: "three"},
    ),
    Field(
        "thallium", "Thallium scan", "thallium_scan", "thal thall thalliumscan thalassemia",
        categories=("normal", "fixed", "reversible"),
        words={
            "fixed": "fixeddefect",
            "reversible": "reversable reversibledefect reversabledefect",
        },
        captions=("normal", "fixed defect", "reversible defect"),
    ),
    _yes_no(
        "smoking", "Smoking", "history", "smoker smoke smokes currentsmoker smokingstatus",
        no="nonsmoker", yes="smoker current",
    ),
    _yes_no(
        "diabetes", "Diabetes", "history", "diabetic dm diabetesmellitus diabetesstatus",
    ),
    _yes_no(
        "hypertension", "Hypertension", "history", "htn highbp highbloodpressure prevalenthyp",
    ),
    _yes_no(
        "dyslipidaemia", "Dyslipidaemia", "history",
        "dyslipidemia hyperlipidaemia hyperlipidemia highchol highcholesterol",
    ),
    _yes_no(
        "family_history", "Family history of heart disease", "history",
        "famhist famhx familyhistoryofcvd familyhistoryofcad",
    ),
    _yes_no("stroke", "Past stroke", "history", "prevalentstroke priorstroke"),
    _yes_no("bp_treatment", "Treated for high pressure", "history", "bpmeds bpmedication"),
    _yes_no(
        "physically_active", "Physically active", "history",
        "active physactivity physicalactivity",
    ),
    Field(
        "cigarettes", "Cigarettes", "history", "cigs cigsperday cigarettesperday",
        unit="a day", possible=(0, 150), usual=(0, 60),
    ),
    Field(
        "bmi", "Body mass index", "history", "bodymassindex",
        unit="kg/m²", possible=(10, 100), usual=(16, 50),
    ),
    Field(
        "diastolic_bp", "Resting diastolic pressure", "history",
        "diabp dbp diastolic diastolicbloodpressure diastolicpressure aplo",
        unit="mm Hg", possible=(30, 200), usual=(50, 120),
    ),
    Field(
        "resting_heart_rate", "Resting heart rate", "history", "heartrate restinghr pulse",
        unit="beats/min", possible=(25, 220), usual=(45, 110),
    ),
    Field(
        "ldl", "LDL cholesterol", "blood", "ldlc ldlcholesterol ldllevel",
        unit="mg/dL", possible=(15, 800), usual=(40, 300), other_units=MMOL_CHOLESTEROL,
    ),
    Field(
        "hdl", "HDL cholesterol", "blood", "hdlc hdlcholesterol hdllevel",
        unit="mg/dL", possible=(8, 200), usual=(20, 110), other_units=MMOL_CHOLESTEROL,
    ),
    Field(
        "triglycerides", "Triglycerides", "blood", "tg trig triglyceride triglyceridelevel",
        unit="mg/dL", possible=(20, 5000), usual=(35, 900), other_units={"mmol/L": 88.57},
    ),
    Field(
        "glucose", "Glucose", "blood",
        "gluc bloodglucose fastingglucose bloodsugar fastingbloodsugar fbs",
        unit="mg/dL", possible=(35, 990), usual=(60, 400), other_units={"mmol/L": 18.016},
    ),
)  # fmt: skip

FIELDS: Mapping[str, Field] = {item.name: item for item in _ALL}


@cache
def vocabulary(name: str) -> dict[str, float]:
    """Each word that a field's values go by, with its code; for '', yes and no."""
    categories = FIELDS[name].categories if name else tuple(YES_NO_WORDS)
    values = {word(str(category)): float(code) for code, category in enumerate(categories)}
    for value, spellings in (FIELDS[name].words if name else YES_NO_WORDS).items():
        code = categories.index(value) if isinstance(value, str) else value
        values |= dict.fromkeys(spellings.split(), float(code))
    return values
