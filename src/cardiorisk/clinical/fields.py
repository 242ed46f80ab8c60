"""Every clinical measurement that cardiorisk knows, described once.

Reading, checking, the form and the docs derive from this list.
Aliases and words are matched without case, spaces or punctuation. An underscore in an alias parts
words, which a header may shorten or put in another order.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache

from cardiorisk.common.spelling import word

Range = tuple[float, float]
ANY: Range = (-math.inf, math.inf)


@dataclass(frozen=True)
class Field:
    """One measurement: a number with a unit and a range, a small count, or a set of categories."""

    name: str
    label: str
    test: str  # the test that yields it
    aliases: str = ""
    unit: str = ""
    # Three ranges, each inside the last. Only a value outside the first is ever refused.
    possible: Range = ANY  # in a living person
    plausible: Range = ANY  # outside it, a number may be a code, or in another unit
    usual: Range = ANY
    # What a whole column looks like, which tells units and namesakes apart.
    median: Range | None = None  # if narrower than `usual`
    spread: float = math.inf  # the upper quartile is at most this many times the lower
    exceeds: float = -math.inf  # a column that never does holds grades, or was rescaled
    whole: bool = False
    other_units: Mapping[str, float] = field(default_factory=dict)  # factor that gives `unit`
    offsets: Mapping[str, float] = field(default_factory=dict)  # added after that factor
    categories: tuple[str, ...] = ()
    words: Mapping[str | int, str] = field(default_factory=dict)  # other ways to write each value
    captions: tuple[str, ...] = ()  # each category or count in plain words

    def value_of(self, code: float) -> str | float:
        """How a codebook writes the category or count with this code."""
        return self.categories[int(code)] if self.categories else int(code)


YES_NO_WORDS: Mapping[str | int, str] = {
    "no": "0 n false f absent negative non nein never nao nee nej unchecked",
    "yes": "1 y true t present positive oui ja si sim checked",
}
CHOLESTEROL_UNITS = {"mmol/L": 38.67, "g/L": 100}
NEVER_SMOKED = "never neversmoked neversmoker nie jamais nunca"
SMOKED_FORMERLY = (
    "former formerly formersmoker formerlysmoked ex exsmoker past pastsmoker previous "
    "previoussmoker quit stopped exraucher exfumeur ancienfumeur exfumador"
)
SMOKES_NOW = "smoker smokes current currently currentsmoker currentlysmokes raucher fumeur fumador"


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


def _imaging(name: str, label: str, aliases: str) -> Field:
    """Neither 1 nor yes is a result, since either may only say that the test was done."""
    words: dict[str | int, str] = {"negative": "neg normal", "positive": "pos abnormal"}
    return Field(name, label, name, aliases, categories=("negative", "positive"), words=words)


_ALL = (
    Field(
        "age", "Age", "history", "age_years age_in_years patient_age alter edad idade",
        unit="years", possible=(0, 122), plausible=(15, 115), usual=(20, 95),
    ),
    Field(
        "sex", "Sex", "history",
        "gender sexe sexo geschlecht male ismale sexmale sexm female man men woman women",
        categories=("female", "male"),
        words={
            "female": "f woman women w feminin femme weiblich mujer femenino feminino",
            "male": "m man men masculin homme mannlich hombre masculino",
        },
    ),
    Field(
        "angina_criteria", "Angina criteria", "history",
        "chest_pain cp chest_pain_type chest cptype anginatype",
        possible=(0, 3), whole=True,
        words={
            0: "none nopain nochestpain asymptomatic asympt asy",
            1: "nonanginal nonanginalpain nonanginalchestpain nonangina nap",
            2: "atypical atypicalangina atypangina ata",
            3: "typical typicalangina typangina ta",
        },
        captions=("none", "one (non-anginal pain)", "two (atypical)", "three (typical angina)"),
    ),
    _yes_no(
        "breathless", "Breathless on exertion", "history",
        "dyspnoea dyspnea shortness_of_breath breathlessness sob",
    ),
    Field(
        "resting_bp", "Resting systolic pressure", "history",
        "trestbps trestbp sysbp sbp bp restingbps restbp resting_blood_pressure blood_pressure "
        "systolic systolic_bp systolic_blood_pressure systolic_pressure aphi",
        unit="mm Hg", possible=(20, 370), plausible=(60, 300), usual=(90, 200), spread=1.8,
    ),
    Field(
        "cholesterol", "Total cholesterol", "blood",
        "chol totchol totalchol total_cholesterol serumcholesterol cholestoral serumcholestoral "
        "serumcholestrol cholestrol cholesterollevel chl tc tchol",
        unit="mg/dL", possible=(20, 3500), plausible=(50, 900), usual=(100, 480),
        median=(115, 400), spread=1.9, other_units=CHOLESTEROL_UNITS,
    ),
    _yes_no(
        "high_fasting_sugar", "Fasting sugar above 120 mg/dL", "blood",
        "fbs fastingbs fasting_blood_sugar fbsover120",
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
        "thalach thalch thalachh maxhr hrmax peak_heart_rate maximum_heart_rate "
        "maximumheartrateachieved maxheartrateachieved",
        unit="beats/min", possible=(25, 300), plausible=(40, 250), usual=(70, 210),
    ),
    _yes_no(
        "exercise_angina", "Angina during the exercise test", "exercise_ecg",
        "exang exng exercise_induced_angina exerciseangia",
    ),
    Field(
        "st_depression", "ST depression on exercise", "exercise_ecg", "oldpeak stdep",
        unit="mm", possible=(-8, 15), plausible=(-5, 10), usual=(0, 5), exceeds=1,
        other_units={"mV": 10},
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
        "smoking", "Smoking", "history",
        "smoker smoke smokes current_smoker smokingstatus current_smoking smk cursmoke",
        no=f"nonsmoker {NEVER_SMOKED} {SMOKED_FORMERLY}", yes=SMOKES_NOW,
    ),
    _yes_no(
        "former_smoker", "Smoked in the past", "history", "ex_smoker past_smoker previous_smoker",
    ),
    _yes_no(
        "diabetes", "Diabetes", "history", "diabetic dm diabetes_mellitus diabetesstatus diab",
    ),
    Field(
        "diabetes_age", "Age when diabetes was diagnosed", "history",
        "ageatdiabetesdiagnosis diabetesonsetage ageatdiabetesonset",
        unit="years", possible=(0, 122), plausible=(0, 115), usual=(5, 90), exceeds=20,
    ),
    _yes_no(
        "hypertension", "Hypertension", "history",
        "htn highbp high_blood_pressure prevalenthyp prevhyp hypertensive hpt",
    ),
    _yes_no(
        "dyslipidaemia", "Dyslipidaemia", "history",
        "dyslipidemia hyperlipidaemia hyperlipidemia highchol high_cholesterol "
        "hypercholesterolemia",
    ),
    _yes_no(
        "family_history", "Family history of heart disease", "history",
        "famhist famhx familyhistoryofcvd familyhistoryofcad",
    ),
    _yes_no(
        "known_coronary_disease", "Known coronary disease", "history",
        "prevchd prevalentchd priorchd previouschd historyofchd knowncad priorcad historyofcad",
    ),
    _yes_no(
        "known_heart_failure", "Known heart failure", "history",
        "prevhf priorhf priorheartfailure previousheartfailure historyofheartfailure",
    ),
    _yes_no("stroke", "Past stroke", "history", "prevalentstroke priorstroke"),
    _yes_no(
        "bp_treatment", "Treated for high pressure", "history",
        "bpmeds bp_medication antihypertensive",
    ),
    _yes_no("statin", "Takes a statin", "history", "statins statin_use on_statin"),
    Field(
        "race", "Race", "history", "ethnicity", categories=("black", "white", "other"),
        words={"black": "africanamerican blackorafricanamerican", "white": "caucasian"},
    ),
    Field(
        "region", "Cardiovascular risk region", "history", "risk_region",
        categories=("low", "moderate", "high", "very-high"),
    ),
    _yes_no(
        "physically_active", "Physically active", "history",
        "active physactivity physical_activity",
    ),
    Field(
        "cigarettes", "Cigarettes", "history", "cigs cigs_per_day cigarettes_per_day "
        "cigarettes_day",
        unit="a day", possible=(0, 200), plausible=(0, 150), usual=(0, 60), exceeds=5,
    ),
    Field(
        "bmi", "Body mass index", "history", "body_mass_index imc",
        unit="kg/m²", possible=(6, 210), plausible=(10, 100), usual=(16, 50), spread=1.9,
    ),
    Field(
        "diastolic_bp", "Resting diastolic pressure", "history",
        "diabp dbp diastolic diastolic_blood_pressure diastolic_pressure aplo",
        unit="mm Hg", possible=(10, 250), plausible=(30, 200), usual=(50, 120), spread=1.8,
    ),
    Field(
        "resting_heart_rate", "Resting heart rate", "history",
        "heart_rate restinghr pulse pulse_rate hr",
        unit="beats/min", possible=(10, 320), plausible=(25, 220), usual=(45, 110),
    ),
    Field(
        "ldl", "LDL cholesterol", "blood", "ldlc ldl_cholesterol ldllevel",
        unit="mg/dL", possible=(8, 2000), plausible=(15, 800), usual=(40, 300),
        median=(55, 280), other_units=CHOLESTEROL_UNITS,
    ),
    Field(
        "hdl", "HDL cholesterol", "blood", "hdlc hdl_cholesterol hdllevel",
        unit="mg/dL", possible=(5, 300), plausible=(8, 200), usual=(20, 110),
        median=(28, 85), other_units=CHOLESTEROL_UNITS,
    ),
    Field(
        "triglycerides", "Triglycerides", "blood", "tg trig triglyceride triglyceridelevel",
        unit="mg/dL", possible=(10, 30_000), plausible=(20, 5000), usual=(35, 900),
        median=(55, 700), other_units={"mmol/L": 88.57, "g/L": 100},
    ),
    Field(
        "glucose", "Glucose", "blood",
        "gluc blood_glucose fasting_glucose blood_sugar fasting_blood_sugar fbs glu fpg glycemia",
        unit="mg/dL", possible=(10, 2700), plausible=(35, 990), usual=(60, 400),
        median=(65, 300), other_units={"mmol/L": 18.016, "g/L": 100},
    ),
    Field(
        "hba1c", "HbA1c", "blood", "a1c glycated_hemoglobin hemoglobin_a1c glycohemoglobin",
        unit="%", possible=(2, 26), plausible=(3, 20), usual=(4, 14), median=(4.5, 12),
        other_units={"mmol/mol": 1 / 10.929}, offsets={"mmol/mol": 2.15},
    ),
    Field(
        "egfr", "Estimated GFR", "blood", "gfr estimated_gfr glomerular_filtration_rate",
        unit="mL/min/1.73 m²", possible=(1, 400), plausible=(2, 200), usual=(15, 140),
    ),
    Field(
        "calcium_score", "Coronary calcium score", "calcium_score",
        "cac cacs cac_score agatston agatston_score coronary_calcium coronary_calcium_score",
        unit="Agatston", possible=(0, 50_000), plausible=(0, 10_000), usual=(0, 1000), exceeds=20,
    ),
    _imaging("ct_angiography", "CT angiography", "ccta ctca cta coronary_ct_angiography"),
    _imaging("stress_echo", "Stress echocardiography", "stress_echocardiography"),
    _imaging("spect", "SPECT", "stress_spect spect_mpi"),
    _imaging("pet", "PET", "stress_pet pet_mpi"),
    _imaging("stress_cmr", "Stress cardiac MRI", "stress_mri perfusion_cmr"),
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
