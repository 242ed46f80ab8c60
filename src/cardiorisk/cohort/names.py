"""What a header suggests of a column's role: outcome, hospital, identifier or date."""

import re

from cardiorisk.clinical.headers import split_unit
from cardiorisk.common.spelling import word

_OUTCOME = re.compile(
    r"target|outcome|num|class|label|output|result|diagnosis|condition|goal|y|event|cardio|ahd|hd"
    r"|(has)?(heart|coronary(artery|heart)?|cardiovascular)?disease(orattack|status|present)?"
    r"|(obstructive|tenyear)?(cad|chd|cvd)|mace|heartattack|deathevent"
)
_SITE = re.compile(r"(site|hospital|centre|center|clinic|dataset|institution)(id|name|code)?")
_PATIENT = re.compile(
    r"(patient|pat|pt|u?subj(ect)?|participant|person|study|case|record|nhs|mrn|hospital(?=n))"
    r"(id|identifier|key|no|nr|num|number|code)|patient|subject|participant|[pe]?id|mrn|nhs|ssn"
)
_INDEX = re.compile(
    r"(unnamed\d*)+|index|idx|row(id|no|number|names)?|s?no|nr|serial(no|number)?|"
    r"(patient|first|last|full|sur)?name|address|e?mail|(tele)?phone(number)?|initials|accession.*"
)
_FOLLOW_UP = re.compile(r"time|(follow|f)up?(time|days|months|years)|(time|days)toevent")


def names_outcome(header: str) -> bool:
    return bool(_OUTCOME.fullmatch(split_unit(header)[0]))


def names_site(header: str) -> bool:
    return bool(_SITE.fullmatch(word(header)))


def names_patient(header: str) -> bool:
    return bool(_PATIENT.fullmatch(word(header)))


def names_identifier(header: str) -> bool:
    ends_in_id = re.search(r"(?i:[ _.-]id)$|[a-z]I[dD]$", header)
    return bool(ends_in_id or _INDEX.fullmatch(word(header))) or names_patient(header)


def names_date(header: str) -> bool:
    words = re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", header).lower())
    return bool({"date", "dob", "birthdate", "birthday", "datetime", "timestamp"} & set(words))


def names_follow_up(header: str) -> bool:
    return bool(_FOLLOW_UP.fullmatch(split_unit(header)[0]))
